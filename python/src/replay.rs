//! The native half of `phalanx.Replay`, which turns a replay into tables of numbers.

use phalanx::{
    bots::{Briefing, View},
    engine::{
        PlayerId, Simulation, TurnNumber, Workers,
        math::Vec2,
        rts::{Command, NEUTRAL, Order, Unit, World},
    },
    replays::{Conclusion, Playback, Reader},
};
use pyo3::prelude::*;

use crate::{convert::winners, errors::failed, setup::Setup, signals::SignalChecker, table::table};

/// The codes of the column `order`. New orders go at the end.
pub const ORDERS: [&str; 20] = [
    "move",
    "attack-move",
    "attack",
    "stop",
    "hold",
    "patrol",
    "gather",
    "build",
    "train",
    "cancel",
    "rally",
    "aimed-shot",
    "teleport",
    "stance",
    "research",
    "cast",
    "enter",
    "unload",
    "repair",
    "logic",
];

table!(Commands {
    turn: u32,
    command: u32,
    player: i8,
    unit: u32,
    order: i8,
    queued: bool,
    x: f32,
    y: f32,
    r#type: i16,
    target: i64
});
table!(Units {
    turn: u32,
    id: u32,
    player: i8,
    r#type: i16,
    x: f32,
    y: f32,
    hp: i32,
    finished: bool,
    order: i8,
    target: i64
});
table!(Players {
    turn: u32,
    player: i8,
    units: u32,
    buildings: u32,
    supply_used: u32,
    supply_limit: u32,
    defeated: bool
});
table!(Stocks { stock: u32 });

#[pyclass(frozen, module = "phalanx._native")]
pub struct Replay {
    bytes: Vec<u8>,
}

#[derive(IntoPyObject)]
struct ReplayFacts {
    names: Vec<String>,
    seed: u64,
    turns: TurnNumber,
    final_hash: Option<String>,
    result: Option<String>,
    winners: Vec<u32>,
}

fn code(order: Option<Order>) -> i8 {
    order.and_then(|order| ORDERS.iter().position(|name| *name == order.name())).map_or(-1, |code| code as i8)
}

/// The index of the type, the research or the ability that an order names.
fn named_by(order: Order) -> Option<u8> {
    match order {
        Order::Research(research) => Some(research.0),
        Order::Cast(ability, _) => Some(ability.0),
        Order::Logic(command, ..) => Some(command.0),
        _ => order.unit_type().map(|kind| kind.0),
    }
}

fn seat(player: PlayerId) -> i8 {
    if player == NEUTRAL { -1 } else { player.0 as i8 }
}

impl Replay {
    fn open(&self) -> PyResult<Reader<&[u8]>> {
        Reader::open(&*self.bytes).map_err(failed)
    }

    /// Plays the replay and checks its hashes, and passes `visit` the state before each turn of `range(start, stop,
    /// every)`.
    fn sample(
        &self,
        [start, stop, every]: [TurnNumber; 3],
        mut visit: impl FnMut(&Simulation<World>) -> PyResult<()>,
    ) -> PyResult<()> {
        let mut playback = Playback::<World, _>::start(self.open()?, &Workers::single()).map_err(failed)?;
        let mut signals = SignalChecker::new();
        for turn in 0..stop {
            if turn.checked_sub(start).is_some_and(|since| since.is_multiple_of(every)) {
                visit(playback.simulation())?;
            }
            if playback.step().map_err(failed)?.is_none() {
                break;
            }
            signals.check()?;
        }
        Ok(())
    }
}

#[pymethods]
impl Replay {
    #[new]
    fn new(bytes: &[u8]) -> Self {
        Self { bytes: bytes.into() }
    }

    fn setup(&self) -> PyResult<Setup> {
        let setup = Setup::of_replay(&self.open()?)?;
        // Starting a match validates the setup, which all other code then relies on.
        Simulation::<World>::start(&setup.parts, &Workers::single()).map_err(failed)?;
        Ok(setup)
    }

    fn facts(&self) -> PyResult<ReplayFacts> {
        let mut reader = self.open()?;
        let summary = reader.skim().map_err(failed)?;
        let outcome = if let Some(Conclusion::Decided(outcome)) = summary.conclusion { Some(outcome) } else { None };
        Ok(ReplayFacts {
            names: reader.header().metadata.players.clone(),
            seed: reader.header().seed,
            turns: summary.turns,
            final_hash: summary.final_hash.map(|hash| hash.to_string()),
            result: summary.conclusion.map(|conclusion| conclusion.to_string()),
            winners: winners(outcome),
        })
    }

    fn commands(&self, py: Python<'_>, start: TurnNumber, stop: TurnNumber) -> PyResult<Commands> {
        py.detach(|| {
            let (mut reader, mut table, mut number) = (self.open()?, Commands::default(), 0..);
            while reader.summary().turns < stop
                && let Some(chunk) = reader.next_chunk::<Command>().map_err(failed)?
            {
                let commands = chunk.turns.iter().flat_map(|turn| turn.commands.iter().map(|it| (turn.number, it)));
                for ((turn, (player, command)), number) in commands.zip(&mut number) {
                    let order = command.order;
                    let [x, y] = order.point().map_or([f32::NAN; 2], |point| point.position().to_f32());
                    let (code, kind) = (code(Some(order)), named_by(order).map_or(-1, i16::from));
                    let target = order.target().map_or(-1, |target| target.0.into());
                    for unit in command.units.iter().take_while(|_| (start..stop).contains(&turn)) {
                        table.push((turn, number, seat(*player), unit.0, code, command.queued, x, y, kind, target))?;
                    }
                }
            }
            Ok(table)
        })
    }

    fn units(&self, py: Python<'_>, turns: [TurnNumber; 3], eye: Option<u8>) -> PyResult<Units> {
        let mut table = Units::default();
        py.detach(|| {
            let setup = self.open()?.setup::<World>().map_err(failed)?;
            let mut view = eye.map(|eye| View::new(Briefing::new(&setup, PlayerId(eye))));
            self.sample(turns, |simulation| {
                let mut add = |unit: Unit| {
                    let ([x, y], target) = (Vec2::to_f32(unit.position), unit.target.map_or(-1, |it| it.0.into()));
                    let (turn, kind, order) = (simulation.next_turn(), unit.unit_type.0.into(), code(unit.order));
                    table.push((turn, unit.id.0, seat(unit.player), kind, x, y, unit.hp, unit.finished, order, target))
                };
                let Some(view) = &mut view else {
                    for unit in simulation.state().units().chain(simulation.state().deposits()) {
                        add(unit)?;
                    }
                    return Ok(());
                };
                view.refresh(simulation);
                for unit in [&view.own, &view.allies, &view.enemies, &view.deposits].into_iter().flatten() {
                    add(*unit)?;
                }
                Ok(())
            })
        })?;
        Ok(table)
    }

    /// The stocks are a table of their own, with one number for each resource of each row of players.
    fn players(&self, py: Python<'_>, turns: [TurnNumber; 3]) -> PyResult<(Players, Stocks)> {
        let (mut table, mut stocks) = (Players::default(), Stocks::default());
        py.detach(|| {
            self.sample(turns, |simulation| {
                let (world, rules) = (simulation.state(), simulation.context().rules());
                for (player, it) in simulation.terms().seats().filter_map(|seat| Some((seat, world.player(seat)?))) {
                    let (turn, limit) = (simulation.next_turn(), it.supply_limit(rules));
                    table.push((turn, seat(player), it.units, it.buildings, it.supply_used, limit, it.defeated))?;
                    for amount in &it.stock {
                        stocks.push((*amount,))?;
                    }
                }
                Ok(())
            })
        })?;
        Ok((table, stocks))
    }
}
