//! One try at reaching a relay, which may take several channels in turn.

use std::time::Duration;

use super::{ChannelId, protocol::Request};

/// Each try opens a new connection, which a browser does not do quickly.
const RETRY_GAP: Duration = Duration::from_millis(400);

#[derive(Clone, Copy, PartialEq)]
pub enum Goal {
    /// A lobby or a running match. The first refusal is final.
    Join,
    /// A lobby that is on its way to another relay of the fleet, until this time.
    FindLobby(Duration),
    /// The player who may take the match over, by their id at the hub.
    Successor([u8; 16]),
    /// Whichever relay of the fleet takes the match over.
    Fleet,
}

#[derive(Clone, PartialEq)]
pub enum Step {
    Place,
    /// Through the first gateway, which may name a nearer one.
    Enter,
    /// Through that nearer one.
    EnterAt(String),
    /// Through the first gateway after all, since the nearer one has failed.
    EnterHere,
    /// A successor has been greeted, and has yet to answer.
    Greeted {
        is_redirected: bool,
    },
}

pub struct Attempt {
    pub goal: Goal,
    pub step: Step,
    /// There is none while it waits for `due`.
    pub channel: Option<ChannelId>,
    pub due: Duration,
}

impl Attempt {
    pub fn new(goal: Goal, now: Duration) -> Self {
        Self { goal, step: if goal == Goal::Fleet { Step::Place } else { Step::Enter }, channel: None, due: now }
    }

    /// The next try after a failure, if there is to be one.
    pub fn retry(self, now: Duration) -> Option<Self> {
        match (&self.step, self.goal) {
            (Step::EnterAt(_), _) => Some(self.go_on(Step::EnterHere)),
            (_, Goal::Join) => None,
            (_, Goal::FindLobby(until)) if now > until => None,
            (_, goal) => Some(Self::new(goal, now + RETRY_GAP)),
        }
    }

    pub fn go_on(self, step: Step) -> Self {
        Self { step, channel: None, ..self }
    }

    pub fn request_to_enter(&self, key: &str) -> Request {
        let successor = if let Goal::Successor(id) = self.goal { Some(id) } else { None };
        Request::Enter { key: key.into(), successor, may_redirect: self.step == Step::Enter }
    }
}
