//! `phalanx synctest`

use anyhow::{Result, ensure};
use clap::Args;

use super::{
    bot_options::{BotOptions, default_bot, seat_bots},
    match_options::MatchOptions,
};
use crate::{
    bots::{Pilot, Roster},
    engine::{
        Game, MatchSetup, Notice, PlayerId, Rng, Simulation, SyncTest, Turn,
        rts::{Cell, Command, Order, Point, Selection, Setup, World},
    },
    tools::{
        failure::Verdict,
        output::{Output, Progress, note},
        sync_result::tell_result,
        tuning::Tuning,
    },
};

#[derive(Args)]
pub struct Synctest {
    /// A bot for each seat, or one for all [default: random, or marksman on the range]
    #[arg(long, value_name = "A,B,...")]
    bots: Vec<String>,
    #[command(flatten)]
    bot_options: BotOptions,
    #[command(flatten)]
    tuning: Tuning,
    #[command(flatten)]
    options: MatchOptions,
}

fn let_act(pilots: &mut [Pilot], simulation: &Simulation<World>) -> Turn<Command> {
    let mut turn = Turn::empty(simulation.next_turn());
    for pilot in pilots {
        let player = pilot.player();
        let acted = pilot.act(simulation, 0, |command| {
            turn.commands.push((player, command.clone()));
            true
        });
        if let Err(reason) = acted {
            note(format_args!("player {player} forfeits: {reason}"));
            turn.notices.push((player, Notice::Resigned));
        }
    }
    turn
}

/// An order from each player, so that no detour is the straight way. Buildings that rise or fall on one try the caches hardest.
fn decoys(world: &World, setup: &MatchSetup<Setup>, rng: &mut Rng) -> Vec<(PlayerId, Command)> {
    let (map, rules) = (&setup.game.map, &setup.game.rules);
    let decoy = |player: PlayerId| {
        let own = world.units().filter(|unit| unit.player == player);
        let mut squad =
            own.skip(rng.below(world.units_of(player)) as usize).take(1 + rng.below(50) as usize).peekable();
        let (leader, far) = (*squad.peek()?, Cell::new(rng.below(map.width()) as i32, rng.below(map.height()) as i32));
        let order = match rules[leader.unit_type].builds.iter().min_by_key(|kind| rules[**kind].size()) {
            _ if !leader.finished => Order::Cancel(None),
            Some(kind) if rng.below(2) == 0 => Order::Build(*kind, Point::near(leader.position)),
            _ => Order::AttackMove(Point::near(far.centre())),
        };
        Some((player, Command::new(Selection::new(squad.map(|unit| unit.id)).ok()?, order)))
    };
    setup.terms.seats().filter_map(decoy).collect()
}

impl Synctest {
    pub fn run(self, roster: &Roster, output: Output) -> Result<Verdict> {
        self.bot_options.check()?;
        let workers = self.tuning.workers()?;
        let plan = self.options.plan(&workers)?;
        ensure!(plan.saved.is_none(), "`synctest` plays from the start, and takes no --resume");
        let (setup, mut last) = (&plan.setup, (0, plan.try_out(&workers)?.hash()));
        let bots = seat_bots(roster, &self.bots, default_bot(&plan.setup.game.rules), setup.terms)?;
        let mut pilots: Vec<Pilot> = setup
            .terms
            .seats()
            .zip(bots)
            .map(|(seat, bot)| bot.pilot(self.bot_options.briefing(setup, seat)))
            .collect();
        note(plan.describe());

        let (mut progress, mut rng) = (Progress::new("turn", setup.terms.turn_limit.into()), Rng::new(!setup.seed));
        let tested = SyncTest::<World>::start(setup, &workers).and_then(|mut test| {
            while !test.simulation().is_over() {
                let turn = let_act(&mut pilots, test.simulation());
                test.step(&turn, |world, _| decoys(world, setup, &mut rng))?;
                pilots.iter_mut().for_each(|pilot| pilot.observe(&turn, test.simulation()));
                last = (turn.number + 1, test.simulation().hash());
                progress.set(last.0.into());
            }
            pilots.iter_mut().for_each(|pilot| pilot.finish(test.simulation().state().outcome()));
            Ok(())
        });
        drop(progress);
        tell_result(tested, last, output)
    }
}
