//! Letting clients in, and getting from an empty lobby to turn 0.

use phalanx_engine::{PlayerId, SeatSetup, wire};
use tracing::info;

use super::{
    Access, ConnectionId, Relay, RelayEvent,
    member::{Stage, Transfer},
    seats::Seat,
    timetable::Timetable,
};
use crate::{
    Breach, DropReason, LobbySeat, PROTOCOL_VERSION, Profile, Refusal, Role,
    lobby::choices_in,
    protocol::{Cargo, Hello, Message, Welcome},
    time::{GRACE, SECOND, duration},
};

impl Relay {
    pub(super) fn greet(&mut self, id: ConnectionId, bytes: &[u8]) -> Result<(), Breach> {
        if postcard::from_bytes::<u32>(bytes).map_err(|_| Breach::Malformed)? != PROTOCOL_VERSION {
            let now = self.clock.now;
            self.member(id).dismiss(&Message::OtherProtocol(PROTOCOL_VERSION), now);
            return Ok(());
        }
        let hello: Hello<'_> = wire::decode(bytes).map_err(|_| Breach::Malformed)?;
        hello.identity.profile.check().map_err(|_| Breach::TooMuch)?;
        // The greeting of a process that has crashed may be overtaken by that of its successor.
        let is_overtaken =
            |seat: &Seat| seat.token.map(Role::Player) == Some(hello.identity.role) && seat.holder > Some(id);
        if self.seats.iter().flatten().any(is_overtaken) {
            self.drop_member(id, DropReason::Replaced);
            return Ok(());
        }
        match self.place(id, &hello) {
            Ok(seat) => self.welcome(id, seat, hello.identity.profile.name),
            Err(refusal) => self.refuse(id, refusal),
        }
        Ok(())
    }

    /// The seat, or `None` for a spectator.
    fn place(&mut self, id: ConnectionId, hello: &Hello<'_>) -> Result<Option<PlayerId>, Refusal> {
        let spectators = self.members.values().filter(|member| member.is_spectator()).count();
        let (first, last) = hello.revisions;
        match hello.identity.role {
            _ if hello.game != self.game => Err(Refusal::OtherGame(self.game.into())),
            _ if !(first..=last).contains(&self.revision) => Err(Refusal::OtherRevision(self.revision)),
            _ if self.ending.is_some() => Err(Refusal::MatchOver),
            Role::Spectator if self.member(id).access == Access::Play => Err(Refusal::PlayersOnly),
            Role::Spectator if spectators < usize::from(self.config.max_spectators) => Ok(None),
            Role::Spectator => Err(Refusal::TooManySpectators(self.config.max_spectators)),
            Role::Player(_) if self.member(id).access == Access::Watch => Err(Refusal::SpectatorsOnly),
            Role::Player(token) => {
                let own = self.taken_seats().find(|(_, seat)| seat.token == Some(token));
                let own = own
                    .map(|(player, seat)| (player, seat.holder, seat.returns_left > 0 && seat.resigned_on.is_none()));
                if own.is_some_and(|(.., is_open)| !is_open) {
                    return Err(Refusal::SeatClosed);
                }
                own.and_then(|(_, holder, _)| holder)
                    .into_iter()
                    .for_each(|old| self.drop_member(old, DropReason::Replaced));
                let own = own.map(|(player, ..)| player);
                if let Some(player) = own.filter(|_| self.timetable.is_some()) {
                    let seat = self.seat_mut(player);
                    (seat.holder, seat.returns_left) = (Some(id), seat.returns_left - 1);
                    return Ok(Some(player));
                }
                let player = own.map_or_else(|| self.choose_seat(&hello.identity), Ok)?;
                let profile = hello.identity.profile.clone();
                self.seats[player.index()] = Some(Seat::new(token, profile, id, self.first_turn));
                Ok(Some(player))
            }
        }
    }

    fn welcome(&mut self, id: ConnectionId, seat: Option<PlayerId>, name: String) {
        info!(connection = id.0, seat = seat.map(|seat| seat.0), ?name, "joined");
        self.announce(RelayEvent::Joined(seat, name.clone()));
        let (config, now, pieces) = (&self.config, self.clock.now, self.setup.clone());
        let (late, drop_after, title) = (config.late, config.drop_after, config.title.clone());
        let welcome = Welcome { seat, terms: self.terms, late, has_referee: self.is_refereed(), drop_after, title };
        let member = self.member(id);
        (member.seat, member.name, member.has_stale_lobby) = (seat, name, true);
        member.transfer = Some(Transfer { pieces, sent: 0, cargo: Cargo::Setup });
        member.tell(&Message::Welcome(welcome));
        member.enter(Stage::Lobby, now);
        member.channel.last_answered = now;
        if seat.is_some() {
            self.show_lobby();
        }
    }

    pub(super) fn change_profile(&mut self, player: PlayerId, profile: Profile) {
        // A change can cross the order to load, and then it comes too late.
        if !self.is_settled {
            self.seat_mut(player).profile = profile;
            self.show_lobby();
        }
    }

    /// Before the start, a player who leaves sends everyone back to the lobby.
    pub(super) fn free_seat(&mut self, player: PlayerId) {
        (self.seats[player.index()], self.is_settled) = (None, false);
        let present = self.members.values_mut().filter(|member| member.is_present());
        present.for_each(|member| member.enter(Stage::Lobby, self.clock.now));
        self.show_lobby();
    }

    fn show_lobby(&mut self) {
        self.lobby_shown_at = self.clock.now;
        self.members.values_mut().for_each(|member| member.has_stale_lobby = member.is_present());
    }

    /// Each seat's player, if it has one. Once the match has started, these are fixed.
    pub fn lobby(&self) -> Vec<Option<LobbySeat>> {
        let show = |seat: &Seat| {
            let round_trip = seat.holder.and_then(|id| self.members.get(&id)?.round_trip()).map(duration);
            LobbySeat { profile: seat.profile.clone(), round_trip }
        };
        self.seats.iter().map(|seat| seat.as_ref().map(show)).collect()
    }

    /// The `seats` of the setup that the players load, for a replay.
    pub fn choices(&self) -> Vec<SeatSetup> {
        self.fixed_choices.clone().unwrap_or_else(|| choices_in(&self.lobby()))
    }

    pub(super) fn run_lobby(&mut self) {
        let now = self.clock.now;
        if !self.is_settled {
            if now - self.lobby_shown_at >= 2 * SECOND {
                self.show_lobby();
            }
            self.is_settled = self.seats.iter().all(|seat| seat.as_ref().is_some_and(|seat| seat.profile.is_ready));
            self.round += u32::from(self.is_settled);
        }
        if self.is_settled && self.members.values().any(|member| member.stage == Stage::Lobby) {
            let profiles = self.taken_seats().map(|(_, seat)| seat.profile.clone()).collect();
            let load = Message::Load { round: self.round, profiles };
            for member in self.members.values_mut().filter(|member| member.stage == Stage::Lobby) {
                member.tell(&load);
                member.enter(Stage::Loading, now);
            }
        }
        let mut players = self.members.values().filter(|member| member.seat.is_some());
        if self.is_settled
            && self.timetable.is_none()
            && self.post.as_ref().is_none_or(|post| post.loaded_round == self.round)
            && players.all(|member| member.stage == Stage::Loaded && member.down.is_some())
        {
            self.start();
        }
    }

    fn start(&mut self) {
        for member in self.members.values_mut().filter(|member| member.seat.is_some()) {
            member.plays_from = Some(self.first_turn);
            member.follow(self.clock.now);
            member.channel.pacer.announce_news();
        }
        // The schedule must reach each client, and its first turns come back and go out again.
        self.timetable = Some(Timetable::new(
            self.terms,
            self.first_turn,
            self.clock.now + 2 * GRACE + 4 * self.slowest_lead_time(),
        ));
        info!("the first turn is scheduled");
        self.show_lobby();
        self.announce(RelayEvent::Started);
    }
}
