//! The built-in RTS, with nothing that the player may not see.

use std::marker::PhantomData;

use bevy_app::{App, Plugin, PreUpdate};
use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3};
use bevy_time::{Real, Time};
use bevy_transform::components::Transform;
/// The RTS's state, under a name that does not clash with Bevy's `World`.
pub use phalanx::engine::rts::World as Rts;
use phalanx::{
    bots::render::{FlatEvent, RenderView, unit_flags},
    engine::{
        PlayerId,
        rts::{RtsGame, UnitId, UnitTypeId},
    },
};

use crate::{
    AfterStep, BevyGame, Match, PhalanxSystems, entities::Entities, follow::turn, plugin::add_stepping,
    resource::Timeline,
};

/// Takes the place of [`PhalanxPlugin`](crate::PhalanxPlugin) for the RTS, or for a game that wraps it.
///
/// Each unit, building and deposit that the player sees or remembers has an entity, with an [`RtsUnit`], an [`RtsStatus`] and a
/// smoothed [`Transform`]. The events that they may know of come as [`RtsEvent`]s. It needs Bevy's `TimePlugin`.
pub struct RtsPlugin<G = Rts> {
    ground: Ground,
    game: PhantomData<fn() -> G>,
}

impl<G> RtsPlugin<G> {
    /// It lays the map on this plane.
    pub fn new(ground: Ground) -> Self {
        Self { ground, game: PhantomData }
    }
}

/// Where the map lies in Bevy's space. A cell is 1 long, and the third axis of a translation is left to the app.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ground {
    /// For 2D: the map's rows go down the Y axis, and a unit turns its X axis to where it goes.
    Xy,
    /// For 3D: the map's rows go along the Z axis, and a unit turns its forward axis, -Z, to where it goes.
    Xz,
}

impl Ground {
    /// The point of the map, in cells, under a point in Bevy's space.
    pub fn cells(self, point: Vec3) -> [f32; 2] {
        match self {
            Self::Xy => [point.x, -point.y],
            Self::Xz => [point.x, point.z],
        }
    }

    /// The point in Bevy's space that is `height` above a point of the map.
    pub fn point(self, [x, y]: [f32; 2], height: f32) -> Vec3 {
        match self {
            Self::Xy => Vec3::new(x, -y, height),
            Self::Xz => Vec3::new(x, height, y),
        }
    }

    fn height(self, point: Vec3) -> f32 {
        match self {
            Self::Xy => point.z,
            Self::Xz => point.y,
        }
    }

    fn rotation(self, [x, y]: [f32; 2]) -> Quat {
        match self {
            Self::Xy => Quat::from_rotation_z((-y).atan2(x)),
            Self::Xz => Quat::from_rotation_y((-x).atan2(-y)),
        }
    }
}

/// What decides an entity's looks. It is inserted anew when the type changes, or when a rollback gives the id to another unit, so
/// choose the mesh or the sprite in an observer of `Insert`.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[component(immutable)]
#[non_exhaustive]
pub struct RtsUnit {
    /// What commands call it.
    pub id: UnitId,
    /// Its owner. A deposit has [`NEUTRAL`](phalanx::engine::rts::NEUTRAL).
    pub owner: PlayerId,
    /// Its type in the rules.
    pub unit_type: UnitTypeId,
}

/// What changes about a unit.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RtsStatus {
    /// Its hit points, or the amount left in a deposit.
    pub hp: i32,
    /// False while a building is under construction.
    pub is_finished: bool,
    /// Whether it is a worker with a load.
    pub is_carrying: bool,
    /// Whether it is a building or a deposit out of sight, as the team last saw it.
    pub is_remembered: bool,
}

/// An event that the player may know of, or the verdict on a predicted one.
#[derive(Message, Debug)]
pub struct RtsEvent(pub FlatEvent);

/// What the player sees, beyond the entities.
#[derive(Resource, Default)]
pub struct RtsView {
    /// Whose fog one without a seat looks through. By default they see everything. It has no effect for a player.
    pub watched: Option<PlayerId>,
    view: Option<(RenderView, Timeline)>,
    entities: Entities<UnitId>,
    /// The match that the entities are of.
    listed_match: Option<u64>,
}

impl RtsView {
    /// The entity of a unit that the player sees or remembers.
    pub fn entity(&self, id: UnitId) -> Option<Entity> {
        self.entities.get(&id)
    }

    /// For the rules, the map and the fog, once the match is loaded.
    pub fn get(&self) -> Option<&RenderView> {
        self.view.as_ref().map(|(view, _)| view)
    }

    /// For the player's stock, orders and production too.
    pub fn get_mut(&mut self) -> Option<&mut RenderView> {
        self.view.as_mut().map(|(view, _)| view)
    }

    /// Begins anew after a seek, with another match or with another viewer. Returns whether it did.
    fn renew<G: BevyGame + RtsGame>(&mut self, game: &Match<G>) -> bool {
        let viewer = game.player().or(self.watched.filter(|seat| seat.index() < game.told.seats.len()));
        self.view.take_if(|(view, timeline)| view.viewer() != viewer || *timeline != game.timeline);
        let Some(setup) = game.setup().filter(|_| self.view.is_none()) else { return false };
        self.view = Some((RenderView::new(&G::world_setup(setup), viewer), game.timeline));
        true
    }
}

impl<G: BevyGame + RtsGame> Plugin for RtsPlugin<G> {
    fn build(&self, app: &mut App) {
        add_stepping::<G>(app);
        app.insert_resource(self.ground)
            .init_resource::<RtsView>()
            .add_message::<RtsEvent>()
            .add_systems(AfterStep, follow_step::<G>)
            .add_systems(PreUpdate, draw::<G>.in_set(PhalanxSystems::Follow));
    }
}

fn follow_step<G: BevyGame + RtsGame>(
    game: If<Res<Match<G>>>,
    mut view: ResMut<RtsView>,
    mut events: MessageWriter<RtsEvent>,
) {
    view.renew(&game);
    let Some((view, shown)) = view.get_mut().zip(game.shown()) else { return };
    view.follow(G::world_moment(shown), game.events().filter_map(|update| update.filter_map(G::world_event)));
    events.write_batch(view.events.drain(..).map(RtsEvent));
}

fn draw<G: BevyGame + RtsGame>(
    game: Option<Res<Match<G>>>,
    (time, ground): (Res<Time<Real>>, Res<Ground>),
    mut seen: ResMut<RtsView>,
    mut known: Query<(&RtsUnit, &mut RtsStatus, &mut Transform)>,
    mut commands: Commands,
) {
    let match_number = game.as_ref().map(|game| game.timeline.match_number);
    if std::mem::replace(&mut seen.listed_match, match_number) != match_number {
        seen.entities.despawn_the_rest(&mut commands);
    }
    let Some(game) = game else { return seen.view = None };
    let is_new = seen.renew(&game);
    let (RtsView { view: Some((view, _)), entities, .. }, Some(shown)) = (&mut *seen, game.shown()) else { return };
    if is_new {
        view.follow(G::world_moment(shown), std::iter::empty());
    }
    let units = view.units.frame(time.delta(), game.drawn_progress());
    for (row, &flags) in units.flags.iter().enumerate() {
        let unit = RtsUnit {
            id: UnitId(units.ids[row]),
            owner: PlayerId(units.owners[row]),
            unit_type: UnitTypeId(units.types[row]),
        };
        let status = RtsStatus {
            hp: units.hp[row],
            is_finished: flags & unit_flags::UNFINISHED == 0,
            is_carrying: flags & unit_flags::CARRYING != 0,
            is_remembered: flags & unit_flags::REMEMBERED != 0,
        };
        let (position, rotation) = (units.positions[row], ground.rotation(units.facings[row]));
        entities.keep(unit.id, |entity| {
            if let Some(entity) = entity
                && let Ok((old_unit, mut old_status, mut transform)) = known.get_mut(entity)
            {
                if *old_unit != unit {
                    commands.entity(entity).try_insert(unit);
                }
                old_status.set_if_neq(status);
                let translation = ground.point(position, ground.height(transform.translation));
                let rotation = turn(transform.rotation, rotation, &time);
                transform.set_if_neq(Transform { translation, rotation, ..*transform });
                return entity;
            }
            let transform = Transform::from_translation(ground.point(position, 0.0)).with_rotation(rotation);
            commands.spawn((unit, status, transform)).id()
        });
    }
    entities.despawn_the_rest(&mut commands);
}
