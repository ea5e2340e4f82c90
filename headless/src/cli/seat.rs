//! A player of the RTS: a session, and the bot and script that command it.

use std::time::Duration;

use anyhow::Result;
use clap::ValueEnum;
use phalanx::{
    Session,
    bots::RandomBot,
    engine::{
        MatchSetup, PlayerId,
        rts::{Command, Setup, World},
    },
    net::{Client, SubmitError, sim::Peer},
};

use crate::script::Script;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum BotName {
    /// Gives orders in bursts to random groups of its units
    Random,
    /// Gives no orders
    Idle,
}

impl BotName {
    pub fn make(self, setup: &MatchSetup<Setup>, player: PlayerId, apm: u32) -> Result<Option<RandomBot>> {
        let bot = RandomBot::new(setup, player, apm)?;
        Ok((self == Self::Random).then_some(bot))
    }

    pub fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
    }
}

pub struct Seat {
    pub session: Session<World>,
    pub bot: Option<RandomBot>,
    pub script: Script,
}

impl Peer for Seat {
    type Command = Command;
    type Error = anyhow::Error;

    fn client_mut(&mut self) -> &mut Client<Command> {
        self.session.client_mut()
    }

    fn update(&mut self, now: Duration) -> Result<()> {
        loop {
            let next_turn = self.session.simulation().next_turn();
            self.script.book(self.session.client_mut(), next_turn)?;
            if let Some((bot, turn)) = self.bot.as_mut().zip(self.session.client().turn_beginning(now)) {
                for command in bot.orders(turn, self.session.simulation().state()) {
                    match self.session.client_mut().submit(now, &command) {
                        Ok(()) | Err(SubmitError::MatchClosed) => {}
                        Err(error) => return Err(error.into()),
                    }
                }
            }
            if !self.session.step(now)? {
                return Ok(());
            }
        }
    }
}
