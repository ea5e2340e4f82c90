//! Exit statuses. An error means bad usage or a bad input file unless it is marked otherwise.

use std::fmt;

use anyhow::Result;
use phalanx_engine::SyncError;
use phalanx_net::{Ending, quic::HubError};
use phalanx_replays::ReplayError;

use super::output::note;
use crate::{FolderError, OnlineError};

/// How a command that ran to its end turned out.
#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    Fine,
    Mismatch,
}

/// Marks an error as the fault of the network or the disk. It is the message, so it serves as an error's context.
#[derive(Debug)]
pub struct Outside(pub String);

impl fmt::Display for Outside {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Outside {}

/// An error of several lines. In any other, a line break comes from a user's text, and is escaped.
#[derive(Debug)]
pub struct Lines(pub String);

impl fmt::Display for Lines {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Lines {}

pub fn verdict_on(ending: &Ending) -> Result<Verdict> {
    match ending {
        _ if ending.differing_turn().is_some() => Ok(Verdict::Mismatch),
        Ending::Completed(..) => Ok(Verdict::Fine),
        ending => Err(Outside(describe_ending(ending)).into()),
    }
}

pub fn describe_ending(ending: &Ending) -> String {
    if *ending == Ending::Left { "stopped before the match was over".into() } else { ending.to_string() }
}

/// The cause of this type, also from inside the errors that only pass it on.
fn cause_in<E: std::error::Error + Send + Sync + 'static>(error: &anyhow::Error) -> Option<&E> {
    let passed_on: Option<&(dyn std::error::Error + 'static)> = match error.downcast_ref() {
        Some(OnlineError::Folder(cause)) => Some(cause),
        Some(OnlineError::Hub(cause)) => Some(cause),
        _ => None,
    };
    error.downcast_ref().or_else(|| error.chain().chain(passed_on).find_map(|cause| cause.downcast_ref()))
}

/// Prints the error, if there is one, and returns the exit status.
pub fn conclude(result: &Result<Verdict>) -> u8 {
    let error = match result {
        Ok(Verdict::Fine) => return 0,
        Ok(Verdict::Mismatch) => return 1,
        Err(error) => error,
    };
    let advice = match cause_in(error) {
        Some(FolderError::NotAFolder(_)) => ", as --out must be",
        Some(FolderError::Occupied(_)) => ": choose another --out, or pass --force to overwrite it",
        Some(FolderError::InUse(_)) => ": give each its own --out",
        _ => "",
    };
    let text = format!("error: {error:#}{advice}");
    if error.is::<Lines>() {
        text.lines().for_each(note)
    } else {
        note(text)
    }
    let is_mismatch = matches!(cause_in(error), Some(ReplayError::Diverged { .. } | ReplayError::FalseConclusion(_)))
        || matches!(cause_in(error), Some(SyncError::Panicked { .. }));
    let is_outside = error.is::<Outside>()
        || matches!(cause_in(error), Some(FolderError::Create(..) | FolderError::Incomplete(_)))
        || matches!(cause_in(error), Some(OnlineError::NotReached(_) | OnlineError::Thread(_)))
        || cause_in::<HubError>(error).is_some();
    match (is_mismatch, is_outside) {
        (true, _) => 1,
        (_, true) => 3,
        _ => 2,
    }
}
