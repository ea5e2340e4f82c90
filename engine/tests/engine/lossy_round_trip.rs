//! Values that read back, but not as they were: the sync test or the start of a match finds each.

use std::collections::HashSet;

use phalanx_engine::{
    Game, GameId, MatchSetup, PlayerId, SetupError, Simulation, SyncError, SyncRun, Turn, Workers, synctest,
};
use serde::{Deserialize, Serialize};

use crate::{assert_says, round_trip::Plain};

/// Each turn's commands are played on a `T`.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Played<T> {
    inner: T,
}

trait Rules: Plain + Default {
    type Setup: Plain;
    type Command: Plain;

    fn apply(&mut self, setup: &Self::Setup, command: &Self::Command);
}

impl<T: Rules> Game for Played<T> {
    type Setup = T::Setup;
    type Context = T::Setup;
    type Command = T::Command;
    type Event = ();
    const ID: GameId = GameId::new("played", 1..=1);

    fn start(setup: &MatchSetup<T::Setup>, _: &Workers) -> Result<(Self, T::Setup), SetupError> {
        Ok((Self::default(), setup.game.clone()))
    }

    fn step(&mut self, setup: &mut T::Setup, turn: &Turn<T::Command>, _: &mut Vec<()>) {
        for (_, command) in &turn.commands {
            self.inner.apply(setup, command);
        }
    }
}

fn test<T: Rules>(setup: T::Setup, mut command: impl FnMut(u32) -> T::Command) -> Result<u32, SyncError> {
    let setup = MatchSetup::new::<Played<T>>(1, setup);
    synctest::<Played<T>>(&setup, 100, |_, rng| vec![(PlayerId(0), command(rng.below(100)))])
}

/// A digest of the order in which it has met numbers. It iterates over the command's, or if there are none, the setup's.
impl Rules for u64 {
    type Setup = HashSet<u64>;
    type Command = HashSet<u64>;

    fn apply(&mut self, setup: &HashSet<u64>, command: &HashSet<u64>) {
        let numbers = if command.is_empty() { setup } else { command };
        *self = numbers.iter().fold(*self, |digest, number| digest.wrapping_mul(31) ^ number);
    }
}

#[test]
fn the_sync_test_finds_a_hash_set_that_is_iterated_in_a_command_or_in_the_setup() {
    let many = || HashSet::from_iter(0..40);
    for result in [test::<u64>(HashSet::new(), |_| many()), test::<u64>(many(), |_| HashSet::new())] {
        assert!(matches!(result, Err(SyncError::Differs { turn: Some(0), .. })), "{result:?}");
        assert_says(result.unwrap_err(), "`HashSet` in the setup or a command");
    }
    assert_eq!(test::<u64>(many(), |number| [number.into()].into()).unwrap(), 100);
}

/// It uses the place that was freed last, and its free list is rebuilt in another order.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(from = "Vec<bool>", into = "Vec<bool>")]
struct Pool {
    is_used: Vec<bool>,
    free: Vec<usize>,
}

impl From<Vec<bool>> for Pool {
    fn from(is_used: Vec<bool>) -> Self {
        Self { free: (0..is_used.len()).filter(|index| !is_used[*index]).collect(), is_used }
    }
}

impl From<Pool> for Vec<bool> {
    fn from(pool: Pool) -> Self {
        pool.is_used
    }
}

impl Rules for Pool {
    type Setup = ();
    type Command = u8;

    fn apply(&mut self, (): &(), command: &u8) {
        let index = usize::from(*command) % 10;
        if self.is_used.get(index) == Some(&true) {
            self.is_used[index] = false;
            self.free.push(index);
        } else if let Some(index) = self.free.pop() {
            self.is_used[index] = true;
        } else {
            self.is_used.push(true);
        }
    }
}

#[test]
fn a_free_list_that_serde_does_not_carry_is_named() {
    let error = test::<Pool>((), |number| number as u8).unwrap_err();
    assert!(matches!(error, SyncError::Differs { run: SyncRun::Cold, .. }), "{error}");
    assert_says(error, "the free list of a slab or a slotmap");
}

macro_rules! arenas {
    ($($type:ty),*) => {$(
        impl Rules for $type {
            type Setup = ();
            type Command = ();

            fn apply(&mut self, (): &(), (): &()) {}
        }
    )*};
}

arenas!(slab::Slab<u8>, slotmap::SlotMap<slotmap::DefaultKey, u8>, slotmap::DenseSlotMap<slotmap::DefaultKey, u8>);

#[derive(Clone, Default, Serialize, Deserialize)]
struct Wrapped(slab::Slab<u8>);

arenas!(Wrapped);

#[test]
fn a_newtype_does_not_hide_a_slab() {
    let setup = MatchSetup::new::<Played<Wrapped>>(1, ());
    let error = Simulation::<Played<Wrapped>>::start(&setup, &Workers::single()).err().unwrap();
    assert_says(error, "has a free list that serde does not carry");
}

#[test]
fn slabs_and_slot_maps_do_lose_their_free_lists_and_are_refused_at_the_start() {
    macro_rules! check {
        ($type:ty) => {
            let mut arena = <$type>::default();
            let keys = [0, 1, 2, 3].map(|value| arena.insert(value));
            for index in [0, 2, 1] {
                arena.remove(keys[index]);
            }
            let mut copy: $type =
                phalanx_engine::wire::decode(&phalanx_engine::state::encode(&arena).unwrap()).unwrap();
            assert_ne!(arena.insert(9), copy.insert(9));

            let setup = MatchSetup::new::<Played<$type>>(1, ());
            let error = Simulation::<Played<$type>>::start(&setup, &Workers::single()).err().unwrap().to_string();
            assert_says(&error, "`inner`");
            assert_says(&error, "has a free list that serde does not carry");
            assert_says(test::<$type>((), |_| ()).unwrap_err(), "has a free list");
        };
    }
    check!(slab::Slab<u8>);
    check!(slotmap::SlotMap<slotmap::DefaultKey, u8>);
    check!(slotmap::DenseSlotMap<slotmap::DefaultKey, u8>);
}

/// Reading it clamps it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "u8")]
struct Percent(u8);

impl From<u8> for Percent {
    fn from(value: u8) -> Self {
        Self(value.min(100))
    }
}

impl Rules for Percent {
    type Setup = ();
    type Command = Percent;

    fn apply(&mut self, (): &(), command: &Percent) {
        assert!(command.0 <= 100, "it ran a command that had not been decoded");
        self.0 = self.0.saturating_add(command.0);
    }
}

#[test]
fn a_command_may_change_as_it_is_read_and_a_state_may_not() {
    let error = test::<Percent>((), |_| Percent(200)).unwrap_err();
    assert!(matches!(&error, SyncError::Simulation(_)), "{error}");
    assert_says(error, "the game's state cannot make the round trip through its bytes: `inner` reads back as another");
}
