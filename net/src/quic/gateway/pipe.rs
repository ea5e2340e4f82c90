//! The queues between a channel's transport and its visit. Datagrams have their own, so that a message never holds one back.

use tokio::sync::mpsc::{Receiver, Sender, channel};

use crate::browser::is_datagram;

const WAITING_FRAMES: usize = 2;
const WAITING_DATAGRAMS: usize = 64;

pub struct PipeEnd {
    pub outlet: Outlet,
    pub frames: Receiver<Vec<u8>>,
    pub datagrams: Receiver<Vec<u8>>,
}

pub struct Outlet {
    frames: Sender<Vec<u8>>,
    datagrams: Sender<Vec<u8>>,
}

pub fn pipe() -> [PipeEnd; 2] {
    let [(one, to_one), (other, to_other)] = [(); 2].map(|()| {
        let ((frames, frames_in), (datagrams, datagrams_in)) = (channel(WAITING_FRAMES), channel(WAITING_DATAGRAMS));
        ((frames_in, datagrams_in), Outlet { frames, datagrams })
    });
    [(one, to_other), (other, to_one)].map(|((frames, datagrams), outlet)| PipeEnd { outlet, frames, datagrams })
}

impl Outlet {
    /// Waits for room, unless the frame is a datagram, which is then lost. Returns `None` once the other end is gone.
    pub async fn send(&self, frame: Vec<u8>) -> Option<()> {
        if is_datagram(&frame) {
            self.datagrams.try_send(frame).ok();
            Some(())
        } else {
            self.frames.send(frame).await.ok()
        }
    }
}
