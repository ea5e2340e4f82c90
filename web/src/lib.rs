//! The viewer's back end, for a browser's worker. `page/worker.js` drives it.

mod exports;
mod files;
mod host;
