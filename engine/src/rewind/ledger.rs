//! What a match keeps about each player's shots.

use serde::{Deserialize, Serialize};

use super::{Ruling, Standing, Time};
use crate::{MAX_PLAYERS, Notice, PlayerId, wire};

/// The turns that an allowance has beyond a player's delay and jitter: one for drawing between turns, and one for
/// waiting for the next. It is also a player's allowance until a notice gives them another.
pub const SPARE_TURNS: u8 = 2;
/// Past this many gaps between a player's attack ids, the lowest gap counts as used.
const MAX_GAPS: usize = 256;

/// Each player's allowance, used attack ids and doubtful claims. It belongs in a game's state.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize, educe::Educe)]
#[educe(Clone)]
pub struct Ledger(#[serde(deserialize_with = "wire::bounded::<_, _, { MAX_PLAYERS as usize }>")] Vec<Account>);

#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize, educe::Educe)]
#[educe(Clone)]
struct Account {
    allowance: u8,
    /// The first and the last of each run of used ids, ascending.
    attacks: Vec<(u32, u32)>,
    /// How far the last claim lay in the past, in 256ths of a turn.
    last_lag: Option<i64>,
    was_oldest: bool,
    counts: ClaimCounts,
}

/// How often a player's claims looked odd. They are evidence and no proof: a bad link raises them too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ClaimCounts {
    /// Claims of a moment that had not come.
    pub future: u32,
    /// Claims whose lag differs from that of the one before by more than two turns, and by more than half the
    /// allowance.
    pub abrupt: u32,
    /// Claims within half a turn of the oldest moment that was allowed, or older, right after another such.
    pub oldest: u32,
    /// Shots whose attack id had been used.
    pub repeated: u32,
}

fn count(counter: &mut u32, happened: bool) {
    *counter = counter.saturating_add(happened.into());
}

impl Ledger {
    /// The ledger before turn 0.
    pub fn new(players: u8) -> Self {
        Self(vec![Account { allowance: SPARE_TURNS, ..Account::default() }; players.min(MAX_PLAYERS).into()])
    }

    /// Takes the allowances from a turn's notices. Call it before that turn's shots.
    pub fn heed(&mut self, notices: &[(PlayerId, Notice)]) {
        for (player, notice) in notices {
            if let (Some(account), Notice::Allowance(turns)) = (self.0.get_mut(player.index()), notice) {
                account.allowance = *turns;
            }
        }
    }

    /// The most turns by which a player's shots are rewound.
    #[inline]
    pub fn allowance(&self, player: PlayerId) -> u8 {
        self.0.get(player.index()).map_or(0, |account| account.allowance)
    }

    /// One more than the highest attack id that a player has used. A client that rejoins goes on from here.
    pub fn next_attack(&self, player: PlayerId) -> u32 {
        let last_run = self.0.get(player.index()).and_then(|account| account.attacks.last());
        last_run.map_or(0, |(_, last)| last.saturating_add(1))
    }

    /// How often a player's claims have looked odd.
    pub fn counts(&self, player: PlayerId) -> ClaimCounts {
        self.0.get(player.index()).map(|account| account.counts).unwrap_or_default()
    }

    /// Uses up an attack id, and counts what is odd about its claim. Returns false if the id had been used: then the
    /// shot must have no effect.
    #[must_use]
    pub fn enter(&mut self, player: PlayerId, attack: u32, ruling: &Ruling) -> bool {
        let Some(account) = self.0.get_mut(player.index()) else { return false };
        let is_new = account.use_up(attack);
        count(&mut account.counts.repeated, !is_new);
        if is_new && ruling.standing != Standing::Ignored {
            account.audit(ruling);
        }
        is_new
    }
}

impl Account {
    fn use_up(&mut self, attack: u32) -> bool {
        let runs = &mut self.attacks;
        let place = runs.partition_point(|(_, last)| *last < attack);
        if runs.get(place).is_some_and(|(first, _)| *first <= attack) {
            return false;
        }
        runs.insert(place, (attack, attack));
        runs.dedup_by(|next, run| {
            let touches = run.1.checked_add(1) == Some(next.0);
            run.1 = if touches { next.1 } else { run.1 };
            touches
        });
        if runs.len() > MAX_GAPS + 1 {
            runs[0].1 = runs.remove(1).1;
        }
        true
    }

    fn audit(&mut self, ruling: &Ruling) {
        let turns = |count: u8| Time::at(count.into()).parts();
        let lag = Time::at(ruling.ran).parts() - ruling.claimed.parts();
        let usual_change = (turns(ruling.allowance) / 2).max(turns(SPARE_TURNS));
        let is_abrupt = self.last_lag.replace(lag).is_some_and(|last| last.abs_diff(lag) > usual_change as u64);
        // At the very start of a match, the oldest moment is one that an honest player sees.
        let is_oldest = ruling.claimed.parts() < ruling.oldest.parts() + turns(1) / 2 && ruling.oldest > Time::at(0);
        count(&mut self.counts.future, ruling.standing == Standing::Future);
        count(&mut self.counts.abrupt, is_abrupt);
        count(&mut self.counts.oldest, std::mem::replace(&mut self.was_oldest, is_oldest) && is_oldest);
    }
}
