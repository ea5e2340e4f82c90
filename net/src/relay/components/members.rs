//! All the connections to a relay, in the order in which they were made.

use std::{
    collections::BTreeMap,
    ops::{Index, IndexMut},
};

use phalanx_engine::{Rate, TurnNumber};

use super::{
    log::Log,
    member::{Member, Stage},
};
use crate::{
    relay::connection::{Access, ConnectionId},
    time::Micros,
};

/// The most connections of each [`Access`] that have yet to say who they are, or to hear that they must go.
const MAX_UNADMITTED: usize = 64;

/// Indexing panics on a connection that has been removed.
#[derive(Default)]
pub struct Members {
    by_id: BTreeMap<ConnectionId, Member>,
    connections_made: u64,
}

impl Members {
    /// Adds a member, unless too many have yet to say who they are.
    pub fn connect(&mut self, access: Access, rate: Rate, first_turn: TurnNumber, now: Micros) -> Option<ConnectionId> {
        if self.all().filter(|member| member.access() == access && !member.is_present()).count() >= MAX_UNADMITTED {
            return None;
        }
        self.connections_made += 1;
        let id = ConnectionId(self.connections_made);
        self.by_id.insert(id, Member::new(access, rate, first_turn, now));
        Some(id)
    }

    pub fn has_had_any(&self) -> bool {
        self.connections_made > 0
    }

    pub fn remove(&mut self, id: ConnectionId) {
        self.by_id.remove(&id);
    }

    /// Removes those that have been greeting or leaving since this moment or longer.
    pub fn forget_unadmitted(&mut self, since: Micros) {
        self.by_id.retain(|_, member| member.is_present() || member.stage_began() > since);
    }

    pub fn get(&self, id: ConnectionId) -> Option<&Member> {
        self.by_id.get(&id)
    }

    pub fn get_mut(&mut self, id: ConnectionId) -> Option<&mut Member> {
        self.by_id.get_mut(&id)
    }

    pub fn is_present(&self, id: ConnectionId) -> bool {
        self.get(id).is_some_and(Member::is_present)
    }

    pub fn all(&self) -> impl Iterator<Item = &Member> + Clone {
        self.by_id.values()
    }

    pub fn all_mut(&mut self) -> impl Iterator<Item = &mut Member> {
        self.by_id.values_mut()
    }

    /// The members that have been let in and not told to go.
    pub fn present(&self) -> impl Iterator<Item = (ConnectionId, &Member)> {
        self.by_id.iter().filter(|(_, member)| member.is_present()).map(|(id, member)| (*id, member))
    }

    pub fn present_mut(&mut self) -> impl Iterator<Item = &mut Member> {
        self.all_mut().filter(|member| member.is_present())
    }

    pub fn in_stage_mut(&mut self, stage: Stage) -> impl Iterator<Item = &mut Member> {
        self.all_mut().filter(move |member| member.stage() == stage)
    }

    pub fn ids_where(&self, is_wanted: impl Fn(&Member) -> bool) -> Vec<ConnectionId> {
        self.by_id.iter().filter(|(_, member)| is_wanted(member)).map(|(id, _)| *id).collect()
    }

    /// The time to allow for a datagram to reach the player who is hardest to reach.
    pub fn slowest_lead_time(&self) -> Micros {
        self.all()
            .filter(|member| member.plays_from().is_some())
            .map(|member| member.link.lead_time())
            .max()
            .unwrap_or(0)
    }

    /// Checks everyone's hashes against the agreed ones. Returns each member that differs, with the turn.
    pub fn check_hashes(&mut self, log: &Log) -> Vec<(ConnectionId, TurnNumber)> {
        let present = self.by_id.iter_mut().filter(|(_, member)| member.is_present());
        present.filter_map(|(id, member)| Some((*id, member.reports.check(log).err()?))).collect()
    }
}

impl Index<ConnectionId> for Members {
    type Output = Member;

    fn index(&self, id: ConnectionId) -> &Member {
        &self.by_id[&id]
    }
}

impl IndexMut<ConnectionId> for Members {
    fn index_mut(&mut self, id: ConnectionId) -> &mut Member {
        self.get_mut(id).expect("the connection was looked up")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn silent_spectators_cannot_keep_players_out_and_are_forgotten() {
        let mut members = Members::default();
        let connected = std::iter::from_fn(|| members.connect(Access::Watch, Rate::default(), 0, 0)).count();
        assert_eq!(connected, MAX_UNADMITTED);
        let player = members.connect(Access::Play, Rate::default(), 0, 0).unwrap();
        members[player].admit(None, String::new(), 0);
        members.forget_unadmitted(0);
        assert_eq!(members.ids_where(|_| true), [player]);
    }
}
