//! Flips the map for a seat, so that every agent starts where seat 0 does and one policy serves them all.

use phalanx::engine::{math::Vec2, rts::Unit};

use super::actions::DIRECTIONS;

/// Matching takes time with the square of the units, so a larger match is left in the order of its slots.
const MOST_MATCHED: usize = 4096;

#[derive(Clone, Copy, Default)]
pub struct Mirror {
    pub flips_x: bool,
    pub flips_y: bool,
}

impl Mirror {
    /// The flip that takes `start` nearest to `first`. Of equals, it is the one that changes the fewest walls.
    pub fn between(start: Vec2, first: Vec2, walls: &[u8], width: usize) -> Self {
        let size = Vec2::from_ints(width as i32, (walls.len() / width) as i32);
        let misfit = |mirror: &Self| {
            let mut flipped = walls.to_vec();
            mirror.flip_plane(&mut flipped, width);
            let changed = flipped.iter().zip(walls).filter(|(new, old)| new != old).count();
            ((mirror.point(start, size) - first).length_squared_bits(), changed)
        };
        let all = [(false, false), (true, true), (true, false), (false, true)];
        all.map(|(flips_x, flips_y)| Self { flips_x, flips_y }).into_iter().min_by_key(misfit).unwrap_or_default()
    }

    pub fn point(self, at: Vec2, size: Vec2) -> Vec2 {
        Vec2::new(if self.flips_x { size.x - at.x } else { at.x }, if self.flips_y { size.y - at.y } else { at.y })
    }

    /// By the slot of each starting unit, the slot of the one that stands where it does once the map is flipped. Rows are
    /// given out in that order, so that a row means the same to every seat.
    pub fn counterparts(self, units: &[Unit], size: Vec2) -> Vec<u32> {
        let mut slots = Vec::new();
        let mut free =
            Vec::from_iter(units.iter().filter(|_| (self.flips_x || self.flips_y) && units.len() <= MOST_MATCHED));
        for unit in units {
            let at = self.point(unit.position, size);
            let alike = free.iter().enumerate().filter(|(_, other)| other.unit_type == unit.unit_type);
            let Some((index, _)) = alike.min_by_key(|(_, other)| (other.position - at).length_squared_bits()) else {
                break;
            };
            slots.resize(unit.id.slot(), 0);
            slots.push(free.remove(index).id.slot() as u32);
        }
        slots
    }

    /// The step on the map for an agent's direction.
    pub fn direction(self, direction: u8) -> [i32; 2] {
        let [x, y] = DIRECTIONS[usize::from(direction)].1;
        [if self.flips_x { -x } else { x }, if self.flips_y { -y } else { y }]
    }

    pub fn flip_plane(self, plane: &mut [u8], width: usize) {
        if self.flips_y {
            plane.reverse();
        }
        if self.flips_x != self.flips_y {
            plane.chunks_exact_mut(width).for_each(<[u8]>::reverse);
        }
    }
}
