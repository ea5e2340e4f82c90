//! The waits that pace turns, which must end within a millisecond or so.
//!
//! On Windows, a wait with a timeout ends on the system's next tick, and the ticks are 15.6 ms apart. Only `thread::sleep`
//! uses a finer timer. So there these waits end one tick early, and short sleeps cover the rest. Asking the system for
//! faster ticks would not do: Windows 11 ignores that while the game's window is hidden.

use std::{
    sync::mpsc::{self, Receiver, Sender},
    thread,
    time::{Duration, Instant},
};

use tokio::sync::{Notify, oneshot};

/// How late the system may end a wait.
const SLACK: Duration = Duration::from_millis(if cfg!(windows) { 17 } else { 0 });
const SHORT_SLEEP: Duration = Duration::from_millis(1);

/// The sender is dropped at that time.
type Alarm = (Instant, oneshot::Sender<()>);

thread_local! {
    /// Leads to a thread that ends when this one does. If it cannot be started, the system's ticks must do.
    static ALARMS: Option<Sender<Alarm>> = {
        let (sender, alarms) = mpsc::channel();
        thread::Builder::new().name("phalanx-timer".into()).spawn(move || serve(&alarms)).ok().map(|_| sender)
    };
}

fn serve(alarms: &Receiver<Alarm>) {
    while let Ok(first) = alarms.recv() {
        let mut waiting = vec![first];
        while let Some(next) = waiting.iter().map(|(time, _)| *time).min() {
            thread::sleep(next.saturating_duration_since(Instant::now()).min(SHORT_SLEEP));
            waiting.extend(alarms.try_iter());
            let now = Instant::now();
            waiting.retain(|(time, waiter)| *time > now && !waiter.is_closed());
        }
    }
}

async fn sleep_until(deadline: Instant, slack: Duration) {
    // Even a time that has passed would make Tokio wait for its next millisecond, and so for a tick.
    if deadline > Instant::now() + slack {
        tokio::time::sleep_until((deadline - slack).into()).await;
    }
    let (waiter, rung) = oneshot::channel();
    if ALARMS.with(|alarms| alarms.as_ref().is_some_and(|alarms| alarms.send((deadline, waiter)).is_ok())) {
        rung.await.ok();
    } else {
        tokio::time::sleep_until(deadline.into()).await;
    }
}

/// Waits for a notification, but not beyond the deadline.
pub(super) async fn notified_by(deadline: Instant, notify: &Notify) {
    if SLACK.is_zero() {
        tokio::time::timeout_at(deadline.into(), notify.notified()).await.ok();
    } else {
        tokio::select! {
            biased;
            () = notify.notified() => {}
            () = sleep_until(deadline, SLACK) => {}
        }
    }
}

/// Blocks for `span`, or until `wait` returns true. That function waits for an event for as long as it is told.
pub(super) fn block(span: Duration, wait: impl FnMut(Duration) -> bool) {
    block_with(SLACK, span, wait);
}

fn block_with(slack: Duration, span: Duration, mut wait: impl FnMut(Duration) -> bool) {
    let began = Instant::now();
    let mut has_happened = wait(span.saturating_sub(slack));
    while !has_happened && let Some(left) = span.checked_sub(began.elapsed()) {
        thread::sleep(left.min(SHORT_SLEEP));
        has_happened = wait(Duration::ZERO);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LONG: Duration = Duration::from_secs(600);

    /// The runtime has no timers, and would panic if it were asked for one.
    #[test]
    fn the_last_stretch_needs_no_timer_of_the_system_and_is_not_held_up_by_a_later_alarm() {
        tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(async {
            let soon = Instant::now() + Duration::from_millis(7);
            tokio::select! {
                biased;
                () = sleep_until(Instant::now() + LONG / 2, LONG) => panic!("the later alarm came first"),
                () = sleep_until(soon, LONG) => assert!(Instant::now() >= soon),
            }
        });
    }

    #[test]
    fn a_blocking_wait_leaves_the_slack_to_short_sleeps_and_still_notices_an_event() {
        let (span, began, mut asked) = (Duration::from_millis(20), Instant::now(), Vec::new());
        block_with(Duration::from_millis(17), span, |time| {
            asked.push(time);
            false
        });
        assert!(began.elapsed() >= span);
        assert!(asked[0] == Duration::from_millis(3) && asked[1..].iter().all(Duration::is_zero), "{asked:?}");

        let mut looks = 0;
        block_with(LONG, LONG, |_| {
            looks += 1;
            looks == 3
        });
        assert_eq!(looks, 3);
    }
}
