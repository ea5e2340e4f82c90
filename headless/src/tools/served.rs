//! One match of `serve`: its events and its replay.

use std::{fs::File, time::Instant};

use anyhow::Result;

use super::{arrival_log::ArrivalLog, failure::describe_ending, output::note};
use crate::{
    RecordingError, conclusion_of,
    engine::{Game, MatchSetup, PlayerId, TurnNumber, state::StateHash},
    folder::{OutDir, metadata},
    net::{DropReason, Ending, RelayEvent, quic::HostedMatch},
    replays::Recorder,
};

/// Who differed from a referee, at which turn, and whether they were healed.
pub type Difference = (Option<PlayerId>, TurnNumber, bool);

/// A match as its relay saw it.
pub struct Relayed {
    pub ending: Ending,
    pub turns: TurnNumber,
    pub final_hash: Option<StateHash>,
    pub speed: f64,
    pub differences: Vec<Difference>,
}

/// Gives the setup of a match by its number, and its map's name.
pub type Setups<'a, G> = &'a dyn Fn(u32) -> (MatchSetup<<G as Game>::Setup>, String);

pub struct Served<G> {
    pub hosted: HostedMatch,
    /// It begins each line about this match.
    label: String,
    number: u32,
    dir: Option<OutDir>,
    recorder: Option<Recorder<G, File>>,
    written: Result<()>,
    arrivals: ArrivalLog,
    turns: TurnNumber,
    final_hash: Option<StateHash>,
    differences: Vec<Difference>,
    /// When the first and the last turns were seen to be agreed, and how many there were at first.
    span: Option<(Instant, Instant, TurnNumber)>,
}

impl<G: Game> Served<G> {
    /// With a folder, the relay records the turns on which the players agree.
    pub fn new(hosted: HostedMatch, label: String, number: u32, dir: Option<OutDir>, arrivals: ArrivalLog) -> Self {
        Self {
            hosted,
            label,
            number,
            dir,
            recorder: None,
            written: Ok(()),
            arrivals,
            turns: 0,
            final_hash: None,
            differences: Vec::new(),
            span: None,
        }
    }

    pub fn tend(&mut self, setups: Setups<G>) {
        let (events, turns): (Vec<_>, Vec<_>) = self.hosted.with_relay(|relay| {
            let events = std::iter::from_fn(|| relay.poll_event()).collect();
            // A resumed match has turns before it has players.
            let agreed = relay.start_time().map_or(0, |_| relay.agreed_turns());
            (events, (self.turns..agreed).map(|turn| relay.agreed_turn::<G>(turn)).collect())
        });
        events.iter().filter_map(describe).for_each(|line| note(format_args!("{}{line}", self.label)));
        self.differences.extend(events.iter().filter_map(|event| match *event {
            RelayEvent::Diverged(player @ Some(_), turn) => Some((player, turn, true)),
            RelayEvent::Dropped(player @ Some(_), DropReason::KeptDiverging(turn)) => Some((player, turn, false)),
            _ => None,
        }));
        if turns.is_empty() {
            return;
        }
        if self.turns == 0 {
            self.written = self.begin_replay(setups);
        }
        self.log_arrivals();
        self.turns += turns.len() as TurnNumber;
        let (first, _, turns_at_first) = self.span.unwrap_or((Instant::now(), Instant::now(), self.turns));
        self.span = Some((first, Instant::now(), turns_at_first));
        for (turn, hash) in turns.into_iter().flatten() {
            self.final_hash = Some(hash);
            if let (Some(Err(error)), Some(dir)) = (self.recorder.as_mut().map(|it| it.record(&turn, hash)), &self.dir)
            {
                (self.recorder, self.written) = (None, Err(dir.blame(RecordingError::Replay(error)).into()));
            }
        }
    }

    fn log_arrivals(&mut self) {
        self.arrivals
            .write(self.hosted.with_relay(|relay| Vec::from_iter(std::iter::from_fn(|| relay.poll_arrival()))));
    }

    fn begin_replay(&mut self, setups: Setups<G>) -> Result<()> {
        let Some(dir) = &self.dir else { return Ok(()) };
        let (mut metadata, lobby) = (metadata(), self.hosted.with_relay(|relay| relay.lobby()));
        let (mut setup, map_name) = setups(self.number);
        setup.seats = self.hosted.with_relay(|relay| relay.choices());
        metadata.map = map_name;
        metadata.players = lobby.into_iter().flatten().map(|seat| seat.profile.name).collect();
        dir.clear()?;
        let recorder = Recorder::new(dir.create(&dir.replay())?, &setup, metadata);
        self.recorder = Some(recorder.map_err(|error| dir.blame(RecordingError::Replay(error)))?);
        Ok(())
    }

    /// Closes the match, whether or not it is over.
    pub fn finish(mut self, setups: Setups<G>) -> (Relayed, Result<()>) {
        self.tend(setups);
        self.log_arrivals();
        let ending = self.hosted.with_relay(|relay| relay.ending().cloned()).unwrap_or(Ending::Left);
        note(format_args!("{}{}", self.label, describe_ending(&ending)));
        if let Some((recorder, dir)) = self.recorder.zip(self.dir) {
            let finished = recorder.finish(conclusion_of(Some(&ending))).map(drop);
            self.written = finished.map_err(|error| dir.blame(RecordingError::Replay(error)).into());
        }
        let rate = f64::from(self.hosted.with_relay(|relay| relay.terms()).rate.per_second());
        let span = self.span.filter(|(.., turns_at_first)| *turns_at_first < self.turns);
        let speed = span.map_or(1.0, |(first, last, at_first)| {
            f64::from(self.turns - at_first) / rate / (last - first).as_secs_f64()
        });
        let Self { turns, final_hash, differences, .. } = self;
        (Relayed { ending, turns, final_hash, speed, differences }, self.written.and(self.arrivals.finish()))
    }
}

fn describe(event: &RelayEvent) -> Option<String> {
    Some(match event {
        RelayEvent::Joined(Some(player), name) => format!("player {player} ({name}) joined"),
        RelayEvent::Joined(None, name) => format!("a spectator ({name}) joined"),
        RelayEvent::Dropped(Some(player), reason) => format!("dropped player {player}: {reason}"),
        RelayEvent::Dropped(None, reason) => format!("dropped a spectator: {reason}"),
        RelayEvent::Started => "the match starts".into(),
        RelayEvent::Paused(player) => format!("player {player} paused the match"),
        RelayEvent::Resumed => "the match goes on".into(),
        RelayEvent::Diverged(Some(player), turn) => format!("healing player {player}, who differs at turn {turn}"),
        RelayEvent::Diverged(None, turn) => format!("healing a spectator, who differs at turn {turn}"),
        _ => return None,
    })
}
