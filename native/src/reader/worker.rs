//! The one thread on which a reader fetches and decodes.

use std::sync::atomic::{AtomicUsize, Ordering};

use tokio::runtime::{Builder, Handle};
use tokio::sync::oneshot;

use crate::error::{Error, Result};

/// Parsing and decoding recurse once for each level of a type. Untouched stack costs no memory.
pub const DEEP_STACK_BYTES: usize = 16 << 20;

static LIVE: AtomicUsize = AtomicUsize::new(0);

/// The readers of this process whose thread has not yet ended.
pub fn live_readers() -> usize {
    LIVE.load(Ordering::Acquire)
}

/// Dropping it returns at once, and makes the thread cancel all tasks and end.
pub(super) struct Worker {
    pub runtime: Handle,
    _running: oneshot::Sender<()>,
}

impl Worker {
    pub fn start() -> Result<Self> {
        let failed = |error| Error::internal(format!("cannot start the reader's thread: {error}"));
        let runtime = Builder::new_current_thread()
            .enable_all()
            .thread_name("fluss-native-io")
            .build()
            .map_err(failed)?;
        let (running, stopped) = oneshot::channel();
        let worker = Self {
            runtime: runtime.handle().clone(),
            _running: running,
        };
        let alive = Alive::new();
        std::thread::Builder::new()
            .name("fluss-native".into())
            .stack_size(DEEP_STACK_BYTES)
            .spawn(move || {
                _ = runtime.block_on(stopped);
                // A name look-up cannot be cancelled, so it is left to end by itself.
                runtime.shutdown_background();
                drop(alive);
            })
            .map_err(failed)?;
        Ok(worker)
    }
}

/// Runs `work` on a thread of its own, so that the caller needs no tokio. Dropping this cancels it.
pub(crate) async fn run_apart<T: Send + 'static>(
    work: impl Future<Output = Result<T>> + Send + 'static,
) -> Result<T> {
    let worker = Worker::start()?;
    let ended = worker.runtime.spawn(work).await;
    ended.unwrap_or_else(|failure| Err(Error::internal(failure)))
}

struct Alive;

impl Alive {
    fn new() -> Self {
        LIVE.fetch_add(1, Ordering::AcqRel);
        Self
    }
}

impl Drop for Alive {
    fn drop(&mut self) {
        LIVE.fetch_sub(1, Ordering::AcqRel);
    }
}
