//! What a bot is.

use phalanx_engine::{Outcome, wire};
use serde::{Serialize, de::DeserializeOwned};

use crate::{Orders, View};

/// A player of the RTS. It knows only its [`Briefing`](crate::Briefing) and its views, and acts only by commands.
///
/// It is no part of the simulation, so it may use floats, clocks and hash maps. If it draws on nothing but its views and
/// [`Briefing::rng`](crate::Briefing::rng), a seed gives the same match every time.
pub trait Bot: Send {
    /// Decides what to do before a turn. It is called before every turn, unless it has asked to [sleep](Orders::sleep).
    fn act(&mut self, view: &View, orders: &mut Orders);

    /// The match is over. There is no outcome if it reached its turn limit or was broken off.
    fn finish(&mut self, _outcome: Option<Outcome>) {}

    /// What it remembers, for a saved game. A bot that gives nothing starts afresh after a load.
    fn save(&mut self) -> Vec<u8> {
        Vec::new()
    }

    /// Takes back what [`save`](Self::save) gave. An error says why it cannot.
    fn load(&mut self, _saved: &[u8]) -> Result<(), String> {
        Ok(())
    }
}

impl<B: Bot + ?Sized> Bot for Box<B> {
    fn act(&mut self, view: &View, orders: &mut Orders) {
        (**self).act(view, orders);
    }

    fn finish(&mut self, outcome: Option<Outcome>) {
        (**self).finish(outcome);
    }

    fn save(&mut self) -> Vec<u8> {
        (**self).save()
    }

    fn load(&mut self, saved: &[u8]) -> Result<(), String> {
        (**self).load(saved)
    }
}

pub(crate) fn encode(memory: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(memory).expect("a bot's memory is plain data")
}

pub(crate) fn decode<T: DeserializeOwned>(saved: &[u8]) -> Result<T, String> {
    wire::decode(saved).map_err(|_| "it is damaged, or was saved by another bot".into())
}

/// Gives no orders.
#[derive(Clone, Copy, Debug, Default)]
pub struct IdleBot;

impl Bot for IdleBot {
    fn act(&mut self, _: &View, orders: &mut Orders) {
        orders.sleep(u32::MAX);
    }
}
