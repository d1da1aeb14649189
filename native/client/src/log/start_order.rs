//! Lets splits that start together deliver their first rows in the order in which they started.
//!
//! Stock gets a small backlog of all its buckets in one reply, so its rows usually come in the same
//! order. Ours come from requests that race each other. This is no guarantee: a split that has
//! waited too long, or whose reader is short of memory, goes ahead.

use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::oneshot;
use tokio::time::{Instant, timeout_at};

/// A server that does not answer holds up the others for no longer than this.
const LONGEST_WAIT: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct StartOrder(Mutex<Option<oneshot::Receiver<()>>>);

/// Dropping it lets the next split go on.
pub struct Turn {
    earlier: Option<oneshot::Receiver<()>>,
    deadline: Instant,
    _taken: oneshot::Sender<()>,
}

impl StartOrder {
    pub fn join(&self) -> Turn {
        let (taken, ended) = oneshot::channel();
        Turn {
            earlier: self.0.lock().replace(ended),
            deadline: Instant::now() + LONGEST_WAIT,
            _taken: taken,
        }
    }
}

impl Turn {
    pub async fn take(mut self) {
        if let Some(earlier) = self.earlier.take() {
            _ = timeout_at(self.deadline, earlier).await;
        }
    }
}
