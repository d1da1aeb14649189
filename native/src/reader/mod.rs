//! A reader: splits go in, and events come out of one queue. No call blocks but [`Reader::wait`].

mod cpu;
mod delivery;
mod events;
mod hand_over;
mod logging;
mod worker;

use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, OnceLock};
use std::task::{Context, Poll};
use std::time::Duration;

use fluss_core::{Activity, BatchEncoder, Budget, Error, Result};
use fluss_expr::PlanEvaluator;
use futures::FutureExt;
use parking_lot::Mutex;
use tokio::task::AbortHandle;

use self::cpu::CpuTime;
use self::delivery::Delivery;
use self::events::Queue;
pub use self::events::{Content, Ending, Event, SplitId};
pub use self::worker::{DEEP_STACK_BYTES, live_readers, run_apart};
use self::worker::{Worker, callers_log};
use crate::lookup::{self, CacheDescriptor, EncoderOf, LookupCache};
use crate::sources::Sources;
use crate::{Client, HostFiles, Scan, Split};

/// A longer queue would only let its rows fall out of the processor's cache.
const MAX_QUEUED_BYTES: usize = 4 << 20;

/// Computing more at a time would gain nothing, for the same reason.
const MAX_OUTPUT_BYTES: usize = 4 << 20;

/// The groups of an aggregate go out as one batch, which this keeps to a sane size.
const MAX_GROUP_BYTES: usize = 64 << 20;

pub struct Reader {
    shared: Arc<Shared>,
    running: Mutex<Option<Running>>,
    cache: OnceLock<Arc<LookupCache>>,
}

/// What the tasks of the splits work with.
struct Shared {
    sources: Arc<Sources>,
    delivery: Delivery,
    cpu: CpuTime,
}

struct Running {
    worker: Worker,
    splits: HashMap<SplitId, AbortHandle>,
}

impl Reader {
    /// Starts a reader without splits. It contacts no server before it has one.
    ///
    /// Half of the scan's memory is for fetched bytes, a quarter for a log's tail, up to an eighth
    /// for batches that wait for the consumer, up to a sixteenth for what the plan computes, and the
    /// rest for the batch that is being decoded. The groups of an aggregate take up to an eighth, as
    /// little then waits for the consumer.
    ///
    /// The `host` is asked for the files of stores that the reader has no client for.
    pub fn open(
        client: Arc<Client>,
        scan: Scan,
        encoder: Box<dyn BatchEncoder>,
        host: Option<Arc<HostFiles>>,
    ) -> Result<Self> {
        let (options, queue) = (&scan.options, Arc::<Queue>::default());
        let log = match options.log_level {
            Some(level) => logging::into_queue(queue.clone(), level),
            None => callers_log(),
        };
        let delivery = Delivery {
            plan: PlanEvaluator::new(scan.plan.clone())?,
            encoder,
            watermark_interval: options.watermark_interval_ms,
            max_rows: options.log.max_poll_records.unwrap_or(usize::MAX).max(1),
            budget: Budget::new((options.memory / 8).min(MAX_QUEUED_BYTES)),
            group_budget: Budget::new((options.memory / 8).min(MAX_GROUP_BYTES)),
            output_budget: Budget::new((options.memory / 16).min(MAX_OUTPUT_BYTES)),
            encoding: Default::default(),
            queue,
        };
        Ok(Self {
            shared: Arc::new(Shared {
                sources: Arc::new(Sources::new(client, scan, host)),
                delivery,
                cpu: CpuTime::default(),
            }),
            running: Mutex::new(Some(Running {
                worker: Worker::start(log)?,
                splits: HashMap::new(),
            })),
            cache: OnceLock::new(),
        })
    }

    /// Starts reading a split, under an `id` that this reader has not seen before.
    pub fn add_split(&self, id: SplitId, split: Split) -> Result<()> {
        let mut running = self.running.lock();
        let running = (running.as_mut()).ok_or_else(|| Error::invalid("the reader is closed"))?;
        let shared = self.shared.clone();
        let task = running.worker.runtime.spawn(async move {
            let content = Content::End(shared.cpu.noted_during(shared.read(id, &split)).await);
            shared.delivery.queue.push(Event::without_rows(id, content));
        });
        running.splits.insert(id, task.abort_handle());
        Ok(())
    }

    /// Makes the reader keep its table in memory until it is closed. If it has to give that up, it
    /// says why by handing over the split `id`.
    pub fn start_cache(
        &self,
        id: SplitId,
        descriptor: CacheDescriptor,
        encoder_of: EncoderOf,
    ) -> Result<()> {
        let running = self.running.lock();
        let running = (running.as_ref()).ok_or_else(|| Error::invalid("the reader is closed"))?;
        let (sources, queue) = (&self.shared.sources, self.shared.delivery.queue.clone());
        let timeout = sources.client.options().request_timeout;
        let cache = Arc::new(LookupCache::new(
            descriptor,
            &sources.scan.plan.read,
            encoder_of,
            timeout,
        )?);
        (self.cache.set(cache.clone())).map_err(|_| Error::invalid("the reader has a cache"))?;
        let following = AssertUnwindSafe(lookup::follow(sources.clone(), cache)).catch_unwind();
        running.worker.runtime.spawn(async move {
            let Err(reason) = (following.await).unwrap_or_else(|it| Err(Error::from_panic(&*it)));
            queue.push(Event::without_rows(
                id,
                Content::End(Ok(Ending::HandOver(reason))),
            ));
        });
        Ok(())
    }

    pub fn cache(&self) -> Result<&LookupCache> {
        let cache = self.cache.get().map(Arc::as_ref);
        cache.ok_or_else(|| Error::invalid("the reader has no cache"))
    }

    /// Cancels a split and discards its events. One that is being made just now may still arrive.
    pub fn remove_split(&self, id: SplitId) {
        if let Some(task) = self.forget(id) {
            task.abort();
        }
        self.shared.delivery.queue.discard(id);
    }

    /// Takes the next event, if there is one.
    pub fn poll(&self) -> Option<Event> {
        let event = self.shared.delivery.queue.pop()?;
        if matches!(event.content, Content::End(_)) {
            self.forget(event.split);
        }
        Some(event)
    }

    /// Like [`Self::poll`], for a task, which is woken when there is an event.
    pub fn poll_next(&self, task: &Context<'_>) -> Poll<Event> {
        self.shared.delivery.queue.waker.register(task.waker());
        self.poll().map_or(Poll::Pending, Poll::Ready)
    }

    /// Blocks until there is an event, the time is up or the reader closes. Says if there is one.
    pub fn wait(&self, timeout: Duration) -> bool {
        self.shared.delivery.queue.wait(timeout)
    }

    /// Where it asks for the files that it cannot read itself, if it was given a host.
    pub fn host_files(&self) -> Option<Arc<HostFiles>> {
        self.shared.sources.host.clone()
    }

    /// What has happened since the last call.
    pub fn take_activity(&self) -> Activity {
        self.shared.sources.stats().take()
    }

    /// The CPU time that its thread had taken when it last worked on a split.
    pub fn cpu_time(&self) -> Duration {
        self.shared.cpu.get()
    }

    /// The bytes that count against the budget now.
    pub fn bytes_held(&self) -> usize {
        self.shared.sources.bytes_held() + self.shared.delivery.bytes_held()
    }

    /// Cancels everything and wakes all waiters. The reader's thread ends soon after.
    pub fn close(&self) {
        *self.running.lock() = None;
        self.shared.delivery.queue.close();
        self.host_files().inspect(|it| it.close());
    }

    fn forget(&self, id: SplitId) -> Option<AbortHandle> {
        self.running.lock().as_mut()?.splits.remove(&id)
    }
}

impl Shared {
    async fn read(&self, id: SplitId, split: &Split) -> Result<Ending> {
        let (table, mut has_delivered) = (&self.sources.scan.table, false);
        tracing::debug!("Starting on table {table}, {split}");
        let queue = self.delivery.queue.clone();
        let on_lag = move |lag| queue.push(Event::without_rows(id, Content::Lag(lag)));
        let batches = self.sources.open(split, Box::new(on_lag));
        let delivered = self.delivery.deliver(id, batches, &mut has_delivered);
        let error = match AssertUnwindSafe(delivered).catch_unwind().await {
            Ok(Ok(())) => {
                tracing::debug!("Finished with table {table}, {split}");
                return Ok(Ending::Finished);
            }
            Ok(Err(error)) => error,
            Err(panic) => Error::from_panic(&*panic),
        };
        let ending = hand_over::ending(split, has_delivered, error);
        ending.map_err(|error| error.at(format_args!("table {table}")))
    }
}
