//! What the worker's script calls. It first writes a function's arguments, each into the room that `argument` gives.

#![allow(unsafe_code, reason = "the functions are exported by name, and nothing else in the module has those names")]

use std::{cell::RefCell, time::Duration};

use phalanx_viewer::{Answer, Tab};
use serde_json::json;

use crate::{
    files::{self, Indexer, Opened},
    host::{clock, fail, send},
};

/// A request waits for at most this long while the index grows in the background.
const INDEXING_SLICE: Duration = Duration::from_millis(6);
/// While the page waits for a turn, it sees the index's progress this often.
const AWAITED_SLICE: Duration = Duration::from_millis(150);

thread_local! {
    static ARGUMENTS: RefCell<Vec<Vec<u8>>> = RefCell::default();
    static SHOWN: RefCell<Option<(Tab, Indexer)>> = RefCell::default();
}

/// Adds an argument of this many bytes, and returns where to write them.
#[unsafe(no_mangle)]
extern "C" fn argument(length: usize) -> *mut u8 {
    ARGUMENTS.with_borrow_mut(|arguments| {
        arguments.push(vec![0; length]);
        arguments.last_mut().map_or(std::ptr::null_mut(), Vec::as_mut_ptr)
    })
}

/// Opens some files. The arguments are each one's name and then its bytes.
#[unsafe(no_mangle)]
extern "C" fn open_files() {
    std::panic::set_hook(Box::new(|panic| fail(format!("the viewer has a bug: {panic}"))));
    let mut arguments = ARGUMENTS.take().into_iter();
    let files = std::iter::from_fn(|| Some((String::from_utf8_lossy(&arguments.next()?).into(), arguments.next()?)));
    match files::open(files.collect()) {
        Ok(Opened::Replay(index, indexer)) => match Tab::open(index, clock) {
            Ok((tab, greeting)) => {
                greeting.into_iter().for_each(send);
                SHOWN.set(Some((tab, *indexer)));
            }
            Err(error) => fail(error),
        },
        Ok(Opened::Findings(lines)) => send(Answer::Text(json!({"findings": lines}).to_string())),
        Err(error) => fail(error),
    }
}

/// Answers the request that is its argument.
#[unsafe(no_mangle)]
extern "C" fn answer() {
    let request = ARGUMENTS.take().concat();
    SHOWN.with_borrow_mut(|shown| {
        let Some((tab, indexer)) = shown else { return };
        let began = clock();
        while indexer.is_awaited() && clock() - began < AWAITED_SLICE && indexer.step() {}
        tab.answer(&request).map_or_else(fail, send);
    });
}

/// Indexes for a moment, and returns whether there is more to do.
#[unsafe(no_mangle)]
extern "C" fn index_some() -> bool {
    SHOWN.with_borrow_mut(|shown| {
        let (Some((_, indexer)), began) = (shown, clock()) else { return false };
        while indexer.step() {
            if clock() - began >= INDEXING_SLICE {
                return true;
            }
        }
        false
    })
}
