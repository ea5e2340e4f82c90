//! A match that goes on from a saved point.

use std::time::Duration;

use phalanx_engine::{Game, MatchSetup, Notice, SetupError, Simulation, Turn, state::StateHash, wire::Bytes};

use super::{Relay, RelayConfig};

impl Relay {
    /// An empty lobby for new players, who go on from the present state of `saved`. `past` is every turn that led to it,
    /// with its hash, for the players' replays.
    pub fn resume<G: Game>(
        setup: &MatchSetup<G::Setup>,
        saved: &Simulation<G>,
        past: &[(Turn<G::Command>, StateHash)],
        config: RelayConfig,
        now: Duration,
    ) -> Result<Self, SetupError> {
        let is_whole = past.iter().map(|(turn, _)| turn.number).eq(0..saved.next_turn())
            && past.last().is_none_or(|(_, hash)| *hash == saved.hash());
        if !is_whole || setup.id() != Ok(saved.match_id()) {
            return Err(SetupError::new("the setup, the saved state and the past turns are not of one match"));
        }
        if saved.is_over() {
            return Err(SetupError::new(format!("the match is over after {} turns", saved.next_turn())));
        }
        let snapshot = saved.snapshot().map_err(|error| SetupError::new(error.to_string()))?;
        let mut relay = Self::from_start::<G>((Some((saved.next_turn(), Bytes(&snapshot))), setup), config, now)?;
        for (turn, hash) in past {
            let encode = |command| postcard::to_allocvec(command).map_err(|error| SetupError::new(error.to_string()));
            let open = relay.log.open_turn(turn.number);
            open.notices.clone_from(&turn.notices);
            for (player, command) in &turn.commands {
                open.commands.push((*player, encode(command)?.into()));
            }
            relay.log.close_next();
            relay.log.agree(*hash);
        }
        for player in setup.terms.seats() {
            let mut notices = past.iter().flat_map(|(turn, _)| &turn.notices);
            if notices.rfind(|(of, notice)| *of == player && notice.presence().is_some())
                == Some(&(player, Notice::Dropped))
            {
                relay.log.open_turn(relay.first_turn).notices.push((player, Notice::Returned));
            }
        }
        Ok(relay)
    }
}
