//! Makes the back end that a page's first request asks for.

use std::io::Cursor;

use phalanx_engine::{Game, MatchSetup, Turn, TurnNumber};
use phalanx_net::{ClientConfig, Identity, Late, MAX_TEXT_BYTES, RelayConfig, Role, SeatToken, browser::Guest};
use phalanx_replays::{Reader, evidence::FileKind};
use phalanx_session::Clock;

use crate::{
    Backend, File, NewMatch, Screen, Wish,
    player::Player,
    request::{GuestOptions, Start, TakeOver},
    source::{Local, Online, text},
};

/// Gives a replay's turn of this number, or nothing past its end. The turns are asked for in order.
pub type Recorded<G> = Box<dyn FnMut(TurnNumber) -> Result<Option<Turn<<G as Game>::Command>>, String> + Send>;

fn parse(request: &[u8]) -> Result<Start, String> {
    serde_json::from_slice(request).map_err(|error| format!("the request is malformed: {error}"))
}

fn identity_of(guest: &GuestOptions) -> Identity {
    let mut identity = Identity::new(Role::Player(SeatToken(guest.token)), &guest.name);
    (identity.left_term, identity.profile.is_ready) = (guest.left_term, false);
    identity
}

/// Starts a match of any kind. `files` are those of the wish, or the replay to take over.
pub fn start<S: Screen>(
    request: &[u8],
    files: Vec<File>,
    prepare: impl FnOnce(Wish) -> Result<NewMatch<S::Game>, String>,
    clock: Clock,
) -> Result<Box<dyn Backend>, String>
where
    <S::Game as Game>::Command: Send,
{
    let (config, now) = (ClientConfig::default(), clock.now());
    let guest = match parse(request)? {
        Start::Alone { wish, name, bot } => {
            let mut new = prepare(Wish { files, ..wish })?;
            new.bots = bot.map_or(new.bots, |bot| vec![bot]);
            return Ok(Player::boxed(Local::<S>::new(new, &name, clock.clone())?, clock));
        }
        Start::TakeOver(wanted) => return Ok(Player::boxed(from_file::<S>(files, wanted, clock.clone())?, clock)),
        Start::Join { guest, key } => Guest::join(&guest.gateway, &key, identity_of(&guest), config, now),
        Start::Host { guest, wish } => {
            let (NewMatch { setup, title, .. }, mut relay) = (prepare(Wish { files, ..wish })?, RelayConfig::default());
            // As on any dedicated relay, one player's slow link or hidden tab then delays nobody else.
            (relay.title, relay.late) = (title[..title.floor_char_boundary(MAX_TEXT_BYTES)].into(), Late::Defer);
            Guest::host(&guest.gateway, (&setup, relay), identity_of(&guest), config, now)
        }
    };
    Ok(Player::boxed(Online::<S>::new(guest.map_err(text)?, clock.clone()), clock))
}

fn from_file<S: Screen>(mut files: Vec<File>, wanted: TakeOver, clock: Clock) -> Result<Local<S>, String>
where
    <S::Game as Game>::Command: Send,
{
    // The evidence of a desync may have come along.
    files.retain(|(_, bytes)| FileKind::of(bytes) == FileKind::Replay);
    let (name, bytes) = files.pop().ok_or("there is no replay to take over: open it again, and press Take over")?;
    let named = move |error: phalanx_replays::ReplayError| format!("{name}: {error}");
    let mut reader = Reader::open(Cursor::new(bytes)).map_err(&named)?;
    let (setup, title) = (reader.setup::<S::Game>().map_err(&named)?, reader.header().metadata.map.clone());
    let mut chunk = Vec::new().into_iter();
    let turns = move |_| {
        if chunk.len() == 0 {
            chunk = reader.next_chunk().map_err(&named)?.map(|it| it.turns).unwrap_or_default().into_iter();
        }
        Ok(chunk.next())
    };
    Local::take_over((setup, title), Box::new(turns), wanted, clock)
}

/// Like [`start`], for a request to take over a match whose setup, title and turns are at hand.
pub fn take_over<S: Screen + Send>(
    request: &[u8],
    setup: (MatchSetup<<S::Game as Game>::Setup>, String),
    turns: Recorded<S::Game>,
    clock: Clock,
) -> Result<Box<dyn Backend + Send>, String>
where
    S::Game: Game<Setup: Send, Context: Send, Command: Send, Event: Send>,
{
    let Start::TakeOver(wanted) = parse(request)? else { return Err("a match can only be taken over here".into()) };
    Ok(Player::boxed(Local::<S>::take_over(setup, turns, wanted, clock.clone())?, clock))
}
