//! Brings a match to a relay of a fleet.

use std::time::Duration;

use phalanx_engine::{Game, MatchSetup, SetupError, wire};
use tokio::{task::spawn_blocking, time::timeout};

use super::{Founding, Reply};
use crate::{
    Relay, RelayConfig,
    pieces::pack_all,
    protocol::encode,
    quic::{
        Code, Driver, HubAddress, HubError, HubRefusal, Pending, Ticket,
        dial::{Target, dial_any},
        hub::{
            protocol::{Answer, Question, id_of},
            session::{HubHandle, node_for},
        },
        messages::{self, Sender},
        note::Note,
        tls::{Fingerprint, random_bytes},
    },
};

/// How long a charter may take to arrive.
pub(super) const UPLOAD_TIME: Duration = Duration::from_secs(60);
/// A relay that is offered again may have died meanwhile, and the hub finds that out only when it is asked.
const PATIENCE_WHEN_MOVING: Duration = Duration::from_millis(1500);

/// A match that a relay of a fleet runs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PlacedMatch {
    /// The ticket for players. It stays good when the match moves to another relay.
    pub ticket: Ticket,
    /// A ticket that cannot take a seat.
    pub spectator_ticket: Ticket,
    /// The code for players.
    pub code: Code,
}

impl HubAddress {
    /// Opens a lobby on the hub's fleet. The hub offers the least loaded relay of each region, and the nearest to this machine
    /// gets the match. With `is_public`, the hub lists it.
    pub fn place<G: Game>(
        &self,
        driver: &Driver,
        setup: &MatchSetup<G::Setup>,
        config: RelayConfig,
        is_public: bool,
    ) -> Result<Pending<Result<PlacedMatch, HubError>>, SetupError> {
        let (hub, charter) = (self.clone(), Relay::charter::<G>(setup, config)?);
        Ok(Pending::start(driver, async move {
            let node = node_for(&hub).await?;
            place_new(&node.hub(&hub).handle(), hub, G::game_id().name, is_public, || Some(charter)).await
        }))
    }
}

/// A match's charter, which is fetched only if the relay asks for it.
pub trait Upload: Send {
    /// Sends its compressed pieces.
    fn send(self, sender: &mut Sender) -> impl Future<Output = Option<()>> + Send;
}

impl<F: FnOnce() -> Option<Vec<u8>> + Send> Upload for F {
    async fn send(self, sender: &mut Sender) -> Option<()> {
        let charter = self()?;
        for piece in spawn_blocking(move || pack_all(&charter)).await.ok()? {
            sender.send(&piece).await?;
        }
        Some(())
    }
}

/// Opens a lobby. Its tickets name the hub by `line`.
pub async fn place_new(
    hub: &HubHandle,
    line: HubAddress,
    game: &str,
    is_public: bool,
    charter: impl Upload,
) -> Result<PlacedMatch, HubError> {
    let ((note, for_spectators), key) = (Note::random(), random_bytes());
    let (secret, note) = (note.secret, Note { key: Some(key), is_public, ..note });
    let (fingerprint, code) = place(hub, game, None, note, charter).await?;
    let ticket = Ticket { addresses: Vec::new(), fingerprint, secret, hub: Some((line, id_of(&key))) };
    Ok(PlacedMatch { spectator_ticket: Ticket { secret: for_spectators, ..ticket.clone() }, ticket, code })
}

/// Makes sure that a match which has lost its relay has one again.
pub async fn place_again(hub: &HubAddress, game: &str, note: Note, charter: impl Upload) -> Result<(), HubError> {
    let node = node_for(hub).await?;
    place(&node.hub(hub).handle(), game, Some(note.region.clone()), note, charter).await.map(drop)
}

pub async fn place(
    hub: &HubHandle,
    game: &str,
    region: Option<String>,
    note: Note,
    charter: impl Upload,
) -> Result<(Fingerprint, Code), HubError> {
    let (key, patience) =
        (note.key.ok_or(HubRefusal::Malformed)?, region.as_ref().map_or(UPLOAD_TIME, |_| PATIENCE_WHEN_MOVING));
    let (Answer::Offers(offers), _) = hub.ask(&Question::Place { game: game.into(), key, region }).await? else {
        return Err(HubRefusal::Malformed.into());
    };
    let targets =
        offers.iter().flat_map(|offer| offer.addresses.iter().map(|address| Target::new(*address, offer.fingerprint)));
    let silent = || HubError::NotTaken("it did not answer".into());
    let dialled = timeout(patience, dial_any(targets.collect(), None)).await.map_err(|_| silent())?;
    let dialled = dialled.map_err(|error| HubError::NotTaken(error.to_string()))?;
    let offer =
        offers.iter().find(|offer| offer.fingerprint == dialled.target.fingerprint).ok_or(HubRefusal::Malformed)?;
    let exchange = async {
        let (outgoing, mut incoming) = dialled.quic.open_bi().await.ok()?;
        let mut sender = Sender::new(dialled.quic.clone(), outgoing);
        sender.send(&encode(&Founding { permit: offer.permit, note })).await?;
        let mut reply = wire::decode(&messages::receive(&mut incoming).await?).ok()?;
        if let Reply::Send = reply {
            charter.send(&mut sender).await?;
            sender.send(&[]).await?;
            reply = wire::decode(&messages::receive(&mut incoming).await?).ok()?;
        }
        Some(reply)
    };
    match timeout(UPLOAD_TIME, exchange).await {
        Ok(Some(Reply::Running(code))) => Ok((offer.fingerprint, code)),
        Ok(Some(Reply::Refused(cause))) => Err(HubError::NotTaken(cause)),
        _ => Err(silent()),
    }
}
