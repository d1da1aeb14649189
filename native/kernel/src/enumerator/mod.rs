//! Finds the splits of a table, as the connector's enumerator does in Flink.
//!
//! The functions here return boxed futures. An async function is compiled in the crate that polls
//! it, and a program should not spend a minute on compiling this module again.

mod buckets;
mod discovery;
mod lake;
mod lake_files;
mod metadata;
mod pruning;
mod snapshots;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use fluss_client::rpc::messages::WhichOffset;
use fluss_client::{Partition, Projection, Table};
use fluss_core::{Error, ErrorKind, Result};
use fluss_expr::Exactness;
use futures::future::BoxFuture;

use self::buckets::{OffsetRange, offset_ranges};
pub use self::discovery::{PartitionListing, Partitions, first_offsets, list_partitions};
use self::metadata::describe_again;
pub use self::metadata::{
    TableFacts, connect, databases, describe, details, partition_values, tables,
};
use self::pruning::Pruning;
use self::snapshots::Lease;
use fluss_reader::run_apart;
use fluss_reader::{Client, LogSplit, Scan, Split};

/// By partition and then by bucket, an offset in the log. A table without a partition key has one
/// partition, without an id.
pub type Offsets = BTreeMap<Option<i64>, BTreeMap<i32, i64>>;

/// Splits that together hold the table's rows at one moment.
#[derive(Default)]
pub struct Enumeration {
    pub splits: Vec<Split>,
    pub table_id: i64,
    /// Where that moment lies in the log. It names every partition, but no bucket that was pruned.
    pub log_ends: Offsets,
    pub lake_snapshot: Option<i64>,
    /// The values of the partitions that have files in the lake of a primary-key table.
    pub lake_partitions: BTreeSet<Vec<String>>,
    /// The id of the lease that keeps the splits' KV snapshots.
    pub lease: Option<String>,
    pub lake_files: u64,
    pub lake_rows: u64,
    pub snapshot_rows: u64,
    pub log_records: u64,
    pub stored_bytes: u64,
    pub pruned_partitions: u64,
    pub pruned_buckets: u64,
    pub pruned_lake_files: u64,
}

/// Finds the splits of `scan`, if its table is still the one with `table_id`. KV snapshots, if it
/// needs any, are kept for as long as `lease`.
pub fn enumerate(
    client: Arc<Client>,
    scan: Scan,
    table_id: i64,
    lake_only: bool,
    lease: Duration,
) -> BoxFuture<'static, Result<Enumeration>> {
    Box::pin(run_apart(async move {
        let table = describe_again(&client, &scan.table, table_id).await?;
        let table = Projection::new(table, &scan.plan.read)?.table;
        loop {
            let mut enumerator = Enumerator {
                pruning: Pruning::new(&table.descriptor, scan.plan.condition(Exactness::Exact)),
                scan: &scan,
                table: &table,
                partition_ids: Vec::new(),
                lease: Lease::new(table.cluster.clone(), lease),
                found: Enumeration {
                    table_id: table.id,
                    ..Enumeration::default()
                },
            };
            let Err(error) = enumerator.add_all(lake_only).await else {
                enumerator.found.lease = enumerator.lease.into_id();
                return Ok(enumerator.found);
            };
            enumerator.lease.give_back().await;
            // Asking silent servers for their partitions would only double the wait.
            if error.kind() == ErrorKind::Timeout
                || !table.lacks_any_partition(&enumerator.partition_ids).await
            {
                return Err(error);
            }
            tracing::info!(
                "Planning {} again, as one of its partitions was dropped",
                scan.table
            );
        }
    }))
}

/// Lets the servers delete the KV snapshots of a plan.
pub fn release(client: Arc<Client>, lease: String) -> BoxFuture<'static, Result<()>> {
    Box::pin(run_apart(async move {
        snapshots::drop_lease(&client.cluster, lease).await
    }))
}

/// Keeps the KV snapshots of a plan for `duration` from now.
pub fn renew(
    client: Arc<Client>,
    lease: String,
    duration: Duration,
) -> BoxFuture<'static, Result<()>> {
    Box::pin(run_apart(async move {
        snapshots::renew_lease(&client.cluster, lease, duration).await
    }))
}

struct Enumerator<'a> {
    scan: &'a Scan,
    table: &'a Table,
    pruning: Pruning<'a>,
    /// Of the partitions being listed. If one of them is dropped meanwhile, planning starts over.
    partition_ids: Vec<i64>,
    lease: Lease,
    found: Enumeration,
}

impl Enumerator<'_> {
    /// Each snapshot is chosen before the ends of the log are asked for, so that none lies beyond them.
    async fn add_all(&mut self, lake_only: bool) -> Result<()> {
        let has_lake = self.table.descriptor.has_lake();
        if lake_only && !has_lake {
            return Err(Error::new(
                ErrorKind::InvalidArgument,
                "it has no lake, so the lake cannot be read alone",
            ));
        }
        let tiered = match has_lake {
            true => lake::readable_snapshot(self.table).await?,
            false => None,
        };
        match (tiered, lake_only) {
            (Some(tiered), _) => self.add_lake(&tiered, lake_only).await?,
            (None, true) => {}
            (None, false) if self.has_primary_key() => self.add_kv_snapshots().await?,
            (None, false) => {
                for partition in self.partitions().await? {
                    self.add_log(&partition, |_| None).await?;
                }
            }
        }
        Ok(())
    }

    fn has_primary_key(&self) -> bool {
        self.table.descriptor.has_primary_key()
    }

    /// The partitions in which rows can meet the filter.
    async fn partitions(&mut self) -> Result<Vec<Partition>> {
        let mut partitions = self.table.partitions().await?;
        let all = partitions.len();
        self.found.log_ends = partitions
            .iter()
            .map(|it| (it.id, BTreeMap::new()))
            .collect();
        partitions.retain(|it| self.pruning.keeps_partition(&it.values));
        self.found.pruned_partitions = (all - partitions.len()) as u64;
        self.partition_ids = partitions.iter().filter_map(|it| it.id).collect();
        Ok(partitions)
    }

    /// The log of each bucket in which rows can meet the filter, up to where it ends now.
    async fn offset_ranges(
        &mut self,
        partition: &Partition,
        start_of: impl Fn(i32) -> i64,
    ) -> Result<Vec<OffsetRange>> {
        let (mut kept, count) =
            offset_ranges(self.table, partition, WhichOffset::Latest, start_of).await?;
        let wanted = self.pruning.buckets(count);
        kept.retain(|it| wanted.contains(&it.bucket.id));
        self.found.pruned_buckets += (count as usize - kept.len()) as u64;
        self.found.log_records += kept
            .iter()
            .map(|it| (it.offsets.end - it.offsets.start) as u64)
            .sum::<u64>();
        let ends = kept.iter().map(|it| (it.bucket.id, it.offsets.end));
        self.found.log_ends.insert(partition.id, ends.collect());
        Ok(kept)
    }

    /// For each bucket, the first offset that has not expired.
    async fn earliest_offsets(&self, partition: &Partition) -> Result<BTreeMap<i32, i64>> {
        let (expired, _) =
            offset_ranges(self.table, partition, WhichOffset::Earliest, |_| 0).await?;
        Ok((expired.iter().map(|it| (it.bucket.id, it.offsets.end))).collect())
    }

    /// Reads each bucket from where the lake ends, or else from its earliest row.
    async fn add_log(
        &mut self,
        partition: &Partition,
        tiered_to: impl Fn(i32) -> Option<i64>,
    ) -> Result<()> {
        let earliest = self.earliest_offsets(partition).await?;
        let start_of = |id| tiered_to(id).or(earliest.get(&id).copied()).unwrap_or(0);
        for OffsetRange { bucket, offsets } in self.offset_ranges(partition, start_of).await? {
            if !offsets.is_empty() {
                self.found.splits.push(Split::Log(LogSplit {
                    bucket,
                    start: offsets.start,
                    stop: Some(offsets.end),
                    pushed_filter: None,
                }));
            }
        }
        Ok(())
    }
}
