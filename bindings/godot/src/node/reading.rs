//! Drawing, and questions about the world. Until the match is loaded, each answer is empty.

use godot::prelude::*;
use phalanx::engine::{PlayerId, rts::UnitTypeId};

use super::{PhalanxMatch, members::known_ids};
use crate::{
    drawing::{Style, show_instances},
    failure::{Failure, Result},
    ground,
    order::{PhalanxOrder, position, type_of, unit_id},
    sight::picking,
    vector,
};

/// No map is as large, and a square around such a place still fits the simulation's numbers.
const FAR_AWAY: f32 = 16_384.0;

#[godot_api(secondary)]
impl PhalanxMatch {
    /// Writes an instance for each unit, building and deposit in view into a MultiMesh, or for each of one type, and returns their
    /// number. Call it in each frame, since the positions are smoothed between turns and through rollbacks.
    ///
    /// It follows the MultiMesh's `transform_format`, `use_colors` and `use_custom_data`, and sets its instance counts. An instance is
    /// at its unit's place in cells, scaled by its width, with +X the way that it faces. In 3D the map lies on X and Z. Its custom data
    /// are its type's index in `get_types`, its share of health, its `UNIT_` flags, and a number below 2,048 that lasts for its life.
    #[func]
    fn fill_multimesh(&mut self, multimesh: Option<Gd<Resource>>, #[opt(default = "")] unit_type: GString) -> i64 {
        self.answer(|node| {
            let multimesh = multimesh.filter(|resource| resource.is_class("MultiMesh"));
            let mut multimesh = multimesh.ok_or_else(|| Failure::invalid("fill_multimesh needs a MultiMesh"))?;
            let only = node.type_filter(&unit_type)?;
            let Some(running) = node.running.as_mut().filter(|running| running.game.briefing().is_some()) else {
                show_instances(&mut multimesh, 0);
                return Ok(0);
            };
            let Self { player_colors, neutral_color, height_step, .. } = node;
            let style = Style {
                player_colors: player_colors.as_slice(),
                neutral_color: *neutral_color,
                height_step: *height_step,
            };
            Ok(running.drawing.fill(&mut running.game, &mut multimesh, only, style) as i64)
        })
    }

    /// Whether the match's map, rules and units can be read. That is so from `started` on.
    #[func]
    fn is_loaded(&self) -> bool {
        self.sight().is_some()
    }

    /// The ids of all that is drawn, or of what this player has, or of what has this type too. Passengers are not drawn.
    #[func]
    fn get_units(
        &mut self,
        #[opt(default = -1)] player: i64,
        #[opt(default = "")] unit_type: GString,
    ) -> PackedInt64Array {
        self.answer(|node| {
            let only = node.type_filter(&unit_type)?;
            let drawn = node.running.iter_mut().flat_map(|running| picking::drawn(&mut running.game));
            let wanted =
                drawn.filter(|it| (player == -1 || it.player == player) && only.is_none_or(|kind| kind == it.kind));
            Ok(Vec::from_iter(wanted.map(|it| it.id)).into())
        })
    }

    /// The id of what is drawn at a place, or -1. A unit comes before a building.
    #[func]
    fn get_unit_at(&mut self, place: Vector2) -> i64 {
        self.running.as_mut().and_then(|running| picking::at(&mut running.game, place)).unwrap_or(-1)
    }

    /// The ids of the units whose centres are drawn inside a polygon, or if there are none, of the buildings, as a dragged box selects.
    #[func]
    fn get_units_in(&mut self, polygon: PackedVector2Array, #[opt(default = -1)] player: i64) -> PackedInt64Array {
        self.running.as_mut().map(|it| picking::within(&mut it.game, polygon.as_slice(), player)).unwrap_or_default()
    }

    /// A unit, a building or a deposit as of the shown turn, or an empty Dictionary if it is dead or unknown. It has `id`, `player`,
    /// `type`, `position`, `hp`, `full_hp`, `energy`, `statuses`, `is_finished`, `is_remembered`, the kind of its `order`, its
    /// `target`, the carrier that it is `inside`, and a building's `queue` and `progress`. A deposit's `hp` is the amount left.
    #[func]
    fn get_unit(&self, id: i64) -> VarDictionary {
        self.sight().and_then(|sight| sight.describe_unit(unit_id(id).ok()?)).unwrap_or_default()
    }

    /// The places of the projectiles in sight, as of the shown turn.
    #[func]
    fn get_projectiles(&mut self) -> PackedVector2Array {
        let seen =
            self.running.as_mut().and_then(|running| running.game.details()).map(|view| view.projectiles.clone());
        let all = || self.sight().map(|sight| Vec::from_iter(sight.world.projectiles(sight.context)));
        seen.or_else(all).into_iter().flatten().map(|projectile| vector(projectile.position.to_f32())).collect()
    }

    /// A Dictionary for each type of the rules. It has `name`, `width`, `flies`, `hp`, `damage`, `range`, `speed`, `cost`, `supply`,
    /// `carries`, a deposit's `resource`, the rules' `custom` table as JSON, and `kind`, which is `unit`, `building` or `deposit`.
    #[func]
    fn get_types(&self) -> Array<VarDictionary> {
        self.sight().iter().flat_map(|sight| sight.rules().types.iter().map(|kind| sight.describe_type(kind))).collect()
    }

    /// What those of these units that are the player's can do besides moving and fighting. Each has a `name`, a `cost`, an `energy`
    /// and the requirements that are `missing`. `kind` is the method of PhalanxOrder, and `target` is `none`, `point` or `unit`.
    #[func]
    fn get_actions(&self, units: PackedInt64Array) -> Array<VarDictionary> {
        self.sight().zip(self.seat()).map(|(sight, seat)| sight.actions(seat, known_ids(&units))).unwrap_or_default()
    }

    /// The order for a right click on a place, and on the unit there if there is one: to move, attack, gather, help to build,
    /// repair, get in or rally. It is null if none of the units is the player's.
    #[func]
    fn suggest_order(
        &self,
        units: PackedInt64Array,
        place: Vector2,
        #[opt(default = -1)] target: i64,
    ) -> Option<Gd<PhalanxOrder>> {
        let controls = self.sight()?.controls(self.seat()?, known_ids(&units));
        controls.suggest(position(place).ok()?, unit_id(target).ok()).map(PhalanxOrder::of)
    }

    /// Where a building would stand if it were ordered at a place. `area` is its square, and `refusal` is empty if the player knows of nothing in the way.
    #[func]
    fn get_site(&mut self, building: GString, place: Vector2) -> VarDictionary {
        self.answer(|node| {
            let Some(sight) = node.sight() else { return Ok(VarDictionary::new()) };
            position(place)?;
            let at = position(place.clamp(Vector2::splat(-FAR_AWAY), Vector2::splat(FAR_AWAY)))?;
            let kind = type_of(sight.rules(), &building)?;
            let area = sight.site(kind, at)?;
            let view = node.running()?.game.details().ok_or_else(|| Failure::unavailable("only a player can build"))?;
            Ok(record! { "area": area, "refusal": view.can_place(kind, at).err().map(|it| it.to_string()).unwrap_or_default() })
        })
    }

    /// The number of seats.
    #[func]
    fn get_player_count(&self) -> i64 {
        self.game().map_or(0, |game| game.seats().len() as i64)
    }

    /// A seat's `name`, `team`, `faction` and `is_defeated`. That of the viewpoint also has `stock`, `supply_used` and `supply_limit`.
    #[func]
    fn get_player_info(&self, seat: i64) -> VarDictionary {
        let describe = || {
            let seat = PlayerId(seat.try_into().ok()?);
            let entry = self.game()?.seats().into_iter().nth(seat.index())?;
            self.sight()?.describe_player(seat, entry.as_ref().map_or("", |it| &it.name))
        };
        describe().unwrap_or_default()
    }

    /// Where a seat's first army stood, or the middle of the map if it had none.
    #[func]
    fn get_start(&self, seat: i64) -> Vector2 {
        let start = self.sight().and_then(|sight| *sight.briefing.starts.get(usize::try_from(seat).ok()?)?);
        start.map_or(self.get_map_size().to_vector2() / 2.0, |start| vector(start.to_f32()))
    }

    /// What the match's logic has told the player: lists of `objectives` (`text`, `state`), `counters` (`label`, `value`), `markers`
    /// (`label`, `position`) and `messages` (`text`, `turn`), and the names of its `commands`. Never show its text as BBCode.
    #[func]
    fn get_board(&self) -> VarDictionary {
        self.sight().map(|sight| sight.describe_board()).unwrap_or_default()
    }

    /// The map's width and height in cells.
    #[func]
    fn get_map_size(&self) -> Vector2i {
        let size = self.sight().map(|sight| &sight.briefing.map).map(|map| (map.width() as i32, map.height() as i32));
        Vector2i::from_tuple(size.unwrap_or_default())
    }

    /// An Image with a pixel for each cell. Its `r8` is the ground's level, `g8` the speed on it in percent, and `b8` its `GROUND_` flags.
    #[func]
    fn get_ground_image(&self) -> Option<Gd<Resource>> {
        self.sight().map(|sight| ground::ground_image(&sight.briefing.map))
    }

    /// An Image with a pixel for each cell: white in sight, grey where it was explored, and black where it was not.
    #[func]
    fn get_fog_image(&self) -> Option<Gd<Resource>> {
        self.running.as_ref()?.game.view().map(|(view, shown)| ground::fog_image(view, shown.state))
    }

    /// The height at which `fill_multimesh` puts a unit at this place in 3D.
    #[func]
    fn get_height(&mut self, place: Vector2) -> f32 {
        self.running.as_mut().map_or(0.0, |it| it.drawing.level_at(&it.game, [place.x, place.y])) * self.height_step
    }

    /// The hash of the newest state that is not predicted. Players who agree on it have the same match.
    #[func]
    fn get_state_hash(&self) -> GString {
        self.game()
            .and_then(|game| game.simulation())
            .map(|it| GString::from(&it.hash().to_string()))
            .unwrap_or_default()
    }
}

impl PhalanxMatch {
    fn seat(&self) -> Option<PlayerId> {
        self.game()?.player()
    }

    fn type_filter(&self, name: &GString) -> Result<Option<UnitTypeId>> {
        self.sight().filter(|_| !name.is_empty()).map(|sight| type_of(sight.rules(), name)).transpose()
    }
}
