//! `phalanx synctest`

use anyhow::{Result, ensure};
use clap::Args;
use phalanx::{
    bots::RandomBot,
    engine::{
        PlayerId, SyncError, SyncTest, Turn, TurnNumber,
        rts::{Command, World},
    },
};
use serde::Serialize;

use crate::{
    failure::Verdict,
    match_options::MatchOptions,
    output::{Output, Progress, note},
    tuning::Tuning,
};

#[derive(Args)]
pub struct Synctest {
    /// Each `random` bot's orders a minute, up to 60000
    #[arg(long, value_name = "N", default_value_t = 300)]
    apm: u32,
    #[command(flatten)]
    tuning: Tuning,
    #[command(flatten)]
    options: MatchOptions,
}

#[derive(Serialize)]
struct Tested {
    turns: TurnNumber,
    final_hash: String,
    desync: Option<Finding>,
}

#[derive(Serialize)]
struct Finding {
    turn: Option<TurnNumber>,
    run: String,
    path: String,
    values: Vec<Option<String>>,
}

fn orders(bots: &mut [RandomBot], turn: TurnNumber, world: &World) -> Vec<(PlayerId, Command)> {
    let of_seat = |(player, bot): (PlayerId, &mut RandomBot)| {
        bot.orders(turn, world).into_iter().map(move |order| (player, order))
    };
    (0..).map(PlayerId).zip(bots).flat_map(of_seat).collect()
}

impl Synctest {
    pub fn run(self, output: Output) -> Result<Verdict> {
        let workers = self.tuning.workers()?;
        let plan = self.options.plan(&workers)?;
        ensure!(plan.saved.is_none(), "`synctest` plays from the start, and takes no --resume");
        let (setup, mut last) = (&plan.setup, (0, plan.try_out(&workers)?.hash()));
        let bots = |apm: u32, seed: u64| -> Result<Vec<RandomBot>> {
            setup.terms.seats().map(|player| Ok(RandomBot::new(setup, player, apm)?.reseeded(seed))).collect()
        };
        // An order from each player on every turn, so that no detour is the straight way.
        let (mut players, mut decoys) =
            (bots(self.apm, setup.seed)?, bots(60 * setup.terms.rate.per_second(), !setup.seed)?);
        note(plan.describe());

        let (mut progress, mut decoy_turns) = (Progress::new("turn", setup.terms.turn_limit.into()), 0..);
        let tested = SyncTest::<World>::start(setup, &workers).and_then(|mut test| {
            while !test.simulation().is_over() {
                let number = test.simulation().next_turn();
                let turn = Turn::new(number, orders(&mut players, number, test.simulation().state()));
                test.step(&turn, |world, _| orders(&mut decoys, decoy_turns.next().unwrap_or(0), world))?;
                last = (number + 1, test.simulation().hash());
                progress.set(last.0.into());
            }
            Ok(())
        });
        drop(progress);
        let summary = tested
            .as_ref()
            .map_or_else(SyncError::to_string, |()| format!("{} turns came out the same in all five runs", last.0));
        let desync = match tested {
            Ok(()) => None,
            Err(SyncError::Differs { turn, run, field }) => {
                Some(Finding { turn, run: run.to_string(), path: field.path, values: field.values })
            }
            Err(error) => return Err(error.into()),
        };
        let tested = Tested { turns: last.0, final_hash: last.1.to_string(), desync };
        output.print(&tested, |out| writeln!(out, "{summary}"))?;
        Ok(if tested.desync.is_some() { Verdict::Mismatch } else { Verdict::Fine })
    }
}
