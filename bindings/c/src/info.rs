//! How a match stands, as numbers and as text.

use std::ffi::c_char;

use phalanx::{
    AnyMatch,
    engine::{Game, Outcome},
    error_text,
    net::{Ending, Phase, Waiting},
};

use crate::{
    control::seat_number,
    error::{Error, PHX_ERROR_NETWORK, PhxStatus, Result},
    handles::{PhxMatch, with_match},
    matches::{Match, any},
    pointers::{Buffer, Growable, Out, c_string},
    rts,
};

/// The relay has not let this side in yet.
pub const PHX_PHASE_CONNECTING: u32 = 0;
/// Seats are empty or not ready.
pub const PHX_PHASE_LOBBY: u32 = 1;
/// This side or another is loading.
pub const PHX_PHASE_LOADING: u32 = 2;
/// This side has joined late, and runs fast until it reaches the others.
pub const PHX_PHASE_CATCHING_UP: u32 = 3;
/// This side can give commands.
pub const PHX_PHASE_PLAYING: u32 = 4;
/// This side runs the turns, and gives no commands.
pub const PHX_PHASE_WATCHING: u32 = 5;
/// The match has ended, and its files are being completed. Go on updating it.
pub const PHX_PHASE_CLOSING: u32 = 6;
/// The match is over, and `ending` says why. A replay can still seek back.
pub const PHX_PHASE_OVER: u32 = 7;

/// The match is not over.
pub const PHX_ENDING_NONE: u32 = 0;
/// The game has decided it. `winners` says who won.
pub const PHX_ENDING_DECIDED: u32 = 1;
/// It has reached its turn limit.
pub const PHX_ENDING_TURN_LIMIT: u32 = 2;
/// The players' states differed after `desync_turn`. PHX_TEXT_DESYNC_REPORTS names the evidence.
pub const PHX_ENDING_DESYNC: u32 = 3;
/// This side left, or the replay is of a match that was broken off.
pub const PHX_ENDING_LEFT: u32 = 4;
/// The connection, a file or a callback failed. PHX_TEXT_RESULT says how.
pub const PHX_ENDING_FAILED: u32 = 5;

/// How a match stands.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct PhxInfo {
    /// sizeof(PhxInfo), which the caller sets.
    pub size: u32,
    /// A PHX_PHASE_ value.
    pub phase: u32,
    /// The hash of the state after `confirmed_turns`, or 0 before the match is loaded.
    pub hash: u64,
    /// The turns that are shown, with the predicted ones.
    pub turns: u32,
    /// The turns that are certain.
    pub confirmed_turns: u32,
    /// The turns of a replay, or else the turn limit.
    pub length: u32,
    /// Turns a second.
    pub rate: u32,
    /// The number of seats. Online it is 0 until the relay has let this side in.
    pub players: u32,
    /// This side's seat, or PHX_NO_PLAYER.
    pub player: u32,
    /// The share of the shown turn's time that has passed, from 0 to 1.
    pub progress: f32,
    /// The speed, which is 1 at first.
    pub speed: f32,
    /// 1 during a pause.
    pub paused: u32,
    /// Online, a bit for each seat whose commands are overdue.
    pub waiting_for: u32,
    /// Online, the time to the relay and back, or 0 until it is measured.
    pub round_trip_ms: f32,
    /// Online, the input delay in turns.
    pub delay: u32,
    /// Online, the turns that began late because input was missing.
    pub stalls: u32,
    /// A PHX_ENDING_ value.
    pub ending: u32,
    /// A bit for each seat that has won. A draw has none.
    pub winners: u32,
    /// With PHX_ENDING_DESYNC, the first turn whose hashes differ.
    pub desync_turn: u32,
}

// SAFETY: it begins with its size.
unsafe impl Growable for PhxInfo {}

fn describe<G: Game>(game: &mut AnyMatch<G>, phase: Option<Phase>) -> PhxInfo {
    let mut info = PhxInfo {
        phase: match phase.unwrap_or_else(|| game.phase()) {
            Phase::Connecting => PHX_PHASE_CONNECTING,
            Phase::Lobby => PHX_PHASE_LOBBY,
            Phase::Loading => PHX_PHASE_LOADING,
            Phase::CatchingUp => PHX_PHASE_CATCHING_UP,
            Phase::Playing => PHX_PHASE_PLAYING,
            Phase::Ended => PHX_PHASE_CLOSING,
            _ => PHX_PHASE_WATCHING,
        },
        turns: game.shown().map_or(0, |shown| shown.next_turn),
        player: seat_number(game.player()),
        progress: game.turn_progress(),
        speed: game.speed() as f32,
        paused: game.is_paused().into(),
        ending: PHX_ENDING_NONE,
        ..PhxInfo::default()
    };
    let mut terms = game.setup().map(|setup| setup.terms);
    if let Some(simulation) = game.simulation() {
        (info.hash, info.confirmed_turns) = (simulation.hash().0, simulation.next_turn());
    }
    if let AnyMatch::Online(online) = game {
        let (stats, now) = (online.stats(), online.now());
        info.round_trip_ms = stats.round_trip.map_or(0.0, |time| time.as_secs_f32() * 1000.0);
        (info.delay, info.stalls) = (stats.delay_turns, stats.stalls);
        let client = online.client();
        terms = terms.or(client.terms());
        if let Some(Waiting::Players(late)) = client.waiting(now) {
            info.waiting_for = late.iter().fold(0, |seats, (seat, _)| seats | 1 << seat.0);
        }
    }
    if let Some(terms) = terms {
        (info.rate, info.players) = (terms.rate.per_second(), terms.players.into());
        info.length = game.length().unwrap_or(terms.turn_limit);
    }
    info
}

fn seats_of(outcome: Outcome) -> u32 {
    outcome.winners().fold(0, |seats, seat| seats | 1 << seat.0)
}

/// Says how the match stands.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_match_info(r#match: *mut PhxMatch, info: *mut PhxInfo) -> PhxStatus {
    with_match(r#match, |it| {
        // SAFETY: the caller passes a struct of the size that it states, or null.
        let out = unsafe { Out::sized(info, "info")? };
        let phase = if let crate::matches::Kind::Rts(rts) = &it.kind { Some(rts.phase()) } else { None };
        let mut info = any!(it, game => describe(game, phase));
        if it.is_over() {
            let ending = it.finished.as_ref().filter(|_| it.failure.is_none()).map(|finished| &finished.ending);
            let desync_turn = ending.and_then(Ending::differing_turn);
            (info.phase, info.desync_turn) = (PHX_PHASE_OVER, desync_turn.unwrap_or(0));
            (info.ending, info.winners) = match ending {
                Some(Ending::Completed(_, Some(outcome))) => (PHX_ENDING_DECIDED, seats_of(*outcome)),
                Some(Ending::Completed(_, None)) => (PHX_ENDING_TURN_LIMIT, 0),
                Some(Ending::Left) => (PHX_ENDING_LEFT, 0),
                _ if desync_turn.is_some() => (PHX_ENDING_DESYNC, 0),
                _ => (PHX_ENDING_FAILED, 0),
            };
        }
        out.write(info);
        Ok(())
    })
}

/// What lets another player into an online match.
pub const PHX_TEXT_TICKET: u32 = 0;
/// A host's ticket for those who may only watch.
pub const PHX_TEXT_SPECTATOR_TICKET: u32 = 1;
/// A host's short code, once its hub has answered.
pub const PHX_TEXT_CODE: u32 = 2;
/// How the match ended, as one line, once it is over.
pub const PHX_TEXT_RESULT: u32 = 3;
/// The path of an online match's replay, once it is over.
pub const PHX_TEXT_REPLAY: u32 = 4;
/// The paths of the desync reports in the `folder`, one on each line, once the match is over.
pub const PHX_TEXT_DESYNC_REPORTS: u32 = 5;
/// The RTS's rules, factions and map, from the lobby on. It is the JSON of the `start` message in docs/bots.md.
pub const PHX_TEXT_RULES: u32 = 6;
/// All that the viewer knows of the RTS, with orders, queues and objectives. It is the JSON of that page's `turn` message.
/// A spectator and a replay have none until `phx_rts_watch` has chosen a player.
pub const PHX_TEXT_VIEW: u32 = 7;

fn text_of(it: &mut Match, which: u32) -> Result<Option<String>> {
    Ok(match which {
        PHX_TEXT_TICKET => Some(any!(it, game => game.online()?.ticket()).to_string()),
        PHX_TEXT_SPECTATOR_TICKET => any!(it, game => game.online()?.spectator_ticket()).map(|it| it.to_string()),
        PHX_TEXT_CODE => {
            let code = any!(it, game => game.online()?.code()).transpose();
            code.map_err(|error| Error::new(PHX_ERROR_NETWORK, error_text(&error)))?.map(|code| code.to_string())
        }
        PHX_TEXT_RESULT => match it.failure.as_ref().or(it.closing_failure.as_ref()) {
            Some(failure) => Some(failure.message.clone()),
            None => it.finished.as_ref().map(ToString::to_string),
        },
        PHX_TEXT_REPLAY => it.finished.as_ref().and_then(|it| Some(it.replay.as_ref()?.display().to_string())),
        PHX_TEXT_DESYNC_REPORTS => {
            let reports = it.finished.iter().flat_map(|finished| &finished.reports);
            Some(Vec::from_iter(reports.map(|path| path.display().to_string())).join("\n")).filter(|it| !it.is_empty())
        }
        PHX_TEXT_RULES => rts::rules_json(it.rts()?),
        PHX_TEXT_VIEW => rts::view_json(it.rts()?),
        _ => return Err(Error::argument(format!("`which` is {which}, which is no PHX_TEXT_ value"))),
    })
}

/// Writes the text that a PHX_TEXT_ value names, with a final zero. It returns PHX_NONE and writes "" if there is none so far.
///
/// `length` may be null. It gets the text's length without the zero, also if the buffer is too short.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_match_text(
    r#match: *mut PhxMatch,
    which: u32,
    buffer: *mut c_char,
    capacity: usize,
    length: *mut usize,
) -> PhxStatus {
    with_match(r#match, |it| {
        // SAFETY: the caller passes `capacity` writable bytes and a writable length, or null.
        let mut buffer = unsafe { Buffer::new(buffer.cast(), capacity, length)? };
        let found = text_of(it, which)?;
        let text = c_string(found.as_deref().unwrap_or_default());
        let bytes = text.as_bytes_with_nul();
        buffer.take(bytes.len(), bytes.len() - 1)?.copy_from_slice(bytes);
        Ok(found.is_some())
    })
}
