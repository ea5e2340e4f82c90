//! Exit statuses. An error means bad usage or a bad input file unless it is marked otherwise.

use std::fmt;

use anyhow::Result;

use super::output::note;
use crate::{FolderError, engine::SyncError, net::Ending, replays::ReplayError};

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

/// Prints the error, if there is one, and returns the exit status.
pub fn conclude(result: &Result<Verdict>) -> u8 {
    if let Err(error) = result {
        let advice = match error.downcast_ref() {
            Some(FolderError::NotAFolder(_)) => ", as --out must be",
            Some(FolderError::Occupied(_)) => ": choose another --out, or pass --force to overwrite it",
            Some(FolderError::InUse(_)) => ": give each its own --out",
            _ => "",
        };
        note(format_args!("error: {error:#}{advice}"));
    }
    match result {
        Ok(Verdict::Fine) => 0,
        Ok(Verdict::Mismatch) => 1,
        Err(error)
            if matches!(error.downcast_ref(), Some(ReplayError::Diverged { .. } | ReplayError::FalseConclusion(_))) =>
        {
            1
        }
        Err(error) if matches!(error.downcast_ref(), Some(SyncError::Panicked { .. })) => 1,
        Err(error) if error.is::<Outside>() => 3,
        Err(error) if matches!(error.downcast_ref(), Some(FolderError::Create(..) | FolderError::Recording(..))) => 3,
        Err(_) => 2,
    }
}
