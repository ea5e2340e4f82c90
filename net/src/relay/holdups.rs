//! Holds the schedule when a match runs late, decides who is to blame, and drops a player who is late for too long.
//!
//! Time that every player loses counts against nobody. The relay tells that from their hashes, which a client cannot
//! give without running the turn, and never from what a client says of itself.
//!
//! - A player is dropped after holding the match up for the silence limit, 10 s by default. Each second of play makes
//!   up for four seconds of that, so a slow machine may run at a fifth of the speed.
//! - Under `defer`, a player is dropped when 30 s behind.
//! - Up to 120 s more are forgiven while large commands are getting through.
//! - While all players are late with their hashes, the schedule waits, for up to 10 minutes on one turn. Each player
//!   may then take five times as long over those turns as the fastest did.
//! - Each player's time runs from when the turn was sent to them, since under `wait` the sender of a large command
//!   begins sooner. The extra time ends with those turns, and cannot be saved up.

use phalanx_engine::{MAX_PLAYERS, PlayerId, TurnNumber};

use super::{
    Relay,
    components::{holdup_account::LONGEST_TURN, member::Member, timetable::Timetable},
};
use crate::{
    Late, MAX_PREDICT_TURNS,
    protocol::{Overdue, PredictionStatus},
    time::{GRACE, Micros, SECOND, micros, span_of},
};

/// Once even the fastest player is this far behind, beyond the round trip, the schedule waits.
const TOLERATED_LAG: Micros = SECOND;

impl Relay {
    /// Accounts for the time since the last call. The schedule is held while a turn is overdue, so that nobody races to
    /// make up for a long wait.
    pub(super) fn keep_schedule(&mut self) {
        let now = self.clock.now;
        let elapsed = self.scheduler.take_elapsed(now);
        if self.ending.is_some() {
            return;
        }
        self.adapt_lateness();
        let Some(timetable) = self.scheduler.timetable() else { return };
        if timetable.pause().is_some_and(|pause| now >= pause.ends_at) {
            self.end_pause();
        }
        if self.stands_still() {
            self.scheduler.hold(self.log.closed(), now);
        }
        // If the referee is late in closing a turn, the whole schedule waits for it.
        if self.is_refereed() && self.scheduler.timetable().is_some_and(|it| self.log.closed() < it.end()) {
            self.scheduler.hold(self.log.closed(), now - GRACE);
        }
        let (overdue, held_to) = (self.overdue_turn(), self.late_before() - GRACE);
        let waited = overdue.map_or(0, |turn| self.scheduler.hold(turn, held_to));
        self.book_holdups(elapsed, waited, overdue);
    }

    /// What the players whose parts are awaited say about their prediction.
    fn prediction_statuses(&self) -> impl Iterator<Item = PredictionStatus> {
        let is_awaited = |member: &&Member| member.playing_seat().and_then(|it| self.awaited(it)).is_some();
        self.members.all().filter(is_awaited).map(|member| member.link.prediction())
    }

    fn adapt_lateness(&mut self) {
        let turns = self.prediction_statuses().map(|status| status.lateness).max().unwrap_or(0);
        // Like a claimed latency, the claim is believed only as far as two links can be slow without being dropped.
        let claimed = span_of(turns.into(), self.terms().rate).min(micros(self.config.drop_after) / 2);
        self.scheduler.adapt_lateness(self.clock.now, claimed);
    }

    /// A missing part that was due before this moment makes some player wait. Prediction covers one that was due later.
    fn late_before(&self) -> Micros {
        let least_window = self.prediction_statuses().map(|status| status.window).min().unwrap_or(0);
        self.clock.now
            - span_of(u32::from(least_window).min(MAX_PREDICT_TURNS), self.terms().rate).max(self.scheduler.lateness())
    }

    /// The turn that the match is waiting for, if it is past due.
    fn overdue_turn(&self) -> Option<TurnNumber> {
        let timetable = self.scheduler.timetable()?;
        // Once the game is over, players rightly stop sending parts.
        let is_over = self.members.all().any(|member| member.plays_from().is_some() && member.reports.is_game_over());
        Some(self.first_incomplete(None)).filter(|turn| *turn < timetable.due_by(self.late_before()) && !is_over)
    }

    /// The players whom the match is waiting for, if a turn is past due.
    pub(super) fn overdue_players(&self) -> Option<Overdue> {
        let turn = self.overdue_turn()?;
        let is_late = |member: &&Member| member.seat().is_some_and(|player| self.awaited(player) == Some(turn));
        let is_busy =
            |member: &&Member| member.link.is_busy() && self.clock.now - member.channel.last_heard < SECOND / 2;
        let late = self.members.all().filter(is_late);
        Some(Overdue {
            seats: late.clone().filter_map(|member| member.seat()).collect(),
            busy: late.filter(is_busy).filter_map(|member| member.seat()).collect(),
        })
    }

    /// Books `elapsed` time, of which the schedule has `waited` for the parts of the `overdue` turn.
    fn book_holdups(&mut self, elapsed: Micros, waited: Micros, overdue: Option<TurnNumber>) {
        let Some(timetable) = self.scheduler.timetable() else { return };
        let shared = self.wait_for_all(timetable, elapsed, waited);
        let (on_time, played) = (self.clock.now - self.tolerated_lag(), (elapsed - waited).max(0));
        let past_slow_turns = self.scheduler.slow_turn().map_or(0, |turn| turn + 1);
        for player in self.terms().seats() {
            let is_late = shared.is_none() && overdue.is_some() && self.awaited(player) == overdue;
            let seat = &mut self.seats[player];
            let Some(id) = seat.holder().filter(|_| seat.is_active()) else { continue };
            let (member, account) = (&self.members[id], seat.account_mut());
            account.book(is_late.then_some(waited), played, member.channel.turn_bytes_delivered());
            // Credit is for the slow turns alone, or a client that kept its hashes late could save it up for one long stall.
            let reported = member.reports.next_turn();
            match (shared, self.config.late, reported >= past_slow_turns) {
                (Some(lost), ..) => account.add_credit(lost),
                (None, Late::Wait, true) => account.cap_credit(0),
                (None, Late::Wait, false) => account.cap_credit(account.credit() - played),
                // The match has gone on, so the player still has to catch up.
                (None, Late::Defer, true) => account.cap_credit(on_time - timetable.due(reported)),
                (None, Late::Defer, false) => {}
            }
            if account.debt() > micros(self.config.max_hold) {
                self.drop_late_member(id);
            }
        }
    }

    fn tolerated_lag(&self) -> Micros {
        TOLERATED_LAG + 2 * self.members.slowest_lead_time() + self.scheduler.lateness()
    }

    /// If every player is late with their hashes, holds the schedule for them, and returns the time that they have all
    /// lost.
    fn wait_for_all(&mut self, timetable: Timetable, elapsed: Micros, waited: Micros) -> Option<Micros> {
        let now = self.clock.now;
        self.note_backlogs(timetable);
        let turn = self.turn_slow_for_all(elapsed)?;
        // Whatever those who began sooner have run may have been slow too.
        let last_runs = self.voters().map(|(.., member)| member.reports.next_turn().saturating_sub(1));
        let last = last_runs.fold(turn, TurnNumber::max);
        if now - self.scheduler.note_slow_turn(last, now) > LONGEST_TURN {
            return None;
        }
        // The schedule moves by no more than the time that has passed, or closed turns would fall due in the future.
        let moment = (now - self.tolerated_lag()).min(timetable.due(turn) + (elapsed - waited).max(0));
        Some(waited + self.scheduler.hold(turn, moment))
    }

    /// The turn that every player is late with, or has been for as long. They need not be late at once: the sender of a large
    /// part runs the turn while the others still wait for it.
    fn turn_slow_for_all(&mut self, elapsed: Micros) -> Option<TurnNumber> {
        let mut is_behind = [None; MAX_PLAYERS as usize];
        let (mut slowest, mut turn) = (TurnNumber::MAX, None);
        for (_, player, member) in self.voters() {
            slowest = slowest.min(member.reports.next_turn());
            if *is_behind[player.index()].insert(self.is_behind(player, member)) {
                turn = turn.max(Some(member.reports.next_turn()));
            }
        }
        let turn = turn?;
        let voters = self.terms().seats().zip(is_behind).filter_map(|(player, is_behind)| Some((player, is_behind?)));
        let is_shared =
            voters.clone().all(|(player, is_behind)| is_behind || self.seats[player].account().has_head_start(turn));
        for (player, is_behind) in voters {
            match (is_behind, is_shared) {
                (false, true) => self.seats[player].account_mut().spend_head_start(elapsed),
                (true, false) => self.seats[player].account_mut().add_head_start(elapsed, slowest),
                _ => {}
            }
        }
        is_shared.then_some(turn)
    }

    fn note_backlogs(&mut self, timetable: Timetable) {
        let (now, due) = (self.clock.now, timetable.due_by(self.clock.now));
        for seat in self.seats.taken_mut() {
            let Some(member) = seat.holder().and_then(|id| self.members.get(id)) else { continue };
            seat.account_mut().note_backlog(member.reports.next_turn(), member.feed.next_turn().min(due), now);
        }
    }

    /// Whether this player has had turns to run for longer than their hashes take to come back.
    fn is_behind(&self, player: PlayerId, member: &Member) -> bool {
        // A hash leaves with the next turn's datagram.
        let way_back = member.link.round_trip().unwrap_or(0) / 2 + span_of(1, self.terms().rate);
        let round_trip = member.link.lead_time() + self.scheduler.lateness() + way_back;
        !member.reports.is_game_over() && self.clock.now - self.seats[player].account().backlog_since() > round_trip
    }
}
