//! Checks that a game's setup, commands and state can be read back from their bytes.
//!
//! A state must come back exactly. A setup or a command only has to come back: every peer runs what it has decoded, so
//! the value may be put in another order or clamped on the way.

mod blame;
mod cause;
mod model;
mod names;
mod sampler;
mod subject;

use std::fmt;

use serde::{Serialize, de::DeserializeOwned};
use subject::Subject;

use self::model::Model;
use super::{StateError, StateHash, encode, hash};
use crate::wire;

/// A setup, a command or a state that cannot be read back from its own bytes. The message gives the path and says how
/// to fix it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct RoundTripError {
    subject: Subject,
    fault: StateError,
}

impl RoundTripError {
    /// Where the trouble is, such as `command.Cast.target`.
    pub fn path(&self) -> &str {
        self.fault.path()
    }
}

impl fmt::Display for RoundTripError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let subject = self.subject.root().unwrap_or("state");
        write!(f, "the game's {subject} cannot make the round trip through its bytes: {}", self.fault)
    }
}

fn blaming(subject: Subject) -> impl Fn(StateError) -> RoundTripError {
    move |fault| RoundTripError { subject, fault }
}

/// Refuses a setup that does not read back, and a type of command `C` or of state `G` with a part that never could. The state that
/// the match starts from, if it is known, gets the check past parts that refuse made-up values.
pub(crate) fn check_types<S, C, G>(setup: &S, start: Option<&G>) -> Result<(), RoundTripError>
where
    S: Serialize + DeserializeOwned,
    C: Serialize + DeserializeOwned,
    G: Serialize + DeserializeOwned,
{
    // The types give the more exact message, but only this setup has to read back.
    let exact = |fault| check_type::<S>(Subject::Setup, &Model::of(Subject::Setup, setup)).err().unwrap_or(fault);
    check_value(Subject::Setup, setup).map_err(exact).map_err(blaming(Subject::Setup))?;
    check_type::<C>(Subject::Command, &Model::default()).map_err(blaming(Subject::Command))?;
    let model = start.map(|state| Model::of(Subject::State, state)).unwrap_or_default();
    check_type::<G>(Subject::State, &model).map_err(blaming(Subject::State))
}

/// The bytes that a command travels as, unless it cannot be read back from them.
pub fn encode_command<C: Serialize + DeserializeOwned>(command: &C) -> Result<Vec<u8>, RoundTripError> {
    check_value(Subject::Command, command).map_err(blaming(Subject::Command))
}

/// Reads a state back from its bytes, as a player who rejoins does, and checks that it has the same hash.
pub(crate) fn read_back<G: Serialize + DeserializeOwned>(
    state: &G,
    bytes: &[u8],
    expected: StateHash,
) -> Result<G, RoundTripError> {
    let read = || {
        blame::check_parts(state)?;
        let copy: G = wire::decode(bytes).map_err(|_| blame::unreadable(Subject::State, state, bytes))?;
        if hash(&copy)? != expected {
            return Err(blame::changed(Subject::State, state, bytes, &encode(&copy)?));
        }
        Ok(copy)
    };
    read().map_err(blaming(Subject::State))
}

fn check_type<T: Serialize + DeserializeOwned>(subject: Subject, model: &Model) -> Result<(), StateError> {
    sampler::for_each_sample::<T>(subject, model, |sample, read| match write(subject, sample) {
        // The game's own `Serialize` may rightly refuse a made-up value.
        Err(fault) if fault.is_custom => Ok(()),
        Err(fault) => Err(fault),
        Ok(bytes) => check_bytes(subject, sample, &bytes)
            .map_err(|fault| blame::asymmetry(subject, sample, read).unwrap_or(fault)),
    })
}

fn check_value<T: Serialize + DeserializeOwned>(subject: Subject, value: &T) -> Result<Vec<u8>, StateError> {
    let bytes = write(subject, value)?;
    check_bytes(subject, value, &bytes).map(|()| bytes)
}

fn write(subject: Subject, value: &impl Serialize) -> Result<Vec<u8>, StateError> {
    let mut bytes = Vec::new();
    blame::inspect(subject, value, |_, leaf| leaf.encode(&mut bytes)).map(|()| bytes)
}

/// The first reading may change a value, as a clamp does. One that changes it again has misread it.
fn check_bytes<T: Serialize + DeserializeOwned>(subject: Subject, value: &T, bytes: &[u8]) -> Result<(), StateError> {
    let read = |value: &T, bytes: &[u8]| wire::decode::<T>(bytes).map_err(|_| blame::unreadable(subject, value, bytes));
    let first = read(value, bytes)?;
    let first_bytes = write(subject, &first)?;
    if first_bytes == bytes {
        return Ok(());
    }
    let second_bytes = write(subject, &read(&first, &first_bytes)?)?;
    if wire::are_reordered(&first_bytes, &second_bytes) {
        return Ok(());
    }
    Err(blame::changed(subject, &first, &first_bytes, &second_bytes))
}
