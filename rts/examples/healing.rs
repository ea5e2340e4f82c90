//! A game that wraps the RTS world and adds a healing ability: a command, a number for each unit, and a system.
//!
//! It writes no code for hashes, snapshots or diffs, yet all three cover what it adds. Networking and replays take it like
//! any other `Game`. Run it with `cargo run --example healing`.

use std::error::Error;

use phalanx_engine::{
    Game, GameId, MatchSetup, Outcome, PlayerId, SetupError, Simulation, Turn, Workers,
    math::{Fx, Vec2},
    state::{self, Table},
};
use phalanx_rts::{self as rts, AreaIndex, Army, Map, PerUnit, Query, Rules, UnitId, UnitTypeId, World};
use serde::{Deserialize, Serialize};

const FULL_MANA: u16 = 100;
const SPELL_COST: u16 = 40;
const SPELL_HP: u32 = 25;
const SPELL_RADIUS: Fx = Fx::from_int(4);

#[derive(Clone, Serialize, Deserialize)]
struct Clerics {
    world: World,
    mana: PerUnit<u16>,
}

#[derive(Clone, Serialize, Deserialize)]
enum Command {
    Rts(rts::Command),
    /// This cleric heals its player's units around it.
    Heal(UnitId),
}

#[derive(Clone, Debug, PartialEq)]
enum Event {
    Rts(rts::Event),
    Healed { unit: UnitId, hp: u32 },
}

struct Context {
    world: rts::Context,
    cleric: UnitTypeId,
}

impl Game for Clerics {
    type Setup = rts::Setup;
    type Context = Context;
    type Command = Command;
    type Event = Event;

    const ID: GameId = GameId::new("clerics", 1..=1);

    fn start(setup: &MatchSetup<rts::Setup>, workers: &Workers) -> Result<(Self, Context), SetupError> {
        let (world, context) = World::start(setup, workers)?;
        Ok((
            Self { world, mana: PerUnit::default() },
            Context { world: context, cleric: setup.game.rules.find("cleric")? },
        ))
    }

    fn step(&mut self, context: &mut Context, turn: &Turn<Command>, events: &mut Vec<Event>) {
        self.cast_spells(context, turn, events);
        let orders =
            turn.filter_map(|command| if let Command::Rts(order) = command { Some(order.clone()) } else { None });
        let mut happened = Vec::new();
        self.world.step(&mut context.world, &orders, &mut happened);
        events.extend(happened.into_iter().map(Event::Rts));
        for cleric in self.world.find(Query::all().of_type(context.cleric)) {
            self.mana.set(cleric.id, self.mana.get(cleric.id).saturating_add(1).min(FULL_MANA));
        }
    }

    fn outcome(&self) -> Option<Outcome> {
        self.world.outcome()
    }

    fn is_defeated(&self, player: PlayerId) -> bool {
        self.world.is_defeated(player)
    }

    fn check(&self, context: &Context) -> Result<(), String> {
        self.world.check(&context.world)
    }

    fn tables(&self) -> Vec<Table> {
        vec![self.world.unit_table("world.units"), self.world.unit_table("mana")]
    }

    // Only a game that predicts needs this. The world's own keys leave the top bits free.
    fn event_key(event: &Event) -> Option<u64> {
        match event {
            Event::Rts(event) => World::event_key(event),
            Event::Healed { unit, .. } => Some(1 << 63 | u64::from(unit.0)),
        }
    }
}

impl Clerics {
    fn cast_spells(&mut self, context: &Context, turn: &Turn<Command>, events: &mut Vec<Event>) {
        let mut index = None;
        for (player, command) in &turn.commands {
            // Any player can send any command, so all of it is checked here.
            let Command::Heal(id) = *command else { continue };
            let cleric = self.world.unit(id).filter(|unit| unit.player == *player && unit.unit_type == context.cleric);
            let Some((cleric, left)) = cleric.zip(self.mana.get(id).checked_sub(SPELL_COST)) else { continue };
            self.mana.set(id, left);
            let index = index.get_or_insert_with(|| AreaIndex::new(self.world.units()));
            for friend in index.find(Query::near(cleric.position, SPELL_RADIUS).owned_by(*player)) {
                let hp = self.world.heal(&context.world, friend.id, SPELL_HP);
                events.extend((hp > 0).then_some(Event::Healed { unit: friend.id, hp }));
            }
        }
    }
}

/// A knight, unit 0, fights an equal. A cleric, unit 1, stands behind it.
fn setup() -> Result<MatchSetup<rts::Setup>, Box<dyn Error>> {
    let rules =
        Rules::from_toml(&format!("{}\n[units.cleric]\nradius = 0.5\nspeed = 3\nhp = 30", Rules::BUILT_IN_TOML))?;
    let army = |player: u8, name: &str, x: i32| Army::new(PlayerId(player), name, 1, Vec2::from_ints(x, 8));
    let armies = vec![army(0, "knight", 10), army(0, "cleric", 8), army(1, "knight", 14)];
    Ok(MatchSetup::new::<Clerics>(2, rts::Setup::new(Map::open(32, 16)?, rules, armies)))
}

/// Player 0 casts the spell every three seconds.
fn turn(number: u32) -> Turn<Command> {
    Turn::new(number, (number % 60 == 59).then_some((PlayerId(0), Command::Heal(UnitId(1)))).into_iter().collect())
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut game = Simulation::<Clerics>::start(&setup()?, &Workers::single())?;
    while !game.is_over() {
        game.step(&turn(game.next_turn()))?;
        for event in game.events() {
            match event {
                Event::Healed { unit, hp } => println!("turn {}: unit {unit} is healed by {hp}", game.next_turn() - 1),
                Event::Rts(rts::Event::Died(unit)) => println!("turn {}: unit {} dies", game.next_turn() - 1, unit.id),
                Event::Rts(_) => {}
            }
        }
    }
    let before = game.state().clone();
    println!("{:?}, with the hash {}", before.outcome(), game.hash());
    println!("one more point of mana gives the hash {}", game.inject_fault("mana.value[1]")?);
    println!("and the diff {}", state::diff(&before, game.state(), 1)?[0]);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn start() -> Simulation<Clerics> {
        Simulation::start(&setup().unwrap(), &Workers::single()).unwrap()
    }

    #[test]
    fn healing_wins_an_even_fight_also_across_a_snapshot() {
        let (mut game, mut restored) = (start(), start());
        while !game.is_over() {
            restored.restore(&game.snapshot().unwrap()).unwrap();
            let turn = turn(game.next_turn());
            assert_eq!(game.step(&turn).unwrap(), restored.step(&turn).unwrap());
        }
        assert_eq!((game.state().outcome(), game.state().world.units_alive()), (Some(Outcome::Winner(PlayerId(0))), 2));
    }

    #[test]
    fn a_spell_needs_mana_and_the_players_own_cleric() {
        let mut game = start();
        for number in 0..50 {
            assert!(game.step(&turn(number)).is_ok());
        }
        let spells = [(1, 1), (0, 0), (0, u32::MAX), (0, 1), (0, 1)]
            .map(|(seat, id)| (PlayerId(seat), Command::Heal(UnitId(id))));
        game.step(&Turn::new(50, spells.into())).unwrap();
        assert_eq!(game.events().iter().filter(|event| matches!(event, Event::Healed { .. })).count(), 1);
        assert_eq!(game.state().mana.get(UnitId(1)), 11);
    }

    #[test]
    fn mana_is_hashed_and_diffed() {
        let mut game = start();
        let (hash, before) = (game.step(&turn(0)).unwrap(), game.state().clone());
        assert_ne!(game.inject_fault("mana.value[1]").unwrap(), hash);
        assert_eq!(state::diff(&before, game.state(), 9).unwrap()[0].to_string(), "mana.value[1]: 1 vs 2");
    }
}
