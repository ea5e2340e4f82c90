//! The events of the last update.

use std::{
    ffi::{c_char, c_void},
    ptr,
};

use phalanx::{bots::render::EventKind, engine::EventStatus};

use crate::{
    control::{PHX_NO_PLAYER, seat_number},
    error::PhxStatus,
    handles::{PhxMatch, with_match},
    matches::Kind,
    pointers::{Growable, Out},
};

/// No unit, or one that the viewer does not see.
pub const PHX_NO_UNIT: u32 = 0xffff_ffff;
/// The type of a unit that is unknown.
pub const PHX_NO_TYPE: u32 = 0xffff_ffff;

/// The event is new, and has happened.
pub const PHX_CERTAIN: u32 = 0;
/// The event is new, and rests on a guess. One with the same `id` will confirm or cancel it.
pub const PHX_PREDICTED: u32 = 1;
/// The predicted event has happened.
pub const PHX_CONFIRMED: u32 = 2;
/// The predicted event has not happened.
pub const PHX_CANCELLED: u32 = 3;

/// `unit` was trained, summoned or begun.
pub const PHX_EVENT_SPAWNED: u32 = 0;
/// `unit` was finished.
pub const PHX_EVENT_BUILT: u32 = 1;
/// `unit` struck at `other`.
pub const PHX_EVENT_FIRED: u32 = 2;
/// `unit` took `amount` of damage from `other`.
pub const PHX_EVENT_HIT: u32 = 3;
/// `unit` died or ran out.
pub const PHX_EVENT_DIED: u32 = 4;
/// `player` got `amount` of the resource `index`.
pub const PHX_EVENT_DELIVERED: u32 = 5;
/// An order of `player` was refused for the reason in `text`, perhaps by the worker `unit`.
pub const PHX_EVENT_REFUSED: u32 = 6;
/// `player` lost or resigned.
pub const PHX_EVENT_DEFEATED: u32 = 7;
/// An aimed shot of `player` ended at `x` and `y`. `amount` is 1 if it was seen to hit.
pub const PHX_EVENT_JUDGED: u32 = 8;
/// `unit` jumped.
pub const PHX_EVENT_TELEPORTED: u32 = 9;
/// `unit` changed its stance.
pub const PHX_EVENT_CHANGED: u32 = 10;
/// `player` finished the research `index`.
pub const PHX_EVENT_RESEARCHED: u32 = 11;
/// `unit` cast the ability `index`, at `other` or at `x` and `y`.
pub const PHX_EVENT_CAST: u32 = 12;
/// `unit` got into `other`.
pub const PHX_EVENT_ENTERED: u32 = 13;
/// `unit` got out.
pub const PHX_EVENT_UNLOADED: u32 = 14;
/// `player` was paid for killing a `unit_type`.
pub const PHX_EVENT_REWARDED: u32 = 15;
/// `unit` got the status `index`.
pub const PHX_EVENT_AFFECTED: u32 = 16;
/// The logic took `unit` out of the match, perhaps for the successor `other`.
pub const PHX_EVENT_REMOVED: u32 = 17;
/// The logic gave `player` the message in `text`.
pub const PHX_EVENT_TOLD: u32 = 18;

// The numbers above are those of the core.
const _: () = {
    assert!(PHX_EVENT_SPAWNED == EventKind::Spawned as u32);
    assert!(PHX_EVENT_BUILT == EventKind::Built as u32);
    assert!(PHX_EVENT_FIRED == EventKind::Fired as u32);
    assert!(PHX_EVENT_HIT == EventKind::Hit as u32);
    assert!(PHX_EVENT_DIED == EventKind::Died as u32);
    assert!(PHX_EVENT_DELIVERED == EventKind::Delivered as u32);
    assert!(PHX_EVENT_REFUSED == EventKind::Refused as u32);
    assert!(PHX_EVENT_DEFEATED == EventKind::Defeated as u32);
    assert!(PHX_EVENT_JUDGED == EventKind::Judged as u32);
    assert!(PHX_EVENT_TELEPORTED == EventKind::Teleported as u32);
    assert!(PHX_EVENT_CHANGED == EventKind::Changed as u32);
    assert!(PHX_EVENT_RESEARCHED == EventKind::Researched as u32);
    assert!(PHX_EVENT_CAST == EventKind::Cast as u32);
    assert!(PHX_EVENT_ENTERED == EventKind::Entered as u32);
    assert!(PHX_EVENT_UNLOADED == EventKind::Unloaded as u32);
    assert!(PHX_EVENT_REWARDED == EventKind::Rewarded as u32);
    assert!(PHX_EVENT_AFFECTED == EventKind::Affected as u32);
    assert!(PHX_EVENT_REMOVED == EventKind::Removed as u32);
    assert!(PHX_EVENT_TOLD == EventKind::Told as u32);
};

/// Something that happened in a turn, for sound and pictures. The RTS gives only what the viewer may know of.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct PhxEvent {
    /// sizeof(PhxEvent), which the caller sets.
    pub size: u32,
    /// For the RTS a PHX_EVENT_ value, which says what the other fields mean. For your own game, what `phx_call_emit` got.
    pub kind: u32,
    /// Names a predicted event until its verdict comes.
    pub id: u64,
    /// PHX_CERTAIN, PHX_PREDICTED, PHX_CONFIRMED or PHX_CANCELLED. Play a sound for the first two alone.
    pub certainty: u32,
    /// The turn in which it happened.
    pub turn: u32,
    /// The unit that it is about, or PHX_NO_UNIT.
    pub unit: u32,
    /// The second unit in it, or PHX_NO_UNIT.
    pub other: u32,
    /// The player that it is about, or the owner of `unit`, or PHX_NO_PLAYER.
    pub player: u32,
    /// The type of `unit`, or PHX_NO_TYPE.
    pub unit_type: u32,
    /// Where it happened, in cells, or NaN.
    pub x: f32,
    /// Likewise.
    pub y: f32,
    /// The index in the rules of a resource, some research, an ability or a status.
    pub index: u32,
    /// An amount of damage or of a resource.
    pub amount: u32,
    /// A reason or a message, or "".
    pub text: *const c_char,
    /// For your own game, the bytes that `phx_call_emit` got. They need not be aligned.
    pub data: *const c_void,
    /// Their length.
    pub data_size: usize,
}

// SAFETY: it begins with its size.
unsafe impl Growable for PhxEvent {}

impl PhxEvent {
    fn new(kind: u32, turn: u32, status: EventStatus) -> Self {
        let (certainty, id) = match status {
            EventStatus::Certain => (PHX_CERTAIN, 0),
            EventStatus::Predicted(id) => (PHX_PREDICTED, id.to_bits()),
            EventStatus::Confirmed(id) => (PHX_CONFIRMED, id.to_bits()),
            EventStatus::Cancelled(id) => (PHX_CANCELLED, id.to_bits()),
        };
        Self {
            size: 0,
            kind,
            id,
            certainty,
            turn,
            unit: PHX_NO_UNIT,
            other: PHX_NO_UNIT,
            player: PHX_NO_PLAYER,
            unit_type: PHX_NO_TYPE,
            x: f32::NAN,
            y: f32::NAN,
            index: 0,
            amount: 0,
            text: c"".as_ptr(),
            data: ptr::null(),
            data_size: 0,
        }
    }
}

/// Takes the next event of the last update, or returns PHX_NONE. An update keeps up to 1,048,576.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_match_next_event(r#match: *mut PhxMatch, event: *mut PhxEvent) -> PhxStatus {
    with_match(r#match, |it| {
        // SAFETY: the caller passes a struct of the size that it states, or null.
        let out = unsafe { Out::sized(event, "event")? };
        let event = match &it.kind {
            Kind::Rts(rts) => rts.events().get(it.events_read).map(|event| {
                let [x, y] = event.position.unwrap_or([f32::NAN; 2]);
                PhxEvent {
                    unit: event.unit.0,
                    other: event.other.0,
                    player: seat_number(event.player),
                    unit_type: event.unit_type.map_or(PHX_NO_TYPE, Into::into),
                    x,
                    y,
                    index: event.index.into(),
                    amount: event.amount,
                    text: it.lent.text(0, &event.text),
                    ..PhxEvent::new(event.kind as u32, event.turn, event.status)
                }
            }),
            Kind::Own(own) => own.events.get(it.events_read).map(|update| PhxEvent {
                data: update.event.data.as_ptr().cast(),
                data_size: update.event.data.len(),
                ..PhxEvent::new(update.event.kind, update.turn, update.status)
            }),
        };
        it.events_read += usize::from(event.is_some());
        Ok(event.map(|event| out.write(event)).is_some())
    })
}
