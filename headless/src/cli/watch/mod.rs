//! `phalanx watch`

mod desync;
mod spectator;

use std::{
    fs::File,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener},
    path::{Path, PathBuf},
    sync::Arc,
    thread,
};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use phalanx_net::quic::{Address, Ticket, TicketError};
use phalanx_replays::{Reader, ReplayError};
use phalanx_rts::RtsGame;
use phalanx_viewer::{MatchIndex, ReplayFolder, Source, Viewer};
use serde_json::json;

use super::live::LONGEST_SLEEP;
use crate::{
    TicketFileError, read_ticket,
    tools::{
        failure::{Outside, Verdict},
        interrupt::Interrupt,
        listen::{explain_failure, listen_on},
        output::{Output, note},
        replay_file::in_file,
        tuning::Tuning,
    },
};

const USUAL_PORT: u16 = 7200;

#[derive(Args)]
pub struct Watch {
    /// A replay, a folder of replays, or the spectators' ticket of a live match or its file [with --desync, default: match.replay beside A]
    #[arg(value_name = "FILE|DIR|TICKET", required_unless_present = "desync")]
    subject: Option<PathBuf>,
    /// Open on the first turn on which these hash logs or desync reports differ. One folder can stand for both
    #[arg(long, value_names = ["A", "B"], num_args = 1..=2)]
    desync: Vec<PathBuf>,
    /// The address and TCP port to serve the page on [default: 127.0.0.1:7200, or a free port if that is busy]
    #[arg(long, value_name = "HOST:PORT")]
    listen: Option<Address>,
    /// Only print the page's URL
    #[arg(long)]
    no_open: bool,
    /// Reach a live match's relay here, and not at the ticket's address
    #[arg(long, value_name = "HOST:PORT")]
    via: Option<Address>,
    #[command(flatten)]
    tuning: Tuning,
}

impl Watch {
    pub fn run<G: RtsGame>(mut self, output: Output) -> Result<Verdict> {
        // In `--desync DIR FILE`, the option has taken both.
        if self.subject.is_none() && self.desync.len() == 2 {
            self.subject =
                self.desync.pop_if(|path| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("replay")));
        }
        for given in &self.desync {
            given.metadata().with_context(|| format!("--desync: cannot read {}", given.display()))?;
        }
        let workers = self.tuning.workers()?;
        let path = self.subject.clone().unwrap_or_else(|| desync::replay_beside(&self.desync[0]));
        let ticket = ticket_in(&path)?;
        ensure!(self.via.is_none() || ticket.is_some(), "--via needs a ticket");
        ensure!(self.desync.is_empty() || ticket.is_none() && !path.is_dir(), "--desync needs a replay file");
        if let Some(ticket) = ticket {
            let ticket = self.via.clone().into_iter().fold(ticket, Ticket::via);
            return spectator::watch::<G>(ticket, &workers, |source| self.serve(source, output))
                .map(|()| Verdict::Fine);
        }
        let (source, index) = if path.is_dir() {
            path.read_dir().with_context(|| format!("cannot read {}", path.display()))?;
            (Source::Folder(Arc::new(ReplayFolder::new::<G>(&path, &workers))), None)
        } else {
            let find = || desync::find::<G>(&self.desync, &path, self.tuning);
            let desync = (!self.desync.is_empty()).then(find).transpose()?;
            let index =
                in_file(&path, MatchIndex::from_replay::<G>(&path, path.display().to_string(), desync, &workers))?;
            (Source::Match(index.clone()), Some(index))
        };
        let (interrupt, _viewer) = (Interrupt::catch()?, self.serve(source, output)?);
        let mut said = 0;
        while !interrupt.is_raised() {
            for warning in index.iter().flat_map(MatchIndex::warnings).skip(said) {
                note(format_args!("warning: {}: {warning}", path.display()));
                said += 1;
            }
            thread::sleep(LONGEST_SLEEP);
        }
        Ok(Verdict::Fine)
    }

    fn serve(&self, source: Source, output: Output) -> Result<Viewer> {
        let listener = self.bind()?;
        let mut address = listener.local_addr()?;
        if !address.ip().is_loopback() {
            note("warning: anybody who can reach this address can watch, with no password and no encryption");
        }
        if address.ip().is_unspecified() {
            address.set_ip(if address.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
        }
        let name = self.listen.as_ref().and_then(|it| it.as_str().rsplit_once(':')).map_or("", |(host, _)| host);
        let viewer = Viewer::start(listener, name, source).context(Outside("cannot start the server".into()))?;
        let url = format!("http://{address}/");
        output.print(&json!({"url": url}), |out| writeln!(out, "{url}"))?;
        note("Ctrl-C stops the viewer");
        if !self.no_open && open::that_detached(&url).is_err() {
            note("warning: no browser could be started, so open that URL yourself");
        }
        Ok(viewer)
    }

    fn bind(&self) -> Result<TcpListener> {
        let usual = [USUAL_PORT, 0].map(|port| SocketAddr::from((Ipv4Addr::LOCALHOST, port)));
        match &self.listen {
            Some(place) => listen_on(place, TcpListener::bind),
            None => TcpListener::bind(&usual[..]).map_err(|error| explain_failure("loopback", error)),
        }
    }
}

/// A file comes first. One that does not begin like a ticket is taken for a replay.
fn ticket_in(subject: &Path) -> Result<Option<Ticket>> {
    if subject.exists() && !subject.is_file() {
        return Ok(None);
    }
    match read_ticket(subject) {
        Err(TicketFileError::Content(_, TicketError::NotATicket)) => Ok(None),
        Err(TicketFileError::NotText(_)) => match Reader::open(File::open(subject)?) {
            Err(ReplayError::NotAReplay) => {
                bail!("{}: this is not a Phalanx replay, nor a ticket in UTF-8 text", subject.display())
            }
            _ => Ok(None),
        },
        Err(TicketFileError::Unreadable(path, error)) => {
            Err(error).with_context(|| format!("cannot read {}", path.display()))
        }
        read => Ok(Some(read?)),
    }
}
