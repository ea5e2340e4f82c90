//! Begins and ends pauses.

use phalanx_engine::{Notice, PlayerId};

use super::{Relay, RelayEvent, components::timetable::Pause};
use crate::{
    protocol::Message,
    time::{GRACE, micros},
};

impl Relay {
    /// Pauses after the first turn that no client has been sent, if this player may.
    pub(super) fn pause(&mut self, by: PlayerId) {
        if self.scheduler.timetable().is_none_or(|timetable| timetable.pause().is_some()) {
            return;
        }
        let (after, pauses) = (self.log.sealed(), if self.is_defeated(by) { 0 } else { self.config.pauses });
        if after + 1 < self.terms().turn_limit && self.seats[by].use_pause(pauses) {
            self.scheduler.pause(Pause { by, after, ends_at: self.clock.now + micros(self.config.max_pause) });
            self.log.add_notice(after, by, Notice::Paused);
            self.events.push(RelayEvent::Paused(by));
            self.revise_roster();
        } else if let Some(id) = self.seats[by].holder() {
            self.members[id].outgoing.push_news(&Message::PauseRefused);
        }
    }

    pub(super) fn end_pause(&mut self) {
        let resumes_at = self.clock.now + GRACE + self.members.slowest_lead_time();
        if self.scheduler.end_pause(resumes_at) {
            for member in self.members.all_mut() {
                member.channel.pacer.send_soon();
            }
            self.events.push(RelayEvent::Resumed);
        }
    }
}
