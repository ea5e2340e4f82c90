//! Says which of a game's three serialized types is being checked.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Subject {
    Setup,
    Command,
    State,
}

impl Subject {
    /// How its paths begin. Those of a state are as a diff prints them.
    pub fn root(self) -> Option<&'static str> {
        match self {
            Self::Setup => Some("setup"),
            Self::Command => Some("command"),
            Self::State => None,
        }
    }
}
