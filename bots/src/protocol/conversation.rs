//! The exchange of lines with a program that plays as a bot.

use std::io::{self, BufRead, BufReader, Read, Write};

use phalanx_engine::{Outcome, math::Fx};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    messages,
    order_line::{OrderLine, TypeName, Whole, explain, position},
};
use crate::{Bot, Orders, View};

const MAX_LINE_BYTES: u64 = 16 << 20;

/// A line from the program: its orders, which end its turn, or a question.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = r#"an object such as {"orders": []}"#)]
struct Reply {
    orders: Option<Vec<OrderLine>>,
    sleep: Option<Whole>,
    ask: Option<String>,
    r#type: Option<TypeName>,
    from: Option<[f64; 2]>,
    to: Option<[f64; 2]>,
    at: Option<[f64; 2]>,
}

/// A bot that is a program which reads JSON Lines from `W` and answers on `R`. It blocks, so run it [guarded](crate::Guarded).
pub struct Conversation<W, R> {
    /// It is closed at the end, which is the program's cue to exit.
    input: Option<W>,
    output: BufReader<R>,
    /// Whether the program has written bytes that wait in its pipe.
    has_unread: fn(&R) -> bool,
    has_started: bool,
}

impl<W: Write, R: Read> Conversation<W, R> {
    /// `has_unread` says whether the program has written bytes that `output` has not given yet.
    pub fn new(input: W, output: R, has_unread: fn(&R) -> bool) -> Self {
        Self { input: Some(input), output: BufReader::new(output), has_unread, has_started: false }
    }

    /// A program that has stopped reading is judged by what it has written, so that no race decides the reason.
    fn say(&mut self, message: &Value) {
        self.input.take_if(|input| input.write_all(format!("{message}\n").as_bytes()).is_err());
    }

    fn listen(&mut self) -> Result<Reply, String> {
        let mut line = String::new();
        while line.trim().is_empty() {
            line.clear();
            match (&mut self.output).take(MAX_LINE_BYTES + "\r\n".len() as u64).read_line(&mut line) {
                Ok(0) => return Err("it exited, or closed its output".into()),
                Ok(_) if line.trim_end_matches(['\r', '\n']).len() as u64 > MAX_LINE_BYTES => {
                    return Err(format!("it wrote a line of over {} MiB", MAX_LINE_BYTES >> 20));
                }
                Ok(_) => {}
                Err(error) => return Err(format!("its output cannot be read: {error}")),
            }
        }
        let line = line.trim_start_matches('\u{feff}').trim();
        serde_json::from_str(line)
            .map_err(|error| format!("it wrote `{line:.80}`, which is no reply: {}", explain(&error)))
    }

    /// Such a line would be taken as the answer to this turn, and every later answer would come a turn late.
    fn has_spare_line(&mut self) -> bool {
        while !self.output.buffer().is_empty() || (self.has_unread)(self.output.get_ref()) {
            match self.output.fill_buf().map(|bytes| (bytes.len(), bytes.trim_ascii().is_empty())) {
                Ok((length @ 1.., true)) => self.output.consume(length),
                Ok((_, is_blank)) => return !is_blank,
                Err(_) => break,
            }
        }
        false
    }

    fn take_turn(&mut self, view: &View, orders: &mut Orders) -> Result<(), String> {
        if !std::mem::replace(&mut self.has_started, true) {
            self.say(&messages::start(&view.briefing));
        } else if self.has_spare_line() {
            return Err("it wrote a line that nobody had asked for: answer each turn exactly once".into());
        }
        self.say(&messages::turn(view));
        let reply = loop {
            match self.listen()? {
                Reply { ask: Some(_), orders: Some(_), .. } => {
                    return Err("it sent `ask` and `orders` in one line".into());
                }
                reply @ Reply { ask: Some(_), .. } => self.say(&answer(view, &reply)?),
                reply => break reply,
            }
        };
        orders.sleep(reply.sleep.map_or(1, |turns| turns.0));
        for line in reply.orders.iter().flatten() {
            match line.command(view.rules()).map_err(|cause| format!("it gave a malformed order: {cause}"))? {
                Some(command) => orders.push(command),
                None => orders.forfeit("it resigned"),
            }
        }
        Ok(())
    }
}

fn answer(view: &View, question: &Reply) -> Result<Value, String> {
    let malformed = |cause: String| format!("it asked a malformed question: {cause}");
    let kind = question.r#type.as_ref().map(|name| name.find(view.rules())).transpose().map_err(malformed)?;
    let topic = question.ask.as_deref().unwrap_or_default().trim().to_ascii_lowercase();
    match (&*topic, question.from.zip(question.to), kind.zip(question.at)) {
        ("route", Some((from, to)), _) => {
            let unit = kind.and_then(|kind| view.rules().get(kind));
            let (medium, radius) = unit.map_or((Default::default(), Fx::HALF), |unit| (unit.medium, unit.radius()));
            Ok(messages::route(&view.route_over(medium, position(from), position(to), radius)))
        }
        ("place", _, Some((kind, at))) => Ok(messages::place(view.can_place(kind, position(at)))),
        ("fog", ..) => Ok(messages::fog(view)),
        _ => {
            Err(malformed("`ask` is \"route\" with `from` and `to`, \"place\" with `type` and `at`, or \"fog\"".into()))
        }
    }
}

impl<W: Write + Send, R: Read + Send> Bot for Conversation<W, R> {
    fn act(&mut self, view: &View, orders: &mut Orders) {
        if let Err(reason) = self.take_turn(view, orders) {
            orders.forfeit(reason);
        }
    }

    fn finish(&mut self, outcome: Option<Outcome>) {
        let winners: Vec<_> = outcome.into_iter().flat_map(Outcome::winners).collect();
        self.say(&json!({"message": "end", "winners": winners}));
        self.input = None;
        // Its output ends when it exits, so this gives it time to save what it has learnt.
        let _ = io::copy(&mut self.output, &mut io::sink());
    }
}
