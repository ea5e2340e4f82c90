//! The structs in which a game describes itself, and those that its callbacks get.

use std::ffi::{c_char, c_void};

use super::call::PhxCall;
use crate::{error::PhxStatus, math::PhxRng, pointers::Growable};

/// uint8_t
pub const PHX_U8: u32 = 0;
/// int8_t
pub const PHX_I8: u32 = 1;
/// uint16_t
pub const PHX_U16: u32 = 2;
/// int16_t
pub const PHX_I16: u32 = 3;
/// uint32_t
pub const PHX_U32: u32 = 4;
/// int32_t
pub const PHX_I32: u32 = 5;
/// uint64_t
pub const PHX_U64: u32 = 6;
/// int64_t
pub const PHX_I64: u32 = 7;
/// PhxFx, which a desync report prints as a decimal.
pub const PHX_FX: u32 = 8;

/// The array has no part in smoothing.
pub const PHX_ROLE_NONE: u32 = 0;
/// The array has each smoothed thing's first coordinate, as PHX_FX or PHX_I32.
pub const PHX_ROLE_X: u32 = 1;
/// Likewise, the second.
pub const PHX_ROLE_Y: u32 = 2;
/// Likewise, the third.
pub const PHX_ROLE_Z: u32 = 3;
/// The array has each smoothed thing's id, as PHX_U32. Without one, a thing is known by its row.
pub const PHX_ROLE_ID: u32 = 4;

/// One array of a game's state. Its length can change from turn to turn. This struct never grows.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct PhxArray {
    /// What a desync report calls it, such as "units.hp": 1 to 64 ASCII letters, digits, `_` and `.`.
    pub name: *const c_char,
    /// The type of its elements, from PHX_U8 to PHX_FX.
    pub element: u32,
    /// A PHX_ROLE_ value, for `phx_match_positions`.
    pub role: u32,
}

/// What a player chose in the lobby. It can be anything, so check it. This struct never grows.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct PhxChoice {
    /// Their team, or -1.
    pub team: i32,
    /// Their `choice`.
    pub data: *const c_void,
    /// Its length in bytes.
    pub data_size: usize,
}

/// What `create` builds the first state from.
#[repr(C)]
pub struct PhxStart {
    /// The size of this struct in the library.
    pub size: u32,
    /// The revision of the game's behaviour. An old replay has an old one.
    pub revision: u32,
    /// The seed for the game's generator.
    pub seed: u64,
    /// The number of seats.
    pub players: u32,
    /// Turns a second.
    pub rate: u32,
    /// One for each seat.
    pub choices: *const PhxChoice,
    /// The setup's `data`, as the host gave it. It need not be aligned.
    pub data: *const c_void,
    /// Its length in bytes.
    pub data_size: usize,
}

/// A player's command. Any player can send any bytes, so check them. This struct never grows.
#[repr(C)]
pub struct PhxCommand {
    /// Who gave it.
    pub player: u32,
    /// What `phx_match_submit` got. It need not be aligned.
    pub data: *const c_void,
    /// Its length in bytes.
    pub data_size: usize,
}

/// All the input of one turn.
#[repr(C)]
pub struct PhxTurn {
    /// The size of this struct in the library.
    pub size: u32,
    /// Which turn it is, counted from 0.
    pub number: u32,
    /// A bit for each seat that gives up in this turn, for good.
    pub resigned: u32,
    /// A bit for each seat whose player is gone from this turn on, and may return.
    pub dropped: u32,
    /// A bit for each seat whose player is back. If a seat has both bits, it is gone again.
    pub returned: u32,
    /// A bit for each seat that pauses the match after this turn.
    pub paused: u32,
    /// The commands by seat, and within a seat in the order given.
    pub commands: *const PhxCommand,
    /// The length of `commands`.
    pub command_count: usize,
}

/// Commands are held buttons, so prediction guesses that a player repeats their last one. By default it guesses none.
pub const PHX_GAME_REPEATS_COMMANDS: u32 = 1;

/// A simulation of your own. Each callback returns PHX_OK, or else what `phx_fail` returns.
///
/// Callbacks run only inside your calls of this library, on the thread that calls. A match may create several simulations.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct PhxGameInfo {
    /// sizeof(PhxGameInfo)
    pub size: u32,
    /// Any of the PHX_GAME_ flags.
    pub flags: u32,
    /// The revision that new matches have. Raise it whenever the behaviour changes. By default 1.
    pub revision: u32,
    /// The oldest revision that this build can still play. By default `revision`.
    pub oldest_revision: u32,
    /// In smoothing, a longer move in one turn, or a larger correction, is shown at once. By default none is.
    pub snap_distance: f32,
    /// The name that replays and relays know the game by, of 1 to 64 bytes.
    pub name: *const c_char,
    /// The arrays that hold all of the state, up to 1,000.
    pub arrays: *const PhxArray,
    /// The length of `arrays`.
    pub array_count: usize,
    /// What `create` gets.
    pub user: *mut c_void,
    /// Makes a simulation in its state before turn 0. If it fails, `destroy` is not called.
    pub create: Option<
        unsafe extern "C-unwind" fn(
            user: *mut c_void,
            start: *const PhxStart,
            simulation: *mut *mut c_void,
        ) -> PhxStatus,
    >,
    /// Frees a simulation.
    pub destroy: Option<unsafe extern "C-unwind" fn(simulation: *mut c_void)>,
    /// Runs one turn. It may call `phx_call_emit`, `phx_call_defeat` and `phx_call_finish`.
    pub step: Option<
        unsafe extern "C-unwind" fn(simulation: *mut c_void, call: *mut PhxCall, turn: *const PhxTurn) -> PhxStatus,
    >,
    /// Calls `phx_call_write` for every array. It runs after each turn.
    pub save: Option<unsafe extern "C-unwind" fn(simulation: *mut c_void, call: *mut PhxCall) -> PhxStatus>,
    /// Replaces all of the state, with `phx_call_read`. It can come from another player, so fail on one that `step` cannot run on.
    pub load: Option<unsafe extern "C-unwind" fn(simulation: *mut c_void, call: *mut PhxCall) -> PhxStatus>,
    /// Optional. Makes up a player's commands for a turn with `phx_call_submit`, for bots and for the sync test.
    pub bot: Option<
        unsafe extern "C-unwind" fn(
            simulation: *mut c_void,
            call: *mut PhxCall,
            player: u32,
            rng: *mut PhxRng,
        ) -> PhxStatus,
    >,
}

// SAFETY: it begins with its size, and holds only numbers, raw pointers and nullable function pointers.
unsafe impl Growable for PhxGameInfo {}

/// Calls `run` with `data`, and turns an exception into a failure. The header supplies one for C++.
pub type PhxCatch = Option<
    unsafe extern "C" fn(
        run: unsafe extern "C-unwind" fn(data: *mut c_void) -> PhxStatus,
        data: *mut c_void,
    ) -> PhxStatus,
>;
