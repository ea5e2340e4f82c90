//! What `synctest` has found.

use anyhow::Result;
use serde::Serialize;

use super::{failure::Verdict, output::Output};
use crate::engine::{SyncError, TurnNumber, state::StateHash};

#[derive(Serialize)]
struct Tested {
    turns: TurnNumber,
    final_hash: String,
    desync: Option<Finding>,
}

#[derive(Serialize)]
struct Finding {
    turn: Option<TurnNumber>,
    run: String,
    path: String,
    values: Vec<Option<String>>,
}

/// `last` is how many turns came out the same, and the hash after them.
pub fn tell_result(tested: Result<(), SyncError>, last: (TurnNumber, StateHash), output: Output) -> Result<Verdict> {
    let summary = tested
        .as_ref()
        .map_or_else(SyncError::to_string, |()| format!("{} turns came out the same in all five runs", last.0));
    let desync = match tested {
        Ok(()) => None,
        Err(SyncError::Differs { turn, run, field }) => {
            Some(Finding { turn, run: run.to_string(), path: field.path, values: field.values })
        }
        Err(error) => return Err(error.into()),
    };
    let tested = Tested { turns: last.0, final_hash: last.1.to_string(), desync };
    output.print(&tested, |out| writeln!(out, "{summary}"))?;
    Ok(if tested.desync.is_some() { Verdict::Mismatch } else { Verdict::Fine })
}
