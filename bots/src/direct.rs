//! An RTS match that is stepped by hand.

use std::sync::Arc;

use phalanx_engine::{Game, MatchSetup, Notice, Outcome, PlayerId, Simulation, SimulationError, Turn, Workers};
use phalanx_rts::{Command, Setup, World};
use phalanx_session::{Stepper, StepperCheckpoint};

use crate::{Bot, Briefing, Pilot, View};

/// An RTS match without a network, for search and training. It plays to the same hashes as any other.
///
/// ```
/// use phalanx_bots::DirectMatch;
/// use phalanx_engine::{MatchSetup, PlayerId, Workers};
/// use phalanx_rts::{Command, Map, Order, Rules, Setup, World};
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
    stepper: Stepper<World>,
}

/// A moment of a [`DirectMatch`], with the commands that were on their way. It is smaller than a clone.
pub type Checkpoint = StepperCheckpoint<World, Command>;

impl DirectMatch {
    /// The match before turn 0, with no input delay.
    pub fn start(setup: &MatchSetup<Setup>, workers: &Workers) -> Result<Self, SimulationError> {
        // The types of the RTS are known to read back, and training starts matches by the thousand.
        let stepper = Stepper::new(Simulation::start_unchecked(setup, workers)?);
        Ok(Self { setup: Arc::new(setup.clone()), stepper })
    }

    /// Makes commands wait this many turns, as on a network. It is cut to the longest delay that one can have. The
    /// players' rewind allowances follow it.
    pub fn with_delay(mut self, turns: u32) -> Self {
        self.stepper.set_delay(turns, World::rewinds(&self.setup.game));
        self
    }

    /// Hashes the state only after each so many turns, which makes a small match much faster. A hash that is asked for in between is
    /// still right.
    pub fn with_hash_interval(mut self, turns: u32) -> Self {
        self.stepper.set_hash_interval(turns);
        self
    }

    /// Gives a command for the next turn, or for the one that the delay allows.
    pub fn submit(&mut self, player: PlayerId, command: Command) {
        self.stepper.open_turn().commands.push((player, command));
    }

    /// Gives up for a player, after the same delay.
    pub fn resign(&mut self, player: PlayerId) {
        self.stepper.open_turn().notices.push((player, Notice::Resigned));
    }

    /// The turns from the next on, as far as any has a command or a notice on its way.
    pub fn coming(&self) -> impl Iterator<Item = &Turn<Command>> {
        self.stepper.coming()
    }

    /// A player's commands that are on their way, oldest first.
    pub fn pending(&self, player: PlayerId) -> impl Iterator<Item = &Command> {
        let commands = self.coming().flat_map(|turn| &turn.commands);
        commands.filter(move |(sender, _)| *sender == player).map(|(_, command)| command)
    }

    /// Puts a turn, such as one of a replay, in the place of what was on its way for it. It must not have run, nor be further
    /// ahead than the longest delay.
    pub fn schedule(&mut self, turn: Turn<Command>) -> Result<(), SimulationError> {
        self.stepper.schedule(turn)
    }

    /// Runs the next turn, and returns it for a [`Recorder`](phalanx_replays::Recorder).
    pub fn step(&mut self) -> Result<Turn<Command>, SimulationError> {
        self.play_turn::<Box<dyn Bot>>(&mut [])
    }

    /// Lets these bots act, and runs the next turn. One that forfeits resigns, and all are told when the match ends.
    pub fn play_turn<B: Bot>(&mut self, pilots: &mut [Pilot<B>]) -> Result<Turn<Command>, SimulationError> {
        self.stepper.let_act(pilots.iter_mut().map(|pilot| (pilot.player(), pilot)));
        let turn = self.stepper.close_turn();
        self.stepper.run(&turn, pilots).map(|()| turn)
    }

    /// What a player sees now, with the last turn's events. To reuse its memory, keep it and [refresh](View::refresh) it.
    pub fn view(&self, player: PlayerId) -> View {
        let mut view = View::new(Briefing::new(&self.setup, player));
        view.refresh(self.simulation());
        view.witness(self.simulation(), self.simulation().events().iter());
        view.pending = self.pending(player).cloned().collect();
        view.delay = self.stepper.delay();
        view
    }

    /// The present moment, to [`restore`](Self::restore) as often as one likes.
    pub fn checkpoint(&self) -> Checkpoint {
        self.stepper.checkpoint()
    }

    /// Goes back or forward to a checkpoint of this match or of a clone.
    pub fn restore(&mut self, checkpoint: &Checkpoint) -> Result<(), SimulationError> {
        self.stepper.restore(checkpoint)
    }

    /// The match's setup.
    pub fn setup(&self) -> &MatchSetup<Setup> {
        &self.setup
    }

    /// The turn, the hash and the last turn's events.
    pub fn simulation(&self) -> &Simulation<World> {
        self.stepper.simulation()
    }

    /// The whole state, without fog.
    pub fn world(&self) -> &World {
        self.simulation().state()
    }

    /// Whether the match is decided or has reached its turn limit.
    pub fn is_over(&self) -> bool {
        self.simulation().is_over()
    }

    /// How the match was decided, once it is.
    pub fn outcome(&self) -> Option<Outcome> {
        self.world().outcome()
    }
}
