//! Puts Rhai's errors into the words of the reference.

use rhai::{EvalAltResult, ParseErrorType, Position};

use super::{
    engine::{MAX_DEPTH, MAX_VARIABLES},
    values::too_large,
};

pub(super) const OVERFLOW: &str = "the arithmetic overflows, or divides by zero";
pub(crate) const NO_SWITCH: &str = "a `switch` takes no player or fx: use `player.seat` or `floor(number)`";

pub(super) fn syntax_cause(error: &ParseErrorType) -> String {
    match error {
        ParseErrorType::ExprTooDeep => {
            format!("blocks and expressions can go {MAX_DEPTH} deep: move a part into a function of its own")
        }
        ParseErrorType::LiteralTooLarge(..) => too_large(),
        ParseErrorType::AssignmentToInvalidLHS(_) => {
            "syntax error: this cannot be assigned to. If it has a call in it, give that call's result a name with `let`".into()
        }
        _ => format!("syntax error: {error}"),
    }
}

/// Returns the cause, and where the innermost function was if Rhai knows that.
pub(super) fn running_cause(error: &EvalAltResult) -> (String, Position) {
    let error = error.unwrap_inner();
    let cause = match error {
        EvalAltResult::ErrorRuntime(value, _) | EvalAltResult::ErrorTerminated(value, _) if value.is_string() => {
            value.to_string()
        }
        EvalAltResult::ErrorRuntime(..) => "`throw` was given something other than text".into(),
        EvalAltResult::ErrorArithmetic(..) => OVERFLOW.into(),
        EvalAltResult::ErrorDataTooLarge(..) => too_large(),
        EvalAltResult::ErrorTooManyVariables(_) => format!("a function can have at most {MAX_VARIABLES} variables"),
        EvalAltResult::ErrorFunctionNotFound(call, _) => {
            let call = call.replace("&str | ImmutableString | String", "text").replace("i64", "integer");
            format!("there is no function `{call}`: check what it is called on, and that it is no property")
        }
        EvalAltResult::ErrorDotExpr(cause, _) => {
            let cause = cause.split(" - ").next().unwrap_or_default();
            match cause.strip_prefix("No writable property ") {
                Some(name) => {
                    format!("{name} cannot be set: change a unit with an effect, and keep your own values in a store")
                }
                None => {
                    cause.replace("Unknown", "there is no") + ": check what it is asked of, and that it is no function"
                }
            }
        }
        EvalAltResult::ErrorArrayBounds(length, index, _) | EvalAltResult::ErrorStringBounds(length, index, _) => {
            format!("there is no index {index} in a length of {length}")
        }
        EvalAltResult::ErrorBitFieldBounds(..) => "an integer has no such bit".into(),
        EvalAltResult::ErrorIndexingType(types, _) => format!("`{types}` cannot be indexed"),
        EvalAltResult::ErrorMismatchDataType(wanted, found, _) => format!("this must be `{wanted}`, not `{found}`"),
        EvalAltResult::ErrorFor(_) => "`for` needs a list, a group or a range".into(),
        EvalAltResult::ErrorAssignmentToConstant(..) | EvalAltResult::ErrorNonPureMethodCallOnConstant(..) => {
            "a constant cannot be changed: keep what changes in `game.store`".into()
        }
        _ => "the interpreter cannot do this".into(),
    };
    // For these, Rhai reports where the hook was called.
    (cause, if error.is_system_exception() { Position::NONE } else { error.position() })
}
