//! Why a call failed, as one of Godot's codes with a message.

use std::{error::Error as StdError, io};

use godot::global::Error;
use phalanx::{MatchError, OnlineError, error_text};

pub struct Failure {
    pub code: Error,
    pub message: String,
}

pub type Result<T> = std::result::Result<T, Failure>;

impl Failure {
    /// An argument or a property has a value that will not do.
    pub fn invalid(message: impl ToString) -> Self {
        Self { code: Error::ERR_INVALID_PARAMETER, message: message.to_string() }
    }

    /// The call makes no sense in this kind of match, or at this moment.
    pub fn unavailable(message: impl ToString) -> Self {
        Self { code: Error::ERR_UNAVAILABLE, message: message.to_string() }
    }

    /// Joins the messages of an error and its causes. The code is `code`, unless the system's error has a better one.
    pub fn of(code: Error, error: &(dyn StdError + 'static)) -> Self {
        let mut causes = std::iter::successors(Some(error), |&error| error.source());
        let code = match causes.find_map(|cause| cause.downcast_ref::<io::Error>()).map(io::Error::kind) {
            Some(io::ErrorKind::NotFound) => Error::ERR_FILE_NOT_FOUND,
            Some(io::ErrorKind::PermissionDenied) => Error::ERR_FILE_NO_PERMISSION,
            Some(io::ErrorKind::AddrInUse) => Error::ERR_ALREADY_IN_USE,
            _ => code,
        };
        Self { code, message: error_text(error) }
    }

    /// Puts the name of the property or the file at fault before the message.
    pub fn about(self, subject: impl std::fmt::Display) -> Self {
        Self { message: format!("{subject}: {}", self.message), ..self }
    }
}

impl From<MatchError> for Failure {
    fn from(error: MatchError) -> Self {
        let code = match &error {
            MatchError::Unsupported(_) | MatchError::Submit(_) | MatchError::Request(_) => Error::ERR_UNAVAILABLE,
            MatchError::Online(OnlineError::NotHost) => Error::ERR_UNAUTHORIZED,
            MatchError::Online(OnlineError::Ticket(_) | OnlineError::Code(_) | OnlineError::Setup(_))
            | MatchError::Setup(_) => Error::ERR_INVALID_PARAMETER,
            MatchError::Online(OnlineError::Folder(_)) | MatchError::WriteReplay(_) => Error::ERR_FILE_CANT_WRITE,
            MatchError::Online(OnlineError::Resume(_)) | MatchError::Replay(_) => Error::ERR_FILE_CORRUPT,
            MatchError::Online(_) => Error::ERR_CANT_CONNECT,
            _ => Error::FAILED,
        };
        Self::of(code, &error)
    }
}

impl From<OnlineError> for Failure {
    fn from(error: OnlineError) -> Self {
        MatchError::from(error).into()
    }
}

/// For `map_err`: gives any error this code.
pub fn coded<E: StdError + 'static>(code: Error) -> impl FnOnce(E) -> Failure {
    move |error| Failure::of(code, &error)
}

/// A whole number of GDScript's as a narrower one.
pub fn narrow<T: TryFrom<i64>>(name: &str, value: i64) -> Result<T> {
    T::try_from(value).map_err(|_| Failure::invalid(format!("{name}: {value} is out of range")))
}

/// Likewise for a property in which `unset` stands for the default.
pub fn narrow_unless<T: TryFrom<i64>>(name: &str, value: i64, unset: i64) -> Result<Option<T>> {
    (value != unset).then(|| narrow(name, value)).transpose()
}
