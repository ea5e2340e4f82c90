//! Sets of unit ids, as text and on the wire.

use std::collections::BTreeSet;

use phalanx_engine::{Rng, wire};
use phalanx_rts::{MAX_UNITS, Selection, SelectionError, UnitId};
use proptest::{collection, prelude::*};

fn packed(selection: &Selection) -> Vec<u8> {
    postcard::to_stdvec(selection).unwrap()
}

fn of(ids: impl IntoIterator<Item = u32>) -> Selection {
    Selection::new(ids.into_iter().map(UnitId)).unwrap()
}

proptest! {
    #![proptest_config(crate::cases(1000))]

    #[test]
    fn any_ids_survive_text_and_the_wire(
        runs in collection::vec((prop_oneof![0..300u32, any::<u32>(), u32::MAX - 9.., Just(0)], 0..3u32, 0..20u32), 0..12),
    ) {
        let ids = runs.iter().flat_map(|(first, long, more)| *first..=first.saturating_add(long / 2 * more));
        let (selection, set) = (of(ids.clone()), ids.map(UnitId).collect::<BTreeSet<_>>());
        prop_assert_eq!((selection.len(), selection.is_empty()), (set.len(), set.is_empty()));
        prop_assert!(selection.iter().eq(set));
        prop_assert_eq!(selection.to_string().parse(), Ok(selection.clone()));
        prop_assert_eq!(wire::decode(&packed(&selection)), Ok(selection));
    }

    #[test]
    fn any_bytes_are_refused_or_a_valid_selection(bytes in collection::vec(prop_oneof![Just(0u8), any::<u8>()], 0..24)) {
        if let Ok(selection) = wire::decode::<Selection>(&postcard::to_stdvec(&bytes).unwrap()) {
            prop_assert!(selection.len() <= MAX_UNITS as usize);
            prop_assert_eq!(wire::decode(&packed(&selection)), Ok(selection));
        }
    }
}

#[test]
fn runs_take_a_few_bytes_and_scattered_ids_a_few_bits_each() {
    let mut rng = Rng::new(1);
    let mut scattered = |one_in: u32| of((0..10_000 * one_in).filter(|_| rng.below(one_in) == 0));
    let cases = [
        (of([]), 1),
        (of([77]), 3),
        (of(5000..15_000), 8),
        (of(0..MAX_UNITS), 9),
        (scattered(2), 3000),
        (scattered(10), 6500),
        (scattered(100), 10_800),
    ];
    for (selection, limit) in cases {
        assert!(packed(&selection).len() <= limit, "{} ids take {} bytes", selection.len(), packed(&selection).len());
    }
}

#[test]
fn text_is_forgiving_about_order_and_strict_about_form() {
    assert_eq!(" 7, 2 - 4,3,5,".parse::<Selection>().unwrap().to_string(), "2-5,7");
    for text in ["a", "5-3", "-1", "1-", "1-2-3", "1 2", "4294967296"] {
        assert_eq!(text.parse::<Selection>(), Err(SelectionError::Syntax(text.into())));
    }
    assert_eq!("1-2000000".parse::<Selection>().unwrap().len(), MAX_UNITS as usize);
    for text in ["0-2000000", "0-4294967295"] {
        assert_eq!(text.parse::<Selection>(), Err(SelectionError::TooMany));
    }
}
