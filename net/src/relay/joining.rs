//! Lets clients in, and takes a match from an empty lobby to its first turn.

use phalanx_engine::{PlayerId, wire};
use tracing::info;

use super::{
    Access, ConnectionId, Relay, RelayEvent,
    components::{
        member::{Member, Stage},
        seat::Seat,
        timetable::Timetable,
    },
};
use crate::{
    Breach, DropReason, Identity, JoinRefusal, PROTOCOL_VERSION, Profile, Role, SeatToken,
    protocol::{Hello, Message, Transfer, Welcome},
    time::GRACE,
};

impl Relay {
    /// Keeps a seat in the lobby for a player who has yet to connect, such as the host, and returns it. A spectator needs none.
    /// That player counts as part of the relay's own process, and has no vote in a [handover](Self::allow_handover).
    pub fn reserve_seat(&mut self, identity: &Identity) -> Result<Option<PlayerId>, JoinRefusal> {
        self.seats.reserve(identity)
    }

    /// How many of the lobby's seats are neither taken nor reserved.
    pub fn free_seats(&self) -> usize {
        self.seats.free_count()
    }

    /// Sends a player away and frees their seat. Returns false if nobody has that seat, if its player is in the relay's own
    /// process, or if the match has started.
    pub fn remove_player(&mut self, player: PlayerId) -> bool {
        let is_open = player.0 < self.terms().players && self.scheduler.timetable().is_none() && !self.is_gathering();
        let holder = is_open.then(|| self.seats.get(player).filter(|seat| seat.is_guest)?.holder()).flatten();
        holder.inspect(|id| self.drop_member(*id, DropReason::Removed)).is_some()
    }

    /// The seats of a running match whose players are away and may return, and for which nobody stands in.
    pub fn vacant_seats(&self) -> Vec<PlayerId> {
        let is_running = self.scheduler.timetable().is_some() && self.ending.is_none();
        // A stand-in has no vote, so it must not hide that of a player who may be at another relay.
        let has_open_vote = |seat: &Seat| {
            self.handover.is_some() && seat.is_lost() && seat.has_vote() && seat.next_turn() > self.log.agreed()
        };
        let is_free = |seat: &Seat| seat.holder().is_none() && seat.may_return() && seat.stand_in().is_none();
        let is_vacant = |seat: &Seat| is_running && is_free(seat) && !has_open_vote(seat);
        self.seats.taken().filter(|(_, seat)| is_vacant(seat)).map(|(player, _)| player).collect()
    }

    /// Lets whoever has this token play a [vacant](Self::vacant_seats) seat. When its player returns, the stand-in is dropped
    /// as [replaced](DropReason::Replaced).
    pub fn reserve_stand_in(&mut self, player: PlayerId, token: SeatToken) -> Result<(), JoinRefusal> {
        if !self.vacant_seats().contains(&player) {
            return Err(JoinRefusal::SeatTaken(player));
        }
        self.seats[player].set_stand_in(Some(token.hash()));
        Ok(())
    }

    /// Reads a connection's first message, and then welcomes or refuses it.
    pub(super) fn greet(&mut self, id: ConnectionId, bytes: &[u8]) -> Result<(), Breach> {
        if postcard::from_bytes::<u32>(bytes).map_err(|_| Breach::Malformed)? != PROTOCOL_VERSION {
            self.members[id].dismiss(&Message::OtherProtocol(PROTOCOL_VERSION), self.clock.now);
            return Ok(());
        }
        let (hello, rest): (Hello<'_>, _) = postcard::take_from_bytes(bytes).map_err(|_| Breach::Malformed)?;
        hello.identity.profile.check().map_err(|_| Breach::TooMuch)?;
        if !rest.is_empty() {
            self.take_canvass(id, hello.identity, wire::decode(rest).map_err(|_| Breach::Malformed)?);
            return Ok(());
        }
        // The greeting of a process that has crashed may be overtaken by that of its successor.
        if let Role::Player(token) = hello.identity.role
            && self
                .seats
                .with_token(token)
                .is_some_and(|player| self.seats[player].holder() > Some(id) && self.seats[player].stand_in().is_none())
        {
            self.drop_member(id, DropReason::Replaced);
            return Ok(());
        }
        match self.place(id, &hello) {
            Ok(seat) => self.welcome(id, seat, hello.identity.profile.name),
            Err(refusal) => self.refuse(id, refusal),
        }
        Ok(())
    }

    /// Finds a client its seat, or `None` if it is to watch.
    fn place(&mut self, id: ConnectionId, hello: &Hello<'_>) -> Result<Option<PlayerId>, JoinRefusal> {
        let spectators = self.members.all().filter(|member| member.is_spectator()).count();
        let ((first, last), access) = (hello.revisions, self.members[id].access());
        let (game, revision) = (self.info.game(), self.info.revision());
        match hello.identity.role {
            _ if hello.game != game => Err(JoinRefusal::OtherGame(game.into())),
            _ if !(first..=last).contains(&revision) => Err(JoinRefusal::OtherRevision(revision)),
            _ if self.ending.is_some() => Err(JoinRefusal::MatchOver),
            _ if self.is_gathering() => Err(JoinRefusal::Moving),
            Role::Spectator if access == Access::Play => Err(JoinRefusal::PlayersOnly),
            Role::Spectator if spectators < usize::from(self.config.max_spectators) => Ok(None),
            Role::Spectator => Err(JoinRefusal::TooManySpectators(self.config.max_spectators)),
            Role::Player(_) if access == Access::Watch => Err(JoinRefusal::SpectatorsOnly),
            Role::Player(token) => {
                if let Some(player) = self.seats.with_stand_in(token).filter(|it| self.seats[*it].holder().is_none()) {
                    self.seats[player].hand_to(id);
                    self.seats[player].set_vote(false);
                    return Ok(Some(player));
                }
                let (own, is_guest) = (self.seats.with_token(token), !self.seats.is_reserved_for(token));
                if let Some(player) = own {
                    if !self.seats[player].may_return() {
                        return Err(JoinRefusal::SeatClosed);
                    }
                    if self.has_just_moved(player, hello.identity.left_term) {
                        return Err(JoinRefusal::Moving);
                    }
                    if let Some(old) = self.seats[player].holder() {
                        self.drop_member(old, DropReason::Replaced);
                    }
                    if self.scheduler.timetable().is_some() {
                        self.seats[player].reconnect(id);
                        self.seats[player].set_vote(hello.identity.can_follow);
                        return Ok(Some(player));
                    }
                }
                let player = own.map_or_else(|| self.seats.choose(&hello.identity), Ok)?;
                let profile = hello.identity.profile.clone();
                self.seats.fill(player, Seat::new(token.hash(), profile, id, self.info.first_turn()));
                self.seats[player].is_guest = is_guest;
                self.seats[player].set_vote(is_guest && hello.identity.can_follow);
                Ok(Some(player))
            }
        }
    }

    fn welcome(&mut self, id: ConnectionId, seat: Option<PlayerId>, name: String) {
        info!(connection = id.0, seat = seat.map(|seat| seat.0), ?name, "joined");
        self.events.push(RelayEvent::Joined(seat, name.clone()));
        let (late, drop_after, title) = (self.config.late, self.config.drop_after, self.config.title.clone());
        let welcome = Welcome { seat, terms: self.terms(), late, has_referee: self.is_refereed(), drop_after, title };
        let member = &mut self.members[id];
        member.admit(seat, name, self.clock.now);
        member.outgoing.begin_transfer(Transfer::Setup, self.info.setup_pieces());
        member.tell(&Message::Welcome(welcome));
        if self.handover.is_some() {
            member.tell(&Message::MayMove);
        }
        if seat.is_some() {
            self.show_lobby();
        }
    }

    pub(super) fn change_profile(&mut self, player: PlayerId, profile: Profile) {
        // A change that was on its way when the lobby settled comes too late, and is ignored.
        if !self.lobby.is_settled() {
            self.seats[player].set_profile(profile);
            self.show_lobby();
        }
    }

    /// Tells everyone to load once every player is ready, and starts the match once they all have.
    pub(super) fn run_lobby(&mut self) {
        let now = self.clock.now;
        if self.lobby.is_refresh_due(now) {
            self.show_lobby();
        }
        let Some(round) = self.lobby.settle_if(|| self.seats.are_all_ready()) else { return };
        if self.members.all().any(|member| member.stage() == Stage::Lobby) {
            let profiles = self.seats.taken().map(|(_, seat)| seat.profile().clone()).collect();
            let load = Message::Load { round, profiles };
            for member in self.members.in_stage_mut(Stage::Lobby) {
                member.tell(&load);
                member.enter(Stage::Loading, now);
            }
        }
        let is_ready = |member: &Member| member.stage() == Stage::Loaded && member.link.is_measured();
        if self.scheduler.timetable().is_none()
            && self.referee.as_ref().is_none_or(|referee| referee.has_loaded(round))
            && self.members.all().filter(|member| member.seat().is_some()).all(is_ready)
        {
            self.start();
        }
    }

    fn start(&mut self) {
        let first_turn = self.info.first_turn();
        for member in self.members.all_mut().filter(|member| member.seat().is_some()) {
            member.play_from(first_turn);
            member.follow(self.clock.now);
        }
        // The start leaves time for the schedule to reach each client, and for each client's first parts to reach the
        // others.
        let start = self.clock.now + 2 * GRACE + 4 * self.members.slowest_lead_time();
        self.scheduler.start(Timetable::new(self.terms(), first_turn, start));
        info!("the first turn is scheduled");
        self.show_lobby();
        self.events.push(RelayEvent::Started);
    }
}
