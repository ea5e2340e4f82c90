//! Turns the mouse and the keys into commands. A command changes the match only when it comes back in a turn.

use std::collections::BTreeSet;

use macroquad::prelude::*;
use phalanx::engine::{
    math,
    rts::{Command, NEUTRAL, Order, Point, Selection, Unit, UnitId, UnitTypeId},
};

use crate::{
    camera::{Camera, mouse},
    player_view::PlayerView,
};

const DIGITS: [KeyCode; 9] = {
    use KeyCode::*;
    [Key1, Key2, Key3, Key4, Key5, Key6, Key7, Key8, Key9]
};
/// A drag shorter than this many cells is a click.
const CLICK: f32 = 0.3;

#[derive(Default)]
pub struct Controls {
    pub selected: BTreeSet<UnitId>,
    /// What the next left click does, if it does not select.
    pub click_action: Option<ClickAction>,
    drag_start: Option<Vec2>,
}

#[derive(Clone, Copy)]
pub enum ClickAction {
    AttackMove,
    Build(UnitTypeId),
}

fn is_shift_down() -> bool {
    is_key_down(KeyCode::LeftShift) || is_key_down(KeyCode::RightShift)
}

fn point(place: Vec2) -> Point {
    Point::near(math::Vec2::from_f32(place.into()))
}

impl Controls {
    pub fn read(&mut self, game: &PlayerView, camera: &Camera) -> Vec<Command> {
        let place = camera.pointed_at(&game.view.briefing.map);
        let orders = [self.read_keys(game), self.read_mouse(game, camera, place)].into_iter().flatten();
        let command = if is_shift_down() { Command::queued } else { Command::new };
        let units = || Selection::new(self.units(game).map(|unit| unit.id)).ok().filter(|units| !units.is_empty());
        orders.filter_map(|order| Some(command(units()?, order))).collect()
    }

    fn read_keys(&mut self, game: &PlayerView) -> Option<Order> {
        let chosen = DIGITS.into_iter().zip(self.menu(game)).find(|(key, _)| is_key_pressed(*key));
        match chosen.map(|(_, kind)| kind) {
            Some(kind) if game.view.rules()[kind].is_unit() => return Some(Order::Train(kind)),
            Some(kind) => self.click_action = Some(ClickAction::Build(kind)),
            None if is_key_pressed(KeyCode::A) && !self.selected.is_empty() => {
                self.click_action = Some(ClickAction::AttackMove)
            }
            None if is_key_pressed(KeyCode::Escape) => self.click_action = None,
            None => {}
        }
        let plain = [(KeyCode::S, Order::Stop), (KeyCode::H, Order::Hold), (KeyCode::C, Order::Cancel(None))];
        plain.into_iter().find(|(key, _)| is_key_pressed(*key)).map(|(_, order)| order)
    }

    fn read_mouse(&mut self, game: &PlayerView, camera: &Camera, place: Vec2) -> Option<Order> {
        if is_mouse_button_pressed(MouseButton::Right) && self.click_action.take().is_none() {
            return Some(self.order_for(game, place));
        }
        if is_mouse_button_pressed(MouseButton::Left) && !camera.minimap.contains(mouse()) {
            match self.click_action.take() {
                Some(ClickAction::AttackMove) => return Some(Order::AttackMove(point(place))),
                Some(ClickAction::Build(kind)) => return Some(Order::Build(kind, point(place))),
                None => self.drag_start = Some(place),
            }
        }
        if let Some(area) = self.dragged(camera).filter(|_| !is_mouse_button_down(MouseButton::Left)) {
            self.drag_start = None;
            self.select(game, area);
        }
        None
    }

    /// The order that a right click on `place` gives.
    fn order_for(&self, game: &PlayerView, place: Vec2) -> Order {
        let has_workers = self.units(game).any(|unit| game.kind(unit).is_worker());
        match game.entities().rfind(|entity| game.bounds(entity).contains(place)) {
            _ if self.units(game).all(|unit| game.kind(unit).is_building()) => Order::Rally(point(place)),
            Some(it) if it.player == NEUTRAL && has_workers => Order::Gather(Point::near(it.position)),
            Some(it) if it.player == game.me() && !it.finished && has_workers => {
                Order::Build(it.unit_type, Point::near(it.position))
            }
            Some(it) if game.view.enemies.iter().any(|enemy| enemy.id == it.id) => Order::Attack(it.id),
            _ => Order::Move(point(place)),
        }
    }

    /// Selects the units in a box, or the buildings if it has no units.
    fn select(&mut self, game: &PlayerView, area: Rect) {
        let inside = game.view.own.iter().filter(|unit| game.bounds(unit).overlaps(&area));
        let (units, buildings): (Vec<&Unit>, _) = inside.partition(|unit| game.kind(unit).is_unit());
        let most = if area.size().length() < CLICK { 1 } else { usize::MAX };
        if !is_shift_down() {
            self.selected.clear();
        }
        self.selected.extend(if units.is_empty() { buildings } else { units }.iter().take(most).map(|unit| unit.id));
    }

    /// The box that is being dragged, in cells.
    pub fn dragged(&self, camera: &Camera) -> Option<Rect> {
        let (start, end) = (self.drag_start?, camera.to_map(mouse()));
        let (corner, size) = (start.min(end), (start - end).abs());
        Some(Rect::new(corner.x, corner.y, size.x, size.y))
    }

    /// The selected units that are still alive.
    pub fn units<'a>(&'a self, game: &'a PlayerView) -> impl Iterator<Item = &'a Unit> {
        game.view.own.iter().filter(|unit| self.selected.contains(&unit.id))
    }

    /// What the selection can build or train, in the order of the number keys.
    pub fn menu(&self, game: &PlayerView) -> Vec<UnitTypeId> {
        let makers = self.units(game).filter(|unit| unit.finished).map(|unit| game.kind(unit));
        let kinds: BTreeSet<_> = makers.flat_map(|kind| kind.builds.iter().chain(&kind.trains)).copied().collect();
        kinds.into_iter().take(DIGITS.len()).collect()
    }
}
