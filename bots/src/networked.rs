//! A bot in a match with a relay, where turns may be predicted and commands refused.

use std::time::Duration;

use phalanx_engine::{EventUpdate, MatchSetup, PlayerId};
use phalanx_net::{Phase, RefusedCommand};
use phalanx_rts::{Event, Refusal, RtsGame, Setup};
use phalanx_session::{Line, Session};

use crate::{Bot, Briefing, Entrant, Pilot};

impl<B: Bot> Pilot<B> {
    /// Call it before each step of a session. It lets the bot act if a turn is about to begin.
    ///
    /// If the bot forfeits, this resigns for it and returns the reason, once.
    pub fn act_in<G: RtsGame>(&mut self, session: &mut Session<G, impl Line<G>>, now: Duration) -> Result<(), String> {
        let client = session.client();
        if client.turn_beginning(now).is_none() || client.phase() != Phase::Playing {
            return Ok(());
        }
        let (delay, pending) = (client.stats().delay_turns, client.unshown_commands());
        drop(client);
        let Some((shown, line)) = session.shown_and_line() else { return Ok(()) };
        self.set_pending(pending.iter().filter_map(G::world_command).cloned().collect());
        // Like a person's click, an order that finds no room is simply not given.
        let acted =
            self.act(shown, delay, |command| line.client().submit(now, &G::wrap_command(command.clone())).is_ok());
        // Resigning fails only in a match that is closing anyway.
        acted.inspect_err(|_| drop(line.client().resign(None)))
    }

    /// Call it after each step that did something. Returns the bot's commands that a referee has refused since.
    pub fn observe_in<G: RtsGame>(
        &mut self,
        session: &mut Session<G, impl Line<G>>,
    ) -> Vec<RefusedCommand<G::Command>> {
        let refused: Vec<_> = std::iter::from_fn(|| session.client().poll_refusal()).collect();
        let Some(shown) = session.shown().map(G::world_moment) else { return refused };
        self.witness(
            shown,
            session.events().filter(EventUpdate::is_new).filter_map(|update| G::world_event(update.event)),
        );
        for command in refused.iter().filter_map(|refusal| G::world_command(&refusal.command)) {
            let (player, order) = (self.player(), command.order);
            self.witness(
                shown,
                [&Event::Refused { player, order, reason: Refusal::Referee, worker: None }].into_iter(),
            );
        }
        refused
    }
}

type Brief = dyn Fn(&MatchSetup<Setup>, PlayerId) -> Briefing + Send;

/// Plays a session's seat with a bot. The bot is made once the match is loaded, so a program starts up while the others join.
pub struct SessionBot {
    entrant: Entrant,
    brief: Box<Brief>,
    pilot: Option<Pilot>,
}

impl SessionBot {
    /// `brief` makes the bot's briefing, as [`Briefing::new`] does.
    pub fn new(entrant: Entrant, brief: impl Fn(&MatchSetup<Setup>, PlayerId) -> Briefing + Send + 'static) -> Self {
        Self { entrant, brief: Box::new(brief), pilot: None }
    }

    /// The bot's name.
    pub fn name(&self) -> &str {
        self.entrant.name()
    }

    /// Call it before each step of the session. If the bot forfeits, this resigns for it and returns the reason, once.
    pub fn act<G: RtsGame>(&mut self, session: &mut Session<G, impl Line<G>>, now: Duration) -> Result<(), String> {
        let player = session.client().player();
        let Some((player, setup)) = player.zip(session.setup()) else { return Ok(()) };
        self.pilot
            .get_or_insert_with(|| self.entrant.pilot((self.brief)(&G::world_setup(setup), player)))
            .act_in(session, now)
    }

    /// Call it after each step that did something. Returns the bot's commands that a referee has refused since.
    pub fn observe<G: RtsGame>(&mut self, session: &mut Session<G, impl Line<G>>) -> Vec<RefusedCommand<G::Command>> {
        self.pilot.as_mut().map(|pilot| pilot.observe_in(session)).unwrap_or_default()
    }

    /// Tells the bot how the match ended, and stops it. Returns why it forfeited, if it did.
    pub fn finish<G: RtsGame>(&mut self, session: &Session<G, impl Line<G>>) -> Option<String> {
        let mut pilot = self.pilot.take()?;
        pilot.finish(session.simulation().and_then(|simulation| simulation.state().outcome()));
        pilot.forfeit().map(Into::into)
    }
}

#[cfg(feature = "quic")]
impl Entrant {
    /// Lets this bot play a seat until the match is over. Returns why it forfeited, if it did.
    ///
    /// `stays` is asked at least ten times a second, and the bot leaves once it is false.
    pub fn play_online<G: RtsGame>(
        &self,
        online: &mut phalanx_session::OnlineMatch<G>,
        mut stays: impl FnMut() -> bool,
    ) -> Result<Option<String>, phalanx_session::OnlineError> {
        let mut bot = SessionBot::new(self.clone(), Briefing::new);
        while !online.is_over() {
            if !stays() {
                online.leave();
            }
            let now = online.now();
            // The reason for a forfeit comes again at the end.
            bot.act(online.session_mut(), now).ok();
            if online.step_at(now)? {
                bot.observe(online.session_mut());
            } else {
                online.wait(Duration::from_millis(100));
            }
        }
        Ok(bot.finish(online.session()))
    }
}
