//! Status codes, the message of the last error, and the boundary that no panic crosses.

use std::{
    any::Any,
    cell::RefCell,
    ffi::{CString, c_char},
    panic::{AssertUnwindSafe, catch_unwind},
};

use phalanx::{
    FolderError, MatchError, OnlineError, RecipeError, ResumeError,
    engine::{SetupError, SimulationError},
    error_text,
    replays::{ReplayError, SaveError},
};

use crate::{own, pointers::c_string};

/// What a function returns. Errors are negative, and `phx_error_message` then says more.
pub type PhxStatus = i32;

/// It worked.
pub const PHX_OK: PhxStatus = 0;
/// There is nothing to give, or not yet. This is no error.
pub const PHX_NONE: PhxStatus = 1;
/// A pointer is null, a struct's `size` is wrong, or a value is out of range.
pub const PHX_ERROR_ARGUMENT: PhxStatus = -1;
/// The handle was freed, or is of another kind.
pub const PHX_ERROR_HANDLE: PhxStatus = -2;
/// The buffer is too short. The needed length has been written, and nothing else.
pub const PHX_ERROR_BUFFER: PhxStatus = -3;
/// A string is not UTF-8.
pub const PHX_ERROR_TEXT: PhxStatus = -4;
/// The function cannot be called from inside a callback.
pub const PHX_ERROR_IN_CALLBACK: PhxStatus = -5;
/// One of the game's callbacks failed or threw.
pub const PHX_ERROR_CALLBACK: PhxStatus = -6;
/// A command or a request cannot be taken now. The match is unharmed.
pub const PHX_ERROR_REFUSED: PhxStatus = -7;
/// This kind of match or game cannot do that.
pub const PHX_ERROR_UNSUPPORTED: PhxStatus = -8;
/// The setup, its rules or its logic have a mistake, or the game cannot run on a state.
pub const PHX_ERROR_SETUP: PhxStatus = -9;
/// A file cannot be read, written or played.
pub const PHX_ERROR_FILE: PhxStatus = -10;
/// The match cannot be hosted or reached.
pub const PHX_ERROR_NETWORK: PhxStatus = -11;
/// The sync test failed, or a replay does not give the hashes that it recorded.
pub const PHX_ERROR_DESYNC: PhxStatus = -12;
/// Phalanx has a bug.
pub const PHX_ERROR_INTERNAL: PhxStatus = -13;

#[derive(Clone, Debug)]
pub(crate) struct Error {
    pub status: PhxStatus,
    pub message: String,
}

pub(crate) type Result<T = ()> = std::result::Result<T, Error>;

impl Error {
    pub fn new(status: PhxStatus, message: impl Into<String>) -> Self {
        Self { status, message: message.into() }
    }

    pub fn argument(message: impl Into<String>) -> Self {
        Self::new(PHX_ERROR_ARGUMENT, message)
    }

    pub fn unsupported(message: &str) -> Self {
        Self::new(PHX_ERROR_UNSUPPORTED, message)
    }

    /// Names the file that an error is about.
    pub fn at(self, path: &str) -> Self {
        if self.status == PHX_ERROR_FILE { Self::new(self.status, format!("{path}: {}", self.message)) } else { self }
    }

    fn of_panic(panic: Box<dyn Any + Send>) -> Self {
        panic.downcast().map_or_else(
            |panic| {
                let text = panic.downcast_ref::<&str>().copied().or(panic.downcast_ref::<String>().map(String::as_str));
                Self::new(PHX_ERROR_INTERNAL, format!("Phalanx panicked: {}", text.unwrap_or("no message")))
            },
            |error| *error,
        )
    }
}

impl From<MatchError> for Error {
    fn from(error: MatchError) -> Self {
        use OnlineError as Online;
        let status = match &error {
            MatchError::Unsupported(_) | MatchError::Online(Online::NotHost) => PHX_ERROR_UNSUPPORTED,
            MatchError::Setup(_) | MatchError::Online(Online::Ticket(_) | Online::Code(_) | Online::NoHub) => {
                PHX_ERROR_ARGUMENT
            }
            MatchError::Submit(_) | MatchError::Request(_) => PHX_ERROR_REFUSED,
            MatchError::Simulation(_) | MatchError::Online(Online::Setup(_) | Online::Simulation(_)) => PHX_ERROR_SETUP,
            MatchError::Replay(ReplayError::Diverged { .. }) => PHX_ERROR_DESYNC,
            MatchError::Online(Online::Folder(_) | Online::Resume(_) | Online::TicketFile(_)) => PHX_ERROR_FILE,
            MatchError::Online(_) => PHX_ERROR_NETWORK,
            _ => PHX_ERROR_FILE,
        };
        Self::new(status, error_text(&error))
    }
}

macro_rules! errors {
    ($($type:ty => $through:ty),*) => {$(
        impl From<$type> for Error {
            fn from(error: $type) -> Self {
                <$through>::from(error).into()
            }
        }
    )*};
}

errors!(OnlineError => MatchError, SimulationError => MatchError, ReplayError => MatchError, SaveError => MatchError);
errors!(ResumeError => OnlineError, FolderError => OnlineError, SetupError => SimulationError);

impl From<RecipeError> for Error {
    fn from(error: RecipeError) -> Self {
        let is_unreadable = matches!(error, RecipeError::Unreadable(..));
        Self::new(if is_unreadable { PHX_ERROR_FILE } else { PHX_ERROR_SETUP }, error_text(&error))
    }
}

thread_local! {
    static MESSAGE: RefCell<CString> = RefCell::default();
}

/// Turns a panic into an error. A failed callback ends its turn by unwinding with an [`Error`].
pub(crate) fn catch<T>(body: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| Err(Error::of_panic(panic)))
}

/// Keeps an error's message for the caller.
pub(crate) fn report(result: Result<PhxStatus>) -> PhxStatus {
    result.unwrap_or_else(|error| {
        // A thread that is exiting has no place for it.
        MESSAGE.try_with(|message| message.replace(c_string(&error.message))).ok();
        error.status
    })
}

/// What the body of an exported function gives: nothing, or whether there was anything to give.
pub(crate) trait Success {
    fn status(self) -> PhxStatus;
}

impl Success for () {
    fn status(self) -> PhxStatus {
        PHX_OK
    }
}

impl Success for bool {
    fn status(self) -> PhxStatus {
        if self { PHX_OK } else { PHX_NONE }
    }
}

/// Runs the body of an exported function that callbacks must not call.
pub(crate) fn boundary<T: Success>(body: impl FnOnce() -> Result<T>) -> PhxStatus {
    report(catch(|| {
        if own::is_in_callback() {
            let message = "a callback can call only the functions of its PhxCall, those for numbers, and phx_fail";
            return Err(Error::new(PHX_ERROR_IN_CALLBACK, message));
        }
        own::take_failure();
        // The engine wraps the failure of `create` or `load` in an error of its own, which has lost the code.
        body().map(T::status).map_err(|error| match own::take_failure() {
            Some(failure) if error.message.contains(&failure.message) => Error::new(failure.status, error.message),
            _ => error,
        })
    }))
}

/// The message of this thread's last error, in UTF-8. It is never null, and lasts until the thread's next error.
#[unsafe(no_mangle)]
pub extern "C" fn phx_error_message() -> *const c_char {
    MESSAGE.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// The library's version, such as "0.2.0".
#[unsafe(no_mangle)]
pub extern "C" fn phx_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
