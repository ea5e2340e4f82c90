//! What a match's handle stands for.

use std::ffi::{CString, c_char};

use phalanx::{AnyMatch, Finished, bots::render::RtsMatch};

use crate::{
    error::{Error, PHX_ERROR_CALLBACK, PHX_ERROR_INTERNAL, Result, catch},
    own::OwnMatch,
    pointers::c_string,
};

pub(crate) enum Kind {
    Rts(Box<RtsMatch>),
    Own(Box<OwnMatch>),
}

/// Evaluates an expression with the `AnyMatch` of either kind of game.
macro_rules! any {
    ($match:expr, $game:ident => $body:expr) => {
        match &mut $match.kind {
            $crate::matches::Kind::Rts(rts) => {
                let $game = rts.game_mut();
                $body
            }
            $crate::matches::Kind::Own(own) => {
                let $game = &mut own.game;
                $body
            }
        }
    };
}
pub(crate) use any;

pub(crate) struct Match {
    pub kind: Kind,
    /// Why no further turn can run.
    pub failure: Option<Error>,
    /// How it ended, once it is closed.
    pub finished: Option<Finished>,
    /// Why closing it failed, such as for a full disk.
    pub closing_failure: Option<Error>,
    /// How many events of the last update have been read.
    pub events_read: usize,
    /// Counts the changes of what is shown.
    pub version: u64,
    /// What the caller was last given pointers into.
    pub lent: Lent,
}

#[derive(Default)]
pub(crate) struct Lent {
    texts: [CString; 2],
    pub bytes: Vec<u8>,
}

impl Lent {
    /// Keeps a copy of a text in one of two places, until that place is used again.
    pub fn text(&mut self, place: usize, text: &str) -> *const c_char {
        if text.is_empty() {
            return c"".as_ptr();
        }
        if self.texts[place].as_bytes() != text.as_bytes() {
            self.texts[place] = c_string(text);
        }
        self.texts[place].as_ptr()
    }
}

impl Match {
    pub fn new(kind: Kind) -> Self {
        Self {
            kind,
            failure: None,
            finished: None,
            closing_failure: None,
            events_read: 0,
            version: 1,
            lent: Lent::default(),
        }
    }

    pub fn rts(&mut self) -> Result<&mut RtsMatch> {
        self.check_running()?;
        if let Kind::Rts(rts) = &mut self.kind {
            Ok(rts)
        } else {
            Err(Error::unsupported("the match is not of the RTS"))
        }
    }

    pub fn own(&mut self) -> Result<&mut OwnMatch> {
        self.check_running()?;
        let refusal = || Error::unsupported("the match is of the RTS, whose functions begin with phx_rts_");
        if let Kind::Own(own) = &mut self.kind { Ok(own) } else { Err(refusal()) }
    }

    /// Repeats the error that ended the match, if one has.
    pub fn check_running(&self) -> Result {
        self.failure.clone().map_or(Ok(()), Err)
    }

    fn is_replay(&mut self) -> bool {
        any!(self, game => matches!(game, AnyMatch::Replay(_)))
    }

    /// Runs something that takes turns, and returns whether anything changed. If a turn fails, the match is closed, so that its
    /// files are complete and nobody waits for it.
    pub fn run(&mut self, turns: impl FnOnce(&mut Kind) -> Result<bool>) -> Result<bool> {
        self.check_running()?;
        let result = catch(|| turns(&mut self.kind));
        self.events_read = 0;
        self.version += u64::from(!matches!(result, Ok(false)));
        if let Err(error) = &result {
            // A replay can go on past a hash that differs, or seek back from damage.
            let is_broken = [PHX_ERROR_CALLBACK, PHX_ERROR_INTERNAL].contains(&error.status);
            if is_broken || !self.is_replay() {
                self.failure = Some(error.clone());
                // The first error says more than any that follows from it.
                self.close().ok();
            }
            return result;
        }
        if any!(self, game => game.is_over()) {
            self.close()?;
        } else {
            self.finished = None;
        }
        result
    }

    /// Leaves the match if it is not over, and waits for its files.
    pub fn close(&mut self) -> Result {
        if !self.is_over() {
            let closed = catch(|| match &mut self.kind {
                Kind::Rts(rts) => Ok(rts.close()?),
                Kind::Own(own) => Ok(own.game.close()?),
            });
            self.finished = Some(closed.inspect_err(|error| self.closing_failure = Some(error.clone()))?);
        }
        Ok(())
    }

    pub fn is_over(&self) -> bool {
        self.finished.is_some() || self.closing_failure.is_some()
    }
}
