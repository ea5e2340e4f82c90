mod clock;
mod outbox;
mod stats;

use std::{collections::VecDeque, time::Duration};

use clock::RelayClock;
pub use outbox::SubmitError;
use outbox::{Entry, Outbox};
use phalanx_engine::{MAX_PLAYERS, PlayerId, SetupError, Terms, Turn, TurnNumber, state::StateHash, wire};
use serde::{Serialize, de::DeserializeOwned};
pub use stats::ClientStats;
use stats::Tally;
use tracing::{debug, warn};

use crate::{
    Breach, Ending, MAX_COPIES, MAX_DELAY_TURNS, MAX_LEAD_TURNS, MAX_TURN_BYTES, Path,
    channel::{Channel, Reading, next_record},
    delay::{DelayBuffer, StallFeedback},
    protocol::{ClientStatus, RelayStatus, Release, Report, Schedule},
    time::{GRACE, LONGEST, MILLISECOND, Micros, Origin, span_of, turns_covering},
};

const STALL_TOLERANCE: Micros = 2 * MILLISECOND;

/// How many turns pass between issuing a command and running it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Delay {
    /// As few as the measured [`Path`] to the farthest player allows.
    #[default]
    Auto,
    /// Always this many, up to [`MAX_DELAY_TURNS`].
    Turns(u32),
}

/// A player's own settings. Players need not agree on them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ClientConfig {
    /// The input delay.
    pub delay: Delay,
    /// Sends in a turn, in each direction: 1 to [`MAX_COPIES`]. More cost bandwidth, and buy less delay on a lossy link.
    pub copies: u8,
}

impl Default for ClientConfig {
    fn default() -> Self {
        Self { delay: Delay::Auto, copies: 1 }
    }
}

impl ClientConfig {
    fn check(&self) -> Result<(), SetupError> {
        let cause = match self.delay {
            Delay::Turns(turns) if turns > MAX_DELAY_TURNS => {
                format!("the delay must be from 0 to {MAX_DELAY_TURNS} turns, not {turns}")
            }
            _ if (1..=MAX_COPIES).contains(&self.copies) => return Ok(()),
            _ => format!("the copies must be from 1 to {MAX_COPIES}, not {}", self.copies),
        };
        Err(SetupError::new(cause))
    }
}

/// One player's end of a match, for commands of type `C`.
///
/// Whenever a datagram arrives or [`next_wake`](Self::next_wake) passes:
///
/// 1. Pass each datagram to [`handle_datagram`](Self::handle_datagram).
/// 2. [`submit`](Self::submit) the player's commands.
/// 3. Run each turn from [`poll_turn`](Self::poll_turn), and give its hash to [`report_hash`](Self::report_hash).
///    Once the game is over, call [`finish`](Self::finish).
/// 4. Send each datagram from [`poll_transmit`](Self::poll_transmit).
///
/// Go on until there is an [`ending`](Self::ending). The [simulator](crate::sim) has a whole example.
pub struct Client<C> {
    terms: Terms,
    player: PlayerId,
    config: ClientConfig,
    origin: Origin,
    channel: Channel,
    up: Option<Reading>,
    clock: Option<RelayClock>,
    schedule: Option<Schedule>,
    delay: DelayBuffer,
    feedback: StallFeedback,
    outbox: Outbox,
    /// The other players' commands for each turn from `next_turn` on, and when they came.
    released: VecDeque<(Micros, Vec<(PlayerId, C)>)>,
    /// When each turn from `next_turn` on was due, for those that have been.
    due: VecDeque<Micros>,
    last_tick_at: Micros,
    next_turn: TurnNumber,
    /// Reports wait until the relay has this player's part of their turn.
    reports: VecDeque<Report>,
    reported: TurnNumber,
    finished: bool,
    ending: Option<Ending>,
    tally: Tally,
}

impl<C: Serialize + DeserializeOwned> Client<C> {
    /// A client for one seat. It measures the link for about a second, and then the relay schedules turn 0.
    pub fn new(terms: Terms, player: PlayerId, config: ClientConfig, now: Duration) -> Result<Self, SetupError> {
        terms.check()?;
        config.check()?;
        if player.0 >= terms.players {
            return Err(SetupError::new(format!("there is no player {player} in a match of {}", terms.players)));
        }
        Ok(Self {
            terms,
            player,
            config,
            origin: Origin(now),
            channel: Channel::default(),
            up: None,
            clock: None,
            schedule: None,
            delay: DelayBuffer::default(),
            feedback: StallFeedback::default(),
            outbox: Outbox::default(),
            released: VecDeque::new(),
            due: VecDeque::new(),
            last_tick_at: 0,
            next_turn: 0,
            reports: VecDeque::new(),
            reported: 0,
            finished: false,
            ending: None,
            tally: Tally::default(),
        })
    }

    /// This client's seat.
    pub fn player(&self) -> PlayerId {
        self.player
    }

    /// Changes the settings, at any time. No command is lost, repeated or reordered.
    pub fn configure(&mut self, config: ClientConfig) -> Result<(), SetupError> {
        config.check().map(|()| self.config = config)
    }

    /// Takes a datagram from the relay.
    pub fn handle_datagram(&mut self, now: Duration, datagram: &[u8]) {
        let now = self.origin.since(now);
        if self.ending.is_some() {
            // The relay repeats the ending until it hears that it has arrived.
            return self.channel.pacer.announce_news();
        }
        if let Some(status) = self.channel.receive::<RelayStatus>(now, datagram) {
            self.follow(now, status);
        }
        self.outbox.acknowledge(self.channel.turns_out.acknowledged());
        self.send_reports();
        if let Err(breach) = self.read_streams(now) {
            self.end(Ending::RelayBreach(breach));
        }
    }

    fn follow(&mut self, now: Micros, status: RelayStatus) {
        let Some((up, down)) = status.up.zip(self.channel.reading()) else { return };
        self.up = Some(up);
        match &mut self.clock {
            Some(clock) if self.schedule.is_some() => clock.steer(now, up, down),
            _ => self.clock = Some(RelayClock::new(now, up, down)),
        }
        let is_start = self.schedule.is_none() && status.schedule.is_some();
        self.schedule = status.schedule.or(self.schedule);
        if is_start {
            // The first turns have no earlier turn in which to close them.
            let delay = self.adapt_delay(now);
            self.close_turns(delay);
        }
    }

    fn read_streams(&mut self, now: Micros) -> Result<(), Breach> {
        let Self { channel, released, terms, player, .. } = self;
        channel.turns_in.read(usize::from(MAX_PLAYERS) * MAX_TURN_BYTES, |bytes| {
            while let Some(release) = next_record::<Release<'_>>(bytes)? {
                if release.iter().any(|(sender, _)| sender == player || sender.0 >= terms.players) {
                    return Err(Breach::Malformed);
                }
                if released.len() > 4 * MAX_LEAD_TURNS as usize {
                    return Err(Breach::TooEarly);
                }
                released
                    .push_back((now, release.iter().filter_map(|(sender, bytes)| decode(*sender, bytes.0)).collect()));
            }
            Ok(())
        })?;
        let mut ending = None;
        channel.notes_in.read(64, |bytes| next_record(bytes).map(|record| ending = record))?;
        ending.into_iter().for_each(|ending| self.end(ending));
        Ok(())
    }

    fn end(&mut self, ending: Ending) {
        debug!(player = self.player.0, %ending, "match over");
        self.ending.get_or_insert(ending);
        self.channel.pacer.announce_news();
    }

    /// The turn that is about to begin, if one is. A command submitted now leaves with it, without waiting a turn.
    pub fn turn_beginning(&self, now: Duration) -> Option<TurnNumber> {
        self.next_tick().filter(|(_, due)| *due <= self.origin.since(now)).map(|(turn, _)| turn)
    }

    /// Queues a command for the first turn that is still open.
    pub fn submit(&mut self, now: Duration, command: &C) -> Result<(), SubmitError> {
        let issued_at = if self.turn_beginning(now).is_some() { self.origin.since(now) } else { self.last_tick_at };
        let has_begun = self.next_turn > 0 || !self.due.is_empty() || self.turn_beginning(now).is_some();
        self.accept(None, command, has_begun.then_some(issued_at))
    }

    /// Books a command for exactly this turn. Any turn [`MAX_LEAD_TURNS`] or more past the next is still open.
    pub fn submit_for(&mut self, turn: TurnNumber, command: &C) -> Result<(), SubmitError> {
        self.accept(Some(turn), command, None)
    }

    fn accept(&mut self, turn: Option<TurnNumber>, command: &C, issued_at: Option<Micros>) -> Result<(), SubmitError> {
        if !self.is_playing() || turn.unwrap_or(self.outbox.next_open()) >= self.terms.turn_limit {
            return Err(SubmitError::MatchClosed);
        }
        let bytes = postcard::to_allocvec(command).map_err(SubmitError::Encoding)?;
        self.outbox.add(turn, Entry { bytes, issued_at }).map(|()| self.tally.commands_sent += 1)
    }

    fn is_playing(&self) -> bool {
        !self.finished && self.ending.is_none()
    }

    /// The next turn to fall due, and when. Turns go on falling due through a short stall, so that this player's
    /// commands still leave on time and the stall does not echo round the match.
    fn next_tick(&self) -> Option<(TurnNumber, Micros)> {
        let (turn, waiting) = (self.next_turn + self.due.len() as TurnNumber, self.due.len() as TurnNumber);
        let epoch = self.schedule?.epoch.min(LONGEST as u64) as Micros - self.clock.as_ref()?.offset;
        let may_tick =
            self.is_playing() && turn < self.terms.turn_limit && waiting <= turns_covering(GRACE, self.terms.rate);
        may_tick.then(|| (turn, epoch + span_of(turn, self.terms.rate)))
    }

    fn advance(&mut self, now: Micros) {
        while let Some((turn, due)) = self.next_tick().filter(|(_, due)| *due <= now) {
            self.due.push_back(due);
            self.last_tick_at = now;
            let delay = self.adapt_delay(now);
            self.close_turns(turn + delay + 1);
        }
        if self.ending.is_none() && now >= self.channel.times_out_at() {
            self.end(Ending::RelaySilent);
        }
    }

    fn close_turns(&mut self, end: TurnNumber) {
        let delay = self.delay_turns();
        self.outbox.close_until(end.min(self.terms.turn_limit), delay, &mut self.channel);
        self.channel.pacer.set_beat(self.terms.rate, self.config.copies);
        self.channel.pacer.announce_news();
    }

    fn adapt_delay(&mut self, now: Micros) -> u32 {
        if let Some((up, schedule)) = self.up_path().zip(self.schedule) {
            let before = self.delay.turns();
            self.delay.adapt(now, up.then(schedule.farthest).delay_turns(self.terms.rate, self.terms.players));
            if self.delay.turns() != before {
                debug!(player = self.player.0, turn = self.next_turn, delay = self.delay.turns(), ?up, "delay changed");
            }
        }
        self.delay_turns()
    }

    fn delay_turns(&self) -> u32 {
        match self.config.delay {
            Delay::Auto => self.delay.turns(),
            Delay::Turns(turns) => turns,
        }
    }

    /// Both paths are timed on the clock that runs the turns, so they say how early or late input really arrives.
    fn up_path(&self) -> Option<Path> {
        Some(self.up?.path(-self.clock.as_ref()?.offset).with_copies(self.config.copies))
    }

    fn down_path(&self, extra: Micros) -> Option<Path> {
        Some(self.channel.reading()?.path(self.clock.as_ref()?.offset + extra).with_copies(self.config.copies))
    }

    /// The next turn, once it is due and every player's commands for it are in.
    pub fn poll_turn(&mut self, now: Duration) -> Option<Turn<C>> {
        let now = self.origin.since(now);
        self.advance(now);
        if !self.is_playing() || self.due.is_empty() || self.released.is_empty() {
            return None;
        }
        let (due, (complete_at, mut commands)) = self.due.pop_front().zip(self.released.pop_front())?;
        let own = self.outbox.take_closed()?;
        let stalled = complete_at - due >= STALL_TOLERANCE;
        self.feedback.turn_began(stalled);
        let (tally, planned_delay) = (&mut self.tally, span_of(own.delay, self.terms.rate));
        tally.stalls += u32::from(stalled);
        tally.span = Some((tally.span.map_or(due, |span| span.0), now));
        tally.turn_delay += planned_delay;
        for entry in own.entries {
            tally.commands_run += 1;
            tally.command_delay += entry.issued_at.map_or(planned_delay, |issued_at| now - issued_at);
            // Decoded from its bytes like the others' commands, so that it is the same value for everyone.
            commands.extend(decode(self.player, &entry.bytes));
        }
        commands.sort_by_key(|(player, _)| *player);
        self.next_turn += 1;
        Some(Turn::new(self.next_turn - 1, commands))
    }

    /// Gives the hash of the oldest turn that has none yet, for the relay to compare.
    pub fn report_hash(&mut self, hash: StateHash) {
        if !self.finished && self.reported + (self.reports.len() as TurnNumber) < self.next_turn {
            self.reports.push_back(Report::Hash(hash));
            self.send_reports();
        }
    }

    /// Says that the game is over after the turns reported. The match ends once every player has said so.
    pub fn finish(&mut self) {
        if !std::mem::replace(&mut self.finished, true) {
            self.reports.push_back(Report::Over);
            self.send_reports();
        }
    }

    fn send_reports(&mut self) {
        let confirmed = self.outbox.confirmed();
        while let Some(report) =
            self.reports.pop_front_if(|report| *report == Report::Over || self.reported < confirmed)
        {
            self.reported += u32::from(report != Report::Over);
            self.channel.notes_out.write(&report);
        }
    }

    /// How many of the turns that have run are final, because the relay has this player's part. Record only those.
    pub fn confirmed_turns(&self) -> TurnNumber {
        self.outbox.confirmed().min(self.next_turn)
    }

    /// The next datagram for the relay, if one is due.
    pub fn poll_transmit(&mut self, now: Duration) -> Option<Vec<u8>> {
        let now = self.origin.since(now);
        self.advance(now);
        let status = ClientStatus { down: self.down_path(self.feedback.extra_latency()) };
        self.may_send().then(|| self.channel.transmit(now, &status))?
    }

    fn may_send(&self) -> bool {
        self.ending.is_none() || self.channel.pacer.has_news()
    }

    /// When to call again if no datagram comes first. `None` once there is nothing more to do.
    pub fn next_wake(&self) -> Option<Duration> {
        let can_run = self.is_playing() && !self.due.is_empty() && !self.released.is_empty();
        let wakes = [
            can_run.then_some(0),
            self.next_tick().map(|(_, due)| due),
            self.may_send().then(|| self.channel.next_send()),
        ];
        wakes.into_iter().flatten().min().map(|moment| self.origin.at(moment))
    }

    /// Why the match is over, once it is.
    pub fn ending(&self) -> Option<&Ending> {
        self.ending.as_ref()
    }

    /// The figures so far.
    pub fn stats(&self) -> ClientStats {
        ClientStats {
            turns: self.next_turn,
            stalls: self.tally.stalls,
            speed: self.tally.speed(self.next_turn, self.terms.rate),
            commands_sent: self.tally.commands_sent,
            commands_run: self.tally.commands_run,
            mean_delay: self.tally.mean_delay(self.next_turn),
            delay_turns: self.delay_turns(),
            up: self.up_path(),
            down: self.down_path(0),
        }
    }
}

/// Every client drops a command that does not decode, so one cannot split the match.
fn decode<C: DeserializeOwned>(sender: PlayerId, bytes: &[u8]) -> Option<(PlayerId, C)> {
    let command = wire::decode(bytes).inspect_err(|error| warn!(player = sender.0, %error, "command dropped"));
    command.ok().map(|command| (sender, command))
}
