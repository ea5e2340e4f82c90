//! Measures how far each player's commands trail what the player sees, and publishes that as their rewind allowance.
//!
//! - Under `wait` the lag is the input delay, measured as how long before a turn was due the player sent their commands
//!   for it. That is how early they arrived plus the one-way latency. The client reports that latency, and the relay
//!   limits it to half of a round trip that it times itself.
//! - Under `defer` the lag is the round trip plus the playout buffer, measured as the time from closing a turn to
//!   getting the player's hash of it. If a shot asks for a later turn than the next open one, that wait is added.
//!
//! Under `defer`, two kinds of honest player therefore reach the cap on allowances. A script does, because it sends its
//! shots long before their turns. A player who has rejoined does for a few seconds.

use phalanx_engine::{PlayerId, TurnNumber, rewind::SPARE_TURNS};

use super::{ConnectionId, Relay, ShotArrival, components::timetable::Timetable};
use crate::{
    Late, MAX_LEAD_TURNS,
    time::{MILLISECOND, Micros, micros, span_of, turns_covering},
};

/// Timers are about this inexact. So a lag that seems this little over a whole number of turns counts as that number.
const TOLERANCE: Micros = 2 * MILLISECOND;

impl Relay {
    /// Makes the relay publish these rewind allowances and measure none. Each is the turn on which it takes effect, the
    /// player, and the allowance in turns. Call it before the match starts.
    ///
    /// With the allowances of a replay, the same commands get the same verdicts on any link. An entry for a seat that
    /// does not exist, or for a turn before a resumed match goes on, is ignored.
    pub fn fix_allowances(&mut self, allowances: impl IntoIterator<Item = (TurnNumber, PlayerId, u8)>) {
        // A resumed match already has the allowances of earlier turns in its state.
        let (first_turn, players) = (self.info.first_turn(), self.terms().players);
        self.allowances
            .fix(allowances.into_iter().filter(|(turn, player, _)| *turn >= first_turn && player.0 < players));
    }

    /// The oldest arrival that has not been read, in a match that [rewinds](phalanx_engine::Game::rewinds). The newest
    /// 65,536 are kept.
    pub fn poll_arrival(&mut self) -> Option<ShotArrival> {
        self.allowances.take_arrival()
    }

    pub(super) fn publish_fixed_allowances(&mut self, timetable: Timetable) {
        let end = self.horizon(timetable).saturating_add(MAX_LEAD_TURNS);
        while let Some((turn, player, turns)) = self.allowances.take_fixed_before(end) {
            self.log.set_allowance(turn.max(self.log.sealed()), player, turns);
        }
    }

    /// Measures this member's lag after one of its datagrams has been read, and publishes its allowance if that
    /// changes.
    pub(super) fn measure_allowance(&mut self, id: ConnectionId) {
        if let Some((player, turns)) = self.changed_allowance(id) {
            self.log.set_allowance(self.log.sealed(), player, turns);
        }
    }

    fn changed_allowance(&mut self, id: ConnectionId) -> Option<(PlayerId, u8)> {
        let is_wanted = self.allowances.are_measured() && self.ending.is_none();
        let (timetable, member) = (self.scheduler.timetable().filter(|_| is_wanted)?, self.members.get_mut(id)?);
        let (player, now, rate) = (member.playing_seat()?, self.clock.now, self.info.terms().rate);
        let seat = self.seats.get(player).filter(|seat| seat.is_active())?;
        let (newest, lag) = match self.config.late {
            // The lag is how long before its turn the part left, on the clock of a player who may run behind the
            // schedule.
            Late::Wait => {
                let newest = seat.next_turn().checked_sub(1).filter(|turn| Some(*turn) >= member.plays_from())?;
                let left_at = (now - member.link.one_way(member.channel.timed_round_trip())).max(timetable.start());
                let behind =
                    (self.scheduler.lateness() - span_of(member.link.prediction().lateness.into(), rate)).max(0);
                (newest, timetable.due(newest) - left_at + behind - TOLERANCE)
            }
            // The hash has taken the way down, the playout buffer and the way up, like a command given on seeing its
            // turn.
            Late::Defer => {
                let newest = member.reports.next_turn().checked_sub(1)?;
                (newest, now - timetable.due(newest))
            }
        };
        member.lag.sample(newest, lag);
        // A shot that asks for a later turn than it could have had trails by that much more.
        let wait = timetable.due(member.lag.last_asked()) - now.max(timetable.start()) - TOLERANCE;
        let cap = turns_covering(micros(self.config.max_allowance), rate);
        let worst = member.lag.worst(now, wait.max(0));
        let turns = turns_covering(worst, rate).saturating_add(SPARE_TURNS.into()).min(cap) as u8;
        member.lag.publish(turns).then_some((player, turns))
    }
}
