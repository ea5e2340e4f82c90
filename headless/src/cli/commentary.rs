//! Tells the person at the terminal what happens in a live match.

use std::time::Duration;

use phalanx_engine::{Notice, PlayerId};
use phalanx_net::{Cause, News, Phase, Waiting, quic::Connection};
use phalanx_rts::RtsGame;

use crate::{Session, tools::output::Progress};

/// A shorter wait is not worth a line.
const NOTABLE_WAIT: Duration = Duration::from_millis(600);

pub struct Commentary {
    progress: Progress,
    phase: Phase,
    taken_seats: usize,
    /// A relay in the same process says who comes and goes.
    is_beside_relay: bool,
    /// What the match waits for, since when, and whether that has been said.
    wait: Option<(Waiting, Duration, bool)>,
}

impl Commentary {
    pub fn new() -> Self {
        let progress = Progress::new("turn", 0);
        Self { progress, phase: Phase::Connecting, taken_seats: 0, is_beside_relay: false, wait: None }
    }

    pub fn beside_relay() -> Self {
        Self { is_beside_relay: true, ..Self::new() }
    }

    /// Call it after every step. It prints only after it has let go of the client, since a terminal can block.
    pub fn follow<G: RtsGame>(&mut self, session: &mut Session<G, Connection<G>>) {
        let mut lines = self.read_client(session);
        lines.extend(
            session.poll_snapshot_error().map(|error| format!("warning: {error}. The relay finds another way")),
        );
        for turn in session.new_turns() {
            lines.extend(
                turn.notices.iter().filter_map(|(player, notice)| describe_notice(*player, *notice, turn.number)),
            );
        }
        if let Some(simulation) = session.simulation().filter(|_| !session.new_turns().is_empty()) {
            self.progress.set_of(simulation.next_turn().into(), simulation.terms().turn_limit.into());
        }
        for line in &lines {
            self.progress.note(line);
        }
    }

    /// What the match waits for, once that has taken long enough to be said.
    pub fn notable_wait(&self) -> Option<String> {
        self.wait.as_ref().filter(|(.., is_said)| *is_said).and_then(|(waiting, ..)| describe_wait(waiting))
    }

    fn read_client<G: RtsGame>(&mut self, session: &mut Session<G, Connection<G>>) -> Vec<String> {
        let (now, next_turn) = (session.line().now(), session.simulation().map_or(0, |it| it.next_turn()));
        let (mut client, mut lines) = (session.client(), Vec::new());
        let before = std::mem::replace(&mut self.phase, client.phase());
        if before == Phase::Connecting && client.terms().is_some() && !self.is_beside_relay {
            let role = client.player().map_or("a spectator".into(), |player| format!("player {player}"));
            lines.push(format!("joined as {role}: {}", client.title()));
        }
        let (taken, seats) = (client.lobby().iter().flatten().count(), client.lobby().len());
        if std::mem::replace(&mut self.taken_seats, taken) != taken && taken < seats {
            lines.push(format!("waiting for players: {taken} of {seats} seats are taken"));
        }
        match self.phase {
            phase if phase == before => {}
            Phase::Playing => lines.push(format!("playing from turn {next_turn}")),
            Phase::Watching if client.player().is_none() => lines.push(format!("watching from turn {next_turn}")),
            _ => {}
        }
        let news = std::iter::from_fn(|| client.poll_news());
        lines.extend(
            news.filter(|news| !(self.is_beside_relay && matches!(news, News::Dropped(..)))).filter_map(describe_news),
        );
        match (client.waiting(now), &mut self.wait) {
            (Some(waiting), Some((known, since, is_said))) if waiting == *known => {
                if now - *since >= NOTABLE_WAIT && !std::mem::replace(is_said, true) {
                    lines.extend(describe_wait(&waiting));
                }
            }
            (waiting, known) => {
                let is_over = waiting.is_none() && client.ending().is_none() && matches!(known, Some((.., true)));
                lines.extend(is_over.then(|| "play goes on".into()));
                *known = waiting.map(|waiting| (waiting, now, false));
            }
        }
        lines
    }
}

fn describe_notice(player: PlayerId, notice: Notice, turn: u32) -> Option<String> {
    let what = match notice {
        Notice::Returned => "is back",
        Notice::Paused => "pauses the match",
        Notice::Resigned => "resigns",
        Notice::Dropped => "is out of the match",
        _ => return None,
    };
    Some(format!("turn {turn}: player {player} {what}"))
}

fn describe_news(news: News) -> Option<String> {
    match news {
        News::Chat { from: Some(player), name, text } => Some(format!("player {player} ({name}) says: {text}")),
        News::Chat { from: None, name, text } => Some(format!("a spectator ({name}) says: {text}")),
        News::Dropped(player, reason) => Some(format!("the relay dropped player {player}: {reason}")),
        News::RelayChanged => Some("the relay is lost, and the match goes on at another".into()),
        News::PauseRefused => Some("the relay refused the pause: this player has none left, or is defeated".into()),
        _ => None,
    }
}

fn describe_wait(waiting: &Waiting) -> Option<String> {
    let describe = |(player, cause): &(PlayerId, Cause)| match cause {
        Cause::Cpu => format!("player {player}, whose CPU is not keeping up"),
        _ => format!("player {player}, whose link is slow or down"),
    };
    match waiting {
        Waiting::Players(late) => Some(format!("waiting for {}", Vec::from_iter(late.iter().map(describe)).join("; "))),
        Waiting::Paused(player) => Some(format!("paused by player {player}")),
        Waiting::Relay => Some("waiting for the relay: it or this client's link is slow or down".into()),
        _ => None,
    }
}
