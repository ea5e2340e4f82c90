//! A match against bots: a new one with a lobby, or one that goes on from a replay.

use phalanx_engine::{Game, MAX_TURNS, PlayerId, Simulation, TurnNumber};
use phalanx_net::{Ending, MAX_NAME_BYTES, Profile};
use phalanx_session::{Clock, LocalMatch, LocalOptions};

use super::{Setup, Source, text};
use crate::{
    NewMatch, Recorded, Screen,
    request::{Control, Download, TakeOver},
    status::{MatchResult, NewsLine, SeatStatus, Stage, Status},
};

/// A match that is taken over lasts at least this much longer, whatever its turn limit was.
const LEAST_SECONDS_LEFT: u32 = 300;

pub struct Local<S: Screen> {
    setup: Setup<S>,
    title: String,
    seat: PlayerId,
    /// The player's, and those of the bots, which have the bots' names.
    profiles: Vec<Profile>,
    clock: Clock,
    /// There is none in the lobby.
    game: Option<LocalMatch<S::Game>>,
    /// The replay's turns, and how many are to run, until they have.
    past: Option<(Recorded<S::Game>, TurnNumber)>,
    has_resigned: bool,
}

fn ready(name: &str) -> Profile {
    let mut profile = Profile::default();
    (profile.name, profile.is_ready) = (name.into(), true);
    profile
}

impl<S: Screen> Local<S> {
    pub fn new(NewMatch { setup, title, bots }: NewMatch<S::Game>, name: &str, clock: Clock) -> Result<Self, String> {
        let mut profiles = Vec::from_iter(bots.iter().cycle().take(setup.terms.players.into()).map(|bot| ready(bot)));
        profiles.resize(profiles.len().max(1), Profile::default());
        if profiles.len() != usize::from(setup.terms.players) {
            return Err("the game names no bot for the other seats".into());
        }
        (profiles[0].name, profiles[0].is_ready) = (name.into(), false);
        Ok(Self { setup, title, seat: PlayerId(0), profiles, clock, game: None, past: None, has_resigned: false })
    }

    pub fn take_over(
        (mut setup, title): (Setup<S>, String),
        turns: Recorded<S::Game>,
        TakeOver { played, seat, name, bot }: TakeOver,
        clock: Clock,
    ) -> Result<Self, String> {
        let terms = &mut setup.terms;
        if seat.0 >= terms.players {
            return Err(format!("the match has {} seats, counted from 0, so no seat {seat}", terms.players));
        }
        let least_limit = played.saturating_add(LEAST_SECONDS_LEFT * terms.rate.per_second());
        terms.turn_limit = terms.turn_limit.max(least_limit.min(MAX_TURNS));
        let profiles = Vec::from_iter(terms.seats().map(|it| ready(if it == seat { &name } else { &bot })));
        let past = Some((turns, played));
        let mut local = Self { setup, title, seat, profiles, clock, game: None, past, has_resigned: false };
        local.game = Some(local.start()?);
        Ok(local)
    }

    fn start(&self) -> Result<LocalMatch<S::Game>, String> {
        let mut options = LocalOptions::new(&self.profiles[self.seat.index()].name);
        (options.player, options.clock) = (Some(self.seat), self.clock.clone());
        let mut game = LocalMatch::start(&self.setup, options).map_err(text)?;
        game.metadata_mut().map.clone_from(&self.title);
        Ok(game)
    }

    fn seat_bots(&mut self) -> Result<(), String> {
        let Some(game) = &mut self.game else { return Ok(()) };
        let mut others = self.setup.terms.seats().zip(&self.profiles).filter(|(seat, _)| *seat != self.seat);
        others.try_for_each(|(seat, bot)| S::seat_bot(game, seat, &bot.name))
    }

    fn game(&mut self) -> Result<&mut LocalMatch<S::Game>, String> {
        self.game.as_mut().filter(|_| self.past.is_none()).ok_or_else(|| "the match has yet to begin".into())
    }

    fn choose(&mut self, profile: Profile) -> Result<(), String> {
        if profile.name.len() > MAX_NAME_BYTES {
            return Err(format!("a name can have at most {MAX_NAME_BYTES} bytes"));
        }
        self.profiles[self.seat.index()] = profile;
        Ok(())
    }
}

impl<S: Screen> Source<S> for Local<S> {
    fn step(&mut self) -> Result<bool, String> {
        match (&mut self.game, &mut self.past) {
            (Some(game), None) => return game.step().map_err(text),
            (Some(game), Some((turns, played))) => {
                let next = game.simulation().next_turn();
                if game.is_over() {
                    return Err(format!("the match is decided after {next} turns: take over at an earlier one"));
                }
                if next < *played {
                    let turn = turns(next)?.ok_or_else(|| format!("the replay has only {next} turns"))?;
                    return game.repeat(turn).map(|()| true).map_err(text);
                }
                if game.simulation().state().is_defeated(self.seat) {
                    return Err("this player is out of the match by then: take over at an earlier turn".into());
                }
                // The player needs a moment to see where they stand.
                game.set_paused(true).map_err(text)?;
                self.past = None;
            }
            (None, _) if self.profiles[self.seat.index()].is_ready => {
                self.setup.seats = self.profiles.iter().map(|profile| profile.setup.clone()).collect();
                self.game = Some(self.start()?);
            }
            (None, _) => return Ok(false),
        }
        self.seat_bots().map(|()| true)
    }

    fn shown(&self) -> Option<(&Setup<S>, &Simulation<S::Game>)> {
        self.game.as_ref().filter(|_| self.past.is_none()).map(|game| (game.setup(), game.simulation()))
    }

    fn seat(&self) -> Option<PlayerId> {
        Some(self.seat)
    }

    fn names(&self) -> Vec<String> {
        self.profiles.iter().map(|profile| profile.name.clone()).collect()
    }

    fn submit(&mut self, command: &<S::Game as Game>::Command) -> Result<(), String> {
        self.game()?.submit(command).map_err(text)
    }

    fn control(&mut self, control: Control) -> Result<(), String> {
        match control {
            Control::Profile(choice) if self.game.is_none() => self.choose(choice.into()),
            Control::Profile(_) => Ok(()),
            Control::Chat(_) => Err("only an online match has chat".into()),
            Control::Pause(is_paused) => self.game()?.set_paused(is_paused).map_err(text),
            Control::Speed(speed) => self.game()?.set_speed(speed).map_err(text),
            Control::Resign => {
                self.game()?.resign().map_err(text)?;
                self.has_resigned = true;
                self.game()?.set_paused(false).map_err(text)
            }
            Control::Leave => self.game().map(LocalMatch::leave),
        }
    }

    fn download(&mut self, _: Download) -> Result<Vec<u8>, String> {
        self.game()?.write_replay(Vec::new()).map_err(text)
    }

    fn status(&mut self) -> Status {
        let mut status = Status {
            stage: Stage::Lobby,
            title: self.title.clone(),
            seat: Some(self.seat),
            seats: self.profiles.iter().map(|profile| Some(SeatStatus::new(profile, None))).collect(),
            rate: self.setup.terms.rate.per_second(),
            ..Status::default()
        };
        let Some(game) = &mut self.game else {
            return Status { choices: S::choices(&self.setup, self.seat), ..status };
        };
        while let Some((seat, cause)) = game.poll_forfeit() {
            let text = format!("{} gives up: {cause}", self.profiles[seat.index()].name);
            status.news.push(NewsLine { from: None, text });
        }
        let simulation = game.simulation();
        (status.played, status.paused) = (simulation.next_turn(), game.is_paused());
        status.stage = match &self.past {
            Some((_, played)) => {
                status.waiting = Some(format!("playing the replay: turn {} of {played}", status.played));
                Stage::Loading
            }
            None if game.is_over() => Stage::Ended,
            None if self.has_resigned => Stage::Watching,
            None => Stage::Playing,
        };
        let completed = Ending::Completed(status.played, simulation.state().outcome());
        let ending = if simulation.is_over() { completed } else { Ending::Left };
        status.result = (status.stage == Stage::Ended).then(|| MatchResult::new(&ending, Some(simulation)));
        status
    }

    fn runs_unseen(&self) -> bool {
        self.past.is_some()
    }
}
