//! Lets a player take over a match from its index, and play on against bots.

use std::time::Duration;

use phalanx_engine::{MatchSetup, Turn, TurnNumber};
use phalanx_rts::RtsGame;
use phalanx_session::Clock;
use phalanx_web::Backend;

use crate::{MatchIndex, RtsScreen, types::decode};

/// The index takes far less than this for any turn.
const INDEX_WAIT: Duration = Duration::from_secs(60);

pub fn start<G: RtsGame>(
    index: &MatchIndex,
    setup: &MatchSetup<G::Setup>,
    request: &[u8],
) -> Result<Box<dyn Backend + Send>, String> {
    if index.info().is_live {
        return Err("a live match cannot be taken over: open its replay afterwards".into());
    }
    let (title, index) = (index.info().metadata.map.clone(), index.clone());
    let turns = move |number: TurnNumber| {
        let input = index.lock_when_available(number + 1, INDEX_WAIT).input(number);
        Ok(input.map(|input| input.map_or(Turn::empty(number), |bytes| decode::<G>(number, &bytes))))
    };
    phalanx_web::take_over::<RtsScreen<G>>(request, (setup.clone(), title), Box::new(turns), Clock::default())
}
