//! The calls that drive any match.

use std::ffi::c_char;

use phalanx::{AnyMatch, bots::Roster, engine::PlayerId};

use crate::{
    error::{Error, PHX_ERROR_NETWORK, PHX_ERROR_REFUSED, PhxStatus},
    handles::{PhxMatch, with_match},
    matches::{Kind, any},
    pointers::{narrow, text},
};

/// No player, or whichever seat is free.
pub const PHX_NO_PLAYER: u32 = 0xffff_ffff;

pub(crate) fn optional_seat(seat: u32) -> Result<Option<PlayerId>, Error> {
    (seat != PHX_NO_PLAYER).then(|| narrow(seat, "seat").map(PlayerId)).transpose()
}

pub(crate) fn seat_number(seat: Option<PlayerId>) -> u32 {
    seat.map_or(PHX_NO_PLAYER, |seat| seat.0.into())
}

/// Runs the turns that are due, for up to 50 ms, and replaces the events. Call it once in each frame. It returns PHX_NONE if none was.
///
/// It never waits for the network. After an error a local or online match is over, with its replay whole.
#[unsafe(no_mangle)]
pub extern "C" fn phx_match_update(r#match: *mut PhxMatch) -> PhxStatus {
    with_match(r#match, |it| {
        it.run(|kind| match kind {
            Kind::Rts(rts) => Ok(rts.update()?),
            Kind::Own(own) => own.update(),
        })
    })
}

/// Runs one turn of a local match or a replay now, also in a pause, and replaces the events. It returns PHX_NONE at the end.
#[unsafe(no_mangle)]
pub extern "C" fn phx_match_advance(r#match: *mut PhxMatch) -> PhxStatus {
    with_match(r#match, |it| {
        if any!(it, game => matches!(game, AnyMatch::Online(_))) {
            return Err(Error::unsupported("the relay paces an online match"));
        }
        it.run(|kind| match kind {
            Kind::Rts(rts) => Ok(rts.advance()?),
            Kind::Own(own) => own.advance(),
        })
    })
}

/// Goes to the point of a replay at which `turns` turns have run, or to its end.
#[unsafe(no_mangle)]
pub extern "C" fn phx_match_seek(r#match: *mut PhxMatch, turns: u32) -> PhxStatus {
    with_match(r#match, |it| {
        any!(it, game => game.length()).ok_or_else(|| Error::unsupported("only a replay can seek"))?;
        it.run(|kind| {
            match kind {
                Kind::Rts(rts) => rts.seek(turns)?,
                Kind::Own(own) => own.seek(turns)?,
            }
            Ok(true)
        })
    })
}

/// Pauses if `paused` is not 0, or ends a pause. Online it asks the relay to.
#[unsafe(no_mangle)]
pub extern "C" fn phx_match_set_paused(r#match: *mut PhxMatch, paused: i32) -> PhxStatus {
    with_match(r#match, |it| Ok(any!(it, game => game.set_paused(paused != 0))?))
}

/// Runs a local match or a replay this many times as fast as its rate, from 1/64 to 64.
#[unsafe(no_mangle)]
pub extern "C" fn phx_match_set_speed(r#match: *mut PhxMatch, speed: f64) -> PhxStatus {
    with_match(r#match, |it| Ok(any!(it, game => game.set_speed(speed))?))
}

/// Gives up, after the commands that were given so far. The player can watch on.
#[unsafe(no_mangle)]
pub extern "C" fn phx_match_resign(r#match: *mut PhxMatch) -> PhxStatus {
    with_match(r#match, |it| Ok(any!(it, game => game.resign())?))
}

/// Leaves the match, and returns at once. Go on updating it until it is over. Joining again in the same way takes the seat back.
#[unsafe(no_mangle)]
pub extern "C" fn phx_match_leave(r#match: *mut PhxMatch) -> PhxStatus {
    with_match(r#match, |it| {
        any!(it, game => game.leave());
        Ok(())
    })
}

/// Leaves the match if it is not over, and waits until its files are complete and the others have been told.
#[unsafe(no_mangle)]
pub extern "C" fn phx_match_close(r#match: *mut PhxMatch) -> PhxStatus {
    with_match(r#match, |it| it.close())
}

/// Saves a local match, for `phx_match_load`. An earlier file of that name stays whole until the new one is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_match_save(r#match: *mut PhxMatch, path: *const c_char) -> PhxStatus {
    with_match(r#match, |it| {
        // SAFETY: the caller passes a string or null.
        let path = unsafe { text(path, "path")? };
        it.check_running()?;
        any!(it, game => game.save_to(path)).map_err(|error| Error::from(error).at(path))
    })
}

/// Writes a local match's replay so far, also after a callback has failed. An online match has its replay in its `folder`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_match_save_replay(r#match: *mut PhxMatch, path: *const c_char) -> PhxStatus {
    with_match(r#match, |it| {
        // SAFETY: the caller passes a string or null.
        let path = unsafe { text(path, "path")? };
        any!(it, game => game.save_replay_to(path)).map_err(|error| Error::from(error).at(path))
    })
}

/// Lets a bot play `seat`, or with PHX_NO_PLAYER the first free one.
///
/// The RTS has the bots "rush", "boom", "veteran", "marksman", "random" and "idle". Online, its host can add them to the lobby, or let one
/// stand in for a dropped player. In a local match of your own game, the `bot` callback plays under this name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_match_add_bot(r#match: *mut PhxMatch, name: *const c_char, seat: u32) -> PhxStatus {
    with_match(r#match, |it| {
        // SAFETY: the caller passes a string or null.
        let (name, seat) = (unsafe { text(name, "name")? }, optional_seat(seat)?);
        it.check_running()?;
        match &mut it.kind {
            Kind::Rts(rts) => {
                let roster = Roster::built_in();
                let bot = roster.find(name).map_err(|error| Error::argument(error.to_string()))?;
                rts.add_bot(bot, seat).map(drop).map_err(|error| match Error::from(error) {
                    // The bot joins in this process, so it is the host's own relay that has no seat for it.
                    error if error.status == PHX_ERROR_NETWORK => Error::new(PHX_ERROR_REFUSED, error.message),
                    error => error,
                })
            }
            Kind::Own(own) => own.add_bot(name, seat),
        }
    })
}
