//! Figures that a reader keeps for its caller's metrics.

use std::time::Duration;

use parking_lot::Mutex;

/// The window of Fluss's own histogram of reply sizes.
const MAX_REPLY_SIZES: usize = 1024;

/// What happened since the figures were last taken.
#[derive(Clone, Debug, Default)]
pub struct Activity {
    pub fetch_requests: u64,
    pub fetched_bytes: u64,
    pub last_fetch_latency: Duration,
    pub remote_requests: u64,
    pub remote_bytes: u64,
    pub remote_failures: u64,
    /// The sizes of the first fetch replies.
    pub reply_sizes: Vec<usize>,
}

#[derive(Default)]
pub struct Stats(Mutex<Activity>);

impl Stats {
    pub fn record_fetch(&self, bytes: usize, latency: Duration) {
        let mut activity = self.0.lock();
        activity.fetch_requests += 1;
        activity.fetched_bytes += bytes as u64;
        activity.last_fetch_latency = latency;
        if activity.reply_sizes.len() < MAX_REPLY_SIZES {
            activity.reply_sizes.push(bytes);
        }
    }

    pub fn record_remote_request(&self) {
        self.0.lock().remote_requests += 1;
    }

    pub fn record_remote_bytes(&self, bytes: usize) {
        self.0.lock().remote_bytes += bytes as u64;
    }

    pub fn record_remote_failure(&self) {
        self.0.lock().remote_failures += 1;
    }

    pub fn take(&self) -> Activity {
        std::mem::take(&mut self.0.lock())
    }
}
