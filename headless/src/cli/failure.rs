//! Exit statuses. An error means bad usage or a bad input file unless it is marked otherwise.

use std::{fmt, process::ExitCode};

use crate::replays::ReplayError;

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

pub fn exit_code(result: &anyhow::Result<Verdict>) -> ExitCode {
    ExitCode::from(match result {
        Ok(Verdict::Fine) => 0,
        Ok(Verdict::Mismatch) => 1,
        Err(error)
            if matches!(error.downcast_ref(), Some(ReplayError::Diverged { .. } | ReplayError::FalseConclusion(_))) =>
        {
            1
        }
        Err(error) if error.is::<Outside>() => 3,
        Err(_) => 2,
    })
}
