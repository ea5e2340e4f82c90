//! One match after another, as episodes.

use phalanx::{
    bots::Orders,
    engine::{PlayerId, Rng, TurnNumber, rts::NEUTRAL, wire},
};
use pyo3::prelude::*;

use super::{
    agent::{Agent, SavedRows},
    layout::Layout,
};
use crate::{
    errors::invalid,
    game::{Game, Saved},
    setup::Setup,
};

/// What all arenas of an environment share.
pub struct Plan {
    pub setup: Setup,
    /// A seat without a built-in bot is an agent's.
    pub seats: Vec<Option<String>>,
    pub teams: Vec<u8>,
    pub frame_skip: u32,
    pub delay: u32,
    pub shaping: f64,
    pub layout: Layout,
}

impl Plan {
    pub fn agents(&self) -> impl Iterator<Item = PlayerId> {
        self.setup.parts.terms.seats().filter(|seat| self.seats[seat.index()].is_none())
    }
}

/// The match, the generator of later seeds, the hit points at the start, and each agent's rows.
pub type SavedArena = (Saved, Vec<u8>, i64, Vec<SavedRows>);

#[derive(Clone)]
pub struct Arena {
    pub game: Game,
    pub agents: Vec<Agent>,
    seeds: Rng,
    /// Of all units at the start.
    full_hp: i64,
}

/// What a step has brought one agent.
#[derive(Clone, Copy, Default)]
pub struct Score {
    pub reward: f32,
    pub is_terminated: bool,
    pub is_truncated: bool,
    /// 1 for a win and -1 for a loss.
    pub result: i8,
}

impl Arena {
    pub fn start(plan: &Plan, seed: u64) -> PyResult<Self> {
        let game = Game::start(&plan.setup, seed, &plan.seats, plan.delay)?;
        let full_hp = game.direct.world().units().map(|unit| i64::from(unit.hp)).sum();
        let agents = plan.agents().map(|player| Agent::new(&game, player, &plan.layout)).collect();
        Ok(Self { game, agents, seeds: Rng::new(seed), full_hp })
    }

    pub fn restart(&mut self, plan: &Plan) -> PyResult<()> {
        *self = Self::start(plan, self.seeds.next_u64())?;
        Ok(())
    }

    pub fn save(&self) -> PyResult<SavedArena> {
        let seeds = postcard::to_stdvec(&self.seeds).map_err(invalid)?;
        Ok((self.game.save()?, seeds, self.full_hp, self.agents.iter().map(Agent::save).collect()))
    }

    pub fn load(plan: &Plan, ((replay, coming), seeds, full_hp, rows): &SavedArena) -> PyResult<Self> {
        let mut game = Game::load(replay, TurnNumber::MAX, &plan.seats, plan.delay, |_| Ok(()))?;
        game.expect(coming)?;
        let mut agents = Vec::from_iter(plan.agents().map(|player| Agent::new(&game, player, &plan.layout)));
        agents.iter_mut().zip(rows).for_each(|(agent, rows)| agent.restore(rows));
        Ok(Self { game, agents, seeds: wire::decode(seeds).map_err(invalid)?, full_hp: *full_hp })
    }

    /// Whether every player of this one's team is defeated.
    fn is_out(&self, plan: &Plan, player: PlayerId) -> bool {
        let mut team = plan.setup.parts.terms.seats().filter(|it| plan.teams[it.index()] == plan.teams[player.index()]);
        team.all(|seat| self.game.direct.world().player(seat).is_none_or(|it| it.defeated))
    }

    fn is_decided(&self, plan: &Plan) -> bool {
        self.game.direct.outcome().is_some() || self.agents.iter().all(|agent| self.is_out(plan, agent.player()))
    }

    pub fn is_over(&self, plan: &Plan) -> bool {
        self.game.direct.is_over() || self.is_decided(plan)
    }

    /// The hit points of a player's team less those of all others, as a share of all at the start.
    fn lead(&self, plan: &Plan, player: PlayerId) -> f64 {
        if plan.shaping == 0.0 {
            return 0.0;
        }
        let units = self.game.direct.world().units().filter(|unit| unit.player != NEUTRAL);
        let sign = |owner: PlayerId| if plan.teams[owner.index()] == plan.teams[player.index()] { 1 } else { -1 };
        units.map(|unit| sign(unit.player) * i64::from(unit.hp)).sum::<i64>() as f64 / self.full_hp.max(1) as f64
    }

    fn result(&self, plan: &Plan, player: PlayerId) -> i8 {
        match self.game.direct.outcome() {
            Some(outcome) if outcome.winners().any(|winner| winner == player) => 1,
            Some(outcome) => -i8::from(outcome.winner().is_some()),
            None => -i8::from(self.is_out(plan, player)),
        }
    }

    /// `choices` and `scores` have each agent's, in order.
    pub fn step(&mut self, plan: &Plan, choices: &[u16], scores: &mut [Score]) -> PyResult<()> {
        let mut leads = [0.0; phalanx::engine::MAX_PLAYERS as usize];
        for ((agent, choices), lead) in self.agents.iter().zip(choices.chunks(plan.layout.rows)).zip(&mut leads) {
            *lead = self.lead(plan, agent.player());
            let mut orders = Orders::default();
            agent.act(&plan.layout, choices, &mut orders);
            orders.commands().iter().for_each(|command| self.game.direct.submit(agent.player(), command.clone()));
        }
        for _ in 0..plan.frame_skip {
            if !self.game.direct.is_over() {
                self.game.step()?;
            }
        }
        self.agents.iter_mut().for_each(|agent| agent.look(&self.game));
        let (is_terminated, is_over) = (self.is_decided(plan), self.is_over(plan));
        for ((agent, score), before) in self.agents.iter().zip(scores).zip(leads) {
            let result = if is_over { self.result(plan, agent.player()) } else { 0 };
            let reward = f64::from(result) + plan.shaping * (self.lead(plan, agent.player()) - before);
            *score = Score { reward: reward as f32, is_terminated, is_truncated: is_over && !is_terminated, result };
        }
        Ok(())
    }
}
