//! Finds things that seldom move, such as depots, by their place.

use phalanx_engine::math::{Fx, Vec2};

use super::walls::MAX_MAP_SIDE;

/// The places are sorted into upright bands of this many cells, and from top to bottom within each.
const BAND_WIDTH: i32 = 32;
/// So few are quicker to go through than to search.
const FEW: usize = 16;

/// Points on the map, each with a number.
#[derive(Clone, Default)]
pub(crate) struct PlaceIndex(Vec<(Vec2, u32)>);

fn band_of(x: Fx) -> i32 {
    x.floor().clamp(0, MAX_MAP_SIDE as i32) / BAND_WIDTH
}

impl PlaceIndex {
    pub fn new(places: impl Iterator<Item = (Vec2, u32)>) -> Self {
        let mut places: Vec<_> = places.collect();
        places.sort_by_key(|(at, _)| (band_of(at.x), at.y));
        Self(places)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// The squared distance and the number of each that is within `radius` of `point`.
    pub fn within(&self, point: Vec2, radius: Fx) -> impl Iterator<Item = (u64, u32)> {
        let is_few = self.0.len() <= FEW;
        let bands = if is_few { 0..=0 } else { band_of(point.x - radius)..=band_of(point.x + radius) };
        let candidates = bands.flat_map(move |band| {
            let first = self.0.partition_point(|(at, _)| !is_few && (band_of(at.x), at.y) < (band, point.y - radius));
            self.0[first..]
                .iter()
                .take_while(move |(at, _)| is_few || (band_of(at.x), at.y) <= (band, point.y + radius))
        });
        let near = candidates.filter(move |(at, _)| (*at - point).is_within(radius));
        near.map(move |(at, number)| ((*at - point).length_squared_bits(), *number))
    }

    /// The numbers of the `count` nearest that are wanted, nearest first. Ties go to the lower number.
    pub fn nearest(&self, point: Vec2, count: usize, is_wanted: impl Fn(u32) -> bool) -> Vec<u32> {
        let whole_map = Fx::from_int(2 * MAX_MAP_SIDE as i32);
        let mut radius = if self.0.len() <= FEW { whole_map } else { Fx::from_int(BAND_WIDTH / 2) };
        loop {
            let mut found: Vec<_> = self.within(point, radius).collect();
            found.sort_unstable();
            let wanted: Vec<u32> = found.into_iter().map(|it| it.1).filter(|it| is_wanted(*it)).take(count).collect();
            if wanted.len() == count || radius >= whole_map {
                return wanted;
            }
            radius = radius * 2;
        }
    }
}

#[cfg(test)]
mod tests {
    use phalanx_engine::Rng;

    use super::*;

    #[test]
    fn it_finds_what_a_look_at_every_place_would() {
        let mut rng = Rng::new(1);
        let mut point = || Vec2::from_bits(rng.between(0, 300 << 16), rng.between(0, 300 << 16));
        for count in [0, 5, 17, 400] {
            let places: Vec<(Vec2, u32)> = (0..count).map(|number| (point(), number)).collect();
            let index = PlaceIndex::new(places.iter().copied());
            for from in (0..20).map(|_| point()) {
                let mut all: Vec<_> = places.iter().map(|(at, it)| ((*at - from).length_squared_bits(), *it)).collect();
                all.sort_unstable();
                let odd = all.iter().map(|it| it.1).filter(|number| number % 2 == 1).take(6);
                assert!(odd.eq(index.nearest(from, 6, |number| number % 2 == 1)));
            }
        }
    }
}
