//! The `Game` whose turns the callbacks run.

use std::{
    cell::{Cell, RefCell},
    ffi::c_void,
    panic::resume_unwind,
    ptr,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use phalanx::engine::{
    Game, GameId, MAX_PLAYERS, MatchSetup, Notice, Outcome, PlayerId, SetupError, Turn, Workers,
    state::{ArrayLayout, Arrays, LayoutSource},
};
use serde::{Deserialize, Serialize};

use super::{
    Bytes, Registration,
    call::{Access, failure, run},
    callbacks::{PhxChoice, PhxCommand, PhxStart, PhxTurn},
    register,
};
use crate::{
    error::{Error, PHX_ERROR_INTERNAL, PHX_OK, Result},
    events::PHX_NO_UNIT,
    math::PhxRng,
};

#[derive(Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Own {
    pub(super) arrays: Arrays<Own>,
    /// Tells whether a C object still holds this state, which saves a `load` and changes no result. One from bytes has none.
    #[serde(skip)]
    stamp: Option<u64>,
}

#[derive(Clone)]
pub(crate) struct Event {
    pub kind: u32,
    pub key: u32,
    pub data: Box<[u8]>,
}

/// The part of a state that `phx_call_finish` and `phx_call_defeat` set. It is stored in the last array.
#[derive(Clone, Copy, Default)]
pub(super) struct MatchResult {
    pub winners: Option<u16>,
    pub defeated: u16,
}

/// A C object from `create`.
pub(crate) struct Instance {
    game: Arc<Registration>,
    pointer: *mut c_void,
    players: u8,
    /// The stamp of the state that it holds.
    holds: Cell<Option<u64>>,
    /// Whether the game has had it outside `step`. It might have changed it, so the next turn begins with a `load`.
    was_lent: Cell<bool>,
    is_written: RefCell<Vec<bool>>,
}

// SAFETY: the header says that callbacks run on whichever thread calls the library, and a match's lock lets in one at a time.
unsafe impl Send for Instance {}

/// `register` has refused a game that lacks a callback which is not optional.
fn required<T>(callback: Option<T>) -> Result<T> {
    callback.ok_or_else(|| Error::new(PHX_ERROR_INTERNAL, "a callback is missing"))
}

impl Instance {
    fn create(setup: &MatchSetup<Bytes>) -> Result<Self> {
        let game = required(register::current())?;
        let choice = |seat: PlayerId| {
            let (team, data) = setup.seats.get(seat.index()).map_or((None, &[][..]), |it| (it.team, &it.choice));
            PhxChoice { team: team.map_or(-1, Into::into), data: data.as_ptr().cast(), data_size: data.len() }
        };
        let choices = Vec::from_iter(setup.terms.seats().map(choice));
        let start = PhxStart {
            size: size_of::<PhxStart>() as u32,
            revision: setup.revision,
            seed: setup.seed,
            players: setup.terms.players.into(),
            rate: setup.terms.rate.per_second(),
            choices: choices.as_ptr(),
            data: setup.game.as_ptr().cast(),
            data_size: setup.game.len(),
        };
        let (create, mut pointer, mut status) = (required(game.info.create)?, ptr::null_mut(), None);
        // SAFETY: the game has registered this function, and `start` with all that it points to outlives the call.
        let call = |_| *status.insert(unsafe { create(game.info.user, &start, &mut pointer) });
        let created = run(game.catch, || "`create`".into(), Access::Nothing, call);
        let (holds, was_lent, is_written) = Default::default();
        // If it returned PHX_OK after a call that failed, its object exists, and the drop destroys it.
        let instance = (status == Some(PHX_OK)).then(|| Self {
            game,
            pointer,
            players: setup.terms.players,
            holds,
            was_lent,
            is_written,
        });
        created.and_then(|()| required(instance))
    }

    fn save(&self, state: &mut Own, result: MatchResult) -> Result {
        static NEXT_STAMP: AtomicU64 = AtomicU64::new(0);
        let (save, names) = (required(self.game.info.save)?, self.game.description.layout.names());
        let (last, mut is_written) = (names.len() - 1, self.is_written.borrow_mut());
        is_written.clear();
        is_written.resize(last, false);
        let access = Access::Save { arrays: &mut state.arrays, is_written: &mut is_written };
        // SAFETY: the game has registered this function, and `create` has made the object.
        run(self.game.catch, || "`save`".into(), access, |call| unsafe { save(self.pointer, call) })?;
        if let Some(missing) = is_written.iter().position(|is_written| !is_written) {
            return Err(failure("`save`", &format!("it did not write {:?}", names[missing])));
        }
        let words = [result.winners.is_some().into(), result.winners.unwrap_or(0), result.defeated];
        state.arrays.resize(last, words.len()).copy_from_slice(words.map(u16::to_ne_bytes).as_flattened());
        state.stamp = Some(NEXT_STAMP.fetch_add(1, Ordering::Relaxed));
        self.holds.set(state.stamp);
        Ok(())
    }

    /// Makes the object hold this state.
    fn load(&self, state: &Own) -> Result {
        if state.stamp.is_none() || self.holds.get() != state.stamp {
            let load = required(self.game.info.load)?;
            self.holds.set(None);
            // SAFETY: the game has registered this function, and `create` has made the object.
            let call = |call| unsafe { load(self.pointer, call) };
            run(self.game.catch, || "`load`".into(), Access::Load(&state.arrays), call)?;
            self.holds.set(state.stamp);
        }
        Ok(())
    }

    /// The object in this state, for the game to read.
    pub(super) fn lend(&self, state: &Own) -> Result<*mut c_void> {
        self.load(state)?;
        self.was_lent.set(true);
        Ok(self.pointer)
    }

    pub(super) fn ask_bot(&self, state: &Own, player: PlayerId, mut rng: PhxRng, commands: &mut Vec<Bytes>) -> Result {
        let Some(bot) = self.game.info.bot else { return Ok(()) };
        // The sync test must see the object go on from `step` to `step`, so this does not count as lending it.
        self.load(state)?;
        // SAFETY: the game has registered this function, `create` has made the object, and `rng` outlives the call.
        let call = |call| unsafe { bot(self.pointer, call, player.0.into(), &mut rng) };
        run(self.game.catch, || "`bot`".into(), Access::Bot(commands), call)
    }

    fn step(&self, state: &mut Own, turn: &Turn<Bytes>, events: &mut Vec<Event>) -> Result {
        if self.was_lent.take() {
            self.holds.set(None);
        }
        self.load(state)?;
        let command = |(player, bytes): &(PlayerId, Bytes)| PhxCommand {
            player: player.0.into(),
            data: bytes.as_ptr().cast(),
            data_size: bytes.len(),
        };
        let seats =
            |kind: Notice| turn.notices.iter().filter(|it| it.1 == kind).fold(0, |seats, it| seats | 1 << it.0.0);
        let commands = Vec::from_iter(turn.commands.iter().map(command));
        let input = PhxTurn {
            size: size_of::<PhxTurn>() as u32,
            number: turn.number,
            resigned: seats(Notice::Resigned),
            dropped: seats(Notice::Dropped),
            returned: seats(Notice::Returned),
            paused: seats(Notice::Paused),
            commands: commands.as_ptr(),
            command_count: commands.len(),
        };
        let (step, mut result) = (required(self.game.info.step)?, state.result());
        self.holds.set(None);
        let access = Access::Step { events, result: &mut result, players: self.players };
        // SAFETY: the game has registered this function, `create` has made the object, and the turn outlives the call.
        let call = |call| unsafe { step(self.pointer, call, &input) };
        run(self.game.catch, || format!("`step` of turn {}", turn.number), access, call)?;
        self.save(state, result)
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        let Some(destroy) = self.game.info.destroy else { return };
        let call = |_| {
            // SAFETY: the game has registered this function, `create` has made the object, and nothing uses it afterwards.
            unsafe { destroy(self.pointer) };
            PHX_OK
        };
        // There is nobody to tell of a failure.
        run(self.game.catch, || "`destroy`".into(), Access::Nothing, call).ok();
    }
}

impl Own {
    fn result(&self) -> MatchResult {
        let (words, _) = self.arrays.bytes(self.arrays.layout().names().len() - 1).as_chunks();
        let word = |index: usize| words.get(index).copied().map_or(0, u16::from_ne_bytes);
        MatchResult { winners: (word(0) != 0).then(|| word(1)), defeated: word(2) }
    }
}

impl LayoutSource for Own {
    fn layout() -> &'static ArrayLayout {
        &register::description().layout
    }
}

impl Game for Own {
    type Setup = Bytes;
    type Context = Instance;
    type Command = Bytes;
    type Event = Event;

    fn game_id() -> GameId {
        register::description().id.clone()
    }

    fn start(setup: &MatchSetup<Bytes>, _: &Workers) -> std::result::Result<(Self, Instance), SetupError> {
        let mut state = Self { arrays: Arrays::default(), stamp: None };
        let instance = Instance::create(setup).and_then(|it| it.save(&mut state, MatchResult::default()).map(|()| it));
        Ok((state, instance.map_err(|error| SetupError::new(error.message))?))
    }

    fn step(&mut self, instance: &mut Instance, turn: &Turn<Bytes>, events: &mut Vec<Event>) {
        if let Err(error) = instance.step(self, turn, events) {
            // A turn has no other way to fail, and the engine completes the replay as this passes. No frame of C is in between.
            resume_unwind(Box::new(error));
        }
    }

    fn outcome(&self) -> Option<Outcome> {
        let won_by = |seats: u16| Outcome::won_by((0..MAX_PLAYERS).filter(|seat| seats >> seat & 1 == 1).map(PlayerId));
        self.result().winners.map(won_by)
    }

    fn is_defeated(&self, player: PlayerId) -> bool {
        self.result().defeated.unbounded_shr(player.0.into()) & 1 == 1
    }

    fn check(&self, instance: &Instance) -> std::result::Result<(), String> {
        instance.load(self).map_err(|error| error.message)
    }

    fn describe(command: &Bytes) -> String {
        Vec::from_iter(command.iter().map(|byte| format!("{byte:02x}"))).join(" ")
    }

    fn predict(last: Option<&Bytes>) -> Option<Bytes> {
        last.filter(|_| register::description().repeats_commands).cloned()
    }

    fn event_key(event: &Event) -> Option<u64> {
        (event.key != PHX_NO_UNIT).then_some(u64::from(event.kind) << 32 | u64::from(event.key))
    }
}
