//! Fills every seat of every match in a ticket file, to load a relay: `relay_load TICKET_FILE SEATS`.
//!
//! Each client has a connection of its own and gives 300 orders a minute, but simulates nothing, so that one core can
//! play them all.

use std::{error::Error, fs, thread::sleep, time::Duration};

use phalanx::{
    engine::{
        Rng,
        rts::{Cell, Command, Order, Point, Selection, UnitId, World},
        state::StateHash,
    },
    net::{
        ClientConfig, Ending, Identity, Role, SeatToken, Task,
        quic::{Connection, Driver},
    },
};

const ORDERS_PER_SECOND: u32 = 5;
const FRAME: Duration = Duration::from_millis(50);

/// Returns whether the client is still in its match.
fn play_frame(connection: &mut Connection<World>, order: &Command, rng: &mut Rng) -> bool {
    let (now, mut client) = (connection.now(), connection.client());
    while let Some(Task::Load { .. }) = client.poll_task() {
        client.loaded();
    }
    while let Some((turn, terms)) = client.poll_turn(now).zip(client.terms()) {
        client.report_hash(StateHash(turn.commands.len() as u64));
        if turn.number + 1 == terms.turn_limit {
            client.finish(None);
        } else if rng.below(terms.rate.per_second()) < ORDERS_PER_SECOND {
            client.submit(now, order).ok();
        }
    }
    client.ending().is_none()
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, path, seats] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: relay_load TICKET_FILE SEATS".into());
    };
    let (driver, mut rng, mut connections) = (Driver::start()?, Rng::new(0), Vec::new());
    // This order is about as many bytes as the average order of the `random` bot.
    let units = Selection::new((0..30).map(|index| UnitId(index * 13)))?;
    let order = Command::new(units, Order::AttackMove(Point::near(Cell::new(100, 100).centre())));
    let mut play_all = |connections: &mut [Connection<World>]| {
        sleep(FRAME);
        connections.iter_mut().fold(false, |any, connection| play_frame(connection, &order, &mut rng) | any)
    };
    for ticket in fs::read_to_string(path)?.lines() {
        for _ in 0..seats.parse::<u8>()? {
            let identity = Identity::new(Role::Player(SeatToken::random()), "load");
            connections.push(Connection::open(&driver, ticket.parse()?, identity, ClientConfig::default())?);
        }
        play_all(&mut connections);
    }
    while play_all(&mut connections) {}

    let is_completed =
        |connection: &mut Connection<World>| matches!(connection.client().ending(), Some(Ending::Completed(..)));
    let completed = connections.iter_mut().map(is_completed).filter(|is_completed| *is_completed).count();
    let stats: Vec<_> = connections.iter_mut().map(|connection| connection.client().stats()).collect();
    let slowest = stats.iter().map(|stats| stats.speed).fold(f64::INFINITY, f64::min);
    let stalls = stats.iter().map(|stats| stats.stall_share()).sum::<f64>() / stats.len() as f64;
    println!("{completed} of {} clients completed", stats.len());
    println!("lowest speed {:.2}%, mean stalls {:.2}%", slowest * 100.0, stalls * 100.0);
    Ok(())
}
