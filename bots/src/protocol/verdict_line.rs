//! The verdict on an aimed shot as JSON, for `replay shots` and `exec:` bots.

use phalanx_engine::{PlayerId, TurnNumber, rewind::Sample};
use phalanx_rts::{Impact, UnitId, Verdict};
use serde::Serialize;

use super::order_line::pair;

/// The verdict on an aimed shot, ready to be written as JSON. `docs/rewind.md` lists all of its fields.
#[derive(Serialize)]
pub struct VerdictLine {
    /// The shot's id.
    pub attack: u32,
    /// Who fired it.
    pub player: PlayerId,
    /// Whether an enemy took the damage.
    pub hit: bool,
    /// `hit`, `gone`, `blocked`, `missed` or `refused`.
    pub impact: &'static str,
    /// Why it was refused, if it was.
    pub reason: Option<&'static str>,
    /// The unit that fired.
    pub shooter: Option<UnitId>,
    target: Option<UnitId>,
    /// For a hit, whether a wall or a building now hides the target from the shooter.
    pub behind_cover: bool,
    /// The time that the player claims to have seen.
    pub claimed: f64,
    /// The turn in which it ran.
    pub ran: TurnNumber,
    /// The player's allowance, in turns.
    pub allowance: u8,
    oldest: f64,
    /// The time at which the history was read, unless the claim was refused.
    pub used: Option<f64>,
    /// `fair`, `too-old`, `future` or `ignored`.
    pub claim: &'static str,
    /// Whether a bad claim was moved.
    pub clamped: bool,
    sampling: &'static str,
    policy_version: u8,
    from: [f64; 2],
    aim: [f64; 2],
    end: [f64; 2],
    /// What the shot met, as the history had it.
    pub sample: Option<SampleLine>,
}

/// The unit or building that a shot met.
#[derive(Serialize)]
pub struct SampleLine {
    turns: [TurnNumber; 2],
    /// Its id.
    pub unit: u32,
    /// Where its centre was, from the left.
    pub x: f64,
    /// Where its centre was, from the top.
    pub y: f64,
    radius: Option<f64>,
}

impl VerdictLine {
    /// The line for this verdict.
    pub fn of(verdict: &Verdict) -> Self {
        let (shot, ruling) = (verdict.shot, verdict.shot.ruling);
        let target = if let Impact::Hit(target) = verdict.impact { Some(target) } else { None };
        let sample = |Sample { hitbox, turns, .. }: Sample| {
            let [x, y] = pair(hitbox.centre);
            SampleLine { turns, unit: hitbox.id, x, y, radius: hitbox.outline.radius().map(f64::from) }
        };
        Self {
            attack: shot.attack,
            player: shot.player,
            hit: target.is_some(),
            impact: verdict.impact.name(),
            reason: if let Impact::Refused(reason) = verdict.impact { Some(reason.name()) } else { None },
            shooter: shot.shooter,
            target,
            behind_cover: verdict.behind_cover,
            claimed: ruling.claimed.into(),
            ran: ruling.ran,
            allowance: ruling.allowance,
            oldest: ruling.oldest.into(),
            used: ruling.used.map(f64::from),
            claim: ruling.standing.name(),
            clamped: ruling.is_clamped(),
            sampling: ruling.sampling.name(),
            policy_version: ruling.version,
            from: pair(shot.from),
            aim: pair(shot.aim),
            end: pair(verdict.end),
            sample: verdict.sample.map(sample),
        }
    }
}
