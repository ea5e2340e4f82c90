//! The verdict on an aimed shot as JSON, for `replay shots` and `exec:` bots.

use serde::Serialize;

use super::order_line::pair;
use crate::engine::{
    PlayerId, TurnNumber,
    rewind::Sample,
    rts::{Impact, UnitId, Verdict},
};

#[derive(Serialize)]
pub struct VerdictLine {
    pub attack: u32,
    pub player: PlayerId,
    pub hit: bool,
    pub impact: &'static str,
    pub reason: Option<&'static str>,
    pub shooter: Option<UnitId>,
    target: Option<UnitId>,
    pub behind_cover: bool,
    pub claimed: f64,
    pub ran: TurnNumber,
    pub allowance: u8,
    oldest: f64,
    pub used: Option<f64>,
    pub claim: &'static str,
    pub clamped: bool,
    sampling: &'static str,
    policy_version: u8,
    from: [f64; 2],
    aim: [f64; 2],
    end: [f64; 2],
    pub sample: Option<SampleLine>,
}

#[derive(Serialize)]
pub struct SampleLine {
    turns: [TurnNumber; 2],
    pub unit: u32,
    pub x: f64,
    pub y: f64,
    radius: Option<f64>,
}

impl VerdictLine {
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
