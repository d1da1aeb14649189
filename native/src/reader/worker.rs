//! The one thread on which a reader fetches and decodes.

use std::sync::atomic::{AtomicUsize, Ordering};

use fluss_core::{Error, ErrorKind, Result};
use tokio::runtime::{Builder, Handle};
use tokio::sync::oneshot;
use tracing::Dispatch;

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
    /// The `tracing` events of its tasks go to `log`.
    pub fn start(log: Dispatch) -> Result<Self> {
        let failed =
            |error| Error::of(ErrorKind::Internal, error).at("cannot start the reader's thread");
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
                _ = tracing::dispatcher::with_default(&log, || runtime.block_on(stopped));
                // A name look-up cannot be cancelled, so it is left to end by itself.
                runtime.shutdown_background();
                drop(alive);
            })
            .map_err(failed)?;
        Ok(worker)
    }
}

/// Runs `work` on a thread of its own, so that the caller needs no tokio. Dropping this cancels it.
pub async fn run_apart<T: Send + 'static>(
    work: impl Future<Output = Result<T>> + Send + 'static,
) -> Result<T> {
    let worker = Worker::start(callers_log())?;
    worker.runtime.spawn(work).await?
}

/// Where the `tracing` events of the calling thread go.
pub(super) fn callers_log() -> Dispatch {
    tracing::dispatcher::get_default(Dispatch::clone)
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
