//! The list of fuzz targets. No input may cause a panic, an overflow or a hang, and what a parser accepts must then be
//! usable.

mod binary;
mod browser;
mod fixtures;
mod handover;
mod logic;
mod network;
mod text;
mod viewer;

/// A parser or a decoder, and what uses its result.
pub struct Target {
    /// What `fuzz/run` calls it.
    pub name: &'static str,
    /// Runs one input, and returns whether it was accepted.
    pub run: fn(&[u8]) -> bool,
    /// Makes valid inputs, from which the fuzzer starts.
    pub seeds: fn() -> Vec<Vec<u8>>,
}

/// Every fuzz target.
pub const TARGETS: [Target; 22] = [
    Target { name: "map", run: text::map, seeds: text::map_seeds },
    Target { name: "rules", run: text::rules, seeds: text::rules_seeds },
    Target { name: "scenario", run: text::scenario, seeds: text::scenario_seeds },
    Target { name: "script", run: text::script, seeds: text::script_seeds },
    Target { name: "words", run: text::words, seeds: text::words_seeds },
    Target { name: "bot", run: text::bot, seeds: text::bot_seeds },
    Target { name: "hash_logs", run: text::hash_logs, seeds: text::hash_logs_seeds },
    Target { name: "setup", run: binary::setup, seeds: binary::setup_seeds },
    Target { name: "commands", run: binary::commands, seeds: binary::commands_seeds },
    Target { name: "snapshot", run: binary::snapshot, seeds: binary::snapshot_seeds },
    Target { name: "logic", run: logic::logic, seeds: logic::logic_seeds },
    Target { name: "store", run: logic::store, seeds: logic::store_seeds },
    Target { name: "replay", run: binary::replay, seeds: binary::replay_seeds },
    Target { name: "report", run: binary::report, seeds: binary::report_seeds },
    Target { name: "saved_game", run: binary::saved_game, seeds: binary::saved_game_seeds },
    Target { name: "network", run: network::network, seeds: network::network_seeds },
    Target { name: "handover", run: handover::handover, seeds: handover::handover_seeds },
    Target { name: "hub", run: phalanx::net::quic::fuzz_decoders, seeds: handover::hub_seeds },
    Target { name: "viewer", run: viewer::requests, seeds: viewer::requests_seeds },
    Target { name: "take_over", run: viewer::take_over, seeds: viewer::take_over_seeds },
    Target { name: "gateway", run: phalanx::net::quic::fuzz_gateway, seeds: browser::gateway_seeds },
    Target { name: "guest", run: browser::guest, seeds: browser::guest_seeds },
];
