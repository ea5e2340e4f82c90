//! The ways into a match.

use std::{
    ffi::c_char,
    ptr,
    time::{SystemTime, UNIX_EPOCH},
};

use phalanx::{
    AnyMatch, LocalMatch, OnlineMatch, ReplayMatch, ResumePoint, SavedMatch,
    bots::{FactionPick, Roster, render::RtsMatch},
    engine::{self, MatchSetup, SeatSetup, rts::World},
    net::Client,
};

use crate::{
    error::{Error, PhxStatus, Result, boundary},
    handles::{Game, PhxGame, PhxMatch, add_match, find_game},
    matches::{Kind, Match},
    options::{Options, PhxOptions, PhxSetup, read_own_setup, read_recipe},
    own::{Own, OwnMatch},
    pointers::{Out, text},
    rts::check_faction,
};

#[derive(Clone, Copy)]
enum Way<'a> {
    Start,
    Host(&'a str),
    Fleet,
    Join(&'a str),
    Load(&'a str),
    Resume { listen: &'a str, replay: &'a str },
    Replay(&'a str),
}

impl Way<'_> {
    /// `setup` also gives the map's name.
    fn enter<G: engine::Game>(
        self,
        setup: impl FnOnce() -> Result<(MatchSetup<G::Setup>, String)>,
        mut options: Options,
    ) -> Result<AnyMatch<G>>
    where
        Client<G>: Send + 'static,
    {
        Ok(match self {
            Self::Start => {
                let ((mut setup, map), local) = (setup()?, options.local()?);
                let seat = local.player.filter(|seat| seat.0 < setup.terms.players);
                if let Some(seat) = seat.filter(|_| options.online.seat != SeatSetup::default()) {
                    setup.seats.resize(seat.index(), SeatSetup::default());
                    setup.seats.push(options.online.seat);
                }
                let mut game = LocalMatch::start(&setup, local)?;
                let date = SystemTime::now().duration_since(UNIX_EPOCH).ok().map(|time| time.as_secs() as i64);
                (game.metadata_mut().map, game.metadata_mut().date) = (map, date);
                game.into()
            }
            Self::Host(_) | Self::Fleet => {
                let (setup, map) = setup()?;
                options.online.relay.title = map;
                match self {
                    Self::Host(listen) => OnlineMatch::host(listen, &setup, options.online)?.into(),
                    _ => OnlineMatch::host_on_fleet(&setup, options.online)?.into(),
                }
            }
            Self::Join(ticket) => OnlineMatch::join(ticket, options.online)?.into(),
            Self::Load(path) => {
                LocalMatch::load_from(path, options.local()?).map_err(|error| Error::from(error).at(path))?.into()
            }
            Self::Resume { listen, replay } => {
                let saved = SavedMatch::open(replay, ResumePoint::default(), &options.online.workers)?;
                OnlineMatch::resume(listen, &saved, options.online)?.into()
            }
            Self::Replay(path) => {
                ReplayMatch::open(path, &options.local()?).map_err(|error| Error::from(error).at(path))?.into()
            }
        })
    }

    /// `setup` must be null or valid, with all that it points to.
    unsafe fn enter_rts(self, setup: *const PhxSetup, mut options: Options) -> Result<RtsMatch> {
        let choice = options.online.seat.choice.clone();
        // A guest learns the factions only from the host, and must not be ready before then.
        let is_playing = options.online.is_ready && !options.online.spectate;
        let is_picking = matches!(self, Self::Join(_)) && is_playing && !choice.is_empty();
        let name = String::from_utf8_lossy(&choice);
        let pick = FactionPick::new(is_picking.then_some(&name), &mut options.online);
        let prepare = || {
            // SAFETY: the caller promises that.
            let (setup, map) = unsafe { read_recipe(setup) }?.prepare()?;
            check_faction(&setup.game, &choice).map(|()| (setup, map))
        };
        let mut game = self.enter::<World>(prepare, options)?;
        if let AnyMatch::Online(online) = &mut game {
            pick.confirm(online, || true).map_err(|error| Error::argument(format!("`choice`: {error}")))?;
        }
        let mut game = RtsMatch::new(game);
        if matches!(self, Self::Load(_)) {
            game.restore_bots(&Roster::built_in())?;
        }
        Ok(game)
    }
}

/// The pointers must be null or valid, with all that they point to. `setup` is read only if the way has one.
unsafe fn open<'a>(
    game: *const PhxGame,
    way: impl FnOnce() -> Result<Way<'a>>,
    setup: *const PhxSetup,
    options: *const PhxOptions,
    out: *mut *mut PhxMatch,
) -> PhxStatus {
    // SAFETY: the caller vouches for all three pointers, and nothing keeps them past this call.
    boundary(|| unsafe {
        let out = Out::new(out, "match")?;
        out.write(ptr::null_mut());
        let (game, way, options) = (find_game(game)?, way()?, Options::read(options)?);
        let kind = match game {
            Game::Rts => Kind::Rts(way.enter_rts(setup, options)?.into()),
            Game::Own(registration) => {
                let game = way.enter::<Own>(|| Ok((read_own_setup(setup)?, String::new())), options)?;
                Kind::Own(OwnMatch::new(registration, game, matches!(way, Way::Load(_)))?.into())
            }
        };
        out.write(add_match(Match::new(kind)));
        Ok(())
    })
}

/// Starts a match on this machine alone. The other seats give no commands until they have bots.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_match_start(
    game: *const PhxGame,
    setup: *const PhxSetup,
    options: *const PhxOptions,
    r#match: *mut *mut PhxMatch,
) -> PhxStatus {
    // SAFETY: the caller passes valid pointers or null.
    unsafe { open(game, || Ok(Way::Start), setup, options, r#match) }
}

/// Goes on from a file of `phx_match_save`, with its bots.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_match_load(
    game: *const PhxGame,
    path: *const c_char,
    options: *const PhxOptions,
    r#match: *mut *mut PhxMatch,
) -> PhxStatus {
    // SAFETY: the caller passes valid pointers or null.
    unsafe { open(game, || text(path, "path").map(Way::Load), ptr::null(), options, r#match) }
}

/// Opens a lobby on `listen`, such as "0.0.0.0:7100", and takes its first seat. Port 0 picks a free one. The match starts when the
/// others have joined with its ticket or its code, and all are ready.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_match_host(
    game: *const PhxGame,
    listen: *const c_char,
    setup: *const PhxSetup,
    options: *const PhxOptions,
    r#match: *mut *mut PhxMatch,
) -> PhxStatus {
    // SAFETY: the caller passes valid pointers or null.
    unsafe { open(game, || text(listen, "listen").map(Way::Host), setup, options, r#match) }
}

/// Opens a lobby on a relay of the `hub`'s fleet, and joins it. It waits until that relay has the match.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_match_host_on_fleet(
    game: *const PhxGame,
    setup: *const PhxSetup,
    options: *const PhxOptions,
    r#match: *mut *mut PhxMatch,
) -> PhxStatus {
    // SAFETY: the caller passes valid pointers or null.
    unsafe { open(game, || Ok(Way::Fleet), setup, options, r#match) }
}

/// Starts to join a match by its ticket, or by its code through the `hub`. If the match cannot be reached, `phx_match_update`
/// says why. Joining again with the same ticket, name and folder takes the seat back, also after a crash.
///
/// It returns at once, except that it waits for the hub to look a code up, and for the host to confirm a faction of the RTS.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_match_join(
    game: *const PhxGame,
    ticket: *const c_char,
    options: *const PhxOptions,
    r#match: *mut *mut PhxMatch,
) -> PhxStatus {
    // SAFETY: the caller passes valid pointers or null.
    unsafe { open(game, || text(ticket, "ticket").map(Way::Join), ptr::null(), options, r#match) }
}

/// Hosts a match that goes on from the end of a replay, which is an online match's saved game. Each player gets the seat that had
/// their name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_match_resume(
    game: *const PhxGame,
    listen: *const c_char,
    replay: *const c_char,
    options: *const PhxOptions,
    r#match: *mut *mut PhxMatch,
) -> PhxStatus {
    // SAFETY: the caller passes valid pointers or null.
    unsafe {
        let way = || Ok(Way::Resume { listen: text(listen, "listen")?, replay: text(replay, "replay")? });
        open(game, way, ptr::null(), options, r#match)
    }
}

/// Opens a replay, before its first turn. It plays as a match does, and checks each hash in the file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_match_open_replay(
    game: *const PhxGame,
    path: *const c_char,
    options: *const PhxOptions,
    r#match: *mut *mut PhxMatch,
) -> PhxStatus {
    // SAFETY: the caller passes valid pointers or null.
    unsafe { open(game, || text(path, "path").map(Way::Replay), ptr::null(), options, r#match) }
}
