//! The message lane: the lobby, loading, snapshots, chat and the end.

use std::time::Duration;

use phalanx_engine::{
    Game, MatchSetup, PlayerId, SetupError, Turn, TurnNumber,
    state::StateHash,
    wire::{self, Bytes},
};

use super::{Client, Phase};
use crate::{
    Breach, DropReason, Ending, LobbySeat, MAX_HISTORY_BYTES, MAX_MESSAGE_BYTES, MAX_REQUESTS_PER_SECOND,
    MAX_TEXT_BYTES, Profile, Refusal,
    lobby::choices_in,
    pieces::{PIECE_BYTES, pack},
    protocol::{Cargo, HistoryPage, Message, Request, Start, encode},
};

const MAX_UNREAD_NEWS: usize = 1024;

/// Something that the game must do for the match to go on. The `Session` of the `phalanx` crate does all of them.
#[non_exhaustive]
pub enum Task<G: Game> {
    /// Build the simulation from this setup, then call [`Client::loaded`]. If a player leaves before the start, it comes
    /// again, with other seats.
    Load {
        /// With the players' choices.
        setup: MatchSetup<G::Setup>,
        /// If the match is resumed, the state to restore. It comes from the relay, which is trusted.
        snapshot: Option<Vec<u8>>,
    },
    /// The match is under way. Restore this snapshot, then tell [`Client::restored`] whether it is true.
    Restore {
        /// From another player, who is not to be trusted. It is empty if it did not decompress.
        snapshot: Vec<u8>,
        /// The turn that a true one runs next.
        next_turn: TurnNumber,
        /// The hash of a true one.
        hash: StateHash,
    },
    /// This client has diverged from the referee, or has fallen far behind. Restore this snapshot if it is true, and tell
    /// [`Client::healed`].
    Heal {
        /// From the referee, or else from another player.
        snapshot: Vec<u8>,
        /// The turn that a true one runs next. It can be before or after the client's.
        next_turn: TurnNumber,
        /// The hash of a true one.
        hash: StateHash,
        /// The first turn whose hash was not the referee's, if that is the reason.
        diverged_at: Option<TurnNumber>,
    },
    /// Someone is joining. Give [`Client::share_snapshot`] the confirmed state.
    ShareSnapshot,
    /// For the replay: the next turns from before the snapshot, with their hashes.
    Backfill(Vec<(Turn<G::Command>, StateHash)>),
    /// No more of those will come, because the relay no longer holds the start of the match.
    GiveUpBackfill,
}

/// Something to show the player. None of it is part of the simulation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum News {
    /// A line of chat. It is another person's text, so treat it as such.
    Chat {
        /// The sender's seat, or `None` for a spectator.
        from: Option<PlayerId>,
        /// The sender's name.
        name: String,
        /// What they wrote.
        text: String,
    },
    /// Why a player is gone. The turn on which that counts has a [`Notice`](phalanx_engine::Notice).
    Dropped(PlayerId, DropReason),
    /// This player has no pause left, or is defeated.
    PauseRefused,
}

/// Why a request was not sent.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RequestError {
    /// A text or a choice is too long.
    #[error(transparent)]
    TooLong(#[from] SetupError),
    /// Too many were sent lately.
    #[error("at most {MAX_REQUESTS_PER_SECOND} requests can be sent each second")]
    TooFast,
    /// This client cannot ask for that now.
    #[error("this client cannot ask for that at this point of the match")]
    NotNow,
    /// The player has lost, so the pace of the match is no longer theirs to decide.
    #[error("a defeated player can neither pause the match nor end a pause")]
    Defeated,
}

/// A snapshot on its way out.
pub(super) struct Upload {
    order: u32,
    next_turn: TurnNumber,
    bytes: Vec<u8>,
    sent: usize,
}

impl<G: Game> Client<G> {
    /// Takes a message from the relay.
    pub fn handle_message(&mut self, now: Duration, message: &[u8]) {
        self.channel.last_heard = self.clock.set(now);
        let message = wire::decode(message).ok().filter(|_| message.len() <= MAX_MESSAGE_BYTES);
        if self.ending.is_none()
            && let Err(breach) = message.ok_or(Breach::Malformed).and_then(|message| self.read_message(message))
        {
            self.end(Ending::RelayBreach(breach));
        }
    }

    fn read_message(&mut self, message: Message<'_>) -> Result<(), Breach> {
        let players = self.welcome.as_ref().map(|welcome| usize::from(welcome.terms.players));
        let is_in_lobby = matches!(self.phase, Phase::Lobby | Phase::Loading) && !self.has_started;
        match message {
            Message::OtherProtocol(version) => self.end(Ending::Refused(Refusal::OtherProtocol(version))),
            Message::End(ending) => self.end(ending),
            Message::Welcome(welcome) if players.is_none() => {
                if welcome.terms.check().is_err() || welcome.seat.is_some_and(|seat| seat.0 >= welcome.terms.players) {
                    return Err(Breach::Malformed);
                }
                self.prediction.join(welcome.terms.players, true);
                (self.welcome, self.phase) = (Some(welcome), Phase::Lobby);
            }
            Message::Lobby(seats) if Some(seats.len()) == players => {
                if is_in_lobby && seats.iter().any(Option::is_none) {
                    self.phase = Phase::Lobby;
                }
                self.lobby = seats;
            }
            Message::Load { round, profiles } if Some(profiles.len()) == players && is_in_lobby => {
                self.lobby.resize(profiles.len(), None);
                for (seat, profile) in self.lobby.iter_mut().zip(profiles) {
                    *seat = Some(LobbySeat { profile, round_trip: seat.as_ref().and_then(|seat| seat.round_trip) });
                }
                let seats = choices_in(&self.lobby);
                (self.load_order, self.phase) = (Some((round, seats)), Phase::Loading);
            }
            Message::Piece(Bytes(packed)) if players.is_some() => self.assembler.add(packed),
            Message::Whole(cargo) if players.is_some() => self.unload(cargo)?,
            Message::SnapshotWanted { order } => self.snapshot_order = Some((order, false)),
            Message::HistoryLost if self.backfilled < self.joined_at => {
                (self.backfilled, self.has_started) = (self.joined_at, true);
                self.tasks.push_back(Task::GiveUpBackfill);
            }
            Message::Chat { from, name, text } => {
                self.add_news(News::Chat { from, name: name.into(), text: text.into() })
            }
            Message::Dropped(player, reason) => self.add_news(News::Dropped(player, reason)),
            Message::PauseRefused => self.add_news(News::PauseRefused),
            _ => return Err(Breach::Malformed),
        }
        Ok(())
    }

    fn unload(&mut self, cargo: Cargo) -> Result<(), Breach> {
        let (bytes, terms) = (self.assembler.take(), self.terms().ok_or(Breach::Malformed)?);
        match cargo {
            Cargo::Setup => self.setup = Some(bytes.ok_or(Breach::Malformed)?),
            Cargo::Snapshot { next_turn, agreed: hash } => {
                let is_expected = self.phase == Phase::Loading && self.schedule.is_none() && self.restoring.is_none();
                if !is_expected || next_turn > terms.turn_limit {
                    return Err(Breach::Malformed);
                }
                self.restoring = Some(next_turn);
                self.tasks.push_back(Task::Restore { snapshot: bytes.unwrap_or_default(), next_turn, hash });
            }
            Cargo::Cure { first, has_diverged } => self.take_cure(first, has_diverged, bytes)?,
            Cargo::History => {
                let bytes = bytes.ok_or(Breach::Malformed)?;
                self.backfill_bytes += bytes.len();
                let page =
                    Some(&bytes).filter(|_| self.backfill_bytes <= 2 * MAX_HISTORY_BYTES).ok_or(Breach::TooMuch)?;
                let page: HistoryPage<'_> = wire::decode(page).map_err(|_| Breach::Malformed)?;
                let fits = page.len() <= (self.joined_at - self.backfilled) as usize;
                if !fits || page.is_empty() || !page.iter().all(|(record, _)| record.names_only(terms)) {
                    return Err(Breach::Malformed);
                }
                let turns: Vec<_> = (self.backfilled..)
                    .zip(page)
                    .map(|(turn, (record, hash))| (record.into_turn(turn), hash))
                    .collect();
                (self.backfilled, self.has_started) = (self.backfilled + turns.len() as TurnNumber, true);
                self.tasks.push_back(Task::Backfill(turns));
            }
        }
        Ok(())
    }

    fn add_news(&mut self, news: News) {
        self.news.drain(..(self.news.len() + 1).saturating_sub(MAX_UNREAD_NEWS));
        self.news.push_back(news);
    }

    /// The next thing that the game must do.
    pub fn poll_task(&mut self) -> Option<Task<G>> {
        if let Some(bytes) = self.setup.as_ref().filter(|_| self.ending.is_none() && !self.has_started)
            && let Some((round, seats)) = self.load_order.take()
        {
            let start = Start::decode(bytes).ok().filter(|Start { saved, setup }| {
                Some(setup.terms) == self.terms() && saved.is_none_or(|(turn, _)| turn < setup.terms.turn_limit)
            });
            let Some(Start { saved, mut setup }) = start else {
                self.end(Ending::RelayBreach(Breach::Malformed));
                return None;
            };
            // A resumed match keeps the choices that it began with.
            setup.seats = if saved.is_some() { setup.seats } else { seats };
            let (first_turn, snapshot) = saved.map(|(turn, Bytes(snapshot))| (turn, snapshot.to_vec())).unzip();
            (self.first_turn, self.round) = (first_turn.unwrap_or(0), round);
            self.join_at(self.first_turn);
            return Some(Task::Load { setup, snapshot });
        }
        if let Some((_, is_asked @ false)) = &mut self.snapshot_order {
            *is_asked = true;
            return Some(Task::ShareSnapshot);
        }
        self.tasks.pop_front().or_else(|| self.poll_cure())
    }

    /// The oldest news that has not been read. The newest 1,024 items are kept.
    pub fn poll_news(&mut self) -> Option<News> {
        self.news.pop_front()
    }

    /// Answers [`Task::Load`].
    pub fn loaded(&mut self) {
        self.requests.push_back(encode(&Request::Loaded(self.round)));
    }

    /// Answers [`Task::Restore`]. After a false snapshot the relay asks another player, or else sends every turn
    /// from the start, so the simulation must then be as it was loaded.
    pub fn restored(&mut self, is_true: bool) {
        if let Some(next_turn) = self.restoring.take() {
            self.requests.push_back(encode(&Request::Restored(is_true)));
            if is_true {
                self.join_at(next_turn);
                self.has_started = true;
            }
        }
    }

    fn join_at(&mut self, turn: TurnNumber) {
        (self.joined_at, self.next_turn, self.reported, self.backfilled) = (turn, turn, turn, 0);
        self.prediction.join(self.terms().map_or(0, |terms| terms.players), turn == 0);
    }

    /// Answers [`Task::ShareSnapshot`] with the state after the last turn from [`poll_turn`](Self::poll_turn).
    pub fn share_snapshot(&mut self, bytes: Vec<u8>) {
        if let Some((order, _)) = self.snapshot_order.take() {
            self.upload = Some(Upload { order, next_turn: self.next_turn, bytes, sent: 0 });
        }
    }

    /// Changes this player's name, team, choice or ready flag, in the lobby.
    pub fn set_profile(&mut self, now: Duration, profile: Profile) -> Result<(), RequestError> {
        profile.check()?;
        self.request(now, matches!(self.phase, Phase::Connecting | Phase::Lobby), &Request::Profile(profile))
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
        self.request(now, self.player().is_some() && !self.has_resigned, &Request::Resume)
    }

    fn check_undefeated(&self) -> Result<(), RequestError> {
        if self.player().is_some_and(|player| self.defeated.contains(player)) {
            Err(RequestError::Defeated)
        } else {
            Ok(())
        }
    }

    /// Tells the relay who [is defeated](Game::is_defeated) in the confirmed state. Call it after each turn.
    pub fn report_defeats(&mut self, state: &G) {
        let Some(terms) = self.terms().filter(|_| self.player().is_some()) else { return };
        let defeated = terms.seats().filter(|player| state.is_defeated(*player)).collect();
        // If too many requests have been sent lately, a later turn tries again.
        if defeated != self.defeated && self.request_allowance.take(self.clock.now, 1) {
            self.defeated = defeated;
            self.requests.push_back(encode(&Request::Defeated(defeated)));
        }
    }

    fn request(&mut self, now: Duration, is_allowed: bool, request: &Request<'_>) -> Result<(), RequestError> {
        if !is_allowed || self.ending.is_some() {
            return Err(RequestError::NotNow);
        }
        if !self.request_allowance.take(self.clock.set(now), 1) {
            return Err(RequestError::TooFast);
        }
        self.requests.push_back(encode(request));
        Ok(())
    }

    /// Whether [`poll_message`](Self::poll_message) has something.
    pub fn has_message(&self) -> bool {
        self.ending.is_none() && (!self.requests.is_empty() || self.upload.is_some())
    }

    /// The next message for the relay. Ask only when the transport has room for it.
    pub fn poll_message(&mut self) -> Option<Vec<u8>> {
        if !self.has_message() {
            return None;
        }
        self.requests.pop_front().or_else(|| {
            let mut upload = self.upload.take()?;
            let end = upload.bytes.len().min(upload.sent + PIECE_BYTES);
            let packed = pack(&upload.bytes[std::mem::replace(&mut upload.sent, end)..end]);
            let next_turn = (end == upload.bytes.len()).then_some(upload.next_turn);
            let message = encode(&Request::SnapshotPiece { order: upload.order, packed: Bytes(&packed), next_turn });
            self.upload = next_turn.is_none().then_some(upload);
            Some(message)
        })
    }
}
