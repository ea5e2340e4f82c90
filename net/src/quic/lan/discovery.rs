//! Shows matches on a LAN and finds them, with multicast DNS.

use std::{
    collections::BTreeMap,
    io,
    net::IpAddr,
    sync::Arc,
    time::{Duration, Instant},
};

use data_encoding::HEXLOWER;
use mdns_sd::{ServiceDaemon, ServiceEvent, ServiceInfo, TxtProperties};

use crate::quic::{HostedMatch, Listing, Ticket, driver::Task, tls::random_bytes};

const SERVICE: &str = "_phalanx._udp.local.";
/// A property holds 255 bytes with its key, so a ticket takes several.
const PROPERTY_BYTES: usize = 240;
const MAX_FOUND: usize = 256;

/// Stops its thread when it is dropped.
struct Daemon(ServiceDaemon);

impl Daemon {
    fn start() -> io::Result<Self> {
        ServiceDaemon::new().map(Self).map_err(io::Error::other)
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        self.0.shutdown().ok();
    }
}

/// Takes a match off the LAN when it is dropped.
struct Shown(Arc<Daemon>, String);

impl Drop for Shown {
    fn drop(&mut self) {
        self.0.0.unregister(&self.1).ok();
    }
}

/// Shows matches to all who ask on the LAN, with their players' tickets.
pub struct Announcer(Arc<Daemon>);

impl Announcer {
    /// Starts the thread that answers.
    pub fn start() -> io::Result<Self> {
        Ok(Self(Arc::new(Daemon::start()?)))
    }

    /// Makes a match [public](HostedMatch::make_public), and shows it until it starts or is dropped.
    pub fn show(&self, hosted: &mut HostedMatch) {
        hosted.make_public();
        // Those who find it here need no hub, and have named none.
        let ticket = Ticket { hub: None, ..hosted.ticket() };
        let (daemon, running, name) = (self.0.clone(), hosted.running.clone(), HEXLOWER.encode(&random_bytes()[..8]));
        let (driver, mut standings) = (hosted.driver(), running.standings());
        let _inside = driver.handle().enter();
        hosted.tasks.push(Task::spawn(async move {
            let shown = Shown(daemon, format!("{name}.{SERVICE}"));
            loop {
                let standing = *standings.borrow_and_update();
                shown.0.0.register(describe(&name, &ticket, &standing.listing(&running)?)?).ok()?;
                if standings.changed().await.is_err() {
                    return Some(());
                }
            }
        }));
    }
}

fn describe(name: &str, ticket: &Ticket, listing: &Listing) -> Option<ServiceInfo> {
    let (text, cut) = (ticket.to_string(), |text: &str| text[..text.floor_char_boundary(PROPERTY_BYTES)].to_owned());
    let mut properties = vec![
        ("game".to_owned(), cut(&listing.game)),
        ("title".into(), cut(&listing.title)),
        ("seats".into(), listing.seats.to_string()),
        ("free".into(), listing.free_seats.to_string()),
    ];
    let parts = text.as_bytes().chunks(PROPERTY_BYTES).map(|part| String::from_utf8_lossy(part).into());
    properties.extend((0..).map(|index: u32| format!("ticket{index}")).zip(parts));
    let port = ticket.address().as_str().rsplit_once(':')?.1.parse().ok()?;
    let info =
        ServiceInfo::new(SERVICE, name, &format!("{name}.local."), &[] as &[IpAddr], port, &properties[..]).ok()?;
    // The name is random, so no other machine has it.
    let mut info = info.enable_addr_auto();
    info.set_requires_probe(false);
    Some(info)
}

fn read(properties: &TxtProperties) -> Option<(Ticket, Listing)> {
    let text = |key: &str| properties.get_property_val_str(key);
    let ticket = String::from_iter((0..32).map_while(|index| text(&format!("ticket{index}")))).parse().ok()?;
    let (seats, free_seats) = (text("seats")?.parse().ok()?, text("free")?.parse().ok()?);
    Some((
        ticket,
        Listing { game: text("game")?.into(), title: text("title").unwrap_or_default().into(), seats, free_seats },
    ))
}

/// Asks the LAN for a game's matches, and blocks for this long to collect up to 256 of them. A second is enough.
pub fn find_on_lan(game: &str, span: Duration) -> io::Result<Vec<(Ticket, Listing)>> {
    let (daemon, deadline, mut found) = (Daemon::start()?, Instant::now() + span, BTreeMap::new());
    let events = daemon.0.browse(SERVICE).map_err(io::Error::other)?;
    while let Some(event) =
        events.recv_deadline(deadline).ok().filter(|_| found.len() < MAX_FOUND && Instant::now() < deadline)
    {
        match event {
            ServiceEvent::ServiceResolved(service) => {
                let shown = read(&service.txt_properties).filter(|(_, listing)| listing.game == game);
                found.extend(shown.map(|shown| (service.fullname.clone(), shown)));
            }
            ServiceEvent::ServiceRemoved(_, name) => drop(found.remove(&name)),
            _ => {}
        }
    }
    Ok(found.into_values().collect())
}
