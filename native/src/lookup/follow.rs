//! Keeps a cache equal to its table: finds partitions, loads their snapshots, and follows their logs.

use std::collections::HashMap;
use std::convert::Infallible;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use async_stream::stream;
use fluss_client::rpc::messages::WhichOffset;
use fluss_client::{Partition, Table};
use fluss_core::{Backoff, Batch, Bucket, Error, ErrorKind, Result, TablePath};
use futures::future::try_join_all;
use futures::{Stream, StreamExt, TryStreamExt};
use tokio::sync::{Mutex, watch};
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::{Instant, MissedTickBehavior};

use super::{CachedPartition, LookupCache, Place};
use crate::sources::Sources;
use crate::{LogSplit, SnapshotSplit, Split};

/// A healthy partition is confirmed so often before one confirmation runs out.
const ROUNDS_IN_A_TIMEOUT: u32 = 6;
const LONGEST_ROUND: Duration = Duration::from_secs(5);
/// Look-ups wait while rows are applied, and the budget is checked in between.
const ROWS_AT_A_TIME: usize = 1024;
const FIRST_PAUSE_BEFORE_A_RELOAD: Duration = Duration::from_secs(1);
const LONGEST_PAUSE_BEFORE_A_RELOAD: Duration = Duration::from_mins(5);
/// Fluss 1.0 routes look-ups of expired partitions through this one. No key has its name.
const HISTORICAL_PARTITION: &str = "__historical__";

/// Ends only with the reason why the table cannot be cached. The cache is then empty.
pub(crate) async fn follow(sources: Arc<Sources>, cache: Arc<LookupCache>) -> Result<Infallible> {
    let _emptied = Emptied(&cache);
    let mut backoff = Backoff::default();
    let table = loop {
        match Table::open(sources.client.cluster.clone(), &sources.scan.table, None).await {
            Err(error) if may_pass(&error) => backoff.pause().await,
            opened => break opened?,
        }
    };
    // The servers remove such rows without a word in the changelog.
    if table.descriptor.property("table.kv.ttl").is_some() {
        return Err(Error::unsupported("its rows expire by 'table.kv.ttl'"));
    }
    let follower = Follower {
        path: sources.scan.table.clone(),
        table,
        sources,
        cache: cache.clone(),
        loading: Mutex::default(),
    };
    Arc::new(follower).follow_partitions().await
}

/// Frees the rows on the reader's thread, however the task ends.
struct Emptied<'a>(&'a LookupCache);

impl Drop for Emptied<'_> {
    fn drop(&mut self) {
        // Look-ups need not wait while the rows are freed.
        let state = std::mem::take(&mut *self.0.state.write());
        drop(state);
    }
}

/// Whether another attempt may succeed. A snapshot's files go when the servers replace it.
fn may_pass(error: &Error) -> bool {
    use ErrorKind::*;
    matches!(
        error.kind(),
        Timeout
            | Unavailable
            | Server
            | Storage
            | MissingFile
            | OffsetOutOfRange
            | PartitionDropped
    )
}

struct Follower {
    path: TablePath,
    table: Table,
    sources: Arc<Sources>,
    cache: Arc<LookupCache>,
    /// The reader's memory is for one snapshot at a time.
    loading: Mutex<()>,
}

/// How far the log of one bucket has been applied, and where it was last seen to end.
#[derive(Clone, Copy)]
struct Progress {
    applied: i64,
    end: i64,
}

impl Follower {
    async fn follow_partitions(self: Arc<Self>) -> Result<Infallible> {
        let mut tasks = JoinSet::new();
        let mut running = HashMap::<Option<i64>, AbortHandle>::new();
        let mut listings = pin!(self.listings());
        let mut warnings = pin!(self.warn_while_stale());
        loop {
            tokio::select! {
                Some(listing) = listings.next() => {
                    let (asked_at, listed) = listing?;
                    let mut gone = std::mem::take(&mut running);
                    for partition in self.take_over(asked_at, listed) {
                        let id = partition.id;
                        let start = || tasks.spawn(self.clone().keep(partition));
                        running.insert(id, gone.remove(&id).unwrap_or_else(start));
                    }
                    gone.values().for_each(AbortHandle::abort);
                }
                Some(ended) = tasks.join_next() => {
                    if !ended.as_ref().is_err_and(|it| it.is_cancelled()) {
                        return ended?;
                    }
                }
                never = &mut warnings => match never {},
            }
        }
    }

    /// Each list comes with the moment at which it was asked for.
    fn listings(&self) -> impl Stream<Item = Result<(Instant, Vec<Partition>)>> {
        stream! {
            loop {
                let asked_at = Instant::now();
                match self.table.partitions().await {
                    Err(error) if may_pass(&error) => tracing::debug!("Cannot list partitions: {error}"),
                    listed => yield listed.map(|it| (asked_at, it)),
                }
                self.pause_after(asked_at).await;
            }
        }
    }

    /// Makes the cache have just the `listed` partitions, and returns those that are to be followed.
    fn take_over(&self, asked_at: Instant, mut listed: Vec<Partition>) -> Vec<Partition> {
        listed.retain(|it| it.values != [HISTORICAL_PARTITION]);
        let mut state = self.cache.state.write();
        let mut gone = std::mem::take(&mut state.partitions);
        for Place { name, id } in listed.iter().map(place_of) {
            let is_known = gone.get(&name).is_some_and(|it| it.id == id);
            let known = is_known.then(|| gone.remove(&name)).flatten();
            let new = || CachedPartition {
                id,
                ..Default::default()
            };
            state.partitions.insert(name, known.unwrap_or_else(new));
        }
        state.listed_at = Some(asked_at);
        // The rows that are gone are freed after this.
        drop(state);
        listed
    }

    /// Loads a partition anew after each failure that may pass.
    async fn keep(self: Arc<Self>, partition: Partition) -> Result<Infallible> {
        let place = place_of(&partition);
        let mut pause = FIRST_PAUSE_BEFORE_A_RELOAD;
        loop {
            let Err(error) = self.load_and_follow(&partition, &place).await;
            if !may_pass(&error) {
                return Err(error);
            }
            let empty = CachedPartition {
                id: place.id,
                has_failed: true,
                ..Default::default()
            };
            let lost = self.cache.change(&place, |it| std::mem::replace(it, empty));
            if lost.is_some_and(|it| it.confirmed_at.is_some()) {
                pause = FIRST_PAUSE_BEFORE_A_RELOAD;
            }
            if error.kind() != ErrorKind::PartitionDropped {
                let part = partition.name().map(|it| format!("partition {it} of "));
                tracing::warn!(
                    "Look-ups in {}{} ask the servers until it has been loaded again: {error}",
                    part.unwrap_or_default(),
                    self.path
                );
            }
            tokio::time::sleep(pause).await;
            pause = (pause * 2).min(LONGEST_PAUSE_BEFORE_A_RELOAD);
        }
    }

    async fn load_and_follow(&self, partition: &Partition, place: &Place) -> Result<Infallible> {
        let progress = watch::Sender::new(self.load(partition, place).await?);
        let buckets = 0..progress.borrow().len();
        let logs = try_join_all(buckets.map(|it| self.follow_log(place, it, &progress)));
        tokio::select! {
            ended = logs => Err(ended.err().unwrap_or_else(|| Error::internal("a log has ended"))),
            failed = self.confirm(place, &progress) => failed,
        }
    }

    /// Takes no lease, which would need the coordinator and could outlast the job.
    async fn load(&self, partition: &Partition, place: &Place) -> Result<Vec<Progress>> {
        let _turn = self.loading.lock().await;
        let ends = self.table.offsets(place.id, WhichOffset::Latest).await?;
        let mut progress: Vec<_> =
            (ends.into_iter().map(|end| Progress { applied: 0, end })).collect();
        let latest = || self.table.latest_snapshots(partition);
        for snapshot in self.table.cluster.retry(latest).await? {
            let bucket = progress.get_mut(snapshot.bucket as usize);
            bucket.ok_or_else(other_bucket_count)?.applied = snapshot.log_offset.unwrap_or(0);
            let split = Split::Snapshot(SnapshotSplit {
                bucket: self.bucket(place, snapshot.bucket),
                snapshot_id: snapshot.id,
                tail: None,
                skip: 0,
            });
            let mut batches = self.sources.open(&split, Box::new(drop));
            while let Some(batch) = batches.try_next().await.map_err(|it| it.at(&split))? {
                self.apply(place, batch).await?;
                self.note_progress();
            }
        }
        self.note_progress();
        Ok(progress)
    }

    async fn follow_log(
        &self,
        place: &Place,
        bucket: usize,
        progress: &watch::Sender<Vec<Progress>>,
    ) -> Result<()> {
        let Progress {
            applied: start,
            end: first_end,
        } = progress.borrow()[bucket];
        let split = Split::Log(LogSplit {
            bucket: self.bucket(place, bucket as i32),
            start,
            stop: None,
            pushed_filter: None,
        });
        let mut batches = self.sources.open(&split, Box::new(drop));
        while let Some(batch) = batches.try_next().await? {
            let log = batch
                .log
                .as_ref()
                .map(|it| (it.next_offset, it.high_watermark));
            let (applied, end) =
                log.ok_or_else(|| Error::internal("a log's batch has no offsets"))?;
            self.apply(place, batch).await?;
            if applied <= first_end {
                self.note_progress();
            }
            progress.send_modify(|it| it[bucket] = Progress { applied, end });
            self.note_pending(place, &progress.borrow());
        }
        Ok(())
    }

    async fn apply(&self, place: &Place, batch: Batch) -> Result<()> {
        let count = batch.rows.num_rows();
        for start in (0..count).step_by(ROWS_AT_A_TIME) {
            (self.cache).apply(
                place,
                &batch.slice(start, ROWS_AT_A_TIME.min(count - start)),
            )?;
            // This lets replies be read, and the task be cancelled.
            tokio::task::yield_now().await;
        }
        Ok(())
    }

    async fn confirm(
        &self,
        place: &Place,
        progress: &watch::Sender<Vec<Progress>>,
    ) -> Result<Infallible> {
        loop {
            let asked_at = Instant::now();
            match self.table.offsets(place.id, WhichOffset::Latest).await {
                Ok(ends) if ends.len() != progress.borrow().len() => {
                    return Err(other_bucket_count());
                }
                Ok(ends) => {
                    let is_reached = |now: &Vec<Progress>| {
                        now.iter().zip(&ends).all(|(it, end)| it.applied >= *end)
                    };
                    // The sender outlives this wait, which therefore cannot fail.
                    _ = progress.subscribe().wait_for(is_reached).await;
                    self.cache
                        .change(place, |it| it.confirmed_at = Some(asked_at));
                }
                Err(error) if may_pass(&error) => {
                    tracing::debug!("Cannot confirm a cache: {error}")
                }
                Err(error) => return Err(error),
            }
            self.pause_after(asked_at).await;
        }
    }

    async fn warn_while_stale(&self) -> Infallible {
        let mut rounds = tokio::time::interval(self.round());
        rounds.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let (path, timeout, mut was_stale) = (&self.path, self.cache.timeout, false);
        loop {
            rounds.tick().await;
            let is_stale = self.cache.figures().staleness > timeout;
            match (std::mem::replace(&mut was_stale, is_stale), is_stale) {
                (false, true) => tracing::warn!(
                    "Look-ups in {path} ask the servers for now: the cache has not been level with \
                     its log within 'client.request-timeout', which is {timeout:?}"
                ),
                (true, false) => tracing::info!("The cache of {path} has caught up with its log"),
                _ => {}
            }
        }
    }

    /// Waits for the next round, which begins at once for a caller that has come since `asked_at`.
    async fn pause_after(&self, asked_at: Instant) {
        let mut awaited = self.cache.awaited.subscribe();
        let caller = awaited.wait_for(|since| *since > asked_at);
        _ = tokio::time::timeout_at(asked_at + self.round(), caller).await;
    }

    fn round(&self) -> Duration {
        (self.cache.timeout / ROUNDS_IN_A_TIMEOUT).clamp(Duration::from_millis(1), LONGEST_ROUND)
    }

    fn note_progress(&self) {
        self.cache.state.write().progress_at = Some(Instant::now());
    }

    fn note_pending(&self, place: &Place, buckets: &[Progress]) {
        let pending = buckets.iter().map(|it| (it.end - it.applied).max(0)).sum();
        self.cache.change(place, |it| it.pending_changes = pending);
    }

    fn bucket(&self, place: &Place, id: i32) -> Bucket {
        Bucket {
            table_id: self.table.id,
            partition_id: place.id,
            id,
        }
    }
}

fn place_of(partition: &Partition) -> Place {
    Place {
        name: partition.name().unwrap_or_default().into_bytes().into(),
        id: partition.id,
    }
}

fn other_bucket_count() -> Error {
    Error::unsupported("its number of buckets has changed")
}
