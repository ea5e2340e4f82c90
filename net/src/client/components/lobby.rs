//! What a client knows of its match from the relay: the terms, the seats, and the setup to load.

use phalanx_engine::{Game, MatchSetup, Rate, SeatSetup, Terms, TurnNumber, wire::Bytes};

use crate::{
    Breach, Late, LobbySeat, Profile,
    client::tasks::Task,
    lobby::choices_in,
    protocol::{Start, Welcome},
};

#[derive(Default)]
pub struct Lobby {
    welcome: Option<Welcome>,
    seats: Vec<Option<LobbySeat>>,
    /// The encoded [`Start`]. It is kept until the match begins, since the client may have to load it again.
    setup: Option<Vec<u8>>,
    /// A round of loading that the game has not been given yet, with the players' choices.
    load_order: Option<(u32, Vec<SeatSetup>)>,
    round: u32,
    first_turn: TurnNumber,
}

impl Lobby {
    /// Takes the relay's welcome, of which there is only one.
    pub fn enter(&mut self, welcome: Welcome) -> Result<(), Breach> {
        let has_no_such_seat = welcome.seat.is_some_and(|seat| seat.0 >= welcome.terms.players);
        if self.welcome.is_some() || welcome.terms.check().is_err() || has_no_such_seat {
            return Err(Breach::Malformed);
        }
        self.welcome = Some(welcome);
        Ok(())
    }

    pub fn welcome(&self) -> Option<&Welcome> {
        self.welcome.as_ref()
    }

    pub fn terms(&self) -> Option<Terms> {
        self.welcome.as_ref().map(|welcome| welcome.terms)
    }

    pub fn late(&self) -> Late {
        self.welcome.as_ref().map(|welcome| welcome.late).unwrap_or_default()
    }

    pub fn rate(&self) -> Rate {
        self.terms().map(|terms| terms.rate).unwrap_or_default()
    }

    pub fn turn_limit(&self) -> TurnNumber {
        self.terms().map_or(0, |terms| terms.turn_limit)
    }

    pub fn seats(&self) -> &[Option<LobbySeat>] {
        &self.seats
    }

    pub fn set_seats(&mut self, seats: Vec<Option<LobbySeat>>) -> Result<(), Breach> {
        self.check_seat_count(seats.len())?;
        self.seats = seats;
        Ok(())
    }

    fn check_seat_count(&self, count: usize) -> Result<(), Breach> {
        if self.terms().is_some_and(|terms| usize::from(terms.players) == count) {
            Ok(())
        } else {
            Err(Breach::Malformed)
        }
    }

    pub fn set_setup(&mut self, bytes: Vec<u8>) {
        self.setup = Some(bytes);
    }

    /// The setup, without the players' choices, from its arrival until the match begins.
    pub fn setup<G: Game>(&self) -> Option<MatchSetup<G::Setup>> {
        Start::decode(self.setup.as_ref()?).ok().map(|start| start.setup)
    }

    /// Gives up the encoded [`Start`], once the match has begun.
    pub fn take_setup(&mut self) -> Option<Vec<u8>> {
        self.setup.take()
    }

    /// Takes the relay's order to load the match with these players.
    pub fn order_load(&mut self, round: u32, profiles: Vec<Profile>) -> Result<(), Breach> {
        self.check_seat_count(profiles.len())?;
        self.seats.resize(profiles.len(), None);
        for (seat, profile) in self.seats.iter_mut().zip(profiles) {
            *seat = Some(LobbySeat { profile, round_trip: seat.as_ref().and_then(|seat| seat.round_trip) });
        }
        self.load_order = Some((round, choices_in(&self.seats)));
        Ok(())
    }

    /// A [`Task::Load`], once both the setup and an order to load it have arrived.
    pub fn take_load_task<G: Game>(&mut self) -> Result<Option<Task<G>>, Breach> {
        let Some(bytes) = &self.setup else { return Ok(None) };
        let Some((round, seats)) = self.load_order.take() else { return Ok(None) };
        let start = Start::decode(bytes).ok().filter(|Start { saved, setup }| {
            Some(setup.terms) == self.terms() && saved.is_none_or(|(turn, _)| turn < setup.terms.turn_limit)
        });
        let Start { saved, mut setup } = start.ok_or(Breach::Malformed)?;
        // A resumed match keeps the choices that it began with.
        setup.seats = if saved.is_some() { setup.seats } else { seats };
        let (first_turn, snapshot) = saved.map(|(turn, Bytes(snapshot))| (turn, snapshot.to_vec())).unzip();
        (self.first_turn, self.round) = (first_turn.unwrap_or(0), round);
        Ok(Some(Task::Load { setup, snapshot }))
    }

    /// The last round of loading that the game was given.
    pub fn round(&self) -> u32 {
        self.round
    }

    /// The first turn that anybody runs: 0, unless the match is resumed.
    pub fn first_turn(&self) -> TurnNumber {
        self.first_turn
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use phalanx_engine::PlayerId;

    use super::*;
    use crate::fixtures::terms;

    fn welcome(seat: u8) -> Welcome {
        let (seat, title) = (Some(PlayerId(seat)), String::new());
        Welcome { seat, terms: terms(2), late: Late::Wait, has_referee: false, drop_after: Duration::ZERO, title }
    }

    #[test]
    fn there_is_one_welcome_and_it_names_a_seat_that_exists() {
        let mut lobby = Lobby::default();
        assert_eq!([2, 1, 1].map(|seat| lobby.enter(welcome(seat)).is_ok()), [false, true, false]);
    }

    #[test]
    fn an_order_to_load_fills_every_seat() {
        let mut lobby = Lobby::default();
        lobby.enter(welcome(0)).unwrap();
        assert_eq!(lobby.order_load(1, vec![Profile::default(); 3]), Err(Breach::Malformed));
        lobby.order_load(1, vec![Profile::default(); 2]).unwrap();
        assert_eq!(lobby.seats().iter().flatten().count(), 2);
    }
}
