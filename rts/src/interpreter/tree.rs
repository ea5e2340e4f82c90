//! Walks the syntax tree of a file.

use std::{collections::BTreeSet, ptr};

use rhai::{AST, ASTNode, Expr, FnCallExpr, Stmt};

/// Rhai's walk visits a `switch` arm once for each of its cases, which nesting makes exponential.
const MAX_VISITS: u32 = 1 << 20;

/// Visits each node once, with the nodes around it. Returns false if it gave up.
pub(crate) fn walk(ast: &AST, mut visit: impl FnMut(&ASTNode<'_>, &[ASTNode<'_>])) -> bool {
    let (mut visits, mut seen) = (0..MAX_VISITS, BTreeSet::new());
    ast.walk(&mut |path| {
        let [outer @ .., node] = path else { return true };
        let identity = match *node {
            ASTNode::Expr(expression) => Some((true, ptr::from_ref(expression).addr())),
            ASTNode::Stmt(statement) => Some((false, ptr::from_ref(statement).addr())),
            _ => None,
        };
        if identity.is_none_or(|identity| seen.insert(identity)) {
            visit(node, outer);
        }
        visits.next().is_some()
    })
}

pub(crate) fn call_in<'a>(node: &ASTNode<'a>) -> Option<&'a FnCallExpr> {
    match *node {
        ASTNode::Expr(Expr::FnCall(call, _) | Expr::MethodCall(call, _)) | ASTNode::Stmt(Stmt::FnCall(call, _)) => {
            Some(call)
        }
        _ => None,
    }
}
