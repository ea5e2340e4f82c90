//! Colours and shapes, for the page and for pictures.

use phalanx_engine::{PlayerId, math::Fx};
use phalanx_rts::{Ground, Medium, Shape, UnitType};

pub type Colour = [u8; 3];

/// Masataka Okabe's and Kei Ito's colours for colour-blind readers, with white for their black. Those that differ most
/// come first.
const PLAYER_COLOURS: [Colour; 8] = [
    [0x56, 0xb4, 0xe9],
    [0xe6, 0x9f, 0x00],
    [0xf5, 0xf5, 0xf5],
    [0x00, 0x72, 0xb2],
    [0xf0, 0xe4, 0x42],
    [0xd5, 0x5e, 0x00],
    [0x00, 0x9e, 0x73],
    [0xcc, 0x79, 0xa7],
];
/// The colours of the resources. They may resemble the players', because deposits have a shape of their own.
pub const RESOURCE_COLOURS: [Colour; 4] =
    [[0xc9, 0xae, 0x6b], [0x6f, 0x9e, 0x78], [0x9a, 0x8f, 0xc9], [0x8f, 0xb5, 0xba]];
pub const GROUND: Colour = [0x22, 0x2b, 0x36];
pub const WALL: Colour = [0x4b, 0x57, 0x67];

pub const CREEPS: Colour = [0xb0, 0x55, 0x55];
/// Open ground, slow ground, a road, a sight blocker and water, at height 0.
const FLOORS: [Colour; 5] = [GROUND, [0x35, 0x2d, 0x26], [0x38, 0x3c, 0x40], [0x1f, 0x3d, 0x2e], [0x16, 0x33, 0x5c]];
/// Ground gets lighter up to this height.
const SHADES: u8 = 6;

/// The colours of the ground. Higher ground is lighter.
pub fn floor_palette() -> Vec<Colour> {
    FLOORS.iter().flat_map(|floor| (0..SHADES).map(|height| floor.map(|part| part + 9 * height))).collect()
}

/// A cell's index in [`floor_palette`].
pub fn floor_of(ground: Ground) -> u8 {
    let kinds = [true, ground.speed < 100, ground.speed > 100, ground.blocks_sight, ground.water];
    kinds.iter().rposition(|is_so| *is_so).unwrap_or(0) as u8 * SHADES + ground.height.min(SHADES - 1)
}

pub fn colour_of(player: PlayerId) -> Colour {
    PLAYER_COLOURS[player.index() % PLAYER_COLOURS.len()]
}

/// Seats 8 to 15 have the colours of 0 to 7, and a dark centre.
pub fn is_hollow(player: PlayerId) -> bool {
    player.index() >= PLAYER_COLOURS.len()
}

/// How a type is drawn. `page/shaders.js` refers to these by their numbers, so their order matters.
#[derive(Clone, Copy, PartialEq)]
pub enum Appearance {
    Worker,
    Melee,
    Ranged,
    Heavy,
    Flyer,
    Building,
    Depot,
    Tower,
    OpenGate,
    Deposit,
}

impl Appearance {
    pub fn of(kind: &UnitType) -> Self {
        match kind.shape {
            Shape::Deposit { .. } => Self::Deposit,
            Shape::Building { .. } if kind.open => Self::OpenGate,
            Shape::Building { .. } if kind.depot => Self::Depot,
            Shape::Building { .. } if kind.damage > 0 || kind.aimed.is_some() => Self::Tower,
            Shape::Building { .. } => Self::Building,
            _ if kind.medium == Medium::Air => Self::Flyer,
            _ if kind.is_worker() => Self::Worker,
            _ if kind.projectile_speed > Fx::ZERO => Self::Heavy,
            _ if kind.aimed.is_some() || kind.range > Fx::ONE => Self::Ranged,
            _ => Self::Melee,
        }
    }
}

/// Half the width of a body or a square, in cells.
pub fn half_width(kind: &UnitType) -> f32 {
    kind.size().map_or(f64::from(kind.radius()) as f32, |size| f32::from(size) / 2.0)
}

pub fn resource_colour(kind: &UnitType) -> Option<Colour> {
    kind.resource().map(|resource| RESOURCE_COLOURS[usize::from(resource) % RESOURCE_COLOURS.len()])
}
