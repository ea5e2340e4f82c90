//! Turns the mouse and the keys into commands. A command changes the match only when it comes back in a turn.

use std::collections::BTreeSet;

use macroquad::prelude::*;
use phalanx::engine::{
    math,
    rts::{
        AbilityId, Command, LogicCommandId, NEUTRAL, Order, Point, Selection, Target, TargetKind, Unit, UnitId,
        UnitTypeId,
    },
};

use crate::{
    camera::{Camera, mouse},
    menu::{self, Entry},
    player_view::PlayerView,
};

const DIGITS: [KeyCode; 9] = {
    use KeyCode::*;
    [Key1, Key2, Key3, Key4, Key5, Key6, Key7, Key8, Key9]
};
/// These give the logic's own commands.
pub const LOGIC_KEYS: [KeyCode; 9] = {
    use KeyCode::*;
    [F1, F2, F3, F4, F5, F6, F7, F8, F9]
};
/// A drag shorter than this many cells is a click.
const CLICK: f32 = 0.3;

#[derive(Default)]
pub struct Controls {
    pub selected: BTreeSet<UnitId>,
    /// What the next left click does, if it does not select.
    pub click_action: Option<ClickAction>,
    /// Whether groups keep their shape and the pace of the slowest.
    pub in_formation: bool,
    drag_start: Option<Vec2>,
}

#[derive(Clone, Copy)]
pub enum ClickAction {
    AttackMove,
    Build(UnitTypeId),
    Cast(AbilityId),
    Unload,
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
        let keeps_shape = |order: Order| self.in_formation && matches!(order, Order::Move(_) | Order::AttackMove(_));
        let commands = orders.filter_map(|order| Some(command(units()?, order)));
        let commands =
            commands.map(|command| if keeps_shape(command.order) { command.in_formation() } else { command });
        // The logic is told of the selection and of where the pointer is.
        let pressed =
            (0..).zip(LOGIC_KEYS).zip(game.view.rules().logic_commands()).find(|((_, key), _)| is_key_pressed(*key));
        let of_logic = pressed.map(|((id, _), _)| Order::Logic(LogicCommandId(id), Target::Point(point(place)), 0));
        commands.chain(of_logic.map(|order| Command::new(units().unwrap_or_default(), order))).collect()
    }

    fn read_keys(&mut self, game: &PlayerView) -> Option<Order> {
        let chosen = DIGITS.into_iter().zip(self.menu(game)).find(|(key, _)| is_key_pressed(*key));
        let rules = game.view.rules();
        match chosen.map(|(_, entry)| entry) {
            Some(Entry::Make(kind)) if rules[kind].is_unit() => return Some(Order::Train(kind)),
            Some(Entry::Make(kind)) => self.click_action = Some(ClickAction::Build(kind)),
            Some(Entry::Cast(ability)) if rules[ability].target == TargetKind::None => {
                return Some(Order::Cast(ability, Target::None));
            }
            Some(Entry::Cast(ability)) => self.click_action = Some(ClickAction::Cast(ability)),
            Some(Entry::Research(research)) => return Some(Order::Research(research)),
            Some(Entry::Stance(kind)) => return Some(Order::Stance(kind)),
            None if is_key_pressed(KeyCode::F) => self.in_formation = !self.in_formation,
            None if is_key_pressed(KeyCode::U) && !self.selected.is_empty() => {
                self.click_action = Some(ClickAction::Unload)
            }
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
                Some(ClickAction::Cast(ability)) if game.view.rules()[ability].target == TargetKind::Unit => {
                    return Some(Order::Cast(ability, Target::Unit(game.entity_at(place)?.id)));
                }
                Some(ClickAction::Cast(ability)) => return Some(Order::Cast(ability, Target::Point(point(place)))),
                Some(ClickAction::Unload) => return Some(Order::Unload(point(place))),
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
        let can_repair = |it: &Unit| {
            let is_damaged = game.kind(it).is_repairable() && (it.hp as u32) < game.view.full_hp(it);
            is_damaged
                && game.view.briefing.is_friend(it.player)
                && self.units(game).any(|unit| game.kind(unit).repairs)
        };
        let can_enter = |it: &Unit| {
            it.player == game.me()
                && self.units(game).any(|unit| game.view.rules().can_carry(it.unit_type, unit.unit_type))
        };
        match game.entity_at(place) {
            _ if self.units(game).all(|unit| game.kind(unit).is_building()) => Order::Rally(point(place)),
            Some(it) if it.player == NEUTRAL && has_workers => Order::Gather(Point::near(it.position)),
            Some(it) if it.player == game.me() && !it.finished && has_workers => {
                Order::Build(it.unit_type, Point::near(it.position))
            }
            Some(it) if can_repair(it) => Order::Repair(it.id),
            Some(it) if can_enter(it) => Order::Enter(it.id),
            Some(it) if game.view.enemies.iter().any(|enemy| enemy.id == it.id) => Order::Attack(it.id),
            _ => Order::Move(point(place)),
        }
    }

    /// Selects the units in a box, or the buildings if it has no units.
    fn select(&mut self, game: &PlayerView, area: Rect) {
        let inside = game.view.own.iter().filter(|unit| unit.inside().is_none() && game.bounds(unit).overlaps(&area));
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

    /// The selected units that are still alive, and not inside another.
    pub fn units<'a>(&'a self, game: &'a PlayerView) -> impl Iterator<Item = &'a Unit> {
        game.view.own.iter().filter(|unit| unit.inside().is_none() && self.selected.contains(&unit.id))
    }

    /// What the selection can do, in the order of the number keys.
    pub fn menu(&self, game: &PlayerView) -> Vec<Entry> {
        let mut entries = menu::entries(&game.view, self.units(game));
        entries.truncate(DIGITS.len());
        entries
    }
}
