//! One connection to the relay.

use std::{collections::VecDeque, ops::Range, sync::Arc};

use phalanx_engine::{PlayerId, Rate, TurnNumber};

use super::{Access, allowances::LagMeter, healing::Health, snapshots::Snapshot};
use crate::{
    MAX_COPIES, MAX_REQUESTS_PER_SECOND, Path, REQUEST_BURST,
    bucket::Bucket,
    channel::Channel,
    protocol::{Cargo, Leeway, Message, Report, SeatSet, encode},
    relay::ConnectionId,
    time::{Micros, micros},
};

/// A member is dropped when this many messages, or this many refusals, wait for it.
const MAX_UNREAD_MESSAGES: usize = 1024;
const MAX_UNREAD_REFUSALS: usize = 1 << 20;
/// Others decide how much chat there is, so a slow reader loses the oldest and is not blamed.
const MAX_UNREAD_NEWS: usize = 256;
const DATAGRAM_BURST: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stage {
    Greeting,
    Lobby,
    Loading,
    Loaded,
    AwaitingSnapshot,
    Restoring,
    /// It is sent turns.
    Following,
    /// Its last message is queued.
    Leaving,
}

/// Pieces that are sent as the transport has room for them.
pub(super) struct Transfer {
    pub pieces: Arc<[Box<[u8]>]>,
    pub sent: usize,
    pub cargo: Cargo,
}

pub(super) struct Member {
    pub access: Access,
    pub stage: Stage,
    pub stage_began: Micros,
    pub seat: Option<PlayerId>,
    pub name: String,

    pub channel: Channel,
    /// The way to this client, and the time to allow for it.
    pub down: Option<(Path, Micros)>,
    pub is_busy: bool,
    pub leeway: Leeway,
    pub lag: LagMeter,
    pub datagram_allowance: Bucket,
    /// The datagrams that did not count against the allowance.
    pub free_datagrams: u64,
    pub request_allowance: Bucket,

    pub messages: VecDeque<Vec<u8>>,
    /// It goes out when nothing else is waiting.
    pub news: VecDeque<Vec<u8>>,
    pub has_stale_lobby: bool,
    pub transfer: Option<Transfer>,
    /// The turns from before its snapshot that it has yet to be sent.
    pub history: Range<TurnNumber>,
    pub snapshot: Option<Snapshot>,
    /// The players whose snapshots failed it.
    pub distrusted: Vec<ConnectionId>,
    /// How many more bytes of a snapshot that was given up it may send.
    pub snapshot_credit: usize,

    /// The next turn to send it.
    pub released: TurnNumber,
    /// The turn from which it has its seat.
    pub plays_from: Option<TurnNumber>,
    /// Its reports from turn `checked` on.
    pub reports: VecDeque<Report>,
    pub checked: TurnNumber,
    pub is_finished: bool,
    /// Its state comes from a snapshot, and not from running every turn that the first players ran.
    pub is_from_snapshot: bool,
    /// The seats that it says are defeated.
    pub defeated: SeatSet,
    pub health: Health,
    /// Its commands that the referee has refused, until it is sent their turns.
    pub refusals: VecDeque<(TurnNumber, Box<[u8]>, &'static str)>,
}

impl Member {
    pub fn new(access: Access, rate: Rate, first_turn: TurnNumber, now: Micros) -> Self {
        let datagrams_per_second = 2 * usize::from(MAX_COPIES) * rate.per_second() as usize;
        Self {
            access,
            stage: Stage::Greeting,
            stage_began: now,
            seat: None,
            name: String::new(),
            channel: Channel::default(),
            down: None,
            is_busy: false,
            leeway: Leeway::default(),
            lag: LagMeter::default(),
            datagram_allowance: Bucket::new(DATAGRAM_BURST, datagrams_per_second),
            free_datagrams: 0,
            // Twice what a client allows itself, since an outage bunches its requests.
            request_allowance: Bucket::new(2 * REQUEST_BURST, 2 * MAX_REQUESTS_PER_SECOND),
            messages: VecDeque::new(),
            news: VecDeque::new(),
            has_stale_lobby: false,
            transfer: None,
            history: 0..0,
            snapshot: None,
            distrusted: Vec::new(),
            snapshot_credit: 0,
            released: first_turn,
            plays_from: None,
            reports: VecDeque::new(),
            checked: first_turn,
            is_finished: false,
            is_from_snapshot: false,
            defeated: SeatSet::default(),
            health: Health::default(),
            refusals: VecDeque::new(),
        }
    }

    pub fn enter(&mut self, stage: Stage, now: Micros) {
        (self.stage, self.stage_began) = (stage, now);
    }

    /// It is sent the turns from `released` on, and afterwards those before.
    pub fn follow(&mut self, now: Micros) {
        self.history = 0..self.released;
        self.enter(Stage::Following, now);
    }

    /// Whether it has been let in and has not been told to go.
    pub fn is_present(&self) -> bool {
        !matches!(self.stage, Stage::Greeting | Stage::Leaving)
    }

    pub fn is_spectator(&self) -> bool {
        self.is_present() && self.seat.is_none()
    }

    pub fn tell(&mut self, message: &Message<'_>) {
        if !self.is_clogged() {
            self.messages.push_back(encode(message));
        }
    }

    pub fn pass_on(&mut self, news: &Message<'_>) {
        self.news.drain(..(self.news.len() + 1).saturating_sub(MAX_UNREAD_NEWS));
        self.news.push_back(encode(news));
    }

    pub fn is_clogged(&self) -> bool {
        self.messages.len() >= MAX_UNREAD_MESSAGES || self.refusals.len() > MAX_UNREAD_REFUSALS
    }

    /// Makes `last` the only message left.
    pub fn dismiss(&mut self, last: &Message<'_>, now: Micros) {
        (self.transfer, self.snapshot, self.history, self.has_stale_lobby) = (None, None, 0..0, false);
        (self.seat, self.plays_from, self.channel) = (None, None, Channel::default());
        (self.messages, self.news) = ([encode(last)].into(), VecDeque::new());
        self.refusals = VecDeque::new();
        self.enter(Stage::Leaving, now);
    }

    /// The turn that its next report is about.
    pub fn reported(&self) -> TurnNumber {
        self.checked + self.reports.len() as TurnNumber
    }

    pub fn lead_time(&self) -> Micros {
        self.down.map_or(0, |(_, lead_time)| lead_time.max(0))
    }

    /// A client sets its clock so that both directions seem equally long.
    pub fn round_trip(&self) -> Option<Micros> {
        self.down.map(|(path, _)| 2 * path.skewed_latency().max(0))
    }

    /// The longest that its datagrams take, as it says, but no more than the relay's own timing bears out.
    pub fn one_way(&self) -> Micros {
        let claimed = self.down.map_or(0, |(path, _)| path.skewed_latency() + micros(path.jitter()));
        claimed.min(self.channel.timed_round_trip.unwrap_or(0) / 2).max(0)
    }

    /// The bytes of the turn streams that have got through, in both directions.
    pub fn progress(&self) -> u64 {
        self.channel.turns_in.received() + self.channel.turns_out.acknowledged()
    }
}
