//! Where a session finds its client.

use std::ops::DerefMut;

use phalanx_engine::Game;
use phalanx_net::Client;

/// Where a [`Session`](crate::Session) finds its client: a bare [`Client`], whose bytes the game carries itself, a browser's
/// guest, or a QUIC connection.
pub trait Line<G: Game> {
    /// The client, for a moment.
    fn client(&mut self) -> impl DerefMut<Target = Client<G>>;
}

impl<G: Game> Line<G> for Client<G> {
    fn client(&mut self) -> impl DerefMut<Target = Client<G>> {
        self
    }
}

impl<G: Game> Line<G> for phalanx_net::browser::Guest<G> {
    fn client(&mut self) -> impl DerefMut<Target = Client<G>> {
        self.client()
    }
}

#[cfg(feature = "quic")]
impl<G: Game> Line<G> for phalanx_net::quic::Connection<G> {
    fn client(&mut self) -> impl DerefMut<Target = Client<G>> {
        self.client()
    }
}
