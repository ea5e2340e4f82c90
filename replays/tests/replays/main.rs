//! Replays, hash logs and desync reports of a game without units.

mod bisect;
mod files;
mod purse;
mod reports;
mod revisions;
mod seeking;
