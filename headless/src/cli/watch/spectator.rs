//! `phalanx watch TICKET`

use std::thread;

use anyhow::Result;
use phalanx_viewer::{Feed, Label, Source, Tape, TapeError, Viewer};

use crate::{
    Session,
    cli::{
        commentary::Commentary,
        live::{LONGEST_SLEEP, await_welcome, check_reached},
    },
    conclusion_of,
    engine::{Simulation, Workers, rts::World},
    net::{
        ClientConfig, Ending, Identity, Role,
        quic::{Connection, Ticket},
    },
    tools::{interrupt::Interrupt, listen::start_driver, output::note},
};

type Spectator = Session<World, Connection<World>>;

/// Shows the match until Ctrl-C. `serve` is called once the relay has let the spectator in.
pub fn watch(ticket: Ticket, workers: &Workers, serve: impl FnOnce(Source) -> Result<Viewer>) -> Result<()> {
    let (driver, identity) = (start_driver()?, Identity::new(Role::Spectator, "viewer"));
    let mut session = Session::new(Connection::open(&driver, ticket, identity, ClientConfig::default())?, workers);
    await_welcome(session.line())?;
    let (interrupt, viewer) = (Interrupt::catch()?, serve(Source::Waiting("Waiting for the match to start".into()))?);
    let (mut feed, mut commentary) = (None::<Feed>, Commentary::new());
    let trouble = loop {
        if interrupt.is_raised() {
            session.client().leave();
        }
        // One more round after the ending does what came with it.
        let ending = session.client().ending().cloned();
        let now = session.line().now();
        let has_moved = session.step(now)?;
        commentary.follow(&mut session);
        if feed.is_none() && session.client().has_started() {
            feed = begin(&mut session, &viewer, workers)?;
        }
        if let Some(Err(error)) = feed.as_mut().filter(|_| has_moved).map(|feed| pass_on(&mut session, feed)) {
            session.client().leave();
            break Some(error.to_string());
        }
        feed.iter_mut().for_each(|feed| feed.set_wait(commentary.notable_wait()));
        match ending {
            _ if has_moved => {}
            Some(Ending::Completed(..)) => break None,
            Some(ending) => break Some(ending.to_string()),
            None => session.line().wait(LONGEST_SLEEP),
        }
    };
    drop(commentary);
    if interrupt.is_raised() {
        return Ok(());
    }
    let Some(mut feed) = feed else { return check_reached(session.line()) };
    if let Some(trouble) = trouble {
        note(format_args!("warning: {trouble}"));
        feed.warn(trouble);
    }
    let result = conclusion_of(session.client().ending()).to_string();
    note(format_args!("the match is over: {result}. The page still shows it"));
    feed.set_wait(None);
    feed.finish(result);
    while !interrupt.is_raised() {
        thread::sleep(LONGEST_SLEEP);
    }
    Ok(())
}

fn begin(session: &mut Spectator, viewer: &Viewer, workers: &Workers) -> Result<Option<Feed>> {
    let (mut label, client) =
        (Label { title: "Live match".into(), is_live: true, ..Label::default() }, session.client());
    label.metadata.map = client.title().into();
    let seats = client.lobby().iter();
    label.metadata.players =
        seats.map(|seat| seat.as_ref().map(|it| it.profile.name.clone()).unwrap_or_default()).collect();
    drop(client);
    let Some((setup, present)) = session.setup().zip(session.simulation()) else { return Ok(None) };
    // The step that saw the match start may have run its first turn too.
    let opening = (present.next_turn() == 1).then(|| Simulation::start(setup, workers)).transpose()?;
    let (tape, feed) = Tape::begin(setup, opening.as_ref().unwrap_or(present), label, workers)?;
    viewer.show(Source::Tape(tape));
    Ok(Some(feed))
}

/// A spectator's step runs one turn, or else a referee has replaced its state.
fn pass_on(session: &mut Spectator, feed: &mut Feed) -> Result<(), TapeError> {
    let has_diverged = session.poll_divergence().is_some();
    match (session.new_turns(), session.simulation()) {
        ([turn], Some(simulation)) if !has_diverged => feed.add(turn, simulation),
        (_, simulation) => simulation.map_or(Ok(()), |simulation| feed.restart(simulation)),
    }
}
