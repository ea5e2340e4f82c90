//! What changes from frame to frame: the units, the fog and the viewer's stock.

use phalanx::{
    bots::render::unit_flags,
    engine::rts::{MAX_RESOURCES, NEUTRAL},
};

use crate::{
    control::optional_seat,
    error::PhxStatus,
    handles::{PhxMatch, with_match},
    pointers::{Buffer, Growable, Out},
};

/// A building under construction.
pub const PHX_UNIT_UNFINISHED: u8 = 1;
/// A building or a deposit out of sight, as the viewer's team last saw it.
pub const PHX_UNIT_REMEMBERED: u8 = 2;
/// A worker with a load.
pub const PHX_UNIT_CARRYING: u8 = 4;
/// The owner of deposits.
pub const PHX_NEUTRAL: u8 = 254;
/// The most resources in the rules.
pub const PHX_MAX_RESOURCES: usize = 8;

// The numbers above are those of the core.
const _: () = {
    assert!(PHX_UNIT_UNFINISHED == unit_flags::UNFINISHED && PHX_UNIT_REMEMBERED == unit_flags::REMEMBERED);
    assert!(PHX_UNIT_CARRYING == unit_flags::CARRYING && PHX_NEUTRAL == NEUTRAL.0);
    assert!(PHX_MAX_RESOURCES == MAX_RESOURCES);
};

/// A point or a direction, in cells. This struct never grows.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct PhxVec2 {
    /// To the right.
    pub x: f32,
    /// Downwards.
    pub y: f32,
}

/// The units, buildings and deposits that the viewer sees. Each array has `count` rows, which change from turn to turn.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct PhxUnits {
    /// sizeof(PhxUnits), which the caller sets.
    pub size: u32,
    /// The number of rows.
    pub count: u32,
    /// It changes whenever anything but the positions may have.
    pub version: u64,
    /// The ids, which orders and events use.
    pub ids: *const u32,
    /// The centres, smoothed between turns and through rollbacks.
    pub positions: *const PhxVec2,
    /// The direction in which each was last seen to move, with length 1.
    pub facings: *const PhxVec2,
    /// The hit points, or the amount left in a deposit.
    pub hp: *const i32,
    /// The owners' seats. Creeps come after the last seat, and deposits have PHX_NEUTRAL.
    pub owners: *const u8,
    /// The types, for `phx_rts_type`.
    pub types: *const u8,
    /// Any of the PHX_UNIT_ flags.
    pub flags: *const u8,
}

/// The viewer's stock and supply.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct PhxPlayer {
    /// sizeof(PhxPlayer), which the caller sets.
    pub size: u32,
    /// Their team, counted from 0.
    pub team: u32,
    /// 1 once they have lost or resigned.
    pub defeated: u32,
    /// The supply that their units take.
    pub supply_used: u32,
    /// The supply that they may use.
    pub supply_limit: u32,
    /// The amount of each resource, in the order of the rules.
    pub stock: [u32; PHX_MAX_RESOURCES],
}

// SAFETY: it begins with its size.
unsafe impl Growable for PhxUnits {}
// SAFETY: it begins with its size.
unsafe impl Growable for PhxPlayer {}

/// Gives the units to draw now, without a copy. There are none until the match is loaded.
///
/// The arrays last until the match's next `phx_rts_units`, `phx_rts_watch`, update, advance, seek or free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_rts_units(r#match: *mut PhxMatch, units: *mut PhxUnits) -> PhxStatus {
    with_match(r#match, |it| {
        // SAFETY: the caller passes a struct of the size that it states, or null.
        let (out, version) = (unsafe { Out::sized(units, "units")? }, it.version);
        let units = it.rts()?.units();
        out.write(PhxUnits {
            size: 0,
            count: units.ids.len() as u32,
            version,
            ids: units.ids.as_ptr(),
            positions: units.positions.as_ptr().cast(),
            facings: units.facings.as_ptr().cast(),
            hp: units.hp.as_ptr(),
            owners: units.owners.as_ptr(),
            types: units.types.as_ptr(),
            flags: units.flags.as_ptr(),
        });
        Ok(())
    })
}

/// Gives the viewer's stock and supply. It returns PHX_NONE before the match is loaded, and for one who sees everything.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_rts_player(r#match: *mut PhxMatch, player: *mut PhxPlayer) -> PhxStatus {
    with_match(r#match, |it| {
        // SAFETY: the caller passes a struct of the size that it states, or null.
        let out = unsafe { Out::sized(player, "player")? };
        let Some((view, shown)) = it.rts()?.view() else { return Ok(false) };
        let Some(player) = view.viewer().and_then(|viewer| shown.state.player(viewer)) else { return Ok(false) };
        out.write(PhxPlayer {
            size: 0,
            team: player.team.into(),
            defeated: player.defeated.into(),
            supply_used: player.supply_used,
            supply_limit: player.supply_limit(&view.briefing().rules),
            stock: std::array::from_fn(|index| player.stock.get(index).copied().unwrap_or(0)),
        });
        Ok(true)
    })
}

/// Writes the viewer's fog, with a byte for each cell, row by row: 0 is hidden, 1 explored and 2 visible. It returns PHX_NONE
/// before the match is loaded. `length` may be null, and gets the number of cells.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_rts_fog(
    r#match: *mut PhxMatch,
    buffer: *mut u8,
    capacity: usize,
    length: *mut usize,
) -> PhxStatus {
    with_match(r#match, |it| {
        // SAFETY: the caller passes `capacity` writable bytes and a writable length, or null.
        let mut buffer = unsafe { Buffer::new(buffer, capacity, length)? };
        let Some((view, shown)) = it.rts()?.view() else { return buffer.take(0, 0).map(|_| false) };
        let cells = (view.briefing().map.width() * view.briefing().map.height()) as usize;
        view.write_fog(shown.state, buffer.take(cells, cells)?);
        Ok(true)
    })
}

/// Lets a spectator or a replay look through a player's fog, or with PHX_NO_PLAYER see everything, as at first.
#[unsafe(no_mangle)]
pub extern "C" fn phx_rts_watch(r#match: *mut PhxMatch, seat: u32) -> PhxStatus {
    with_match(r#match, |it| {
        it.rts()?.watch(optional_seat(seat)?)?;
        it.version += 1;
        Ok(())
    })
}
