//! A match from its start to its result, and the signals that it owes.

mod ending;
pub mod lobby;

use godot::prelude::*;
use lobby::{Lobby, Profile};
use phalanx::{
    AnyMatch, OnlineMatch,
    bots::render::RtsMatch,
    engine::{
        EventStatus,
        rewind::{Claim, Time},
        rts::World,
    },
    folder::OutDir,
    net::{News, Phase},
};

use crate::{
    drawing::Drawing,
    events,
    failure::{Failure, Result},
    seat_number,
};
pub use ending::failed_result;

/// Signals wait here until no call into the match is under way, so that their handlers can call it.
#[derive(Default)]
pub struct Signals(pub std::collections::VecDeque<(&'static str, Vec<Variant>)>);

impl Signals {
    pub fn push(&mut self, name: &'static str, arguments: &[Variant]) {
        self.0.push_back((name, arguments.to_vec()));
    }
}

pub struct Running {
    pub game: RtsMatch,
    pub drawing: Drawing,
    pub lobby: Lobby,
    /// Whether the player has paused a local match or a replay. A paused scene tree holds those too.
    pub is_paused: bool,
    pub has_result: bool,
    /// Where a local match's replay goes.
    folder: Option<OutDir>,
    has_started: bool,
    has_played: bool,
    has_left: bool,
    next_attack: u32,
}

impl Running {
    pub fn new(game: RtsMatch, folder: Option<OutDir>) -> Self {
        let (drawing, lobby) = Default::default();
        Self {
            game,
            drawing,
            lobby,
            folder,
            is_paused: false,
            has_result: false,
            has_started: false,
            has_played: false,
            has_left: false,
            next_attack: 0,
        }
    }

    pub fn online(&mut self) -> Option<&mut OnlineMatch<World>> {
        self.game.game_mut().online().ok()
    }

    pub fn is_online(&self) -> bool {
        matches!(self.game.game(), AnyMatch::Online(_))
    }

    /// Whether this is a local match that has yet to write its replay into this folder.
    pub fn saves_in(&self, path: &std::path::Path) -> bool {
        self.folder.as_ref().is_some_and(|folder| folder.path() == path)
    }

    pub fn is_replay(&self) -> bool {
        self.game.game().length().is_some()
    }

    pub fn turn(&self) -> u32 {
        self.game.game().shown().map_or(0, |shown| shown.next_turn)
    }

    /// Runs the turns that are due. Returns whether the view has changed.
    pub fn update(&mut self, is_tree_paused: bool, profile: &Result<Profile>) -> Result<bool> {
        let is_held = self.is_paused || is_tree_paused;
        if !self.is_online() && self.game.game().is_paused() != is_held {
            // It fails only for a match that is over.
            self.game.game_mut().set_paused(is_held).ok();
        }
        let has_changed = self.game.update()?;
        self.has_played |= self.phase() == Phase::Playing;
        if let Ok(online) = self.game.game_mut().online() {
            self.lobby.send_profile(online, profile)?;
        }
        Ok(has_changed)
    }

    /// Queues the signals of a view that has changed. `is_wanted` picks the kinds of event.
    pub fn tell_of_view(&mut self, signals: &mut Signals, is_wanted: impl Fn(&str) -> bool) {
        self.drawing.invalidate();
        let Some(briefing) = self.game.briefing() else { return };
        if !std::mem::replace(&mut self.has_started, true) {
            signals.push("started", &[]);
        }
        for event in self.game.events().iter().filter(|event| is_wanted(event.kind.name())) {
            match event.status {
                EventStatus::Confirmed(id) => signals.push("event_confirmed", vslice![id.to_bits().cast_signed()]),
                EventStatus::Cancelled(id) => signals.push("event_cancelled", vslice![id.to_bits().cast_signed()]),
                _ => signals.push("event_happened", vslice![events::describe(event, &briefing.rules)]),
            }
        }
        signals.push("view_changed", &[]);
    }

    /// Queues the signals of the lobby and of the other players. Returns what has gone wrong without ending the match.
    pub fn tell_of_news(&mut self, signals: &mut Signals) -> Vec<Failure> {
        let mut failures = Vec::new();
        while let Some(news) = self.game.game_mut().poll_news() {
            match news {
                News::Chat { from, name, text, .. } => {
                    signals.push("chat_received", vslice![name, text, seat_number(from)])
                }
                News::Dropped(player, reason) => signals.push("player_dropped", vslice![player.0, reason.to_string()]),
                News::RelayChanged => signals.push("host_changed", &[]),
                News::PauseRefused => failures.push(Failure::unavailable("this player has no pause left")),
                _ => {}
            }
        }
        failures.extend(self.lobby.tell(self.game.game_mut(), signals).err());
        if let Some(online) = self.online() {
            failures.extend(std::iter::from_fn(|| online.poll_incomplete_file()).map(ending::incomplete));
            while let Some(refused) = online.client().poll_refusal() {
                failures.push(Failure::unavailable(format!("the referee refused an order: {}", refused.reason)));
            }
        }
        failures.extend(self.tell_of_healed_desyncs(signals).err());
        failures
    }

    pub fn leave(&mut self) {
        self.has_left = true;
        self.game.game_mut().leave();
    }

    /// A replay stays open at its end, since it can seek back.
    fn stays_open(&self) -> bool {
        self.is_replay() && !self.has_left
    }

    pub fn phase(&self) -> Phase {
        if self.stays_open() { Phase::Watching } else { self.game.phase() }
    }

    pub fn is_over(&self) -> bool {
        self.game.game().is_over() && !self.stays_open()
    }

    /// Whether this side has a seat, and has yet to be let play it.
    pub fn is_returning(&self) -> bool {
        self.game.game().player().is_some() && !self.has_played
    }

    /// The claim for an aimed shot at what is on the screen.
    pub fn claim(&mut self) -> Claim {
        let (shown, player) = (self.game.game().shown(), self.game.game().player());
        let run = shown.zip(player).and_then(|(shown, player)| Some(shown.state.ledger()?.next_attack(player)));
        let (attack, turn) = (self.next_attack.max(run.unwrap_or(0)), self.turn());
        self.next_attack = attack.saturating_add(1);
        let seen = self.online().map_or(Time::at(turn), |online| {
            let now = online.now();
            online.client().shown_time(now)
        });
        Claim::new(attack, seen)
    }
}
