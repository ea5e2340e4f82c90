mod hashes;
mod parts;

use std::time::Duration;

use hashes::Comparison;
use parts::Parts;
use phalanx_engine::{MAX_PLAYERS, PlayerId, SetupError, Terms, TurnNumber};
use tracing::debug;

use crate::{
    Breach, Ending, MAX_BACKLOG_BYTES, MAX_LEAD_TURNS, MAX_TURN_BYTES, Path,
    channel::{Channel, next_record},
    protocol::{ClientStatus, Part, RelayStatus, Release, Report, Schedule},
    time::{GRACE, MILLISECOND, Micros, Origin, span_of, turns_covering},
};

/// Hashes are sent lazily, and may trail the turns by this long before their sender counts as withholding them.
const MAX_HASH_LAG: Micros = 120_000 * MILLISECOND;

/// The middle of a match. It merges the players' commands, keeps the schedule and compares hashes, and needs none of
/// the game's code. It can run in one player's process or on its own.
///
/// Whenever a datagram arrives or [`next_wake`](Self::next_wake) passes, pass each datagram to
/// [`handle_datagram`](Self::handle_datagram) and then send all from [`poll_transmit`](Self::poll_transmit).
pub struct Relay {
    terms: Terms,
    origin: Origin,
    seats: Vec<Seat>,
    /// Apart from the seats, so that one seat's turns can be written from the others' parts.
    parts: Vec<Parts>,
    comparison: Comparison,
    /// When turn 0 was first due.
    start: Option<Micros>,
    /// How long the schedule has waited for input in all.
    held: Micros,
    ending: Option<Ending>,
}

#[derive(Default)]
struct Seat {
    channel: Channel,
    /// The way to this client, and the time to allow for it.
    down: Option<(Path, Micros)>,
    released: TurnNumber,
}

impl Relay {
    /// A relay that schedules turn 0 once every seat's link is measured.
    pub fn new(terms: Terms, now: Duration) -> Result<Self, SetupError> {
        terms.check()?;
        Ok(Self {
            terms,
            origin: Origin(now),
            seats: terms.seats().map(|_| Seat::default()).collect(),
            parts: terms.seats().map(|_| Parts::default()).collect(),
            comparison: Comparison::new(terms.players),
            start: None,
            held: 0,
            ending: None,
        })
    }

    /// Takes a datagram from a player. One from a seat that is not in the match is ignored.
    pub fn handle_datagram(&mut self, now: Duration, from: PlayerId, datagram: &[u8]) {
        let now = self.origin.since(now);
        self.advance(now);
        let Terms { rate, players, .. } = self.terms;
        let Some(seat) = self.seats.get_mut(from.index()) else { return };
        if let Some(ClientStatus { down: Some(down) }) = seat.channel.receive(now, datagram) {
            seat.down = Some((down, down.lead_time(rate, players)));
            if self.start.is_some() {
                seat.channel.pacer.set_beat(rate, down.copies());
            }
        }
        if self.ending.is_some() {
            seat.channel.discard_input();
        } else if let Err(breach) = self.read_parts(from).and_then(|()| self.read_reports(from)) {
            self.end(Ending::PlayerBreach(from, breach));
        } else if self.start.is_none() {
            self.try_to_start(now);
        } else {
            self.release_turns();
        }
    }

    fn read_parts(&mut self, from: PlayerId) -> Result<(), Breach> {
        let (seat, parts) = (&mut self.seats[from.index()], &mut self.parts[from.index()]);
        let by_hashes = self.comparison.next_of(from) + turns_covering(MAX_HASH_LAG, self.terms.rate);
        let limit = (seat.released.min(by_hashes) + MAX_LEAD_TURNS).min(self.terms.turn_limit);
        seat.channel.turns_in.read(MAX_TURN_BYTES + 8, |bytes| {
            while let Some(part) = next_record::<Part<'_>>(bytes)? {
                if parts.count() >= limit {
                    return Err(Breach::TooEarly);
                }
                parts.push(&part)?;
            }
            Ok(())
        })
    }

    fn read_reports(&mut self, from: PlayerId) -> Result<(), Breach> {
        let (seat, comparison, mut ending) = (&mut self.seats[from.index()], &mut self.comparison, None);
        let could_have_run = seat.released.min(self.parts[from.index()].count());
        let result = seat.channel.notes_in.read(16, |bytes| {
            while let Some(report) = next_record::<Report>(bytes)? {
                if comparison.next_of(from) + u32::from(report != Report::Over) > could_have_run {
                    return Err(Breach::TooEarly);
                }
                if ending.is_none() {
                    ending = comparison.add(from, report);
                } else {
                    *bytes = &[];
                }
            }
            Ok(())
        });
        ending.into_iter().for_each(|ending| self.end(ending));
        result
    }

    fn try_to_start(&mut self, now: Micros) {
        let slowest = self.seats.iter().try_fold(0, |slowest, seat| Some(seat.down?.1.max(slowest)));
        if let Some(slowest) = slowest {
            // The schedule must reach each client, and its first turns come back and go out again.
            self.start = Some(now + GRACE + 4 * slowest);
            debug!(in_ms = (GRACE + 4 * slowest) / MILLISECOND, "turn 0 is scheduled");
            self.release_turns();
        }
    }

    /// A client needs no echo of its own commands, so it gets a turn once every *other* seat's part is in.
    fn release_turns(&mut self) {
        for player in self.terms.seats() {
            let others = self.terms.seats().zip(&self.parts).filter(|(other, _)| *other != player);
            let alone = (self.parts[player.index()].count() + MAX_LEAD_TURNS).min(self.terms.turn_limit);
            let ready = others.clone().map(|(_, parts)| parts.count()).min().unwrap_or(alone);
            let seat = &mut self.seats[player.index()];
            for turn in seat.released..ready {
                let commands =
                    others.clone().flat_map(|(other, parts)| parts.of_turn(turn).map(move |bytes| (other, bytes)));
                seat.channel.turns_out.write(&commands.collect::<Release<'_>>());
                seat.channel.pacer.announce_news();
            }
            seat.released = ready;
            if seat.channel.turns_out.backlog() > 2 * usize::from(MAX_PLAYERS) * MAX_BACKLOG_BYTES {
                return self.end(Ending::PlayerBreach(player, Breach::NotReading));
            }
        }
        let complete = self.complete_turns();
        self.parts.iter_mut().for_each(|parts| parts.drop_before(complete));
    }

    fn complete_turns(&self) -> TurnNumber {
        self.parts.iter().map(Parts::count).min().unwrap_or(0)
    }

    /// Holds the schedule while a turn is overdue, so that nobody races to make up for a long wait.
    fn advance(&mut self, now: Micros) {
        if self.ending.is_some() {
            return;
        }
        if let Some(start) = self.start.filter(|_| self.complete_turns() < self.terms.turn_limit) {
            self.held = self.held.max(now - GRACE - start - span_of(self.complete_turns(), self.terms.rate));
        }
        if let Some(seat) = self.seats.iter().position(|seat| now >= seat.channel.times_out_at()) {
            self.end(Ending::PlayerSilent(PlayerId(seat as u8)));
        }
    }

    fn end(&mut self, ending: Ending) {
        if self.ending.is_none() {
            debug!(%ending, "match over");
            for seat in &mut self.seats {
                seat.channel.notes_out.write(&ending);
                seat.channel.pacer.announce_news();
            }
            self.ending = Some(ending);
        }
    }

    /// After the ending, a seat is served until it has acknowledged that or has timed out.
    fn is_serving(&self, seat: &Seat) -> bool {
        let channel = &seat.channel;
        self.ending.is_none() || channel.notes_out.backlog() > 0 && channel.next_send() < channel.times_out_at()
    }

    /// The next datagram that is due, and whom it is for.
    pub fn poll_transmit(&mut self, now: Duration) -> Option<(PlayerId, Vec<u8>)> {
        let now = self.origin.since(now);
        self.advance(now);
        let index = self.seats.iter().position(|seat| self.is_serving(seat) && seat.channel.next_send() <= now)?;
        let others = self.seats.iter().enumerate().filter(|(other, _)| *other != index);
        let farthest = others.filter_map(|(_, seat)| seat.down).max_by_key(|(_, lead_time)| *lead_time);
        let farthest = farthest.map(|(path, _)| path).unwrap_or_default();
        let schedule = self.start.map(|start| Schedule { epoch: (start + self.held) as u64, farthest });
        let channel = &mut self.seats[index].channel;
        let status = RelayStatus { up: channel.reading(), schedule };
        Some((PlayerId(index as u8), channel.transmit(now, &status)?))
    }

    /// When to call again if no datagram comes first. `None` once there is nothing more to do.
    pub fn next_wake(&self) -> Option<Duration> {
        let served = self.seats.iter().filter(|seat| self.is_serving(seat));
        served.map(|seat| seat.channel.next_send()).min().map(|moment| self.origin.at(moment))
    }

    /// When turn 0 was due, once that is scheduled.
    pub fn start_time(&self) -> Option<Duration> {
        self.start.map(|start| self.origin.at(start))
    }

    /// How many turns every player has run with equal hashes.
    pub fn agreed_turns(&self) -> TurnNumber {
        self.comparison.agreed()
    }

    /// Why the match is over, once it is.
    pub fn ending(&self) -> Option<&Ending> {
        self.ending.as_ref()
    }
}
