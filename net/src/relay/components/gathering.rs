//! The clients that have come to a successor, and which of them can go on together.

use std::collections::BTreeMap;

use phalanx_engine::{Notice, PlayerId, TurnNumber};

use crate::{
    handover::{Canvass, Pledge, Roster},
    pieces::Assembler,
    protocol::SeatSet,
    relay::connection::ConnectionId,
    time::Micros,
};

pub struct Canvasser {
    pub seat: Option<PlayerId>,
    pub name: String,
    pub canvass: Canvass,
    pub called_at: Option<Micros>,
    pub pledge: Option<Pledge>,
}

impl Canvasser {
    /// Its seat and pledge, if it was in the match in the last turn that it ran.
    fn playing(&self) -> Option<(PlayerId, &Pledge)> {
        let (player, pledge) = (self.seat?, self.pledge.as_ref()?);
        (pledge.plays_from? <= pledge.turns.end && pledge.presence.is_present(player, pledge.turns.end))
            .then_some((player, pledge))
    }
}

pub struct Gathering {
    /// The last relay's, with all that the founder knows of who is present.
    pub roster: Roster,
    pub founder: PlayerId,
    pub canvassers: BTreeMap<ConnectionId, Canvasser>,
    /// Enough are canvassing only if the old host is gone.
    pub is_tied: bool,
    /// When a quorum was called over.
    pub called_at: Option<Micros>,
    /// Who has been asked for their turns, and what has come of those.
    pub donor: Option<(ConnectionId, Assembler)>,
    /// The turn with which the match went on.
    pub went_on_at: Option<TurnNumber>,
}

impl Gathering {
    pub fn new(roster: Roster, founder: PlayerId) -> Self {
        let canvassers = BTreeMap::new();
        Self { roster, founder, canvassers, is_tied: false, called_at: None, donor: None, went_on_at: None }
    }

    /// The voters whom the founder last knew to be in the match.
    pub fn expected(&self) -> SeatSet {
        self.roster.voters(&self.roster.presence, TurnNumber::MAX)
    }

    /// Only these are believed.
    fn players(&self) -> impl Iterator<Item = &Canvasser> {
        self.canvassers.values().filter(|canvasser| canvasser.seat.is_some())
    }

    pub fn is_relay_gone(&self) -> bool {
        self.players().any(|it| it.canvass.is_relay_gone && it.canvass.term == self.roster.term)
    }

    pub fn seats_where(&self, is_wanted: impl Fn(&Canvasser) -> bool) -> SeatSet {
        self.canvassers.values().filter(|it| is_wanted(it)).filter_map(|it| it.seat).collect()
    }

    /// Whether the old relay has dropped this player unknown to them. They may then have run turns that are not the match's.
    pub fn was_dropped(&self, canvasser: &Canvasser) -> bool {
        let Some((player, first)) = canvasser.seat.zip(canvasser.pledge.as_ref().and_then(|it| it.plays_from)) else {
            return false;
        };
        let pledged = self.players().filter_map(|other| Some(&other.pledge.as_ref()?.presence));
        pledged.chain([&self.roster.presence]).any(|known| known.last(player, Notice::Dropped) >= Some(first))
    }

    /// The player who has run the most turns, of those who hold all from `first` on. The founder is the nearest.
    pub fn furthest(&self, first: TurnNumber) -> Option<(ConnectionId, TurnNumber)> {
        let players = self.canvassers.iter().filter(|(_, it)| !self.was_dropped(it));
        let players = players.filter_map(|(id, it)| Some((*id, it.playing()?)));
        let able = players.filter(|(_, (_, pledge))| pledge.turns.start <= first && first <= pledge.turns.end);
        let best = able.max_by_key(|(_, (player, pledge))| (pledge.turns.end, *player == self.founder));
        best.map(|(id, (_, pledge))| (id, pledge.turns.end))
    }
}
