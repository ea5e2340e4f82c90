//! [`Guest`], which takes a client to its match through gateways.

use std::{collections::VecDeque, time::Duration};

use phalanx_engine::{Game, MatchSetup, SetupError};

use super::{
    attempt::{Attempt, Goal, Step},
    protocol::{Closure, Frame, Reply, Request, VERSION},
};
use crate::{Client, ClientConfig, Ending, Identity, JoinRefusal, Move, Relay, RelayConfig, Role, pieces::pack_all};

const LOBBY_PATIENCE: Duration = Duration::from_secs(8);
/// Every ticket is shorter.
const MAX_KEY_BYTES: usize = 8 << 10;

/// Tells a guest's channels apart.
pub type ChannelId = u32;

/// What a [`Guest`]'s transport must do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    /// Open a channel to the gateway that has this line.
    Open(ChannelId, String),
    /// Send a frame, or keep it until the channel is open.
    Send(ChannelId, Vec<u8>),
    /// Close a channel.
    Close(ChannelId),
}

/// The ways into a match that a guest has [opened](Guest::host).
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Invitation {
    /// The code for players.
    pub code: String,
    /// A ticket that cannot take a seat.
    pub spectator_ticket: String,
}

/// A [`Client`] that reaches its relay through a gateway. Through a hub's gateway it also follows the match to another relay.
///
/// Whenever something arrives or [`next_wake`](Self::next_wake) passes, hand that over, step the client, and then carry out each
/// [`poll_action`](Self::poll_action).
pub struct Guest<G: Game> {
    client: Client<G>,
    identity: Identity,
    gateway: String,
    /// A code until the gateway has given its ticket.
    key: String,
    /// That of a new match, until it is placed.
    charter: Option<Vec<u8>>,
    invitation: Option<Invitation>,
    /// The channel to the relay, and whether it goes through another gateway than the first.
    line: Option<(ChannelId, bool)>,
    attempts: Vec<Attempt>,
    actions: VecDeque<Action>,
    channels_made: ChannelId,
    failure: Option<String>,
    is_refused: bool,
    is_match_gone: bool,
}

impl<G: Game> Guest<G> {
    /// Starts to join the match of a ticket or a code, through the gateway that has this line.
    pub fn join(
        gateway: &str,
        key: &str,
        identity: Identity,
        config: ClientConfig,
        now: Duration,
    ) -> Result<Self, SetupError> {
        if key.len() > MAX_KEY_BYTES {
            return Err(SetupError::new("this is too long for a ticket or a code"));
        }
        Ok(Self {
            client: Client::new(identity.clone(), config, now)?,
            identity,
            gateway: gateway.into(),
            key: key.into(),
            charter: None,
            invitation: None,
            line: None,
            attempts: vec![Attempt::new(Goal::Join, now)],
            actions: VecDeque::new(),
            channels_made: 0,
            failure: None,
            is_refused: false,
            is_match_gone: false,
        })
    }

    /// Starts to open a lobby on the fleet of the gateway's hub, and to join it.
    pub fn host(
        gateway: &str,
        (setup, relay): (&MatchSetup<G::Setup>, RelayConfig),
        identity: Identity,
        config: ClientConfig,
        now: Duration,
    ) -> Result<Self, SetupError> {
        let mut guest = Self::join(gateway, "", identity, config, now)?;
        (guest.charter, guest.attempts[0].step) = (Some(Relay::charter::<G>(setup, relay)?), Step::Place);
        Ok(guest)
    }

    /// Leaves, and returns a guest for the same match that asks for the same seat. If the ticket has proved to be one for spectators,
    /// that guest watches instead. It closes this one's channels.
    pub fn rejoin(&mut self, now: Duration) -> Result<Self, SetupError> {
        let mut identity = Identity { left_term: self.client.left_term(), ..self.identity.clone() };
        if let Some((seat, Some(taken))) =
            self.client.player().and_then(|it| Some((it, self.client.lobby().get(it.index())?)))
        {
            (identity.preferred_seat, identity.profile) = (Some(seat), taken.profile.clone());
        }
        if self.client.ending() == Some(&Ending::Refused(JoinRefusal::SpectatorsOnly)) {
            identity.role = Role::Spectator;
        }
        let guest = Self::join(&self.gateway, &self.key, identity, self.client.config(), now)?;
        self.client.leave();
        self.plan(now, false);
        let (actions, invitation) = (std::mem::take(&mut self.actions), self.invitation.clone());
        Ok(Self { channels_made: self.channels_made, actions, invitation, ..guest })
    }

    /// The client. Leave its `handle_*`, `poll_transmit`, `poll_message` and moves to the guest.
    pub fn client(&mut self) -> &mut Client<G> {
        &mut self.client
    }

    /// The same, to read.
    pub fn client_ref(&self) -> &Client<G> {
        &self.client
    }

    /// What leads to the match. Once the guest has reached it, that is a ticket, which outlasts a code.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// The ways into the match, if this guest has opened it.
    pub fn invitation(&self) -> Option<&Invitation> {
        self.invitation.as_ref()
    }

    /// The channel that leads to the relay.
    pub fn channel(&self) -> Option<ChannelId> {
        self.line.map(|(channel, _)| channel)
    }

    /// Why the match was never reached, if it was not.
    pub fn failure(&self) -> Option<&str> {
        self.failure.as_deref()
    }

    /// Whether that [failure](Self::failure) is a gateway's answer, and not the lack of one.
    pub fn is_refused(&self) -> bool {
        self.is_refused
    }

    /// Whether the relay has closed the match for good.
    pub fn is_match_gone(&self) -> bool {
        self.is_match_gone
    }

    /// Takes a frame from a channel.
    pub fn handle_frame(&mut self, now: Duration, channel: ChannelId, frame: &[u8]) {
        let Some(frame) = Frame::<Reply>::decode(frame) else {
            return self.handle_close(now, channel, "the gateway is of another version of the game: reload the page");
        };
        match frame {
            Frame::Datagram(datagram) if self.channel() == Some(channel) => self.client.handle_datagram(now, datagram),
            Frame::Message(message) if self.channel() == Some(channel) => self.client.handle_message(now, message),
            Frame::Control(Reply::Closed(closure)) if self.channel() == Some(channel) => self.lose_line(now, closure),
            Frame::Control(Reply::Refused(cause)) => {
                self.handle_close(now, channel, &cause);
                self.is_refused = self.failure.is_some();
            }
            Frame::Datagram(_) => {}
            frame => {
                if let Some(attempt) = self.take_attempt(channel) {
                    self.advance(now, attempt, channel, frame);
                }
            }
        }
    }

    /// Says that a channel has closed or never opened, for this reason.
    pub fn handle_close(&mut self, now: Duration, channel: ChannelId, cause: &str) {
        match self.line.filter(|(line, _)| *line == channel) {
            // A relay's own gateway goes down with that relay.
            Some((_, true)) if self.client.has_started() => self.lose_line(now, Closure::Lost),
            Some(_) => {
                self.failure = (!self.client.has_started()).then(|| cause.into());
                self.client.disconnect();
            }
            None => self.take_attempt(channel).into_iter().for_each(|it| self.fail(now, it, channel, cause)),
        }
    }

    fn take_attempt(&mut self, channel: ChannelId) -> Option<Attempt> {
        self.attempts.extract_if(.., |attempt| attempt.channel == Some(channel)).next()
    }

    fn fail(&mut self, now: Duration, attempt: Attempt, channel: ChannelId, cause: &str) {
        self.actions.push_back(Action::Close(channel));
        match attempt.retry(now) {
            Some(next) => self.attempts.push(next),
            None => {
                self.failure = Some(cause.into());
                self.client.disconnect();
            }
        }
    }

    fn lose_line(&mut self, now: Duration, closure: Closure) {
        self.actions.extend(self.line.take().map(|(channel, _)| Action::Close(channel)));
        self.is_match_gone = closure == Closure::Over;
        if self.is_match_gone || !self.identity.can_follow {
            self.client.disconnect();
        } else if closure == Closure::HandedOver && self.client.reenter_lobby(now) {
            self.attempts.push(Attempt::new(Goal::FindLobby(now + LOBBY_PATIENCE), now));
        } else {
            self.client.lose_relay(now, closure == Closure::HandedOver);
        }
    }

    /// Takes an attempt a step further with a frame from its channel.
    fn advance(&mut self, now: Duration, mut attempt: Attempt, channel: ChannelId, frame: Frame<'_, Reply>) {
        let is_redirected = matches!(attempt.step, Step::EnterAt(_) | Step::Greeted { is_redirected: true });
        match (frame, &attempt.step) {
            (Frame::Control(Reply::SendCharter), Step::Place) => {
                let charter = self.charter.take().or_else(|| self.client.charter()).unwrap_or_default();
                for piece in pack_all(&charter).iter().chain([&Box::default()]) {
                    self.send(channel, Frame::Message(piece));
                }
                self.attempts.push(attempt);
            }
            (Frame::Control(Reply::Placed(keys)), Step::Place) => {
                if let Some((code, spectator_ticket)) = keys {
                    self.key.clone_from(&code);
                    self.invitation = Some(Invitation { code, spectator_ticket });
                }
                self.actions.push_back(Action::Close(channel));
                self.attempts.push(attempt.go_on(Step::Enter));
            }
            (Frame::Control(Reply::Elsewhere { gateway, ticket }), Step::Enter) => {
                self.key = ticket;
                self.actions.push_back(Action::Close(channel));
                self.attempts.push(attempt.go_on(Step::EnterAt(gateway)));
            }
            (Frame::Control(Reply::Entered { ticket, is_of_hub }), _) => match attempt.goal {
                Goal::Join => {
                    self.identity.can_follow = is_of_hub || is_redirected;
                    if let Ok(client) = Client::new(self.identity.clone(), self.client.config(), now) {
                        self.client = client;
                    }
                    (self.key, self.line) = (ticket, Some((channel, is_redirected)));
                }
                Goal::FindLobby(_) => self.line = Some((channel, is_redirected)),
                Goal::Successor(_) | Goal::Fleet => {
                    self.send(channel, Frame::Message(&self.client.greeting()));
                    attempt.step = Step::Greeted { is_redirected };
                    self.attempts.push(attempt);
                }
            },
            (Frame::Message(message), Step::Greeted { .. }) if self.client.switch_relay(now, message) => {
                // The gateway closes that channel. If this end did, the old relay might hear of that first, and take it for leaving.
                if let Some((old, _)) = self.line.replace((channel, is_redirected)) {
                    self.send(old, Frame::Control(Request::Moved));
                }
                self.give_up_attempts();
            }
            _ => self.fail(now, attempt, channel, "the relay has closed the connection"),
        }
    }

    fn send(&mut self, channel: ChannelId, frame: Frame<'_, Request>) {
        self.actions.push_back(Action::Send(channel, frame.encode()));
    }

    fn give_up_attempts(&mut self) {
        self.actions.extend(self.attempts.drain(..).filter_map(|attempt| attempt.channel).map(Action::Close));
    }

    fn open(&mut self, mut attempt: Attempt) {
        self.channels_made += 1;
        let channel = *attempt.channel.insert(self.channels_made);
        let gateway = if let Step::EnterAt(gateway) = &attempt.step { gateway } else { &self.gateway };
        self.actions.push_back(Action::Open(channel, gateway.clone()));
        let note = (attempt.goal == Goal::Fleet).then(|| self.client.handover_note().into());
        let request = match attempt.step {
            Step::Place => Request::Place { game: G::game_id().name.into(), note },
            _ => attempt.request_to_enter(&self.key),
        };
        self.send(channel, Frame::Control(Request::Hello(VERSION)));
        self.send(channel, Frame::Control(request));
        self.attempts.push(attempt);
    }

    fn follow_moves(&mut self, now: Duration) {
        while self.identity.can_follow
            && let Some(next) = self.client.poll_move(now)
        {
            match next {
                Move::Canvass(_, contact) => {
                    self.attempts.extend(contact.hub_id.map(|id| Attempt::new(Goal::Successor(id), now)))
                }
                Move::AskFleet => self.attempts.push(Attempt::new(Goal::Fleet, now)),
                Move::Withdraw => self.give_up_attempts(),
                // A guest never offers to.
                Move::Stand => {}
            }
        }
    }

    /// The next thing for the transport to do. Unless it `has_room`, the client's messages wait, so that a snapshot does not pile up
    /// in front of the turns.
    pub fn poll_action(&mut self, now: Duration, has_room: bool) -> Option<Action> {
        if self.actions.is_empty() {
            self.plan(now, has_room);
        }
        self.actions.pop_front()
    }

    fn plan(&mut self, now: Duration, has_room: bool) {
        while let Some(datagram) = self.client.poll_transmit(now) {
            self.channel().into_iter().for_each(|line| self.send(line, Frame::Datagram(&datagram)));
        }
        if self.client.ending().is_some() {
            self.give_up_attempts();
            return self.actions.extend(self.line.take().map(|(channel, _)| Action::Close(channel)));
        }
        if let Some(line) = self.channel().filter(|_| has_room)
            && let Some(message) = self.client.poll_message()
        {
            self.send(line, Frame::Message(&message));
        }
        self.follow_moves(now);
        let due = Vec::from_iter(self.attempts.extract_if(.., |it| it.channel.is_none() && it.due <= now));
        due.into_iter().for_each(|attempt| self.open(attempt));
    }

    /// When to call again if nothing comes first. `None` once the client has ended.
    pub fn next_wake(&self) -> Option<Duration> {
        let waiting = self.attempts.iter().filter(|attempt| attempt.channel.is_none()).map(|attempt| attempt.due);
        let moves = self.client.next_move().filter(|_| self.identity.can_follow);
        self.client.next_wake().map(|wake| waiting.chain(moves).fold(wake, Duration::min))
    }
}
