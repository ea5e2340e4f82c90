//! Measures how far each player's commands trail what the player sees, and publishes that as their rewind allowance.

use std::collections::VecDeque;

use phalanx_engine::{Notice, PlayerId, TurnNumber, rewind::SPARE_TURNS};
use tracing::debug;

use super::{ConnectionId, Relay, timetable::Timetable};
use crate::{
    Late, MAX_LEAD_TURNS,
    time::{MILLISECOND, Micros, SECOND, micros, span_of, turns_covering},
};

/// An allowance covers the worst lag of this period and the last. That is its margin for jitter.
const PERIOD: Micros = 2 * SECOND;
/// A delay is whole turns, and timers are this rough. So one that seems hardly over a number of turns is that number.
const TOLERANCE: Micros = 2 * MILLISECOND;

#[derive(Default)]
pub(super) struct LagMeter {
    /// In the last period, and in this one.
    worst: [Micros; 2],
    period_ends_at: Micros,
    published: Option<u8>,
    /// Under `wait` the turn of the player's newest part, and under `defer` that of their newest hash.
    newest: Option<TurnNumber>,
    /// Their lag when it came.
    lag: Micros,
    /// Under `defer`, the latest turn that a shot of theirs has asked for.
    pub last_asked: TurnNumber,
}

impl LagMeter {
    fn worst_with(&mut self, now: Micros, lag: Micros) -> Micros {
        if now >= self.period_ends_at {
            (self.worst, self.period_ends_at) = ([self.worst[1], 0], now + PERIOD);
        }
        self.worst[1] = self.worst[1].max(lag);
        self.worst[0].max(self.worst[1])
    }
}

/// Allowances that are given and not measured, by turn.
pub(super) type Fixed = VecDeque<(TurnNumber, PlayerId, u8)>;

impl Relay {
    /// Makes the relay publish these allowances, each on its turn, and measure none. With those of a replay, the same
    /// commands get the same verdicts on any link. Call it before the match starts.
    #[doc(hidden)]
    pub fn fix_allowances(&mut self, allowances: impl IntoIterator<Item = (TurnNumber, PlayerId, u8)>) {
        let mut fixed: Vec<_> = allowances.into_iter().collect();
        // A resumed match has the earlier ones in its state.
        fixed.retain(|(turn, player, _)| *turn >= self.first_turn && player.0 < self.terms.players);
        fixed.sort_by_key(|(turn, ..)| *turn);
        self.fixed_allowances = Some(fixed.into());
    }

    pub(super) fn publish_fixed_allowances(&mut self, timetable: Timetable) {
        let end = self.horizon(timetable).saturating_add(MAX_LEAD_TURNS);
        while let Some((turn, player, turns)) =
            self.fixed_allowances.as_mut().and_then(|fixed| fixed.pop_front_if(|(turn, ..)| *turn < end))
        {
            self.publish_allowance(turn.max(self.sealed), player, turns);
        }
    }

    fn publish_allowance(&mut self, turn: TurnNumber, player: PlayerId, turns: u8) {
        debug!(player = player.0, turn, turns, "allowance");
        let notices = &mut self.log.open_turn(turn).notices;
        notices.retain(|notice| !matches!(notice, (whose, Notice::Allowance(_)) if *whose == player));
        notices.push((player, Notice::Allowance(turns)));
    }

    /// Call it when a datagram has been read.
    pub(super) fn measure_allowance(&mut self, id: ConnectionId) -> Option<()> {
        let is_wanted = self.arrivals.is_some() && self.fixed_allowances.is_none() && self.ending.is_none();
        let (timetable, member) = (self.timetable.filter(|_| is_wanted)?, self.members.get_mut(&id)?);
        let (player, now, rate) = (member.plays_from.and(member.seat)?, self.clock.now, self.terms.rate);
        let seat = self.seats[player.index()].as_ref().filter(|seat| seat.is_active)?;
        let newest = match self.config.late {
            Late::Wait => seat.next_turn.checked_sub(1).filter(|turn| Some(*turn) >= member.plays_from)?,
            Late::Defer => member.reported().checked_sub(1)?,
        };
        if member.lag.newest.replace(newest) != Some(newest) {
            member.lag.lag = match self.config.late {
                // How long before its turn the part left, on the clock of a player who may run behind the schedule.
                Late::Wait => {
                    let left_at = (now - member.one_way()).max(timetable.start);
                    let behind = (self.lateness.span() - span_of(member.leeway.lateness.into(), rate)).max(0);
                    timetable.due(newest) - left_at + behind - TOLERANCE
                }
                // The hash has taken the way down, the playout buffer and the way up, like a command given on seeing its turn.
                Late::Defer => now - timetable.due(newest),
            };
        }
        // A shot that asks for a later turn than it could have had trails by that much more.
        let wait = timetable.due(member.lag.last_asked) - now.max(timetable.start) - TOLERANCE;
        let (meter, cap) = (&mut member.lag, turns_covering(micros(self.config.max_allowance), rate));
        let worst = meter.worst_with(now, meter.lag + wait.max(0));
        let turns = turns_covering(worst, rate).saturating_add(SPARE_TURNS.into()).min(cap) as u8;
        (meter.published.replace(turns) != Some(turns)).then(|| self.publish_allowance(self.sealed, player, turns))
    }
}
