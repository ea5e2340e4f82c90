//! Updates what each team sees and remembers, and answers questions about it.

mod detection;
mod vision;
