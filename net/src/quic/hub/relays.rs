//! The relays of a hub's fleet, and which of them gets a match.

use std::collections::BTreeMap;

use super::{
    protocol::{Enlistment, MAX_OFFERS},
    registry::ClientId,
};

pub const MAX_RELAYS: usize = 4096;

pub struct FleetRelay {
    pub enlistment: Enlistment,
    pub matches: u32,
    /// The matches that it has been offered lately, and that may be on their way. Without these, all that leave a dead relay at once
    /// would go to the same one.
    pub offered: u32,
}

impl FleetRelay {
    fn has_room(&self) -> bool {
        self.matches < self.enlistment.capacity
    }

    /// In thousandths.
    fn load(&self) -> u64 {
        1000 * u64::from(self.matches + self.offered) / u64::from(self.enlistment.capacity.max(1))
    }
}

#[derive(Default)]
pub struct Fleet(pub BTreeMap<ClientId, FleetRelay>);

impl Fleet {
    /// The least loaded relay of each region, for a new match. For one that has had a relay, the least loaded of that region, or
    /// else of any.
    pub fn choose(&mut self, game: &str, region: Option<&str>) -> Vec<ClientId> {
        let mut open =
            Vec::from_iter(self.0.iter().filter(|(_, relay)| relay.enlistment.game == game && relay.has_room()));
        open.sort_by_key(|(_, relay)| (region.is_some_and(|region| region != relay.enlistment.region), relay.load()));
        let mut regions = Vec::new();
        let mut is_first = |relay: &FleetRelay| {
            !regions.contains(&relay.enlistment.region) && {
                regions.push(relay.enlistment.region.clone());
                true
            }
        };
        let best = open.into_iter().filter(|(_, relay)| is_first(relay)).map(|(client, _)| *client);
        let chosen = Vec::from_iter(best.take(if region.is_some() { 1 } else { MAX_OFFERS }));
        for client in &chosen {
            self.0.entry(*client).and_modify(|relay| relay.offered = relay.offered.saturating_add(1).min(1 << 20));
        }
        chosen
    }

    pub fn forget_offers(&mut self) {
        self.0.values_mut().for_each(|relay| relay.offered = 0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_match_gets_the_emptiest_relay_of_each_region_and_a_moving_one_stays_in_its_own() {
        let relay = |region: &str, matches| {
            let (game, addresses) = ("chess".into(), Vec::new());
            let enlistment = Enlistment {
                proof: [0; 32],
                game,
                region: region.into(),
                fingerprint: [0; 32],
                addresses,
                capacity: 10,
                gateway: None,
            };
            FleetRelay { enlistment, matches, offered: 0 }
        };
        let mut fleet =
            Fleet((0..).zip([relay("east", 5), relay("east", 3), relay("west", 1), relay("north", 10)]).collect());
        assert_eq!(fleet.choose("chess", None), [2, 1]);
        assert_eq!([0; 3].map(|_| fleet.choose("chess", Some("east"))), [[1], [0], [1]]);
        assert_eq!((fleet.choose("chess", Some("north")), fleet.choose("go", None)), (vec![2], vec![]));
    }
}
