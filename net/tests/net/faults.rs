//! One seed picks the players, the settings and the faults. Then the network heals, and the match must finish.
//!
//! `PHALANX_SEEDS=0..10000` chooses the seeds.
//!
//! The settings are each player's delay and prediction window, and whether there is a referee. The faults are loss of
//! up to 30%, bursts, duplicates, reordering, one-way cuts, unequal directions, clock drift, slow peers, changes of
//! window, desyncs under a referee, pauses, crashes and returns.
//!
//! The test checks that all peers confirm the same turns, that each accepted command runs or is refused once, that each
//! predicted event is confirmed or cancelled once, that nobody is falsely accused, and that play resumes.

use std::{cell::RefCell, collections::BTreeSet, ops::Range, panic::catch_unwind, rc::Rc, time::Duration};

use phalanx_engine::{EventStatus, Notice, PlayerId, Rng};
use phalanx_net::{
    Access, ClientConfig, Delay, DropReason, Ending, Late, Phase,
    sim::{Direction, Link},
};

use crate::{
    harness::{BOTH_MODELS, Match, link, seconds, setup, under},
    notes::REWINDS,
    player::{GameLoop, Note, Notes, Player, noise, seated, spectator},
};

const DIRECTIONS: [Direction; 2] = [Direction::Up, Direction::Down];
const TROUBLE: Duration = Duration::from_secs(25);
/// Long enough to outlast the trouble, and then to catch up and play on.
const MATCH_SECONDS: u32 = 55;

/// One run of a peer's program, from its start to its crash or the end.
struct PeerRun {
    peer: usize,
    accepted: Rc<RefCell<Vec<Note>>>,
    /// The player as it was when a restart replaced it.
    final_state: Option<Player>,
}

struct Trial {
    rng: Rng,
    game: Match,
    runs: Vec<PeerRun>,
    is_down: Vec<bool>,
}

pub fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.below(choices.len() as u32) as usize]
}

pub fn milliseconds(rng: &mut Rng, most: u32) -> Duration {
    Duration::from_millis(rng.below(most + 1).into())
}

fn bad_link(rng: &mut Rng) -> Link {
    let (delay, loss) = (rng.below(200), pick(rng, &[0, 1, 5, 10, 20, 30]));
    let link = link(&format!("{delay}ms~{}ms,{loss}%", rng.below(delay + 1)));
    link.with_bursts(pick(rng, &[1, 1, 3, 8])).with_duplicates(pick(rng, &[0.0, 0.05, 0.5]))
}

impl Trial {
    fn new(seed: u64) -> Self {
        let mut rng = Rng::new(seed);
        let (players, rate) = (pick(&mut rng, &[1, 2, 2, 2, 3, 3, 4, 4, 8]), pick(&mut rng, &[5, 10, 20, 20, 30, 60]));
        let mut config = under(pick(&mut rng, &BOTH_MODELS));
        (config.drop_after, config.max_pause) = (seconds(pick(&mut rng, &[5, 10])), seconds(3));
        config.spectator_delay = seconds(pick(&mut rng, &[0, 0, 5]));
        let has_referee = config.late == Late::Defer && rng.below(2) == 0;
        config.max_heals = u32::MAX;
        let mut setup = setup(players, rate, rate * MATCH_SECONDS);
        if seed % 2 == 1 {
            setup.game = REWINDS.into();
        }
        let game = Match::of(&setup, config, has_referee, seed);
        let peers = usize::from(players) + rng.below(2) as usize;
        let mut trial = Self { rng, game, runs: Vec::new(), is_down: vec![false; peers] };
        for peer in 0..peers {
            let access = if peer < usize::from(players) { Access::Play } else { Access::Watch };
            trial.game.add(link("good"), access, spectator());
            trial.game.network.set_clock_drift(peer, trial.rng.between(-1000, 1000));
            // Somebody must stay, or there is no match to return to. That is player 0, whose link is spared the worst.
            for direction in DIRECTIONS.into_iter().filter(|_| peer > 0) {
                trial.game.network.set_link(peer, direction, bad_link(&mut trial.rng));
            }
            trial.start(peer);
        }
        trial
    }

    fn is_player(&self, peer: usize) -> bool {
        peer < usize::from(self.game.terms.players)
    }

    fn start(&mut self, peer: usize) {
        let identity = if self.is_player(peer) { seated(peer) } else { spectator() };
        let mut player = Player::new(identity, self.game.network.local_time(peer));
        let mut config = ClientConfig::default();
        config.delay = pick(&mut self.rng, &[Delay::Auto, Delay::Auto, Delay::Auto, Delay::Turns(12)]);
        config.copies = pick(&mut self.rng, &[1, 1, 1, 2]);
        config.predict = pick(&mut self.rng, &[0, 0, 1, 3, 8, 8, 40, 128]);
        config.frame = Duration::from_millis(pick(&mut self.rng, &[0, 0, 16]));
        // Without a delay, a window that falls short of the link would slow the match to the end.
        if config.predict == 128 && self.rng.below(2) == 0 {
            config.delay = Delay::Turns(0);
        }
        player.client.configure(config).unwrap();
        player.game_loop.snapshot_padding = pick(&mut self.rng, &[0, 100, 40_000]);
        player.game_loop.load_cost = milliseconds(&mut self.rng, 500);

        let (accepted, run) = (Rc::<RefCell<Vec<Note>>>::default(), self.runs.len() as u8);
        let (log, mut rng, terms) = (accepted.clone(), Rng::new(self.rng.next_u64()), self.game.terms);
        player.game_loop.script = Some(Box::new(move |client, now, turn| {
            let size = if rng.below(100) == 0 { rng.below(5000) } else { rng.below(30) };
            let is_due =
                rng.below(terms.rate.per_second()) < 4 && turn + 3 * terms.rate.per_second() < terms.turn_limit;
            let manners = if rng.below(8) == 0 { &b"rude"[..] } else { b"" };
            let note = [&[run], &turn.to_le_bytes()[..], &noise(size as usize), manners].concat();
            if is_due && client.submit(now, &note).is_ok() {
                log.borrow_mut().push(note);
            }
        }));
        let final_state = std::mem::replace(&mut self.game.players[peer], player);
        if let Some(last) = self.runs.iter_mut().rfind(|run| run.peer == peer) {
            last.final_state = Some(final_state);
            self.game.network.plug_in(peer);
        }
        self.runs.push(PeerRun { peer, accepted, final_state: None });
        self.is_down[peer] = false;
    }

    fn needs_start(&self, peer: usize) -> bool {
        self.is_down[peer] || self.game.ending(peer).is_some()
    }

    fn do_harm(&mut self) {
        let (peer, direction) = (self.rng.below(self.is_down.len() as u32) as usize, pick(&mut self.rng, &DIRECTIONS));
        let (span, now) =
            (milliseconds(&mut self.rng, if peer == 0 { 1000 } else { 14_000 }), self.game.network.local_time(peer));
        let turn = seconds(1) / self.game.terms.rate.per_second();
        match self.rng.below(12) {
            _ if self.needs_start(peer) => self.start(peer),
            0 => self.game.network.cut(peer, direction, span),
            1 => self.game.cut(peer, span),
            2 => self.game.game_loop(peer).busy_until = now + span,
            3 => self.game.game_loop(peer).turn_cost = turn * self.rng.below(if peer == 0 { 4 } else { 9 }) / 4,
            4 => drop(self.game.client(peer).pause(now)),
            5 => drop(self.game.client(peer).resume(now)),
            10 if self.is_player(peer) && self.game.network.relay().is_refereed() => {
                let ahead = self.rng.below(20);
                let game_loop = self.game.game_loop(peer);
                game_loop.corrupt_at = game_loop.simulation.as_ref().map(|simulation| simulation.next_turn() + ahead);
            }
            11 => {
                let mut config = self.game.client(peer).config();
                config.predict = if config.delay == Delay::Turns(0) { 64 } else { self.rng.below(12) };
                self.game.client(peer).configure(config).unwrap();
            }
            _ if peer == 0 => {}
            6 => self.game.network.set_link(peer, direction, bad_link(&mut self.rng)),
            7 => self.game.client(peer).leave(),
            8 => self.start(peer),
            _ => {
                self.game.network.unplug(peer);
                self.is_down[peer] = true;
            }
        }
    }

    fn run(mut self) {
        while self.game.network.now() < TROUBLE {
            self.game.pass(milliseconds(&mut self.rng, 2000));
            self.do_harm();
        }
        for peer in 0..self.is_down.len() {
            for direction in DIRECTIONS {
                self.game.network.set_link(peer, direction, link("good"));
            }
            self.game.cut(peer, Duration::ZERO);
            (self.game.game_loop(peer).turn_cost, self.game.game_loop(peer).busy_until) = Default::default();
        }
        while self.game.network.relay().ending().is_none() {
            assert!(self.game.network.now() < seconds(200), "play did not resume: {:?}", self.game.endings());
            for peer in 0..self.is_down.len() {
                if self.needs_start(peer) {
                    self.start(peer);
                }
            }
            self.game.pass(seconds(1));
        }
        self.game = self.game.complete();
        self.check();
    }

    fn check(&self) {
        let (game, witness) = (&self.game, &self.game.players[0].game_loop);
        for (number, run) in self.runs.iter().enumerate() {
            let Player { client, game_loop } = run.final_state.as_ref().unwrap_or(&game.players[run.peer]);
            let has_referee = game.network.relay().is_refereed();
            let is_complete = matches!(client.ending(), Some(Ending::Completed(..)));
            let settled = if has_referee && !is_complete { client.agreed_turns() } else { client.confirmed_turns() };
            for (turn, hash) in game_loop.backfill.iter().chain(&game_loop.turns).filter(|it| it.0.number < settled) {
                let agreed = game.network.relay().agreed_turn::<Notes>(turn.number);
                assert_eq!(agreed, Some((turn.clone(), *hash)), "run {number} confirmed another turn");
            }
            let is_fair = match client.ending() {
                Some(Ending::Dropped(reason)) => matches!(reason, DropReason::Outage | DropReason::TooSlow),
                ending => matches!(
                    ending,
                    None | Some(Ending::Completed(..) | Ending::RelaySilent(_) | Ending::Disconnected | Ending::Left)
                ),
            };
            assert!(is_fair, "run {number} ended with {:?}", client.ending());

            // A crash loses the commands that had not yet left, but never one before another that ran.
            let ran: Vec<_> =
                witness.notes_from(run.peer as u8).into_iter().filter(|it| it[0] == number as u8).collect();
            let is_rude = |note: &Note| has_referee && note.ends_with(b"rude");
            let (rude, accepted): (Vec<_>, Vec<_>) = run.accepted.take().into_iter().partition(is_rude);
            let refused: Vec<_> = game_loop.refused.iter().map(|it| it.command.clone()).collect();
            assert!(rude.starts_with(&refused), "run {number}: a refusal was lost, repeated or made up");
            assert!(run.final_state.is_some() || refused.len() == rude.len(), "run {number}: a refusal never came");
            check_events(game_loop, is_complete);
            assert!(accepted.starts_with(&ran), "run {number}: a command was lost, repeated or reordered");
            assert!(run.final_state.is_some() || ran.len() == accepted.len(), "run {number}: a command never ran");
        }
        for seat in game.terms.seats() {
            let changes = witness
                .notices()
                .into_iter()
                .filter(|(player, notice)| PlayerId(*player) == seat && notice.presence().is_some());
            let changes: Vec<Notice> = changes.map(|(_, notice)| notice).collect();
            let is_back = changes.chunks(2).all(|pair| pair == [Notice::Dropped, Notice::Returned]);
            assert!(is_back && game.players[seat.index()].client.phase() == Phase::Ended, "player {seat}: {changes:?}");
            let times = &game.players[seat.index()].game_loop.began_at;
            let last_seconds =
                times[times.len() - 1] - times[times.len() - 1 - 3 * game.terms.rate.per_second() as usize];
            assert!(last_seconds < seconds(4), "player {seat} took {last_seconds:?} for the last three seconds");
        }
    }
}

/// Each prediction gets one verdict, and what the game is told has happened is what has.
fn check_events(game_loop: &GameLoop, is_complete: bool) {
    let (mut open, mut happened) = (BTreeSet::new(), Vec::new());
    for update in &game_loop.events {
        match update.status {
            EventStatus::Predicted(id) => assert!(open.insert(id)),
            EventStatus::Confirmed(id) | EventStatus::Cancelled(id) => assert!(open.remove(&id)),
            EventStatus::Certain => {}
        }
        if matches!(update.status, EventStatus::Certain | EventStatus::Confirmed(_)) {
            happened.push((update.turn, &update.event));
        }
    }
    assert!(open.is_empty() || !is_complete);
    let ran = game_loop.turns.iter().flat_map(|(turn, _)| turn.commands.iter().map(|(_, note)| (turn.number, note)));
    assert!(!game_loop.heals.is_empty() || ran.eq(happened));
}

fn seeds() -> Range<u64> {
    let text = std::env::var("PHALANX_SEEDS").unwrap_or("0..300".into());
    let (first, end) = text.split_once("..").expect("PHALANX_SEEDS is FIRST..END");
    let seeds = first.parse().unwrap()..end.parse().unwrap();
    assert!(!Range::is_empty(&seeds), "PHALANX_SEEDS={text} holds no seed: END is not included");
    seeds
}

#[test]
fn matches_survive_seeded_faults() {
    try_seeds(|seed| Trial::new(seed).run());
}

pub fn try_seeds(run: fn(u64)) {
    let fails = |seed: &u64| catch_unwind(|| run(*seed)).inspect_err(|_| eprintln!("seed {seed} failed")).is_err();
    let failed: Vec<u64> = seeds().filter(fails).take(20).collect();
    assert!(failed.is_empty(), "these seeds failed: {failed:?}. PHALANX_SEEDS=FIRST..END runs one again");
}
