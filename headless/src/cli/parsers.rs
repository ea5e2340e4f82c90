//! The command's own parsers, for the fuzzer. Each says whether it took the text.

use super::{client_options, exec::conversation, fault, map, play, script};
use crate::{
    bots::{Bot, Orders, View},
    engine::{MatchSetup, rts::Setup},
};

/// A script, or a `.scen` file for the setup's map.
pub fn file(text: &str, setup: &MatchSetup<Setup>) -> bool {
    script::parse(text, setup).is_ok() || map::parse_problems(text, &setup.game.map).is_ok()
}

/// The value of a flag.
pub fn flag(text: &str) -> bool {
    let times = [client_options::parse_delay(text).is_ok(), client_options::parse_turn_cost(text).is_ok()];
    times.contains(&true) || fault::parse_fault(text).is_ok() || play::parse_link(text).is_ok()
}

/// What an `exec:` bot writes in one turn.
pub fn bot_output(bytes: &[u8], view: &View) -> bool {
    let mut orders = Orders::default();
    conversation::Conversation::new(std::io::sink(), bytes, |_| false).act(view, &mut orders);
    !orders.commands().is_empty()
}
