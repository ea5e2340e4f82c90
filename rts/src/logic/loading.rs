//! From source to a program that can run, with all that can be checked before it does.

use std::sync::Arc;

use phalanx_engine::SetupError;
use rhai::{AST, ASTNode, Expr};

use super::{functions, hooks::COMMAND_PREFIX, lints};
use crate::{
    context::Context,
    interpreter::{Program, parse, walk},
    rules::{Logic, LogicError, MAX_LOGIC_COMMANDS, MAX_LOGIC_FILES, Rules},
    setup::Setup,
    world::{Board, LogicState, Record, shown},
};

impl Logic {
    /// Reads logic, and refuses a syntax error. [`Setup::check_logic`] finds the other mistakes.
    pub fn new(file: &str, source: &str) -> Result<Self, LogicError> {
        // A text that spans lines must not depend on the editor that saved it.
        let source = source.replace("\r\n", "\n").replace('\r', "\n");
        let (commands, uses_creeps) = summary(&parse(file, &source)?.ast);
        Ok(Self { file: shown(file), source: Some(source), commands, uses_creeps })
    }
}

/// The names of a file's commands, and whether it asks for the creeps.
fn summary(ast: &AST) -> (Vec<String>, bool) {
    let hooks = ast.iter_functions().filter(|function| function.params.len() == 2);
    let mut commands = Vec::from_iter(hooks.filter_map(|it| it.name.strip_prefix(COMMAND_PREFIX).map(String::from)));
    commands.sort();
    let mut uses_creeps = false;
    walk(ast, |node, _| uses_creeps |= matches!(node, ASTNode::Expr(Expr::Property(names, _)) if names.2 == "creeps"));
    (commands, uses_creeps)
}

/// Returns the program if every file parses, and what keeps it from running.
fn compile(rules: &Rules) -> (Option<Program>, Vec<LogicError>) {
    let error = |logic: &Logic, cause: String| LogicError { file: shown(&logic.file), line: 1, cause };
    let mut program = match Program::new(functions::natives()) {
        Ok(program) => program,
        Err(cause) => return (None, Vec::from_iter(rules.logic.first().map(|logic| error(logic, cause)))),
    };
    let (mut errors, mut commands) = (Vec::new(), Vec::new());
    for (index, logic) in rules.logic.iter().enumerate() {
        let unread = || error(logic, "it has not been read: use `read_rules`, or give its text to `Logic::new`".into());
        match logic.source().ok_or_else(unread).and_then(|source| parse(&logic.file, source)) {
            Err(error) => errors.push(error),
            Ok(_) if index >= MAX_LOGIC_FILES => {
                errors.push(error(logic, format!("a match can have at most {MAX_LOGIC_FILES} files of logic")));
            }
            Ok(parsed) if summary(&parsed.ast) != (logic.commands.clone(), logic.uses_creeps) => {
                errors.push(error(logic, "the setup does not list the commands that the source has".into()));
            }
            Ok(parsed) => errors.extend(program.add(&logic.file, parsed)),
        }
        for name in &logic.commands {
            if commands.len() == MAX_LOGIC_COMMANDS {
                errors.push(error(logic, format!("logic can have at most {MAX_LOGIC_COMMANDS} commands")));
                break;
            }
            if commands.contains(&name) {
                errors.push(error(logic, shown(&format!("an earlier file has the command `{name}` too"))));
            }
            commands.push(name);
        }
    }
    ((program.scripts.len() == rules.logic.len()).then_some(program), errors)
}

/// Compiles the rules' logic into the context, and returns its first state.
pub(crate) fn load(context: &mut Context) -> Result<Option<Box<LogicState>>, SetupError> {
    if context.rules().logic.is_empty() {
        return Ok(None);
    }
    // Lints are left out here, so that a better one never refuses an old replay.
    let (program, errors) = compile(context.rules());
    if let Some(error) = errors.first() {
        return Err(SetupError::new(error.to_string()));
    }
    context.logic.program = program.map(Arc::new);
    Ok(Some(Box::new(LogicState {
        of_players: vec![Record::default(); context.seats.player_count()],
        boards: vec![Board::default(); context.seats.seat_count()],
        ..LogicState::default()
    })))
}

impl Setup {
    /// Lists what is wrong with the logic, by file and line: what the language lacks, misspelt hooks, and the functions,
    /// variables, keys, types and areas that do not exist. Starting a match refuses only the first of those kinds.
    pub fn check_logic(&self) -> Vec<LogicError> {
        if self.rules.logic.is_empty() {
            return Vec::new();
        }
        let (program, mut errors) = compile(&self.rules);
        errors.extend(program.iter().flat_map(|program| lints::check(program, self)));
        let index_of = |file: &str| self.rules.logic.iter().position(|logic| logic.file == file);
        errors.sort_by_cached_key(|error| (index_of(&error.file), error.line, error.cause.clone()));
        errors.dedup();
        errors
    }
}
