//! Tests what rays meet.

use phalanx_engine::{
    math::{Fx, Vec2},
    rewind::{Outline, Ray},
};
use proptest::prelude::*;

fn at(x: i32, y: i32) -> Vec2 {
    Vec2::from_ints(x, y)
}

#[test]
fn a_ray_meets_what_it_touches_within_its_length() {
    let (ray, ball, bit) = (Ray::between(at(0, 0), at(10, 0)), Outline::circle(Fx::ONE), Vec2::from_bits(0, 1));
    let meets = |centre, outline| ray.meets(centre, outline).map(f64::from);
    assert_eq!(
        [meets(at(5, 0), ball), meets(at(5, 1), ball), meets(at(5, 1) + bit, ball)],
        [Some(4.0), Some(5.0), None]
    );
    assert_eq!([meets(at(0, 0), ball), meets(at(11, 0), ball)], [Some(0.0), Some(10.0)]);
    assert_eq!([meets(at(-2, 0), ball), meets(at(12, 0), ball)], [None, None]);
    let slab = Outline::rectangle(at(1, 3));
    assert_eq!([meets(at(5, 3), slab), meets(at(5, 3) + bit, slab), meets(at(-2, 0), slab)], [Some(4.0), None, None]);
    assert_eq!(Ray::new(at(3, 3), at(3, 3), Fx::MAX).meets(at(9, 3), ball), None);
}

#[test]
fn no_ray_slips_between_two_walls_that_share_a_corner() {
    let is_solid = |x, y| x + y == 9;
    for from in [at(0, 0), at(1, 3), at(-7, 2)] {
        assert!(Ray::new(from, at(5, 5), Fx::from_int(40)).meets_cell(is_solid).is_some(), "{from:?}");
    }
    assert_eq!(Ray::between(at(0, 0), at(4, 4)).meets_cell(is_solid), None);
}

fn any_point() -> impl Strategy<Value = Vec2> {
    let part = || prop_oneof![any::<i32>(), Just(i32::MIN), Just(i32::MAX), -3..3];
    (part(), part()).prop_map(|(x, y)| Vec2::from_bits(x, y))
}

proptest! {
    #![proptest_config(crate::cases(2000))]

    #[test]
    fn any_ray_meets_things_within_its_length_or_not_at_all(from in any_point(), to in any_point(), centre in any_point(), size in any_point()) {
        for ray in [Ray::between(from, to), Ray::new(from, to, size.x), Ray::between(from, to).part(size.x, size.y)] {
            for outline in [Outline::circle(size.x), Outline::rectangle(size)] {
                prop_assert!(ray.meets(centre, outline).is_none_or(|it| (Fx::ZERO..=ray.length()).contains(&it)));
            }
        }
    }

    #[test]
    fn a_ray_finds_the_walls_that_a_look_at_each_would(ends in [-(9 << 16)..9 << 16, -(9 << 16)..9 << 16, -9..9, -9..9], walls in any::<u64>()) {
        let ray = Ray::between(Vec2::from_bits(ends[0], ends[1]), at(ends[2], ends[3]));
        let is_solid = |x: i32, y: i32| walls >> (x * 7 + y * 3).rem_euclid(61) & 7 == 0;
        let half = Vec2::new(Fx::HALF, Fx::HALF);
        let cells = (-11..11).flat_map(|x| (-11..11).map(move |y| (x, y))).filter(|(x, y)| is_solid(*x, *y));
        let nearest = cells.filter_map(|(x, y)| ray.meets(at(x, y) + half, Outline::rectangle(half))).min();
        prop_assert_eq!(ray.meets_cell(is_solid), nearest);
    }
}
