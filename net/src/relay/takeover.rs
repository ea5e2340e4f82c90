//! Gathers the clients of a lost relay at its successor, and goes on with their match. [`crate::handover`] has the steps.

use phalanx_engine::{
    Notice, PlayerId, TurnNumber,
    wire::{self, Bytes},
};
use tracing::info;

use super::{
    Access, ConnectionId, Relay, RelayEvent,
    components::{
        gathering::{Canvasser, Gathering},
        member::{RepeatedInput, Stage},
        timetable::Timetable,
    },
};
use crate::{
    Breach, DropReason, Ending, Identity, JoinRefusal, MAX_HISTORY_BYTES, Role, Succession,
    channel::next_record,
    handover::{Canvass, Pledge, is_quorum},
    pieces::Assembler,
    protocol::{Message, Record, Request},
    time::{GRACE, Micros, SECOND, micros},
};

/// How long a quorum waits for the other players. One who missed the relay's goodbye comes 2.5 s later.
const PATIENCE: Micros = 4 * SECOND;
const MAX_TURNS_AHEAD: TurnNumber = 1 << 16;
/// The call is repeated this often, so that the clients know that this relay still runs.
const BETWEEN_CALLS: Micros = SECOND / 2;

impl Relay {
    pub(super) fn is_canvassing(&self, id: ConnectionId) -> bool {
        self.gathering.as_ref().is_some_and(|gathering| gathering.canvassers.contains_key(&id))
    }

    /// Takes the greeting of a client that has lost its relay.
    pub(super) fn take_canvass(&mut self, id: ConnectionId, identity: Identity, canvass: Canvass) {
        let seat = match (identity.role, self.members[id].access()) {
            (Role::Player(token), Access::Play) => self.seats.with_token(token).map(Some),
            (Role::Spectator, Access::Watch) => Some(None),
            _ => None,
        };
        // A client of a later term knows more than this relay's founder did.
        let gathering = self.gathering.as_mut().filter(|it| canvass.term <= it.roster.term && self.ending.is_none());
        let Some((gathering, seat)) = gathering.zip(seat) else { return self.refuse(id, JoinRefusal::Moving) };
        let earlier = gathering.canvassers.iter().find(|(_, it)| seat.is_some() && it.seat == seat).map(|(id, _)| *id);
        let canvasser = Canvasser { seat, name: identity.profile.name, canvass, called_at: None, pledge: None };
        gathering.canvassers.insert(id, canvasser);
        if let Some(earlier) = earlier {
            self.refuse(earlier, JoinRefusal::Moving);
        }
    }

    pub(super) fn read_from_canvasser(&mut self, id: ConnectionId, bytes: &[u8]) -> Result<(), Breach> {
        // Nobody gets further beyond the agreed turns, and each such turn takes memory.
        let turn_limit = self.terms().turn_limit.min(self.log.agreed().saturating_add(MAX_TURNS_AHEAD));
        let gathering = self.gathering.as_mut().ok_or(Breach::Malformed)?;
        match wire::decode(bytes).map_err(|_| Breach::Malformed)? {
            Request::Pledge(pledge) => {
                let Pledge { turns, checked, plays_from, missing_history, .. } = &pledge;
                let is_sound = (turns.start..=turns.end).contains(checked)
                    && turns.end.max(plays_from.unwrap_or(0)) <= turn_limit
                    && missing_history.end <= turns.end;
                let canvasser = gathering.canvassers.get_mut(&id).filter(|it| is_sound && it.called_at.is_some());
                canvasser.filter(|it| it.pledge.is_none()).ok_or(Breach::Malformed)?.pledge = Some(pledge);
            }
            Request::TurnsPiece { packed, is_last } => {
                let (_, pieces) =
                    gathering.donor.as_mut().filter(|(donor, _)| *donor == id).ok_or(Breach::Malformed)?;
                pieces.add(packed.0);
                if pieces.len() > 2 * MAX_HISTORY_BYTES {
                    return Err(Breach::TooMuch);
                }
                if is_last {
                    let bytes = pieces.take().ok_or(Breach::Malformed)?;
                    self.take_turns(id, &bytes)?;
                }
            }
            _ => return Err(Breach::Malformed),
        }
        Ok(())
    }

    /// Takes the gathering a step further.
    pub(super) fn gather(&mut self) {
        let (now, Some(mut gathering)) = (self.clock.now, self.gathering.take()) else { return };
        gathering.canvassers.retain(|id, _| self.members.get(*id).is_some_and(|it| it.stage() == Stage::Greeting));
        gathering.donor.take_if(|(donor, _)| !gathering.canvassers.contains_key(donor));
        if self.ending.is_none() {
            self.call_quorum(&mut gathering);
            match (gathering.went_on_at, gathering.called_at) {
                (Some(turn), _) => self.admit_latecomers(&mut gathering, turn),
                (None, Some(since)) if now - since > PATIENCE + micros(self.config.drop_after) => {
                    self.end(Ending::Outvoted)
                }
                (None, Some(since)) if gathering.donor.is_none() => {
                    self.ask_for_turns(&mut gathering, now - since >= PATIENCE)
                }
                (None, _) => {}
            }
        }
        self.gathering = Some(gathering);
    }

    fn has_quorum(&self, gathering: &Gathering, count: usize, voters: usize) -> bool {
        let has_won = self.handover.as_ref().is_some_and(|handover| handover.has_won);
        is_quorum(count, voters, gathering.roster.succession == Succession::Players && !has_won)
    }

    fn call_quorum(&mut self, gathering: &mut Gathering) {
        let now = self.clock.now;
        if gathering.called_at.is_none() {
            // The news of the old relay's end must outlast the one who brought it.
            self.handover.iter_mut().for_each(|handover| handover.has_won |= gathering.is_relay_gone());
            let (voters, present) = (gathering.expected().iter(), gathering.seats_where(|_| true));
            let (count, voters) = (voters.clone().filter(|player| present.contains(*player)).count(), voters.count());
            gathering.called_at = self.has_quorum(gathering, count, voters).then_some(now);
            gathering.is_tied = gathering.called_at.is_none() && is_quorum(count, voters, false);
        }
        for (id, canvasser) in gathering.canvassers.iter_mut().filter(|_| gathering.called_at.is_some()) {
            if canvasser.called_at.is_none_or(|called_at| now - called_at >= BETWEEN_CALLS) {
                canvasser.called_at = Some(now);
                self.members[*id].tell(&Message::Call);
                self.members[*id].enter(Stage::Greeting, now);
            }
        }
    }

    /// Once all have pledged or time is up, asks the player who is furthest for the turns that are not agreed.
    fn ask_for_turns(&mut self, gathering: &mut Gathering, is_time_up: bool) {
        let pledged = gathering.seats_where(|it| it.pledge.is_some());
        let furthest = gathering.furthest(self.log.closed());
        let known = furthest.and_then(|(id, _)| gathering.canvassers[&id].pledge.as_ref());
        let has_left = |player: PlayerId| known.is_some_and(|it| !it.presence.is_present(player, it.turns.end));
        let is_complete = gathering.expected().iter().all(|player| pledged.contains(player) || has_left(player));
        match furthest {
            Some((donor, _)) if is_complete || is_time_up => {
                self.members[donor].tell(&Message::TurnsWanted(self.log.closed()));
                gathering.donor = Some((donor, Assembler::default()));
            }
            None if is_time_up => self.end(Ending::Outvoted),
            _ => {}
        }
    }

    fn take_turns(&mut self, donor: ConnectionId, mut bytes: &[u8]) -> Result<(), Breach> {
        let pledge = self.gathering.as_ref().and_then(|it| it.canvassers.get(&donor)?.pledge.as_ref());
        let turns = self.log.closed()..pledge.ok_or(Breach::Malformed)?.turns.end;
        let records = turns.map(|_| {
            let record = next_record::<Bytes<'_>>(&mut bytes)?.and_then(|it| Record::read(it.0, self.terms()));
            record.ok_or(Breach::Malformed)
        });
        for record in records.collect::<Result<Vec<_>, _>>()? {
            self.log.append(&record);
        }
        let Some(mut gathering) = self.gathering.take() else { return Ok(()) };
        gathering.donor = None;
        self.go_on(&mut gathering);
        self.gathering = Some(gathering);
        Ok(())
    }

    /// Whether a client can follow a match that goes on at `turn` from where it stands.
    fn can_follow(&self, gathering: &Gathering, canvasser: &Canvasser, turn: TurnNumber) -> bool {
        let Some(pledge) = &canvasser.pledge else { return false };
        let is_playing = canvasser
            .seat
            .zip(pledge.plays_from)
            .is_some_and(|(player, first)| first <= turn && self.log.presence().is_present(player, turn));
        // The turns of an earlier term are the match's only if no later one has dropped their player.
        (is_playing || canvasser.canvass.term == gathering.roster.term)
            && !gathering.was_dropped(canvasser)
            && (self.log.first()..=turn).contains(&pledge.turns.end)
            && pledge.turns.start <= self.log.agreed()
    }

    fn go_on(&mut self, gathering: &mut Gathering) {
        let (now, turn) = (self.clock.now, self.log.closed());
        let voters = gathering.roster.voters(self.log.presence(), turn).iter();
        let plays = |it: &Canvasser| it.pledge.as_ref().and_then(|it| it.plays_from).is_some_and(|first| first <= turn);
        let playing = gathering.seats_where(|it| self.can_follow(gathering, it, turn) && plays(it));
        let count = voters.clone().filter(|player| playing.contains(*player)).count();
        if !self.has_quorum(gathering, count, voters.count()) {
            return self.end(Ending::Outvoted);
        }
        info!(turn, "took over");
        gathering.went_on_at = Some(turn);
        self.events.push(RelayEvent::TookOver(turn));
        if let Some(handover) = &mut self.handover {
            (handover.term, handover.has_won) = (handover.term.saturating_add(1), false);
            handover.first_term = handover.term;
        }
        if gathering.roster.succession == Succession::Players {
            self.seats[gathering.founder].set_vote(false);
        }
        // The clients need a few datagrams to measure their new links.
        self.scheduler.start(Timetable::new(self.terms(), turn, now + 3 * GRACE));
        for player in self.terms().seats() {
            self.seats[player].catch_up(player, self.log.presence(), turn);
            if self.seats[player].is_active() && !playing.contains(player) {
                self.seats[player].vacate(player, DropReason::Outage, &mut self.log);
            }
        }
        self.admit_pledged(gathering, |relay, gathering, canvasser| relay.can_follow(gathering, canvasser, turn));
    }

    /// A player who comes late has been dropped, and must return like any other. A spectator has missed nothing.
    fn admit_latecomers(&mut self, gathering: &mut Gathering, turn: TurnNumber) {
        self.admit_pledged(gathering, |relay, gathering, it| {
            it.seat.is_none() && relay.can_follow(gathering, it, turn)
        });
    }

    fn admit_pledged(&mut self, gathering: &mut Gathering, may_stay: impl Fn(&Self, &Gathering, &Canvasser) -> bool) {
        let pledged = gathering.canvassers.iter().filter(|(_, it)| it.pledge.is_some());
        let (mut admitted, verdicts) =
            (Vec::new(), Vec::from_iter(pledged.map(|(id, it)| (*id, may_stay(self, gathering, it)))));
        for (id, stays) in verdicts {
            let spectators = self.members.all().filter(|member| member.is_spectator()).count();
            match gathering.canvassers.remove(&id) {
                Some(Canvasser { seat, name, pledge: Some(pledge), .. })
                    if stays && (seat.is_some() || spectators < self.config.max_spectators.into()) =>
                {
                    let candidate = gathering.roster.candidates.iter().find(|(player, _)| Some(*player) == seat);
                    self.members[id].contact = candidate.map(|(_, contact)| contact.clone());
                    admitted.push((id, self.admit(id, seat, name, &pledge)));
                }
                _ => self.drop_member(id, DropReason::Outage),
            }
        }
        for (id, checked) in admitted {
            if let Some(roster) = self.roster_for(&self.members[id]) {
                self.members[id].tell(&Message::Moved(roster, checked));
            }
        }
    }

    /// Returns the first turn whose hash the member is to send.
    fn admit(&mut self, id: ConnectionId, seat: Option<PlayerId>, name: String, pledge: &Pledge) -> TurnNumber {
        let (now, member, checked) = (self.clock.now, &mut self.members[id], pledge.checked.min(self.log.agreed()));
        member.admit(seat, name, now);
        member.follow_from(pledge, checked, now);
        let Some(player) = seat else { return checked };
        let seat = &mut self.seats[player];
        seat.hand_to(id);
        if let Some(first) = pledge.plays_from {
            member.play_from(first);
            member.repeated =
                RepeatedInput::new(self.config.late, player, first.max(pledge.turns.end), pledge.repeated, &self.log);
            // The old relay had given the seat back, from a turn that nobody has run.
            if !seat.is_active() && seat.resigned_on().is_none() && first >= seat.next_turn() {
                seat.reactivate(first);
                self.log.add_notice(first, player, Notice::Returned);
            }
        }
        checked
    }
}
