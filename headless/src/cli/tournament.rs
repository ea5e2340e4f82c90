//! `phalanx tournament`

use std::{
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
};

use anyhow::{Context, Result, ensure};
use clap::{Args, value_parser};
use phalanx_bots::Roster;
use phalanx_engine::TurnNumber;
use phalanx_net::MAX_DELAY_TURNS;
use phalanx_rts::RtsGame;
use phalanx_session::folder::{FolderLock, cannot_create, metadata};
use serde::Serialize;

use super::{
    bot_options::{BotOptions, find_bots},
    match_options::MatchOptions,
};
use crate::{
    tools::{
        failure::{Lines, Outside, Verdict},
        interrupt::Interrupt,
        output::{Output, Progress, note, plain},
        tuning::Tuning,
    },
    tournament::{Fixture, MatchError, MatchResult, Standing, Tournament},
};

#[derive(Args)]
pub struct Contest {
    /// Two or more bots: random, idle, rush, boom, veteran, marksman or exec:COMMAND
    #[arg(long, value_name = "A,B,...", required = true)]
    bots: Vec<String>,
    /// Matches for each pair. Game G has the seed --seed + G, and the two change seats from one to the next
    #[arg(long, value_name = "N", default_value_t = 10)]
    games: u32,
    /// The input delay of every bot, 0 to 600
    #[arg(long, value_name = "TURNS", default_value_t = 2, value_parser = value_parser!(u32).range(..=i64::from(MAX_DELAY_TURNS)))]
    delay: u32,
    /// Write match-K.replay for each match into this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Replace the replays of an earlier tournament in --out
    #[arg(long, requires = "out")]
    force: bool,
    #[command(flatten)]
    bot_options: BotOptions,
    #[command(flatten)]
    tuning: Tuning,
    #[command(flatten)]
    options: MatchOptions,
}

#[derive(Serialize)]
struct Report<'a> {
    standings: Vec<StandingRow<'a>>,
    wins_by_side: [usize; 2],
    matches: Vec<MatchRow<'a>>,
}

#[derive(Serialize)]
struct StandingRow<'a> {
    bot: &'a str,
    wins: u32,
    losses: u32,
    draws: u32,
    forfeits: u32,
    score: f64,
    interval: [f64; 2],
}

#[derive(Serialize)]
struct MatchRow<'a> {
    number: u32,
    seed: u64,
    bots: [&'a str; 2],
    winner: Option<usize>,
    forfeits: &'a [Option<String>; 2],
    turns: TurnNumber,
    final_hash: String,
    replay: Option<String>,
}

impl Contest {
    pub fn run<G: RtsGame>(self, roster: &Roster, output: Output) -> Result<Verdict> {
        self.bot_options.check()?;
        let (workers, entrants) = (self.tuning.workers()?, find_bots(roster, &self.bots)?);
        let plan = self.options.plan_to_the_end::<G>("tournament")?;
        plan.try_out(&workers)?;
        let mut tournament = Tournament::new(plan.setup.clone(), entrants, self.games)?;
        (tournament.delay, tournament.apm) = (self.delay, self.bot_options.apm);
        tournament.time_limit = self.bot_options.time_limit();
        let _lock = self.out.as_ref().map(|out| self.prepare(out)).transpose()?;
        let count = tournament.fixtures().len();
        note(format_args!("matches: {count}, each of {}", plan.describe()));

        // Ctrl-C lets the running matches end, so that their programs are stopped and their replays are whole.
        let (interrupt, progress) = (Interrupt::catch()?, Mutex::new((Progress::new("match", count as u64), 0)));
        let results = tournament.run(&workers, |fixture| {
            ensure!(!interrupt.is_raised(), Outside("stopped before the tournament was over".into()));
            let result = self.play::<G>(&tournament, fixture, &plan.map_name)?;
            let (bar, done) = &mut *progress.lock().unwrap_or_else(PoisonError::into_inner);
            for (side, reason) in (0..2).filter_map(|side| Some((side, result.forfeits[side].as_ref()?))) {
                let name = tournament.entrants()[fixture.sides[side]].name();
                bar.note(&format!("match {}: {name} forfeits: {reason}", fixture.number));
            }
            *done += 1;
            bar.set(*done);
            Ok(result)
        })?;
        drop(progress);
        let standings = tournament.standings(&results);
        let report = self.report(&tournament, &standings, &results);
        output.print(&report, |out| report.describe(out))?;
        if let Some(out) = &self.out {
            note(format_args!("wrote each match's replay into {}", out.display()));
        }
        Ok(Verdict::Fine)
    }

    /// With `--force` all earlier replays go, so that none is taken for this tournament's.
    fn prepare(&self, out: &Path) -> Result<FolderLock> {
        ensure!(out.is_dir() || !out.exists(), "--out {} is not a folder", out.display());
        let entries = fs::create_dir_all(out).and_then(|()| fs::read_dir(out)).map_err(cannot_create(out))?;
        let lock = FolderLock::take(out, crate::tools::out_file::LOCK_PATIENCE)?;
        for entry in entries {
            let path = entry.map_err(cannot_create(out))?.path();
            let number = path.file_name().and_then(|it| it.to_str()?.strip_prefix("match-")?.strip_suffix(".replay"));
            if number.is_some_and(|number| number.parse::<u32>().is_ok()) {
                ensure!(
                    self.force,
                    "{} already exists: choose another --out, or pass --force to replace it",
                    path.display()
                );
                fs::remove_file(&path).map_err(cannot_create(&path))?;
            }
        }
        Ok(lock)
    }

    fn replay(&self, fixture: Fixture) -> Option<PathBuf> {
        self.out.as_ref().map(|out| out.join(format!("match-{}.replay", fixture.number)))
    }

    fn play<G: RtsGame>(&self, tournament: &Tournament, fixture: Fixture, map: &str) -> Result<MatchResult> {
        let explain = |error: MatchError| match error {
            MatchError::Logic(fault) => Lines(format!("match {}: {fault}", fixture.number)).into(),
            error => anyhow::Error::from(error),
        };
        let Some(path) = self.replay(fixture) else { return tournament.play_as::<G>(fixture, None).map_err(explain) };
        let mut file = BufWriter::new(File::create_new(&path).map_err(cannot_create(&path))?);
        let mut metadata = metadata();
        metadata.map = map.into();
        match tournament.play_as::<G>(fixture, Some((&mut file, metadata))) {
            Err(error @ MatchError::Logic(_)) => Err(explain(error)),
            played => played.with_context(|| Outside(path.display().to_string())),
        }
    }

    fn report<'a>(
        &self,
        tournament: &'a Tournament,
        standings: &'a [Standing],
        results: &'a [MatchResult],
    ) -> Report<'a> {
        let standing = |it: &'a Standing| StandingRow {
            bot: &it.bot,
            wins: it.wins,
            losses: it.losses,
            draws: it.draws,
            forfeits: it.forfeits,
            score: it.score(),
            interval: it.interval(),
        };
        let row = |it: &'a MatchResult| MatchRow {
            number: it.fixture.number,
            seed: it.fixture.seed,
            bots: it.fixture.sides.map(|entrant| tournament.entrants()[entrant].name()),
            winner: it.winner,
            forfeits: &it.forfeits,
            turns: it.turns,
            final_hash: it.final_hash.to_string(),
            replay: self.replay(it.fixture).map(|path| path.display().to_string()),
        };
        Report {
            standings: standings.iter().map(standing).collect(),
            wins_by_side: [0, 1].map(|side| results.iter().filter(|result| result.winner == Some(side)).count()),
            matches: results.iter().map(row).collect(),
        }
    }
}

impl Report<'_> {
    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        let width = self.standings.iter().map(|row| plain(row.bot).chars().count()).max().unwrap_or(0).clamp(3, 60);
        writeln!(out, "{:width$}    wins  losses   draws  forfeits   score  95% interval", "bot")?;
        for StandingRow { bot, wins, losses, draws, forfeits, score, interval } in &self.standings {
            let (bot, score, [low, high]) = (plain(bot), score * 100.0, interval.map(|end| end * 100.0));
            writeln!(
                out,
                "{bot:width$} {wins:>7} {losses:>7} {draws:>7} {forfeits:>9} {score:>6.1}%  {low:.1} to {high:.1}%"
            )?;
        }
        let ([first, second], count) = (self.wins_by_side, self.matches.len());
        writeln!(out, "matches: {count}, of which the first side won {first} and the second {second}")
    }
}
