//! A reader: splits go in, and events come out of one queue. No call blocks but [`Reader::wait`].

mod events;
#[cfg(test)]
pub(crate) mod faulty_server;
mod output;
mod scan;
mod sink;
#[cfg(test)]
mod tests;
mod worker;

use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use futures::FutureExt;
use tokio::task::AbortHandle;

use self::events::Queue;
pub use self::events::{Content, Ending, Event, SplitId};
use self::output::Output;
pub(crate) use self::scan::Scan;
use self::sink::Outlet;
pub(crate) use self::sink::Sink;
pub use self::sink::{Columns, Shaper};
use self::worker::Worker;
pub(crate) use self::worker::run_apart;
pub use self::worker::{DEEP_STACK_BYTES, live_readers};
use crate::budget::Budget;
use crate::error::{Error, ErrorKind, Result};
use crate::spec::{ScanSpec, SplitSpec};
use crate::stats::Activity;
use crate::sync::Lock;

/// A longer queue would only let its rows fall out of the processor's cache.
const MAX_QUEUED_BYTES: usize = 4 << 20;

pub struct Reader {
    scan: Arc<Scan>,
    outlet: Arc<Outlet>,
    running: Lock<Option<Running>>,
}

struct Running {
    worker: Worker,
    splits: HashMap<SplitId, AbortHandle>,
}

impl Reader {
    /// Starts a reader without splits. It contacts no server before it has one.
    ///
    /// Half of the scan's memory is for fetched bytes, a quarter for a log's tail, up to an eighth
    /// for batches that wait for the consumer, and the rest for the one that is being decoded.
    pub fn open(spec: ScanSpec, shaper: Box<dyn Shaper>) -> Result<Self> {
        let outlet = Outlet {
            output: Output::new(&spec)?,
            queue: Queue::default(),
            budget: Budget::new((spec.memory / 8).min(MAX_QUEUED_BYTES)),
            max_rows: spec.log.max_poll_records.unwrap_or(usize::MAX).max(1),
            table: spec.table.to_string(),
            shaper: shaper.into(),
        };
        Ok(Self {
            scan: Arc::new(Scan::new(spec)),
            outlet: Arc::new(outlet),
            running: Lock::new(Some(Running {
                worker: Worker::start()?,
                splits: HashMap::new(),
            })),
        })
    }

    /// Starts reading a split, under an `id` that this reader has not seen before.
    pub fn add_split(&self, id: SplitId, split: SplitSpec) -> Result<()> {
        let mut running = self.running.lock();
        let running = (running.as_mut())
            .ok_or_else(|| Error::new(ErrorKind::InvalidArgument, "the reader is closed"))?;
        let scan = self.scan.clone();
        let sink = Sink {
            split: id,
            outlet: self.outlet.clone(),
        };
        let task = running.worker.runtime.spawn(async move {
            let ending = AssertUnwindSafe(scan.read(&split, &sink))
                .catch_unwind()
                .await;
            let ending = ending.unwrap_or_else(|panic| Err(Error::from_panic(&*panic)));
            sink.push(Content::End(ending.map_err(|error| sink.in_table(error))));
        });
        running.splits.insert(id, task.abort_handle());
        Ok(())
    }

    /// Cancels a split and discards its events. One that is being made just now may still arrive.
    pub fn remove_split(&self, id: SplitId) {
        if let Some(task) = self.forget(id) {
            task.abort();
        }
        self.outlet.queue.discard(id);
    }

    /// Takes the next event, if there is one.
    pub fn poll(&self) -> Option<Event> {
        let event = self.outlet.queue.pop()?;
        if matches!(event.content, Content::End(_)) {
            self.forget(event.split);
        }
        Some(event)
    }

    /// Like [`Self::poll`], for a task, which is woken when there is an event.
    pub fn poll_next(&self, task: &Context<'_>) -> Poll<Event> {
        self.outlet.queue.waker.register(task.waker());
        self.poll().map_or(Poll::Pending, Poll::Ready)
    }

    /// Blocks until there is an event, the time is up or the reader closes. Says if there is one.
    pub fn wait(&self, timeout: Duration) -> bool {
        self.outlet.queue.wait(timeout)
    }

    /// What has happened since the last call.
    pub fn take_activity(&self) -> Activity {
        self.scan.stats.take()
    }

    /// The bytes that count against the budget now.
    pub fn bytes_held(&self) -> usize {
        self.scan.fetched.held() + self.scan.tails.held() + self.outlet.budget.held()
    }

    /// Cancels everything and wakes all waiters. The reader's thread ends soon after.
    pub fn close(&self) {
        *self.running.lock() = None;
        self.outlet.queue.close();
    }

    fn forget(&self, id: SplitId) -> Option<AbortHandle> {
        self.running.lock().as_mut()?.splits.remove(&id)
    }
}
