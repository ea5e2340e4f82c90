//! One match of `serve`: its events and its replay.

use std::{fs::File, io, time::Instant};

use phalanx_engine::{Game, TurnNumber, state::StateHash};
use phalanx_net::{Ending, RelayEvent, quic::HostedMatch};
use phalanx_replays::Recorder;
use phalanx_session::folder::{FileFailures, OutDir, metadata};

use super::{
    arrival_log::ArrivalLog,
    failure::describe_ending,
    match_report::{Difference, MatchReport, Played},
    out_file::LOCK_PATIENCE,
    output::{note, warn_of_files},
};
use crate::conclusion_of;

pub struct Served<G> {
    pub hosted: HostedMatch,
    /// It begins each line about this match.
    label: String,
    dir: Option<OutDir>,
    recorder: Option<Recorder<G, File>>,
    arrivals: ArrivalLog,
    failures: FileFailures,
    turns: TurnNumber,
    final_hash: Option<StateHash>,
    differences: Vec<Difference>,
    /// When the first and the last turns were seen to be agreed, and how many there were at first.
    span: Option<(Instant, Instant, TurnNumber)>,
}

impl<G: Game> Served<G> {
    /// With a folder, the relay records the turns on which the players agree.
    pub fn new(hosted: HostedMatch, label: String, dir: Option<OutDir>, arrivals: ArrivalLog) -> Self {
        Self {
            hosted,
            label,
            dir,
            recorder: None,
            arrivals,
            failures: FileFailures::default(),
            turns: 0,
            final_hash: None,
            differences: Vec::new(),
            span: None,
        }
    }

    /// Tells of the match's new events, and records its new turns.
    pub fn update(&mut self) {
        let (events, turns): (Vec<_>, Vec<_>) = self.hosted.with_relay(|relay| {
            let events = std::iter::from_fn(|| relay.poll_event()).collect();
            // A resumed match has turns before it has players.
            let agreed = relay.start_time().map_or(0, |_| relay.agreed_turns());
            (events, (self.turns..agreed).map(|turn| relay.agreed_turn::<G>(turn)).collect())
        });
        for line in events.iter().filter_map(describe) {
            note(format_args!("{}{line}", self.label));
        }
        self.differences.extend(events.iter().filter_map(|event| match *event {
            RelayEvent::Diverged(player @ Some(_), turn) => Some((player, turn, true)),
            RelayEvent::Dropped(player @ Some(_), reason) => Some((player, reason.differing_turn()?, false)),
            _ => None,
        }));
        if turns.is_empty() {
            return;
        }
        if self.turns == 0 {
            let begun = self.begin_replay();
            self.recorder = self.check_replay(begun).flatten();
        }
        self.log_arrivals();
        self.turns += turns.len() as TurnNumber;
        let (first, _, turns_at_first) = self.span.unwrap_or((Instant::now(), Instant::now(), self.turns));
        self.span = Some((first, Instant::now(), turns_at_first));
        for (turn, hash) in turns.into_iter().flatten() {
            self.final_hash = Some(hash);
            if let Some(mut recorder) = self.recorder.take() {
                self.recorder = self.check_replay(recorder.record(&turn, hash).map(|()| recorder));
            }
        }
        warn_of_files(|| self.failures.poll());
    }

    fn check_replay<T>(&mut self, result: io::Result<T>) -> Option<T> {
        let dir = self.dir.as_ref()?;
        match result {
            Ok(value) => Some(value),
            failed => self.failures.check(&dir.replay(), failed),
        }
    }

    fn log_arrivals(&mut self) {
        let arrivals = self.hosted.with_relay(|relay| Vec::from_iter(std::iter::from_fn(|| relay.poll_arrival())));
        self.arrivals.write(arrivals, &mut self.failures);
    }

    fn begin_replay(&mut self) -> io::Result<Option<Recorder<G, File>>> {
        let Some(dir) = &mut self.dir else { return Ok(None) };
        let mut metadata = metadata();
        let setup = self.hosted.with_relay(|relay| {
            metadata.map = relay.title().into();
            metadata.players = relay.lobby().into_iter().flatten().map(|seat| seat.profile.name).collect();
            relay.setup::<G>()
        });
        let setup = setup.ok_or(io::Error::other("the relay's setup does not decode"))?;
        dir.lock(LOCK_PATIENCE).map_err(io::Error::other)?;
        dir.clear()?;
        Recorder::new(File::create_new(dir.replay())?, &setup, metadata).map(Some)
    }

    /// Closes the match, whether or not it is over.
    pub fn finish(mut self) -> Played {
        self.update();
        self.log_arrivals();
        let ending = self.hosted.with_relay(|relay| relay.ending().cloned()).unwrap_or(Ending::Left);
        note(format_args!("{}{}", self.label, describe_ending(&ending)));
        if let Some(recorder) = self.recorder.take() {
            self.check_replay(recorder.finish(conclusion_of(Some(&ending))));
        }
        warn_of_files(|| self.failures.poll());
        let rate = f64::from(self.hosted.with_relay(|relay| relay.terms()).rate.per_second());
        let span = self.span.filter(|(.., turns_at_first)| *turns_at_first < self.turns);
        let speed = span.map_or(1.0, |(first, last, at_first)| {
            f64::from(self.turns - at_first) / rate / (last - first).as_secs_f64()
        });
        let report = MatchReport::new(ending, self.turns, self.final_hash, speed).with_differences(&self.differences);
        (report, self.failures.result().map_err(Into::into))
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
