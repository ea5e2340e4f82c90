//! `phalanx watch TICKET`

use std::thread;

use anyhow::Result;
use phalanx_engine::{Simulation, Workers};
use phalanx_net::{
    Ending,
    quic::{Connection, Ticket},
};
use phalanx_rts::RtsGame;
use phalanx_viewer::{IndexError, IndexWriter, MatchIndex, MatchInfo, Source, Viewer};

use crate::{
    OnlineMatch, OnlineOptions, Session,
    cli::{commentary::Commentary, live::LONGEST_SLEEP},
    conclusion_of,
    tools::{interrupt::Interrupt, output::note},
};

type Spectator<G> = Session<G, Connection<G>>;

/// Shows the match until Ctrl-C. `serve` is called once the relay has let the spectator in.
pub fn watch<G: RtsGame>(
    ticket: Ticket,
    workers: &Workers,
    serve: impl FnOnce(Source) -> Result<Viewer>,
) -> Result<()> {
    let mut options = OnlineOptions::new("viewer");
    (options.spectate, options.workers) = (true, workers.clone());
    let mut online = OnlineMatch::<G>::join(&ticket.to_string(), options)?;
    // A wrong ticket is an error, and no page that waits for ever. A step would run turns that the viewer must not miss.
    while online.client().terms().is_none() && !online.is_over() {
        if online.client().ending().is_some() {
            online.step()?;
        }
        online.wait(LONGEST_SLEEP);
    }
    let (interrupt, viewer) = (Interrupt::catch()?, serve(Source::Waiting("Waiting for the match to start".into()))?);
    let (mut feed, mut commentary) = (None::<IndexWriter>, Commentary::new());
    let trouble = loop {
        if interrupt.is_raised() {
            online.client().leave();
        }
        let has_moved = online.step()?;
        commentary.follow(online.session_mut());
        if feed.is_none() && online.client().has_started() {
            feed = begin(online.session_mut(), &viewer, workers)?;
        }
        if let Some(Err(error)) = feed.as_mut().filter(|_| has_moved).map(|feed| pass_on(&mut online, feed)) {
            online.client().leave();
            break Some(error.to_string());
        }
        if let Some(feed) = &mut feed {
            feed.set_wait(commentary.notable_wait());
        }
        let ending = online.client().ending().cloned();
        match ending {
            Some(Ending::Completed(..)) if online.is_over() => break None,
            Some(ending) if online.is_over() => break Some(ending.to_string()),
            _ if !has_moved => online.wait(LONGEST_SLEEP),
            _ => {}
        }
    };
    drop(commentary);
    if interrupt.is_raised() {
        return Ok(());
    }
    let Some(mut feed) = feed else { return Ok(()) };
    if let Some(trouble) = trouble {
        note(format_args!("warning: {trouble}"));
        feed.warn(trouble);
    }
    let result = conclusion_of(online.client().ending()).to_string();
    note(format_args!("the match is over: {result}. The page still shows it"));
    feed.set_wait(None);
    feed.finish(result);
    while !interrupt.is_raised() {
        thread::sleep(LONGEST_SLEEP);
    }
    Ok(())
}

fn begin<G: RtsGame>(session: &mut Spectator<G>, viewer: &Viewer, workers: &Workers) -> Result<Option<IndexWriter>> {
    let (mut label, client) =
        (MatchInfo { title: "Live match".into(), is_live: true, ..MatchInfo::default() }, session.client());
    label.metadata.map = client.title().into();
    let seats = client.lobby().iter();
    label.metadata.players =
        seats.map(|seat| seat.as_ref().map(|it| it.profile.name.clone()).unwrap_or_default()).collect();
    drop(client);
    let Some((setup, present)) = session.setup().zip(session.simulation()) else { return Ok(None) };
    // The step that saw the match start may have run its first turn too.
    let opening = (present.next_turn() == 1).then(|| Simulation::<G>::start(setup, workers)).transpose()?;
    let (tape, feed) = MatchIndex::begin(setup, opening.as_ref().unwrap_or(present), label, workers)?;
    viewer.show(Source::Match(tape));
    Ok(Some(feed))
}

/// A spectator's step runs one turn, or else a referee has replaced its state.
fn pass_on<G: RtsGame>(online: &mut OnlineMatch<G>, feed: &mut IndexWriter) -> Result<(), IndexError> {
    let (has_diverged, session) = (online.poll_divergence().is_some(), online.session());
    match (session.new_turns(), session.simulation()) {
        ([turn], Some(simulation)) if !has_diverged => feed.add(turn, simulation),
        (_, simulation) => simulation.map_or(Ok(()), |simulation| feed.restart(simulation)),
    }
}
