//! Keeps what this player knows of the match, ready to draw.

use std::time::Duration;

use macroquad::prelude::*;
use phalanx::{
    Smoother,
    bots::{Briefing, View},
    engine::{
        EventUpdate, PlayerId,
        rts::{Cell, Event, Ground, Medium, Unit, UnitId, UnitType, Visibility},
    },
};

use crate::connect::Online;

/// A unit that moves further in one turn has teleported.
const TELEPORT_DISTANCE: f32 = 4.0;
const STRIKE_SECONDS: f64 = 0.15;
const MESSAGE_SECONDS: f64 = 6.0;

pub struct PlayerView {
    /// The same fogged view that a bot gets, so nothing hidden can be drawn by mistake.
    pub view: View,
    /// A pixel for each cell, darkened by the fog.
    pub ground: Texture2D,
    /// Who struck whom, and when.
    pub strikes: Vec<(UnitId, UnitId, f64)>,
    message: (String, f64),
    smoother: Smoother<UnitId>,
    progress: f32,
    is_ground_stale: bool,
}

/// A quarter of a cell's colour in full sight. Higher ground is lighter.
fn shade_of(ground: Ground) -> [u8; 3] {
    let flat = match ground {
        Ground { blocked: true, .. } => return [34, 34, 38],
        Ground { water: true, .. } => [10, 18, 34],
        Ground { blocks_sight: true, .. } => [5, 14, 7],
        Ground { speed: ..=99, .. } => [18, 17, 11],
        Ground { speed: 101.., .. } => [26, 23, 17],
        _ => [14, 20, 15],
    };
    flat.map(|part| part + 3 * ground.height.min(9))
}

impl PlayerView {
    /// Returns `None` until the first turn has run, and always for a spectator.
    pub fn new(online: &mut Online) -> Option<Self> {
        let has_run = online.shown().is_some_and(|shown| shown.next_turn > 0);
        let player = online.player().filter(|_| has_run && online.client().has_started())?;
        let view = View::new(Briefing::new(online.session().setup()?, player));
        let (width, height) = (view.briefing.map.width() as u16, view.briefing.map.height() as u16);
        let ground = Texture2D::from_image(&Image::gen_image_color(width, height, BLACK));
        ground.set_filter(FilterMode::Nearest);
        let (strikes, message, smoother) = (Vec::new(), (String::new(), 0.0), Smoother::new(TELEPORT_DISTANCE));
        let mut game = Self { view, ground, strikes, message, smoother, progress: 0.0, is_ground_stale: true };
        game.follow(online);
        Some(game)
    }

    /// Takes in the turn that is now shown. Call it after each step.
    pub fn follow(&mut self, online: &Online) {
        let Some(shown) = online.shown() else { return };
        self.view.refresh(shown);
        self.view.witness(shown, online.events().filter(EventUpdate::is_new).map(|update| update.event));
        for update in online.events().filter(EventUpdate::is_new) {
            if let Event::Printed(text) = update.event {
                eprintln!("turn {}: {text}", update.turn);
            }
        }
        for event in std::mem::take(&mut self.view.events) {
            match event {
                Event::Fired { attacker, target } => self.strikes.push((attacker, target, get_time())),
                Event::Refused { order, reason, .. } => self.say(format!("{}: {reason}", order.name())),
                Event::Researched { research, .. } => {
                    self.say(format!("researched {}", self.view.rules()[research].name))
                }
                Event::Defeated(player) => self.say(format!("player {player} is out")),
                _ => {}
            }
        }
        let in_sight = [&self.view.own, &self.view.allies, &self.view.enemies].into_iter().flatten();
        self.smoother.update(shown.next_turn, in_sight.map(|unit| (unit.id, unit.position.to_f32())));
        self.is_ground_stale = true;
    }

    /// Advances the animations. Call it in each frame.
    pub fn animate(&mut self, frame: Duration, turn_progress: f32) {
        self.smoother.fade(frame);
        self.progress = turn_progress;
        self.strikes.retain(|(.., at)| get_time() - at < STRIKE_SECONDS);
        if std::mem::take(&mut self.is_ground_stale) {
            self.paint_ground();
        }
    }

    fn paint_ground(&self) {
        let map = &self.view.briefing.map;
        let cells = (0..map.height() as i32).flat_map(|y| (0..map.width() as i32).map(move |x| Cell::new(x, y)));
        let pixel = |cell: Cell| {
            let quarters = match self.view.fog.at(cell) {
                Visibility::Visible => 4,
                Visibility::Explored => 2,
                Visibility::Hidden => 1,
            };
            let [red, green, blue] = shade_of(map.ground(cell));
            [red * quarters, green * quarters, blue * quarters, u8::MAX]
        };
        self.ground.update_from_bytes(map.width(), map.height(), &Vec::from_iter(cells.flat_map(pixel)));
    }

    /// Everything in sight or remembered, with what lies underneath first.
    pub fn entities(&self) -> impl DoubleEndedIterator<Item = &Unit> {
        let View { deposits, enemy_buildings, enemies, allies, own, .. } = &self.view;
        let enemy_units = enemies.iter().filter(|unit| self.kind(unit).is_unit());
        let all = deposits
            .iter()
            .chain(enemy_buildings)
            .chain(enemy_units)
            .chain(allies)
            .chain(own)
            .filter(|unit| unit.inside().is_none());
        let flies = |unit: &&Unit| self.kind(unit).medium == Medium::Air;
        all.clone().filter(move |unit| !flies(unit)).chain(all.filter(flies))
    }

    /// The topmost thing at a place.
    pub fn entity_at(&self, place: Vec2) -> Option<&Unit> {
        self.entities().rfind(|entity| self.bounds(entity).contains(place))
    }

    /// Where a unit in sight is on this frame, between two turns.
    pub fn place_of(&self, id: UnitId) -> Option<Vec2> {
        self.smoother.position(&id, self.progress).map(Vec2::from)
    }

    pub fn bounds(&self, unit: &Unit) -> Rect {
        let kind = self.kind(unit);
        let width = kind.size().map_or(2.0 * f64::from(kind.radius()) as f32, f32::from);
        let centre = self.place_of(unit.id).unwrap_or(unit.position.to_f32().into());
        Rect::new(centre.x - width / 2.0, centre.y - width / 2.0, width, width)
    }

    pub fn kind(&self, unit: &Unit) -> &UnitType {
        &self.view.rules()[unit.unit_type]
    }

    pub fn me(&self) -> PlayerId {
        self.view.briefing.player
    }

    pub fn home(&self) -> Vec2 {
        // Logic may have made all the player's units.
        let start = self.view.briefing.starts[self.me().index()].or(self.view.own.first().map(|unit| unit.position));
        start.unwrap_or_default().to_f32().into()
    }

    pub fn say(&mut self, text: String) {
        self.message = (text, get_time() + MESSAGE_SECONDS);
    }

    pub fn message(&self) -> &str {
        if get_time() < self.message.1 { &self.message.0 } else { "" }
    }
}
