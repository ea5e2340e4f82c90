//! The settings of an online match.

use std::{path::PathBuf, time::Duration};

use phalanx_engine::{PlayerId, SeatSetup, Workers};
use phalanx_net::{
    ClientConfig, RelayConfig,
    quic::{Address, HubAddress},
};

use super::tokens::default_token_folder;
use crate::BUILD;

/// How to host or join an [`OnlineMatch`](super::OnlineMatch).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OnlineOptions {
    /// What the others see, of up to 64 bytes.
    pub name: String,
    /// The player's team and other choices. By default none.
    pub seat: SeatSetup,
    /// The only seat that will do. By default any, or in a resumed match the one that had this name.
    pub required_seat: Option<PlayerId>,
    /// Whether the match may start as soon as it is full, as by default. If not, say so later with
    /// [`set_profile`](phalanx_net::Client::set_profile).
    pub is_ready: bool,
    /// Takes no seat, and watches. A guest needs the spectators' ticket for that.
    pub spectate: bool,
    /// The input delay and the prediction. [`configure`](phalanx_net::Client::configure) changes them during the match.
    pub client: ClientConfig,
    /// The threads of the simulation. By default the caller's alone.
    pub workers: Workers,
    /// Where `match.replay`, `player-N.hashlog`, any `player-N.desync` and the seat's token go. Joining again with the
    /// same ticket and folder takes the seat back. By default there is none.
    pub folder: Option<PathBuf>,
    /// Where a player without a folder keeps the seat's token until the match ends. Joining again with the same ticket and name
    /// takes the seat back. By default it is `phalanx/seats` in `$XDG_STATE_HOME` or `~/.local/state`, or on Windows in `%APPDATA%`.
    pub token_folder: Option<PathBuf>,
    /// How long to wait for the folder or the token if another process has it. One that has just been killed keeps them for a moment,
    /// so a program that a script restarts should wait a second. By default it does not wait.
    pub lock_patience: Duration,
    /// Lets those files replace another match's. By default such a folder is refused.
    pub overwrite: bool,
    /// The game's name and version, for the files. By default [`BUILD`].
    pub build: String,
    /// For a host: how the relay runs the match.
    pub relay: RelayConfig,
    /// For a host: the address in its tickets, where the others reach it by another than it listens on.
    pub advertise: Option<Address>,
    /// The game's hub, which gives a host's match a [code](super::OnlineMatch::code) and finds a guest's. By default there is none.
    pub hub: Option<HubAddress>,
    /// For a host: lets anybody find the match until it starts, on the hub and, with the feature `lan`, on the LAN. By default not.
    pub visible: bool,
    /// For a host: asks the router to forward the port, which can take 2 s. It needs the feature `lan`. By default not.
    pub map_port: bool,
    /// For a host: lets the match go on at a guest if the host is lost. For a guest: offers to take it over, for which the other
    /// players learn this machine's addresses. By default it is on.
    pub handover: bool,
}

impl OnlineOptions {
    /// A player of this name, with every default.
    pub fn new(name: &str) -> Self {
        Self {
            name: name.into(),
            seat: SeatSetup::default(),
            required_seat: None,
            is_ready: true,
            spectate: false,
            client: ClientConfig::default(),
            workers: Workers::single(),
            folder: None,
            token_folder: default_token_folder(),
            lock_patience: Duration::ZERO,
            overwrite: false,
            build: BUILD.into(),
            relay: RelayConfig::default(),
            advertise: None,
            hub: None,
            visible: false,
            map_port: false,
            handover: true,
        }
    }

    /// The same, with a [`folder`](Self::folder).
    pub fn saved_in(self, folder: impl Into<PathBuf>) -> Self {
        Self { folder: Some(folder.into()), ..self }
    }
}
