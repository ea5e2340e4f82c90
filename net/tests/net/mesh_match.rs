//! A hosted match on the simulated mesh, with a record of every command that a client has accepted.

use std::{cell::RefCell, rc::Rc, time::Duration};

use phalanx_engine::{MatchSetup, Rng, Terms, TurnNumber};
use phalanx_net::{
    Access, ClientConfig, Ending, Phase, Relay, RelayConfig, Succession,
    sim::{Link, Mesh},
};

use crate::{
    harness::seconds,
    player::{Note, Notes, Player, seated, spectator},
};

/// One run of a machine's program.
pub struct Run {
    pub machine: usize,
    pub accepted: Rc<RefCell<Vec<Note>>>,
    /// The player as it was when a restart replaced it.
    pub last_state: Option<Player>,
}

pub struct MeshMatch {
    pub terms: Terms,
    pub mesh: Mesh,
    pub players: Vec<Player>,
    pub is_down: Vec<bool>,
    pub runs: Vec<Run>,
    /// The hash of each turn that any relay has agreed.
    pub agreed: Vec<phalanx_engine::state::StateHash>,
    /// How many of each machine's relay's turns are compared with those.
    compared: Vec<TurnNumber>,
    configs: Vec<ClientConfig>,
    rng: Rng,
}

impl MeshMatch {
    /// Machine 0 hosts, or else three more machines are a fleet. Machines beyond the seats watch.
    pub fn new(
        setup: &MatchSetup<Vec<u8>>,
        config: RelayConfig,
        machines: Vec<(Link, ClientConfig)>,
        succession: Succession,
        seed: u64,
    ) -> Self {
        let mut relay = Relay::new::<Notes>(setup, config, Duration::ZERO).unwrap();
        relay.allow_handover(succession).unwrap();
        let fleet = if succession == Succession::Fleet { 3 } else { 0 };
        if fleet == 0 {
            relay.reserve_seat(&seated(0)).unwrap();
        }
        let (links, configs): (Vec<_>, Vec<_>) = machines.into_iter().unzip();
        let access = |machine| if machine < usize::from(setup.terms.players) { Access::Play } else { Access::Watch };
        let count = links.len();
        let mut game = Self {
            terms: setup.terms,
            mesh: Mesh::new(relay, links.into_iter().enumerate().map(|(machine, link)| (link, access(machine))), seed),
            players: (0..count).map(|_| Player::new(spectator(), Duration::ZERO)).collect(),
            is_down: vec![true; count + fleet],
            runs: Vec::new(),
            agreed: Vec::new(),
            compared: vec![0; count + fleet],
            configs,
            rng: Rng::new(seed),
        };
        if fleet > 0 {
            game.mesh.add_fleet(fleet);
        }
        (0..count).for_each(|machine| game.start(machine));
        game
    }

    pub fn machines(&self) -> usize {
        self.compared.len()
    }

    /// The machines whose relays run the match, the newest term last.
    pub fn hosts(&self) -> Vec<usize> {
        let runs = |relay: &Relay| !relay.is_gathering() && relay.ending() != Some(&Ending::Outvoted);
        let mut hosts = Vec::from_iter((0..self.machines()).filter(|it| self.mesh.relay(*it).is_some_and(runs)));
        hosts.sort_by_key(|machine| self.mesh.relay(*machine).unwrap().term());
        hosts
    }

    /// Starts a machine's program afresh, if it can reach the newest relay.
    pub fn start(&mut self, machine: usize) {
        let Some(&host) = self.hosts().last() else { return };
        let mut identity = if machine < self.terms.players.into() { seated(machine) } else { spectator() };
        identity.left_term = self.players[machine].client.left_term();
        let mut player = Player::new(identity, self.mesh.now());
        player.client.configure(self.configs[machine]).unwrap();
        if host != machine {
            self.stop(machine, false);
        }
        if !self.mesh.start(machine, &mut player.client, host) {
            return;
        }
        let (accepted, run) = (Rc::<RefCell<Vec<Note>>>::default(), self.runs.len() as u8);
        let (log, mut rng, terms) = (accepted.clone(), Rng::new(self.rng.next_u64()), self.terms);
        player.game_loop.script = Some(Box::new(move |client, now, turn| {
            // Equal commands are the hardest to tell from repeated ones.
            let note = vec![run, rng.below(3) as u8];
            let is_due = rng.below(2) == 0 && turn + 4 * terms.rate.per_second() < terms.turn_limit;
            if is_due && client.submit(now, &note).is_ok() {
                log.borrow_mut().push(note);
            }
        }));
        let last_state = std::mem::replace(&mut self.players[machine], player);
        if let Some(run) = self.runs.iter_mut().rfind(|run| run.machine == machine) {
            run.last_state = Some(last_state);
        }
        self.runs.push(Run { machine, accepted, last_state: None });
        self.is_down[machine] = false;
    }

    pub fn stop(&mut self, machine: usize, says_goodbye: bool) {
        self.mesh.stop(machine, says_goodbye);
        self.is_down[machine] = true;
    }

    /// Cuts these machines off from the others, in both directions.
    pub fn partition(&mut self, side: &[usize], span: Duration) {
        for other in (0..self.machines()).filter(|other| !side.contains(other)) {
            for machine in side {
                self.mesh.cut(*machine, other, span);
                self.mesh.cut(other, *machine, span);
            }
        }
    }

    /// It fails as soon as two relays agree on different hashes of one turn, which means that both went on.
    pub fn step(&mut self) {
        self.mesh.step(&mut self.players).unwrap();
        for (machine, compared) in self.compared.iter_mut().enumerate() {
            let Some(relay) = self.mesh.relay(machine) else {
                *compared = 0;
                continue;
            };
            for turn in std::mem::replace(compared, relay.agreed_turns())..relay.agreed_turns() {
                let Some((_, hash)) = relay.agreed_turn::<Notes>(turn) else { continue };
                match self.agreed.get(turn as usize) {
                    Some(agreed) => assert_eq!(*agreed, hash, "machine {machine} has gone on alone at turn {turn}"),
                    None => self.agreed.push(hash),
                }
            }
        }
    }

    pub fn pass(&mut self, span: Duration) {
        let end = self.mesh.now() + span;
        self.run_until(|game| game.mesh.now() >= end);
    }

    #[track_caller]
    pub fn run_until(&mut self, is_done: impl Fn(&Self) -> bool) -> Duration {
        let (start, mut steps) = (self.mesh.now(), 0..3_000_000);
        while !is_done(self) {
            self.step();
            assert!(
                steps.next().is_some() && self.mesh.now() < start + seconds(300),
                "it never happened: {:?}",
                self.endings()
            );
        }
        self.mesh.now() - start
    }

    pub fn endings(&self) -> Vec<Option<&Ending>> {
        self.players.iter().map(|player| player.client.ending()).collect()
    }

    pub fn is_out(&self, machine: usize) -> bool {
        self.is_down[machine] || self.players[machine].client.phase() == Phase::Ended
    }

    pub fn has_completed(&self, machine: usize) -> bool {
        self.players[machine].client.ending() == Some(&Ending::Completed(self.terms.turn_limit, None))
    }

    /// Plays to the end. All who complete the match must have the same whole history, in which each command ran once.
    pub fn finish(&mut self) {
        self.run_until(|game| (0..game.players.len()).all(|machine| game.is_out(machine)));
        let finishers = Vec::from_iter((0..self.players.len()).filter(|machine| self.has_completed(*machine)));
        let Some(witness) =
            finishers.iter().map(|it| &self.players[*it].game_loop).max_by_key(|it| it.history().count())
        else {
            return;
        };
        for machine in &finishers {
            let own = &self.players[*machine].game_loop;
            assert!(
                own.history().rev().zip(witness.history().rev()).all(|(a, b)| a == b),
                "machine {machine} has other turns"
            );
        }
        if witness.history().count() < self.terms.turn_limit as usize {
            return;
        }
        let all = witness.ran();
        for (number, run) in self.runs.iter().enumerate() {
            let ran = Vec::from_iter(all.iter().map(|(.., note)| note.clone()).filter(|note| note[0] == number as u8));
            let accepted = run.accepted.borrow();
            assert!(accepted.starts_with(&ran), "run {number}: a command was lost, repeated or reordered");
            let has_stayed = run.last_state.is_none() && finishers.contains(&run.machine);
            assert!(!has_stayed || ran.len() == accepted.len(), "run {number}: a command never ran");
        }
    }
}
