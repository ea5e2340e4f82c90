//! Runs slow work away from the server's thread.

use tokio::{
    sync::oneshot,
    task::{JoinError, spawn_blocking},
};

/// Runs `work` on a thread of tokio's blocking pool. It fails if the work panics.
pub async fn run_blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, JoinError> {
    let (sender, receiver) = oneshot::channel();
    // With one boxed type, tokio's task code is compiled once and not for every caller.
    let task: Box<dyn FnOnce() + Send> = Box::new(move || drop(sender.send(work())));
    spawn_blocking(task).await?;
    Ok(receiver.await.expect("a task that has not panicked has sent its result"))
}
