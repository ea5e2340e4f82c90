//! A player of the RTS: a session, and the bot and script that command it.

use std::time::Duration;

use anyhow::Result;

use super::{bot_options::BotOptions, client_options::ClientOptions, output::note, script::Script};
use crate::{
    Line, Session,
    bots::{Entrant, Pilot},
    engine::{Game, Workers, rts::World},
    net::{Client, Phase, sim::Peer},
};

pub struct Seat<L = Client<World>> {
    pub session: Session<World, L>,
    pub script: Script,
    /// Its bot's seed, if that is not the match's.
    pub seed: Option<u64>,
    bot: (Entrant, BotOptions),
    /// It is made once the match is loaded, so that a program starts while the others join.
    pilot: Option<Pilot>,
}

impl<L: Line<World>> Seat<L> {
    pub fn new(line: L, workers: &Workers, bot: Entrant, options: &ClientOptions) -> Self {
        let mut session = Session::new(line, workers);
        session.set_state_budget(options.state_budget());
        Self { session, script: Script::default(), seed: None, bot: (bot, options.bot), pilot: None }
    }

    /// Gives the orders that are due, and runs the next turn if it is ready. Returns whether it was.
    pub fn step(&mut self, now: Duration) -> Result<bool> {
        if let Some(next_turn) = self.session.simulation().map(|simulation| simulation.next_turn()) {
            self.script.book(&mut self.session.client(), next_turn)?;
            self.let_bot_act(now);
        }
        let has_run_turn = self.session.step(now)?;
        let last = self.session.last_turn().zip(self.session.simulation()).filter(|_| has_run_turn);
        if let Some((pilot, (turn, simulation))) = self.pilot.as_mut().zip(last) {
            pilot.observe(turn, simulation);
            self.script.report_refusals(pilot.player(), simulation);
        }
        Ok(has_run_turn)
    }

    fn let_bot_act(&mut self, now: Duration) {
        let client = self.session.client();
        let is_due = client.turn_beginning(now).is_some() && client.phase() == Phase::Playing;
        let (player, delay) = (client.player(), if is_due { client.stats().delay_turns } else { 0 });
        drop(client);
        let (Some(player), Some(setup)) = (player, self.session.setup()) else { return };
        let pilot = self.pilot.get_or_insert_with(|| {
            self.bot.0.pilot(self.bot.1.briefing(setup, player).reseeded(self.seed.unwrap_or(setup.seed)))
        });
        let Some((simulation, line)) = self.session.simulation_and_line().filter(|_| is_due) else { return };
        // Like a person's click, an order that finds no room is simply not given.
        if let Err(reason) = pilot.act(simulation, delay, |command| line.client().submit(now, command).is_ok()) {
            note(format_args!("player {player}, {}, forfeits: {reason}", self.bot.0.name()));
            // It fails only in a match that is closing anyway.
            let _ = line.client().resign(None);
        }
    }

    /// Tells the bot how the match ended, and stops it. Returns why it forfeited, if it did.
    pub fn dismiss_bot(&mut self) -> Option<String> {
        let mut pilot = self.pilot.take()?;
        pilot.finish(self.session.simulation().and_then(|simulation| simulation.state().outcome()));
        pilot.forfeit().map(Into::into)
    }
}

impl Peer for Seat {
    type Game = World;
    type Error = anyhow::Error;

    fn client_mut(&mut self) -> &mut Client<World> {
        self.session.line()
    }

    fn update(&mut self, now: Duration) -> Result<()> {
        while self.step(now)? {}
        Ok(())
    }
}
