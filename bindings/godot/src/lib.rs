//! Phalanx's RTS as an addon for Godot. The comments on what GDScript can reach become its pages in Godot's help.
//!
//! `node` is the class `PhalanxMatch`, a thin layer over `running`, which holds the match. `sight` and `drawing` read it.

/// A Dictionary with these keys. Each value is anything that Godot can hold.
macro_rules! record {
    ($($key:literal: $value:expr),* $(,)?) => {{
        let mut record = VarDictionary::new();
        $(record.set($key, &$value.to_variant());)*
        record
    }};
}

mod drawing;
mod events;
mod failure;
mod ground;
mod node;
mod order;
mod paths;
mod running;
mod setup;
mod sight;

use godot::prelude::*;

struct Phalanx;

// SAFETY: the trait asks that Godot's rules for threads and lifetimes are kept. Only the thread that Godot calls in on ever
// touches its objects, and the threads of the network and the simulation hold none.
#[gdextension]
unsafe impl ExtensionLibrary for Phalanx {
    fn on_stage_init(_: InitStage) {
        #[cfg(windows)]
        stay_loaded();
    }
}

/// `build.rs` says why. It is compiled everywhere, so that the linter sees it.
#[cfg_attr(not(windows), allow(dead_code))]
fn stay_loaded() {
    const PIN_BY_ADDRESS: u32 = 0x1 | 0x4;
    unsafe extern "system" {
        fn GetModuleHandleExW(flags: u32, address: *const u16, module: *mut usize) -> i32;
    }
    // SAFETY: with these flags the address is never read, and only names this library. The handle goes to a live temporary.
    unsafe { GetModuleHandleExW(PIN_BY_ADDRESS, stay_loaded as *const u16, &mut 0) };
}

fn strings<T: AsRef<str>>(texts: impl IntoIterator<Item = T>) -> PackedStringArray {
    texts.into_iter().map(|text| GString::from(text.as_ref())).collect()
}

fn vector([x, y]: [f32; 2]) -> Vector2 {
    Vector2::new(x, y)
}

/// GDScript has -1 for no player.
fn seat_number(player: Option<phalanx::engine::PlayerId>) -> i64 {
    player.filter(|player| *player != phalanx::engine::rts::NEUTRAL).map_or(-1, |player| player.0.into())
}
