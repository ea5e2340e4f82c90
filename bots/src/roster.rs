//! Bots by name.

use std::sync::Arc;

use super::{Bot, Briefing, Guarded, Pilot, built_in::MAKERS};

type Maker = dyn Fn(&Briefing) -> Box<dyn Bot> + Send + Sync;

/// A bot's name, and the means to make one for each match.
#[derive(Clone)]
pub struct Entrant {
    name: String,
    make: Arc<Maker>,
}

impl Entrant {
    /// A bot that is [`Guarded`] by its briefing's time limit.
    pub fn new<B: Bot>(name: &str, make: impl Fn(&Briefing) -> B + Send + Sync + 'static) -> Self {
        let make = Arc::new(make);
        Self::trusted(name, move |briefing| {
            let (make, briefing) = (make.clone(), briefing.clone());
            Guarded::new(briefing.time_limit, move || make(&briefing))
        })
    }

    /// A bot that runs on its match's thread, which is faster, and has no time limit. A panic in `act` still forfeits.
    pub fn trusted<B: Bot + 'static>(name: &str, make: impl Fn(&Briefing) -> B + Send + Sync + 'static) -> Self {
        Self { name: name.into(), make: Arc::new(move |briefing| Box::new(make(briefing))) }
    }

    /// The same bot by another name.
    pub fn renamed(self, name: &str) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// A new bot, seated.
    pub fn pilot(&self, briefing: Briefing) -> Pilot {
        Pilot::new((self.make)(&briefing), briefing)
    }
}

/// The bots that can be asked for by name.
#[derive(Clone)]
pub struct Roster {
    entrants: Vec<Entrant>,
}

/// A name that is not on a [`Roster`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no bot {name:?}: the bots are {known}")]
pub struct UnknownBot {
    name: String,
    known: String,
}

impl UnknownBot {
    pub(super) fn new<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        Self { name: name.into(), known: Vec::from_iter(known).join(", ") }
    }
}

impl Roster {
    /// `random`, `idle`, `rush`, `boom`, `veteran` and `marksman`.
    pub fn built_in() -> Self {
        Self { entrants: MAKERS.into_iter().map(|(name, make)| Entrant::trusted(name, make)).collect() }
    }

    /// Adds a bot with a time limit. It is short for [`with_entrant`](Self::with_entrant) and [`Entrant::new`].
    pub fn with<B: Bot>(self, name: &str, make: impl Fn(&Briefing) -> B + Send + Sync + 'static) -> Self {
        self.with_entrant(Entrant::new(name, make))
    }

    /// Adds a bot, in the place of any with the same name.
    pub fn with_entrant(mut self, entrant: Entrant) -> Self {
        self.entrants.retain(|other| other.name.to_lowercase() != entrant.name.to_lowercase());
        self.entrants.push(entrant);
        self
    }

    /// The bot with this name, in any letter case.
    pub fn find(&self, name: &str) -> Result<&Entrant, UnknownBot> {
        let found = self.entrants.iter().find(|entrant| entrant.name.to_lowercase() == name.trim().to_lowercase());
        found.ok_or_else(|| UnknownBot::new(name, self.entrants.iter().map(Entrant::name)))
    }
}
