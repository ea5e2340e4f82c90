use std::{collections::VecDeque, sync::Arc};

use phalanx_engine::{
    Game, MatchId, MatchSetup, Notice, Outcome, PlayerId, Simulation, SimulationError, Turn, TurnNumber, Workers,
    rewind::SPARE_TURNS,
};
use phalanx_rts::{Command, Setup, World};

use crate::bots::{Bot, Briefing, Pilot, View};

/// An RTS match without a network, for search and training. It plays to the same hashes as any other.
///
/// ```
/// use phalanx::DirectMatch;
/// use phalanx::engine::{MatchSetup, PlayerId, Workers, rts::{Command, Map, Order, Rules, Setup, World}};
///
/// let setup = MatchSetup::new::<World>(2, Setup::skirmish(Map::generate(96, 0)?, Rules::built_in(), 2)?);
/// let mut game = DirectMatch::start(&setup, &Workers::single())?;
/// let (start, mut twin) = (game.checkpoint(), game.clone());
///
/// game.submit(PlayerId(0), Command::new("0".parse()?, Order::Train(setup.game.rules.find("worker")?)));
/// game.step()?;
/// assert_eq!(game.view(PlayerId(0)).player.stock[0], 50);
///
/// game.restore(&start)?;
/// game.step()?;
/// twin.step()?;
/// assert_eq!(game.simulation().hash(), twin.simulation().hash());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct DirectMatch {
    setup: Arc<MatchSetup<Setup>>,
    simulation: Simulation<World>,
    delay: u32,
    /// The turns from the next on, as far as any has a command or a notice.
    coming: VecDeque<Turn<Command>>,
}

/// A moment of a [`DirectMatch`], with the commands that were on their way. It is smaller than a clone.
#[derive(Clone, Debug)]
pub struct Checkpoint {
    id: MatchId,
    world: World,
    next_turn: TurnNumber,
    coming: VecDeque<Turn<Command>>,
}

impl DirectMatch {
    /// The match before turn 0, with no input delay.
    pub fn start(setup: &MatchSetup<Setup>, workers: &Workers) -> Result<Self, SimulationError> {
        // The types of the RTS are known to read back, and training starts matches by the thousand.
        let simulation = Simulation::start_unchecked(setup, workers)?;
        Ok(Self { setup: Arc::new(setup.clone()), simulation, delay: 0, coming: VecDeque::new() })
    }

    /// Makes commands wait this many turns, as on a network. It is cut to the longest delay that one can have. The
    /// players' rewind allowances follow it.
    pub fn with_delay(mut self, turns: u32) -> Self {
        self.delay = turns.min(phalanx_net::MAX_DELAY_TURNS);
        let allowance = Notice::Allowance(u8::try_from(self.delay).unwrap_or(u8::MAX).saturating_add(SPARE_TURNS));
        if World::rewinds(&self.setup.game) {
            let notices = &mut open_turn(&mut self.coming, self.simulation.next_turn(), 0).notices;
            notices.retain(|(_, notice)| !matches!(notice, Notice::Allowance(_)));
            notices.extend(self.setup.terms.seats().map(|player| (player, allowance)));
        }
        self
    }

    /// Gives a command for the next turn, or for the one that the delay allows.
    pub fn submit(&mut self, player: PlayerId, command: Command) {
        open_turn(&mut self.coming, self.simulation.next_turn(), self.delay).commands.push((player, command));
    }

    /// Gives up for a player, after the same delay.
    pub fn resign(&mut self, player: PlayerId) {
        open_turn(&mut self.coming, self.simulation.next_turn(), self.delay).notices.push((player, Notice::Resigned));
    }

    /// The turns from the next on, as far as any has a command or a notice on its way.
    #[doc(hidden)]
    pub fn coming(&self) -> impl Iterator<Item = &Turn<Command>> {
        self.coming.iter()
    }

    /// A player's commands that are on their way, oldest first.
    pub fn pending(&self, player: PlayerId) -> impl Iterator<Item = &Command> {
        let commands = self.coming.iter().flat_map(|turn| &turn.commands);
        commands.filter(move |(sender, _)| *sender == player).map(|(_, command)| command)
    }

    /// Puts a turn in the place of what was on its way for it, whatever the delay: one of a replay, for instance. It must
    /// not have run, nor be further ahead than the longest delay.
    #[doc(hidden)]
    pub fn schedule(&mut self, turn: Turn<Command>) -> Result<(), SimulationError> {
        let (expected, given) = (self.simulation.next_turn(), turn.number);
        let ahead = given.checked_sub(expected).filter(|ahead| *ahead <= phalanx_net::MAX_DELAY_TURNS);
        *open_turn(&mut self.coming, expected, ahead.ok_or(SimulationError::OutOfOrder { expected, given })?) = turn;
        Ok(())
    }

    /// Runs the next turn, and returns it for a [`Recorder`](phalanx_replays::Recorder).
    pub fn step(&mut self) -> Result<Turn<Command>, SimulationError> {
        let mut turn = self.coming.pop_front().unwrap_or_else(|| Turn::empty(self.simulation.next_turn()));
        turn.commands.sort_by_key(|(player, _)| *player);
        turn.notices.sort_unstable();
        turn.notices.dedup();
        self.simulation.step(&turn).map(|_| turn)
    }

    /// Lets these bots act, and runs the next turn. One that forfeits resigns, and all are told when the match ends.
    pub fn play_turn<B: Bot>(&mut self, pilots: &mut [Pilot<B>]) -> Result<Turn<Command>, SimulationError> {
        for pilot in pilots.iter_mut().filter(|_| !self.simulation.is_over()) {
            let (player, next_turn) = (pilot.player(), self.simulation.next_turn());
            let acted = pilot.act(&self.simulation, self.delay, |command| {
                open_turn(&mut self.coming, next_turn, self.delay).commands.push((player, command.clone()));
                true
            });
            if acted.is_err() {
                open_turn(&mut self.coming, next_turn, self.delay).notices.push((player, Notice::Resigned));
            }
        }
        let turn = self.step()?;
        for pilot in pilots {
            pilot.observe(&turn, &self.simulation);
            if self.is_over() {
                pilot.finish(self.outcome());
            }
        }
        Ok(turn)
    }

    /// What a player sees now, with the last turn's events. To reuse its memory, keep it and [refresh](View::refresh) it.
    pub fn view(&self, player: PlayerId) -> View {
        let mut view = View::new(Briefing::new(&self.setup, player));
        view.refresh(&self.simulation);
        view.witness(&self.simulation, self.simulation.events().iter());
        view.pending = self.pending(player).cloned().collect();
        view.delay = self.delay;
        view
    }

    /// The present moment, to [`restore`](Self::restore) as often as one likes.
    pub fn checkpoint(&self) -> Checkpoint {
        let (id, next_turn) = (self.simulation.match_id(), self.simulation.next_turn());
        Checkpoint { id, world: self.world().clone(), next_turn, coming: self.coming.clone() }
    }

    /// Goes back or forward to a checkpoint of this match or of a clone.
    pub fn restore(&mut self, checkpoint: &Checkpoint) -> Result<(), SimulationError> {
        if checkpoint.id != self.simulation.match_id() {
            let (theirs, ours) = (checkpoint.id, self.simulation.match_id());
            return Err(SimulationError::Snapshot(format!("it is of match {theirs}, and this is match {ours}")));
        }
        self.simulation.rewind(checkpoint.world.clone(), checkpoint.next_turn)?;
        self.coming.clone_from(&checkpoint.coming);
        Ok(())
    }

    /// The match's setup.
    pub fn setup(&self) -> &MatchSetup<Setup> {
        &self.setup
    }

    /// The turn, the hash and the last turn's events.
    pub fn simulation(&self) -> &Simulation<World> {
        &self.simulation
    }

    /// The whole state, without fog.
    pub fn world(&self) -> &World {
        self.simulation.state()
    }

    /// Whether the match is decided or has reached its turn limit.
    pub fn is_over(&self) -> bool {
        self.simulation.is_over()
    }

    /// How the match was decided, once it is.
    pub fn outcome(&self) -> Option<Outcome> {
        self.world().outcome()
    }
}

fn open_turn(coming: &mut VecDeque<Turn<Command>>, next_turn: TurnNumber, delay: u32) -> &mut Turn<Command> {
    coming.extend((coming.len() as u32..=delay).map(|ahead| Turn::empty(next_turn + ahead)));
    &mut coming[delay as usize]
}
