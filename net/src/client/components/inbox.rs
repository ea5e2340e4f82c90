//! What waits for the game to read it: tasks, news and refused commands. The last two are bounded, and lose their
//! oldest items.

use std::collections::VecDeque;

use phalanx_engine::{Game, TurnNumber};

use crate::{
    MAX_BACKLOG_BYTES, MAX_REASON_BYTES,
    client::tasks::{News, RefusedCommand, Task},
};

const MAX_UNREAD_NEWS: usize = 1024;

pub struct Inbox<G: Game> {
    tasks: VecDeque<Task<G>>,
    news: VecDeque<News>,
    refusals: VecDeque<RefusedCommand<Vec<u8>>>,
    refusal_bytes: usize,
}

impl<G: Game> Inbox<G> {
    pub fn new() -> Self {
        Self { tasks: VecDeque::new(), news: VecDeque::new(), refusals: VecDeque::new(), refusal_bytes: 0 }
    }

    pub fn add_task(&mut self, task: Task<G>) {
        self.tasks.push_back(task);
    }

    pub fn take_task(&mut self) -> Option<Task<G>> {
        self.tasks.pop_front()
    }

    pub fn add_news(&mut self, news: News) {
        self.news.drain(..(self.news.len() + 1).saturating_sub(MAX_UNREAD_NEWS));
        self.news.push_back(news);
    }

    pub fn take_news(&mut self) -> Option<News> {
        self.news.pop_front()
    }

    pub fn add_refusal(&mut self, turn: TurnNumber, command: Vec<u8>, reason: &str) {
        self.refusal_bytes += command.len() + MAX_REASON_BYTES;
        let reason = reason[..reason.floor_char_boundary(MAX_REASON_BYTES)].into();
        self.refusals.push_back(RefusedCommand { turn, command, reason });
        while self.refusal_bytes > MAX_BACKLOG_BYTES {
            self.take_refusal();
        }
    }

    /// The oldest refused command, still encoded.
    pub fn take_refusal(&mut self) -> Option<RefusedCommand<Vec<u8>>> {
        self.refusals.pop_front().inspect(|refused| self.refusal_bytes -= refused.command.len() + MAX_REASON_BYTES)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::EmptyGame;

    #[test]
    fn the_oldest_refusals_make_room_for_the_newest() {
        let mut inbox = Inbox::<EmptyGame>::new();
        for turn in 0..4 {
            inbox.add_refusal(turn, vec![0; MAX_BACKLOG_BYTES / 4], "no");
        }
        assert_eq!(Vec::from_iter(std::iter::from_fn(|| Some(inbox.take_refusal()?.turn))), [1, 2, 3]);
    }
}
