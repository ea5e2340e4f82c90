//! Orders, by their parts or as JSON.

use std::ffi::c_char;

use phalanx::{
    bots::protocol::{OrderRequest, parse_command},
    engine::rts::{Command, Rules},
};

use crate::{
    error::{Error, PHX_ERROR_REFUSED, PhxStatus, Result},
    handles::{PhxMatch, with_match},
    matches::Match,
    pointers::{Growable, array, optional_text, read_sized, text},
};

/// `x` and `y` are set.
pub const PHX_ORDER_POINT: u32 = 1;
/// `target` is set.
pub const PHX_ORDER_TARGET: u32 = 2;
/// `value` is set.
pub const PHX_ORDER_VALUE: u32 = 4;
/// It waits behind the units' other orders.
pub const PHX_ORDER_QUEUED: u32 = 8;
/// The units move in formation.
pub const PHX_ORDER_FORMATION: u32 = 16;

/// An order for some of the player's units.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct PhxOrder {
    /// sizeof(PhxOrder)
    pub size: u32,
    /// Any of the PHX_ORDER_ flags.
    pub flags: u32,
    /// A point, in cells.
    pub x: f32,
    /// Likewise.
    pub y: f32,
    /// A unit's id.
    pub target: u32,
    /// The entry of the queue for "cancel", or the number for "logic".
    pub value: i32,
    /// The order's name, such as "move", "attack-move", "attack", "gather", "build" or "train". docs/bots.md lists them all.
    pub order: *const c_char,
    /// The name of what to build, train, research or cast, or of a stance or a command of the logic.
    pub type_name: *const c_char,
    /// The ids of the units, in any order.
    pub units: *const u32,
    /// The length of `units`.
    pub unit_count: usize,
}

// SAFETY: it begins with its size, and holds only numbers and raw pointers.
unsafe impl Growable for PhxOrder {}

fn submit(it: &mut Match, command: impl FnOnce(&Rules) -> std::result::Result<Command, String>) -> Result {
    let game = it.rts()?;
    let briefing = game.briefing().ok_or_else(|| Error::new(PHX_ERROR_REFUSED, "the match has not started"))?;
    let command = command(&briefing.rules).map_err(Error::argument)?;
    Ok(game.game_mut().submit(&command)?)
}

/// Gives an order, which runs on every machine in a coming turn. One that the rules refuse then gives a PHX_EVENT_REFUSED.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_rts_order(r#match: *mut PhxMatch, order: *const PhxOrder) -> PhxStatus {
    with_match(r#match, |it| {
        // SAFETY: the caller vouches for the struct, its strings and its ids, which are not kept past this call.
        let (given, name, type_name, units) = unsafe {
            let given = read_sized(order, "order")?;
            let units = array(given.units, given.unit_count, "units")?;
            (given, text(given.order, "order->order")?, optional_text(given.type_name, "type_name")?, units)
        };
        if given.flags >= PHX_ORDER_FORMATION << 1 {
            return Err(Error::argument(format!("`flags` is {:#x}, which has an unknown flag", given.flags)));
        }
        let (mut request, has) = (OrderRequest::new(name, units), |flag: u32| given.flags & flag != 0);
        request.to = has(PHX_ORDER_POINT).then_some([given.x.into(), given.y.into()]);
        (request.type_name, request.target) = (type_name, has(PHX_ORDER_TARGET).then_some(given.target));
        (request.queued, request.formation) = (has(PHX_ORDER_QUEUED), has(PHX_ORDER_FORMATION));
        match has(PHX_ORDER_VALUE).then_some(given.value) {
            // A negative entry becomes one that is out of range.
            value if name.trim().eq_ignore_ascii_case("cancel") => request.entry = value.map(i32::cast_unsigned),
            value => request.value = value,
        }
        submit(it, |rules| request.command(rules))
    })
}

/// Gives an order in the JSON of docs/bots.md, such as {"order": "stop", "units": "0-9"}. An aimed shot needs this form.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_rts_order_json(r#match: *mut PhxMatch, json: *const c_char) -> PhxStatus {
    with_match(r#match, |it| {
        // SAFETY: the caller passes a string or null.
        let json = unsafe { text(json, "json")? };
        submit(it, |rules| parse_command(json, rules))
    })
}
