//! From the mouse and the keys to commands. Nothing here changes the match: only a command that comes back in a turn does.

use std::collections::BTreeSet;

use macroquad::prelude::*;
use phalanx::engine::{
    math,
    rts::{Command, NEUTRAL, Order, Point, Selection, Unit, UnitId, UnitTypeId},
};

use crate::{
    board::Board,
    camera::{Camera, mouse},
};

const DIGITS: [KeyCode; 9] = {
    use KeyCode::*;
    [Key1, Key2, Key3, Key4, Key5, Key6, Key7, Key8, Key9]
};
/// In cells. A shorter drag is a click.
const CLICK: f32 = 0.3;

#[derive(Default)]
pub struct Controls {
    pub selected: BTreeSet<UnitId>,
    /// What the next left click does, if it does not select.
    pub aim: Option<Aim>,
    drag_start: Option<Vec2>,
}

#[derive(Clone, Copy)]
pub enum Aim {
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
    pub fn read(&mut self, board: &Board, camera: &Camera) -> Vec<Command> {
        let place = camera.pointed_at(&board.view.briefing.map);
        let orders = [self.read_keys(board), self.read_mouse(board, camera, place)].into_iter().flatten();
        let command = if is_shift_down() { Command::queued } else { Command::new };
        let units = || Selection::new(self.units(board).map(|unit| unit.id)).ok().filter(|units| !units.is_empty());
        orders.filter_map(|order| Some(command(units()?, order))).collect()
    }

    fn read_keys(&mut self, board: &Board) -> Option<Order> {
        let chosen = DIGITS.into_iter().zip(self.menu(board)).find(|(key, _)| is_key_pressed(*key));
        match chosen.map(|(_, kind)| kind) {
            Some(kind) if board.view.rules()[kind].is_unit() => return Some(Order::Train(kind)),
            Some(kind) => self.aim = Some(Aim::Build(kind)),
            None if is_key_pressed(KeyCode::A) && !self.selected.is_empty() => self.aim = Some(Aim::AttackMove),
            None if is_key_pressed(KeyCode::Escape) => self.aim = None,
            None => {}
        }
        let plain = [(KeyCode::S, Order::Stop), (KeyCode::H, Order::Hold), (KeyCode::C, Order::Cancel(None))];
        plain.into_iter().find(|(key, _)| is_key_pressed(*key)).map(|(_, order)| order)
    }

    fn read_mouse(&mut self, board: &Board, camera: &Camera, place: Vec2) -> Option<Order> {
        if is_mouse_button_pressed(MouseButton::Right) && self.aim.take().is_none() {
            return Some(self.order_for(board, place));
        }
        if is_mouse_button_pressed(MouseButton::Left) && !camera.minimap.contains(mouse()) {
            match self.aim.take() {
                Some(Aim::AttackMove) => return Some(Order::AttackMove(point(place))),
                Some(Aim::Build(kind)) => return Some(Order::Build(kind, point(place))),
                None => self.drag_start = Some(place),
            }
        }
        if let Some(area) = self.dragged(camera).filter(|_| !is_mouse_button_down(MouseButton::Left)) {
            self.drag_start = None;
            self.select(board, area);
        }
        None
    }

    /// What a right click means there.
    fn order_for(&self, board: &Board, place: Vec2) -> Order {
        let has_workers = self.units(board).any(|unit| board.kind(unit).is_worker());
        match board.things().rfind(|thing| board.bounds(thing).contains(place)) {
            _ if self.units(board).all(|unit| board.kind(unit).is_building()) => Order::Rally(point(place)),
            Some(it) if it.player == NEUTRAL && has_workers => Order::Gather(Point::near(it.position)),
            Some(it) if it.player == board.me() && !it.finished && has_workers => {
                Order::Build(it.unit_type, Point::near(it.position))
            }
            Some(it) if board.view.enemies.iter().any(|enemy| enemy.id == it.id) => Order::Attack(it.id),
            _ => Order::Move(point(place)),
        }
    }

    /// A box takes the units in it, or else the buildings.
    fn select(&mut self, board: &Board, area: Rect) {
        let inside = board.view.own.iter().filter(|unit| board.bounds(unit).overlaps(&area));
        let (units, buildings): (Vec<&Unit>, _) = inside.partition(|unit| board.kind(unit).is_unit());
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

    /// Those of the selection that are alive.
    pub fn units<'a>(&'a self, board: &'a Board) -> impl Iterator<Item = &'a Unit> {
        board.view.own.iter().filter(|unit| self.selected.contains(&unit.id))
    }

    /// What the selection can build or train, in the order of the number keys.
    pub fn menu(&self, board: &Board) -> Vec<UnitTypeId> {
        let makers = self.units(board).filter(|unit| unit.finished).map(|unit| board.kind(unit));
        let kinds: BTreeSet<_> = makers.flat_map(|kind| kind.builds.iter().chain(&kind.trains)).copied().collect();
        kinds.into_iter().take(DIGITS.len()).collect()
    }
}
