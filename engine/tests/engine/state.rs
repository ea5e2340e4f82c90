//! Encoding, hashing, comparing and nudging any state.

use std::collections::BTreeMap;

use phalanx_engine::{
    Column,
    math::{Fx, Vec2},
    state::{diff, encode, hash, nudge},
    wire::{self, DecodeError},
};
use proptest::{collection, prelude::*};
use serde::{Deserialize, Serialize};

use crate::assert_says;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
enum Shape {
    #[default]
    Plain,
    Wrapped(i16),
    Pair(u8, i8),
    Named {
        at: Vec2,
    },
}

/// Every form that serde has.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Sample {
    small: (bool, u8, i8, char, ()),
    wide: (u16, u32, u64, u128, i16, i32, i64, i128),
    name: String,
    maybe: Option<Option<u8>>,
    shapes: Vec<Shape>,
    table: BTreeMap<u8, i32>,
    hp: Column<i16>,
    x: Column<Fx>,
}

fn shape() -> impl Strategy<Value = Shape> {
    prop_oneof![
        Just(Shape::Plain),
        any::<i16>().prop_map(Shape::Wrapped),
        any::<(u8, i8)>().prop_map(|(a, b)| Shape::Pair(a, b)),
        any::<(i32, i32)>().prop_map(|(x, y)| Shape::Named { at: Vec2::from_bits(x, y) }),
    ]
}

prop_compose! {
    fn sample()(
        small in any::<(bool, u8, i8, char, ())>(),
        wide in any::<(u16, u32, u64, u128, i16, i32, i64, i128)>(),
        (name, maybe, table, hp) in any::<(String, Option<Option<u8>>, BTreeMap<u8, i32>, Vec<i16>)>(),
        shapes in collection::vec(shape(), 0..5),
        x in collection::vec(any::<i32>().prop_map(Fx::from_bits), 0..600),
    ) -> Sample {
        Sample { small, wide, name, maybe, shapes, table, hp: hp.into(), x: x.into() }
    }
}

fn differences<T: Serialize>(first: &T, second: &T) -> Vec<String> {
    diff(first, second, usize::MAX).unwrap().iter().map(ToString::to_string).collect()
}

proptest! {
    #![proptest_config(crate::cases(200))]

    #[test]
    fn the_encoding_is_postcard_and_reads_back(state in sample()) {
        let bytes = encode(&state).unwrap();
        prop_assert_eq!(&bytes, &postcard::to_stdvec(&state).unwrap());
        prop_assert_eq!(wire::decode(&bytes), Ok(state));
    }

    #[test]
    fn any_change_to_the_bytes_shows_in_the_hash_and_the_diff(state in sample(), at in 0..200usize, bit in 0..8) {
        let mut bytes = encode(&state).unwrap();
        let at = at % bytes.len();
        bytes[at] ^= 1u8 << bit;
        let other = wire::decode(&bytes).unwrap_or_else(|_| state.clone());
        prop_assert_eq!(hash(&state) == hash(&other), state == other);
        prop_assert_eq!(differences(&state, &other).is_empty(), state == other);
    }
}

#[test]
fn columns_are_little_endian_and_whole() {
    assert_eq!(encode(&Column::from(vec![0x0102u16, 3])).unwrap(), [4, 2, 1, 3, 0]);
    assert_eq!(wire::decode::<Column<u16>>(&[3, 2, 1, 3]), Err(DecodeError::Malformed));
    assert_eq!(wire::decode::<Column<u16>>(&[2, 2, 1, 3]), Err(DecodeError::Trailing(1)));
}

#[test]
fn a_float_is_refused_with_its_path() {
    #[derive(Serialize)]
    struct Ship {
        speed: Option<f32>,
    }
    #[derive(Serialize)]
    struct Fleet {
        ships: Vec<Ship>,
    }
    let fleet = Fleet { ships: vec![Ship { speed: None }, Ship { speed: Some(1.0) }] };
    for error in [hash(&fleet).unwrap_err(), encode(&fleet).unwrap_err(), diff(&fleet, &fleet, 1).unwrap_err()] {
        assert_eq!(error.path(), "ships[1].speed");
        assert_says(error, "is a float");
    }
    assert_eq!(hash(&(1, 2.0f64)).unwrap_err().path(), "state[1]");
}

#[test]
fn a_field_that_is_sometimes_skipped_is_refused() {
    #[derive(Serialize)]
    struct Sparse {
        #[serde(skip_serializing_if = "Option::is_none")]
        extra: Option<u8>,
    }
    assert_says(hash(&Sparse { extra: None }).unwrap_err(), "`extra` is left out");
}

#[test]
fn a_diff_gives_paths_and_exact_values_in_field_order() {
    let first = Sample {
        maybe: Some(None),
        shapes: vec![Shape::Named { at: Vec2::from_ints(1, 2) }, Shape::Wrapped(3)],
        table: [(1, 5)].into(),
        hp: vec![7, -1].into(),
        x: vec![Fx::ONE].into(),
        ..Sample::default()
    };
    let second = Sample {
        name: "b".into(),
        shapes: vec![Shape::Named { at: Vec2::new(-Fx::HALF, Fx::from_int(2)) }, Shape::Plain],
        table: [(1, 6)].into(),
        hp: vec![7, -2, 9].into(),
        x: vec![Fx::from_bits(65_537)].into(),
        ..Sample::default()
    };
    let expected = [
        r#"name: "" vs "b""#,
        "maybe.is_some(): true, false vs false",
        "shapes[0].Named.at.x: 1 vs -0.5",
        "shapes[1]: Wrapped vs Plain",
        "shapes[1].Wrapped: 3 vs nothing",
        "table[0].value: 5 vs 6",
        "hp[1]: -1 vs -2",
        "hp[2]: nothing vs 9",
        "x[0]: 1 vs 1.0000152587890625",
    ];
    assert_eq!(differences(&first, &second), expected);
    assert_eq!(diff(&first, &second, 2).unwrap().len(), 2);
}

#[test]
fn a_nudge_raises_one_number_by_one_step() {
    let state = Sample { shapes: vec![Shape::Pair(255, -1)], hp: vec![0, 255].into(), ..Sample::default() };
    for (path, change) in [("hp[1]", "255 vs 256"), ("shapes[0].Pair[1]", "-1 vs 0"), ("wide[3]", "0 vs 1")] {
        assert_eq!(differences(&state, &nudge(&state, path).unwrap()), [format!("{path}: {change}")]);
    }
    for path in ["", "hp", "hp[2]", "hp[-1]", "h", "name", "small[0]", "shapes[0]"] {
        assert_says(nudge(&state, path).unwrap_err(), "is not a number in the state");
    }
    assert_says(nudge(&(u16::MAX,), "state[0]").unwrap_err(), "cannot be raised");
}
