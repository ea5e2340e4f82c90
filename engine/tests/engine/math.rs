//! Fixed-point math against wide integers and `f64`.

use std::f64::consts::TAU;

use phalanx_engine::math::{Angle, Fx, Vec2};
use proptest::prelude::*;

const STEP: f64 = 1.0 / 65_536.0;

/// Values of every magnitude, and the ends of the range.
fn bits() -> impl Strategy<Value = i32> {
    prop_oneof![
        4 => (any::<i32>(), 0..32).prop_map(|(bits, shift)| bits >> shift),
        1 => prop::sample::select(&[i32::MIN, i32::MIN + 1, -1, 0, 1, i32::MAX][..]),
    ]
}

fn vector() -> impl Strategy<Value = Vec2> {
    (bits(), bits()).prop_map(|(x, y)| Vec2::from_bits(x, y))
}

fn saturated(bits: i128) -> Fx {
    Fx::from_bits(bits.clamp(i32::MIN.into(), i32::MAX.into()) as i32)
}

fn quotient(numerator: i128, denominator: i128) -> Fx {
    saturated(numerator.checked_div(denominator).unwrap_or(numerator.signum() << 64))
}

fn wide(vector: Vec2) -> (i128, i128) {
    (vector.x.to_bits().into(), vector.y.to_bits().into())
}

fn real(vector: Vec2) -> (f64, f64) {
    (vector.x.into(), vector.y.into())
}

proptest! {
    #![proptest_config(crate::cases(4000))]

    #[test]
    fn arithmetic_saturates_and_rounds_towards_zero(a in bits(), b in bits()) {
        let (x, y, wide_x, wide_y) = (Fx::from_bits(a), Fx::from_bits(b), i128::from(a), i128::from(b));
        prop_assert_eq!(x + y, saturated(wide_x + wide_y));
        prop_assert_eq!(x - y, saturated(wide_x - wide_y));
        prop_assert_eq!(x * y, quotient(wide_x * wide_y, 65_536));
        prop_assert_eq!(x / y, quotient(wide_x << 16, wide_y));
        prop_assert_eq!(x * b, saturated(wide_x * wide_y));
        prop_assert_eq!(x / b, quotient(wide_x, wide_y));
        prop_assert_eq!((-x, x.abs()), (saturated(-wide_x), saturated(wide_x.abs())));
        prop_assert_eq!(Fx::from_int(a), saturated(wide_x << 16));
    }

    #[test]
    fn rounding_roots_and_text_are_exact(a in bits()) {
        let (x, real) = (Fx::from_bits(a), f64::from(a) * STEP);
        prop_assert_eq!(f64::from(x), real);
        prop_assert_eq!((x.floor(), x.ceil()), (real.floor() as i32, real.ceil() as i32));
        prop_assert_eq!(x.sqrt().to_bits(), (real.max(0.0).sqrt() / STEP) as i32);
        prop_assert_eq!(x.to_string().parse(), Ok(x));
    }

    #[test]
    fn lengths_and_dot_products_are_exact(a in vector(), b in vector(), limit in bits()) {
        let ((ax, ay), (bx, by)) = (wide(a), wide(b));
        let squared = ax * ax + ay * ay;
        prop_assert_eq!(a.dot(b), quotient(ax * bx + ay * by, 65_536));
        prop_assert_eq!(i128::from(a.length_squared_bits()), squared);
        prop_assert_eq!(a.length(), saturated(squared.isqrt()));
        prop_assert_eq!(a.is_within(Fx::from_bits(limit)), limit >= 0 && squared <= i128::from(limit).pow(2));
    }

    #[test]
    fn a_direction_is_right_to_about_one_part_in_ten_thousand(a in vector()) {
        let ((x, y), (direction, length)) = (real(a), a.direction_and_length());
        let (exact, (dx, dy)) = (x.hypot(y), real(direction));
        prop_assert!((f64::from(length) - exact.min(32_768.0)).abs() <= exact * 1.5e-4 + STEP);
        prop_assert!((dx * exact - x).hypot(dy * exact - y) <= exact * 1.5e-4);
        prop_assert_eq!(direction == Vec2::ZERO, a == Vec2::ZERO);
        if a.x != Fx::MIN && a.y != Fx::MIN {
            prop_assert_eq!((-a).direction_and_length(), (-direction, length));
        }
    }

    #[test]
    fn a_limited_vector_is_no_longer_than_its_limit(a in vector(), limit in bits()) {
        let ((x, y), (short_x, short_y)) = (real(a), real(a.limited_to(Fx::from_bits(limit))));
        let share = (f64::from(limit.max(0)) * STEP / x.hypot(y)).min(1.0);
        let error = (short_x - x * share).hypot(short_y - y * share);
        prop_assert!(error <= x.hypot(y) * share * 1.5e-4 + 2.0 * STEP, "off by {}", error);
    }

    #[test]
    fn the_angle_of_a_vector_is_the_nearest(a in vector()) {
        let (x, y) = real(a);
        let error = (f64::from(Angle::of(a).0) - y.atan2(x) / TAU * 65_536.0).rem_euclid(65_536.0);
        prop_assert!(error.min(65_536.0 - error) < 0.501, "off by {}", error);
    }

    #[test]
    fn rotation_turns_from_x_towards_y(a in vector(), angle in any::<u16>()) {
        let ((x, y), (turned_x, turned_y)) = (real(a / 2), real((a / 2).rotated(Angle(angle))));
        let (sin, cos) = (f64::from(angle) * STEP * TAU).sin_cos();
        let error = (turned_x - (x * cos - y * sin)).hypot(turned_y - (x * sin + y * cos));
        prop_assert!(error <= (x.hypot(y) + 3.0) * STEP);
    }
}

#[test]
fn every_sine_and_cosine_is_within_a_step() {
    for angle in (0..=u16::MAX).map(Angle) {
        let (sin, cos) = (f64::from(angle.0) * STEP * TAU).sin_cos();
        let (x, y) = real(angle.direction());
        assert!((x - cos).abs() < STEP && (y - sin).abs() < STEP, "{angle:?}");
        assert_eq!((-angle).sin(), -angle.sin());
        assert_eq!(Angle::of(angle.direction()), angle);
    }
}

#[test]
fn every_fraction_prints_as_a_short_decimal_that_reads_back() {
    for value in (-65_536..=65_536).map(Fx::from_bits) {
        assert_eq!(value.to_string().parse(), Ok(value));
    }
    let tenth = Fx::from_bits(6554);
    assert_eq!(format!("{tenth} {:>5} {tenth:.3} {}", -tenth, Fx::MIN), "0.1  -0.1 0.100 -32768");
}

#[test]
fn angles_wrap_around() {
    assert_eq!(Angle::fraction(5, 4), Angle::QUARTER);
    assert_eq!(Angle::fraction(5, 0), Angle(0));
    assert_eq!(Angle::QUARTER - Angle::HALF, Angle::fraction(3, 4));
    assert_eq!(Angle::HALF + Angle::HALF, Angle(0));
}

proptest! {
    #[test]
    fn a_decimal_parses_as_the_fixed_crate_parses_it(text in "[-+]?[0-9]{0,6}(\\.[0-9]{0,24})?([eE][-+]?[0-9]{1,2})?") {
        prop_assert_eq!(text.parse().ok().map(Fx::to_bits), text.parse().ok().map(fixed::types::I16F16::to_bits));
    }

    #[test]
    fn a_tie_goes_to_the_even_value_unless_a_late_digit_breaks_it(raw in 0..i32::MAX - 1) {
        let tie = format!("{}.{:017}", raw >> 16, (2 * i64::from(raw & 0xffff) + 1) * 5i64.pow(17));
        prop_assert_eq!(tie.parse(), Ok(Fx::from_bits(raw + raw % 2)));
        prop_assert_eq!(format!("-{tie}0001").parse(), Ok(Fx::from_bits(-raw - 1)));
    }
}
