//! Decides who is to blame when a match runs late, and drops a player who holds it up for too long.
//!
//! Time that every player loses counts against nobody. The relay tells that from their hashes, which a client cannot give
//! without running the turn, and never from what a client says of itself.

use phalanx_engine::{MAX_PLAYERS, PlayerId, TurnNumber};

use super::{Relay, member::Member, timetable::Timetable};
use crate::{
    Late,
    time::{Micros, SECOND, micros, span_of},
};

/// Each moment of play makes up for this many of waiting, so a slow machine may run at a fifth of the speed.
const REPAID_PER_MOMENT: Micros = 4;
/// How much waiting a player is forgiven while large turns get through.
pub(super) const FORGIVENESS: Micros = 120 * SECOND;
/// A stream that moves at least this fast excuses the wait for it.
const EXCUSING_BYTES_PER_SECOND: Micros = 16 << 10;
/// A turn that nobody has finished after this long never will be. It is also the most credit that a player can have.
const LONGEST_TURN: Micros = 600 * SECOND;
/// Once even the fastest player is this far behind, beyond the round trip, the schedule waits.
const TOLERATED_LAG: Micros = SECOND;

/// One seat's account of the waiting that it has caused.
pub(super) struct Account {
    /// How long it has held the match up, less what it has made up for.
    debt: Micros,
    /// How much longer than the fastest player it may take over turns that are slow for all.
    credit: Micros,
    /// How much more waiting is forgiven while a large turn is getting through.
    forgiveness: Micros,
    /// The bytes that its streams had moved when the last wait was booked.
    progress: u64,
    /// It has been able to run every turn before this one since that moment.
    backlog: (TurnNumber, Micros),
    /// It spent this long on the turns before that one while somebody else was not running them yet.
    head_start: (TurnNumber, Micros),
}

impl Account {
    pub fn new() -> Self {
        Self { debt: 0, credit: 0, forgiveness: FORGIVENESS, progress: 0, backlog: (0, 0), head_start: (0, 0) }
    }

    /// For a player who has returned.
    pub fn reopen(&mut self) {
        (self.debt, self.credit, self.backlog, self.head_start) = (0, 0, (0, 0), (0, 0));
    }

    pub fn credit(&self) -> Micros {
        self.credit
    }

    fn charge(&mut self, waited: Micros, moved_bytes: Micros) {
        let covered = waited.min(self.credit);
        let owed = self.debt + waited - covered;
        let excused = (moved_bytes * SECOND / EXCUSING_BYTES_PER_SECOND).min(self.forgiveness).min(owed);
        (self.debt, self.credit, self.forgiveness) =
            (owed - excused, self.credit - covered, self.forgiveness - excused);
    }
}

/// The last turn over which every player was late, and since when the fastest has been running it.
#[derive(Clone, Copy, Default)]
pub(super) struct SlowTurn(Option<(TurnNumber, Micros)>);

impl Relay {
    /// Books `elapsed` time, of which the schedule has `waited` for the parts of the `overdue` turn.
    pub(super) fn book_holdups(&mut self, elapsed: Micros, waited: Micros, overdue: Option<TurnNumber>) {
        let Some(timetable) = self.timetable else { return };
        let shared = self.wait_for_all(timetable, elapsed, waited);
        let on_time = self.clock.now - self.tolerated_lag();
        let past_slow_turns = self.slow_turn.0.map_or(0, |(turn, _)| turn + 1);
        for player in self.terms.seats() {
            let is_late = shared.is_none() && overdue.is_some() && self.awaited(player) == overdue;
            let Some(seat) = self.seats[player.index()].as_mut().filter(|seat| seat.is_active) else { continue };
            let Some(id) = seat.holder else { continue };
            let (member, account) = (&self.members[&id], &mut seat.account);
            let moved = member.progress().saturating_sub(std::mem::replace(&mut account.progress, member.progress()));
            if is_late {
                account.charge(waited, moved as Micros);
            }
            account.debt = (account.debt - (elapsed - waited).max(0) * REPAID_PER_MOMENT).max(0);
            // Credit is for the slow turns alone, or a client that kept its hashes late could save it up for one long stall.
            account.credit = match (shared, self.config.late, member.reported() >= past_slow_turns) {
                (Some(lost), ..) => (account.credit + lost * REPAID_PER_MOMENT).min(LONGEST_TURN),
                (None, Late::Wait, true) => 0,
                (None, Late::Wait, false) => (account.credit - (elapsed - waited).max(0)).max(0),
                // The match has gone on, so the player still has to catch up.
                (None, Late::Defer, true) => account.credit.min(on_time - timetable.due(member.reported())).max(0),
                (None, Late::Defer, false) => account.credit,
            };
            if account.debt > micros(self.config.max_hold) {
                self.drop_laggard(id);
            }
        }
    }

    fn tolerated_lag(&self) -> Micros {
        TOLERATED_LAG + 2 * self.slowest_lead_time() + self.lateness.span()
    }

    /// If every player is late with their hashes, holds the schedule for them, and returns the time that they have all lost.
    fn wait_for_all(&mut self, timetable: Timetable, elapsed: Micros, waited: Micros) -> Option<Micros> {
        let now = self.clock.now;
        self.note_backlogs(timetable);
        let turn = self.turn_slow_for_all(elapsed)?;
        // Whatever those who began sooner have run may have been slow too.
        let last = self.voters().map(|(.., member)| member.reported().saturating_sub(1)).fold(turn, TurnNumber::max);
        let since = self.slow_turn.0.filter(|(slow, _)| *slow == last).map_or(now, |(_, since)| since);
        self.slow_turn = SlowTurn(Some((last, since)));
        if now - since > LONGEST_TURN {
            return None;
        }
        // No further than the time that has passed, or turns that are closed already would fall due in the future.
        let moment = (now - self.tolerated_lag()).min(timetable.due(turn) + (elapsed - waited).max(0));
        Some(waited + self.timetable.as_mut()?.hold(turn, moment))
    }

    /// The turn that every player is late with, or has been for as long. They need not be late at once: the sender of a large
    /// part runs the turn while the others still wait for it.
    fn turn_slow_for_all(&mut self, elapsed: Micros) -> Option<TurnNumber> {
        let mut is_behind = [None; MAX_PLAYERS as usize];
        let (mut slowest, mut turn) = (TurnNumber::MAX, None);
        for (_, player, member) in self.voters() {
            slowest = slowest.min(member.reported());
            if *is_behind[player.index()].insert(self.is_behind(player, member)) {
                turn = turn.max(Some(member.reported()));
            }
        }
        let turn = turn?;
        let is_shared = self.seats.iter().zip(is_behind).all(|pair| match pair {
            (Some(seat), Some(false)) => seat.account.head_start.0 > turn && seat.account.head_start.1 > 0,
            _ => true,
        });
        for (seat, is_behind) in self.seats.iter_mut().zip(is_behind) {
            let Some(Account { head_start: (until, spent), backlog, .. }) = seat.as_mut().map(|it| &mut it.account)
            else {
                continue;
            };
            match (is_behind, is_shared) {
                (Some(false), true) => *spent -= elapsed,
                (Some(true), false) => {
                    (*until, *spent) = (backlog.0, elapsed + if *until > slowest { *spent } else { 0 })
                }
                _ => {}
            }
        }
        is_shared.then_some(turn)
    }

    fn note_backlogs(&mut self, timetable: Timetable) {
        let (now, due) = (self.clock.now, timetable.due_by(self.clock.now));
        for seat in self.seats.iter_mut().flatten() {
            let Some(member) = seat.holder.and_then(|id| self.members.get(&id)) else { continue };
            if member.reported() >= seat.account.backlog.0 {
                seat.account.backlog = (member.released.min(due), now);
            }
        }
    }

    /// Whether it has had turns to run for longer than their hashes take to come back.
    fn is_behind(&self, player: PlayerId, member: &Member) -> bool {
        let Some(seat) = &self.seats[player.index()] else { return false };
        // A hash leaves with the next turn's datagram.
        let way_back = member.round_trip().unwrap_or(0) / 2 + span_of(1, self.terms.rate);
        let round_trip = member.lead_time() + self.lateness.span() + way_back;
        !member.is_finished && self.clock.now - seat.account.backlog.1 > round_trip
    }
}
