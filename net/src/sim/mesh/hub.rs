//! What a hub does for a [`Mesh`]: it decides ties, or names the next relay of a fleet.

use std::{ops::Range, time::Duration};

use phalanx_engine::Game;

use super::{Link, Machine, Mesh};
use crate::{Access, Client, Relay};

/// A successor that nobody canvasses for this long is stopped.
const EMPTY_SUCCESSOR: Duration = Duration::from_secs(20);

pub struct Fleet {
    machines: Range<usize>,
    /// The machine to which the hub sends players.
    holder: usize,
    /// When a player was last connected to that.
    used_at: Duration,
}

impl Mesh {
    /// Adds an [arbiter](Relay::use_arbiter), as a hub is.
    pub fn add_arbiter(&mut self) {
        self.arbiter = Some((0, 0));
        self.machines.iter_mut().filter_map(|machine| machine.relay.as_mut()).for_each(Relay::use_arbiter);
    }

    /// Adds this many machines that have no peer, after the others, and moves machine 0's relay to the first of them. Whenever the
    /// hub cannot reach the match's relay, it gives the match to another of them. One that was stopped is ready again at once.
    pub fn add_fleet(&mut self, count: usize) {
        let (first, mut relay) = (self.machines.len(), self.machines[0].relay.take());
        self.machines.extend((0..count).map(|_| Machine::new(Link::local(), Access::Watch, relay.take())));
        self.fleet = Some(Fleet { machines: first..first + count, holder: first, used_at: self.now });
    }

    fn answers_hub(&self, machine: usize) -> bool {
        self.relay(machine).is_some_and(|it| it.ending().is_none()) && self.can_reach(machine, Self::ARBITER)
    }

    /// Gives a relay the term that it has begun or that it wants, unless another relay has it or still answers.
    pub(super) fn arbitrate(&mut self, machine: usize) {
        let relay = self.relay(machine).filter(|_| self.can_reach(machine, Self::ARBITER));
        let Some((relay, (granted, holder))) = relay.zip(self.arbiter) else { return };
        let Some(term) = relay.wanted_term().or((!relay.is_gathering()).then(|| relay.term())) else { return };
        let has_won = if holder == machine { term >= granted } else { term > granted && !self.answers_hub(holder) };
        self.arbiter = Some(if has_won { (term, machine) } else { (granted, holder) });
        if let Some(relay) = self.relay_mut(machine).filter(|_| has_won || term <= granted) {
            relay.take_verdict(has_won);
        }
    }

    /// Sends a client that canvasses nobody to the relay that the hub names. That gets the client's charter if it is new.
    pub(super) fn ask_fleet<G: Game>(&mut self, machine: usize, client: &Client<G>) {
        let Machine { asks_fleet, canvassed, .. } = &self.machines[machine];
        let may_ask = *asks_fleet && canvassed.values().all(Option::is_none) && self.can_reach(machine, Self::ARBITER);
        let Some(mut fleet) = self.fleet.take_if(|_| may_ask) else { return };
        let is_spare = |it: &usize| {
            self.relay(*it).is_none() && self.can_reach(*it, Self::ARBITER) && self.can_reach(*it, machine)
        };
        if !self.answers_hub(fleet.holder)
            && let Some(spare) = fleet.machines.clone().find(is_spare)
            && let Some(relay) = client.charter().and_then(|it| Relay::from_charter::<G>(&it, self.now).ok())
        {
            (self.machines[spare].relay, fleet.holder, fleet.used_at) = (Some(relay), spare, self.now);
        }
        self.machines[machine].canvassed = [(fleet.holder, None)].into();
        self.fleet = Some(fleet);
    }

    /// Returns when each of the fleet's relays next needs a call.
    pub(super) fn run_fleet(&mut self) -> impl Iterator<Item = Duration> {
        let machines = self.fleet.as_ref().map_or(0..0, |fleet| fleet.machines.clone());
        for machine in machines.clone() {
            self.run_relay(machine);
        }
        if let Some(Fleet { holder, used_at, .. }) = &mut self.fleet {
            let is_used = self.machines.iter().any(|it| it.canvassed.get(holder).is_some_and(Option::is_some));
            if is_used || !self.machines[*holder].relay.as_ref().is_some_and(Relay::is_gathering) {
                *used_at = self.now;
            } else if self.now - *used_at > EMPTY_SUCCESSOR {
                let holder = *holder;
                self.stop_relay(holder, true);
            }
        }
        machines.filter_map(|machine| self.relay(machine)?.next_wake())
    }
}
