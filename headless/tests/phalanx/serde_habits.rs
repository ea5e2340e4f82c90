//! What a game's serde habits come to in a match.

use std::{
    collections::{HashMap, HashSet},
    fs::File,
    io::BufReader,
    time::Duration,
};

use phalanx::{
    Session,
    engine::{Game, GameId, MatchSetup, PlayerId, SetupError, SimulationError, Turn, TurnNumber, Workers},
    net::{
        Access, Client, ClientConfig, DropReason, Ending, Identity, Phase, Relay, RelayConfig, Role, SeatToken,
        SubmitError, sim::Network,
    },
    replays::{LogReader, Metadata, Playback, Reader, bisect},
};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

#[derive(Clone, Serialize, Deserialize)]
enum Order {
    /// Its order makes no difference.
    Buy(HashSet<u8>),
    /// Its order does.
    Queue(HashSet<u8>),
    Tip(Small),
    Spoil,
    Remember,
    Recall,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(try_from = "u8")]
struct Small(u8);

impl TryFrom<u8> for Small {
    type Error = &'static str;

    fn try_from(value: u8) -> Result<Self, Self::Error> {
        if value < 10 { Ok(Self(value)) } else { Err("too large") }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Shop {
    takings: u64,
    tip: Small,
    #[serde(skip)]
    memory: u64,
}

impl Game for Shop {
    type Setup = HashMap<u8, u64>;
    type Context = HashMap<u8, u64>;
    type Command = Order;
    type Event = ();
    const ID: GameId = GameId::new("shop", 1..=1);

    fn start(setup: &MatchSetup<Self::Setup>, _: &Workers) -> Result<(Self, Self::Context), SetupError> {
        Ok((Self::default(), setup.game.clone()))
    }

    fn step(&mut self, prices: &mut Self::Context, turn: &Turn<Order>, _: &mut Vec<()>) {
        for (_, order) in &turn.commands {
            match order {
                Order::Buy(items) => self.takings += items.iter().map(|item| prices[item]).sum::<u64>(),
                Order::Queue(items) => self.takings = items.iter().fold(0, |sum, it| sum.rotate_left(3) ^ prices[it]),
                Order::Tip(tip) => self.tip = *tip,
                Order::Spoil => self.tip = Small(99),
                Order::Remember => self.memory = 7,
                Order::Recall => self.takings += self.memory,
            }
        }
    }
}

struct Table {
    network: Network,
    sessions: Vec<Session<Shop>>,
    folder: TempDir,
}

impl Table {
    /// A duel in which player 0 has booked these orders.
    fn new(orders: impl IntoIterator<Item = (TurnNumber, Order)>) -> Self {
        let mut setup = MatchSetup::new::<Shop>(2, (0..40).map(|item| (item, u64::from(item) + 1)).collect());
        setup.terms.turn_limit = 700;
        let network = Network::new(Relay::new::<Shop>(&setup, RelayConfig::default(), Duration::ZERO).unwrap(), 1);
        let mut table = Self { network, sessions: Vec::new(), folder: tempfile::tempdir().unwrap() };
        for seat in 0..2 {
            table.network.add_line("lan".parse().unwrap(), Access::Play);
            table.sessions.push(table.session(seat));
        }
        table.run_until(|it| it.sessions[0].simulation().is_some()).unwrap();
        for (turn, order) in orders {
            table.sessions[0].client().submit_for(turn, &order).unwrap();
        }
        table
    }

    fn session(&self, seat: u8) -> Session<Shop> {
        let mut identity = Identity::new(Role::Player(SeatToken([seat; 16])), "buyer");
        identity.required_seat = Some(PlayerId(seat));
        let client = Client::new(identity, ClientConfig::default(), self.network.now()).unwrap();
        let (mut session, file) =
            (Session::new(client, &Workers::single()), |kind| self.folder.path().join(format!("{seat}.{kind}")));
        session.record_replay(File::create(file("replay")).unwrap(), Metadata::default());
        session.log_hashes(File::create(file("log")).unwrap());
        session
    }

    fn run_until(&mut self, is_done: impl Fn(&mut Self) -> bool) -> Result<(), SimulationError> {
        while !is_done(self) && self.network.step(&mut self.sessions)? {}
        Ok(())
    }

    fn run_to(&mut self, turn: TurnNumber) {
        self.run_until(|it| it.network.relay().agreed_turns() >= turn).unwrap();
    }

    /// Player 1 crashes, and starts again.
    fn restart(&mut self) {
        self.sessions.pop();
        self.network.plug_in(1);
        self.sessions.push(self.session(1));
    }

    /// Returns each player's ending. The sessions are dropped, which completes their files.
    fn end(&mut self) -> Vec<Ending> {
        self.run_until(|_| false).unwrap();
        self.sessions.drain(..).map(|mut session| session.line().ending().unwrap().clone()).collect()
    }

    fn file(&self, name: &str) -> BufReader<File> {
        BufReader::new(File::open(self.folder.path().join(name)).unwrap())
    }

    fn bisect(&self) -> phalanx::replays::Bisection {
        bisect(&mut ["0.log", "1.log"].map(|name| LogReader::open(self.file(name)).unwrap())).unwrap()
    }
}

#[test]
fn hash_maps_that_are_only_looked_up_rejoin_replay_and_bisect_like_any_other() {
    let mut table = Table::new((0..690).map(|turn| (turn, Order::Buy((0..40).collect()))));
    table.run_to(200);
    table.restart();
    assert_eq!(table.end(), [Ending::Completed(700, None), Ending::Completed(700, None)]);

    let found = table.bisect();
    assert!(
        found.split.is_none() && found.spans[1].is_some_and(|(first, last)| first >= 200 && last == 699),
        "{found:?}"
    );
    let [first, second] = ["0.replay", "1.replay"].map(|name| std::fs::read(table.folder.path().join(name)).unwrap());
    assert!(first == second);
    let mut playback = Playback::<Shop, _>::start(Reader::open(&second[..]).unwrap(), &Workers::single()).unwrap();
    while playback.step().unwrap().is_some() {}
    assert_eq!((playback.verified_turns(), playback.simulation().state().takings), (700, 690 * 820));
}

#[test]
fn a_hash_set_that_is_iterated_gives_a_desync_that_bisects() {
    let mut table = Table::new([(30, Order::Queue((0..40).collect()))]);
    assert_eq!(table.end()[0].differing_turn(), Some(30));
    let split = table.bisect().split.unwrap();
    assert_eq!((split.turn, split.sections), (30, vec!["takings".to_owned()]));
}

#[test]
fn submit_refuses_a_command_that_nobody_could_read() {
    let mut table = Table::new([(5, Order::Tip(Small(9)))]);
    let refusal = table.sessions[0].client().submit_for(6, &Order::Tip(Small(10))).unwrap_err();
    assert!(
        matches!(&refusal, SubmitError::Encoding(cause) if cause.contains("`command.Tip` is refused")),
        "{refusal}"
    );
    table.run_to(10);
    assert_eq!(table.sessions[1].simulation().unwrap().state().tip.0, 9);
}

#[test]
fn a_state_that_stops_reading_back_is_named_though_nobody_rejoins() {
    let mut table = Table::new([(150, Order::Spoil)]);
    let error = table.run_until(|_| false).unwrap_err().to_string();
    assert!(error.contains("the game's state cannot make the round trip through its bytes: `tip`"), "{error}");
    assert!((250..=256).contains(&table.network.relay().agreed_turns()));
}

#[test]
fn a_player_who_diverges_after_a_snapshot_is_told_what_to_look_for() {
    let mut table = Table::new([(10, Order::Remember), (600, Order::Recall)]);
    table.run_to(200);
    table.restart();
    let ending = table.end()[1].to_string();
    assert!(
        ending.contains("turn 600") && ending.contains("Player 1 joined by a snapshot, so look for state"),
        "{ending}"
    );
}

#[test]
fn one_whom_a_snapshot_has_led_astray_returns_by_running_every_turn() {
    let mut table = Table::new((10..600).map(|turn| (turn, if turn == 10 { Order::Remember } else { Order::Recall })));
    table.run_to(200);
    table.restart();
    table.run_until(|it| it.sessions[1].line().ending().is_some()).unwrap();
    let ending = table.sessions[1].line().ending().unwrap();
    assert!(matches!(ending, Ending::Dropped(DropReason::DivergedAfterSnapshot(_))), "{ending}");
    table.restart();
    table.run_until(|it| it.sessions[1].line().phase() == Phase::Playing).unwrap();
    assert_eq!(table.end(), [Ending::Completed(700, None), Ending::Completed(700, None)]);
}

#[test]
fn a_relay_refuses_a_game_whose_commands_could_never_run() {
    #[derive(Clone, Serialize, Deserialize)]
    #[serde(tag = "type")]
    enum Tagged {
        Stop,
    }
    #[derive(Clone, Serialize, Deserialize)]
    struct Idle;
    impl Game for Idle {
        type Setup = ();
        type Context = ();
        type Command = Tagged;
        type Event = ();
        const ID: GameId = GameId::new("idle", 1..=1);

        fn start(_: &MatchSetup<()>, _: &Workers) -> Result<(Self, ()), SetupError> {
            Ok((Self, ()))
        }

        fn step(&mut self, _: &mut (), _: &Turn<Tagged>, _: &mut Vec<()>) {}
    }
    let refusal =
        Relay::new::<Idle>(&MatchSetup::new::<Idle>(2, ()), RelayConfig::default(), Duration::ZERO).err().unwrap();
    assert!(refusal.to_string().contains("remove `#[serde(tag = ..)]`"), "{refusal}");
}
