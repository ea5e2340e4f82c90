//! Reads the relay's reliable messages and writes the client's: the lobby, loading, chat, pauses and the end.

use std::time::Duration;

use phalanx_engine::{
    Game, SetupError,
    wire::{self, Bytes},
};

use super::{Client, News, Phase, RequestError, Task};
use crate::{
    Breach, Ending, JoinRefusal, MAX_MESSAGE_BYTES, MAX_TEXT_BYTES, Profile,
    protocol::{Message, Request, Transfer},
};

impl<G: Game> Client<G> {
    /// Takes a message from the relay.
    pub fn handle_message(&mut self, now: Duration, message: &[u8]) {
        self.channel.last_heard = self.clock.set(now);
        let message = wire::decode(message).ok().filter(|_| message.len() <= MAX_MESSAGE_BYTES);
        if self.ending().is_none()
            && let Err(breach) = message.ok_or(Breach::Malformed).and_then(|message| self.read_message(message))
        {
            self.progress.end(Ending::RelayBreach(breach));
        }
    }

    fn read_message(&mut self, message: Message<'_>) -> Result<(), Breach> {
        if self.search.is_pledged() {
            return self.read_from_successor(message);
        }
        let is_welcomed = self.lobby.welcome().is_some();
        match message {
            Message::OtherProtocol(version) => self.progress.end(Ending::Refused(JoinRefusal::OtherProtocol(version))),
            Message::End(ending) => self.progress.end(ending),
            Message::Welcome(welcome) => {
                let players = welcome.terms.players;
                self.lobby.enter(welcome)?;
                self.prediction.join(players, true);
                self.progress.enter_lobby();
            }
            Message::Lobby(seats) => {
                self.lobby.set_seats(seats)?;
                if self.progress.is_before_start() && self.lobby.seats().iter().any(Option::is_none) {
                    self.progress.enter_lobby();
                }
            }
            Message::Load { round, profiles } if self.progress.is_before_start() => {
                self.lobby.order_load(round, profiles)?;
                self.progress.begin_loading();
            }
            Message::Piece(Bytes(packed)) if is_welcomed => self.downloads.add_piece(packed),
            Message::TransferEnd(transfer) if is_welcomed => self.finish_transfer(transfer)?,
            Message::SnapshotWanted { order } => self.requests.note_snapshot_order(order),
            Message::HistoryLost => {
                self.downloads.give_up_history()?;
                self.progress.start();
                self.inbox.add_task(Task::GiveUpBackfill);
            }
            Message::Chat { from, name, text } => {
                self.inbox.add_news(News::Chat { from, name: name.into(), text: text.into() })
            }
            Message::Dropped(player, reason) => self.inbox.add_news(News::Dropped(player, reason)),
            Message::PauseRefused => self.inbox.add_news(News::PauseRefused),
            Message::MayMove if self.archive.is_none() && self.phase() == Phase::Lobby => {
                self.archive = Some(Default::default());
                self.send_contact();
            }
            Message::Roster(roster) => self.take_roster(roster)?,
            _ => return Err(Breach::Malformed),
        }
        Ok(())
    }

    /// Acts on the pieces that have arrived since the last transfer ended.
    fn finish_transfer(&mut self, transfer: Transfer) -> Result<(), Breach> {
        let (bytes, terms) = (self.downloads.take_assembled(), self.terms().ok_or(Breach::Malformed)?);
        match transfer {
            Transfer::Setup => self.lobby.set_setup(bytes.ok_or(Breach::Malformed)?),
            Transfer::Snapshot { next_turn, agreed: hash } => {
                let is_expected = self.progress.is_loading() && self.timing.schedule().is_none();
                if !is_expected || next_turn > terms.turn_limit {
                    return Err(Breach::Malformed);
                }
                self.downloads.begin_restoring(next_turn)?;
                self.inbox.add_task(Task::Restore { snapshot: bytes.unwrap_or_default(), next_turn, hash });
            }
            Transfer::Resync { first, has_diverged } => self.receive_resync(first, has_diverged, bytes)?,
            Transfer::History => {
                let turns =
                    self.downloads.read_history(&bytes.ok_or(Breach::Malformed)?, terms, self.archive.as_mut())?;
                self.progress.start();
                self.inbox.add_task(Task::Backfill(turns));
            }
        }
        Ok(())
    }

    /// The next thing that the game must do.
    pub fn poll_task(&mut self) -> Option<Task<G>> {
        if self.ending().is_none() && !self.has_started() {
            match self.lobby.take_load_task() {
                Ok(None) => {}
                Ok(Some(task)) => {
                    self.join_at(self.lobby.first_turn());
                    return Some(task);
                }
                Err(breach) => {
                    self.progress.end(Ending::RelayBreach(breach));
                    return None;
                }
            }
        }
        if self.requests.take_snapshot_order() {
            return Some(Task::ShareSnapshot);
        }
        self.inbox.take_task().or_else(|| self.poll_resync())
    }

    /// The oldest news that has not been read. The newest 1,024 items are kept.
    pub fn poll_news(&mut self) -> Option<News> {
        self.inbox.take_news()
    }

    /// Answers [`Task::Load`].
    pub fn loaded(&mut self) {
        self.requests.push(&Request::Loaded(self.lobby.round()));
    }

    /// Changes this player's name, team, choice or ready flag, in the lobby.
    pub fn set_profile(&mut self, now: Duration, profile: Profile) -> Result<(), RequestError> {
        profile.check()?;
        self.request(now, self.progress.may_change_profile(), &Request::Profile(profile.clone()))?;
        self.identity.profile = profile;
        Ok(())
    }

    /// Says something to everyone, the sender included. Only spectators hear a spectator.
    pub fn chat(&mut self, now: Duration, text: &str) -> Result<(), RequestError> {
        if text.len() > MAX_TEXT_BYTES {
            return Err(SetupError::new(format!("a line of chat can have at most {MAX_TEXT_BYTES} bytes")).into());
        }
        self.request(now, true, &Request::Chat(text))
    }

    /// Asks for a pause. The relay grants it if the player has one left.
    pub fn pause(&mut self, now: Duration) -> Result<(), RequestError> {
        self.check_undefeated()?;
        self.request(now, self.phase() == Phase::Playing, &Request::Pause)
    }

    /// Ends a pause, whoever asked for it.
    pub fn resume(&mut self, now: Duration) -> Result<(), RequestError> {
        self.check_undefeated()?;
        self.request(now, self.player().is_some() && !self.progress.has_resigned(), &Request::Resume)
    }

    fn check_undefeated(&self) -> Result<(), RequestError> {
        if self.player().is_some_and(|player| self.requests.has_reported_defeat_of(player)) {
            Err(RequestError::Defeated)
        } else {
            Ok(())
        }
    }

    /// Tells the relay who [is defeated](Game::is_defeated) in the confirmed state. Call it after each turn.
    pub fn report_defeats(&mut self, state: &G) {
        let Some(terms) = self.terms().filter(|_| self.player().is_some() && !self.search.is_pledged()) else { return };
        let defeated = terms.seats().filter(|player| state.is_defeated(*player)).collect();
        self.requests.report_defeats(self.clock.now, defeated);
    }

    fn request(&mut self, now: Duration, is_allowed: bool, request: &Request<'_>) -> Result<(), RequestError> {
        if !is_allowed || self.ending().is_some() || self.search.is_pledged() {
            return Err(RequestError::NotNow);
        }
        self.requests.push_limited(self.clock.set(now), request)
    }

    /// Whether [`poll_message`](Self::poll_message) has something.
    pub fn has_message(&self) -> bool {
        self.ending().is_none() && !self.requests.is_empty()
    }

    /// The next message for the relay. Ask only when the transport has room for it.
    pub fn poll_message(&mut self) -> Option<Vec<u8>> {
        if !self.has_message() {
            return None;
        }
        self.requests.pop()
    }
}
