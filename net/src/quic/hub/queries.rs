//! What a guest asks a hub before it has a ticket.

use super::{
    Code, HubAddress, HubError, HubRefusal, Listing,
    protocol::{Answer, Question},
    session::node_for,
};
use crate::quic::{Driver, Pending, Ticket};

impl HubAddress {
    async fn ask_once(&self, question: &Question) -> Result<Answer, HubError> {
        let node = node_for(self).await?;
        let answer = node.hub(self).handle().ask(question).await;
        node.endpoint.close(crate::quic::settings::close_code::DONE, b"");
        answer.map(|(answer, _)| answer)
    }

    /// Asks for the ticket that a code stands for. The ticket names only this hub, and none of the host's addresses.
    pub fn look_up(&self, driver: &Driver, code: Code) -> Pending<Result<Ticket, HubError>> {
        let hub = self.clone();
        Pending::start(driver, async move { hub.ticket_in(hub.ask_once(&Question::LookUp(code)).await?) })
    }

    pub(in crate::quic) fn ticket_in(&self, answer: Answer) -> Result<Ticket, HubError> {
        let Answer::Found(id, fingerprint, secret) = answer else { return Err(HubRefusal::Malformed.into()) };
        Ok(Ticket { addresses: Vec::new(), fingerprint, secret, hub: Some((self.clone(), id)) })
    }

    /// Asks for up to 256 of a game's public matches that have yet to start.
    pub fn list(&self, driver: &Driver, game: &str) -> Pending<Result<Vec<(Code, Listing)>, HubError>> {
        let (hub, question) = (self.clone(), Question::List(game.into()));
        Pending::start(driver, async move {
            match hub.ask_once(&question).await? {
                Answer::Listed(listed) => Ok(listed),
                _ => Err(HubRefusal::Malformed.into()),
            }
        })
    }
}
