//! Entities that follow the things in any game.

use std::{hash::Hash, marker::PhantomData};

use bevy_app::{App, Plugin, PreUpdate};
use bevy_ecs::{component::Mutable, prelude::*};
use bevy_math::{Quat, Vec3};
use bevy_time::{Real, Time};
use bevy_transform::components::Transform;
use phalanx::{
    AnyMatch, Smoother,
    engine::{Moment, PlayerId},
    net::Phase,
};

use crate::{AfterStep, BevyGame, Match, PhalanxSystems, entities::Entities, plugin::add_stepping, resource::Timeline};

/// A component whose entities follow one kind of thing in a game, such as its units or its projectiles.
///
/// Each thing that is [listed](Self::list) has an entity, with this component and a smoothed [`Transform`]. The entity is despawned
/// with its children once the thing is no longer listed: when it dies, when a rollback undoes its birth, or when the match is removed.
/// A thing whose death is undone gets a new entity.
pub trait Follow: Component<Mutability = Mutable> + PartialEq + Sized {
    /// The game that has these things.
    type Game: BevyGame;
    /// Names a thing from turn to turn. After a rollback, a number may belong to another new unit than was predicted. So include
    /// whatever decides its looks, such as its type and its owner.
    type Id: Clone + Eq + Hash + Send + Sync + 'static;

    /// A longer move from one state to the next, or a larger correction, is shown at once.
    const SNAP_DISTANCE: f32;

    /// Lists the things that this player may see. Without a seat, `player` is `None`.
    fn list(shown: Moment<'_, Self::Game>, player: Option<PlayerId>) -> impl Iterator<Item = (Self::Id, Self, Pose)>;
}

/// Where a thing is at the end of a turn. The entity's scale is left to the app.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    /// Its place.
    pub translation: Vec3,
    /// The rotation that its entity turns to, or `None` to leave that to the app.
    pub rotation: Option<Quat>,
}

impl From<Vec3> for Pose {
    fn from(translation: Vec3) -> Self {
        Self { translation, rotation: None }
    }
}

/// Keeps the entities of the component `C`. It needs Bevy's `TimePlugin`, which `DefaultPlugins` and `MinimalPlugins` have.
pub struct FollowPlugin<C>(PhantomData<fn() -> C>);

impl<C> Default for FollowPlugin<C> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<C: Follow> Plugin for FollowPlugin<C> {
    fn build(&self, app: &mut App) {
        add_stepping::<C::Game>(app);
        let followed = Followed::<C> {
            entities: Entities::default(),
            smoother: Smoother::new(C::SNAP_DISTANCE),
            timeline: None,
            steps: None,
        };
        let systems = (list::<C>, place::<C>).chain().in_set(PhalanxSystems::Follow);
        app.insert_resource(followed)
            .add_systems(PreUpdate, systems)
            .add_systems(AfterStep, list::<C>.run_if(may_roll_back::<C::Game>));
    }
}

/// Finds the entities of the component `C`, such as the one that an event names.
#[derive(Resource)]
pub struct Followed<C: Follow> {
    entities: Entities<C::Id>,
    smoother: Smoother<C::Id, 3>,
    timeline: Option<Timeline>,
    /// The steps that the match had taken when it was last listed.
    steps: Option<u64>,
}

impl<C: Follow> Followed<C> {
    /// The entity of a thing that is listed.
    pub fn entity(&self, id: &C::Id) -> Option<Entity> {
        self.entities.get(id)
    }

    /// Shows a thing at its place at once, as after a teleport that is shorter than [`Follow::SNAP_DISTANCE`].
    pub fn snap(&mut self, id: &C::Id) {
        self.smoother.snap(id);
    }

    /// For its settings, such as the time in which a correction fades.
    pub fn smoother_mut(&mut self) -> &mut Smoother<C::Id, 3> {
        &mut self.smoother
    }
}

#[derive(Component, PartialEq)]
struct TurnsTo(Option<Quat>);

/// The smoother can tell a correction from a move only if it sees every step. Otherwise one listing in a frame is enough.
fn may_roll_back<G: BevyGame>(game: Option<Res<Match<G>>>) -> bool {
    game.is_some_and(|game| matches!(**game, AnyMatch::Online(_)) && game.phase() == Phase::Playing)
}

fn list<C: Follow>(
    game: Option<Res<Match<C::Game>>>,
    mut followed: ResMut<Followed<C>>,
    mut known: Query<(&mut C, &mut TurnsTo)>,
    mut commands: Commands,
) {
    let Followed { entities, smoother, timeline, steps } = &mut *followed;
    let now = game.as_ref().map(|game| game.timeline);
    let before = std::mem::replace(timeline, now);
    if before != now {
        smoother.update(0, []);
        *steps = None;
    }
    if before.map(|it| it.match_number) != now.map(|it| it.match_number) {
        entities.despawn_the_rest(&mut commands);
    }
    let Some(game) = game else { return };
    let Some(shown) = game.shown().filter(|_| steps.replace(game.steps) != Some(game.steps)) else { return };
    let next_turn = shown.next_turn;
    let positions = C::list(shown, game.player()).filter_map(|(id, component, pose)| {
        let is_first = entities.keep(id.clone(), |entity| {
            if let Some(entity) = entity
                && let Ok((mut old, mut turns_to)) = known.get_mut(entity)
            {
                old.set_if_neq(component);
                turns_to.set_if_neq(TurnsTo(pose.rotation));
                return entity;
            }
            let transform =
                Transform::from_translation(pose.translation).with_rotation(pose.rotation.unwrap_or_default());
            commands.spawn((component, transform, TurnsTo(pose.rotation))).id()
        });
        debug_assert!(is_first, "`{}::list` gave one id twice", std::any::type_name::<C>());
        is_first.then(|| (id, pose.translation.to_array()))
    });
    smoother.update(next_turn, positions);
    entities.despawn_the_rest(&mut commands);
}

fn place<C: Follow>(
    game: If<Res<Match<C::Game>>>,
    time: Res<Time<Real>>,
    mut followed: ResMut<Followed<C>>,
    mut known: Query<(&mut Transform, &TurnsTo), With<C>>,
) {
    let Followed { entities, smoother, .. } = &mut *followed;
    smoother.fade(time.delta());
    let progress = game.drawn_progress();
    for (id, entity) in entities.iter() {
        let (Ok((mut transform, turns_to)), Some(position)) = (known.get_mut(entity), smoother.position(id, progress))
        else {
            continue;
        };
        let rotation = turns_to.0.map_or(transform.rotation, |goal| turn(transform.rotation, goal, &time));
        // A thing at rest is not marked as changed, so Bevy need not propagate it.
        transform.set_if_neq(Transform { translation: position.into(), rotation, ..*transform });
    }
}

/// The rotation one frame later. Half of what is left goes in every 30 ms, which suits a turn's change and a correction alike.
pub(crate) fn turn(from: Quat, to: Quat, time: &Time<Real>) -> Quat {
    if from.abs_diff_eq(to, 1e-3) || from.abs_diff_eq(-to, 1e-3) {
        return to;
    }
    from.slerp(to, 1.0 - (-time.delta_secs() / 0.03).exp2())
}
