//! All the seats of a match, and the rule for which one a new player gets.

use std::ops::{Index, IndexMut};

use phalanx_engine::PlayerId;

use super::seat::Seat;
use crate::{Identity, JoinRefusal, MAX_NAME_BYTES, Profile, Role, SeatToken};

/// Indexing panics on a free seat. No seat is free once the match has started, and a member's own seat never is.
pub struct Seats {
    seats: Vec<Option<Seat>>,
    /// In a resumed match, the name that each seat had. It is empty if they are not known.
    former_names: Vec<String>,
    /// The seats that are kept for players in the relay's own process, by their tokens.
    reserved: Vec<(SeatToken, PlayerId)>,
}

impl Seats {
    pub fn new(players: u8) -> Self {
        Self { seats: (0..players).map(|_| None).collect(), former_names: Vec::new(), reserved: Vec::new() }
    }

    /// The seat, if it is taken or closed.
    pub fn get(&self, player: PlayerId) -> Option<&Seat> {
        self.seats[player.index()].as_ref()
    }

    fn ids(&self) -> impl Iterator<Item = PlayerId> + Clone + use<> {
        (0..self.seats.len() as u8).map(PlayerId)
    }

    pub fn taken(&self) -> impl Iterator<Item = (PlayerId, &Seat)> + Clone {
        self.ids().filter_map(|player| Some((player, self.get(player)?)))
    }

    pub fn taken_mut(&mut self) -> impl Iterator<Item = &mut Seat> {
        self.seats.iter_mut().flatten()
    }

    pub fn with_token(&self, token: SeatToken) -> Option<PlayerId> {
        let hash = Some(token.hash());
        self.taken().find(|(_, seat)| seat.token() == hash).map(|(player, _)| player)
    }

    /// The seat whose stand-in has this token.
    pub fn with_stand_in(&self, token: SeatToken) -> Option<PlayerId> {
        let hash = Some(token.hash());
        self.taken().find(|(_, seat)| seat.stand_in() == hash).map(|(player, _)| player)
    }

    /// How many seats are neither taken nor kept.
    pub fn free_count(&self) -> usize {
        self.ids().filter(|player| self.is_free(*player)).count()
    }

    fn is_free(&self, player: PlayerId) -> bool {
        self.get(player).is_none() && self.reserved.iter().all(|(_, reserved)| *reserved != player)
    }

    pub fn is_reserved_for(&self, token: SeatToken) -> bool {
        self.reserved.iter().any(|(reserved, _)| *reserved == token)
    }

    pub fn fill(&mut self, player: PlayerId, seat: Seat) {
        self.reserved.retain(|(_, reserved)| *reserved != player);
        self.seats[player.index()] = Some(seat);
    }

    /// Chooses a seat for this player now, and keeps it until they come.
    pub fn reserve(&mut self, identity: &Identity) -> Result<Option<PlayerId>, JoinRefusal> {
        let Role::Player(token) = identity.role else { return Ok(None) };
        let player = self.choose(identity)?;
        self.reserved.retain(|(_, reserved)| *reserved != player);
        self.reserved.push((token, player));
        Ok(Some(player))
    }

    pub fn free(&mut self, player: PlayerId) {
        self.seats[player.index()] = None;
    }

    pub fn are_all_ready(&self) -> bool {
        self.seats.iter().all(|seat| seat.as_ref().is_some_and(|seat| seat.profile().is_ready))
    }

    /// Records who had each seat before the match was resumed. A closed seat goes on showing that name.
    pub fn set_former_names(&mut self, names: &[String]) {
        let name_of =
            |index: usize| names.get(index).map_or("", |name| &name[..name.floor_char_boundary(MAX_NAME_BYTES)]);
        if !names.is_empty() {
            self.former_names = (0..self.seats.len()).map(|index| name_of(index).into()).collect();
        }
        for (seat, name) in self.seats.iter_mut().zip(&self.former_names) {
            if let Some(closed) = seat.as_mut().filter(|seat| seat.token().is_none()) {
                closed.set_profile(Profile { name: name.clone(), ..closed.profile().clone() });
            }
        }
    }

    /// The seat for a player who has none yet.
    pub fn choose(&self, identity: &Identity) -> Result<PlayerId, JoinRefusal> {
        if let Some((_, player)) = self.reserved.iter().find(|(token, _)| identity.role == Role::Player(*token)) {
            return Ok(*player);
        }
        let free: Vec<PlayerId> = self.ids().filter(|player| self.is_free(*player)).collect();
        if let Some(player) = identity.required_seat {
            return match self.seats.get(player.index()) {
                None => Err(JoinRefusal::NoSuchSeat(player, self.seats.len() as u8)),
                Some(Some(seat)) if seat.resigned_on().is_some() => Err(JoinRefusal::SeatClosed),
                Some(_) if free.contains(&player) => Ok(player),
                Some(_) => Err(JoinRefusal::SeatTaken(player)),
            };
        }
        let preferred = identity.preferred_seat.filter(|player| free.contains(player));
        let first = *free.first().ok_or(JoinRefusal::Full)?;
        if self.former_names.is_empty() {
            return Ok(preferred.unwrap_or(first));
        }
        let name_of = |player: &PlayerId| self.former_names[player.index()].as_str();
        let own = self.former_seats_of(&identity.profile.name);
        let own_and_free: Vec<PlayerId> = own.iter().copied().filter(|player| free.contains(player)).collect();
        let is_closed = |player: &PlayerId| self.get(*player).is_some_and(|seat| seat.resigned_on().is_some());
        match (&own_and_free[..], preferred) {
            ([only], _) => Ok(*only),
            (several, Some(preferred)) if several.is_empty() || several.contains(&preferred) => Ok(preferred),
            // If all free seats had the same name, no name can tell them apart, so a newcomer may take any of them.
            _ if own.is_empty() && free.iter().all(|player| name_of(player) == name_of(&first)) => Ok(first),
            _ if !own.is_empty() && own.iter().all(is_closed) => Err(JoinRefusal::SeatClosed),
            _ => Err(JoinRefusal::SeatUnclear(free.iter().map(|player| (*player, name_of(player).into())).collect())),
        }
    }

    /// The seats that had exactly this name, or else those that had it in another letter case or spacing.
    fn former_seats_of(&self, name: &str) -> Vec<PlayerId> {
        let seats_by = |spelling: fn(&str) -> String| -> Vec<PlayerId> {
            let named = self.ids().zip(&self.former_names);
            named.filter(|(_, former)| spelling(former) == spelling(name)).map(|(player, _)| player).collect()
        };
        let exact = seats_by(str::to_owned);
        if exact.is_empty() { seats_by(|name| name.trim().to_lowercase()) } else { exact }
    }
}

impl Index<PlayerId> for Seats {
    type Output = Seat;

    fn index(&self, player: PlayerId) -> &Seat {
        self.get(player).expect("the seat is taken")
    }
}

impl IndexMut<PlayerId> for Seats {
    fn index_mut(&mut self, player: PlayerId) -> &mut Seat {
        self.seats[player.index()].as_mut().expect("the seat is taken")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reserved_seat_waits_for_its_player() {
        let [host, mut guest] = [0, 1].map(|byte| Identity::new(Role::Player(SeatToken([byte; 16])), "Ann"));
        let mut seats = Seats::new(2);
        assert_eq!(seats.reserve(&host), Ok(Some(PlayerId(0))));
        assert_eq!([seats.choose(&guest), seats.choose(&host)], [Ok(PlayerId(1)), Ok(PlayerId(0))]);
        guest.required_seat = Some(PlayerId(0));
        assert_eq!(seats.choose(&guest), Err(JoinRefusal::SeatTaken(PlayerId(0))));
    }

    #[test]
    fn in_a_resumed_match_a_name_picks_its_former_seat() {
        let mut seats = Seats::new(3);
        seats.fill(PlayerId(2), Seat::closed());
        seats.set_former_names(&["Ann", "Bob", "Cy"].map(String::from));
        let choose = |name| seats.choose(&Identity::new(Role::Player(SeatToken([0; 16])), name));
        assert_eq!([choose(" bob"), choose("Cy")], [Ok(PlayerId(1)), Err(JoinRefusal::SeatClosed)]);
        assert!(matches!(choose("Dee"), Err(JoinRefusal::SeatUnclear(free)) if free.len() == 2));
    }
}
