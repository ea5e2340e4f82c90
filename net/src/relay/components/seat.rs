//! One player's place in a match: who holds it, whether it takes part in the turns, and its commands under their
//! limits.

use std::collections::BTreeMap;

use phalanx_engine::{Notice, PlayerId, TurnNumber, wire::Bytes};

use super::{holdup_account::HoldupAccount, log::Log};
use crate::{
    Breach, COMMAND_OVERHEAD, DropReason, MAX_BACKLOG_BYTES, MAX_COMMAND_BYTES_PER_SECOND, MAX_TURN_BYTES,
    MAX_TURN_COMMANDS, Profile,
    handover::{Presence, RosterSeat},
    lobby::TokenHash,
    relay::connection::ConnectionId,
    time::Micros,
    token_bucket::TokenBucket,
};

const MAX_RETURNS: u32 = 32;

/// Under `defer`, a command for the turn that is being closed.
pub struct DueCommand {
    pub player: PlayerId,
    pub bytes: Box<[u8]>,
    pub turns_late: u32,
    /// Why a referee keeps the command out of the turn.
    pub refusal: Option<&'static str>,
}

fn counted_size(command: &[u8]) -> usize {
    command.len() + COMMAND_OVERHEAD
}

pub struct Seat {
    /// A seat that was closed before the match was resumed has no token.
    token: Option<TokenHash>,
    profile: Profile,
    holder: Option<ConnectionId>,
    is_active: bool,
    next_turn: TurnNumber,
    resigned_on: Option<TurnNumber>,
    returns_left: u32,
    pauses_used: u32,
    /// Under `defer`, the player's input, ordered by its earliest turn and then by arrival. `None` is a resignation.
    deferred: BTreeMap<(TurnNumber, u64), Option<Box<[u8]>>>,
    deferred_bytes: usize,
    inputs: u64,
    command_rate_limit: TokenBucket,
    account: HoldupAccount,
    avoids_snapshots: bool,
    /// Whether it was taken in the lobby, from outside the relay's own process.
    pub is_guest: bool,
    /// It has none while its holder is in the relay's own process, or cannot follow the match to another relay.
    has_vote: bool,
    /// A former host has a vote only in the turns after their drop.
    votes_from: TurnNumber,
    /// Whether its player was dropped without leaving, and so may be at another relay.
    is_lost: bool,
    /// The token of one who may hold the seat while its player is away.
    stand_in: Option<TokenHash>,
}

impl Seat {
    pub fn new(token: TokenHash, profile: Profile, holder: ConnectionId, first_turn: TurnNumber) -> Self {
        Self {
            token: Some(token),
            profile,
            holder: Some(holder),
            is_active: true,
            next_turn: first_turn,
            resigned_on: None,
            returns_left: MAX_RETURNS,
            ..Self::closed()
        }
    }

    /// The seat of a player who was out of a match before it was resumed. Nobody waits for it.
    pub fn closed() -> Self {
        Self {
            token: None,
            profile: Profile { is_ready: true, ..Profile::default() },
            holder: None,
            is_active: false,
            next_turn: 0,
            resigned_on: Some(0),
            returns_left: 0,
            pauses_used: 0,
            deferred: BTreeMap::new(),
            deferred_bytes: 0,
            inputs: 0,
            // This allows a client's own burst, and as much again that it held for later turns or through an outage.
            command_rate_limit: TokenBucket::new(2 * MAX_BACKLOG_BYTES, MAX_COMMAND_BYTES_PER_SECOND * 5 / 4),
            account: HoldupAccount::new(),
            avoids_snapshots: false,
            is_guest: false,
            has_vote: false,
            votes_from: 0,
            is_lost: false,
            stand_in: None,
        }
    }

    /// A successor's seat, which nobody holds yet.
    pub fn taken_over(seat: &RosterSeat, profile: Profile) -> Self {
        let RosterSeat { token, returns_left, pauses_used, has_vote } = *seat;
        Self { token, profile, returns_left: returns_left.min(MAX_RETURNS), pauses_used, has_vote, ..Self::closed() }
    }

    /// Makes a successor's seat what the turns before `turn` have made it.
    pub fn catch_up(&mut self, player: PlayerId, presence: &Presence, turn: TurnNumber) {
        self.resigned_on = presence.last(player, Notice::Resigned).or(self.token.is_none().then_some(0));
        (self.is_active, self.next_turn) = (self.resigned_on.is_none() && presence.is_present(player, turn), turn);
    }

    pub fn for_roster(&self) -> RosterSeat {
        let Self { token, returns_left, pauses_used, has_vote, .. } = *self;
        RosterSeat { token, returns_left, pauses_used, has_vote }
    }

    pub fn has_vote(&self) -> bool {
        self.has_vote
    }

    pub fn has_vote_on(&self, turn: TurnNumber) -> bool {
        self.has_vote && turn >= self.votes_from
    }

    pub fn set_vote(&mut self, has_vote: bool) {
        self.has_vote = has_vote;
    }

    pub fn is_lost(&self) -> bool {
        self.is_lost
    }

    pub fn stand_in(&self) -> Option<TokenHash> {
        self.stand_in
    }

    pub fn set_stand_in(&mut self, token: Option<TokenHash>) {
        self.stand_in = token;
    }

    /// Gives the seat a holder without counting a return.
    pub fn hand_to(&mut self, holder: ConnectionId) {
        self.holder = Some(holder);
    }

    pub fn token(&self) -> Option<TokenHash> {
        self.token
    }

    pub fn profile(&self) -> &Profile {
        &self.profile
    }

    pub fn set_profile(&mut self, profile: Profile) {
        self.profile = profile;
    }

    /// The connection of the seat's player, if they have one.
    pub fn holder(&self) -> Option<ConnectionId> {
        self.holder
    }

    /// Whether the seat takes part in the turns. It does from the start or a return, until a drop or a resignation.
    pub fn is_active(&self) -> bool {
        self.is_active
    }

    /// The first turn that can take this seat's input or notices. Under `wait`, it is the turn of its next part.
    pub fn next_turn(&self) -> TurnNumber {
        self.next_turn
    }

    pub fn resigned_on(&self) -> Option<TurnNumber> {
        self.resigned_on
    }

    /// Whether the player has diverged after a snapshot, and so returns by running every turn.
    pub fn avoids_snapshots(&self) -> bool {
        self.avoids_snapshots
    }

    pub fn account(&self) -> &HoldupAccount {
        &self.account
    }

    pub fn account_mut(&mut self) -> &mut HoldupAccount {
        &mut self.account
    }

    /// Counts a pause, if the player is in the match and has used fewer than `allowed`.
    pub fn use_pause(&mut self, allowed: u32) -> bool {
        let is_granted = self.is_active && self.pauses_used < allowed;
        self.pauses_used += u32::from(is_granted);
        is_granted
    }

    /// Takes the seat from its holder in mid-match, and puts the notice of that into the log.
    pub fn vacate(&mut self, player: PlayerId, reason: DropReason, log: &mut Log) {
        self.holder = None;
        self.is_lost = !matches!(reason, DropReason::Left | DropReason::Replaced);
        self.avoids_snapshots |= matches!(reason, DropReason::DivergedAfterSnapshot(_) | DropReason::KeptDiverging(_));
        // After a breach the seat closes, and its commands that no client has been sent yet are discarded.
        if matches!(reason, DropReason::Breach(_)) {
            (self.returns_left, self.deferred, self.deferred_bytes) = (0, BTreeMap::new(), 0);
            log.remove_commands(player, self.next_turn);
        }
        if std::mem::take(&mut self.is_active) {
            // Under `wait` this is the first turn that lacks the player's part, so no other client has it yet.
            let turn = self.next_turn.max(log.closed());
            self.next_turn = turn + 1;
            log.add_notice(turn, player, Notice::Dropped);
        }
    }

    pub fn may_return(&self) -> bool {
        self.returns_left > 0 && self.resigned_on.is_none()
    }

    /// Gives the seat to the new connection of a player who [may return](Self::may_return), and has yet to catch up.
    pub fn reconnect(&mut self, holder: ConnectionId) {
        (self.holder, self.is_lost, self.stand_in) = (Some(holder), false, None);
        if !std::mem::replace(&mut self.has_vote, true) {
            self.votes_from = self.next_turn;
        }
        self.returns_left -= 1;
    }

    /// Lets a player who has returned and caught up take part from this turn on.
    pub fn reactivate(&mut self, turn: TurnNumber) {
        (self.is_active, self.next_turn) = (true, turn);
        self.account.reopen();
    }

    /// Under `wait`, puts the player's part of their next turn into the log.
    pub fn add_part(
        &mut self,
        player: PlayerId,
        commands: &[Bytes<'_>],
        resigns: bool,
        log: &mut Log,
        now: Micros,
    ) -> Result<(), Breach> {
        let size = commands.iter().map(|command| counted_size(command.0)).sum();
        if commands.len() > MAX_TURN_COMMANDS || size > MAX_TURN_BYTES {
            return Err(Breach::TooMuch);
        }
        if !self.command_rate_limit.take(now, size) {
            return Err(Breach::Flooding);
        }
        for command in commands {
            log.add_command(self.next_turn, player, command.0.into());
        }
        if resigns {
            log.add_notice(self.next_turn, player, Notice::Resigned);
            (self.is_active, self.resigned_on) = (false, Some(self.next_turn));
        }
        self.next_turn += 1;
        Ok(())
    }

    /// Under `defer`, holds a command until this turn or a later one closes. `None` is a resignation.
    pub fn defer(&mut self, turn: TurnNumber, command: Option<Bytes<'_>>, now: Micros) -> Result<(), Breach> {
        let size = counted_size(command.unwrap_or_default().0);
        // The limit is twice a client's own, since commands from before a player's return may still be waiting.
        if size > MAX_TURN_BYTES || self.deferred_bytes + size > 2 * MAX_BACKLOG_BYTES {
            return Err(Breach::TooMuch);
        }
        if !self.command_rate_limit.take(now, size) {
            return Err(Breach::Flooding);
        }
        (self.deferred_bytes, self.inputs) = (self.deferred_bytes + size, self.inputs + 1);
        self.deferred.insert((turn.max(self.next_turn), self.inputs), command.map(|command| command.0.into()));
        Ok(())
    }

    /// Moves to `due` as many deferred commands as are due in the log's next turn and fit in it.
    pub fn take_due(&mut self, player: PlayerId, log: &mut Log, due: &mut Vec<DueCommand>) {
        let number = log.closed();
        let (mut room, mut count) = (MAX_TURN_BYTES, 0);
        while let Some(entry) = self.deferred.first_entry().filter(|entry| entry.key().0 <= number) {
            let size = counted_size(entry.get().as_deref().unwrap_or_default());
            if size > room || count == MAX_TURN_COMMANDS {
                break;
            }
            (room, count, self.deferred_bytes) = (room - size, count + 1, self.deferred_bytes - size);
            let ((asked, _), Some(bytes)) = entry.remove_entry() else {
                log.add_notice(number, player, Notice::Resigned);
                (self.is_active, self.resigned_on, self.deferred_bytes) = (false, Some(number), 0);
                return self.deferred.clear();
            };
            due.push(DueCommand { player, bytes, turns_late: number - asked, refusal: None });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLAYER: PlayerId = PlayerId(0);

    fn seat() -> Seat {
        Seat::new(crate::SeatToken([0; 16]).hash(), Profile::default(), ConnectionId(1), 0)
    }

    #[test]
    fn a_breach_closes_the_seat_and_withdraws_its_unsent_commands() {
        let (mut seat, mut log) = (seat(), Log::new(0));
        seat.add_part(PLAYER, &[Bytes(b"move")], false, &mut log, 0).unwrap();
        seat.vacate(PLAYER, DropReason::Breach(Breach::Flooding), &mut log);
        assert!(log.record(0).commands.is_empty() && !seat.may_return());
        assert_eq!(log.record(1).notices, [(PLAYER, Notice::Dropped)]);
    }

    #[test]
    fn a_deferred_command_waits_for_its_turn_and_knows_how_late_it_is() {
        let (mut seat, mut log, mut due) = (seat(), Log::new(0), Vec::new());
        log.close_next();
        for turn in [2, 0] {
            seat.defer(turn, Some(Bytes(&[turn as u8])), 0).unwrap();
        }
        seat.take_due(PLAYER, &mut log, &mut due);
        assert_eq!(Vec::from_iter(due.iter().map(|it| (it.bytes[0], it.turns_late))), [(0, 1)]);
    }
}
