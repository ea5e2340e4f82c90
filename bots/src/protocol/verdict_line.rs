//! The verdict on an aimed shot as JSON, for `replay shots` and `exec:` bots.
//!
//! `phalanx replay shots FILE --json` has `shots`, in the order in which they were judged. It also has a tally for each
//! of the `players` and their `total`, each type's window in `windows_ms`, and the number of projectiles still
//! `in_flight` at the end.
//!
//! | In `shots` | Meaning |
//! |---|---|
//! | `attack`, `player`, `shooter` | the id, the seat, and the unit or null |
//! | `hit`, `target` | whether an enemy took the damage, and who |
//! | `impact`, `reason` | `hit`, `gone` (the enemy has died since), `blocked`, `missed` or `refused`; the reason for a refusal |
//! | `claimed`, `ran`, `used` | the time claimed, the turn in which it ran, and the time read, which is null if the claim was refused |
//! | `allowance`, `oldest` | the player's, in turns; the oldest time that it and the window left |
//! | `claim`, `clamped` | `fair`, `too-old`, `future` or `ignored`; whether a bad claim was moved |
//! | `sampling`, `policy_version` | how the history was read; 1 |
//! | `from`, `aim`, `end` | the shot's way |
//! | `sample` | null, or the unit or building that it met, as the history had it: `unit`, `x`, `y`, `radius` (null for a square), and the two `turns` between which it was interpolated |
//! | `behind_cover` | for a hit: a wall or a building now stands between the shooter and the target's centre |
//!
//! | In a tally | Counts |
//! |---|---|
//! | `shots`, `hits`, `clamped`, `refused`, `behind_cover` | those verdicts. The text gives `behind_cover` as a share of the hits |
//! | `future` | claims of a moment that had not come |
//! | `abrupt` | claims whose lag differs from the last one's by more than two turns, and by more than half the allowance |
//! | `oldest` | claims within half a turn of the oldest moment allowed, or older, right after another such |
//! | `repeated` | shots with a used id |

use phalanx_engine::{PlayerId, TurnNumber, rewind::Sample};
use phalanx_rts::{Impact, UnitId, Verdict};
use serde::Serialize;

use super::order_line::pair;

/// The verdict on an aimed shot, ready to be written as JSON. The top of its source file lists every field.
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
