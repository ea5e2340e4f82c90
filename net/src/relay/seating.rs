//! Which seat a new player gets.

use phalanx_engine::PlayerId;

use super::Relay;
use crate::{Identity, Refusal};

impl Relay {
    /// The seat for a player who has none yet.
    pub(super) fn choose_seat(&self, identity: &Identity) -> Result<PlayerId, Refusal> {
        let free: Vec<PlayerId> = self.terms.seats().filter(|player| self.seats[player.index()].is_none()).collect();
        if let Some(player) = identity.required_seat {
            return match self.seats.get(player.index()) {
                None => Err(Refusal::NoSuchSeat(player, self.terms.players)),
                Some(Some(seat)) if seat.resigned_on.is_some() => Err(Refusal::SeatClosed),
                Some(Some(_)) => Err(Refusal::SeatTaken(player)),
                Some(None) => Ok(player),
            };
        }
        let preferred = identity.preferred_seat.filter(|player| free.contains(player));
        let first = *free.first().ok_or(Refusal::Full)?;
        if self.former_names.is_empty() {
            return Ok(preferred.unwrap_or(first));
        }
        let name_of = |player: &PlayerId| self.former_names[player.index()].as_str();
        let own = self.former_seats_of(&identity.profile.name);
        let own_and_free: Vec<PlayerId> = own.iter().copied().filter(|player| free.contains(player)).collect();
        let is_closed =
            |player: &PlayerId| self.seats[player.index()].as_ref().is_some_and(|it| it.resigned_on.is_some());
        match (&own_and_free[..], preferred) {
            ([only], _) => Ok(*only),
            (several, Some(preferred)) if several.is_empty() || several.contains(&preferred) => Ok(preferred),
            // A newcomer takes nobody's seat by mistake where no name could claim one seat rather than another.
            _ if own.is_empty() && free.iter().all(|player| name_of(player) == name_of(&first)) => Ok(first),
            _ if !own.is_empty() && own.iter().all(is_closed) => Err(Refusal::SeatClosed),
            _ => Err(Refusal::SeatUnclear(free.iter().map(|player| (*player, name_of(player).into())).collect())),
        }
    }

    /// The seats that had exactly this name, or else those that had it in another letter case or spacing.
    fn former_seats_of(&self, name: &str) -> Vec<PlayerId> {
        let seats_by = |spelling: fn(&str) -> String| -> Vec<PlayerId> {
            let named = self.terms.seats().zip(&self.former_names);
            named.filter(|(_, former)| spelling(former) == spelling(name)).map(|(player, _)| player).collect()
        };
        let exact = seats_by(str::to_owned);
        if exact.is_empty() { seats_by(|name| name.trim().to_lowercase()) } else { exact }
    }
}
