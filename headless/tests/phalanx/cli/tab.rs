//! Stands in for the viewer's page.

use std::{
    io::{Read, Write},
    net::TcpStream,
};

use serde_json::{Value, json};
use tungstenite::{Message, WebSocket};

use super::{
    Desk,
    job::{Job, eventually},
};

pub struct Viewer<'a> {
    pub job: Job<'a>,
    pub address: String,
}

pub struct Tab(WebSocket<TcpStream>);

pub struct Frame {
    pub head: Value,
    /// Sprites, and then effects: two points in 16-bit steps, and four bytes.
    pub records: Vec<([u16; 4], [u8; 4])>,
    pub fog: Vec<u8>,
}

impl Desk {
    pub(super) fn watch<'a>(&'a self, name: &'a str, arguments: &str) -> Viewer<'a> {
        let job = self.start(name, &format!("watch {arguments} --no-open --listen 127.0.0.1:0"));
        let said: Value = eventually(|| serde_json::from_str(&job.text("out")).ok());
        let address = said["url"].as_str().unwrap().strip_prefix("http://").unwrap().trim_end_matches('/').into();
        Viewer { job, address }
    }
}

impl Viewer<'_> {
    /// The whole response.
    pub fn request(&self, path: &str, headers: &str) -> String {
        let (mut stream, mut response) = (TcpStream::connect(&self.address).unwrap(), String::new());
        write!(stream, "GET {path} HTTP/1.1\r\nConnection: close\r\n{headers}\r\n\r\n").unwrap();
        stream.read_to_string(&mut response).unwrap();
        response
    }

    pub fn connect(&self, query: &str) -> Tab {
        Tab::connect(&self.address, query)
    }

    /// A tab that is ready to ask, and what it was told of the match.
    pub fn tab(&self, query: &str) -> (Tab, Value) {
        let mut tab = self.connect(query);
        let welcome = tab.welcome();
        (tab, welcome)
    }
}

impl Tab {
    pub fn connect(address: &str, query: &str) -> Self {
        Self(
            tungstenite::client(format!("ws://{address}/socket{query}"), TcpStream::connect(address).unwrap())
                .unwrap()
                .0,
        )
    }

    pub fn hear(&mut self) -> Value {
        serde_json::from_str(self.0.read().unwrap().to_text().unwrap()).unwrap()
    }

    pub fn say(&mut self, request: Value) {
        self.0.send(Message::text(request.to_string())).unwrap();
    }

    pub fn welcome(&mut self) -> Value {
        let said = std::iter::repeat_with(|| self.hear()).take(1000).find(|said| said["waiting"].is_null()).unwrap();
        assert!(said["welcome"].is_object(), "{said}");
        assert!(self.0.read().unwrap().is_binary());
        said["welcome"].clone()
    }

    pub fn timeline(&mut self) -> Value {
        self.say(json!({"ask": "timeline"}));
        self.hear()["timeline"].take()
    }

    pub fn whole_timeline(&mut self) -> Value {
        eventually(|| Some(self.timeline()).filter(|timeline| timeline["result"].is_string()))
    }

    pub fn frame(&mut self, mut request: Value) -> Frame {
        request["ask"] = json!("frame");
        self.say(request);
        let bytes = self.0.read().unwrap().into_data();
        let (length, rest) = bytes.split_first_chunk().unwrap();
        let (head, rest) = rest.split_at(u32::from_le_bytes(*length) as usize);
        let head: Value = serde_json::from_slice(head).unwrap();
        let count = head["sprites"].as_u64().unwrap() + head["effects"].as_u64().unwrap();
        let (records, fog) = rest.split_at(12 * count as usize);
        let record = |bytes: &[u8]| {
            let points = [0, 2, 4, 6].map(|at| u16::from_le_bytes([bytes[at], bytes[at + 1]]));
            (points, bytes[8..].try_into().unwrap())
        };
        Frame { head, records: records.chunks(12).map(record).collect(), fog: fog.into() }
    }

    /// Asks again until it is there, as the page does.
    pub fn frame_at(&mut self, request: Value) -> Frame {
        eventually(|| Some(self.frame(request.clone())).filter(|frame| frame.head["played"] == request["played"]))
    }
}

impl Frame {
    pub fn sprites(&self) -> &[([u16; 4], [u8; 4])] {
        &self.records[..self.head["sprites"].as_u64().unwrap() as usize]
    }

    pub fn effects(&self) -> &[([u16; 4], [u8; 4])] {
        &self.records[self.sprites().len()..]
    }
}
