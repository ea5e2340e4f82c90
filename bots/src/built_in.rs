//! The built-in bots as one type that can be cloned.

use super::{Bot, Briefing, Commander, IdleBot, Marksman, Orders, RandomBot, UnknownBot, Veteran, View};

/// Any of the built-in bots. Unlike one from a [`Roster`](super::Roster), it can be cloned along with its match.
#[derive(Clone, Debug)]
pub struct BuiltInBot(Kind);

#[derive(Clone, Debug)]
enum Kind {
    Random(RandomBot),
    Idle(IdleBot),
    Commander(Box<Commander>),
    Veteran(Box<Veteran>),
    Marksman(Marksman),
}

type Maker = fn(&Briefing) -> BuiltInBot;

pub(super) const MAKERS: [(&str, Maker); 6] = [
    ("random", |briefing| BuiltInBot(Kind::Random(RandomBot::new(briefing)))),
    ("idle", |_| BuiltInBot(Kind::Idle(IdleBot))),
    ("rush", |briefing| BuiltInBot(Kind::Commander(Commander::rush(briefing).into()))),
    ("boom", |briefing| BuiltInBot(Kind::Commander(Commander::boom(briefing).into()))),
    ("veteran", |briefing| BuiltInBot(Kind::Veteran(Veteran::new(briefing).into()))),
    ("marksman", |briefing| BuiltInBot(Kind::Marksman(Marksman::new(briefing)))),
];

impl BuiltInBot {
    /// `random`, `idle`, `rush`, `boom`, `veteran` or `marksman`, in any letter case.
    pub fn named(name: &str, briefing: &Briefing) -> Result<Self, UnknownBot> {
        let found = MAKERS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name.trim()));
        found.map(|(_, make)| make(briefing)).ok_or_else(|| UnknownBot::new(name, MAKERS.map(|it| it.0)))
    }

    fn inner(&mut self) -> &mut dyn Bot {
        match &mut self.0 {
            Kind::Random(bot) => bot,
            Kind::Idle(bot) => bot,
            Kind::Commander(bot) => bot,
            Kind::Veteran(bot) => bot,
            Kind::Marksman(bot) => bot,
        }
    }
}

impl Bot for BuiltInBot {
    fn act(&mut self, view: &View, orders: &mut Orders) {
        self.inner().act(view, orders);
    }

    fn save(&mut self) -> Vec<u8> {
        self.inner().save()
    }

    fn load(&mut self, saved: &[u8]) -> Result<(), String> {
        self.inner().load(saved)
    }
}
