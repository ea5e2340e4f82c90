//! A bot in a match with a relay, where turns may be predicted and commands refused.

use std::time::Duration;

use phalanx_engine::EventUpdate;
use phalanx_net::{Phase, RefusedCommand};
use phalanx_rts::{Command, Event, Refusal, World};

use super::{Bot, Pilot};
use crate::{Line, Session};

impl<B: Bot> Pilot<B> {
    /// Call it before each step of a session. It lets the bot act if a turn is about to begin.
    ///
    /// If the bot forfeits, this resigns for it and returns the reason, once.
    pub fn act_in(&mut self, session: &mut Session<World, impl Line<World>>, now: Duration) -> Result<(), String> {
        let client = session.client();
        if client.turn_beginning(now).is_none() || client.phase() != Phase::Playing {
            return Ok(());
        }
        let (delay, pending) = (client.stats().delay_turns, client.unshown_commands());
        drop(client);
        let Some((shown, line)) = session.shown_and_line() else { return Ok(()) };
        self.set_pending(pending);
        // Like a person's click, an order that finds no room is simply not given.
        let acted = self.act(shown, delay, |command| line.client().submit(now, command).is_ok());
        // Resigning fails only in a match that is closing anyway.
        acted.inspect_err(|_| drop(line.client().resign(None)))
    }

    /// Call it after each step that did something. Returns the bot's commands that a referee has refused since.
    pub fn observe_in(&mut self, session: &mut Session<World, impl Line<World>>) -> Vec<RefusedCommand<Command>> {
        let refused: Vec<_> = std::iter::from_fn(|| session.client().poll_refusal()).collect();
        let Some(shown) = session.shown() else { return refused };
        self.witness(shown, session.events().filter(EventUpdate::is_new).map(|update| update.event));
        for refusal in &refused {
            let (player, order) = (self.player(), refusal.command.order);
            self.witness(
                shown,
                [&Event::Refused { player, order, reason: Refusal::Referee, worker: None }].into_iter(),
            );
        }
        refused
    }
}

#[cfg(feature = "quic")]
impl super::Entrant {
    /// Lets this bot play a seat until the match is over. Returns why it forfeited, if it did.
    ///
    /// `stays` is asked at least ten times a second, and the bot leaves once it is false.
    pub fn play_online(
        &self,
        online: &mut crate::OnlineMatch<World>,
        mut stays: impl FnMut() -> bool,
    ) -> Result<Option<String>, crate::OnlineError> {
        let (mut pilot, mut forfeit) = (None::<Pilot>, None);
        while !online.is_over() {
            if !stays() {
                online.client().leave();
            }
            let (player, now) = (online.player(), online.now());
            if let Some((player, setup)) = player.zip(online.session().setup()) {
                let pilot = pilot.get_or_insert_with(|| self.pilot(super::Briefing::new(setup, player)));
                forfeit = forfeit.or(pilot.act_in(online.session_mut(), now).err());
            }
            if online.step_at(now)? {
                pilot.iter_mut().for_each(|pilot| drop(pilot.observe_in(online.session_mut())));
            } else if online.client().ending().is_none() {
                online.wait(Duration::from_millis(100));
            }
        }
        let outcome = online.session().simulation().and_then(|it| phalanx_engine::Game::outcome(it.state()));
        pilot.iter_mut().for_each(|pilot| pilot.finish(outcome));
        Ok(forfeit)
    }
}
