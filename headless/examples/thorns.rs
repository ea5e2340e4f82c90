//! A game that wraps the RTS and keeps the whole command: whoever strikes a knight takes half the damage back, and each
//! player can call for reinforcements once.
//!
//! `cargo run --example thorns -- play --bots rush,boom --scenario skirmish --out thorns`, and then `watch`, `replay render`,
//! `replay dump` and the rest. In a script, the call is `{"turn": 9, "player": 0, "order": "game", "command": {"Reinforce": [20, 20]}}`.

use std::process::ExitCode;

use phalanx::{
    bots::Roster,
    engine::{
        Game, GameId, MatchSetup, Outcome, PlayerId, SetupError, Turn, Workers,
        math::Vec2,
        rts::{self, Event, RtsGame, UnitTypeId, World},
        state::Table,
    },
};
use serde::{Deserialize, Serialize};

const REINFORCEMENTS: u32 = 3;

#[derive(Clone, Serialize, Deserialize)]
struct Thorns {
    world: World,
    reinforced: Vec<PlayerId>,
}

#[derive(Clone, Serialize, Deserialize)]
enum Command {
    Rts(rts::Command),
    /// Knights appear near this cell.
    Reinforce(u16, u16),
}

struct Context {
    world: rts::Context,
    knight: UnitTypeId,
}

impl Game for Thorns {
    type Setup = rts::Setup;
    type Context = Context;
    type Command = Command;
    type Event = Event;

    const ID: GameId = GameId::new("thorns", 1..=1);

    fn start(setup: &MatchSetup<rts::Setup>, workers: &Workers) -> Result<(Self, Context), SetupError> {
        let (world, context) = World::start(setup, workers)?;
        Ok((
            Self { world, reinforced: Vec::new() },
            Context { world: context, knight: setup.game.rules.find("knight")? },
        ))
    }

    fn step(&mut self, context: &mut Context, turn: &Turn<Command>, events: &mut Vec<Event>) {
        self.reinforce(context, turn, events);
        let first = events.len();
        self.world.step(&mut context.world, &Self::world_turn(turn), events);
        for index in first..events.len() {
            if let Event::Hit { attacker, target, damage } = events[index]
                && let Some(knight) = self.world.unit(target).filter(|unit| unit.unit_type == context.knight)
            {
                self.world.hit(&context.world, &knight, attacker, damage / 2, events);
            }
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
        vec![self.world.unit_table("world.units")]
    }
}

impl Thorns {
    fn reinforce(&mut self, context: &mut Context, turn: &Turn<Command>, events: &mut Vec<Event>) {
        for (player, command) in &turn.commands {
            // Any player can send any command, so all of it is checked here.
            if let Command::Reinforce(x, y) = *command
                && !self.reinforced.contains(player)
            {
                let near = Vec2::from_ints(x.min(4096).into(), y.min(4096).into());
                let spawned = (0..REINFORCEMENTS).filter(|_| {
                    self.world.spawn_near(&mut context.world, *player, context.knight, near, events).is_ok()
                });
                self.reinforced.extend((spawned.count() > 0).then_some(*player));
            }
        }
    }
}

impl RtsGame for Thorns {
    fn world(&self) -> &World {
        &self.world
    }

    fn world_context(context: &Context) -> &rts::Context {
        &context.world
    }

    fn wrap_command(command: rts::Command) -> Command {
        Command::Rts(command)
    }

    fn world_command(command: &Command) -> Option<&rts::Command> {
        if let Command::Rts(order) = command { Some(order) } else { None }
    }

    fn world_event(event: &Event) -> Option<&Event> {
        Some(event)
    }
}

fn main() -> ExitCode {
    phalanx::cli::main_for::<Thorns>(&Roster::built_in())
}

#[cfg(test)]
mod tests {
    use std::{fs, io::BufReader};

    use phalanx::replays::{Playback, Reader};

    use super::*;

    #[test]
    fn the_command_plays_draws_and_checks_it() {
        let folder = tempfile::tempdir().unwrap();
        let run = |arguments: &str| {
            let arguments = arguments.split(' ').map(|it| it.replace('@', &format!("{}/", folder.path().display())));
            assert_eq!(
                phalanx::cli::run_for::<Thorns>(["thorns".into()].into_iter().chain(arguments), &Roster::built_in()),
                0
            );
        };
        let call = r#"{"turn": 9, "player": 0, "order": "game", "command": {"Reinforce": [60, 60]}}"#;
        fs::write(folder.path().join("call.jsonl"), [call, call].join("\n")).unwrap();
        run("play --units 60 --turns 600 --bots rush,rush --script @call.jsonl --out @out");
        run("replay verify @out/match.replay");
        run("replay render @out/match.replay --turn 300 --out @turn.png");
        run("synctest --units 60 --turns 200");
        run("tournament --units 60 --turns 300 --bots rush,idle --games 2");

        let reader =
            Reader::open(BufReader::new(fs::File::open(folder.path().join("out/match.replay")).unwrap())).unwrap();
        let (mut playback, mut spawned, mut returned) =
            (Playback::<Thorns, _>::start(reader, &Workers::single()).unwrap(), 0, 0);
        while playback.step().unwrap().is_some() {
            for event in playback.simulation().events() {
                spawned += u32::from(matches!(event, Event::Spawned(_)));
                // Half of a soldier's strike.
                returned += u32::from(matches!(event, Event::Hit { damage: 3, .. }));
            }
        }
        assert!(spawned == REINFORCEMENTS && returned > 0, "{spawned} and {returned}");
    }
}
