//! Counts the steps of a running call, and follows where in the source it is.
//!
//! A step is one of Rhai's operations, or as much native work. Whatever can copy data pays by its size, so the limit on
//! steps bounds memory as well as time.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    sync::Arc,
};

use rhai::{Dynamic, ImmutableString, Position, debugger::CallStackFrame};

use crate::world::MAX_CALLS;

/// One call of a hook or a timer has this many steps for the interpreter and for the values that it makes.
pub(crate) const MAX_STEPS_PER_CALL: u32 = 500_000;
/// The most levels of blocks and expressions around all the calls that are running. Each takes room on the thread's stack.
const MAX_LEVELS: u32 = 200;

// Rhai's callbacks outlive any borrow, so they cannot be given a reference. This is set only while a call runs.
scoped_tls_hkt::scoped_thread_local!(pub(super) static METER: Meter);

/// What a running call needs to know of its file.
#[derive(Default)]
pub(super) struct Tables {
    pub constants: BTreeMap<String, Dynamic>,
    /// How many levels deep each call is in its function.
    pub call_levels: BTreeMap<Position, u32>,
}

struct Frame {
    function: ImmutableString,
    called_at: Position,
    /// The levels around this call and all those outside it.
    levels: u32,
}

pub(super) struct Meter {
    pub tables: Arc<Tables>,
    call_steps: Cell<i64>,
    turn_steps: Cell<i64>,
    frames: RefCell<Vec<Frame>>,
    position: Cell<Position>,
}

impl Meter {
    pub fn new(tables: Arc<Tables>, turn_steps: i64) -> Self {
        Self {
            tables,
            call_steps: Cell::new(MAX_STEPS_PER_CALL.into()),
            turn_steps: Cell::new(turn_steps),
            frames: RefCell::default(),
            position: Cell::new(Position::NONE),
        }
    }

    pub fn turn_steps(&self) -> i64 {
        self.turn_steps.get()
    }

    fn spend(&self, of_call: usize, of_turn: usize) -> Result<(), String> {
        self.call_steps.set(self.call_steps.get() - of_call as i64);
        self.turn_steps.set(self.turn_steps.get() - of_turn as i64);
        self.check()
    }

    pub fn check(&self) -> Result<(), String> {
        match (self.call_steps.get(), self.turn_steps.get()) {
            (..0, _) => Err(format!("one call can take at most {MAX_STEPS_PER_CALL} steps: is there an endless loop?")),
            (_, ..0) => Err("the logic has used up its steps for this turn".into()),
            _ => Ok(()),
        }
    }

    /// Call it before each statement and expression. Rhai's own error for a limit has neither its line nor the stack.
    pub fn follow(&self, stack: &[CallStackFrame], position: Position) -> Result<(), String> {
        let Some(top) = stack.last() else {
            self.position.set(position.or_else(self.position.get()));
            return Ok(());
        };
        let mut frames = self.frames.borrow_mut();
        frames.truncate(stack.len());
        if frames.len() < stack.len() || frames.last().is_some_and(|last| last.called_at != top.pos) {
            frames.truncate(stack.len() - 1);
            let outer = frames.last().map_or(0, |frame| frame.levels);
            let levels = outer + self.tables.call_levels.get(&top.pos).copied().unwrap_or(0);
            if stack.len() > MAX_CALLS || levels > MAX_LEVELS {
                self.position.set(top.pos);
                return Err(format!(
                    "calls can go {MAX_CALLS} deep, inside {MAX_LEVELS} blocks and expressions in all: is there an \
                     endless recursion?"
                ));
            }
            frames.push(Frame { function: top.fn_name.clone(), called_at: top.pos, levels });
        }
        self.position.set(position.or_else(self.position.get()));
        Ok(())
    }

    /// Where the call last was.
    pub fn position(&self) -> Position {
        self.position.get()
    }

    /// Each function and where it was called, from the outermost.
    pub fn calls(&self) -> Vec<(String, Position)> {
        self.frames.borrow().iter().map(|frame| (frame.function.to_string(), frame.called_at)).collect()
    }
}

/// Pays for work of the running call.
pub(crate) fn spend(steps: usize) -> Result<(), String> {
    METER.with(|meter| meter.spend(steps, steps))
}

/// Pays for changes to the world. They make no values, so they count only against the turn, whose limit grows with the match.
pub(crate) fn spend_on_effects(steps: usize) -> Result<(), String> {
    METER.with(|meter| meter.spend(0, steps))
}
