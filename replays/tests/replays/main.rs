//! Replays, hash logs and desync reports of a game without units.

mod bisect;
mod files;
mod hash_maps;
mod market;
mod purse;
mod reports;
mod revisions;
mod seeking;
