//! Compares hashes, turn by turn. A referee or else the players settle each turn's hash; everyone else is checked
//! against it.

use phalanx_engine::{PlayerId, TurnNumber, state::StateHash};

use super::{
    Relay,
    components::{holdup_account::FORGIVENESS, member::Member, timetable::Timetable},
};
use crate::{Desync, Ending, MAX_DATAGRAM_BYTES, protocol::Report, time::micros};

impl Relay {
    /// Settles every turn whose hashes have all arrived, and ends the match if they differ or say that the game is
    /// over.
    pub(super) fn compare_hashes(&mut self, timetable: Timetable) {
        if self.is_refereed() {
            return self.check_against_referee(timetable);
        }
        loop {
            self.check_against_agreed();
            let turn = self.log.agreed();
            if self.ending.is_some() {
                return;
            }
            let missing = self.voters().find(|(.., member)| member.reports.next_turn() <= turn);
            if let Some((id, _, member)) = missing {
                if !self.is_overdue(member, turn, timetable) {
                    return;
                }
                // One who was never sent the turn is not to blame. It waits for a player who says that the game is
                // over. A player who was never sent the turn is not to blame if it is missing because another says the
                // game is over.
                if member.feed.next_turn() > turn
                    || !self.voters().any(|(.., other)| matches!(other.reports.oldest(), Some(Report::Over(_))))
                {
                    return self.drop_late_member(id);
                }
            }
            let goes_on = Report::Hash(StateHash::default());
            let report_of = |member: &Member| member.reports.oldest().unwrap_or(goes_on);
            let reports: Vec<_> = self.voters().map(|(_, player, member)| (player, report_of(member))).collect();
            match reports[..] {
                [] => return self.await_returning_players(),
                [(_, first), ..] if reports.iter().any(|(_, other)| *other != first) => {
                    self.end(Ending::Desync(self.desync(turn, &reports)))
                }
                [(_, Report::Over(outcome)), ..] => self.end(Ending::Completed(turn, outcome)),
                [(_, Report::Hash(hash)), ..] => self.log.agree(hash),
                [(_, Report::Healed(_)), ..] => unreachable!("it is never queued"),
            }
        }
    }

    /// Under a referee nothing waits for a player's hash, so the relay only drops those who are too far behind.
    fn check_against_referee(&mut self, timetable: Timetable) {
        self.check_against_agreed();
        if self.ending.is_some() {
            return;
        }
        let is_lagging = |member: &Member| {
            member.reports.next_turn() < self.log.agreed()
                && self.is_overdue(member, member.reports.next_turn(), timetable)
        };
        let late_members: Vec<_> = self.counted_players().filter(|it| is_lagging(it.2)).map(|(id, ..)| id).collect();
        for id in late_members {
            self.drop_late_member(id);
        }
        if self.counted_players().next().is_none() {
            self.await_returning_players();
        }
    }

    /// Checks every member's hashes of the turns that are settled.
    fn check_against_agreed(&mut self) {
        for (id, turn) in self.members.check_hashes(&self.log) {
            self.heal_or_drop(id, turn);
        }
    }

    /// Whether this member has taken so long over its hash of this turn that it is to be dropped.
    fn is_overdue(&self, member: &Member, turn: TurnNumber, timetable: Timetable) -> bool {
        // The report after a pause's last turn is not owed until the pause ends.
        let is_owed = timetable.pause().is_none() || turn < timetable.end();
        let is_excused = member.channel.turns_out.backlog() > MAX_DATAGRAM_BYTES || member.recovery.is_resyncing();
        let credit = member.seat().and_then(|it| self.seats.get(it)).map_or(0, |seat| seat.account().credit());
        let time_limit = 3 * micros(self.config.max_hold) + credit + if is_excused { FORGIVENESS } else { 0 };
        is_owed && self.clock.now - timetable.due(turn) > time_limit
    }

    /// Names the players who differ, given each voter's report on this turn.
    fn desync(&self, turn: TurnNumber, reports: &[(PlayerId, Report)]) -> Desync {
        let support = |report: &Report| reports.iter().filter(|(_, other)| other == report).count();
        let most = reports.iter().map(|(_, report)| support(report)).max().unwrap_or(0);
        let is_tie = reports.iter().filter(|(_, report)| support(report) == most).count() > most;
        let differing = reports.iter().filter(|(_, report)| is_tie || support(report) < most);
        // A snapshot is named as the likely cause only if all the players who ran every turn agree with each other.
        let (restored, others): (Vec<_>, Vec<_>) =
            self.voters().zip(reports).partition(|((.., member), _)| member.reports.is_from_snapshot());
        let agreed =
            others.first().map(|(_, (_, report))| report).filter(|it| others.iter().all(|(_, other)| other.1 == **it));
        let diverged = restored.iter().filter(|(_, (_, report))| agreed.is_some_and(|agreed| agreed != report));
        let from_snapshot = diverged.map(|(_, (player, _))| *player).collect();
        Desync { turn, players: differing.map(|(player, _)| *player).collect(), is_tie, from_snapshot }
    }
}
