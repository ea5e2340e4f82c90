//! One connection to the relay: who it is, which stage it has reached, and the components that hold the rest of its
//! state.

mod feed;
mod lag;
mod link;
mod outgoing;
mod rate_limits;
mod recovery;
mod repeated;
mod reports;

use std::net::SocketAddr;

use feed::TurnFeed;
use lag::LagMeter;
use link::ReportedLink;
use outgoing::OutgoingMessages;
use phalanx_engine::{PlayerId, Rate, TurnNumber};
use rate_limits::RateLimits;
use recovery::Recovery;
pub use repeated::RepeatedInput;
use reports::ReceivedReports;

use super::log::Log;
use crate::{
    Breach, Contact,
    channel::Channel,
    handover::Pledge,
    pieces::pack_all,
    protocol::{Message, Transfer, encode},
    relay::connection::Access,
    time::Micros,
};

/// The stages that a member goes through, in order. One that joins without a snapshot skips two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// The member has yet to say who it is.
    Greeting,
    Lobby,
    Loading,
    Loaded,
    AwaitingSnapshot,
    /// The member is receiving or checking its snapshot.
    Restoring,
    /// The member is sent turns.
    Following,
    /// The member's last message is queued.
    Leaving,
}

pub struct Member {
    access: Access,
    stage: Stage,
    stage_began: Micros,
    seat: Option<PlayerId>,
    name: String,
    plays_from: Option<TurnNumber>,
    pub channel: Channel,
    pub link: ReportedLink,
    pub limits: RateLimits,
    pub outgoing: OutgoingMessages,
    pub feed: TurnFeed,
    pub reports: ReceivedReports,
    pub recovery: Recovery,
    pub lag: LagMeter,
    pub repeated: RepeatedInput,
    /// Where the member would take the match over, and the address that its datagrams come from.
    pub contact: Option<Contact>,
    pub address: Option<SocketAddr>,
    /// Whether it has said that it is at another relay.
    pub has_moved: bool,
    /// The edition of the roster that it was last sent.
    pub roster_edition: u64,
}

impl Member {
    pub fn new(access: Access, rate: Rate, first_turn: TurnNumber, now: Micros) -> Self {
        Self {
            access,
            stage: Stage::Greeting,
            stage_began: now,
            seat: None,
            name: String::new(),
            plays_from: None,
            channel: Channel::default(),
            link: ReportedLink::default(),
            limits: RateLimits::new(rate),
            outgoing: OutgoingMessages::default(),
            feed: TurnFeed::new(first_turn),
            reports: ReceivedReports::new(first_turn),
            recovery: Recovery::default(),
            lag: LagMeter::default(),
            repeated: RepeatedInput::default(),
            contact: None,
            address: None,
            has_moved: false,
            roster_edition: 0,
        }
    }

    pub fn access(&self) -> Access {
        self.access
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn stage(&self) -> Stage {
        self.stage
    }

    pub fn stage_began(&self) -> Micros {
        self.stage_began
    }

    /// The seat that the member holds, even if it is still catching up.
    pub fn seat(&self) -> Option<PlayerId> {
        self.seat
    }

    /// The first turn that can hold this member's commands, once that is decided.
    pub fn plays_from(&self) -> Option<TurnNumber> {
        self.plays_from
    }

    /// The member's seat, once it may give commands.
    pub fn playing_seat(&self) -> Option<PlayerId> {
        self.plays_from.and(self.seat)
    }

    /// Whether the member has been let in and has not been told to go.
    pub fn is_present(&self) -> bool {
        !matches!(self.stage, Stage::Greeting | Stage::Leaving)
    }

    pub fn is_spectator(&self) -> bool {
        self.is_present() && self.seat.is_none()
    }

    pub fn enter(&mut self, stage: Stage, now: Micros) {
        (self.stage, self.stage_began) = (stage, now);
    }

    /// Lets the member into the lobby, as a player or else as a spectator.
    pub fn admit(&mut self, seat: Option<PlayerId>, name: String, now: Micros) {
        (self.seat, self.name) = (seat, name);
        self.channel.last_answered = now;
        self.outgoing.refresh_lobby();
        self.enter(Stage::Lobby, now);
    }

    /// Starts to send the member turns. Any from before its first follow later, as history.
    pub fn follow(&mut self, now: Micros) {
        self.feed.owe_history();
        self.enter(Stage::Following, now);
    }

    /// Goes on with a member that comes from another relay. It reports on the turns from `checked` on.
    pub fn follow_from(&mut self, pledge: &Pledge, checked: TurnNumber, now: Micros) {
        self.feed.go_on(pledge.turns.end, pledge.missing_history.clone());
        self.reports = ReceivedReports::new(checked);
        self.channel.pacer.hurry();
        self.enter(Stage::Following, now);
    }

    pub fn play_from(&mut self, turn: TurnNumber) {
        self.plays_from = Some(turn);
        self.channel.pacer.send_soon();
    }

    /// Frees all that is held for the member, and makes `last` the only message left for it.
    pub fn dismiss(&mut self, last: &Message<'_>, now: Micros) {
        (self.seat, self.plays_from, self.channel) = (None, None, Channel::default());
        self.outgoing.replace_all_with(last);
        self.feed.clear();
        self.recovery.take_snapshot();
        self.enter(Stage::Leaving, now);
    }

    /// Queues a message, unless the member is about to be dropped for leaving too much unread.
    pub fn tell(&mut self, message: &Message<'_>) {
        if !self.has_too_much_unread() {
            self.outgoing.push_message(message);
        }
    }

    /// Whether so much waits for the member that it must be dropped.
    pub fn has_too_much_unread(&self) -> bool {
        self.outgoing.is_full() || self.feed.has_too_many_refusals()
    }

    /// Begins to send the next page of the turns from before the member's snapshot.
    pub fn send_history(&mut self, log: &Log) {
        match self.feed.next_history_page(log) {
            Some(page) => self.outgoing.begin_transfer(Transfer::History, pack_all(&encode(&page)).into()),
            None => self.tell(&Message::HistoryLost),
        }
    }

    /// Since when the member has needed a snapshot, to join or to resync.
    pub fn wants_snapshot_since(&self) -> Option<Micros> {
        match self.stage {
            Stage::AwaitingSnapshot => Some(self.stage_began),
            Stage::Following => self.recovery.wants_resync_since(),
            _ => None,
        }
    }

    /// Whether the member needs a snapshot, and none has been picked for it.
    pub fn lacks_snapshot(&self) -> bool {
        self.wants_snapshot_since().is_some() && self.recovery.snapshot().is_none()
    }

    /// Begins to send the snapshot that was picked for a resync, once no other transfer is under way.
    pub fn send_resync(&mut self, log: &Log) {
        if !self.outgoing.is_transferring()
            && let Some((transfer, pieces)) = self.recovery.begin_resync(self.reports.checked(), log)
        {
            self.outgoing.begin_transfer(transfer, pieces);
        }
    }

    /// Takes the member's answer to a resync. Returns whether it has refused one that was to repair a divergence.
    pub fn finish_resync(&mut self, was_taken: bool, now: Micros) -> Result<bool, Breach> {
        let answer = self.recovery.finish_resync(was_taken, self.feed.next_turn(), now)?;
        if let Some(next_turn) = answer.restarts_at {
            self.reports.restart_from_snapshot(next_turn);
        }
        Ok(answer.has_refused_repair)
    }
}
