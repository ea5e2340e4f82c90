//! Seats, chat and other news.

use std::ffi::{c_char, c_void};

use phalanx::{
    AnyMatch,
    engine::{Game, PlayerId},
    error_text,
    net::News,
};

use crate::{
    control::seat_number,
    error::{Error, PHX_ERROR_REFUSED, PhxStatus},
    handles::{PhxMatch, with_match},
    matches::{Kind, any},
    options::{PhxOptions, read_profile},
    pointers::{Growable, Out, narrow, text},
    rts::check_faction,
};

/// Who has a seat.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct PhxSeat {
    /// sizeof(PhxSeat), which the caller sets.
    pub size: u32,
    /// 1 if the match may start, for their part.
    pub ready: u32,
    /// The team that they chose, or -1.
    pub team: i32,
    /// The time from them to the relay and back, or 0.
    pub round_trip_ms: f32,
    /// Their name. Another person wrote it, so never treat it as markup.
    pub name: *const c_char,
    /// Their choice.
    pub choice: *const c_void,
    /// Its length in bytes.
    pub choice_size: usize,
}

/// `player`, or a spectator, said `text` under `name`.
pub const PHX_NEWS_CHAT: u32 = 0;
/// `player` is gone, for the reason in `text`.
pub const PHX_NEWS_DROPPED: u32 = 1;
/// This player has no pause left, or is defeated.
pub const PHX_NEWS_PAUSE_REFUSED: u32 = 2;
/// The relay was lost, and the match goes on at another.
pub const PHX_NEWS_RELAY_CHANGED: u32 = 3;
/// The referee has refused one of this player's commands, for the reason in `text`.
pub const PHX_NEWS_COMMAND_REFUSED: u32 = 4;
/// The referee has healed a desync of this side. The report is in the `folder`.
pub const PHX_NEWS_DESYNC_HEALED: u32 = 5;
/// A file cannot be written in full, as `text` says. The match goes on.
pub const PHX_NEWS_FILE_INCOMPLETE: u32 = 6;
/// The bot of `player` has failed for the reason in `text`, and has resigned.
pub const PHX_NEWS_BOT_FORFEITED: u32 = 7;

/// Something about the match that is no part of its simulation.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct PhxNews {
    /// sizeof(PhxNews), which the caller sets.
    pub size: u32,
    /// A PHX_NEWS_ value. Later versions may add more.
    pub kind: u32,
    /// Whom it is about, or PHX_NO_PLAYER.
    pub player: u32,
    /// The name of one who chats, or "".
    pub name: *const c_char,
    /// The news in words. Another person may have written it, so never treat it as markup.
    pub text: *const c_char,
}

// SAFETY: it begins with its size.
unsafe impl Growable for PhxSeat {}
// SAFETY: it begins with its size.
unsafe impl Growable for PhxNews {}

/// Says who has a seat, from 0 to `players` - 1. It returns PHX_NONE for a free seat in a lobby.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_match_seat(r#match: *mut PhxMatch, index: u32, seat: *mut PhxSeat) -> PhxStatus {
    with_match(r#match, |it| {
        // SAFETY: the caller passes a struct of the size that it states, or null.
        let out = unsafe { Out::sized(seat, "seat")? };
        let Some(seat) = any!(it, game => game.seats()).into_iter().nth(index as usize).flatten() else {
            return Ok(false);
        };
        it.lent.bytes = seat.setup.choice;
        out.write(PhxSeat {
            size: 0,
            ready: seat.is_ready.into(),
            team: seat.setup.team.map_or(-1, Into::into),
            round_trip_ms: seat.round_trip.map_or(0.0, |time| time.as_secs_f32() * 1000.0),
            name: it.lent.text(0, &seat.name),
            choice: it.lent.bytes.as_ptr().cast(),
            choice_size: it.lent.bytes.len(),
        });
        Ok(true)
    })
}

/// In the lobby, sets this player's name, team, choice and readiness to those in `options`. It reads no other field.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_match_set_profile(r#match: *mut PhxMatch, options: *const PhxOptions) -> PhxStatus {
    with_match(r#match, |it| {
        // SAFETY: the caller passes a valid struct or null.
        let options = unsafe { read_profile(options)? };
        if let Kind::Rts(rts) = &mut it.kind
            && !options.seat.choice.is_empty()
        {
            let setup = rts.game_mut().online()?.client().lobby_setup();
            let setup = setup
                .ok_or_else(|| Error::new(PHX_ERROR_REFUSED, "factions are chosen once the lobby has the rules"))?;
            check_faction(&setup.game, &options.seat.choice)?;
        }
        Ok(any!(it, game => game.set_profile(&options.name, options.seat, options.is_ready))?)
    })
}

/// For a host: sends the guest in this seat out of the lobby.
#[unsafe(no_mangle)]
pub extern "C" fn phx_match_remove_player(r#match: *mut PhxMatch, seat: u32) -> PhxStatus {
    with_match(r#match, |it| {
        let seat = PlayerId(narrow(seat, "seat")?);
        let is_removed = any!(it, game => game.online()?.remove_player(seat));
        let refusal = "only the host can remove a player, only a guest, and only from the lobby";
        is_removed.then_some(()).ok_or_else(|| Error::new(PHX_ERROR_REFUSED, refusal))
    })
}

/// Says something to everyone in an online match, the sender included.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_match_chat(r#match: *mut PhxMatch, message: *const c_char) -> PhxStatus {
    with_match(r#match, |it| {
        // SAFETY: the caller passes a string or null.
        let message = unsafe { text(message, "message")? };
        Ok(any!(it, game => game.chat(message))?)
    })
}

/// The kind, the player, the name and the text.
fn poll<G: Game>(game: &mut AnyMatch<G>) -> Option<(u32, Option<PlayerId>, String, String)> {
    let plain = |kind: u32, player: Option<PlayerId>, text: &str| Some((kind, player, String::new(), text.into()));
    while let Some(news) = game.poll_news() {
        return match news {
            News::Chat { from, name, text } => Some((PHX_NEWS_CHAT, from, name, text)),
            News::Dropped(player, reason) => plain(PHX_NEWS_DROPPED, Some(player), &reason.to_string()),
            News::PauseRefused => plain(PHX_NEWS_PAUSE_REFUSED, None, "the pause was refused"),
            News::RelayChanged => plain(PHX_NEWS_RELAY_CHANGED, None, "the match goes on at another relay"),
            _ => continue,
        };
    }
    match game {
        AnyMatch::Local(local) => {
            local.poll_forfeit().and_then(|(seat, reason)| plain(PHX_NEWS_BOT_FORFEITED, Some(seat), &reason))
        }
        AnyMatch::Online(online) => {
            if let Some(file) = online.poll_incomplete_file() {
                return plain(PHX_NEWS_FILE_INCOMPLETE, None, &error_text(&file));
            }
            if let Some(divergence) = online.poll_divergence() {
                return plain(PHX_NEWS_DESYNC_HEALED, None, &format!("healed a desync at turn {}", divergence.turn));
            }
            let refused = online.client().poll_refusal()?;
            plain(PHX_NEWS_COMMAND_REFUSED, None, &refused.reason)
        }
        _ => None,
    }
}

/// Takes the oldest news, or returns PHX_NONE. The newest 1,024 items wait to be read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_match_next_news(r#match: *mut PhxMatch, news: *mut PhxNews) -> PhxStatus {
    with_match(r#match, |it| {
        // SAFETY: the caller passes a struct of the size that it states, or null.
        let out = unsafe { Out::sized(news, "news")? };
        let Some((kind, player, name, text)) = any!(it, game => poll(game)) else { return Ok(false) };
        let (name, text) = (it.lent.text(0, &name), it.lent.text(1, &text));
        out.write(PhxNews { size: 0, kind, player: seat_number(player), name, text });
        Ok(true)
    })
}
