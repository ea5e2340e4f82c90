//! What the worker's script calls. It first writes a function's arguments, each into the room that `phalanx_argument` gives.

#![allow(unsafe_code, reason = "the functions are exported by name, and nothing else in the module has those names")]
#![cfg_attr(not(target_family = "wasm"), allow(dead_code))]

use std::{cell::RefCell, time::Duration};

use super::{
    Opener,
    host::{carry_out, fail, has_room, send},
};
use crate::Backend;

thread_local! {
    static ARGUMENTS: RefCell<Vec<Vec<u8>>> = RefCell::default();
    static BACKEND: RefCell<Option<Box<dyn Backend>>> = RefCell::default();
}

fn with_backend<T>(call: impl FnOnce(&mut dyn Backend) -> Result<T, String>) -> Option<T> {
    BACKEND.with_borrow_mut(|backend| call(backend.as_deref_mut()?).map_err(fail).ok())
}

/// Adds an argument of this many bytes, and returns where to write them.
#[cfg_attr(target_family = "wasm", unsafe(no_mangle))]
extern "C" fn phalanx_argument(length: usize) -> *mut u8 {
    ARGUMENTS.with_borrow_mut(|arguments| {
        arguments.push(vec![0; length]);
        arguments.last_mut().map_or(std::ptr::null_mut(), Vec::as_mut_ptr)
    })
}

/// Makes the back end. The arguments are the first request, and then each file's name and bytes.
#[doc(hidden)]
pub fn open(opener: Opener) {
    std::panic::set_hook(Box::new(|panic| fail(format!("the game has a bug: {panic}"))));
    let mut arguments = ARGUMENTS.take().into_iter();
    let request = arguments.next().unwrap_or_default();
    let files = std::iter::from_fn(|| Some((String::from_utf8_lossy(&arguments.next()?).into(), arguments.next()?)));
    opener(&request, files.collect()).map_or_else(fail, |backend| BACKEND.set(backend));
}

/// Answers the request that is its argument.
#[cfg_attr(target_family = "wasm", unsafe(no_mangle))]
extern "C" fn phalanx_answer() {
    with_backend(|backend| backend.answer(&ARGUMENTS.take().concat()).map(send));
}

/// Takes a frame from a channel, or else the reason why that has closed.
#[cfg_attr(target_family = "wasm", unsafe(no_mangle))]
extern "C" fn phalanx_receive(channel: u32, is_closed: bool) {
    let bytes = ARGUMENTS.take().concat();
    let cause = is_closed.then(|| String::from_utf8_lossy(&bytes));
    with_backend(|backend| {
        backend.receive(channel, cause.as_deref().map_or(Ok(&bytes), Err));
        Ok(())
    });
}

/// Does what is due. Returns the milliseconds until the next call, or a negative number if only a request or a frame can bring more.
#[cfg_attr(target_family = "wasm", unsafe(no_mangle))]
extern "C" fn phalanx_work() -> f64 {
    let wait = with_backend(|backend| {
        let has_more = backend.work()?;
        std::iter::from_fn(|| backend.poll_notice()).for_each(send);
        std::iter::from_fn(|| backend.poll_action(has_room())).for_each(carry_out);
        Ok(if has_more { Some(Duration::ZERO) } else { backend.next_wake() })
    });
    wait.flatten().map_or(-1.0, |wait| wait.as_secs_f64() * 1000.0)
}
