//! Writes the units into a MultiMesh's buffer.
//!
//! The `godot` crate is built without most of its classes, which takes minutes off the build. So a MultiMesh is a Resource here.

pub mod looks;

use godot::{classes::RenderingServer, prelude::*};
use looks::{Look, Looks, width_of};
use phalanx::{
    bots::render::{RtsMatch, UnitArrays},
    engine::rts::{MAX_HEIGHT, UnitId, UnitTypeId},
};

use crate::ground::Heights;

/// The Compatibility renderer keeps custom data in half floats, which hold whole numbers up to this.
const PHASES: u32 = 2048;
/// How far a model may reach beyond the map, in cells.
const MARGIN: f32 = 32.0;

pub struct Style<'a> {
    pub player_colors: &'a [Color],
    pub neutral_color: Color,
    pub height_step: f32,
}

#[derive(Default)]
pub struct Drawing {
    heights: Option<Heights>,
    looks: Looks,
    /// Whether the looks are those of the shown turn, and have the selection.
    are_looks_fresh: bool,
    is_selection_fresh: bool,
    selection: Vec<UnitId>,
    buffer: PackedFloat32Array,
}

/// All that the rows of one fill have in common.
struct Instances<'a> {
    units: &'a UnitArrays,
    looks: &'a [Look],
    only: Option<u8>,
    widths: [f32; 256],
    colors: [[f32; 4]; 256],
    heights: &'a Heights,
    height_step: f32,
}

impl Instances<'_> {
    /// Each layout has a loop of its own, without branches.
    fn write<const IS_3D: bool, const HAS_COLOR: bool, const HAS_DATA: bool>(&self, buffer: &mut [f32]) {
        let Self { units, looks, .. } = *self;
        let rows = units.types.iter().zip(&units.positions).zip(looks).zip(&units.owners).zip(&units.ids);
        let mut instances = buffer.chunks_exact_mut(stride(IS_3D, HAS_COLOR, HAS_DATA));
        for ((((&kind, &[x, y]), look), &owner), &id) in rows {
            if self.only.is_some_and(|only| only != kind) {
                continue;
            }
            let Some(instance) = instances.next() else { return };
            let width = self.widths[usize::from(kind)];
            let [cos, sin] = look.facing.map(|part| part * width);
            let (transform, rest) = instance.split_at_mut(stride(IS_3D, false, false));
            if IS_3D {
                let height = self.heights.at([x, y]) * self.height_step;
                transform.copy_from_slice(&[cos, 0.0, -sin, x, 0.0, width, 0.0, height, sin, 0.0, cos, y]);
            } else {
                transform.copy_from_slice(&[cos, -sin, 0.0, x, sin, cos, 0.0, y]);
            }
            let (color, data) = rest.split_at_mut(4 * usize::from(HAS_COLOR));
            if HAS_COLOR {
                color.copy_from_slice(&self.colors[usize::from(owner)]);
            }
            if HAS_DATA {
                data.copy_from_slice(&[kind.into(), look.health, look.flags.into(), (id % PHASES) as f32]);
            }
        }
    }
}

/// The floats of an instance.
const fn stride(is_3d: bool, has_color: bool, has_data: bool) -> usize {
    4 * (2 + is_3d as usize + has_color as usize + has_data as usize)
}

impl Drawing {
    /// Call it when the match has stepped, or has another viewer.
    pub fn invalidate(&mut self) {
        self.are_looks_fresh = false;
    }

    pub fn selection(&self) -> &[UnitId] {
        &self.selection
    }

    pub fn select(&mut self, mut units: Vec<UnitId>) {
        units.sort_unstable();
        units.dedup();
        (self.selection, self.is_selection_fresh) = (units, false);
    }

    pub fn level_at(&mut self, game: &RtsMatch, place: [f32; 2]) -> f32 {
        game.briefing().map_or(0.0, |it| self.heights.get_or_insert_with(|| Heights::of(&it.map)).at(place))
    }

    fn refresh_looks(&mut self, game: &mut RtsMatch) {
        if !std::mem::replace(&mut self.are_looks_fresh, true) {
            self.looks.refresh(game);
            self.is_selection_fresh = self.selection.is_empty();
        }
        if !std::mem::replace(&mut self.is_selection_fresh, true) {
            self.looks.select(game, &self.selection);
        }
    }

    /// Returns how many instances the MultiMesh now shows. The match must be loaded.
    pub fn fill(
        &mut self,
        game: &mut RtsMatch,
        target: &mut Gd<Resource>,
        only: Option<UnitTypeId>,
        style: Style,
    ) -> usize {
        self.refresh_looks(game);
        let Some(briefing) = game.briefing() else { return 0 };
        let rgba = |color: &Color| [color.r, color.g, color.b, color.a];
        let (mut widths, mut colors) = ([0.0; 256], [rgba(&style.neutral_color); 256]);
        for (width, kind) in widths.iter_mut().zip(&briefing.rules.types) {
            *width = width_of(kind);
        }
        for (seat, color) in briefing.terms.seats().zip(style.player_colors) {
            colors[seat.index()] = rgba(color);
        }
        let size = Vector2::new(briefing.map.width() as f32, briefing.map.height() as f32);
        let heights = self.heights.get_or_insert_with(|| Heights::of(&briefing.map));
        let (units, only, height_step) = (game.units(), only.map(|kind| kind.0), style.height_step);
        let count = only.map_or(units.ids.len(), |only| units.types.iter().filter(|kind| **kind == only).count());
        if count == 0 {
            show_instances(target, 0);
            return 0;
        }

        let is_3d = target.get("transform_format").to::<i64>() == 1;
        let (has_color, has_data) = (target.get("use_colors").to(), target.get("use_custom_data").to());
        let mut capacity = target.get("instance_count").to::<u32>() as usize;
        // The renderer uploads the spare instances too, so there are never many.
        if !(count..count + count / 4 + 32).contains(&capacity) {
            capacity = count + count / 16 + 8;
            show_instances(target, 0);
            target.set("instance_count", &(capacity as i64).to_variant());
        }
        self.buffer.resize(capacity * stride(is_3d, has_color, has_data));
        let write = match (is_3d, has_color, has_data) {
            (false, false, false) => Instances::write::<false, false, false>,
            (false, false, true) => Instances::write::<false, false, true>,
            (false, true, false) => Instances::write::<false, true, false>,
            (false, true, true) => Instances::write::<false, true, true>,
            (true, false, false) => Instances::write::<true, false, false>,
            (true, false, true) => Instances::write::<true, false, true>,
            (true, true, false) => Instances::write::<true, true, false>,
            (true, true, true) => Instances::write::<true, true, true>,
        };
        let instances = Instances { units, looks: &self.looks.rows, only, widths, colors, heights, height_step };
        write(&instances, self.buffer.as_mut_slice());

        let (mut server, rid) = (RenderingServer::singleton(), target.get_rid());
        // Without bounds of its own, Godot would transform the mesh's box for each instance.
        if target.get("custom_aabb").to::<Aabb>() == Aabb::default() {
            let top = f32::from(MAX_HEIGHT) * height_step;
            let far = if is_3d { Vector3::new(size.x, top, size.y) } else { Vector3::new(size.x, size.y, 0.0) };
            server.multimesh_set_custom_aabb(rid, Aabb::new(Vector3::ZERO, far).abs().grow(MARGIN));
        }
        server.multimesh_set_buffer(rid, &self.buffer);
        show_instances(target, count);
        count
    }
}

pub fn show_instances(multimesh: &mut Gd<Resource>, count: usize) {
    multimesh.set("visible_instance_count", &(count as i64).to_variant());
}
