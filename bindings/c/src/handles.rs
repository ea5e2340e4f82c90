//! Handles are numbers that are never used twice, so a stale one is an error and never a wild pointer.

use std::{
    collections::BTreeMap,
    ptr,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError, TryLockError,
        atomic::{AtomicUsize, Ordering},
    },
    thread::sleep,
    time::{Duration, Instant},
};

use crate::{
    error::{Error, PHX_ERROR_HANDLE, PhxStatus, Result, Success, boundary},
    matches::Match,
    own::Registration,
};

/// A game: the built-in RTS from `phx_rts`, or your own from `phx_game_register`.
pub struct PhxGame;

/// A local match, an online match or a replay.
pub struct PhxMatch;

#[derive(Clone)]
pub(crate) enum Game {
    Rts,
    Own(Arc<Registration>),
}

/// It is empty once it is freed, which another thread may do while this one waits for the lock.
type SharedMatch = Arc<Mutex<Option<Match>>>;

const RTS: usize = 1;
/// How long `close_each` waits for a match that another thread is using.
const LONGEST_WAIT: Duration = Duration::from_secs(2);

static NEXT: AtomicUsize = AtomicUsize::new(RTS + 1);
static GAMES: Mutex<BTreeMap<usize, Game>> = Mutex::new(BTreeMap::new());
static MATCHES: Mutex<BTreeMap<usize, SharedMatch>> = Mutex::new(BTreeMap::new());

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn insert<T, H>(table: &Mutex<BTreeMap<usize, T>>, value: T) -> *mut H {
    let number = NEXT.fetch_add(1, Ordering::Relaxed);
    lock(table).insert(number, value);
    ptr::without_provenance_mut(number)
}

pub(crate) fn unknown(handle: usize, name: &str) -> Error {
    match handle {
        0 => Error::argument(format!("`{name}` is null")),
        _ => Error::new(PHX_ERROR_HANDLE, format!("`{name}` is stale, or is no {name}")),
    }
}

pub(crate) fn add_game(game: Game) -> *mut PhxGame {
    insert(&GAMES, game)
}

pub(crate) fn add_match(game: Match) -> *mut PhxMatch {
    insert(&MATCHES, Arc::new(Mutex::new(Some(game))))
}

pub(crate) fn find_game(game: *const PhxGame) -> Result<Game> {
    match game.addr() {
        RTS => Ok(Game::Rts),
        number => lock(&GAMES).get(&number).cloned().ok_or_else(|| unknown(number, "game")),
    }
}

/// Runs the body of an exported function on a match, which no other thread can use meanwhile.
pub(crate) fn with_match<T: Success>(handle: *mut PhxMatch, body: impl FnOnce(&mut Match) -> Result<T>) -> PhxStatus {
    let stale = || unknown(handle.addr(), "match");
    boundary(|| {
        let shared = lock(&MATCHES).get(&handle.addr()).cloned().ok_or_else(stale)?;
        body(lock(&shared).as_mut().ok_or_else(stale)?)
    })
}

/// The built-in RTS. It needs no freeing.
#[unsafe(no_mangle)]
pub extern "C" fn phx_rts() -> *const PhxGame {
    ptr::without_provenance(RTS)
}

/// Frees a game from `phx_game_register`. Its matches go on, and call its callbacks until they are freed too.
#[unsafe(no_mangle)]
pub extern "C" fn phx_game_free(game: *mut PhxGame) -> PhxStatus {
    boundary(|| lock(&GAMES).remove(&game.addr()).map(drop).ok_or_else(|| unknown(game.addr(), "game")))
}

/// Closes a match as `phx_match_close` does, and frees it, even if that gives an error.
#[unsafe(no_mangle)]
pub extern "C" fn phx_match_free(r#match: *mut PhxMatch) -> PhxStatus {
    boundary(|| {
        let shared = lock(&MATCHES).remove(&r#match.addr()).ok_or_else(|| unknown(r#match.addr(), "match"))?;
        lock(&shared).take().map_or(Ok(()), |mut game| game.close())
    })
}

/// Runs `close` on each match, and returns the first error. It gives up on one that another thread holds for too long.
fn close_each(matches: Vec<SharedMatch>, close: fn(&mut Option<Match>) -> Result) -> Result {
    let began = Instant::now();
    let close_when_free = |shared: &SharedMatch| loop {
        match shared.try_lock() {
            Ok(mut game) => return close(&mut game),
            Err(TryLockError::Poisoned(game)) => return close(&mut game.into_inner()),
            Err(TryLockError::WouldBlock) if began.elapsed() > LONGEST_WAIT => return Ok(()),
            Err(TryLockError::WouldBlock) => sleep(Duration::from_millis(1)),
        }
    };
    Vec::from_iter(matches.iter().map(close_when_free)).into_iter().collect()
}

/// Closes every match as `phx_match_close` does. The handles stay valid, so another thread's frame loop sees its match end. It gives
/// up on a match that another thread holds for two seconds.
#[unsafe(no_mangle)]
pub extern "C" fn phx_close_all() -> PhxStatus {
    boundary(|| {
        let matches = lock(&MATCHES).values().cloned().collect();
        close_each(matches, |game| game.as_mut().map_or(Ok(()), Match::close))
    })
}

/// Like `phx_close_all`, and also frees every match and game. Call it before the program exits with a match open, or reloads the
/// code of its callbacks.
#[unsafe(no_mangle)]
pub extern "C" fn phx_shutdown() -> PhxStatus {
    boundary(|| {
        let matches = std::mem::take(&mut *lock(&MATCHES)).into_values().collect();
        lock(&GAMES).clear();
        close_each(matches, |game| game.take().map_or(Ok(()), |mut game| game.close()))
    })
}
