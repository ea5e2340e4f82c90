//! Keeps a match registered with a hub, and lets the hub decide its relay's ties.

use std::{sync::Arc, time::Duration};

use tokio::{sync::watch, time::sleep};

use super::{
    Code, HubError, HubRefusal, Listing,
    hub::{
        protocol::{Answer, MatchKey, Question, Registration},
        session::HubHandle,
    },
    running_match::RunningMatch,
    tls::{Fingerprint, random_bytes},
};
use crate::Relay;

const RETRY: Duration = Duration::from_millis(500);
/// A match that outlasts its code gets a new one within this long.
const RENEWAL: Duration = Duration::from_secs(3600);

/// A match's code, or why it has none. It is `None` until the hub has first answered or failed to.
pub(super) type CodeStatus = Option<Result<Code, HubError>>;

/// All of a relay that a hub or a LAN is told of.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Standing {
    pub term: u32,
    pub wanted_term: Option<u32>,
    pub is_gathering: bool,
    pub has_started: bool,
    /// It is counted only while the match is to be listed.
    pub free_seats: Option<u8>,
}

impl Standing {
    pub fn of(relay: &Relay, is_public: bool) -> Self {
        let (has_started, is_gathering) = (relay.start_time().is_some(), relay.is_gathering());
        let free_seats = (is_public && !has_started && !is_gathering).then(|| relay.free_seats() as u8);
        Self { term: relay.term(), wanted_term: relay.wanted_term(), is_gathering, has_started, free_seats }
    }

    pub fn listing(self, running: &RunningMatch) -> Option<Listing> {
        let free_seats = self.free_seats?;
        Some(running.with_relay(|it| Listing {
            game: it.game().into(),
            title: it.title().into(),
            seats: it.terms().players,
            free_seats,
        }))
    }
}

/// Under what a match is registered.
#[derive(Clone, Copy)]
pub(super) struct Claim {
    pub key: MatchKey,
    pub fingerprint: Fingerprint,
    /// Where the other players look for a successor, before the match is its own.
    pub standby_key: Option<MatchKey>,
    /// On a fleet the hub sets the term, and decides no ties.
    pub fleet_term: Option<u32>,
}

pub(super) async fn stay_registered(
    running: Arc<RunningMatch>,
    hub: HubHandle,
    claim: Claim,
    code: watch::Sender<CodeStatus>,
) {
    let (mut standings, owner) = (running.standings(), random_bytes());
    let mut standby_on = None;
    loop {
        let (standing, note) = (*standings.borrow_and_update(), running.note());
        let plain = Registration {
            key: claim.key,
            owner,
            term: 0,
            fingerprint: claim.fingerprint,
            secret: None,
            issued: None,
            listing: None,
            has_started: false,
        };
        let mut result = hub.connection().await;
        if let (Some(key), Ok(quic)) = (claim.standby_key, &result)
            && standby_on != Some(quic.stable_id())
        {
            result = hub
                .ask(&Question::Register(Registration { key, owner: key, ..plain.clone() }))
                .await
                .map(|(_, quic)| quic);
            standby_on = result.as_ref().ok().map(quinn::Connection::stable_id);
        }
        let term = claim.fleet_term.or(standing.wanted_term).or((!standing.is_gathering).then_some(standing.term));
        if let Some(term) = term.filter(|_| result.is_ok()) {
            let (secret, listing) = (Some(note.secret), standing.listing(&running));
            let registration =
                Registration { term, secret, issued: note.issued, listing, has_started: standing.has_started, ..plain };
            result = hub.ask(&Question::Register(registration)).await.and_then(|(answer, quic)| {
                let Answer::Registered(Some((given, issued))) = answer else {
                    return Err(HubRefusal::Malformed.into());
                };
                running.change_note(|note| (note.key, note.issued) = (Some(claim.key), Some(issued)));
                running.change_relay(|relay| claim.fleet_term.is_none().then(|| relay.use_arbiter()));
                code.send_replace(Some(Ok(given)));
                Ok(quic)
            });
            if matches!(result, Ok(_) | Err(HubError::Refused(HubRefusal::Superseded))) {
                running.change_relay(|relay| {
                    (relay.wanted_term() == Some(term)).then(|| relay.take_verdict(result.is_ok()))
                });
            }
        }
        match result {
            Ok(quic) => tokio::select! {
                _ = quic.closed() => {}
                _ = standings.changed() => {}
                () = sleep(RENEWAL) => {}
            },
            Err(error) => {
                let is_lasting =
                    matches!(error, HubError::Refused(HubRefusal::Superseded | HubRefusal::Full | HubRefusal::TooFast));
                // A code that was given stays good, since the hub gives the same again.
                code.send_if_modified(|status| !matches!(status, Some(Ok(_))) && status.replace(Err(error)).is_none());
                sleep(if is_lasting { 10 * RETRY } else { RETRY }).await;
            }
        }
    }
}
