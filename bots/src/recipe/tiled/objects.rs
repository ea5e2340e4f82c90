//! Turns objects into starts, armies, creeps, deposits and areas, by their class.

use phalanx_engine::{
    MAX_PLAYERS, PlayerId,
    math::{Angle, Fx, Vec2},
};
use phalanx_rts::{Army, CREEPS, MAX_UNITS, Map, NEUTRAL};
use tiled::{Object, ObjectAlignment, ObjectShape};

use super::properties::Properties;

/// What stands on a map. Each entry begins with the id of its object.
#[derive(Default)]
pub struct MapObjects {
    pub starts: Vec<(u32, PlayerId, Vec2)>,
    pub armies: Vec<(u32, Army)>,
}

/// The point of a tile object that its position names, as a share of its width and its height.
fn anchor(alignment: ObjectAlignment) -> [f64; 2] {
    match alignment {
        ObjectAlignment::TopLeft => [0.0, 0.0],
        ObjectAlignment::Top => [0.5, 0.0],
        ObjectAlignment::TopRight => [1.0, 0.0],
        ObjectAlignment::Left => [0.0, 0.5],
        ObjectAlignment::Center => [0.5, 0.5],
        ObjectAlignment::Right => [1.0, 0.5],
        ObjectAlignment::Unspecified | ObjectAlignment::BottomLeft => [0.0, 1.0],
        ObjectAlignment::Bottom => [0.5, 1.0],
        ObjectAlignment::BottomRight => [1.0, 1.0],
    }
}

/// Two opposite corners of an object, in cells.
fn corners(object: &Object<'_>, offset: [f64; 2], tile_size: [f64; 2]) -> Result<[Vec2; 2], String> {
    let size = match object.shape {
        ObjectShape::Rect { width, height }
        | ObjectShape::Ellipse { width, height }
        | ObjectShape::Capsule { width, height } => [width, height].map(f64::from),
        ObjectShape::Point(..) => [0.0; 2],
        _ => return Err("it must be a point, a rectangle, an ellipse or a tile".into()),
    };
    let anchor = object.get_tile().map_or([0.0; 2], |tile| anchor(tile.get_tileset().object_alignment));
    // The engine's sine is the same on every platform.
    let turned =
        Angle((f64::from(object.rotation).rem_euclid(360.0) / 360.0 * 65_536.0).round() as u32 as u16).direction();
    let (cos, sin) = (f64::from(turned.x), f64::from(turned.y));
    Ok([0.0, 1.0].map(|share| {
        let [x, y] = [0, 1].map(|axis| (share - anchor[axis]) * size[axis]);
        let pixels = [f64::from(object.x) + x * cos - y * sin, f64::from(object.y) + x * sin + y * cos];
        let [x, y] = [0, 1]
            .map(|axis| Fx::from_f64(((pixels[axis] + offset[axis]) / tile_size[axis]).clamp(-16_000.0, 16_000.0)));
        Vec2::new(x, y)
    }))
}

impl MapObjects {
    /// An object of another class is a game's own, and is left alone. A tile object has its tile's class and properties
    /// unless it has its own.
    pub fn add(
        &mut self,
        object: &Object<'_>,
        offset: [f64; 2],
        tile_size: [f64; 2],
        map: &mut Map,
    ) -> Result<(), String> {
        let tile = object.get_tile().and_then(|tile| tile.get_tile());
        let class = Some(&object.user_type).filter(|class| !class.is_empty()).or(tile.as_ref().map(|it| &it.user_type));
        let class = class.map(|class| class.trim().to_ascii_lowercase()).unwrap_or_default();
        if !["start", "army", "creep", "deposit", "area"].contains(&&*class) {
            return Ok(());
        }
        let properties =
            Properties([&object.properties].into_iter().chain(tile.as_ref().map(|it| &it.properties)).collect());
        let ([first, last], name) =
            (corners(object, offset, tile_size)?, Some(object.name.trim()).filter(|name| !name.is_empty()));
        let player = || {
            let seat = properties.whole("player", 0..=u32::from(MAX_PLAYERS) - 1)?;
            seat.map(|seat| PlayerId(seat as u8)).ok_or_else(|| format!("this {class} needs the property `player`"))
        };
        let owner = match &*class {
            "area" if object.rotation % 90.0 != 0.0 => return Err("an area can be rotated only by right angles".into()),
            "area" => {
                let (from, to) = (
                    Vec2::new(first.x.min(last.x), first.y.min(last.y)),
                    Vec2::new(first.x.max(last.x), first.y.max(last.y)),
                );
                return map.add_area(name.ok_or("an area needs a name")?, from, to).map_err(|error| error.to_string());
            }
            "start" => return self.add_start(object.id(), player()?, (first + last) / 2),
            "army" => player()?,
            "creep" => CREEPS,
            _ => NEUTRAL,
        };
        let kind = properties
            .text("type")?
            .or(name)
            .ok_or_else(|| format!("this {class} needs the property `type`, or its type as its name"))?;
        let mut army =
            Army::new(owner, kind, properties.whole("count", 1..=MAX_UNITS)?.unwrap_or(1), (first + last) / 2);
        army.faction = properties.text("faction")?.filter(|_| class == "army").map(Into::into);
        self.armies.push((object.id(), army));
        Ok(())
    }

    fn add_start(&mut self, id: u32, player: PlayerId, at: Vec2) -> Result<(), String> {
        if let Some((other, ..)) = self.starts.iter().find(|start| start.1 == player) {
            return Err(format!("player {player} already has a start, object {other}"));
        }
        self.starts.push((id, player, at));
        self.starts.sort_by_key(|start| start.1);
        Ok(())
    }

    /// The fewest seats that hold every start and army, if it has any.
    pub fn players(&self) -> Option<u8> {
        let owners = self.armies.iter().map(|(_, army)| army.player).filter(|player| *player < CREEPS);
        owners.chain(self.starts.iter().map(|start| start.1)).map(|player| player.0 + 1).max()
    }
}
