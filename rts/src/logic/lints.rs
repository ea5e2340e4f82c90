//! Finds the mistakes in logic that would otherwise show only when their line runs, or never.

use std::collections::BTreeSet;

use rhai::{ASTNode, Dynamic, Expr, FnCallExpr, Position, ScriptFuncDef, Stmt};

use super::{
    functions::signatures,
    hooks,
    host::{find_resource, regions_named},
};
use crate::{
    interpreter::{NO_SWITCH, Program, REFUSED_FUNCTIONS, Script, Signature, call_in, walk},
    rules::LogicError,
    setup::Setup,
    world::ObjectiveState,
};

/// No more are looked for in one file. Each takes a search for a similar name.
const MAX_FAULTS: usize = 100;
/// The keys of the `command` that a command's hook is given.
const COMMAND_KEYS: [&str; 5] = ["player", "units", "to", "target", "value"];
/// A search for a similar name compares no more than this many.
const MAX_COMPARISONS: usize = 256;

struct Linter<'a> {
    setup: &'a Setup,
    script: &'a Script,
    /// Each name that is assigned as a key or stands as a text, in any file. Only those can be keys.
    keys: &'a BTreeSet<String>,
    constants: BTreeSet<&'a str>,
    called: BTreeSet<String>,
}

pub(super) fn check(program: &Program, setup: &Setup) -> Vec<LogicError> {
    let mut keys = BTreeSet::from(COMMAND_KEYS.map(String::from));
    for script in &program.scripts {
        walk(&script.ast, |node, _| keys.extend(keys_set_by(node)));
    }
    let mut errors = Vec::new();
    for script in &program.scripts {
        let constants = script.ast.statements().iter().filter_map(|statement| match statement {
            Stmt::Var(definition, ..) => Some(definition.0.name.as_str()),
            _ => None,
        });
        let mut linter = Linter { setup, script, keys: &keys, constants: constants.collect(), called: BTreeSet::new() };
        let mut faults: Vec<(Position, String)> = Vec::new();
        walk(&script.ast, |node, _| {
            if faults.len() < MAX_FAULTS {
                faults.extend(linter.check_node(node).err().map(|cause| (node.position(), cause)));
            }
        });
        let functions = script.ast.iter_fn_def();
        let definitions = functions.filter_map(|it| Some((it.body.start_position(), linter.check_function(it).err()?)));
        faults.extend(definitions.take(MAX_FAULTS));
        errors.extend(faults.iter().map(|(position, cause)| script.error_at(*position, cause)));
    }
    errors
}

fn keys_set_by(node: &ASTNode<'_>) -> Vec<String> {
    match node {
        ASTNode::Expr(Expr::Map(map, _)) => texts_in(&map.1.clone().into()),
        ASTNode::Expr(Expr::StringConstant(text, _)) => vec![text.to_string()],
        ASTNode::Stmt(Stmt::Assignment(assignment)) if !assignment.0.is_op_assignment() => {
            if let Expr::Property(names, _) = last_in(&assignment.1.lhs) {
                vec![names.2.to_string()]
            } else {
                Vec::new()
            }
        }
        _ => Vec::new(),
    }
}

/// The keys and the texts in the constant part of a map's literal, which Rhai's walk leaves out.
fn texts_in(value: &Dynamic) -> Vec<String> {
    if let Ok(map) = value.as_map_ref() {
        return map.iter().flat_map(|(key, item)| texts_in(item).into_iter().chain([key.to_string()])).collect();
    }
    match value.as_array_ref() {
        Ok(items) => items.iter().flat_map(texts_in).collect(),
        Err(_) => Vec::from_iter(value.is_string().then(|| value.to_string())),
    }
}

/// `: did you mean ...?` with the most similar name, if any is near.
fn hint<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> String {
    nearest(name, known).map_or_else(String::new, |near| format!(": did you mean `{near}`?"))
}

fn nearest<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let plain = |name: &str| name.chars().filter(|letter| *letter != '_').take(32).collect::<String>().to_lowercase();
    let (name, length, most) = (plain(name), name.len(), (name.len() / 3).clamp(1, 2));
    let alike = known.filter(|other| other.len().abs_diff(length) <= 4).take(MAX_COMPARISONS);
    let rated = alike.map(|other| (strsim::osa_distance(&name, &plain(other)), other));
    rated.filter(|(distance, _)| *distance <= most).min().map(|(_, other)| other)
}

fn check_property(name: &str, keys: &BTreeSet<String>) -> Result<(), String> {
    let properties = signatures().filter(|it| it.is_property()).map(|it| it.name());
    if keys.contains(name) || properties.clone().any(|known| known == name) {
        return Ok(());
    }
    Err(match signatures().find(|it| it.name() == name) {
        Some(function) => format!("`{name}` is a function: write `{}`", function.0),
        None if keys.is_empty() => format!("the game has no `{name}`: keep it in `game.store.{name}`"),
        None => {
            let hint = hint(name, properties.chain(keys.iter().map(String::as_str)));
            let hint = if hint.is_empty() || name.len() == 1 { ": set it first, with `=`" } else { &hint };
            format!("`{name}` is no property, and nothing sets such a key{hint}")
        }
    })
}

fn check_method_of_game(name: &str) -> Result<(), String> {
    let namesakes = signatures().filter(|it| it.name() == name);
    let is_of_game = namesakes.clone().any(|it| matches!(it.receiver(), None | Some("game" | "audience")));
    match namesakes.min_by_key(|it| it.0).filter(|_| !is_of_game) {
        Some(other) => Err(format!("the game has no `{name}`: did you mean `{}`?", other.0)),
        None => Ok(()),
    }
}

/// The last part of a chain such as `a.b[1].c`.
fn last_in(mut expression: &Expr) -> &Expr {
    while let Expr::Dot(chain, ..) | Expr::Index(chain, ..) = expression {
        expression = &chain.rhs;
    }
    expression
}

impl Linter<'_> {
    fn check_node(&mut self, node: &ASTNode<'_>) -> Result<(), String> {
        match node {
            ASTNode::Expr(Expr::Variable(variable, None, _))
                if variable.0.is_none() && !self.constants.contains(&*variable.1) =>
            {
                let name = &*variable.1;
                Err(match self.script.defines(name) {
                    true => format!("`{name}` is a function: call it, or give a timer its name as \"{name}\""),
                    false => format!("there is no variable `{name}`{}", hint(name, self.constants.iter().copied())),
                })
            }
            ASTNode::Stmt(Stmt::Switch(switch, _)) if self.is_player_or_fx(&switch.0) => Err(NO_SWITCH.into()),
            ASTNode::Expr(Expr::Property(names, _)) => check_property(&names.2, self.keys),
            // The game has no keys.
            ASTNode::Expr(Expr::Dot(chain, ..)) if matches!(&chain.lhs, Expr::Variable(it, ..) if it.1 == "game") => {
                let first =
                    if let Expr::Dot(rest, ..) | Expr::Index(rest, ..) = &chain.rhs { &rest.lhs } else { &chain.rhs };
                match first {
                    Expr::Property(names, _) if self.keys.contains(&*names.2) => {
                        check_property(&names.2, &BTreeSet::new())
                    }
                    Expr::MethodCall(call, _) => check_method_of_game(&call.name),
                    _ => Ok(()),
                }
            }
            _ => match call_in(node) {
                Some(call) if matches!(&*call.name, "==" | "!=") => self.check_comparison(call),
                Some(call)
                    if call.op_token.is_none()
                        && call.name != "type_of"
                        && !REFUSED_FUNCTIONS.contains(&&*call.name) =>
                {
                    self.check_call(call, matches!(node, ASTNode::Expr(Expr::MethodCall(..))))
                }
                _ => Ok(()),
            },
        }
    }

    /// Whether the expression ends in this property of the game's own, and not in a key.
    fn ends_in(&self, expression: &Expr, property: &str) -> bool {
        matches!(last_in(expression), Expr::Property(names, _) if names.2 == property) && !self.keys.contains(property)
    }

    fn is_player_or_fx(&self, expression: &Expr) -> bool {
        ["owner", "x", "y"].iter().any(|property| self.ends_in(expression, property))
            || matches!(expression, Expr::FnCall(call, _) if ["fx", "sqrt", "distance"].contains(&&*call.name))
    }

    /// A type that is misspelt would silently equal no unit's.
    fn check_comparison(&self, call: &FnCallExpr) -> Result<(), String> {
        let ([other, Expr::StringConstant(text, _)] | [Expr::StringConstant(text, _), other]) = &call.args[..] else {
            return Ok(());
        };
        if !self.ends_in(other, "type") {
            return Ok(());
        }
        let name = &self.setup.rules[self.setup.rules.find(text).map_err(|error| error.to_string())?].name;
        if name == text.as_str() {
            Ok(())
        } else {
            Err(format!("texts are compared exactly, and this type is \"{name}\""))
        }
    }

    fn check_call(&mut self, call: &FnCallExpr, is_method: bool) -> Result<(), String> {
        let (name, count) = (&*call.name, call.args.len() + usize::from(is_method));
        let namesakes = signatures().filter(|it| it.name() == name);
        let mut natives = namesakes.clone().filter(|it| !it.is_property() && it.parameters().count() == count);
        self.called.insert(name.into());
        match (self.script.has(name, call.args.len()), natives.next()) {
            (true, _) if !is_method => Ok(()),
            (true, _) => Err(format!("`.{name}(...)` would call the file's own `fn {name}`: give that another name")),
            (false, Some(native)) => {
                let parameters = native.parameters().skip(is_method.into());
                parameters.zip(&call.args).try_for_each(|(parameter, argument)| match argument {
                    Expr::StringConstant(text, _) => self.check_name(native, parameter, text),
                    _ => Ok(()),
                })
            }
            (false, None) if is_method && self.script.has(name, count) => {
                Err(format!("your own functions take every value in the brackets: write `{name}(...)` without the dot"))
            }
            (false, None) => {
                let own = self.script.ast.iter_functions().filter(|it| it.name == name).map(|it| it.to_string());
                let mut forms = Vec::from_iter(own.chain(namesakes.map(|it| it.0.into())));
                forms.sort();
                let names = self.script.ast.iter_functions().map(|it| it.name).chain(signatures().map(|it| it.name()));
                Err(match forms.is_empty() {
                    true => format!("there is no function `{name}`{}", hint(name, names)),
                    false => format!("this does not fit `{}`", forms.join("` or `")),
                })
            }
        }
    }

    /// Checks a text that is given for a parameter whose name says what it must name.
    fn check_name(&mut self, native: Signature, parameter: &str, text: &str) -> Result<(), String> {
        let rules = &self.setup.rules;
        let found = match parameter {
            "type" => rules.find(text).map(drop),
            "research" => rules.find_research(text).map(drop),
            "status" => rules.find_status(text).map(drop),
            "ability" => rules.find_ability(text).map(drop),
            "resource" => find_resource(rules, text).map(drop),
            "area" => return regions_named(&self.setup.map, text).map(drop),
            "state" if !ObjectiveState::ALL.iter().any(|state| state.name().eq_ignore_ascii_case(text)) => {
                return Err(format!("an objective is \"open\", \"done\" or \"failed\", not \"{text}\""));
            }
            "function" => {
                self.called.insert(text.into());
                let forms: &[&str] = match native.parameters().count() {
                    2 => &["game", "game, value"],
                    3 => &["game"],
                    _ => &["game, value"],
                };
                let exists = forms.iter().any(|form| self.script.has(text, form.split(',').count()));
                return exists
                    .then_some(())
                    .ok_or_else(|| format!("the timer needs a function `{text}({})`", forms[0]));
            }
            _ => Ok(()),
        };
        found.map_err(|error| error.to_string())
    }

    fn check_function(&self, function: &ScriptFuncDef) -> Result<(), String> {
        let (name, count) = (&*function.name, function.params.len());
        if name.starts_with(hooks::COMMAND_PREFIX) {
            return (count == 2).then_some(()).ok_or_else(|| format!("a command's hook is `{name}(game, command)`"));
        }
        let near = nearest(name, hooks::ALL.iter().map(|hook| hook.name()));
        match hooks::ALL.iter().find(|hook| Some(hook.name()) == near) {
            Some(hook) if hook.name() == name && hook.parameters().count() == count => Ok(()),
            Some(hook) if hook.name() == name => Err(format!("this hook is `{}`", hook.0)),
            // A timer's function may be named by a variable.
            _ if self.called.contains(name) || self.keys.contains(name) => Ok(()),
            Some(hook) => Err(format!("`{name}` is no hook: did you mean `{}`?", hook.0)),
            None if name.to_lowercase().starts_with("on_") => {
                let names = hooks::ALL.map(Signature::name).join(", ");
                Err(format!("`{name}` is no hook, and nothing calls it. The hooks are {names} and on_command_NAME"))
            }
            None => Ok(()),
        }
    }
}
