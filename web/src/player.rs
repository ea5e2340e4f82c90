//! Joins a match to its screen, and answers the page.

use std::time::Duration;

use phalanx_net::browser::{Action, ChannelId};
use phalanx_session::Clock;
use serde_json::json;

use crate::{
    Answer, Backend, Picture, Screen, Seating,
    request::Act,
    source::Source,
    status::{NewsLine, Stage, Status},
};

/// After this long no further turn begins, so that the page still hears from a player who is catching up.
const LONGEST_STEPPING: Duration = Duration::from_millis(30);

pub struct Player<S, M> {
    source: M,
    /// There is none until the match begins.
    screen: Option<S>,
    /// The screen's first picture, until the page has it.
    welcome: Option<Picture>,
    is_drawn: bool,
    clock: Clock,
}

impl<S: Screen, M: Source<S>> Player<S, M> {
    pub fn boxed(source: M, clock: Clock) -> Box<Self> {
        Box::new(Self { source, screen: None, welcome: None, is_drawn: false, clock })
    }

    /// Returns whether it has stopped only for lack of time.
    fn step(&mut self) -> Result<bool, String> {
        let began = self.clock.now();
        loop {
            let has_moved = self.source.step()?;
            let Some((setup, simulation)) = self.source.shown() else {
                match has_moved {
                    true if self.clock.now() - began < LONGEST_STEPPING => continue,
                    has_more => return Ok(has_more),
                }
            };
            let screen = self.screen.get_or_insert_with(|| {
                let (screen, welcome) =
                    S::open(Seating { setup, seat: self.source.seat(), names: self.source.names() });
                self.welcome = Some(welcome);
                screen
            });
            if has_moved {
                screen.follow(simulation);
                self.is_drawn = false;
            }
            if !has_moved || self.clock.now() - began >= LONGEST_STEPPING {
                return Ok(has_moved);
            }
        }
    }

    /// Returns the file that was asked for, if one was.
    fn act(&mut self, act: Act<S::Input>) -> Result<Option<Vec<u8>>, String> {
        match act {
            Act::Input(input) => {
                let Some((screen, (_, simulation))) = self.screen.as_mut().zip(self.source.shown()) else {
                    return Ok(None);
                };
                self.is_drawn = false;
                screen.take_input(input, simulation)?.iter().try_for_each(|command| self.source.submit(command))?;
            }
            Act::Control(control) => self.source.control(control)?,
            Act::Download(file) => return self.source.download(file).map(Some),
        }
        Ok(None)
    }

    fn picture(&mut self, status: &Status) -> Option<(&'static str, Picture)> {
        if let Some(welcome) = self.welcome.take() {
            return Some(("welcome", welcome));
        }
        let is_due = !self.is_drawn && status.stage != Stage::Loading;
        let (screen, (_, simulation)) = self.screen.as_mut().zip(self.source.shown()).filter(|_| is_due)?;
        self.is_drawn = true;
        Some(("frame", screen.draw(simulation)))
    }
}

impl<S: Screen, M: Source<S>> Backend for Player<S, M> {
    /// The answer is a length, a head of that many bytes of JSON, and the bytes of a picture or a file.
    fn answer(&mut self, request: &[u8]) -> Result<Answer, String> {
        let acts: Vec<Act<S::Input>> =
            serde_json::from_slice(request).map_err(|error| format!("the request is malformed: {error}"))?;
        let (mut file, mut refusals) = (None, Vec::new());
        for act in acts {
            match self.act(act) {
                Ok(bytes) => file = bytes.or(file),
                Err(text) => refusals.push(NewsLine { from: None, text }),
            }
        }
        self.step()?;
        let mut status = self.source.status();
        status.news.extend(refusals);
        let file = file.map(|bytes| ("file", Picture { bytes, ..Picture::default() }));
        let (kind, Picture { fields, bytes }) = file.or_else(|| self.picture(&status)).unwrap_or_default();
        let mut head = json!({"status": status, "kind": kind, "fields": fields}).to_string().into_bytes();
        head.resize(head.len().next_multiple_of(4), b' ');
        Ok(Answer::Bytes([&(head.len() as u32).to_le_bytes(), &head[..], &bytes].concat()))
    }

    fn work(&mut self) -> Result<bool, String> {
        Ok(self.source.runs_unseen() && self.step()?)
    }

    fn next_wake(&self) -> Option<Duration> {
        self.source.next_wake()
    }

    fn poll_notice(&mut self) -> Option<Answer> {
        self.source.poll_notice().map(|notice| Answer::Text(notice.to_string()))
    }

    fn receive(&mut self, channel: ChannelId, frame: Result<&[u8], &str>) {
        self.source.receive(channel, frame);
    }

    fn poll_action(&mut self, has_room: bool) -> Option<Action> {
        self.source.poll_action(has_room)
    }
}
