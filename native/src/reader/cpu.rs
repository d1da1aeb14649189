//! The CPU time of a reader's thread.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

/// macOS has no clock for another thread, so the reader's own tasks note the time as they run.
#[derive(Default)]
pub(super) struct CpuTime {
    nanos: AtomicU64,
}

impl CpuTime {
    /// Runs `work`, and whenever that pauses or ends, notes all the time that its thread has taken.
    pub async fn noted_during<T>(&self, work: impl Future<Output = T>) -> T {
        let mut work = pin!(work);
        poll_fn(|task| {
            let polled = work.as_mut().poll(task);
            self.nanos
                .fetch_max(nanos_of_this_thread(), Ordering::Relaxed);
            polled
        })
        .await
    }

    pub fn get(&self) -> Duration {
        Duration::from_nanos(self.nanos.load(Ordering::Relaxed))
    }
}

fn nanos_of_this_thread() -> u64 {
    let mut time = libc::timespec {
        tv_sec: 0,
        tv_nsec: 0,
    };
    // SAFETY: the call only writes to `time`, which outlives it.
    unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &raw mut time) };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

#[cfg(test)]
mod tests {
    use futures::executor::block_on;

    use super::*;

    #[test]
    fn work_counts_and_waiting_does_not() {
        let (cpu, long) = (CpuTime::default(), Duration::from_millis(200));
        block_on(cpu.noted_during(async { std::thread::sleep(long) }));
        assert!(cpu.get() < long);

        block_on(
            cpu.noted_during(async {
                while u128::from(nanos_of_this_thread()) < long.as_nanos() {}
            }),
        );
        assert!(cpu.get() >= long);
    }
}
