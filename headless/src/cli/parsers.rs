//! The command's own parsers, for the fuzzer. Each says whether it took the text.

use phalanx_rts::Map;

use super::{client_options, fault, map, play};

/// A `.scen` file for this map.
pub fn route_problems(text: &str, map: &Map) -> bool {
    map::parse_problems(text, map).is_ok()
}

/// The value of a flag.
pub fn flag(text: &str) -> bool {
    let times = [client_options::parse_delay(text).is_ok(), client_options::parse_turn_cost(text).is_ok()];
    times.contains(&true) || fault::parse_fault(text).is_ok() || play::parse_link(text).is_ok()
}
