//! The viewer's back end, for a browser's worker.

mod files;

use std::time::Duration;

use files::{Indexer, Opened};
use phalanx_viewer::Tab;
use phalanx_web::{
    Answer, Backend, File,
    worker::{clock, send},
};
use serde_json::json;

/// A request waits for at most this long while the index grows in the background.
const INDEXING_SLICE: Duration = Duration::from_millis(6);
/// While the page waits for a turn, it sees the index's progress this often.
const AWAITED_SLICE: Duration = Duration::from_millis(150);

struct Shown(Tab, Box<Indexer>);

impl Backend for Shown {
    fn answer(&mut self, request: &[u8]) -> Result<Answer, String> {
        let (Self(tab, indexer), began) = (self, clock());
        while indexer.is_awaited() && clock() - began < AWAITED_SLICE && indexer.step() {}
        tab.answer(request).map_err(|error| error.to_string())
    }

    fn work(&mut self) -> Result<bool, String> {
        let began = clock();
        while self.1.step() {
            if clock() - began >= INDEXING_SLICE {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn open(_request: &[u8], files: Vec<File>) -> Result<Option<Box<dyn Backend>>, String> {
    match files::open(files).map_err(|error| error.to_string())? {
        Opened::Replay(index, indexer) => {
            let (tab, greeting) = Tab::open(index, clock).map_err(|error| error.to_string())?;
            greeting.into_iter().for_each(send);
            Ok(Some(Box::new(Shown(tab, indexer))))
        }
        Opened::Findings(lines) => {
            send(Answer::Text(json!({"findings": lines}).to_string()));
            Ok(None)
        }
    }
}

phalanx_web::export_backend!(open);
