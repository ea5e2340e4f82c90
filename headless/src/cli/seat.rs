//! A player of the RTS: a session, and the bot and script that command it.

use std::time::Duration;

use anyhow::Result;
use clap::ValueEnum;
use phalanx::{
    Line, Session,
    bots::RandomBot,
    engine::{Workers, rts::World},
    net::{Client, Phase, SubmitError, sim::Peer},
};

use crate::{client_options::ClientOptions, script::Script};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum BotName {
    /// Gives orders in bursts to random groups of its units
    Random,
    /// Gives no orders
    Idle,
}

impl BotName {
    pub fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
    }
}

pub struct Seat<L = Client<World>> {
    pub session: Session<World, L>,
    pub script: Script,
    /// Its bot's seed, if that is not the match's.
    pub seed: Option<u64>,
    /// The orders a minute of its bot, which is made when the seat first has a say.
    apm: Option<u32>,
    bot: Option<RandomBot>,
}

impl<L: Line<World>> Seat<L> {
    pub fn new(line: L, workers: &Workers, bot: BotName, options: &ClientOptions) -> Self {
        let (mut session, apm) = (Session::new(line, workers), (bot == BotName::Random).then_some(options.apm));
        session.set_state_budget(options.state_budget());
        Self { session, script: Script::default(), seed: None, apm, bot: None }
    }

    /// Gives the orders that are due, and runs the next turn if it is ready. Returns whether it was.
    pub fn step(&mut self, now: Duration) -> Result<bool> {
        if let Some(next_turn) = self.session.simulation().map(|simulation| simulation.next_turn()) {
            self.script.book(&mut self.session.client(), next_turn)?;
            self.let_bot_act(now)?;
        }
        Ok(self.session.step(now)?)
    }

    fn let_bot_act(&mut self, now: Duration) -> Result<()> {
        let client = self.session.client();
        let beginning = client.player().zip(client.turn_beginning(now)).filter(|_| client.phase() == Phase::Playing);
        drop(client);
        let loaded = self.session.setup().zip(self.session.simulation());
        let (Some((player, turn)), Some(apm), Some((setup, simulation))) = (beginning, self.apm, loaded) else {
            return Ok(());
        };
        let bot = match &mut self.bot {
            Some(bot) => bot,
            None => self.bot.insert(
                RandomBot::new(setup, player, apm)?.reseeded(self.seed.unwrap_or(setup.seed)).starting_at(turn),
            ),
        };
        for command in bot.orders(turn, simulation.state()) {
            match self.session.client().submit(now, &command) {
                // Like a person's click, an order that finds no room is simply not given.
                Ok(()) | Err(SubmitError::MatchClosed | SubmitError::BacklogFull) => {}
                Err(error) => return Err(error.into()),
            }
        }
        Ok(())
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
