//! Compiles files of logic, and calls their functions.

use std::{
    collections::BTreeMap,
    sync::{Arc, mpsc},
};

use phalanx_engine::TurnNumber;
use rhai::{AST, CallFnOptions, Dynamic, Engine, EvalAltResult, Position};

use super::{
    engine::{self, Native},
    errors::{running_cause, syntax_cause},
    meter::{MAX_STEPS_PER_CALL, METER, Meter, Tables},
    restrictions,
};
use crate::{
    rules::{LogicError, MAX_LOGIC_BYTES},
    world::{LogicFault, shown},
};

/// Starting a call takes about as long as this many steps.
const STEPS_PER_CALL: i64 = 20;

/// It uses each kind of statement, and fails on its last line.
const PROBE: &str = "const BIG = 1 << 40;
fn sum(items) { let total = 0; for (item, index) in items { total += item * index; } total }
fn probe() {
    let map = #{ b: [BIG, -7, 9], a: `${BIG / 3}` };
    while map.b.len < 6 { map.b.push(switch map.b.len { 3 => 1, 4..9 if 2 in 0..3 => 2, _ => 3 }); }
    do { map.c = map.d ?? 0; } until true;
    throw `${sum(map.b) % 1000} ${map.keys()} ${map.a[-1]} ${type_of(BIG)}`;
}";
const PROBE_RESULT: (&str, u32, i64) = ("32 [a, b, c] 5 i64", 7, 340);

/// The compiled logic of a match.
pub(crate) struct Program {
    engine: Engine,
    pub scripts: Vec<Script>,
}

/// A file without syntax errors.
pub(crate) struct Parsed {
    pub ast: AST,
    /// Floats and long names. The tree does not keep all of them.
    bad_tokens: Vec<(Position, &'static str)>,
}

/// One compiled file.
pub(crate) struct Script {
    pub file: String,
    pub ast: AST,
    /// Each function's name and number of parameters.
    functions: BTreeMap<String, Vec<usize>>,
    tables: Arc<Tables>,
}

/// A function, by the index of its file.
#[derive(Clone, Copy)]
pub(crate) struct Function<'a> {
    pub file: usize,
    pub name: &'a str,
}

fn line_of(position: Position) -> usize {
    position.line().unwrap_or(1)
}

fn error_at(file: &str, position: Position, cause: &str) -> LogicError {
    LogicError { file: shown(file), line: line_of(position), cause: shown(cause) }
}

/// Logic may need 1 MiB of stack, which is all that a main thread has on Windows. There it gets a new stack if it must.
fn with_stack<T>(run: impl FnOnce() -> T) -> T {
    #[cfg(windows)]
    let run = || stacker::maybe_grow(3 << 19, 8 << 20, run);
    run()
}

pub(crate) fn parse(file: &str, source: &str) -> Result<Parsed, LogicError> {
    if source.len() > MAX_LOGIC_BYTES {
        let cause = format!("a file of logic can have at most {} KiB", MAX_LOGIC_BYTES >> 10);
        return Err(error_at(file, Position::START, &cause));
    }
    let (sender, bad_tokens) = mpsc::channel();
    let ast = with_stack(|| engine::parser(move |position, cause| _ = sender.send((position, cause))).compile(source));
    let ast = ast.map_err(|error| error_at(file, error.position(), &syntax_cause(error.err_type())))?;
    Ok(Parsed { ast, bad_tokens: bad_tokens.try_iter().collect() })
}

impl Script {
    pub fn has(&self, function: &str, parameters: usize) -> bool {
        self.functions.get(function).is_some_and(|counts| counts.contains(&parameters))
    }

    pub fn defines(&self, function: &str) -> bool {
        self.functions.contains_key(function)
    }

    pub fn error_at(&self, position: Position, cause: &str) -> LogicError {
        error_at(&self.file, position, cause)
    }
}

impl Program {
    /// A program without files. It fails if the Rhai in this build would run logic differently from that in others.
    pub fn new(natives: impl Iterator<Item = Native>) -> Result<Self, String> {
        let mut program = Self { engine: engine::runner(natives), scripts: Vec::new() };
        let mut steps = 1000;
        let is_added = parse("", PROBE).is_ok_and(|parsed| program.add("", parsed).is_empty());
        let probe = Function { file: 0, name: "probe" };
        let fault = is_added.then(|| program.call(probe, Vec::new(), 0, &mut steps).err()).flatten();
        program.scripts.clear();
        match fault.map(|fault| (fault.line(), fault.cause)) {
            Some((line, cause)) if (&*cause, line, 1000 - steps) == PROBE_RESULT => Ok(program),
            found => Err(format!(
                "another crate in this build has turned on a feature of Rhai that changes how logic runs \
                 (a test gave {found:?} after {} steps)",
                1000 - steps
            )),
        }
    }

    /// Adds a file, and works out its constants. The program must not run if that gives any errors.
    pub fn add(&mut self, file: &str, Parsed { ast, bad_tokens }: Parsed) -> Vec<LogicError> {
        let mut functions = BTreeMap::<_, Vec<_>>::new();
        for function in ast.iter_functions() {
            functions.entry(function.name.into()).or_default().push(function.params.len());
        }
        let (tables, faults) = match self.tables_of(&ast, &bad_tokens) {
            Ok(tables) => (tables, Vec::new()),
            Err(faults) => (Tables::default(), faults),
        };
        self.scripts.push(Script { file: shown(file), ast, functions, tables: Arc::new(tables) });
        faults.iter().map(|(position, cause)| error_at(file, *position, cause)).collect()
    }

    fn tables_of(&self, ast: &AST, bad_tokens: &[(Position, &str)]) -> Result<Tables, Vec<(Position, String)>> {
        let call_levels = restrictions::check(ast, bad_tokens)?;
        let tables = Tables { constants: BTreeMap::new(), call_levels: call_levels.clone() };
        let (meter, mut scope) = (Meter::new(Arc::new(tables), MAX_STEPS_PER_CALL.into()), rhai::Scope::new());
        METER.set(&meter, || with_stack(|| self.engine.run_ast_with_scope(&mut scope, ast))).map_err(|error| {
            let (cause, position) = running_cause(&error);
            vec![(position.or_else(meter.position()), cause)]
        })?;
        Ok(Tables { constants: scope.iter().map(|(name, _, value)| (name.into(), value)).collect(), call_levels })
    }

    /// Runs a function, and takes its steps from those that the turn has left.
    pub fn call(
        &self,
        function: Function<'_>,
        arguments: Vec<Dynamic>,
        turn: TurnNumber,
        steps_left: &mut i64,
    ) -> Result<Dynamic, LogicFault> {
        let script = &self.scripts[function.file];
        let meter = Meter::new(script.tables.clone(), *steps_left - STEPS_PER_CALL);
        let (options, scope) = (CallFnOptions::new().eval_ast(false), &mut rhai::Scope::new());
        let call = || self.engine.call_fn_with_options(options, scope, &script.ast, function.name, arguments);
        let answer = METER.set(&meter, || with_stack(call));
        *steps_left = meter.turn_steps();
        // `${}` swallows errors, and may have been the last thing to run.
        let answer = answer.and_then(|answer| Ok(meter.check().map(|()| answer)?));
        answer.map_err(|error| script.fault(function.name, &meter, &error, turn))
    }
}

impl Script {
    fn fault(&self, function: &str, meter: &Meter, error: &EvalAltResult, turn: TurnNumber) -> LogicFault {
        let (cause, position) = running_cause(error);
        let (mut calls, mut position) = (meter.calls(), position.or_else(meter.position()));
        if calls.is_empty() {
            let definitions = self.ast.iter_fn_def().filter(|it| it.name == function);
            position = definitions.map(|it| it.body.start_position()).min().unwrap_or(position);
            calls.push((function.into(), Position::NONE));
        }
        let stack = calls.into_iter().rev().map(|(function, called_at)| {
            (shown(&function), line_of(std::mem::replace(&mut position, called_at)) as u32)
        });
        LogicFault { turn, file: self.file.clone(), cause: shown(&cause), stack: stack.collect() }
    }
}
