//! Follows one bucket through its leaders, and through failures that pass.

use std::sync::{Arc, Weak};
use std::time::Duration;

use bytes::Bytes;
use fluss_core::{Backoff, Error, ErrorKind, Result};
use fluss_formats::log::{Records, Span};
use parking_lot::Mutex;
use tokio::time::Instant;

use super::request::FetchCall;
use super::server_fetches::ServerFetches;
use super::start_order::{StartOrder, Turn};
use super::{Lag, LagListener, LogRange};
use crate::options::{BucketCount, ShortLog};
use crate::rpc::Server;
use crate::rpc::codes::{
    self, INVALID_BUCKET_ROUTING, LOG_OFFSET_OUT_OF_RANGE, PARTITION_NOT_EXISTS,
    UNKNOWN_SERVER_ERROR,
};
use crate::rpc::messages::{BucketFetch, BucketRecords, RemoteLog, WhichOffset};
use crate::table::{DropEvidence, Leader, Projection, Route, Routes, Verdict};

/// After this long, the knowledge that a bucket has caught up is too old to act on.
const CAUGHT_UP_LASTS: Duration = Duration::from_millis(100);
/// Failures before the first warning, and between two warnings: about two and then thirty seconds.
const FIRST_WARNING: u32 = 6;
const WARNING_INTERVAL: u32 = 15;
/// For a moment after it has deleted a local segment, a server can deny offsets that are in remote
/// storage. So many repeats take 775 ms.
const OUT_OF_RANGE_REPEATS: u32 = 5;

pub(super) enum Fetched {
    Local(Records),
    /// The offset is in remote storage.
    Remote {
        log: RemoteLog,
        high_watermark: i64,
    },
}

/// What the fetchers of one reader share.
pub(super) struct Shared {
    pub projection: Arc<Projection>,
    routes: Routes,
    call: Arc<FetchCall>,
    start_order: StartOrder,
    fetches: Mutex<Vec<Weak<ServerFetches>>>,
}

impl Shared {
    pub fn new(projection: Arc<Projection>, call: FetchCall) -> Self {
        Self {
            projection,
            routes: Routes::default(),
            call: Arc::new(call),
            start_order: StartOrder::default(),
            fetches: Mutex::default(),
        }
    }

    fn fetches_from(&self, server: &Arc<Server>) -> Arc<ServerFetches> {
        let mut all = self.fetches.lock();
        all.retain(|fetches| fetches.strong_count() > 0);
        let mut open = all.iter().filter_map(Weak::upgrade);
        if let Some(fetches) = open.find(|it| it.server.address == server.address) {
            return fetches;
        }
        let fetches = Arc::new(ServerFetches::open(server.clone(), self.call.clone()));
        all.push(Arc::downgrade(&fetches));
        fetches
    }
}

pub(super) struct Fetcher {
    shared: Arc<Shared>,
    pub range: LogRange,
    route: Arc<Route>,
    /// Keeps the current leader's long poll alive.
    fetches: Option<Arc<ServerFetches>>,
    /// The next offset to fetch. Negative until the earliest offset is known.
    pub offset: i64,
    /// The offset at which an empty log was found to start. No batch leads the consumer there.
    found_start: Option<i64>,
    lag: Lag,
    on_lag: Option<LagListener>,
    caught_up_at: Option<Instant>,
    failed_at: Option<Instant>,
    /// The bucket's place in the start order, until its first attempt has ended.
    turn: Option<Turn>,
}

impl Fetcher {
    /// Takes its place in the reader's start order at once.
    pub fn new(shared: Arc<Shared>, range: LogRange, on_lag: Option<LagListener>) -> Self {
        Self {
            route: shared.routes.of(range.bucket.partition_id),
            turn: Some(shared.start_order.join()),
            shared,
            range,
            fetches: None,
            offset: range.start,
            found_start: None,
            lag: Lag::Behind,
            on_lag,
            caught_up_at: None,
            failed_at: None,
        }
    }

    /// Waits for the next part of the log, and gives `None` at the end of the range. Like stock, by
    /// default it retries for as long as an outage lasts.
    pub async fn next(&mut self) -> Result<Option<Fetched>> {
        let mut backoff = Backoff::default();
        let mut unexplained_since = None;
        let table = self.shared.projection.table.clone();
        let options = &table.cluster.options;
        let mut evidence = DropEvidence::default();
        let is_out_of_time = |backoff: &Backoff| {
            options
                .retry_for
                .is_some_and(|it| backoff.failing_for() >= it)
        };
        loop {
            if self
                .range
                .stop
                .is_some_and(|stop| self.offset.max(0) >= stop)
            {
                return Ok(None);
            }
            let attempted = self.attempt().await;
            if let Some(turn) = self.turn.take()
                && self.shared.call.has_room_to_spare()
            {
                turn.take().await;
            }
            let error = match attempted {
                Ok(Some(fetched)) => return Ok(Some(fetched)),
                Ok(None) => {
                    (backoff, unexplained_since) = Default::default();
                    evidence = DropEvidence::default();
                    continue;
                }
                Err(error) => error,
            };
            if error.server_code() == Some(PARTITION_NOT_EXISTS) {
                let partition = self.range.bucket.partition_id;
                match evidence.add_sighting(&table, partition).await? {
                    Verdict::Dropped => {
                        let problem = "the partition was dropped";
                        let dropped = Error::new(ErrorKind::PartitionDropped, problem);
                        return Err(dropped.caused_by(error));
                    }
                    Verdict::Exists if is_out_of_time(&backoff) => return Err(error),
                    Verdict::Exists | Verdict::Undecided => {}
                }
            } else if let Some(code @ (UNKNOWN_SERVER_ERROR | INVALID_BUCKET_ROUTING)) =
                error.server_code()
            {
                let since = unexplained_since.get_or_insert_with(Instant::now);
                if code == INVALID_BUCKET_ROUTING
                    && let BucketCount::Omitted { refusal } = &options.bucket_count
                {
                    return Err(Error::new(ErrorKind::Server, refusal));
                } else if since.elapsed() >= options.request_timeout {
                    return Err(error);
                }
            } else if error.server_code() == Some(LOG_OFFSET_OUT_OF_RANGE) {
                if backoff.failures() >= OUT_OF_RANGE_REPEATS {
                    return Err(error);
                }
            } else if !error.is_retryable() || is_out_of_time(&backoff) {
                return Err(error);
            }
            if backoff.failures() % WARNING_INTERVAL == FIRST_WARNING {
                let (path, error) = (&table.path, self.range.locate(error, self.offset));
                tracing::warn!(
                    "Retrying a native read: table {}.{}: {error}",
                    path.database,
                    path.table
                );
            }
            (self.caught_up_at, self.failed_at) = (None, Some(Instant::now()));
            backoff.pause().await;
        }
    }

    /// Returns `None` if the reply moved nothing forward, and the next attempt should.
    async fn attempt(&mut self) -> Result<Option<Fetched>> {
        let bucket = self.range.bucket;
        let leader = self
            .route
            .leader(&self.shared.projection.table, bucket.id, self.failed_at)
            .await?;
        let fetches = self.shared.fetches_from(&leader.server);
        self.fetches = Some(fetches.clone());
        let fetch = BucketFetch {
            partition_id: bucket.partition_id,
            bucket: bucket.id,
            offset: self.offset,
            max_bytes: self.shared.call.options.fetch_max_bytes_for_bucket,
            routing_bucket_count: leader.routing_bucket_count,
        };
        let alone = self
            .caught_up_at
            .is_none_or(|at| at.elapsed() > CAUGHT_UP_LASTS);
        let reply = if alone {
            fetches.fetch_alone(fetch).await
        } else {
            let has_given_nothing = self.found_start == Some(self.offset);
            let next_offset = if has_given_nothing {
                self.range.start
            } else {
                self.offset
            };
            self.report(Lag::CaughtUp { next_offset });
            fetches.await_news(fetch).await
        };
        // A partition that was dropped gets no more rows, so nobody should wait for it.
        if !matches!(&reply, Ok(it) if it.error_code == Some(PARTITION_NOT_EXISTS)) {
            self.report(Lag::Behind);
        }
        let mut reply = reply?;
        codes::check(reply.error_code, reply.error_message.as_deref())?;
        let end_of_log = reply.high_watermark.unwrap_or(0);
        if let Some(log) = reply.remote.take() {
            self.caught_up_at = None;
            // The log starts in mid-segment, at an offset that the reply does not name.
            if self.offset < 0 && log.first_position.is_some_and(|it| it > 0) {
                self.offset = self.earliest_offset(&leader).await?;
                return Ok(None);
            }
            return Ok(Some(Fetched::Remote {
                log,
                high_watermark: end_of_log,
            }));
        }
        let cut_short = reply.records.as_ref().is_some_and(|it| !it.is_empty());
        let records = self.accept(reply)?;
        if records.is_none() && alone && self.offset < end_of_log {
            if self.offset >= 0 {
                return Err(withheld(cut_short, end_of_log));
            }
            self.offset = match end_of_log {
                0 => 0,
                _ => self.earliest_offset(&leader).await?,
            };
            self.found_start = Some(self.offset);
        }
        let must_be_there = self.shared.call.options.short_log == ShortLog::Fail;
        let overdue_stop = self
            .range
            .stop
            .filter(|it| must_be_there && *it > end_of_log);
        if let (Some(stop), None) = (overdue_stop, &records) {
            return Err(ends_early(end_of_log, stop));
        }
        self.caught_up_at =
            (self.offset >= end_of_log && overdue_stop.is_none()).then(Instant::now);
        Ok(records.map(Fetched::Local))
    }

    fn report(&mut self, lag: Lag) {
        if std::mem::replace(&mut self.lag, lag) != lag
            && let Some(on_lag) = &self.on_lag
        {
            on_lag(lag);
        }
    }

    /// Moves the offset past the reply's whole batches, and drops a last one that is cut short.
    fn accept(&mut self, reply: BucketRecords) -> Result<Option<Records>> {
        let mut bytes: Bytes = reply.records.unwrap_or_default();
        let span = Span::of(&bytes)?;
        // The offsets that the server's filter skipped follow all batches of the reply. So we may
        // move past them only if no batch was cut short.
        let filtered_end = reply
            .filtered_end_offset
            .filter(|_| span.size == bytes.len());
        let end = span.next_offset.max(filtered_end);
        let Some(end) = end.filter(|end| *end > self.offset.max(0)) else {
            return Ok(None);
        };
        bytes.truncate(span.size);
        let start = std::mem::replace(&mut self.offset, end);
        Ok(Some(Records {
            bytes,
            offsets: start..end.min(self.range.stop.unwrap_or(end)),
            projection: self.shared.call.projection.clone(),
            high_watermark: reply.high_watermark.unwrap_or(end),
            origin: None,
        }))
    }

    async fn earliest_offset(&self, leader: &Leader) -> Result<i64> {
        let bucket = self.range.bucket;
        let ids = [bucket.id];
        let offsets = leader.offsets(
            bucket.table_id,
            bucket.partition_id,
            &ids,
            WhichOffset::Earliest,
        );
        Ok(offsets.await?[0])
    }
}

/// A new leader can for a moment know of too few rows, so this counts as an unexplained error.
fn ends_early(end_of_log: i64, stop: i64) -> Error {
    let problem = format!("the log ends at {end_of_log}, and the split at {stop}");
    Error::new(ErrorKind::OffsetOutOfRange, problem).with_server_code(UNKNOWN_SERVER_ERROR)
}

/// The server has rows but gave no whole batch. That may pass, so it counts as an unexplained error.
fn withheld(cut_short: bool, end_of_log: i64) -> Error {
    let error = if cut_short {
        Error::corrupt("the server sends only part of a batch")
    } else {
        Error::new(
            ErrorKind::OffsetOutOfRange,
            format!(
                "the log ends at {end_of_log} but the server sends nothing, as it does for offsets \
                 that are now only in the lake; start in 'full' mode to read those"
            ),
        )
    };
    error.with_server_code(UNKNOWN_SERVER_ERROR)
}
