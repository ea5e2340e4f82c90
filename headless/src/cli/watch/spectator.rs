//! `phalanx watch TICKET`

use anyhow::Result;
use phalanx_viewer::{Feed, Label, Source, Tape, Viewer};

use crate::{
    Session,
    cli::{
        commentary::Commentary,
        interrupt::Interrupt,
        join::start_driver,
        live::{LONGEST_SLEEP, check_reached},
        output::note,
    },
    conclusion_of,
    engine::{Workers, rts::World},
    net::{
        ClientConfig, Ending, Identity, Role,
        quic::{Connection, Ticket},
    },
};

type Spectator = Session<World, Connection<World>>;

/// Follows the match to its end, and returns the viewer that still shows it. `serve` is called once the relay has let us in.
pub fn watch(
    ticket: Ticket,
    workers: &Workers,
    interrupt: &Interrupt,
    serve: impl FnOnce(Source) -> Result<Viewer>,
) -> Result<Viewer> {
    let (driver, identity) = (start_driver()?, Identity::new(Role::Spectator, "viewer"));
    let mut session = Session::new(Connection::open(&driver, ticket, identity, ClientConfig::default())?, workers);
    while session.client().terms().is_none() && !interrupt.is_raised() {
        check_reached(session.line())?;
        session.line().wait(LONGEST_SLEEP);
    }
    let viewer = serve(Source::Waiting("Waiting for the match to start".into()))?;
    let (mut feed, mut commentary) = (None::<Feed>, Commentary::new());
    loop {
        if interrupt.is_raised() {
            session.client().leave();
        }
        // One more round after the ending does what came with it.
        let has_ended = session.client().ending().is_some();
        let now = session.line().now();
        let has_moved = session.step(now)?;
        commentary.follow(&mut session);
        if let (Some(feed), Some(turn), Some(simulation)) =
            (&mut feed, session.new_turns().last(), session.simulation())
        {
            feed.add(turn, simulation)?;
        } else if feed.is_none() && session.client().has_started() {
            feed = begin(&mut session, &viewer, workers)?;
        }
        if !has_moved && has_ended {
            break;
        } else if !has_moved {
            session.line().wait(LONGEST_SLEEP);
        }
    }
    drop(commentary);
    let ending = session.client().ending().cloned();
    match feed {
        Some(mut feed) if !interrupt.is_raised() => {
            let result = conclusion_of(ending.as_ref()).to_string();
            if let Some(ending) = ending.filter(|ending| !matches!(ending, Ending::Completed(..))) {
                note(format_args!("warning: {ending}"));
                feed.warn(ending.to_string());
            }
            note(format_args!("the match is over: {result}. The page still shows it"));
            feed.finish(result);
        }
        None if !interrupt.is_raised() => check_reached(session.line())?,
        _ => {}
    }
    Ok(viewer)
}

fn begin(session: &mut Spectator, viewer: &Viewer, workers: &Workers) -> Result<Option<Feed>> {
    let (mut label, client) =
        (Label { title: "Live match".into(), is_live: true, ..Label::default() }, session.client());
    label.metadata.map = client.title().into();
    let seats = client.lobby().iter();
    label.metadata.players =
        seats.map(|seat| seat.as_ref().map(|it| it.profile.name.clone()).unwrap_or_default()).collect();
    drop(client);
    let Some((setup, simulation)) = session.setup().zip(session.simulation()) else { return Ok(None) };
    let (tape, feed) = Tape::begin(setup, simulation, label, workers)?;
    viewer.show(Source::Tape(tape));
    Ok(Some(feed))
}
