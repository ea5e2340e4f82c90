//! Keeps the relay's lobby and the node's properties in step.

use godot::{global::Error, prelude::*};
use phalanx::{
    AnyMatch, OnlineMatch, SeatInfo,
    engine::{
        SeatSetup,
        rts::{Rules, World},
    },
    net::{self, MAX_CHOICE_BYTES, MAX_NAME_BYTES, Phase},
};

use super::Signals;
use crate::failure::{Failure, Result, narrow_unless};

/// What the player has chosen.
#[derive(Clone, PartialEq)]
pub struct Profile {
    pub name: String,
    pub seat: SeatSetup,
    pub is_ready: bool,
}

impl Profile {
    pub fn new(name: String, faction: String, team: i64, is_ready: bool) -> Result<Self> {
        for (property, text, limit) in [("player_name", &name, MAX_NAME_BYTES), ("faction", &faction, MAX_CHOICE_BYTES)]
        {
            if text.len() > limit {
                return Err(Failure::invalid(format!("{property} can have at most {limit} bytes")));
            }
        }
        let mut seat = SeatSetup::default();
        (seat.team, seat.choice) = (narrow_unless("team", team, -1)?, faction.into());
        Ok(Self { name, seat, is_ready })
    }

    /// The simulation would take an unknown faction for no choice, so the player is told instead.
    pub fn check(&self, rules: &Rules) -> Result<()> {
        if !self.seat.choice.is_empty() {
            rules.find_faction(&String::from_utf8_lossy(&self.seat.choice)).map_err(Failure::invalid)?;
        }
        Ok(())
    }
}

#[derive(Default)]
pub struct Lobby {
    /// The match's rules, once the relay has sent them.
    pub rules: Option<Rules>,
    pub code: String,
    /// The profile that the relay has been given.
    pub sent: Option<Profile>,
    seats: Vec<Option<SeatInfo>>,
    has_told_of_hub: bool,
}

impl Lobby {
    pub(super) fn send_profile(&mut self, online: &mut OnlineMatch<World>, profile: &Result<Profile>) -> Result<()> {
        let (now, mut client) = (online.now(), online.client());
        if client.phase() != Phase::Lobby {
            return Ok(());
        }
        if self.rules.is_none() {
            self.rules = client.lobby_setup().map(|setup| setup.game.rules);
        }
        let (Some(rules), Ok(profile), Some(_)) = (&self.rules, profile, client.player()) else { return Ok(()) };
        if self.sent.as_ref() != Some(profile) {
            profile.check(rules)?;
            let mut wanted = net::Profile::default();
            (wanted.name, wanted.setup, wanted.is_ready) =
                (profile.name.clone(), profile.seat.clone(), profile.is_ready);
            // Past the relay's rate for requests, a later frame tries again.
            if client.set_profile(now, wanted).is_ok() {
                self.sent = Some(profile.clone());
            }
        }
        Ok(())
    }

    pub(super) fn tell(&mut self, game: &mut AnyMatch<World>, signals: &mut Signals) -> Result<()> {
        if game.phase() == Phase::Lobby && self.rules.is_some() {
            let mut seats = game.seats();
            // A ping changes all the time, and a lobby that is rebuilt for it would close the player's open lists.
            for seat in seats.iter_mut().flatten() {
                seat.round_trip = None;
            }
            if seats != self.seats {
                self.seats = seats;
                signals.push("lobby_changed", &[]);
            }
        }
        match game.online().ok().filter(|_| self.code.is_empty()).and_then(OnlineMatch::code) {
            Some(Ok(code)) => {
                self.code = code.to_string();
                signals.push("code_received", vslice![self.code]);
            }
            Some(Err(error)) if !std::mem::replace(&mut self.has_told_of_hub, true) => {
                return Err(Failure::of(Error::ERR_CANT_CONNECT, &error).about("the match has no code yet"));
            }
            _ => {}
        }
        Ok(())
    }
}
