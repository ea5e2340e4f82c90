//! Runs a [`Backend`] in a browser's worker, as a module for `wasm32-unknown-unknown`. The page's `worker.js` is the other end.
//!
//! The two call each other through plain functions, so a build needs no tool but cargo.

mod exports;
mod host;

pub use exports::open;
pub use host::{clock, send};

use crate::{Backend, File};

/// Makes a back end from a page's first request and its files. It gives none if it has already [sent](send) all there is to say.
pub type Opener = fn(&[u8], Vec<File>) -> Result<Option<Box<dyn Backend>>, String>;

/// Makes a library of the type `cdylib` the client of a game. It takes the game's [`Screen`](crate::Screen), and a function that
/// turns a [`Wish`](crate::Wish) into a [`NewMatch`](crate::NewMatch).
#[macro_export]
macro_rules! export_player {
    ($screen:ty, $prepare:expr) => {
        $crate::export_backend!(|request, files| {
            $crate::start::<$screen>(request, files, $prepare, $crate::worker::steady_clock()).map(Some)
        });
    };
}

/// Like [`export_player!`], for any [`Opener`].
#[macro_export]
macro_rules! export_backend {
    ($opener:expr) => {
        #[unsafe(no_mangle)]
        extern "C" fn phalanx_open() {
            $crate::worker::open($opener);
        }
    };
}

/// The worker's [`clock`], for a match.
pub fn steady_clock() -> phalanx_session::Clock {
    phalanx_session::Clock::new(clock)
}
