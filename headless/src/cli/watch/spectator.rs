//! `phalanx watch TICKET`

use std::{thread, time::Duration};

use anyhow::Result;
use phalanx_engine::{Simulation, Workers};
use phalanx_net::{
    Ending,
    quic::{Connection, Ticket},
};
use phalanx_rts::RtsGame;
use phalanx_viewer::{IndexError, IndexWriter, MatchIndex, MatchInfo, Source, Viewer};

use crate::{
    OnlineError, OnlineMatch, OnlineOptions, Session,
    cli::{commentary::Commentary, live::LONGEST_SLEEP},
    conclusion_of,
    tools::{failure::Outside, interrupt::Interrupt, output::note},
};

const TIME_TO_TELL_TABS: Duration = Duration::from_millis(600);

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
    let (mut writer, mut commentary) = (None::<IndexWriter>, Commentary::new());
    let trouble = loop {
        if interrupt.is_raised() {
            online.client().leave();
        }
        let has_moved = match online.step() {
            Err(OnlineError::NotReached(cause)) => {
                let cause = format!("the match was called off before it began: {cause}");
                viewer.show(Source::Failed(cause.clone()));
                // The server ends with this process, so a tab that waits must first have been told.
                thread::sleep(TIME_TO_TELL_TABS);
                return Err(Outside(cause).into());
            }
            stepped => stepped?,
        };
        commentary.follow(online.session_mut());
        if writer.is_none() && online.client().has_started() {
            writer = begin(online.session_mut(), &viewer, workers)?;
        }
        if let Some(Err(error)) = writer.as_mut().filter(|_| has_moved).map(|writer| pass_on(&mut online, writer)) {
            online.client().leave();
            break Some(error.to_string());
        }
        if let Some(writer) = &mut writer {
            writer.set_absent_at_start(online.session().absent_at_join());
            writer.set_wait(commentary.notable_wait());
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
    let Some(mut writer) = writer else { return Ok(()) };
    if let Some(trouble) = trouble {
        note(format_args!("warning: {trouble}"));
        writer.warn(trouble);
    }
    let result = conclusion_of(online.client().ending());
    note(format_args!("the match is over: {result}. The page still shows it"));
    writer.set_wait(None);
    writer.conclude(result);
    while !interrupt.is_raised() {
        thread::sleep(LONGEST_SLEEP);
    }
    Ok(())
}

fn begin<G: RtsGame>(session: &mut Spectator<G>, viewer: &Viewer, workers: &Workers) -> Result<Option<IndexWriter>> {
    let (mut info, client) =
        (MatchInfo { title: "Live match".into(), is_live: true, ..MatchInfo::default() }, session.client());
    info.metadata.map = client.title().into();
    let seats = client.lobby().iter();
    info.metadata.players =
        seats.map(|seat| seat.as_ref().map(|it| it.profile.name.clone()).unwrap_or_default()).collect();
    drop(client);
    let Some((setup, present)) = session.setup().zip(session.simulation()) else { return Ok(None) };
    // The step that saw the match start may have run its first turn too.
    let opening = (present.next_turn() == 1).then(|| Simulation::<G>::start(setup, workers)).transpose()?;
    let (index, writer) = MatchIndex::begin(setup, opening.as_ref().unwrap_or(present), info, workers)?;
    viewer.show(Source::Match(index));
    Ok(Some(writer))
}

/// A spectator's step runs one turn, or else a referee has replaced its state.
fn pass_on<G: RtsGame>(online: &mut OnlineMatch<G>, writer: &mut IndexWriter) -> Result<(), IndexError> {
    let (has_diverged, session) = (online.poll_divergence().is_some(), online.session());
    match (session.new_turns(), session.simulation()) {
        ([turn], Some(simulation)) if !has_diverged => writer.add(turn, simulation),
        (_, simulation) => simulation.map_or(Ok(()), |simulation| writer.restart(simulation)),
    }
}
