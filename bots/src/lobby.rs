//! Picks a faction in the lobby of a real match.

use std::time::Duration;

use phalanx_engine::SetupError;
use phalanx_rts::RtsGame;
use phalanx_session::{OnlineMatch, OnlineOptions};

/// A faction that a player asks for by name. The player is ready only once the match's rules have proved to have it, since
/// the simulation would take an unknown name for no choice.
pub struct FactionPick(Option<String>);

impl FactionPick {
    /// Puts the choice into the options with which the player enters the match. `None` changes nothing.
    pub fn new(name: Option<&str>, options: &mut OnlineOptions) -> Self {
        if let Some(name) = name {
            (options.seat.choice, options.is_ready) = (name.into(), false);
        }
        Self(name.map(Into::into))
    }

    /// Waits for the match's setup, and then makes the player ready, or leaves if they cannot have the faction. `stays` is
    /// asked at least ten times a second, and the wait ends once it is false.
    pub fn confirm<G: RtsGame>(
        self,
        online: &mut OnlineMatch<G>,
        mut stays: impl FnMut() -> bool,
    ) -> Result<(), SetupError> {
        let Some(name) = self.0 else { return Ok(()) };
        while stays() {
            let (now, mut client) = (online.now(), online.client());
            if client.ending().is_some() || client.has_started() {
                break;
            }
            let seat = client.player().and_then(|seat| Some((seat, client.lobby().get(seat.index())?.clone()?)));
            if let Some(((seat, mut entry), setup)) = seat.and_then(|seat| Some((seat, client.lobby_setup()?))) {
                let setup = setup.game.as_ref();
                let fixed = setup.factions.get(seat.index());
                let checked = setup.rules.find_faction(&name).and_then(|wanted| match fixed {
                    Some(fixed) if setup.rules.find_faction(fixed) != Ok(wanted) => {
                        Err(SetupError::new(format!("the host has given seat {seat} the faction {fixed:?}")))
                    }
                    _ => Ok(()),
                });
                entry.profile.is_ready = true;
                match checked {
                    // One who returns to a running match has no lobby, and keeps the faction that they had.
                    Ok(()) => drop(client.set_profile(now, entry.profile)),
                    Err(_) => client.leave(),
                }
                return checked;
            }
            drop(client);
            online.wait(Duration::from_millis(20));
        }
        Ok(())
    }
}
