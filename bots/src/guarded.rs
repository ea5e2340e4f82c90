//! A time limit on a bot's answers.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel},
    thread,
    time::Duration,
};

use phalanx_engine::Outcome;

use super::{Bot, Orders, View, pilot::describe_panic};

/// The first call includes the bot's start, and may take this many times the limit.
const START_FACTOR: u32 = 5;

enum Call {
    Act(Box<View>),
    Finish(Option<Outcome>),
    /// The bytes come back on a channel of their own.
    Save(Sender<Vec<u8>>),
    Load(Vec<u8>),
}

/// Runs a bot on a thread of its own, so that one that overruns its time limit, or never returns, only forfeits.
///
/// No thread can be stopped from outside. One that never returns is left behind until the process ends.
pub struct Guarded {
    calls: Sender<Call>,
    answers: Receiver<Orders>,
    limit: Duration,
    has_started: bool,
    /// Why it failed to save. It forfeits for that at its next turn.
    failure: Option<String>,
}

impl Guarded {
    /// Makes the bot on its thread, so a panic or a hang in `make` is a forfeit too.
    pub fn new<B: Bot>(limit: Duration, make: impl FnOnce() -> B + Send + 'static) -> Self {
        let ((calls, called), (answer, answers)) = (channel(), channel());
        let give_up = {
            let answer = answer.clone();
            move |reason: String| drop(answer.send(Orders { forfeit: Some(reason), ..Orders::default() }))
        };
        let on_panic = give_up.clone();
        let serve = move || {
            if let Err(panic) = catch_unwind(AssertUnwindSafe(|| answer_calls(make(), &called, &answer))) {
                on_panic(describe_panic(&*panic));
            }
        };
        if let Err(error) = thread::Builder::new().name("bot".into()).stack_size(16 << 20).spawn(serve) {
            give_up(format!("its thread could not start: {error}"));
        }
        Self { calls, answers, limit, has_started: false, failure: None }
    }

    fn call(&mut self, call: Call) -> Result<Orders, String> {
        self.failure.clone().map_or(Ok(()), Err)?;
        let factor = if std::mem::replace(&mut self.has_started, true) { 1 } else { START_FACTOR };
        let limit = self.limit.saturating_mul(factor);
        // If the thread has ended, its last answer says why.
        drop(self.calls.send(call));
        self.answers.recv_timeout(limit).map_err(|error| match error {
            RecvTimeoutError::Timeout => format!("it took longer than its time limit of {} ms", limit.as_millis()),
            RecvTimeoutError::Disconnected => "its thread has ended".into(),
        })
    }
}

fn answer_calls(mut bot: impl Bot, calls: &Receiver<Call>, answers: &Sender<Orders>) {
    for call in calls {
        let mut orders = Orders::default();
        match call {
            Call::Act(view) => bot.act(&view, &mut orders),
            Call::Finish(outcome) => bot.finish(outcome),
            Call::Save(reply) => drop(reply.send(bot.save())),
            Call::Load(saved) => orders.forfeit = bot.load(&saved).err(),
        }
        drop(answers.send(orders));
    }
}

impl Bot for Guarded {
    fn act(&mut self, view: &View, orders: &mut Orders) {
        match self.call(Call::Act(Box::new(view.clone()))) {
            Ok(answer) => *orders = answer,
            Err(reason) => orders.forfeit(reason),
        }
    }

    fn finish(&mut self, outcome: Option<Outcome>) {
        drop(self.call(Call::Finish(outcome)));
    }

    fn save(&mut self) -> Vec<u8> {
        let (reply, saved) = channel();
        self.failure = self.call(Call::Save(reply)).map_or_else(Some, |answer| answer.forfeit);
        saved.try_recv().unwrap_or_default()
    }

    fn load(&mut self, saved: &[u8]) -> Result<(), String> {
        self.call(Call::Load(saved.into()))?.forfeit.map_or(Ok(()), Err)
    }
}
