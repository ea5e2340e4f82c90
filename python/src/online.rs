//! The native half of `phalanx.join`, which lets a bot play a live match.

use std::path::PathBuf;

use phalanx::{
    OnlineError, OnlineMatch, OnlineOptions,
    bots::FactionPick,
    engine::{Game, PlayerId, rts::World},
    net::Ending,
};
use pyo3::{exceptions::PyConnectionError, prelude::*};

use crate::{
    convert::winners,
    errors::{failed, invalid},
    files::{LOCK_PATIENCE, folder_exception},
    scripted::{BotSpec, PendingException},
    signals::SignalChecker,
};

#[derive(IntoPyObject)]
pub struct Joined {
    player: Option<u8>,
    completed: bool,
    winners: Vec<u32>,
    turns: u32,
    final_hash: Option<String>,
    ending: String,
    forfeit: Option<String>,
    replay: Option<PathBuf>,
    reports: Vec<PathBuf>,
}

fn exception(error: OnlineError) -> PyErr {
    match error {
        OnlineError::NotReached(cause) => PyConnectionError::new_err(cause),
        OnlineError::Hub(error) => PyConnectionError::new_err(error.to_string()),
        OnlineError::Folder(error) => folder_exception(error),
        error => failed(error),
    }
}

#[pyfunction]
#[expect(clippy::too_many_arguments)]
pub fn join(
    py: Python<'_>,
    ticket: &str,
    bot: BotSpec,
    name: &str,
    team: Option<u8>,
    seat: Option<u8>,
    predict: u32,
    folder: Option<PathBuf>,
    overwrite: bool,
    faction: Option<&str>,
    hub: Option<&str>,
) -> PyResult<Joined> {
    let (pending, mut options) = (PendingException::default(), OnlineOptions::new(name));
    (options.seat.team, options.client.predict, options.folder, options.overwrite) = (team, predict, folder, overwrite);
    (options.required_seat, options.lock_patience) = (seat.map(PlayerId), LOCK_PATIENCE);
    options.hub = hub.map(str::parse).transpose().map_err(|error| invalid(format!("hub: {error}")))?;
    let entrant = bot.into_entrant(name, &pending)?;
    let (pick, mut refusal) = (FactionPick::new(faction, &mut options), None);
    let joined = py.detach(|| {
        let (mut online, mut signals) = (OnlineMatch::<World>::join(ticket, options)?, SignalChecker::new());
        let mut stays = || {
            signals.check().unwrap_or_else(|error| pending.keep(error));
            pending.is_empty()
        };
        refusal = pick.confirm(&mut online, &mut stays).err();
        let forfeit = entrant.play_online(&mut online, stays)?;
        let player = online.player().map(|player| player.0);
        let winners = winners(online.session().simulation().and_then(|it| Game::outcome(it.state())));
        let fault = online.session().simulation().and_then(|it| it.state().logic_fault().map(ToString::to_string));
        let end = online.finish()?;
        Ok(Joined {
            player,
            completed: matches!(end.ending, Ending::Completed(..)),
            winners,
            turns: end.turns,
            final_hash: end.final_hash.map(|hash| hash.to_string()),
            ending: fault.unwrap_or_else(|| end.to_string()),
            forfeit,
            replay: end.replay,
            reports: end.reports,
        })
    });
    pending.raise()?;
    match refusal {
        Some(error) => Err(invalid(format!("faction: {error}"))),
        None => joined.map_err(exception),
    }
}
