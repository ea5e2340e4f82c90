//! Bots in a match without a network.

use std::{
    collections::BTreeMap,
    sync::{Mutex, PoisonError},
};

use phalanx_engine::{Game, Moment, Notice, Outcome, PlayerId, Simulation, Turn, state};
use phalanx_net::{COMMAND_OVERHEAD, MAX_TURN_BYTES, MAX_TURN_COMMANDS, SubmitError};

/// Plays a seat of a [`LocalMatch`](super::LocalMatch). It is no part of the simulation, so a replay needs none.
///
/// A closure that takes the state and returns commands is one, and so is a `Pilot` of the RTS.
pub trait LocalBot<G: Game> {
    /// Adds its commands before a turn. They run `delay` turns after that one. An error resigns the seat, and is the reason.
    fn act(&mut self, moment: Moment<'_, G>, delay: u32, commands: &mut Vec<G::Command>) -> Result<(), String>;

    /// Takes note of the turn that `simulation` has just run.
    fn observe(&mut self, _turn: &Turn<G::Command>, _simulation: &Simulation<G>) {}

    /// The match is over. There is no outcome if it has reached its turn limit.
    fn finish(&mut self, _outcome: Option<Outcome>) {}

    /// What it remembers, for a saved game. A bot that remembers nothing gives nothing.
    fn save(&mut self) -> Vec<u8> {
        Vec::new()
    }

    /// Takes back what [`save`](Self::save) gave. An error says why it cannot.
    fn load(&mut self, _saved: &[u8]) -> Result<(), String> {
        Ok(())
    }
}

impl<G: Game, F: FnMut(Moment<'_, G>) -> Vec<G::Command>> LocalBot<G> for F {
    fn act(&mut self, moment: Moment<'_, G>, _: u32, commands: &mut Vec<G::Command>) -> Result<(), String> {
        commands.extend(self(moment));
        Ok(())
    }
}

/// Adds each bot's commands to `turn`, and resigns the seat of one that fails. Returns the reasons of those that did.
pub fn let_bots_act<'a, G: Game, B: LocalBot<G> + ?Sized + 'a>(
    bots: impl IntoIterator<Item = (PlayerId, &'a mut B)>,
    moment: Moment<'_, G>,
    delay: u32,
    turn: &mut Turn<G::Command>,
) -> Vec<(PlayerId, String)> {
    let (mut commands, mut forfeits) = (Vec::new(), Vec::new());
    for (player, bot) in bots {
        let acted = bot.act(moment, delay, &mut commands);
        turn.commands.extend(commands.drain(..).map(|command| (player, command)));
        if let Err(reason) = acted {
            turn.notices.push((player, Notice::Resigned));
            forfeits.push((player, reason));
        }
    }
    forfeits
}

/// The bytes and the number of one seat's commands in a turn.
#[derive(Default)]
pub(super) struct TurnUsage {
    bytes: usize,
    commands: usize,
}

impl TurnUsage {
    /// Counts a command, unless an online match would refuse it.
    pub fn add<G: Game>(&mut self, command: &G::Command) -> Result<(), SubmitError> {
        let encoded = state::encode_command(command).map_err(|error| SubmitError::Encoding(error.to_string()))?;
        let bytes = self.bytes + encoded.len() + COMMAND_OVERHEAD;
        if bytes > MAX_TURN_BYTES || self.commands == MAX_TURN_COMMANDS {
            return Err(SubmitError::TurnFull);
        }
        *self = Self { bytes, commands: self.commands + 1 };
        Ok(())
    }
}

/// Holds a bot to a player's limits, so that none of its commands can spoil the replay or a saved game.
pub(super) struct CheckedBot<B>(pub B);

impl<G: Game, B: LocalBot<G>> LocalBot<G> for CheckedBot<B> {
    fn act(&mut self, moment: Moment<'_, G>, delay: u32, commands: &mut Vec<G::Command>) -> Result<(), String> {
        let (acted, mut usage) = (self.0.act(moment, delay, commands), TurnUsage::default());
        let checked = commands.iter().try_for_each(|command| usage.add::<G>(command));
        commands.truncate(usage.commands);
        acted.and(checked.map_err(|error| error.to_string()))
    }

    fn observe(&mut self, turn: &Turn<G::Command>, simulation: &Simulation<G>) {
        self.0.observe(turn, simulation);
    }

    fn finish(&mut self, outcome: Option<Outcome>) {
        self.0.finish(outcome);
    }

    fn save(&mut self) -> Vec<u8> {
        self.0.save()
    }
}

/// The bots of a match, by seat. The mutex makes the match `Sync` without asking that of each bot.
pub(super) struct SeatedBots<G> {
    seated: Mutex<BTreeMap<PlayerId, Box<dyn LocalBot<G> + Send>>>,
    /// What the bots of a loaded game had saved, until a bot takes each seat again.
    pub saved: BTreeMap<PlayerId, Vec<u8>>,
}

impl<G: Game> SeatedBots<G> {
    pub fn new() -> Self {
        Self { seated: Mutex::default(), saved: BTreeMap::new() }
    }

    pub fn seat(&mut self, seat: PlayerId, bot: Box<dyn LocalBot<G> + Send>) {
        self.saved.remove(&seat);
        self.seated.get_mut().unwrap_or_else(PoisonError::into_inner).insert(seat, bot);
    }

    pub fn save(&self) -> Vec<(PlayerId, Vec<u8>)> {
        let mut seated = self.seated.lock().unwrap_or_else(PoisonError::into_inner);
        let saved = seated.iter_mut().map(|(seat, bot)| (*seat, bot.save())).chain(self.saved.clone());
        saved.filter(|(_, bytes)| !bytes.is_empty()).collect()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (PlayerId, &mut Box<dyn LocalBot<G> + Send>)> {
        self.seated.get_mut().unwrap_or_else(PoisonError::into_inner).iter_mut().map(|(seat, bot)| (*seat, bot))
    }
}
