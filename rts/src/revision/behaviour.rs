//! The table of behaviours. No other code looks at a revision's number to decide what happens in a match.

use super::NEWEST_REVISION;

macro_rules! behaviours {
    ($($(#[$doc:meta])* $name:ident since $first:literal,)*) => {
        /// A switch for each way in which revisions differ.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) struct Behaviour {
            $($(#[$doc])* pub $name: bool,)*
        }

        impl Behaviour {
            pub const NEWEST: Self = Self::of(NEWEST_REVISION);

            pub const fn of(revision: u32) -> Self {
                Self { $($name: revision >= $first,)* }
            }
        }
    };
}

behaviours! {
    /// A unit that has caught up with its target strikes it, even if it has just taken one more step.
    strikes_runners since 2,
    /// Units choose by priority among all the enemies that they can get at, and not only the nearest.
    ranks_targets since 2,
    /// Nobody strikes at a target that is already sure to die.
    avoids_overkill since 2,
    /// A unit that is hit goes for the attacker, and calls its idle neighbours.
    answers_fire since 2,
    /// Idle and patrolling units chase only so far, and then go back.
    keeps_to_post since 2,
    /// Attackers break the building that shuts their only way, and fight the enemies who block them.
    clears_the_way since 2,
    /// Ranged units step forward to make room for the friends behind them.
    fans_out since 2,
    /// Swords, builders and miners do not reach through walls.
    walls_stop_reach since 2,
    /// Every step along a flow field leads nearer to its goal, and no unit sticks at a corner or in a door.
    always_arrives since 2,
    /// A line from the very middle of a cell is judged alike to the left and to the right.
    probes_evenly since 2,
    /// A group that standing units block looks for another way.
    avoids_blockers since 2,
    /// A patrol turns round only when all of it has arrived.
    patrols_together since 2,
    /// Workers choose a depot and their next deposit by the walk, and not by the straight line.
    chooses_by_walk since 2,
    /// A team's routes and teleports heed only the buildings that it knows of.
    hides_unseen_ground since 2,
    /// Each player has unit ids of their own, and no choice depends on what other players have made.
    separates_players since 2,
    /// A slot whose ids are used up stays empty.
    retires_slots since 2,
    /// Orders, route searches and work that exceed a player's budget for a turn wait for a later one.
    budgets_work since 2,
    /// A worker at its work gives way to pushes only in every fourth turn, or five times a second if that is more often.
    /// That makes a large economy a fifth cheaper.
    works_steadily since 2,
    /// A large unit widens the search for neighbours only where it is.
    searches_locally since 2,
    /// A marcher keeps its course within a cell until it next looks around, and settled units seldom feel each other.
    keeps_routines since 2,
    /// Units that are told to attack look at once whether they can charge, and a small group that can needs no route.
    charges_at_once since 2,
    /// The rules can have research, abilities, flying units and all else that came with those, and maps can have relief.
    knows_newer_keys since 2,
}
