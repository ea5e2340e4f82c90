//! One run of a callback, and the functions that it may call.

use std::{
    cell::{Cell, RefCell},
    ffi::{CStr, c_char, c_void},
    ptr,
    sync::atomic::{AtomicUsize, Ordering},
};

use phalanx::engine::state::Arrays;

use super::{
    Bytes, Own,
    callbacks::PhxCatch,
    game::{Event, MatchResult},
    register::element_type,
};
use crate::{
    error::{Error, PHX_ERROR_CALLBACK, PHX_OK, PhxStatus, Result, catch, report},
    handles::unknown,
    pointers::{Buffer, Out, array, text},
};

/// One run of a callback. It is stale once that returns. If one of its functions fails, so does the callback.
pub struct PhxCall;

/// The most events or commands from one callback.
const MAX_ITEMS: usize = 1 << 20;
const MAX_EVENT_BYTES: usize = 1 << 16;

/// What a callback may read and write.
pub(super) enum Access<'a> {
    Nothing,
    Step { events: &'a mut Vec<Event>, result: &'a mut MatchResult, players: u8 },
    Save { arrays: &'a mut Arrays<Own>, is_written: &'a mut [bool] },
    Load(&'a Arrays<Own>),
    Bot(&'a mut Vec<Bytes>),
}

struct Running<'a> {
    handle: usize,
    access: Access<'a>,
    /// The first reason why the callback has failed.
    failure: Option<String>,
}

thread_local! {
    /// Points to the `Running` of the callback that this thread is in.
    static RUNNING: Cell<*mut c_void> = const { Cell::new(ptr::null_mut()) };
    static LAST_FAILURE: RefCell<Option<Error>> = const { RefCell::new(None) };
}

pub(crate) fn is_in_callback() -> bool {
    !RUNNING.get().is_null()
}

/// The error of this thread's last callback that failed.
pub(crate) fn take_failure() -> Option<Error> {
    LAST_FAILURE.try_with(RefCell::take).ok()?
}

fn with_running<T>(body: impl FnOnce(&mut Running<'_>) -> T) -> Option<T> {
    // SAFETY: `run` keeps the pointer only while its `Running` is alive, and leaves that alone meanwhile. No `body` calls back into C,
    // so this is the only reference.
    unsafe { RUNNING.get().cast::<Running<'_>>().as_mut() }.map(body)
}

/// Makes the callback that this thread is in fail, whatever it returns.
pub(crate) fn fail_callback(error: Error) -> PhxStatus {
    with_running(|running| _ = running.failure.get_or_insert_with(|| error.message.clone()));
    report(Err(error))
}

/// Runs one of the game's callbacks. `name` says which, for an error.
pub(super) fn run(
    catcher: PhxCatch,
    name: impl FnOnce() -> String,
    access: Access<'_>,
    mut callback: impl FnMut(*mut PhxCall) -> PhxStatus,
) -> Result {
    /// A C++ exception unwinds through here to the catcher, so this holds nothing that needs a drop.
    unsafe extern "C-unwind" fn enter(data: *mut c_void) -> PhxStatus {
        // SAFETY: `run` passes a pointer to this type, which outlives the catcher's call.
        unsafe { (*data.cast::<&mut dyn FnMut() -> PhxStatus>())() }
    }

    static NEXT: AtomicUsize = AtomicUsize::new(1);
    let handle = NEXT.fetch_add(1, Ordering::Relaxed).max(1);
    let mut running = Running { handle, access, failure: None };
    let mut call: &mut dyn FnMut() -> PhxStatus = &mut || callback(ptr::without_provenance_mut(handle));
    RUNNING.set((&raw mut running).cast());
    let status = match catcher {
        // SAFETY: the game has registered a function that calls its first argument with its second.
        Some(catcher) => unsafe { catcher(enter, (&raw mut call).cast()) },
        None => call(),
    };
    RUNNING.set(ptr::null_mut());
    let cause = running.failure.or_else(|| (status != PHX_OK).then(|| format!("it returned {status}")));
    cause.map_or(Ok(()), |cause| Err(failure(&name(), &cause)))
}

pub(super) fn failure(name: &str, cause: &str) -> Error {
    let error = Error::new(PHX_ERROR_CALLBACK, format!("the game's {name} failed: {cause}"));
    LAST_FAILURE.try_with(|last| last.replace(Some(error.clone()))).ok();
    error
}

/// Runs the body of a function that a callback calls.
fn with_call(call: *mut PhxCall, body: impl FnOnce(&mut Access<'_>) -> Result) -> PhxStatus {
    let stale = || unknown(call.addr(), "call");
    let run = |running: &mut Running<'_>| {
        if running.handle == call.addr() { body(&mut running.access) } else { Err(stale()) }
    };
    catch(|| with_running(run).unwrap_or_else(|| Err(stale()))).map_or_else(fail_callback, |()| PHX_OK)
}

fn only_in(callback: &str) -> Error {
    Error::unsupported(&format!("only `{callback}` can call that function"))
}

/// The index of one of the game's arrays, and the size of an element.
fn find(arrays: &Arrays<Own>, name: &str, element: Option<u32>) -> Result<(usize, usize)> {
    let (names, types) = (arrays.layout().names(), arrays.layout().types());
    let index = names[..names.len() - 1].iter().position(|known| *known == name);
    let index = index.ok_or_else(|| Error::argument(format!("the game has no array {name:?}")))?;
    match element.map(element_type).transpose()?.filter(|given| *given != types[index]) {
        Some(given) => Err(Error::argument(format!("{name:?} holds {:?}, not {given:?}", types[index]))),
        None => Ok((index, types[index].size())),
    }
}

/// Gives the reason why a callback fails, and returns the status for it to return.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_fail(message: *const c_char) -> PhxStatus {
    // SAFETY: the caller passes a string or null.
    let message = (!message.is_null()).then(|| unsafe { CStr::from_ptr(message) }.to_string_lossy());
    fail_callback(Error::new(
        PHX_ERROR_CALLBACK,
        format!("{:.4000}", message.as_deref().unwrap_or("it gave no reason")),
    ))
}

/// In `save`: copies `count` elements into the array of this name. `element` must be its type.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_call_write(
    call: *mut PhxCall,
    name: *const c_char,
    element: u32,
    data: *const c_void,
    count: usize,
) -> PhxStatus {
    with_call(call, |access| {
        let Access::Save { arrays, is_written } = access else { return Err(only_in("save")) };
        // SAFETY: the caller passes a string or null.
        let (index, size) = find(arrays, unsafe { text(name, "name")? }, Some(element))?;
        // SAFETY: the caller passes `count` elements of the type that it has named, or null.
        let bytes = unsafe { array(data.cast::<u8>(), count.saturating_mul(size), "data")? };
        arrays.resize(index, count).copy_from_slice(bytes);
        is_written[index] = true;
        Ok(())
    })
}

/// In `load`: gives the number of elements in the array of this name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_call_count(call: *mut PhxCall, name: *const c_char, count: *mut usize) -> PhxStatus {
    with_call(call, |access| {
        let Access::Load(arrays) = access else { return Err(only_in("load")) };
        // SAFETY: the caller passes a string and a writable count, or null.
        let (name, out) = unsafe { (text(name, "name")?, Out::new(count, "count")?) };
        let (index, size) = find(arrays, name, None)?;
        out.write(arrays.bytes(index).len() / size);
        Ok(())
    })
}

/// In `load`: copies the array of this name into `buffer`, which has room for `capacity` elements of the type `element`.
///
/// `count` gets the number of elements. If it is null, the array must have exactly `capacity`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_call_read(
    call: *mut PhxCall,
    name: *const c_char,
    element: u32,
    buffer: *mut c_void,
    capacity: usize,
    count: *mut usize,
) -> PhxStatus {
    with_call(call, |access| {
        let Access::Load(arrays) = access else { return Err(only_in("load")) };
        // SAFETY: the caller passes a string or null.
        let name = unsafe { text(name, "name")? };
        let (index, size) = find(arrays, name, Some(element))?;
        // SAFETY: the caller passes room for `capacity` elements of the type that it has named, and a writable count, or null.
        let mut buffer = unsafe { Buffer::new(buffer.cast(), capacity.saturating_mul(size), count)? };
        let (bytes, length) = (arrays.bytes(index), arrays.bytes(index).len() / size);
        if count.is_null() && length < capacity {
            return Err(Error::argument(format!("{name:?} has {length} elements, not {capacity}")));
        }
        let named = |error: Error| Error::new(error.status, format!("{name:?}: {}", error.message));
        buffer.take(bytes.len(), length).map_err(named)?.copy_from_slice(bytes);
        Ok(())
    })
}

/// In `step`: reports an event of up to 65,536 bytes, which `phx_match_next_event` gives once, however often its turn runs.
///
/// `kind` and `key`, such as a unit's id, make it the same event when its turn runs again. With the key PHX_NO_UNIT it is never
/// predicted, and is given once its turn is confirmed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_call_emit(
    call: *mut PhxCall,
    kind: u32,
    key: u32,
    data: *const c_void,
    data_size: usize,
) -> PhxStatus {
    with_call(call, |access| {
        let Access::Step { events, .. } = access else { return Err(only_in("step")) };
        if data_size > MAX_EVENT_BYTES || events.len() >= MAX_ITEMS {
            return Err(Error::argument(format!(
                "a turn can have {MAX_ITEMS} events of {MAX_EVENT_BYTES} bytes at most"
            )));
        }
        // SAFETY: the caller passes that many bytes, or null.
        events.push(Event { kind, key, data: unsafe { array(data.cast::<u8>(), data_size, "data")? }.into() });
        Ok(())
    })
}

/// In `step`: ends the match after this turn. `winners` has a bit for each seat that has won, or none for a draw.
#[unsafe(no_mangle)]
pub extern "C" fn phx_call_finish(call: *mut PhxCall, winners: u32) -> PhxStatus {
    with_call(call, |access| {
        let Access::Step { result, players, .. } = access else { return Err(only_in("step")) };
        if winners >> *players != 0 {
            return Err(Error::argument(format!("`winners` is {winners:#x}, and the match has {players} seats")));
        }
        result.winners = Some(winners as u16);
        Ok(())
    })
}

/// In `step`: says that a player has lost a match that goes on. They can then neither pause it nor hold up its resumption.
#[unsafe(no_mangle)]
pub extern "C" fn phx_call_defeat(call: *mut PhxCall, player: u32) -> PhxStatus {
    with_call(call, |access| {
        let Access::Step { result, players, .. } = access else { return Err(only_in("step")) };
        if player >= u32::from(*players) {
            return Err(Error::argument(format!("`player` is {player}, and the match has {players} seats")));
        }
        result.defeated |= 1 << player;
        Ok(())
    })
}

/// In `bot`: gives a command for the player.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_call_submit(call: *mut PhxCall, data: *const c_void, data_size: usize) -> PhxStatus {
    with_call(call, |access| {
        let Access::Bot(commands) = access else { return Err(only_in("bot")) };
        if commands.len() >= MAX_ITEMS {
            return Err(Error::argument(format!("a bot can give {MAX_ITEMS} commands at most")));
        }
        // SAFETY: the caller passes that many bytes, or null.
        commands.push(unsafe { array(data.cast::<u8>(), data_size, "data")? }.to_vec().into());
        Ok(())
    })
}
