//! Refuses the parts of Rhai that could desync, keep a value outside the store or slip past the meter.

use std::collections::BTreeMap;

use rhai::{AST, ASTFlags, ASTNode, Expr, FnCallExpr, Position, Stmt};

use super::tree::{call_in, walk};

/// Rhai tries the ranges and the guarded cases of a `switch` one by one, and counts that as one operation.
const MAX_CASES: usize = 256;
/// These run text as code, call through a value, or look at the interpreter.
pub(crate) const REFUSED_FUNCTIONS: [&str; 8] =
    ["eval", "Fn", "call", "curry", "is_shared", "is_def_var", "is_def_fn", "debug"];

/// Returns how many levels deep each call is, or every fault.
pub(super) fn check(
    ast: &AST,
    bad_tokens: &[(Position, &str)],
) -> Result<BTreeMap<Position, u32>, Vec<(Position, String)>> {
    let mut faults = Vec::from_iter(bad_tokens.iter().map(|(position, cause)| (*position, cause.to_string())));
    let mut levels = BTreeMap::new();
    for statement in ast.statements() {
        let cause = match statement {
            Stmt::Var(_, flags, _) if flags.contains(ASTFlags::CONSTANT) => continue,
            Stmt::Noop(_) => continue,
            Stmt::Var(..) => {
                "a variable outside a function would be forgotten: use `const`, or keep it in `game.store`"
            }
            _ => "only `fn` and `const` can stand outside a function: move this into `on_start`",
        };
        faults.push((statement.position(), cause.into()));
    }
    for function in ast.iter_fn_def().filter(|function| function.name == "contains") {
        faults
            .push((function.body.start_position(), "`in` calls `contains`, so no function can have that name".into()));
    }
    let is_complete = walk(ast, |node, outer| {
        let call = call_in(node);
        if call.is_some() {
            let deepest = levels.entry(node.position()).or_insert(0);
            *deepest = (outer.len() as u32 + 2).max(*deepest);
        }
        let cause = call.map_or_else(|| fault_in(node).map(Into::into), |call| fault_in_call(call, outer.last()));
        faults.extend(cause.map(|cause| (node.position(), cause)));
    });
    if !is_complete {
        return Err(vec![(Position::START, "too many `switch`es with shared arms are inside each other".into())]);
    }
    faults.sort();
    faults.dedup();
    if faults.is_empty() { Ok(levels) } else { Err(faults) }
}

fn fault_in_call(call: &FnCallExpr, parent: Option<&ASTNode<'_>>) -> Option<String> {
    // Indexing by a range gives other results where a `usize` has 32 bits.
    let takes_range = |node: &ASTNode<'_>| {
        matches!(node, ASTNode::Stmt(Stmt::For(..))) || call_in(node).is_some_and(|call| call.name == "contains")
    };
    match &*call.name {
        ".." | "..=" if !parent.is_some_and(takes_range) => {
            Some("a range can stand only after `in`, or in a `switch`".into())
        }
        name if REFUSED_FUNCTIONS.contains(&name) => Some(format!("logic has no `{name}`")),
        name if call.capture_parent_scope => Some(format!("logic cannot lend its variables with `{name}!`")),
        _ => None,
    }
}

fn fault_in(node: &ASTNode<'_>) -> Option<&'static str> {
    match node {
        ASTNode::Stmt(Stmt::TryCatch(..)) => Some("logic has no `try`: an error ends the match"),
        ASTNode::Stmt(Stmt::Switch(switch, _))
            if switch.1.ranges.len() + switch.1.cases.values().map(|case| case.blocks.len()).sum::<usize>()
                > MAX_CASES =>
        {
            Some("a `switch` can have at most 256 cases")
        }
        ASTNode::Stmt(statement) => match statement {
            Stmt::Noop(..) | Stmt::Expr(..) | Stmt::Block(..) | Stmt::Var(..) | Stmt::Assignment(..) => None,
            Stmt::If(..) | Stmt::Switch(..) | Stmt::While(..) | Stmt::Do(..) | Stmt::For(..) => None,
            Stmt::BreakLoop(None, ..) | Stmt::Return(..) => None,
            _ => Some("logic has no modules"),
        },
        ASTNode::Expr(Expr::ThisPtr(_)) => Some("logic has no `this`: pass the value as a parameter"),
        ASTNode::Expr(expression) => match expression {
            Expr::Unit(..) | Expr::BoolConstant(..) | Expr::IntegerConstant(..) | Expr::CharConstant(..) => None,
            Expr::StringConstant(..) | Expr::InterpolatedString(..) | Expr::Array(..) | Expr::Map(..) => None,
            Expr::Variable(..) | Expr::Property(..) | Expr::Dot(..) | Expr::Index(..) | Expr::Stmt(..) => None,
            Expr::And(..) | Expr::Or(..) | Expr::Coalesce(..) => None,
            _ => Some("logic has no such value"),
        },
        _ => Some("logic has nothing like this"),
    }
}
