//! One environment of a batch: it plays one match after another as episodes, and computes the rewards.

use phalanx::{
    bots::Orders,
    engine::{PlayerId, Rng, TurnNumber, wire},
};
use pyo3::prelude::*;

use super::{
    action_rules::give_orders,
    agent::{Agent, SavedRows},
    layout::Layout,
};
use crate::{
    errors::invalid,
    recorded_match::{RecordedMatch, SavedMatch},
    setup::Setup,
};

/// The settings that all environments of a batch share.
pub struct EnvConfig {
    pub setup: Setup,
    /// A seat without a built-in bot is an agent's.
    pub seats: Vec<Option<String>>,
    pub teams: Vec<u8>,
    pub frame_skip: u32,
    pub delay: u32,
    pub shaping: f64,
    pub layout: Layout,
}

impl EnvConfig {
    pub fn agents(&self) -> impl Iterator<Item = PlayerId> {
        self.setup.parts.terms.seats().filter(|seat| self.seats[seat.index()].is_none())
    }
}

/// An environment in a pickle: the match, the generator of later seeds, the hit points at the start, and each agent's
/// rows.
pub type SavedEnvironment = (SavedMatch, Vec<u8>, i64, Vec<SavedRows>);

#[derive(Clone)]
pub struct Environment {
    pub game: RecordedMatch,
    pub agents: Vec<Agent>,
    /// Generates the seeds of later episodes.
    seeds: Rng,
    /// The hit points of all units at the start.
    starting_hp: i64,
}

/// One agent's reward for a step, and whether the step ended its episode.
#[derive(Clone, Copy, Default)]
pub struct StepResult {
    pub reward: f32,
    pub is_terminated: bool,
    pub is_truncated: bool,
    /// 1 for a win and -1 for a loss.
    pub result: i8,
}

impl Environment {
    pub fn start(config: &EnvConfig, seed: u64) -> PyResult<Self> {
        let game = RecordedMatch::start(&config.setup, seed, &config.seats, config.delay)?;
        let starting_hp = game.direct.world().units().map(|unit| i64::from(unit.hp)).sum();
        let agents = config.agents().map(|player| Agent::new(&game, player, &config.layout)).collect();
        Ok(Self { game, agents, seeds: Rng::new(seed), starting_hp })
    }

    pub fn restart(&mut self, config: &EnvConfig) -> PyResult<()> {
        *self = Self::start(config, self.seeds.next_u64())?;
        Ok(())
    }

    pub fn save(&self) -> PyResult<SavedEnvironment> {
        let seeds = postcard::to_stdvec(&self.seeds).map_err(invalid)?;
        Ok((self.game.save()?, seeds, self.starting_hp, self.agents.iter().map(Agent::save).collect()))
    }

    pub fn load(config: &EnvConfig, ((replay, coming), seeds, starting_hp, rows): &SavedEnvironment) -> PyResult<Self> {
        let mut game = RecordedMatch::load(replay, TurnNumber::MAX, &config.seats, config.delay, |_| Ok(()))?;
        game.reschedule(coming)?;
        let mut agents = Vec::from_iter(config.agents().map(|player| Agent::new(&game, player, &config.layout)));
        for (agent, rows) in agents.iter_mut().zip(rows) {
            agent.restore(rows);
        }
        Ok(Self { game, agents, seeds: wire::decode(seeds).map_err(invalid)?, starting_hp: *starting_hp })
    }

    /// Whether every player on the team of `player` is defeated.
    fn is_out(&self, config: &EnvConfig, player: PlayerId) -> bool {
        let mut team =
            config.setup.parts.terms.seats().filter(|it| config.teams[it.index()] == config.teams[player.index()]);
        team.all(|seat| self.game.direct.world().player(seat).is_none_or(|it| it.defeated))
    }

    fn is_decided(&self, config: &EnvConfig) -> bool {
        self.game.direct.outcome().is_some() || self.agents.iter().all(|agent| self.is_out(config, agent.player()))
    }

    pub fn is_over(&self, config: &EnvConfig) -> bool {
        self.game.direct.is_over() || self.is_decided(config)
    }

    /// The hit points of a player's team less those of the other teams, as a share of all at the start.
    fn lead(&self, config: &EnvConfig, player: PlayerId) -> f64 {
        if config.shaping == 0.0 {
            return 0.0;
        }
        let units = self.game.direct.world().units().filter(|unit| unit.player.index() < config.teams.len());
        let sign = |owner: PlayerId| if config.teams[owner.index()] == config.teams[player.index()] { 1 } else { -1 };
        units.map(|unit| sign(unit.player) * i64::from(unit.hp)).sum::<i64>() as f64 / self.starting_hp.max(1) as f64
    }

    fn result(&self, config: &EnvConfig, player: PlayerId) -> i8 {
        match self.game.direct.outcome() {
            Some(outcome) if outcome.winners().any(|winner| winner == player) => 1,
            Some(outcome) => -i8::from(outcome.winner().is_some()),
            None => -i8::from(self.is_out(config, player)),
        }
    }

    /// Gives the agents' orders, and runs the turns of one step. `choices` and `scores` are in the order of the agents.
    pub fn step(&mut self, config: &EnvConfig, choices: &[u16], scores: &mut [StepResult]) -> PyResult<()> {
        let mut leads = [0.0; phalanx::engine::MAX_PLAYERS as usize];
        for ((agent, choices), lead) in self.agents.iter().zip(choices.chunks(config.layout.rows)).zip(&mut leads) {
            *lead = self.lead(config, agent.player());
            let mut orders = Orders::default();
            give_orders(agent, &config.layout, choices, &mut orders);
            for command in orders.commands() {
                self.game.direct.submit(agent.player(), command.clone());
            }
        }
        for _ in 0..config.frame_skip {
            if !self.game.direct.is_over() {
                self.game.step()?;
            }
        }
        for agent in &mut self.agents {
            agent.refresh(&self.game, &config.layout);
        }
        let (is_terminated, is_over) = (self.is_decided(config), self.is_over(config));
        for ((agent, score), before) in self.agents.iter().zip(scores).zip(leads) {
            let result = if is_over { self.result(config, agent.player()) } else { 0 };
            let reward = f64::from(result) + config.shaping * (self.lead(config, agent.player()) - before);
            *score =
                StepResult { reward: reward as f32, is_terminated, is_truncated: is_over && !is_terminated, result };
        }
        Ok(())
    }
}
