//! A command as bits: the kind of order, its point or target, and then the selection. Replays are mostly these.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{
    Command, Order, Point, Selection, UnitId,
    bits::{BitReader, BitWriter},
};
use crate::wire::read_bytes;

const KIND_ORDER: u32 = 1;
const COORDINATE_ORDER: u32 = 11;
const TARGET_ORDER: u32 = 11;

impl Command {
    fn pack(&self) -> Vec<u8> {
        let coordinates = |point: Point| [point.x, point.y].map(|part| (part, COORDINATE_ORDER)).into();
        let (kind, numbers): (u32, Vec<(u32, u32)>) = match self.order {
            Order::Move(point) => (0, coordinates(point)),
            Order::AttackMove(point) => (1, coordinates(point)),
            Order::Attack(target) => (2, vec![(target.0, TARGET_ORDER)]),
            Order::Stop => (3, Vec::new()),
            Order::Hold => (4, Vec::new()),
        };
        let mut out = BitWriter::default();
        [(kind, KIND_ORDER)].into_iter().chain(numbers).for_each(|(value, order)| out.coded(value, order));
        self.units.pack(&mut out);
        out.bytes
    }

    fn unpack(bytes: &[u8]) -> Option<Self> {
        let mut bits = BitReader::new(bytes);
        let point = |bits: &mut BitReader<'_>| {
            Some(Point { x: bits.coded(COORDINATE_ORDER)?, y: bits.coded(COORDINATE_ORDER)? })
        };
        let order = match bits.coded(KIND_ORDER)? {
            0 => Order::Move(point(&mut bits)?),
            1 => Order::AttackMove(point(&mut bits)?),
            2 => Order::Attack(UnitId(bits.coded(TARGET_ORDER)?)),
            3 => Order::Stop,
            4 => Order::Hold,
            _ => return None,
        };
        Some(Self { order, units: Selection::unpack(bits)? })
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
