//! A command as bits: the kind of order, its point or target, and then the selection. Replays are mostly these.

use phalanx_engine::{
    rewind::{Claim, Time},
    wire::read_bytes,
};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{
    bits::{BitReader, BitWriter},
    command::Command,
    order::{Order, Point, Target},
    selection::Selection,
    unit_id::UnitId,
};
use crate::rules::{AbilityId, LogicCommandId, ResearchId, UnitTypeId};

// Each number is an exponential-Golomb code with this many plain low bits, which suits its usual size.
const KIND_LOW_BITS: u32 = 1;
const COORDINATE_LOW_BITS: u32 = 11;
const TARGET_LOW_BITS: u32 = 11;
const BYTE_LOW_BITS: u32 = 3;
const ATTACK_LOW_BITS: u32 = 7;
const TURN_LOW_BITS: u32 = 13;
/// This code is not a kind of order. It comes before the kind of one that is queued, so that others pay no bit for it.
const QUEUED: u32 = 5;
/// Nor is this. It comes before the kind of an order in formation, and after `QUEUED`.
const FORMATION: u32 = 23;

impl Command {
    pub(crate) fn pack(&self) -> Vec<u8> {
        let (kind, byte, point) = match self.order {
            Order::Move(point) => (0, None, Some(point)),
            Order::AttackMove(point) => (1, None, Some(point)),
            Order::Attack(_) => (2, None, None),
            Order::Stop => (3, None, None),
            Order::Hold => (4, None, None),
            Order::Patrol(point) => (6, None, Some(point)),
            Order::Gather(point) => (7, None, Some(point)),
            Order::Build(unit_type, point) => (8, Some(unit_type.0), Some(point)),
            Order::Train(unit_type) => (9, Some(unit_type.0), None),
            Order::Cancel(None) => (10, None, None),
            Order::Cancel(entry) => (11, entry, None),
            Order::Rally(point) => (12, None, Some(point)),
            Order::AimedShot(point, claim) => (13, Some(claim.seen.fraction), Some(point)),
            Order::Teleport(point) => (14, None, Some(point)),
            Order::Stance(unit_type) => (15, Some(unit_type.0), None),
            Order::Research(research) => (16, Some(research.0), None),
            Order::Cast(ability, Target::None) => (17, Some(ability.0), None),
            Order::Cast(ability, Target::Point(point)) => (18, Some(ability.0), Some(point)),
            Order::Cast(ability, Target::Unit(_)) => (19, Some(ability.0), None),
            Order::Enter(_) => (20, None, None),
            Order::Unload(point) => (21, None, Some(point)),
            Order::Repair(_) => (22, None, None),
            Order::Logic(id, Target::None, _) => (24, Some(id.0), None),
            Order::Logic(id, Target::Point(point), _) => (25, Some(id.0), Some(point)),
            Order::Logic(id, Target::Unit(_), _) => (26, Some(id.0), None),
        };
        let mut out = BitWriter::default();
        if self.queued {
            out.coded(QUEUED, KIND_LOW_BITS);
        }
        if self.formation {
            out.coded(FORMATION, KIND_LOW_BITS);
        }
        out.coded(kind, KIND_LOW_BITS);
        if let Some(byte) = byte {
            out.coded(byte.into(), BYTE_LOW_BITS);
        }
        if let Some(point) = point {
            out.coded(point.x, COORDINATE_LOW_BITS);
            out.coded(point.y, COORDINATE_LOW_BITS);
        }
        if let Some(target) = self.order.target() {
            out.coded(target.0, TARGET_LOW_BITS);
        }
        if let Order::AimedShot(_, claim) = self.order {
            out.coded(claim.seen.turn, TURN_LOW_BITS);
            out.coded(claim.attack, ATTACK_LOW_BITS);
        }
        if let Order::Logic(.., value) = self.order {
            out.coded(value.cast_unsigned(), BYTE_LOW_BITS);
        }
        self.units.pack(&mut out);
        out.bytes
    }

    pub(crate) fn unpack(bytes: &[u8]) -> Option<Self> {
        let mut bits = BitReader::new(bytes);
        let point = |bits: &mut BitReader<'_>| {
            Some(Point { x: bits.coded(COORDINATE_LOW_BITS)?, y: bits.coded(COORDINATE_LOW_BITS)? })
        };
        let byte = |bits: &mut BitReader<'_>| u8::try_from(bits.coded(BYTE_LOW_BITS)?).ok();
        let first = bits.coded(KIND_LOW_BITS)?;
        let queued = first == QUEUED;
        let second = if queued { bits.coded(KIND_LOW_BITS)? } else { first };
        let formation = second == FORMATION;
        let order = match if formation { bits.coded(KIND_LOW_BITS)? } else { second } {
            0 => Order::Move(point(&mut bits)?),
            1 => Order::AttackMove(point(&mut bits)?),
            2 => Order::Attack(UnitId(bits.coded(TARGET_LOW_BITS)?)),
            3 => Order::Stop,
            4 => Order::Hold,
            6 => Order::Patrol(point(&mut bits)?),
            7 => Order::Gather(point(&mut bits)?),
            8 => Order::Build(UnitTypeId(byte(&mut bits)?), point(&mut bits)?),
            9 => Order::Train(UnitTypeId(byte(&mut bits)?)),
            10 => Order::Cancel(None),
            11 => Order::Cancel(Some(byte(&mut bits)?)),
            12 => Order::Rally(point(&mut bits)?),
            13 => {
                let (fraction, aim, turn) = (byte(&mut bits)?, point(&mut bits)?, bits.coded(TURN_LOW_BITS)?);
                Order::AimedShot(aim, Claim::new(bits.coded(ATTACK_LOW_BITS)?, Time::new(turn, fraction)))
            }
            14 => Order::Teleport(point(&mut bits)?),
            15 => Order::Stance(UnitTypeId(byte(&mut bits)?)),
            16 => Order::Research(ResearchId(byte(&mut bits)?)),
            17 => Order::Cast(AbilityId(byte(&mut bits)?), Target::None),
            18 => Order::Cast(AbilityId(byte(&mut bits)?), Target::Point(point(&mut bits)?)),
            19 => Order::Cast(AbilityId(byte(&mut bits)?), Target::Unit(UnitId(bits.coded(TARGET_LOW_BITS)?))),
            20 => Order::Enter(UnitId(bits.coded(TARGET_LOW_BITS)?)),
            21 => Order::Unload(point(&mut bits)?),
            22 => Order::Repair(UnitId(bits.coded(TARGET_LOW_BITS)?)),
            kind @ 24..=26 => {
                let id = LogicCommandId(byte(&mut bits)?);
                let target = match kind {
                    24 => Target::None,
                    25 => Target::Point(point(&mut bits)?),
                    _ => Target::Unit(UnitId(bits.coded(TARGET_LOW_BITS)?)),
                };
                Order::Logic(id, target, bits.coded(BYTE_LOW_BITS)?.cast_signed())
            }
            _ => return None,
        };
        Some(Self { order, queued, formation, units: Selection::unpack(bits)? })
    }
}

impl Serialize for Command {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&self.pack())
    }
}

impl<'de> Deserialize<'de> for Command {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        read_bytes(deserializer, Self::unpack)
    }
}
