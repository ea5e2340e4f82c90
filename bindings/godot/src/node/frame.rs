//! What the node does in each frame, and how its signals and errors go out.

use godot::{global::Error, prelude::*};
use phalanx::net::Phase;

use super::PhalanxMatch;
use crate::{
    failure::{Failure, Result},
    running::Running,
};

#[godot_api(secondary)]
impl PhalanxMatch {
    /// The tree calls it before any node's `_process`, and also while it is paused: the other players would drop one whose pause
    /// menu stopped the match.
    #[func(gd_self)]
    fn _run_frame(mut this: Gd<Self>) {
        this.bind_mut().run_frame();
        // The node is not borrowed while a handler runs, since that may free it.
        while this.is_instance_valid() {
            let Some((name, arguments)) = this.bind_mut().next_signal() else { return };
            this.clone().upcast::<Object>().emit_signal(name, &arguments);
            if this.is_instance_valid() {
                this.bind_mut().emitting = None;
            }
        }
    }
}

impl PhalanxMatch {
    /// Starts or stops the calls of `_run_frame`.
    pub(super) fn follow_tree(&mut self, is_inside: bool) {
        let (mut tree, call) = (self.base().get_tree(), self.base().callable("_run_frame"));
        if is_inside {
            tree.connect("process_frame", &call);
        } else {
            tree.disconnect("process_frame", &call);
        }
    }

    fn run_frame(&mut self) {
        self.poll_look_up();
        if self.running.as_ref().is_some_and(|running| !running.has_result) {
            let (is_tree_paused, profile) = (self.base().get_tree().is_paused(), self.profile());
            self.step(|running| running.update(is_tree_paused, &profile));
        }
    }

    /// Does something that may run turns, and queues the signals that follow. `run` returns whether the view has changed.
    /// An error ends the match.
    pub(super) fn step(&mut self, run: impl FnOnce(&mut Running) -> Result<bool>) {
        let is_heard = self.base().has_connections("event_happened");
        let Some(running) = self.running.as_mut().filter(|running| !running.has_result) else { return };
        let (turn, stepped) = (running.turn(), run(running));
        if !matches!(stepped, Ok(false)) {
            let kinds = Vec::from_iter(self.event_kinds.as_slice().iter().map(ToString::to_string));
            let is_wanted = |kind: &str| is_heard && (kinds.is_empty() || kinds.iter().any(|it| it == kind));
            running.tell_of_view(&mut self.signals, is_wanted);
        }
        if running.turn() != turn {
            self.signals.push("turn_shown", vslice![running.turn()]);
        }
        let mut failures = running.tell_of_news(&mut self.signals);
        let is_over = stepped.is_err() || running.is_over();
        let result = is_over.then(|| running.conclude(stepped.err(), &mut self.signals)).map(|(result, causes)| {
            failures.extend(causes);
            result
        });
        for failure in failures {
            self.note_failure(failure);
        }
        self.update_state();
        if let Some(result) = result {
            self.signals.push("finished", vslice![result]);
        }
    }

    pub(super) fn update_state(&mut self) {
        let state = match &self.running {
            None if self.look_up.is_some() => Self::STATE_CONNECTING,
            None => Self::STATE_IDLE,
            Some(running) if running.has_result => Self::STATE_OVER,
            Some(running) => match running.phase() {
                Phase::Connecting => Self::STATE_CONNECTING,
                Phase::Lobby => Self::STATE_LOBBY,
                Phase::Loading | Phase::CatchingUp => Self::STATE_LOADING,
                // One who returns watches for a moment, and cannot give orders yet.
                Phase::Watching if running.is_returning() => Self::STATE_LOADING,
                Phase::Playing | Phase::Watching => Self::STATE_PLAYING,
                _ => Self::STATE_CLOSING,
            },
        };
        self.set_state(state);
    }

    pub(super) fn set_state(&mut self, state: i64) {
        if std::mem::replace(&mut self.state, state) != state {
            self.signals.push("state_changed", vslice![state]);
        }
    }

    /// A handler's own calls queue their signals behind the others, so the order holds and nothing recurses.
    fn next_signal(&mut self) -> Option<(&'static str, Vec<Variant>)> {
        let next = self.emitting.is_none().then(|| self.signals.0.pop_front())??;
        self.emitting = Some(next.0);
        Some(next)
    }

    pub(super) fn emit_signals(&mut self) {
        while let Some((name, arguments)) = self.next_signal() {
            self.base_mut().emit_signal(name, &arguments);
            self.emitting = None;
        }
    }

    pub(super) fn note_failure(&mut self, failure: Failure) -> Error {
        self.error_message = GString::from(&failure.message);
        if !self.base().has_connections("failed") {
            godot_error!("Phalanx: {}", failure.message);
        } else if self.emitting != Some("failed") {
            // A handler of `failed` that fails itself would otherwise never end.
            self.signals.push("failed", vslice![self.error_message]);
        }
        failure.code
    }

    /// Runs a method's body, reports its failure, and emits the signals that it has queued.
    pub(super) fn attempt(&mut self, body: impl FnOnce(&mut Self) -> Result<()>) -> Error {
        let code = body(self).map_or_else(|failure| self.note_failure(failure), |()| Error::OK);
        self.emit_signals();
        code
    }

    /// Likewise for a method that returns a value, which is the default after a failure.
    pub(super) fn answer<T: Default>(&mut self, body: impl FnOnce(&mut Self) -> Result<T>) -> T {
        let mut value = T::default();
        self.attempt(|node| body(node).map(|answer| value = answer));
        value
    }

    pub(super) fn running(&mut self) -> Result<&mut Running> {
        let missing = || Failure { code: Error::ERR_UNCONFIGURED, message: "there is no match".into() };
        self.running.as_mut().ok_or_else(missing)
    }
}
