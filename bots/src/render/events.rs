//! The RTS's events as one flat struct, for languages without enums that carry data.

use std::borrow::Cow;

use phalanx_engine::{EventStatus, EventUpdate, PlayerId, TurnNumber};
use phalanx_rts::{Event, Impact, Target, Unit, UnitId};

use super::UnitTracker;

macro_rules! kinds {
    ($($(#[$doc:meta])* $kind:ident = $name:literal,)*) => {
        /// What a [`FlatEvent`] is. Each says what it has besides the position, owner and type of its `unit`. The numbers never change.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum EventKind {
            $($(#[$doc])* $kind,)*
        }

        impl EventKind {
            /// Every kind, at the index of its number.
            pub const ALL: &[Self] = &[$(Self::$kind),*];

            /// The name that `docs/bots.md` gives it.
            pub fn name(self) -> &'static str {
                match self { $(Self::$kind => $name,)* }
            }
        }
    };
}

kinds! {
    /// `unit` was trained, summoned or begun.
    Spawned = "spawned",
    /// `unit` was finished.
    Built = "built",
    /// `unit` struck at `other`.
    Fired = "fired",
    /// `unit` took `amount` of damage from `other`.
    Hit = "hit",
    /// `unit` died or ran out.
    Died = "died",
    /// `player` got `amount` of the resource `index`.
    Delivered = "delivered",
    /// An order of `player` was refused for the reason in `text`, perhaps by the worker `unit`.
    Refused = "refused",
    /// `player` lost or resigned.
    Defeated = "defeated",
    /// An aimed shot of `player` ended at `position`. `amount` is 1 if it was seen to hit.
    Judged = "judged",
    /// `unit` jumped.
    Teleported = "teleported",
    /// `unit` changed its stance.
    Changed = "changed",
    /// `player` finished the research `index`.
    Researched = "researched",
    /// `unit` cast the ability `index`, at `other` or at `position`.
    Cast = "cast",
    /// `unit` got into `other`.
    Entered = "entered",
    /// `unit` got out.
    Unloaded = "unloaded",
    /// `player` was paid for killing a `unit_type`.
    Rewarded = "rewarded",
    /// `unit` got the status `index`.
    Affected = "affected",
    /// The logic took `unit` out of the match, perhaps for the successor `other`.
    Removed = "removed",
    /// The logic gave `player` the message in `text`.
    Told = "told",
}

/// An [`Event`] that the viewer may know of. Its [`kind`](EventKind) says which fields it has.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FlatEvent {
    /// What happened.
    pub kind: EventKind,
    /// How sure it is. Play a sound only if it [is new](Self::is_new).
    pub status: EventStatus,
    /// The turn in which it happened.
    pub turn: TurnNumber,
    /// Whom it is about, or [`UnitId::UNSEEN`].
    pub unit: UnitId,
    /// The second unit in it, or [`UnitId::UNSEEN`].
    pub other: UnitId,
    /// The player whom it is about, or the owner of `unit`.
    pub player: Option<PlayerId>,
    /// The index in the rules of the type of `unit`.
    pub unit_type: Option<u8>,
    /// Where it happened, in cells.
    pub position: Option<[f32; 2]>,
    /// The index in the rules of a resource, some research, an ability or a status.
    pub index: u8,
    /// An amount of damage or of a resource.
    pub amount: u32,
    /// A reason or a message.
    pub text: Cow<'static, str>,
}

impl FlatEvent {
    /// Whether the game hears of it for the first time.
    pub fn is_new(&self) -> bool {
        matches!(self.status, EventStatus::Certain | EventStatus::Predicted(_))
    }

    /// `units` must have taken the state that followed the event. Events that are not for players give `None`.
    pub(super) fn of(update: &EventUpdate<&Event>, event: &Event, units: &UnitTracker) -> Option<Self> {
        use EventKind as Kind;
        let bare = |kind: Kind| Self {
            kind,
            status: update.status,
            turn: update.turn,
            unit: UnitId::UNSEEN,
            other: UnitId::UNSEEN,
            player: None,
            unit_type: None,
            position: None,
            index: 0,
            amount: 0,
            text: Cow::Borrowed(""),
        };
        let of_player = |kind: Kind, player: PlayerId| Self { player: Some(player), ..bare(kind) };
        let of_unit = |kind: Kind, unit: Unit| Self {
            unit: unit.id,
            unit_type: Some(unit.unit_type.0),
            position: Some(unit.position.to_f32()),
            ..of_player(kind, unit.player)
        };
        let of_ids = |kind: Kind, unit: UnitId, other: UnitId| match units.position_of(unit) {
            Some((row, position)) => {
                let (owner, unit_type) = units.owner_and_type(row);
                Self {
                    unit,
                    other,
                    unit_type: Some(unit_type),
                    position: Some(position),
                    ..of_player(kind, PlayerId(owner))
                }
            }
            None => Self { unit, other, ..bare(kind) },
        };
        Some(match *event {
            Event::Spawned(unit) => of_unit(Kind::Spawned, unit),
            Event::Built(unit) => of_unit(Kind::Built, unit),
            Event::Died(unit) => of_unit(Kind::Died, unit),
            Event::Teleported(unit) => of_unit(Kind::Teleported, unit),
            Event::Changed(unit) => of_unit(Kind::Changed, unit),
            Event::Unloaded(unit) => of_unit(Kind::Unloaded, unit),
            Event::Fired { attacker, target } => of_ids(Kind::Fired, attacker, target),
            Event::Hit { attacker, target, damage } => Self { amount: damage, ..of_ids(Kind::Hit, target, attacker) },
            Event::Delivered { player, load } => {
                Self { index: load.resource, amount: load.amount.into(), ..of_player(Kind::Delivered, player) }
            }
            Event::Refused { player, reason, worker, .. } => Self {
                player: Some(player),
                text: reason.to_string().into(),
                ..of_ids(Kind::Refused, worker.unwrap_or(UnitId::UNSEEN), UnitId::UNSEEN)
            },
            Event::Defeated(player) => of_player(Kind::Defeated, player),
            Event::Judged(ref verdict) => Self {
                position: Some(verdict.end.to_f32()),
                amount: matches!(verdict.impact, Impact::Hit(_)).into(),
                ..of_player(Kind::Judged, verdict.shot.player)
            },
            Event::Researched { player, research } => Self { index: research.0, ..of_player(Kind::Researched, player) },
            Event::Cast { caster, ability, target } => {
                let cast = Self { index: ability.0, ..of_ids(Kind::Cast, caster, UnitId::UNSEEN) };
                match target {
                    Target::Unit(other) => Self { other, ..cast },
                    Target::Point(point) => Self { position: Some(point.position().to_f32()), ..cast },
                    _ => cast,
                }
            }
            Event::Entered { passenger, carrier } => of_ids(Kind::Entered, passenger, carrier),
            Event::Rewarded { player, unit_type } => {
                Self { unit_type: Some(unit_type.0), ..of_player(Kind::Rewarded, player) }
            }
            Event::Affected { target, status } => {
                Self { index: status.0, ..of_ids(Kind::Affected, target, UnitId::UNSEEN) }
            }
            Event::Removed { unit, successor } => of_ids(Kind::Removed, unit, successor.unwrap_or(UnitId::UNSEEN)),
            Event::Told { player, ref text } => Self { text: text.to_string().into(), ..of_player(Kind::Told, player) },
            _ => return None,
        })
    }
}
