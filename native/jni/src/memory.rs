//! The allocator, and when it gives memory back.

use std::time::Duration;

// Valgrind sees only what the system's allocator hands out.
#[cfg(not(test))]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const PAUSE: Duration = Duration::from_millis(100);
const MOST_PAUSES: usize = 50;

/// Frees the allocator's spare pages once the threads of all readers have ended. It does that by
/// itself only while it is in use, so they would stay until the next native job. Does not block.
pub(crate) fn return_to_the_system() {
    let collect = || {
        for _ in 0..MOST_PAUSES {
            std::thread::sleep(PAUSE);
            if fluss_reader::live_readers() == 0 {
                return mimalloc::collect(true);
            }
        }
    };
    // Without this thread the pages stay, which is no reason to fail a job.
    _ = std::thread::Builder::new()
        .name("fluss-native-trim".into())
        .spawn(collect);
}
