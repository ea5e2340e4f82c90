//! Tests of lag compensation.

mod claims;
mod history;
mod rays;
