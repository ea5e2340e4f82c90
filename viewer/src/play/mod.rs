//! The RTS for the playing page. It tells a player only what their team knows.

mod alerts;
mod orders;
mod panel;
mod selection;

use std::marker::PhantomData;

use alerts::Alerts;
use orders::OrderInput;
use phalanx_bots::{Briefing, Roster, render::Controls};
use phalanx_engine::{MatchSetup, Moment, PlayerId, Turn};
use phalanx_rts::{Command, RtsGame, Setup};
use phalanx_session::LocalMatch;
use phalanx_web::{Choices, Picture, Screen, Seating};
use selection::{Selected, SelectionInput};
use serde::Deserialize;
use serde_json::json;

use crate::{
    boards::boards,
    draw_list::{Animator, DrawList, Sprite},
    match_info::MatchInfo,
    records::{self, Marks, merged},
    types::Simulation,
    welcome::{walls, welcome},
};

/// Of more units than this, the orders are not drawn.
const MAX_ROUTES: usize = 12;

/// A place that the player points at: its x and y, and how far from it a unit may be. All are in cells.
type Pointer = [f32; 3];

/// What the page sends. `play/controls.js` writes it.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Input {
    Select(SelectionInput),
    Order(OrderInput),
    /// A right click.
    Suggest {
        at: Pointer,
        queued: bool,
    },
    /// A finger's tap, which is a click on one of the player's own units and a right click elsewhere.
    Tap(Pointer),
    /// The building that the player is placing, and where.
    Site(Option<(String, [f32; 2])>),
}

/// The [`Screen`] of the RTS, or of a game that wraps it.
pub struct RtsScreen<G>(View, PhantomData<fn() -> G>);

struct View {
    seat: Option<PlayerId>,
    animator: Animator,
    /// It has the positions after the last turn.
    latest: Animator,
    selected: Selected,
    alerts: Alerts,
    site: Option<(String, [f32; 2])>,
    /// The id of the player's next aimed shot, as far as this page knows.
    next_attack: u32,
    known_fog: Option<String>,
}

/// What the player sees at one moment.
struct Sight<'a> {
    simulation: &'a Simulation,
    seat: Option<PlayerId>,
    drawn: DrawList,
}

impl<'a> Sight<'a> {
    fn controls(&self, selected: &Selected) -> Option<Controls<'a>> {
        let shown = Moment::new(self.simulation.state(), self.simulation.context(), self.simulation.next_turn());
        Some(Controls::new(shown, self.seat?, selected.ids()))
    }

    fn sprite_at(&self, at: Pointer) -> Option<&Sprite> {
        let id = self.drawn.pick(self.simulation, at)?;
        self.drawn.sprites.iter().find(|sprite| sprite.unit.id == id)
    }

    /// A spectator may look at anybody's units.
    fn is_own(&self, player: PlayerId) -> bool {
        self.seat.is_none_or(|seat| seat == player)
    }
}

impl View {
    /// The fog lifts once the match is decided.
    fn eye(&self, simulation: &Simulation) -> Option<PlayerId> {
        self.seat.filter(|_| !simulation.is_over())
    }

    fn sight<'a>(&mut self, simulation: &'a Simulation) -> Sight<'a> {
        Sight { simulation, seat: self.seat, drawn: self.animator.draw_list(simulation, self.eye(simulation)) }
    }

    fn take_input(&mut self, input: Input, simulation: &Simulation) -> Result<Option<Command>, String> {
        let sight = self.sight(simulation);
        match input {
            Input::Select(input) => self.selected.change(input, &sight),
            Input::Order(input) => {
                return orders::command(input, &sight, &self.selected, &mut self.next_attack).map(Some);
            }
            Input::Suggest { at, queued } => return Ok(orders::suggest(at, queued, &sight, &self.selected)),
            Input::Tap(at) => {
                let is_own = sight.sprite_at(at).is_some_and(|it| it.unit.finished && sight.is_own(it.unit.player));
                match orders::suggest(at, false, &sight, &self.selected).filter(|_| !is_own) {
                    Some(command) => return Ok(Some(command)),
                    None => self.selected.change(SelectionInput::Pick { at, add: false }, &sight),
                }
            }
            Input::Site(site) => self.site = site,
        }
        Ok(None)
    }

    fn draw(&mut self, simulation: &Simulation) -> Picture {
        let (mut sight, eye) = (self.sight(simulation), self.eye(simulation));
        self.selected.forget_lost(&sight);
        let head = json!({
            "players": panel::players(&sight),
            "board": boards(simulation, self.seat),
            "selection": panel::selection(&sight, &self.selected),
            "actions": sight.controls(&self.selected).map(|controls| panel::actions(&sight, &controls)),
            "groups": self.selected.group_sizes(),
            "site": self.site.as_ref().and_then(|(name, at)| panel::site(&sight, name, *at)),
            "alerts": self.alerts.take(),
            "focus": self.selected.take_focus(),
        });
        let own = self.selected.ids().filter_map(|id| simulation.state().unit(id)).filter(|it| sight.is_own(it.player));
        for unit in Vec::from_iter(own.take(MAX_ROUTES)) {
            sight.drawn.show_route(simulation, unit.id);
        }
        let marks = |sprite: &Sprite| Marks { is_selected: self.selected.contains(sprite.unit.id), differs: false };
        let (layout, bytes) = records::encode(simulation, sight.drawn, (eye, self.known_fog.as_deref()), &marks);
        self.known_fog = layout["fog"].as_str().map(Into::into);
        Picture { fields: merged(layout, head), bytes }
    }
}

fn open(setup: &MatchSetup<Setup>, seat: Option<PlayerId>, names: Vec<String>) -> (View, Picture) {
    let mut info = MatchInfo::default();
    info.metadata.players = names;
    let home = seat.and_then(|seat| Setup::starting_armies(setup).find(|(_, army)| army.player == seat));
    let own = json!({"seat": seat, "home": home.map(|(_, army)| army.at.to_f32()), "logic": panel::logic_commands(&setup.game.rules)});
    let (animator, latest, selected, alerts) = Default::default();
    let view = View { seat, animator, latest, selected, alerts, site: None, next_attack: 0, known_fog: None };
    (view, Picture { fields: merged(welcome(setup, &info), own), bytes: walls(&setup.game.map) })
}

impl<G: RtsGame> Screen for RtsScreen<G> {
    type Game = G;
    type Input = Input;

    fn open(Seating { setup, seat, names, .. }: Seating<'_, G>) -> (Self, Picture) {
        let (view, welcome) = open(&G::world_setup(setup), seat, names);
        (Self(view, PhantomData), welcome)
    }

    fn follow(&mut self, simulation: &phalanx_engine::Simulation<G>) {
        let view = &mut self.0;
        view.animator.trade_positions(&mut view.latest, simulation);
        // The page marks the player's own orders as they are given, and those of others are not theirs to see.
        view.animator.follow(&Turn::empty(0), simulation);
        view.alerts.follow(simulation, view.seat);
    }

    fn take_input(
        &mut self,
        input: Input,
        simulation: &phalanx_engine::Simulation<G>,
    ) -> Result<Vec<G::Command>, String> {
        Ok(self.0.take_input(input, simulation)?.map(G::wrap_command).into_iter().collect())
    }

    fn draw(&mut self, simulation: &phalanx_engine::Simulation<G>) -> Picture {
        self.0.draw(simulation)
    }

    fn seat_bot(game: &mut LocalMatch<G>, seat: PlayerId, name: &str) -> Result<(), String> {
        let (roster, briefing) = (Roster::built_in(), Briefing::new(&G::world_setup(game.setup()), seat));
        let bot = roster.find(name).map_err(|error| error.to_string())?;
        game.set_bot(seat, bot.name(), bot.pilot(briefing)).map_err(|error| error.to_string())
    }

    fn choices(setup: &MatchSetup<G::Setup>, seat: PlayerId) -> Choices {
        let game: &Setup = setup.game.as_ref();
        let factions = game.rules.factions.iter().filter(|_| game.factions.get(seat.index()).is_none());
        Choices {
            teams: game.teams.is_empty() && setup.terms.players > 2,
            names: factions.map(|it| it.name.clone()).collect(),
        }
    }
}
