//! Compares hashes, turn by turn. A referee or else the players settle each turn's hash; everyone else is checked against it.

use phalanx_engine::{PlayerId, TurnNumber, state::StateHash};

use super::{ConnectionId, Relay, holdups::FORGIVENESS, member::Member, timetable::Timetable};
use crate::{Desync, Ending, MAX_DATAGRAM_BYTES, protocol::Report, time::micros};

impl Relay {
    /// One who resigns still has a say in whether that ended the game.
    fn players_with_a_say(&self) -> impl Iterator<Item = (ConnectionId, PlayerId, &Member)> + Clone {
        self.taken_seats().filter_map(|(player, seat)| {
            let id = seat.holder.filter(|_| seat.resigned_on.is_none_or(|last| self.log.agreed() <= last + 1))?;
            self.members.get(&id).filter(|member| member.plays_from.is_some()).map(|member| (id, player, member))
        })
    }

    /// One who waits for a snapshot must not hold back the hash that it is checked against.
    pub(super) fn voters(&self) -> impl Iterator<Item = (ConnectionId, PlayerId, &Member)> + Clone {
        let has_to_wait = |member: &Member| member.wants_snapshot_since().is_some();
        let do_all_wait = self.players_with_a_say().all(|(.., member)| has_to_wait(member));
        self.players_with_a_say().filter(move |(.., member)| do_all_wait || !has_to_wait(member))
    }

    fn is_overdue(&self, member: &Member, turn: TurnNumber, timetable: Timetable) -> bool {
        // The report after a pause's last turn is not owed until the pause ends.
        let is_owed = timetable.pause.is_none() || turn < timetable.end();
        let is_excused = member.channel.turns_out.backlog() > MAX_DATAGRAM_BYTES || member.health.cure.is_some();
        let credit = member.seat.and_then(|it| self.seats[it.index()].as_ref()).map_or(0, |seat| seat.account.credit());
        let patience = 3 * micros(self.config.max_hold) + credit + if is_excused { FORGIVENESS } else { 0 };
        is_owed && self.clock.now - timetable.due(turn) > patience
    }

    /// Nothing waits for a player's hash, so all that is left to do is to drop those who are too far behind.
    fn check_against_referee(&mut self, timetable: Timetable) {
        self.check_against_agreed();
        if self.ending.is_some() {
            return;
        }
        let is_lagging = |member: &Member| {
            member.reported() < self.log.agreed() && self.is_overdue(member, member.reported(), timetable)
        };
        let laggards: Vec<_> = self.players_with_a_say().filter(|it| is_lagging(it.2)).map(|(id, ..)| id).collect();
        laggards.into_iter().for_each(|id| self.drop_laggard(id));
        if self.players_with_a_say().next().is_none() {
            self.await_returners();
        }
    }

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
            let missing = self.voters().find(|(.., member)| member.reported() <= turn);
            if let Some((id, _, member)) = missing {
                if !self.is_overdue(member, turn, timetable) {
                    return;
                }
                // One who was never sent the turn is not to blame. It waits for a player who says that the game is over.
                if member.released > turn
                    || !self.voters().any(|(.., other)| matches!(other.reports.front(), Some(Report::Over(_))))
                {
                    return self.drop_laggard(id);
                }
            }
            let goes_on = Report::Hash(StateHash::default());
            let report_of = |member: &Member| member.reports.front().copied().unwrap_or(goes_on);
            let reports: Vec<_> = self.voters().map(|(_, player, member)| (player, report_of(member))).collect();
            match reports[..] {
                [] => return self.await_returners(),
                [(_, first), ..] if reports.iter().any(|(_, other)| *other != first) => {
                    self.end(Ending::Desync(self.desync(turn, &reports)))
                }
                [(_, Report::Over(outcome)), ..] => self.end(Ending::Completed(turn, outcome)),
                [(_, Report::Hash(hash)), ..] => self.log.agree(hash),
                [(_, Report::Healed(_)), ..] => unreachable!("it is never queued"),
            }
        }
    }

    fn check_against_agreed(&mut self) {
        let mut diverged = Vec::new();
        for (id, member) in self.members.iter_mut().filter(|(_, member)| member.is_present()) {
            while let Some(report) = member.reports.pop_front_if(|_| member.checked < self.log.agreed()) {
                if self.log.hash(member.checked).is_some_and(|agreed| report != Report::Hash(agreed)) {
                    diverged.push((*id, member.checked));
                    break;
                }
                member.checked += 1;
            }
        }
        diverged.into_iter().for_each(|(id, turn)| self.heal_or_drop(id, turn));
    }

    fn desync(&self, turn: TurnNumber, reports: &[(PlayerId, Report)]) -> Desync {
        let support = |report: &Report| reports.iter().filter(|(_, other)| other == report).count();
        let most = reports.iter().map(|(_, report)| support(report)).max().unwrap_or(0);
        let is_tie = reports.iter().filter(|(_, report)| support(report) == most).count() > most;
        let differing = reports.iter().filter(|(_, report)| is_tie || support(report) < most);
        // A snapshot is the suspect only if all who did without one agree.
        let (restored, others): (Vec<_>, Vec<_>) =
            self.voters().zip(reports).partition(|((.., member), _)| member.is_from_snapshot);
        let agreed =
            others.first().map(|(_, (_, report))| report).filter(|it| others.iter().all(|(_, other)| other.1 == **it));
        let astray = restored.iter().filter(|(_, (_, report))| agreed.is_some_and(|agreed| agreed != report));
        let from_snapshot = astray.map(|(_, (player, _))| *player).collect();
        Desync { turn, players: differing.map(|(player, _)| *player).collect(), is_tie, from_snapshot }
    }
}
