//! Follows one bucket through its leaders, and through failures that pass.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use fluss_core::{Backoff, Error, ErrorKind, Result};
use fluss_formats::log::{Records, Span};
use tokio::time::Instant;

use super::lanes::Lanes;
use super::start_order::Turn;
use super::{LogRange, LogReader};
use crate::rpc::codes::{self, INVALID_BUCKET_ROUTING, PARTITION_NOT_EXISTS, UNKNOWN_SERVER_ERROR};
use crate::rpc::messages::{BucketFetch, BucketRecords, EARLIEST, RemoteLog};
use crate::table::{DropEvidence, Leader, Route};

/// After this long, the knowledge that a bucket has caught up is too old to act on.
const CAUGHT_UP_LASTS: Duration = Duration::from_millis(100);
/// Failures before the first warning, and between two warnings: about two and then thirty seconds.
const FIRST_WARNING: u32 = 6;
const WARNING_INTERVAL: u32 = 15;

pub(super) enum Fetched {
    Local(Records),
    /// The offset is in remote storage.
    Remote {
        log: RemoteLog,
        high_watermark: i64,
    },
}

pub(super) struct Fetcher {
    reader: Arc<LogReader>,
    pub range: LogRange,
    route: Arc<Route>,
    /// Keeps the current leader's long poll alive.
    lanes: Option<Arc<Lanes>>,
    /// The next offset to fetch. Negative until the earliest offset is known.
    pub offset: i64,
    caught_up_at: Option<Instant>,
    failed_at: Option<Instant>,
    /// The bucket's place in the start order, until its first attempt has ended.
    turn: Option<Turn>,
}

impl Fetcher {
    /// Takes its place in the reader's start order at once.
    pub fn new(reader: Arc<LogReader>, range: LogRange) -> Self {
        Self {
            route: reader.routes.of(range.bucket.partition_id),
            turn: Some(reader.start_order.join()),
            reader,
            range,
            lanes: None,
            offset: range.start,
            caught_up_at: None,
            failed_at: None,
        }
    }

    /// Waits for the next part of the log, and gives `None` at the end of the range. Like stock, it
    /// outwaits any outage by default.
    pub async fn next(&mut self) -> Result<Option<Fetched>> {
        let mut backoff = Backoff::default();
        let mut unexplained_since = None;
        let table = self.reader.projection.table.clone();
        let (cluster, options) = (&table.cluster, &table.cluster.options);
        let mut evidence = DropEvidence::new(cluster);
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
                && self.reader.call.has_room_to_spare()
            {
                turn.take().await;
            }
            let error = match attempted {
                Ok(Some(fetched)) => return Ok(Some(fetched)),
                Ok(None) => {
                    (backoff, unexplained_since) = Default::default();
                    evidence = DropEvidence::new(cluster);
                    continue;
                }
                Err(error) => error,
            };
            if error.server_code() == Some(PARTITION_NOT_EXISTS) {
                if evidence.add_sighting() {
                    return Err(Error::new(
                        ErrorKind::PartitionDropped,
                        "the partition was dropped",
                    )
                    .caused_by(error));
                }
            } else if let Some(code @ (UNKNOWN_SERVER_ERROR | INVALID_BUCKET_ROUTING)) =
                error.server_code()
            {
                let since = unexplained_since.get_or_insert_with(Instant::now);
                if code == INVALID_BUCKET_ROUTING && options.assumes_one_bucket_count {
                    return Err(needs_a_newer_connector());
                } else if since.elapsed() >= options.request_timeout {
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
            .leader(&self.reader.projection.table, bucket.id, self.failed_at)
            .await?;
        let lanes = self.lanes.insert(self.reader.lanes_to(&leader.server));
        let fetch = BucketFetch {
            partition_id: bucket.partition_id,
            bucket: bucket.id,
            offset: self.offset,
            max_bytes: self.reader.call.options.fetch_max_bytes_for_bucket,
            routing_bucket_count: leader.routing_bucket_count,
        };
        let alone = self
            .caught_up_at
            .is_none_or(|at| at.elapsed() > CAUGHT_UP_LASTS);
        let mut reply = if alone {
            lanes.fetch_alone(fetch).await?
        } else {
            lanes.await_news(fetch).await?
        };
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
        }
        // Flink waits for the rows up to its stopping offset, but those of a frozen plan were there
        // when it was made.
        let is_frozen = self
            .reader
            .projection
            .table
            .cluster
            .options
            .has_frozen_plans;
        let overdue_stop = self.range.stop.filter(|it| is_frozen && *it > end_of_log);
        if let (Some(stop), None) = (overdue_stop, &records) {
            return Err(ends_early(end_of_log, stop));
        }
        self.caught_up_at =
            (self.offset >= end_of_log && overdue_stop.is_none()).then(Instant::now);
        Ok(records.map(Fetched::Local))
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
            projection: self.reader.call.projection.clone(),
            high_watermark: reply.high_watermark.unwrap_or(end),
            origin: None,
        }))
    }

    async fn earliest_offset(&self, leader: &Leader) -> Result<i64> {
        let bucket = self.range.bucket;
        let ids = [bucket.id];
        let offsets = leader.offsets(bucket.table_id, bucket.partition_id, &ids, EARLIEST);
        Ok(offsets.await?[0])
    }
}

/// A new leader can for a moment know of too few rows, so this counts as an unexplained error.
fn ends_early(end_of_log: i64, stop: i64) -> Error {
    let problem = format!("the log ends at {end_of_log}, and the split at {stop}");
    Error::new(ErrorKind::OffsetOutOfRange, problem).with_server_code(UNKNOWN_SERVER_ERROR)
}

fn needs_a_newer_connector() -> Error {
    Error::new(
        ErrorKind::Server,
        "the table's `bucket.num` was changed, so Fluss's connector 0.9.1 would miss buckets; \
         use the fluss-flink-native jar for connector 1.0.0",
    )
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
