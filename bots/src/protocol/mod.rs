//! Views, orders and verdicts as JSON, in the forms that `docs/bots.md` gives. They serve `exec:` bots, scripts and other languages.

mod conversation;
mod messages;
mod order_line;
mod order_request;
mod rules;
mod script;
mod verdict_line;

pub use conversation::Conversation;
pub use messages::{start as briefing, turn as view};
pub use order_request::{OrderRequest, parse_command};
pub use script::{ScriptAction, ScriptLine, order, parse_script, script_lines};
pub use verdict_line::{SampleLine, VerdictLine};
