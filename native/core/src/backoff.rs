//! Pauses between the attempts of a failing call.

use std::time::Duration;

use tokio::time::Instant;

const FIRST_PAUSE: Duration = Duration::from_millis(25);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

/// One run of failures.
#[derive(Default)]
pub struct Backoff {
    first_failure: Option<Instant>,
    failures: u32,
}

impl Backoff {
    pub fn failures(&self) -> u32 {
        self.failures
    }

    pub fn failing_for(&self) -> Duration {
        self.first_failure.map_or(Duration::ZERO, |it| it.elapsed())
    }

    /// Counts a failure and waits, twice as long each time.
    pub async fn pause(&mut self) {
        self.first_failure.get_or_insert_with(Instant::now);
        let pause = FIRST_PAUSE.saturating_mul(2u32.saturating_pow(self.failures));
        self.failures = self.failures.saturating_add(1);
        tokio::time::sleep(pause.min(LONGEST_PAUSE)).await;
    }
}
