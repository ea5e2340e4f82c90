//! A match of a game in C, with its events, its smoothing and its bots, and the game's sync test.

use std::{ffi::c_void, panic::resume_unwind, ptr, sync::Arc, time::Instant};

use phalanx::{
    AnyMatch, LocalBot, Smoother,
    bots::render::{LONGEST_UPDATE, MAX_FLAT_EVENTS},
    engine::{EventUpdate, Moment, PlayerId, Rng, SyncError, state::ElementType, synctest_with},
};

use super::{Bytes, Own, Registration, game::Event, take_failure};
use crate::{
    error::{Error, PHX_ERROR_DESYNC, PhxStatus, Result, boundary},
    handles::{Game, PhxGame, PhxMatch, find_game, with_match},
    options::{PhxSetup, read_own_setup},
    pointers::{Growable, Out, array},
};

/// It fits into a turn with its length, so a refusal of it is only for now.
const MAX_COMMAND_BYTES: usize = 1_000_000;

pub(crate) struct OwnMatch {
    pub game: AnyMatch<Own>,
    pub events: Vec<EventUpdate<Event>>,
    registration: Arc<Registration>,
    smoother: Smoother<u32, 3>,
    /// The id and the position of each smoothed thing in the shown state.
    things: Vec<(u32, [f32; 3])>,
    ids: Vec<u32>,
    positions: Vec<[f32; 3]>,
    last_frame: Instant,
    bots: Vec<PlayerId>,
}

struct CallbackBot {
    seat: PlayerId,
    seed: u64,
}

impl LocalBot<Own> for CallbackBot {
    fn act(&mut self, moment: Moment<'_, Own>, _: u32, commands: &mut Vec<Bytes>) -> std::result::Result<(), String> {
        // A generator for each turn needs no saving.
        let rng = Rng::stream(self.seed, (u64::from(self.seat.0) + 1) << 32 | u64::from(moment.next_turn));
        let asked = moment.context.ask_bot(moment.state, self.seat, rng.to_bits(), commands);
        // Whatever the bot did to the object is no part of the match.
        asked.and(moment.context.lend(moment.state)).map(drop).map_err(|error| error.message)
    }
}

impl OwnMatch {
    /// A loaded match gets its bots back: they are the other seats that have a name.
    pub fn new(registration: Arc<Registration>, game: AnyMatch<Own>, is_loaded: bool) -> Result<Self> {
        let snap_distance = Some(registration.info.snap_distance).filter(|distance| *distance > 0.0);
        let (events, things, ids, positions, bots) = Default::default();
        let (smoother, last_frame) = (Smoother::new(snap_distance.unwrap_or(f32::MAX)), Instant::now());
        let mut own = Self { game, events, registration, smoother, things, ids, positions, last_frame, bots };
        for (seat, info) in (0..).map(PlayerId).zip(own.game.seats()).filter(|_| is_loaded) {
            if let Some(info) = info.filter(|info| !info.name.is_empty() && own.game.player() != Some(seat)) {
                own.add_bot(&info.name, Some(seat))?;
            }
        }
        own.smooth();
        Ok(own)
    }

    pub fn update(&mut self) -> Result<bool> {
        self.events.clear();
        let (began, mut has_changed) = (Instant::now(), false);
        while self.game.step()? {
            self.follow();
            has_changed = true;
            // The other kinds end a frame by themselves.
            if self.game.online().is_ok() && began.elapsed() >= LONGEST_UPDATE {
                break;
            }
        }
        Ok(has_changed)
    }

    pub fn advance(&mut self) -> Result<bool> {
        self.events.clear();
        Ok(self.game.advance()?.then(|| self.follow()).is_some())
    }

    pub fn seek(&mut self, turns: u32) -> Result {
        self.events.clear();
        let result = self.game.seek(turns);
        self.smoother.update(0, []);
        self.smooth();
        Ok(result?)
    }

    fn follow(&mut self) {
        let events = self.game.events().filter_map(|update| update.filter_map(|event| Some(event.clone())));
        self.events.extend(events.take(MAX_FLAT_EVENTS - self.events.len()));
        self.smooth();
    }

    fn smooth(&mut self) {
        let (Some(shown), roles) = (self.game.shown(), self.registration.roles) else { return };
        let arrays = &shown.state.arrays;
        let words = roles.map(|index| index.map(|index| arrays.bytes(index).as_chunks::<4>().0));
        let is_fixed = roles.map(|index| index.is_some_and(|index| arrays.layout().types()[index] == ElementType::Fx));
        let coordinate = |axis: usize, row: usize| {
            words[axis]
                .map_or(0.0, |it| i32::from_ne_bytes(it[row]) as f32 / if is_fixed[axis] { 65_536.0 } else { 1.0 })
        };
        let thing = |row: usize| {
            (
                words[3].map_or(row as u32, |ids| u32::from_ne_bytes(ids[row])),
                [0, 1, 2].map(|axis| coordinate(axis, row)),
            )
        };
        self.things.clear();
        self.things.extend((0..words.iter().flatten().map(|words| words.len()).min().unwrap_or(0)).map(thing));
        self.smoother.update(shown.next_turn, self.things.iter().copied());
    }

    pub fn add_bot(&mut self, name: &str, seat: Option<PlayerId>) -> Result {
        let (AnyMatch::Local(local), Some(_)) = (&mut self.game, self.registration.info.bot) else {
            return Err(Error::unsupported("a bot of your own game needs a `bot` callback and a local match"));
        };
        let (terms, seed, own) = (local.setup().terms, local.setup().seed, local.player());
        let seat = seat.or_else(|| terms.seats().find(|seat| Some(*seat) != own && !self.bots.contains(seat)));
        let seat = seat.filter(|seat| Some(*seat) != own && !name.is_empty());
        let seat =
            seat.ok_or_else(|| Error::argument("a bot needs a name, and a free seat that is not the player's"))?;
        local.set_bot(seat, name, CallbackBot { seat, seed }).map_err(|error| Error::argument(error.to_string()))?;
        self.bots.push(seat);
        Ok(())
    }
}

/// Gives a command of your own game, as up to 1,000,000 bytes. It comes back to every player's `step` in a coming turn.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_match_submit(r#match: *mut PhxMatch, data: *const c_void, data_size: usize) -> PhxStatus {
    with_match(r#match, |it| {
        // SAFETY: the caller passes that many bytes, or null.
        let command = unsafe { array(data.cast::<u8>(), data_size, "data")? };
        if command.len() > MAX_COMMAND_BYTES {
            return Err(Error::argument(format!(
                "a command can have at most {MAX_COMMAND_BYTES} bytes, not {data_size}"
            )));
        }
        Ok(it.own()?.game.submit(&command.to_vec().into())?)
    })
}

/// Gives the object from `create` in the state to draw, or returns PHX_NONE before the match is loaded. It holds that state until
/// the match's next update, advance, seek or save. Whatever you change in it is undone before the next turn.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_match_simulation(r#match: *mut PhxMatch, simulation: *mut *mut c_void) -> PhxStatus {
    with_match(r#match, |it| {
        // SAFETY: the caller passes a writable pointer, or null.
        let out = unsafe { Out::new(simulation, "simulation")? };
        out.write(ptr::null_mut());
        let lent = it.own()?.game.shown().map(|shown| shown.context.lend(shown.state)).transpose()?;
        Ok(lent.map(|pointer| out.write(pointer)).is_some())
    })
}

/// A point. This struct never grows.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct PhxVec3 {
    /// From the array with PHX_ROLE_X, or 0.
    pub x: f32,
    /// From the array with PHX_ROLE_Y, or 0.
    pub y: f32,
    /// From the array with PHX_ROLE_Z, or 0.
    pub z: f32,
}

/// Where to draw the things of your own game, in the order of its arrays that have a role.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct PhxPositions {
    /// sizeof(PhxPositions), which the caller sets.
    pub size: u32,
    /// The length of the shortest of those arrays.
    pub count: u32,
    /// The ids, or else the rows.
    pub ids: *const u32,
    /// The positions, smoothed between turns and through rollbacks.
    pub positions: *const PhxVec3,
}

// SAFETY: it begins with its size.
unsafe impl Growable for PhxPositions {}

/// Gives the positions to draw now. They last until the match's next `phx_match_positions` or free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_match_positions(r#match: *mut PhxMatch, positions: *mut PhxPositions) -> PhxStatus {
    with_match(r#match, |it| {
        // SAFETY: the caller passes a struct of the size that it states, or null.
        let (out, own) = (unsafe { Out::sized(positions, "positions")? }, it.own()?);
        own.smoother.fade(std::mem::replace(&mut own.last_frame, Instant::now()).elapsed());
        let progress = if own.game.is_over() || own.game.is_paused() { 1.0 } else { own.game.turn_progress() };
        own.ids.clear();
        own.positions.clear();
        for (id, end) in &own.things {
            own.ids.push(*id);
            own.positions.push(own.smoother.position(id, progress).unwrap_or(*end));
        }
        let (ids, positions) = (own.ids.as_ptr(), own.positions.as_ptr().cast());
        out.write(PhxPositions { size: 0, count: own.ids.len() as u32, ids, positions });
        Ok(())
    })
}

/// Plays up to `turns` turns of your own game with the commands of its `bot`, and checks that each comes out the same after a
/// rollback, after a wrong guess and in a new simulation. If not, it returns PHX_ERROR_DESYNC, and the message names the turn and
/// the element. `played` may be null, and gets the number of turns, which is lower if the match is decided.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_game_synctest(
    game: *const PhxGame,
    setup: *const PhxSetup,
    turns: u32,
    played: *mut u32,
) -> PhxStatus {
    boundary(|| {
        // This keeps the game registered, even if another thread frees it.
        let Game::Own(_registration) = find_game(game)? else {
            return Err(Error::unsupported("`phalanx synctest` tests the RTS"));
        };
        // SAFETY: the caller passes a valid setup and a writable count, or null.
        let (setup, out) = unsafe { (read_own_setup(setup)?, (!played.is_null()).then(|| Out::new(played, "played"))) };
        let out = out.transpose()?;
        let result = synctest_with::<Own>(&setup, turns, |moment, rng, turn| {
            for seat in setup.terms.seats() {
                let mut commands = Vec::new();
                if let Err(error) = moment.context.ask_bot(moment.state, seat, rng.next_u64(), &mut commands) {
                    resume_unwind(Box::new(error));
                }
                turn.commands.extend(commands.into_iter().map(|command| (seat, command)));
            }
        });
        let played = result.map_err(|error| match error {
            SyncError::Simulation(error) => error.into(),
            SyncError::Differs { turn, run, field, .. } => {
                let when = turn.map_or("the starting state".into(), |turn| format!("turn {turn}"));
                let advice =
                    "Look for state that `save` and `load` leave out, a global, a clock or uninitialised memory";
                Error::new(PHX_ERROR_DESYNC, format!("{when} differs {run}: {field}. {advice}"))
            }
            error => take_failure().unwrap_or_else(|| Error::new(PHX_ERROR_DESYNC, error.to_string())),
        })?;
        if let Some(out) = out {
            out.write(played);
        }
        Ok(())
    })
}
