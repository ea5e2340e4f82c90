//! Single player, for any game.

mod bot;
mod pace;
mod replay;
mod saving;
mod stepper;

use std::collections::VecDeque;

use bot::{CheckedBot, SeatedBots, TurnUsage};
pub use bot::{LocalBot, let_bots_act};
use pace::Pace;
pub use pace::SPEEDS;
use phalanx_engine::{
    EventUpdate, Game, MatchSetup, Moment, Notice, PlayerId, SetupError, Simulation, SimulationError, Turn, Workers,
    check_game,
};
use phalanx_net::{MAX_DELAY_TURNS, MAX_NAME_BYTES, RequestError, SubmitError};
use phalanx_replays::{Metadata, TurnHistory};
pub use replay::ReplayMatch;
pub use stepper::{Stepper, StepperCheckpoint};

use crate::{BUILD, Clock, Finished, running_match::impl_running_match};

/// How to start or load a [`LocalMatch`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LocalOptions {
    /// The player's name in the replay, of up to 64 bytes. A loaded match keeps its own.
    pub name: String,
    /// The player's seat, or `None` to watch the bots. By default it is seat 0. A loaded match keeps its own.
    pub player: Option<PlayerId>,
    /// The turns before a command runs, up to 600, so that the game feels as it does online. By default none. A loaded match keeps
    /// its own.
    pub delay: u32,
    /// The threads of the simulation. By default the caller's alone.
    pub workers: Workers,
    /// What paces the turns. By default the system's clock.
    pub clock: Clock,
    /// The game's name and version, for the replay. By default [`BUILD`].
    pub build: String,
}

impl LocalOptions {
    /// A player of this name, with every default.
    pub fn new(name: &str) -> Self {
        let (workers, clock) = (Workers::single(), Clock::default());
        Self { name: name.into(), player: Some(PlayerId(0)), delay: 0, workers, clock, build: BUILD.into() }
    }
}

/// A match on one machine: a player against bots, with pause, speed, save and load. It has the calls of an `OnlineMatch`, so
/// [one frame loop](crate::RunningMatch) serves both.
///
/// ```
/// # use phalanx_engine::{Game, GameId, MatchSetup, Moment, PlayerId, SetupError, Turn, Workers};
/// # #[derive(Clone, serde::Serialize, serde::Deserialize)]
/// # struct Tally { total: i64 }
/// # impl Game for Tally {
/// #     type Setup = ();
/// #     type Context = ();
/// #     type Command = i8;
/// #     type Event = ();
/// #     const ID: GameId = GameId::new("tally", 1..=1);
/// #     fn start(_: &MatchSetup<()>, _: &Workers) -> Result<(Self, ()), SetupError> { Ok((Tally { total: 0 }, ())) }
/// #     fn step(&mut self, _: &mut (), turn: &Turn<i8>, _: &mut Vec<()>) {
/// #         self.total += turn.commands.iter().map(|(_, amount)| i64::from(*amount)).sum::<i64>();
/// #     }
/// # }
/// use phalanx_session::{LocalMatch, LocalOptions};
///
/// let mut game = LocalMatch::<Tally>::start(&MatchSetup::new::<Tally>(2, ()), LocalOptions::new("red"))?;
/// game.set_bot(PlayerId(1), "miser", |_: Moment<'_, Tally>| vec![-1])?;
/// game.submit(&5)?;
/// game.advance()?; // A frame loop calls `step`, which runs the turns that are due.
///
/// let loaded = LocalMatch::<Tally>::load(&game.save()?, LocalOptions::new("red"))?;
/// assert_eq!(loaded.simulation().state().total, 4);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct LocalMatch<G: Game> {
    setup: MatchSetup<G::Setup>,
    stepper: Stepper<G>,
    player: Option<PlayerId>,
    bots: SeatedBots<G>,
    forfeits: VecDeque<(PlayerId, String)>,
    resigned: Vec<PlayerId>,
    history: TurnHistory,
    metadata: Metadata,
    pace: Pace,
    /// What the player has submitted for the open turn.
    submitted: TurnUsage,
    has_new_turn: bool,
    has_left: bool,
}

impl<G: Game> LocalMatch<G> {
    /// The match before turn 0. A seat without a [bot](Self::set_bot) gives no commands.
    pub fn start(setup: &MatchSetup<G::Setup>, options: LocalOptions) -> Result<Self, SimulationError> {
        check_game::<G>(setup)?;
        // Online and in a replay the game gets a setup that has been through its bytes, so it does here too.
        let setup = MatchSetup::decode(&setup.encode()?).map_err(|error| SetupError::new(error.to_string()))?;
        if options.delay > MAX_DELAY_TURNS {
            let cause = format!("the delay must be from 0 to {MAX_DELAY_TURNS} turns, not {}", options.delay);
            return Err(SetupError::new(cause).into());
        }
        let mut stepper = Stepper::new(Simulation::start(&setup, &options.workers)?);
        stepper.set_delay(options.delay, G::rewinds(&setup.game));
        let mut game = Self::new(setup, stepper, &options);
        if let Some(player) = options.player {
            game.name_seat(player, &options.name)?;
        }
        Ok(game)
    }

    fn new(setup: MatchSetup<G::Setup>, stepper: Stepper<G>, options: &LocalOptions) -> Self {
        let mut metadata = Metadata::default();
        (metadata.build, metadata.players) = (options.build.clone(), vec![String::new(); setup.terms.players.into()]);
        Self {
            pace: Pace::new(options.clock.clone(), setup.terms.rate),
            setup,
            stepper,
            player: options.player,
            bots: SeatedBots::new(),
            forfeits: VecDeque::new(),
            resigned: Vec::new(),
            history: TurnHistory::default(),
            metadata,
            submitted: TurnUsage::default(),
            has_new_turn: false,
            has_left: false,
        }
    }

    fn name_seat(&mut self, seat: PlayerId, name: &str) -> Result<(), SetupError> {
        let seats = self.setup.terms.players;
        let missing = || SetupError::new(format!("the match has {seats} seats, counted from 0, so no seat {seat}"));
        if name.len() > MAX_NAME_BYTES {
            return Err(SetupError::new(format!("a name can have at most {MAX_NAME_BYTES} bytes")));
        }
        *self.metadata.players.get_mut(seat.index()).ok_or_else(missing)? = name.into();
        Ok(())
    }

    /// Lets a bot play a seat from now on, in the place of any that did. A saved game holds no bots, so set them again after a load.
    ///
    /// A bot [forfeits](Self::poll_forfeit) if it gives a command that [`submit`](Self::submit) would refuse.
    ///
    /// After a load, a bot with the name that the seat had gets back what it had saved.
    pub fn set_bot(
        &mut self,
        seat: PlayerId,
        name: &str,
        mut bot: impl LocalBot<G> + Send + 'static,
    ) -> Result<(), SetupError> {
        let has_same_name = self.metadata.players.get(seat.index()).is_some_and(|saved| saved == name);
        if let Some(saved) = self.bots.saved.get(&seat).filter(|_| has_same_name) {
            bot.load(saved).map_err(|cause| SetupError::new(format!("{name:?} cannot load what it saved: {cause}")))?;
        }
        self.name_seat(seat, name)?;
        self.bots.seat(seat, Box::new(CheckedBot(bot)));
        Ok(())
    }

    /// The seat of a bot that has failed, and its reason, if that has not been read. The seat has resigned.
    pub fn poll_forfeit(&mut self) -> Option<(PlayerId, String)> {
        self.forfeits.pop_front()
    }

    /// Gives a command for the next turn, or for the one that the delay allows. It fails as it would online: for one who has no
    /// seat, once the match is closing, past the limits of a turn, and for a command that cannot be read back from its bytes.
    pub fn submit(&mut self, command: &G::Command) -> Result<(), SubmitError> {
        let player = self.check_open()?;
        self.submitted.add::<G>(command)?;
        self.stepper.open_turn().commands.push((player, command.clone()));
        Ok(())
    }

    /// Gives up, after the commands that were submitted so far.
    pub fn resign(&mut self) -> Result<(), SubmitError> {
        let player = self.check_open()?;
        self.stepper.open_turn().notices.push((player, Notice::Resigned));
        self.resigned.push(player);
        Ok(())
    }

    fn check_open(&self) -> Result<PlayerId, SubmitError> {
        let player = self.player.ok_or(SubmitError::NoSeat)?;
        let is_too_late = self.simulation().next_turn() + self.stepper.delay() >= self.setup.terms.turn_limit;
        if self.is_over() || is_too_late || self.resigned.contains(&player) {
            Err(SubmitError::MatchClosed)
        } else {
            Ok(player)
        }
    }

    /// Runs the next turn if it is due. Returns whether it did, so call it until it is false.
    pub fn step(&mut self) -> Result<bool, SimulationError> {
        self.has_new_turn = false;
        if self.is_over() || !self.pace.take_turn() {
            return Ok(false);
        }
        self.advance().map(|()| true)
    }

    /// Runs the next turn now, whatever the clock says, and also in a pause.
    pub fn advance(&mut self) -> Result<(), SimulationError> {
        if self.is_over() {
            return Err(SimulationError::Over(self.simulation().next_turn()));
        }
        self.check_last_turn_ran()?;
        let playing = self.bots.iter_mut().filter(|(seat, _)| !self.resigned.contains(seat));
        for (seat, reason) in self.stepper.let_act(playing.map(|(seat, bot)| (seat, &mut **bot))) {
            self.resigned.push(seat);
            self.forfeits.push_back((seat, reason));
        }
        // The history has the turn before it runs, so that the replay repeats a panic of the game.
        let turn: Turn<G::Command> = self.history.push(&self.stepper.close_turn())?;
        self.submitted = TurnUsage::default();
        self.stepper.run(&turn, self.bots.iter_mut().map(|(_, bot)| &mut **bot))?;
        self.history.set_last_hash(self.stepper.simulation().hash());
        self.has_new_turn = true;
        Ok(())
    }

    /// Runs a replay's turn as the next one, in the place of what was submitted for it. After some of those, the player and the bots
    /// play on from there. So call it before a [bot](Self::set_bot) is seated. Players who had left return after the last.
    pub fn repeat(&mut self, turn: Turn<G::Command>) -> Result<(), SimulationError> {
        let returning =
            self.stepper.coming().take(1).flat_map(|it| &it.notices).filter(|(_, it)| *it == Notice::Returned);
        let mut next = Turn::empty(turn.number.saturating_add(1));
        next.notices.extend(returning);
        for (seat, notice) in &turn.notices {
            if matches!(notice, Notice::Dropped | Notice::Returned | Notice::Resigned) {
                next.notices.retain(|(other, _)| other != seat);
            }
            next.notices.extend((*notice == Notice::Dropped).then_some((*seat, Notice::Returned)));
            self.resigned.extend((*notice == Notice::Resigned).then_some(*seat));
        }
        let (expected, given) = (self.simulation().next_turn(), turn.number);
        if given != expected {
            return Err(SimulationError::OutOfOrder { expected, given });
        }
        self.stepper.schedule(turn)?;
        self.advance()?;
        self.stepper.schedule(next)
    }

    /// Fails if the game has panicked or failed in a turn. The state is then that of no turn, and only the replay is of use.
    fn check_last_turn_ran(&self) -> Result<(), SimulationError> {
        let turn = self.simulation().next_turn();
        if self.history.turns() == turn && !self.simulation().is_damaged() {
            Ok(())
        } else {
            Err(SimulationError::Unplayable(format!("turn {turn} did not run to its end")))
        }
    }

    /// What to draw. It is never `None`, and is an option only because an online match has none until it is loaded.
    pub fn shown(&self) -> Option<Moment<'_, G>> {
        Some(self.simulation().into())
    }

    /// The events of the last step.
    pub fn events(&self) -> impl Iterator<Item = EventUpdate<&G::Event>> + Clone {
        let (simulation, turn) = (self.simulation(), self.simulation().next_turn().saturating_sub(1));
        let events = if self.has_new_turn { simulation.events() } else { &[] };
        events.iter().map(move |event| EventUpdate::certain(turn, event))
    }

    /// The player's seat, unless they only watch.
    pub fn player(&self) -> Option<PlayerId> {
        self.player
    }

    /// The share of the shown turn's time that has passed, from 0 to 1, for a [`Smoother`](crate::Smoother).
    pub fn turn_progress(&self) -> f32 {
        self.pace.progress()
    }

    /// Pauses the match for as long as one likes, or ends the pause. Commands can still be submitted. It fails once the match is over.
    pub fn set_paused(&mut self, is_paused: bool) -> Result<(), RequestError> {
        if self.is_over() {
            return Err(RequestError::NotNow);
        }
        self.pace.set_paused(is_paused);
        Ok(())
    }

    /// Whether the match is paused.
    pub fn is_paused(&self) -> bool {
        self.pace.is_paused()
    }

    /// Runs the turns this many times as fast as the match's rate, within [`SPEEDS`]. It changes no result.
    pub fn set_speed(&mut self, speed: f64) -> Result<(), SetupError> {
        self.pace.set_speed(speed)
    }

    /// The speed, which is 1 at first.
    pub fn speed(&self) -> f64 {
        self.pace.speed()
    }

    /// Breaks the match off. It can still be saved.
    pub fn leave(&mut self) {
        self.has_left = true;
    }

    /// Whether the match is decided, has reached its turn limit or was left.
    pub fn is_over(&self) -> bool {
        self.has_left || self.simulation().is_over()
    }

    /// The match's setup.
    pub fn setup(&self) -> &MatchSetup<G::Setup> {
        &self.setup
    }

    /// The state, the turn and the hash.
    pub fn simulation(&self) -> &Simulation<G> {
        self.stepper.simulation()
    }

    /// What the replay and a saved game say of the match. Set the map's name and the date here.
    pub fn metadata_mut(&mut self) -> &mut Metadata {
        &mut self.metadata
    }

    /// The players' names, the map's name and the date.
    pub fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    /// Says how the match ended. It never fails, and returns a result only because an online match's files can.
    pub fn finish(self) -> Result<Finished, SimulationError> {
        Ok(Finished::offline(self.simulation()))
    }
}

impl_running_match!(LocalMatch);
