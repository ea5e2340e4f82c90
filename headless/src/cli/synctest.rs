//! `phalanx synctest`

use anyhow::{Result, ensure};
use clap::Args;
use phalanx_bots::{Pilot, Roster};
use phalanx_engine::{MatchSetup, Moment, PlayerId, Rng, Simulation, Turn};
use phalanx_rts::{Cell, Command, LogicFault, Order, Point, RtsGame, Selection, Setup, World};
use phalanx_session::let_bots_act;

use super::{
    bot_options::{BotOptions, seat_bots},
    logic_log::log_event,
    match_options::MatchOptions,
};
use crate::tools::{
    failure::{Lines, Verdict},
    output::{Output, note},
    sync_run::{TurnSource, run_synctest},
    tuning::Tuning,
};

#[derive(Args)]
pub struct Synctest {
    /// A bot for each seat, or one for all [default: the scenario's, or random, or marksman on the range]
    #[arg(long, value_name = "A,B,...")]
    bots: Vec<String>,
    #[command(flatten)]
    bot_options: BotOptions,
    #[command(flatten)]
    tuning: Tuning,
    #[command(flatten)]
    options: MatchOptions,
}

/// The turns that bots play.
struct BotTurns<'a> {
    setup: &'a MatchSetup<Setup>,
    pilots: Vec<Pilot>,
    rng: Rng,
    fault: Option<LogicFault>,
}

impl<G: RtsGame> TurnSource<G> for BotTurns<'_> {
    fn expected_turns(&self) -> u64 {
        self.setup.terms.turn_limit.into()
    }

    fn next_turn(&mut self, simulation: &Simulation<G>) -> Result<Option<Turn<G::Command>>> {
        let mut turn = Turn::empty(simulation.next_turn());
        let bots = self.pilots.iter_mut().map(|pilot| (pilot.player(), pilot));
        for (player, reason) in let_bots_act(bots, simulation.into(), 0, &mut turn) {
            note(format_args!("player {player} forfeits: {reason}"));
        }
        Ok(Some(turn))
    }

    fn decoy(&mut self, moment: Moment<'_, G>, turn: &mut Turn<G::Command>) {
        let decoys = decoys(moment.state.world(), self.setup, &mut self.rng);
        turn.commands = decoys.into_iter().map(|(player, command)| (player, G::wrap_command(command))).collect();
    }

    fn observe(&mut self, turn: &Turn<G::Command>, simulation: &Simulation<G>) {
        for event in simulation.events() {
            log_event::<G>(turn.number, event);
        }
        self.fault = simulation.state().world().logic_fault().cloned();
        for pilot in &mut self.pilots {
            pilot.observe(turn, simulation);
            if simulation.is_over() {
                pilot.finish(simulation.state().outcome());
            }
        }
    }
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
    pub fn run<G: RtsGame>(self, roster: &Roster, output: Output) -> Result<Verdict> {
        self.bot_options.check()?;
        let workers = self.tuning.workers()?;
        let plan = self.options.plan::<G>(&workers)?;
        ensure!(plan.saved.is_none(), "`synctest` plays from the start, and takes no --resume");
        plan.try_out(&workers)?;
        let setup = &plan.setup;
        let bots = seat_bots(roster, &self.bots, &plan.default_bots(), setup.terms)?;
        let pilots = setup
            .terms
            .seats()
            .zip(bots)
            .map(|(seat, bot)| bot.pilot(self.bot_options.briefing(setup, seat)))
            .collect();
        note(plan.describe());
        let mut turns = BotTurns { setup, pilots, rng: Rng::new(!setup.seed), fault: None };
        match (run_synctest::<G>(&plan.wrapped, &mut turns, &workers, output)?, turns.fault) {
            (Verdict::Fine, Some(fault)) => Err(Lines(fault.to_string()).into()),
            (verdict, _) => Ok(verdict),
        }
    }
}
