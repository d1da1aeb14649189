//! Joins KV snapshots to the log that follows them, and leases the snapshots.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime};

use fluss_client::rpc::Cluster;
use fluss_client::rpc::enumeration::{
    DropLeaseRequest, KvSnapshot, LeaseRequest, LeasedBucket, LeasedTable,
};
use fluss_client::rpc::messages::Call;
use fluss_client::{Partition, Table};
use fluss_core::{Error, ErrorKind, Result, ResultExt};

use super::Enumerator;
use super::buckets::OffsetRange;
use fluss_reader::run_apart;
use fluss_reader::{SnapshotSplit, Split};

impl Enumerator<'_> {
    pub(super) async fn add_kv_snapshots(&mut self) -> Result<()> {
        for partition in self.partitions().await? {
            let snapshots = self.lease.add(self.table, &partition, |_| true).await?;
            let start_of = |bucket| snapshots.end_of(bucket);
            for range in self.offset_ranges(&partition, start_of).await? {
                self.add_snapshot(&snapshots, range);
            }
        }
        Ok(())
    }

    /// The `range` starts at the end of the bucket's snapshot.
    pub(super) fn add_snapshot(&mut self, snapshots: &Snapshots, range: OffsetRange) {
        let OffsetRange { bucket, offsets } = range;
        // The servers do not say how many rows a snapshot has, but it has no more than this.
        self.found.snapshot_rows += offsets.start as u64;
        if offsets.end > 0 {
            self.found.splits.push(Split::Snapshot(SnapshotSplit {
                bucket,
                snapshot_id: snapshots.of(bucket.id).and_then(|it| it.id),
                tail: Some(offsets),
                skip: 0,
            }));
        }
    }
}

/// The latest KV snapshots of some buckets of one partition.
#[derive(Default)]
pub(super) struct Snapshots(Vec<KvSnapshot>);

impl Snapshots {
    /// The first offset that the bucket's snapshot does not hold, which is 0 if it has none.
    pub fn end_of(&self, bucket: i32) -> i64 {
        self.of(bucket).and_then(|it| it.log_offset).unwrap_or(0)
    }

    fn of(&self, bucket: i32) -> Option<&KvSnapshot> {
        self.0.iter().find(|it| it.bucket == bucket)
    }
}

/// The lease of a plan that is being made. Dropping it, as a caller does who stops waiting for the
/// plan, gives it back.
pub(super) struct Lease {
    cluster: Arc<Cluster>,
    id: String,
    duration: Duration,
    /// It is set before the servers are asked, since they can grant a request whose reply is lost.
    may_be_held: AtomicBool,
}

impl Lease {
    /// Asks no server.
    pub fn new(cluster: Arc<Cluster>, duration: Duration) -> Self {
        let nonce = || RandomState::new().hash_one(SystemTime::now());
        Self {
            cluster,
            id: format!("fluss-scan-{:016x}{:016x}", nonce(), nonce()),
            duration,
            may_be_held: AtomicBool::new(false),
        }
    }

    /// Keeps the latest snapshot of each bucket that `is_wanted`.
    pub async fn add(
        &self,
        table: &Table,
        partition: &Partition,
        is_wanted: impl Fn(i32) -> bool,
    ) -> Result<Snapshots> {
        let attempt = || lease_latest(table, partition, self, &is_wanted);
        self.cluster.retry(attempt).await.map(Snapshots)
    }

    /// Leaves it to the caller to give it back. `None` if it keeps nothing.
    pub fn into_id(mut self) -> Option<String> {
        self.take_id()
    }

    pub async fn give_back(mut self) {
        if let Some(id) = self.take_id() {
            // Should this fail, the lease ends by itself.
            _ = drop_lease(&self.cluster, id).await;
        }
    }

    fn take_id(&mut self) -> Option<String> {
        std::mem::take(self.may_be_held.get_mut()).then(|| self.id.clone())
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if let Some(id) = self.take_id() {
            let cluster = self.cluster.clone();
            let release = run_apart(async move { drop_lease(&cluster, id).await });
            // Should this fail, the lease ends by itself.
            _ = std::thread::Builder::new().spawn(|| futures::executor::block_on(release));
        }
    }
}

async fn lease_latest(
    table: &Table,
    partition: &Partition,
    lease: &Lease,
    is_wanted: impl Fn(i32) -> bool,
) -> Result<Vec<KvSnapshot>> {
    let mut latest = table.latest_snapshots(partition).await?;
    latest.retain(|it| is_wanted(it.bucket));
    let leased = |snapshot: &KvSnapshot| {
        Some(LeasedBucket {
            partition_id: partition.id,
            bucket: snapshot.bucket,
            snapshot_id: snapshot.id?,
        })
    };
    let request = LeaseRequest {
        id: lease.id.clone(),
        duration_ms: lease_millis(lease.duration),
        tables: vec![LeasedTable {
            table_id: table.id,
            buckets: latest.iter().filter_map(leased).collect(),
        }],
    };
    if !latest.is_empty() {
        lease.may_be_held.store(true, Ordering::Relaxed);
        let missed = ask_coordinator(&table.cluster, &request).await?.unavailable;
        if missed.iter().any(|it| !it.buckets.is_empty()) {
            return Err(Error::unavailable(
                "a snapshot was replaced before it could be leased",
            ));
        }
    }
    Ok(latest)
}

pub(super) async fn renew_lease(cluster: &Cluster, id: String, duration: Duration) -> Result<()> {
    let request = LeaseRequest {
        id,
        duration_ms: lease_millis(duration),
        tables: Vec::new(),
    };
    let renewed = cluster.retry(|| ask_coordinator(cluster, &request));
    renewed.await.map(drop)
}

/// The server adds a lease to its clock, and does not check for overflow.
fn lease_millis(duration: Duration) -> i64 {
    const LONGEST: Duration = Duration::from_hours(100 * 365 * 24);
    duration.min(LONGEST).as_millis() as i64
}

/// A read that has just failed on a silent server does not wait for it all over again, since a lease
/// also ends by itself.
pub(super) async fn drop_lease(cluster: &Cluster, id: String) -> Result<()> {
    const WAIT_AFTER_A_TIMEOUT: Duration = Duration::from_secs(2);
    let request = DropLeaseRequest { id };
    let dropped = cluster.retry(|| ask_coordinator(cluster, &request));
    if !cluster.has_timed_out() {
        return dropped.await;
    }
    let dropped = tokio::time::timeout(WAIT_AFTER_A_TIMEOUT, dropped).await;
    dropped.or_say(ErrorKind::Timeout, "the servers still do not answer")?
}

async fn ask_coordinator<C: Call>(cluster: &Cluster, request: &C) -> Result<C::Reply> {
    cluster.coordinator().await?.ask(request).await
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lease_without_end_does_not_overflow_the_servers_clock() {
        assert_eq!(lease_millis(Duration::from_secs(90)), 90_000);
        assert_eq!(lease_millis(Duration::MAX), 3_153_600_000_000);
    }
}
