//! The functions that reach the world, as tables of signatures. A receiver `units` is a unit or a group, and an `audience`
//! is a player or, for all players, the game.

mod boards;
mod effects;
mod game;
mod orders;
mod players;
mod queries;

use std::sync::Arc;

use super::host::{HOST, Host};
use crate::interpreter::{Answer, Arguments, BASICS, Native, Signature};

type Table = &'static [(&'static str, fn(&mut Host<'_>, &mut Arguments<'_, '_>) -> Answer)];

const TABLES: [Table; 6] = [game::TABLE, players::TABLE, queries::TABLE, orders::TABLE, effects::TABLE, boards::TABLE];

pub(super) fn natives() -> impl Iterator<Item = Native> {
    TABLES.into_iter().flatten().map(|&(signature, run)| Native {
        signature: Signature(signature),
        run: Arc::new(move |arguments| match HOST.is_set() {
            true => {
                HOST.with(|(world, context, events, turn)| run(&mut Host { world, context, events, turn }, arguments))
            }
            false => Err(format!("a constant cannot use `{signature}`")),
        }),
    })
}

/// Those that logic can call by name.
pub(super) fn signatures() -> impl Iterator<Item = Signature> + Clone {
    let all = BASICS.iter().map(|it| it.0).chain(TABLES.into_iter().flatten().map(|it| it.0));
    all.filter(|signature| !signature.contains('$')).map(Signature)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_reference_lists_exactly_these_functions_and_hooks() {
        let reference = include_str!("../../../../docs/logic.md");
        let (_, reference) = reference.split_once("## Hooks").unwrap();
        let (reference, _) = reference.split_once("## Limits").unwrap();
        let first_cells = reference.lines().filter_map(|line| line.strip_prefix("| `")?.split(" | ").next());
        let mut listed = Vec::from_iter(
            first_cells.flat_map(|cell| cell.split('`').step_by(2)).filter(|it| it.contains(['.', '('])),
        );
        let hooks = super::super::hooks::ALL.into_iter().map(|it| it.0).chain(["on_command_NAME(game, command)"]);
        let mut known = Vec::from_iter(super::signatures().map(|it| it.0).chain(hooks));
        listed.sort_unstable();
        known.sort_unstable();
        assert_eq!(listed, known);
    }
}
