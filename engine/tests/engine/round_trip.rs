//! Serde's attributes and the standard collections, one by one: each works, or fails at the start and by name.

use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque},
    fmt::Debug,
    marker::PhantomData,
    num::NonZeroU8,
    ops::Range,
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use phalanx_engine::{
    Game, GameId, MatchSetup, PlayerId, SetupError, Simulation, Turn, Workers,
    state::{Added, encode_command},
    synctest,
};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::DeserializeOwned};

use crate::assert_says;

pub trait Plain: Clone + Serialize + DeserializeOwned + Send + Sync {}
impl<T: Clone + Serialize + DeserializeOwned + Send + Sync> Plain for T {}

/// Its state starts with no `T`, so only the type can give a fault away.
#[derive(Clone, Serialize, Deserialize)]
#[serde(bound = "T: Plain")]
struct Holder<S, C, T> {
    items: Vec<T>,
    parts: PhantomData<(S, C)>,
}

impl<S: Plain, C: Plain, T: Plain> Game for Holder<S, C, T> {
    type Setup = S;
    type Context = ();
    type Command = C;
    type Event = ();
    const ID: GameId = GameId::new("holder", 1..=1);

    fn start(_: &MatchSetup<S>, _: &Workers) -> Result<(Self, ()), SetupError> {
        Ok((Self { items: Vec::new(), parts: PhantomData }, ()))
    }

    fn step(&mut self, _: &mut (), _: &Turn<C>, _: &mut Vec<()>) {}
}

/// The error, which the start and the sync test must agree on.
fn start<S: Plain, C: Plain, T: Plain>(setup: S) -> Option<String> {
    let setup = MatchSetup::new::<Holder<S, C, T>>(1, setup);
    let started = Simulation::<Holder<S, C, T>>::start(&setup, &Workers::single()).err().map(|it| it.to_string());
    let tested = synctest::<Holder<S, C, T>>(&setup, 1, |_, _| Vec::new()).err();
    assert_eq!(started.is_some(), tested.is_some(), "{started:?} {tested:?}");
    started
}

#[track_caller]
fn travels<T: Plain + PartialEq + Debug>(value: T) {
    assert_eq!([start::<T, (), ()>(value.clone()), start::<(), T, ()>(())], [None, None]);
    let mut turn = Turn::<T>::empty(0);
    turn.push_encoded(PlayerId(0), &encode_command(&value).unwrap()).unwrap();
    assert_eq!(turn.commands[0].1, value);
}

#[track_caller]
fn works<T: Plain + PartialEq + Debug>(value: T) {
    assert_eq!(start::<(), (), T>(()), None);
    travels(value);
}

/// `path` is the faulty part's, inside the value.
#[track_caller]
fn fails<T: Plain>(value: T, path: &str, cure: &str) {
    let errors = [start::<T, (), ()>(value.clone()), start::<(), T, ()>(()), start::<(), (), T>(())];
    for (error, root) in errors.into_iter().zip(["setup", "command", "items[0]"]) {
        let error = error.unwrap_or_else(|| panic!("the {root} passed"));
        assert_says(&error, &format!("`{root}{path}`"));
        assert_says(&error, cure);
    }
    assert_says(encode_command(&value).unwrap_err(), "the game's command cannot make the round trip");
}

macro_rules! plain {
    ($($item:item)*) => {$(#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)] $item)*};
}

plain! {
    struct Point { x: u8, y: u8 }
}

const POINT: Point = Point { x: 3, y: 4 };

#[test]
fn enums_that_need_a_format_with_names_are_refused() {
    plain! {
        #[serde(tag = "type")]
        enum Internal { Stop, Move { to: Point } }
        #[serde(untagged)]
        enum Untagged { Unit(u32), Place(Point) }
        enum PartlyUntagged { Stop, #[serde(untagged)] Place(Point) }
        #[serde(tag = "type", content = "data")]
        enum Adjacent { Place(Point), Stop }
        enum Order { Stop, Queue(Vec<Option<Box<Untagged>>>) }
        struct Dynamic { id: u8, data: serde_json::Value }
    }
    fails(Internal::Move { to: POINT }, "", "remove `#[serde(tag = ..)]`");
    fails(Untagged::Unit(300), "", "`#[serde(untagged)]`");
    fails(PartlyUntagged::Place(POINT), "", "`#[serde(untagged)]`");
    fails(Order::Queue(vec![Some(Untagged::Unit(1).into())]), ".Queue[0]", "Untagged");
    fails(Dynamic { id: 1, data: 5.into() }, ".data", "`serde_json::Value`");
    fails(Adjacent::Place(POINT), "", "remove `#[serde(tag = ..)]`");
}

#[test]
fn fields_that_only_one_side_has_are_refused() {
    plain! {
        struct Sometimes { #[serde(skip_serializing_if = "Option::is_none", default)] at: Option<Point>, id: u8 }
        struct Unwritten { id: u8, #[serde(skip_serializing, default)] note: u8, hp: u8 }
        struct Unread { id: u8, #[serde(skip_deserializing)] note: u8, hp: u8 }
        struct Flat { id: u8, #[serde(flatten)] at: Point }
        #[serde(tag = "type")]
        struct Tagged { id: u8 }
        enum Shifted { Stop, #[serde(skip)] Local, Move(u8), Hold(u8) }
    }
    fails(Sometimes { at: None, id: 1 }, ".at", "`skip_serializing_if`");
    fails(Unwritten { id: 1, note: 2, hp: 3 }, ".note", "`#[serde(skip_serializing)]`");
    fails(Unread { id: 1, note: 2, hp: 3 }, ".note", "`#[serde(skip_deserializing)]`");
    fails(Flat { id: 1, at: POINT }, "", "`#[serde(flatten)]`");
    fails(Tagged { id: 1 }, ".type", "`#[serde(tag = ..)]`");
    fails(Shifted::Move(1), "", "move skipped variants to the end");
    assert_says(encode_command(&Shifted::Local).unwrap_err(), "`command` cannot be written");
}

#[test]
fn the_other_attributes_work() {
    fn negated<S: Serializer>(value: &i8, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_i8(-value)
    }
    fn negate<'de, D: Deserializer<'de>>(deserializer: D) -> Result<i8, D::Error> {
        i8::deserialize(deserializer).map(i8::wrapping_neg)
    }
    plain! {
        #[serde(rename = "Other", rename_all = "camelCase", deny_unknown_fields)]
        struct Renamed { #[serde(alias = "life", alias = "hp")] hit_points: u8, #[serde(rename(serialize = "s"))] speed: u8 }
        struct Defaults { #[serde(default)] id: u8, #[serde(skip)] cache: u8, #[serde(serialize_with = "negated", deserialize_with = "negate")] debt: i8 }
        #[serde(transparent)]
        struct Id(u32);
        #[serde(rename_all = "snake_case")]
        enum Order { #[serde(alias = "halt")] Stop, Move(Point, u8), Cast { id: Id }, #[serde(other)] Unknown }
        enum SkippedLast { Stop, Move(u8), #[serde(skip)] Local }
        #[serde(try_from = "u8", into = "u8")]
        struct Even(u8);
        enum Tree { Pair(Box<Tree>, Box<Tree>), Leaf(u8) }
    }
    impl TryFrom<u8> for Even {
        type Error = &'static str;

        fn try_from(value: u8) -> Result<Self, Self::Error> {
            if value.is_multiple_of(2) { Ok(Self(value)) } else { Err("odd") }
        }
    }
    impl From<Even> for u8 {
        fn from(even: Even) -> Self {
            even.0
        }
    }
    works(Renamed { hit_points: 1, speed: 2 });
    works(Defaults { id: 1, cache: 0, debt: 5 });
    works([Order::Stop, Order::Move(POINT, 1), Order::Cast { id: Id(300) }, Order::Unknown]);
    works(SkippedLast::Move(2));
    works(Even(4));
    works(Tree::Pair(Tree::Leaf(1).into(), Tree::Leaf(2).into()));
    assert_says(encode_command(&(1u8, Even(3), 2u8)).unwrap_err(), "`command[1]` is refused when it is read back");
    assert_says(encode_command(&SkippedLast::Local).unwrap_err(), "cannot be written");
}

#[test]
fn the_standard_types_work() {
    works((vec![1u8, 2], VecDeque::from([3i64, -4]), LinkedList::from(['é']), [5u128; 3], Box::<[u16]>::from([6])));
    works((BTreeMap::from([((1u8, 2u8), "a".to_owned())]), BTreeSet::from([-1i128, 1])));
    works((Some(None::<u8>), Ok::<u8, String>(1), NonZeroU8::MIN, Cow::<str>::from("text"), ()));
    works((Duration::from_millis(1500), Range { start: 1u8, end: 2 }, std::net::Ipv4Addr::LOCALHOST, usize::MAX >> 32));
    let heap = BinaryHeap::from([3u8, 9, 1, 9, 4]);
    assert_eq!([start::<_, BinaryHeap<u8>, BinaryHeap<u8>>(heap)], [None]);
}

#[test]
fn a_hash_map_travels_in_a_setup_or_a_command_but_cannot_be_state() {
    plain! {
        #[serde(transparent)]
        struct Wrapped(HashSet<u8>);
        struct Sorted { #[serde(serialize_with = "sorted")] costs: HashMap<u8, u8> }
    }
    fn sorted<S: Serializer>(costs: &HashMap<u8, u8>, serializer: S) -> Result<S::Ok, S::Error> {
        BTreeMap::from_iter(costs).serialize(serializer)
    }
    travels(HashMap::<u32, u32>::from_iter((0..50).map(|key| (key, key * key))));
    travels(HashSet::<u32>::from_iter(0..50));
    works(Sorted { costs: (0..50).map(|key| (key, key)).collect() });
    for error in [start::<(), (), HashMap<u8, u8>>(()), start::<(), (), Wrapped>(())] {
        assert_says(error.as_ref().unwrap(), "`items[0]`");
        assert_says(error.unwrap(), "use a `BTreeMap` or a `BTreeSet`");
    }
}

#[test]
fn a_float_travels_only_in_a_command_and_an_added_field_in_all_but_one() {
    assert_eq!(start::<(), (f32, f64), ()>(()), None);
    assert_eq!(encode_command(&(1.5f32, 7u8)).unwrap(), [0, 0, 192, 63, 7]);
    assert_says(start::<f32, (), ()>(1.5).unwrap(), "`setup` is a float");
    assert_says(start::<(), (), Option<f32>>(()).unwrap(), "`items[0]` is a float");
    assert_eq!(start::<(u8, Added<u8>), (), ()>((1, Added(None))), None);
    assert_says(start::<(), (u8, Added<u8>), ()>(()).unwrap(), "add a variant instead");
}

#[test]
fn decoded_values_keep_their_bytes_until_they_are_edited() {
    /// It writes itself in a new order each time.
    #[derive(Clone, Serialize, Deserialize)]
    struct Restless(#[serde(serialize_with = "shuffled")] Vec<u8>);
    fn shuffled<S: Serializer>(values: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
        HashSet::<&u8>::from_iter(values).serialize(serializer)
    }
    type Setup = (HashSet<u8>, Restless);

    let game = ((0..50).collect(), Restless((0..50).collect()));
    let sent = MatchSetup::new::<Holder<Setup, (), ()>>(2, game).encode().unwrap();
    let mut setup = MatchSetup::<Setup>::decode(&sent).unwrap();
    assert_eq!([setup.encode().unwrap(), setup.clone().encode().unwrap()], [sent.clone(), sent]);
    setup.seed = 9;
    setup.game.0.insert(77);
    let edited = MatchSetup::<Setup>::decode(&setup.encode().unwrap()).unwrap();
    assert!(edited.seed == 9 && edited.game.0.contains(&77));

    let (mut turn, sent) =
        (Turn::<(HashSet<u8>, u8, u8)>::empty(0), encode_command(&(setup.game.0, 1u8, 2u8)).unwrap());
    turn.push_encoded(PlayerId(1), &sent).unwrap();
    let bytes = |turn: &Turn<_>| turn.encoded_commands().next().unwrap().unwrap().1.into_owned();
    assert_eq!(bytes(&turn.clone()), sent);
    (turn.commands[0].1.1, turn.commands[0].1.2) = (2, 1);
    assert!(bytes(&turn).ends_with(&[2, 1]));
}

#[test]
fn a_type_that_takes_one_is_not_given_zero() {
    static GOT_ZERO: AtomicBool = AtomicBool::new(false);
    plain! {
        #[serde(from = "u32")]
        struct CountedFromOne(u32);
        enum Tree { Pair(CountedFromOne, Box<Tree>), Leaf }
    }
    impl From<u32> for CountedFromOne {
        fn from(value: u32) -> Self {
            GOT_ZERO.fetch_or(value == 0, Ordering::Relaxed);
            Self(value)
        }
    }
    works(CountedFromOne(4));
    works(Tree::Leaf);
    assert!(!GOT_ZERO.load(Ordering::Relaxed));
}

plain! {
    #[serde(tag = "type")]
    enum Tagged { Move { x: u8 } }
}

#[test]
fn an_alias_does_not_shift_the_blame() {
    plain! {
        struct Fields { #[serde(alias = "aa", alias = "ab")] a: u8, b: Option<Tagged>, c: u8 }
        enum Order { #[serde(alias = "go")] Move(u8), Stop(u8), Cast(Tagged) }
        enum Nested { Stop { a: u8, b: u8 }, Cast { #[serde(alias = "z")] a: u8, b: Tagged } }
        struct Unwritten { #[serde(alias = "health")] hp: u8, #[serde(skip_serializing, default)] note: u8, id: u8 }
    }
    let tagged = || Tagged::Move { x: 1 };
    fails(Fields { a: 1, b: Some(tagged()), c: 1 }, ".b", "`#[serde(tag = ..)]`");
    fails(Order::Cast(tagged()), ".Cast", "`#[serde(tag = ..)]`");
    fails(Nested::Cast { a: 1, b: tagged() }, ".Cast.b", "`#[serde(tag = ..)]`");
    fails(Unwritten { hp: 1, note: 2, id: 3 }, ".note", "`#[serde(skip_serializing)]`");
}

plain! {
    /// It refuses every made-up value.
    #[serde(try_from = "String")]
    struct Name(String);
    /// It needs both entries.
    #[serde(try_from = "Vec<u8>")]
    struct Pair(Vec<u8>);
}

impl TryFrom<String> for Name {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        if name.len() >= 3 { Ok(Self(name)) } else { Err("too short") }
    }
}

impl TryFrom<Vec<u8>> for Pair {
    type Error = &'static str;

    fn try_from(entries: Vec<u8>) -> Result<Self, Self::Error> {
        if entries.len() == 2 { Ok(Self(entries)) } else { Err("not two") }
    }
}

/// It starts as its setup, and each turn's last command replaces it.
#[derive(Clone, Serialize, Deserialize)]
struct Given<T> {
    value: T,
}

impl<T: Plain> Game for Given<T> {
    type Setup = T;
    type Context = ();
    type Command = Vec<u8>;
    type Event = ();
    const ID: GameId = GameId::new("given", 1..=1);

    fn start(setup: &MatchSetup<T>, _: &Workers) -> Result<(Self, ()), SetupError> {
        Ok((Self { value: setup.game.clone() }, ()))
    }

    fn step(&mut self, _: &mut (), turn: &Turn<Vec<u8>>, _: &mut Vec<()>) {
        for (_, bytes) in &turn.commands {
            self.value = phalanx_engine::wire::decode(bytes).unwrap();
        }
    }
}

fn given<T: Plain>(value: T) -> Result<Simulation<Given<T>>, String> {
    let setup = MatchSetup::new::<Given<T>>(1, value);
    let started = Simulation::start(&setup, &Workers::single()).map_err(|error| error.to_string());
    assert_eq!(started.is_ok(), synctest::<Given<T>>(&setup, 1, |_, _| Vec::new()).is_ok());
    started
}

#[test]
fn a_validated_field_hides_no_later_one() {
    plain! {
        struct Aliased { #[serde(alias = "id")] name: Name, orders: Vec<Tagged> }
    }
    let (name, orders) = (|| Name("abc".into()), Vec::<Tagged>::new);
    for (error, path) in [
        (given((name(), orders())).err(), "`value[1][0]`"),
        (given((name(), Vec::<HashMap<u8, u8>>::new())).err(), "`value[1][0]`"),
        (given((Pair(vec![1, 2]), orders())).err(), "`value[1][0]`"),
        (given((vec![name(); 5000], orders())).err(), "`value[1][0]`"),
        (given(Aliased { name: name(), orders: orders() }).err(), "`value.orders[0]`"),
    ] {
        assert_says(error.expect(path), path);
    }
    assert!(given((name(), Pair(vec![1, 2]), vec![name(); 5000])).is_ok());
}

#[test]
fn reading_back_finds_a_hash_map_that_the_start_could_not_reach() {
    let mut simulation = given(Vec::<(Name, HashMap<u8, u8>)>::new()).unwrap();
    let filled = encode_command(&vec![(Name("abc".into()), HashMap::from([(1u8, 2u8)]))]).unwrap();
    simulation.step(&Turn::new(0, vec![(PlayerId(0), filled)])).unwrap();
    assert_says(simulation.read_back().err().unwrap(), "`value[0][1]`");
}
