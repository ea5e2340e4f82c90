//! Decides when to send a datagram: at once when there is new data, and otherwise at a steady cadence that repeats it.

use phalanx_engine::Rate;

use crate::time::{MILLISECOND, Micros, span_of};

/// Before turn 0 datagrams serve only to measure the link. The first ones come quickly, and still fit a modem's line.
const WARM_UP_GAP: Micros = 50 * MILLISECOND;
const WARM_UP_SENDS: u32 = 60;
const LOBBY_GAP: Micros = 150 * MILLISECOND;
/// After a handover the match stands still until the new link is measured, so those datagrams come faster still.
const HURRIED_GAP: Micros = 8 * MILLISECOND;
const HURRIED_SENDS: u32 = 32;

#[derive(Default)]
pub(crate) struct Pacer {
    /// The length of a turn and the sends in each, once the match is scheduled.
    cadence: Option<(Micros, u8)>,
    last_sent: Option<Micros>,
    has_new_data: bool,
    /// How many sends have followed the last one with new data.
    repeats: u8,
    sends: u32,
    hurried_sends_left: u32,
    /// When the sends so far are paid off. This limits them to 1.4 times the cadence.
    paid_at: Micros,
}

impl Pacer {
    pub fn set_cadence(&mut self, rate: Rate, copies: u8) {
        self.cadence = Some((span_of(1, rate), copies));
    }

    /// Says that there is new data, which should leave as soon as the limit allows.
    pub fn send_soon(&mut self) {
        self.has_new_data = true;
    }

    pub fn hurry(&mut self) {
        self.hurried_sends_left = HURRIED_SENDS;
    }

    pub fn copies(&self) -> u8 {
        self.cadence.map_or(1, |(_, copies)| copies)
    }

    /// The time that it takes to pay off one send.
    fn cost(&self) -> Micros {
        self.cadence.map_or(0, |(turn, copies)| turn * 5 / (7 * Micros::from(copies)))
    }

    pub fn next_send(&self) -> Micros {
        let Some(last_sent) = self.last_sent else { return 0 };
        if self.hurried_sends_left > 0 {
            return last_sent + HURRIED_GAP;
        }
        let Some((turn, copies)) = self.cadence else {
            return last_sent + if self.sends < WARM_UP_SENDS { WARM_UP_GAP } else { LOBBY_GAP };
        };
        if self.has_new_data {
            return last_sent.max(self.paid_at - 4 * self.cost());
        }
        // After the last copy, the next turn's data is due. Waiting a little for it saves a datagram.
        let extra_wait = if self.repeats == copies - 1 { turn / 8 } else { 0 };
        // Repeats leave some credit unspent, so that new data is never kept waiting by them.
        (last_sent + turn / Micros::from(copies) + extra_wait).max(self.paid_at - self.cost())
    }

    pub(super) fn sent(&mut self, now: Micros) {
        self.repeats = if std::mem::take(&mut self.has_new_data) { 0 } else { self.repeats.saturating_add(1) };
        self.paid_at = if self.hurried_sends_left > 0 { now } else { self.paid_at.max(now) + self.cost() };
        self.hurried_sends_left = self.hurried_sends_left.saturating_sub(1);
        self.last_sent = Some(now);
        self.sends = self.sends.saturating_add(1);
    }
}
