//! `phalanx replay shots`

use std::{
    collections::BTreeMap,
    io::{self, Write},
    path::Path,
};

use anyhow::Result;
use phalanx_bots::protocol::VerdictLine;
use phalanx_engine::{
    PlayerId, Workers,
    math::Fx,
    rewind::{ClaimCounts, Standing},
};
use phalanx_replays::Playback;
use phalanx_rts::{Event, RtsGame, UnitType};
use serde::Serialize;

use crate::tools::{
    output::{Output, Progress, plain},
    replay_file::{expected_turns, in_file, open, warn_if_cut},
};

#[derive(Serialize)]
struct Shots {
    shots: Vec<VerdictLine>,
    players: Vec<Tally>,
    total: Tally,
    windows_ms: BTreeMap<String, f64>,
    in_flight: usize,
}

#[derive(Default, Serialize)]
struct Tally {
    #[serde(skip_serializing_if = "Option::is_none")]
    player: Option<PlayerId>,
    shots: u64,
    hits: u64,
    clamped: u64,
    refused: u64,
    behind_cover: u64,
    future: u64,
    abrupt: u64,
    oldest: u64,
    repeated: u64,
}

impl Tally {
    /// Of one player, or else of all.
    fn of(player: Option<PlayerId>, shots: &[VerdictLine], counts: &[(PlayerId, ClaimCounts)]) -> Self {
        let (mut tally, is_wanted) =
            (Self { player, ..Self::default() }, |it: PlayerId| player.is_none_or(|one| one == it));
        for shot in shots.iter().filter(|shot| is_wanted(shot.player)) {
            tally.shots += 1;
            tally.hits += u64::from(shot.hit);
            tally.clamped += u64::from(shot.clamped);
            tally.refused += u64::from(shot.reason.is_some());
            tally.behind_cover += u64::from(shot.behind_cover);
        }
        for (_, counts) in counts.iter().filter(|(player, _)| is_wanted(*player)) {
            tally.future += u64::from(counts.future);
            tally.abrupt += u64::from(counts.abrupt);
            tally.oldest += u64::from(counts.oldest);
            tally.repeated += u64::from(counts.repeated);
        }
        tally
    }

    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        let Self { shots, refused, future, abrupt, oldest, repeated, .. } = self;
        let [hit, clamped, covered] =
            [(self.hits, *shots), (self.clamped, *shots), (self.behind_cover, self.hits)].map(|(part, whole)| {
                if whole == 0 { "-".into() } else { format!("{:.1}%", 100.0 * part as f64 / whole as f64) }
            });
        let player = self.player.map_or("all".into(), |player| player.to_string());
        write!(out, "{player:>6} {shots:>7} {hit:>7} {clamped:>8} {covered:>13} {refused:>8}")?;
        writeln!(out, " {future:>7} {abrupt:>7} {oldest:>7} {repeated:>9}")
    }
}

pub fn shots<G: RtsGame>(path: &Path, workers: &Workers, output: Output) -> Result<()> {
    let mut playback = in_file(path, Playback::<G, _>::start(open(path)?, workers))?;
    let (mut shots, mut progress) = (Vec::new(), Progress::new("turn", expected_turns(path, playback.reader())));
    while let Some(played) = in_file(path, playback.step())? {
        progress.set(u64::from(played.number) + 1);
        let events = playback.simulation().events().iter().filter_map(G::world_event);
        shots.extend(events.filter_map(|it| if let Event::Judged(it) = it { Some(VerdictLine::of(it)) } else { None }));
    }
    drop(progress);
    warn_if_cut(path, playback.reader().summary());
    let (ledger, seats) = (playback.simulation().state().world().ledger(), playback.setup().terms.seats());
    let counts: Vec<_> = seats.clone().filter_map(|player| Some((player, ledger?.counts(player)))).collect();
    let players = seats.map(|player| Tally::of(Some(player), &shots, &counts)).collect();
    let (world, context) = (playback.simulation().state().world(), G::world_context(playback.simulation().context()));
    let in_flight = world.projectiles(context).filter(|projectile| projectile.target.is_none()).count();
    let window = |unit: &UnitType| {
        let weapon = unit.aimed.filter(|weapon| weapon.projectile_speed == Fx::ZERO)?;
        Some((unit.name.clone(), (f64::from(weapon.window) * 1e3).round()))
    };
    let windows_ms = context.rules().types.iter().filter_map(window).collect();
    let report = Shots { players, total: Tally::of(None, &shots, &counts), shots, windows_ms, in_flight };
    output.print(&report, |out| {
        if report.shots.is_empty() && in_flight == 0 {
            return writeln!(out, "the match has no aimed shots");
        }
        writeln!(out, "player  attack  shooter    claimed      ran  allowance       used  claim    verdict")?;
        report.shots.iter().try_for_each(|shot| describe_shot(shot, out))?;
        writeln!(out, "\nplayer   shots     hit  clamped  behind cover  refused  future  abrupt  oldest  repeated")?;
        report.players.iter().chain([&report.total]).try_for_each(|tally| tally.describe(out))?;
        report.describe_limits(out)
    })
}

impl Shots {
    fn describe_limits(&self, out: &mut dyn Write) -> io::Result<()> {
        let windows = Vec::from_iter(self.windows_ms.iter().map(|(name, ms)| format!("{} {ms} ms", plain(name))));
        let is_past_window = |shot: &&VerdictLine| {
            shot.claim == Standing::TooOld.name() && shot.claimed + f64::from(shot.allowance) >= f64::from(shot.ran)
        };
        if !windows.is_empty() {
            let past_window = self.shots.iter().filter(is_past_window).count();
            writeln!(out, "\nwindows: {}", windows.join(", "))?;
            writeln!(out, "claims that were too old for the window, though within the allowance: {past_window}")?;
        }
        if self.in_flight > 0 {
            writeln!(out, "projectiles still in flight at the end, and so without a verdict: {}", self.in_flight)?;
        }
        Ok(())
    }
}

fn describe_shot(shot: &VerdictLine, out: &mut dyn Write) -> io::Result<()> {
    let VerdictLine { player, attack, claimed, ran, allowance, claim, impact, .. } = shot;
    let shooter = shot.shooter.map_or("-".into(), |id| id.to_string());
    let used = shot.used.map_or("-".into(), |time| format!("{time:.3}"));
    write!(
        out,
        "{player:>6} {attack:>7} {shooter:>8} {claimed:>10.3} {ran:>8} {allowance:>10} {used:>10}  {claim:8} {impact}"
    )?;
    match (shot.reason, &shot.sample) {
        (Some(reason), _) => write!(out, ": {reason}"),
        (_, Some(sample)) => write!(out, ": unit {} at [{:.2}, {:.2}]", sample.unit, sample.x, sample.y),
        _ => Ok(()),
    }?;
    writeln!(out, "{}", if shot.behind_cover { ", now behind cover" } else { "" })
}
