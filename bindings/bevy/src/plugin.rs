//! Steps the match in each frame, and tells the app what has happened.

use std::{marker::PhantomData, sync::Arc, time::Instant};

use bevy_app::{App, Plugin, PreUpdate};
use bevy_ecs::{prelude::*, schedule::ScheduleLabel};
use phalanx::{AnyMatch, MatchError, net::Phase};

use crate::{
    BevyGame, Match,
    closing::{Closing, report_closed},
    messages::*,
    opening::finish_opening,
};

/// Steps the [`Match`] of the game `G` while there is one, and writes the [`messages`](crate::messages). An app has one game.
pub struct PhalanxPlugin<G>(PhantomData<fn() -> G>);

impl<G> Default for PhalanxPlugin<G> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<G: BevyGame> Plugin for PhalanxPlugin<G> {
    fn build(&self, app: &mut App) {
        add_stepping::<G>(app);
        app.add_message::<GameEvent<G>>().add_systems(AfterStep, write_events::<G>);
    }
}

/// The plugin's systems in `PreUpdate`, in this order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PhalanxSystems {
    /// Steps the match, and writes the messages. A command that is submitted before this can be in this frame's turn.
    Step,
    /// Spawns, updates, moves and despawns the entities that follow the match.
    Follow,
}

/// A schedule that runs after each step of the match, so several times in some frames and never in others. It serves a system
/// that must see every state that is shown, with that step's `events`.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct AfterStep;

#[derive(Resource)]
struct HasStepping;

/// All but the game's events, which the RTS must first filter by the fog.
pub(crate) fn add_stepping<G: BevyGame>(app: &mut App) {
    if app.world().contains_resource::<HasStepping>() {
        return;
    }
    let systems = (report_closed, finish_opening::<G>, run_frame::<G>).chain();
    app.insert_resource(HasStepping)
        .init_resource::<Closing>()
        .init_schedule(AfterStep)
        .add_message::<PhaseChanged>()
        .add_message::<SeatsChanged>()
        .add_message::<MatchNews>()
        .add_message::<CommandRefused<G>>()
        .add_message::<BotForfeited>()
        .add_message::<DesyncHealed>()
        .add_message::<FileFailed>()
        .add_message::<MatchEnded>()
        .add_message::<MatchClosed>()
        .configure_sets(PreUpdate, (PhalanxSystems::Step, PhalanxSystems::Follow).chain())
        .add_systems(PreUpdate, systems.in_set(PhalanxSystems::Step));
}

fn write_events<G: BevyGame>(game: If<Res<Match<G>>>, mut events: MessageWriter<GameEvent<G>>) {
    let owned = game.events().filter_map(|update| update.filter_map(|event| Some(event.clone())));
    events.write_batch(owned.map(GameEvent));
}

fn run_frame<G: BevyGame>(world: &mut World) {
    let failure = take_steps::<G>(world).err();
    world.try_resource_scope(|world, mut game: Mut<Match<G>>| {
        let game = game.bypass_change_detection();
        game.closing = Arc::downgrade(&world.resource::<Closing>().0);
        if !game.told.has_ended {
            write_news(world, game);
            write_progress(world, game, failure);
        }
    });
}

fn take_steps<G: BevyGame>(world: &mut World) -> Result<(), MatchError> {
    let began = Instant::now();
    // A system in `AfterStep` may remove the match.
    while let Some(mut game) = world.get_resource_mut::<Match<G>>().filter(|game| !game.told.has_ended) {
        if !step(game.bypass_change_detection())? {
            break;
        }
        game.steps += 1;
        let budget = game.frame_budget;
        world.run_schedule(AfterStep);
        if began.elapsed() >= budget {
            break;
        }
    }
    Ok(())
}

fn step<G: BevyGame>(game: &mut Match<G>) -> Result<bool, MatchError> {
    let Some(left) = game.asked_turns.checked_sub(1) else { return game.step() };
    game.asked_turns = 0;
    AnyMatch::advance(game).inspect(|has_run| game.asked_turns = if *has_run { left } else { 0 })
}

fn write_news<G: BevyGame>(world: &mut World, game: &mut AnyMatch<G>) {
    fn write_all<M: Message>(world: &mut World, poll: impl FnMut() -> Option<M>) {
        world.write_message_batch(std::iter::from_fn(poll));
    }
    write_all(world, || game.poll_news().map(MatchNews));
    match game {
        AnyMatch::Local(game) => write_all(world, || game.poll_forfeit().map(|(seat, why)| BotForfeited(seat, why))),
        AnyMatch::Online(game) => {
            write_all(world, || game.client().poll_refusal().map(CommandRefused::<G>));
            write_all(world, || game.poll_divergence().map(DesyncHealed));
            write_all(world, || game.poll_incomplete_file().map(FileFailed));
        }
        _ => {}
    }
}

fn write_progress<G: BevyGame>(world: &mut World, game: &mut Match<G>, failure: Option<MatchError>) {
    let result = match failure {
        // A replay that has failed can still seek back, so it is not closed.
        Some(error) if game.length().is_some() => Some(Err(error)),
        Some(error) => {
            // The first failure is the one to tell of.
            game.close().ok();
            Some(Err(error))
        }
        None => game.is_over().then(|| game.close()),
    };
    let phase = game.phase();
    let is_new_phase = game.told.phase.replace(phase) != Some(phase);
    // The seats are fixed once the match has started.
    if is_new_phase || phase == Phase::Lobby {
        let seats = game.seats();
        if seats != game.told.seats {
            world.write_message(SeatsChanged(seats.clone()));
            game.told.seats = seats;
        }
    }
    if is_new_phase {
        world.write_message(PhaseChanged(phase));
    }
    if let Some(result) = result {
        game.told.has_ended = true;
        world.write_message(MatchEnded(result));
    }
}
