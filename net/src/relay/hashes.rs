//! Compares the players' hashes, turn by turn.

use std::collections::VecDeque;

use phalanx_engine::{PlayerId, TurnNumber};

use crate::{Desync, Ending, protocol::Report};

pub(super) struct Comparison {
    /// Each player's reports from turn `agreed` on.
    waiting: Vec<VecDeque<Report>>,
    agreed: TurnNumber,
}

impl Comparison {
    pub fn new(players: u8) -> Self {
        Self { waiting: vec![VecDeque::new(); players.into()], agreed: 0 }
    }

    pub fn agreed(&self) -> TurnNumber {
        self.agreed
    }

    /// The turn that the player's next report is about.
    pub fn next_of(&self, player: PlayerId) -> TurnNumber {
        self.agreed + self.waiting[player.index()].len() as TurnNumber
    }

    /// Returns the ending, if this report settles it.
    pub fn add(&mut self, player: PlayerId, report: Report) -> Option<Ending> {
        self.waiting[player.index()].push_back(report);
        if self.waiting.iter().any(VecDeque::is_empty) {
            return None;
        }
        let reports: Vec<Report> = self.waiting.iter_mut().filter_map(VecDeque::pop_front).collect();
        let support = |report: &Report| reports.iter().filter(|other| *other == report).count();
        if support(&report) < reports.len() {
            let most = reports.iter().map(support).max()?;
            let is_tie = reports.iter().filter(|report| support(report) == most).count() > most;
            let differing = (0..).zip(&reports).filter(|(_, report)| is_tie || support(report) < most);
            let players = differing.map(|(seat, _)| PlayerId(seat)).collect();
            return Some(Ending::Desync(Desync { turn: self.agreed, players }));
        }
        self.agreed += u32::from(report != Report::Over);
        (report == Report::Over).then_some(Ending::Completed(self.agreed))
    }
}
