//! Tells a read of changes which partitions a table has, and how much of each is in the lake.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use fluss_client::rpc::messages::WhichOffset;
use fluss_client::{Table, check_same_table};
use fluss_core::{Error, ErrorKind, Result, TablePath};
use fluss_expr::Exactness;
use futures::future::BoxFuture;

use super::pruning::Pruning;
use super::{Offsets, lake};
use fluss_reader::run_apart;
use fluss_reader::{Client, Scan};

/// By id, the values of the partition key.
pub type Partitions = BTreeMap<Option<i64>, Vec<String>>;

pub struct PartitionListing {
    pub partitions: Partitions,
    /// The first offsets that the lake lacks, if it has a snapshot. The servers keep those of
    /// dropped partitions too.
    pub tiered: Option<Offsets>,
}

/// Looks at the table after a `pause`. A caller that follows it gives the table's id and those of
/// its partitions as `known`, and is told of other partitions only on the coordinator's word.
pub fn list_partitions(
    client: Arc<Client>,
    path: TablePath,
    known: Option<(i64, BTreeSet<Option<i64>>)>,
    pause: Duration,
) -> BoxFuture<'static, Result<PartitionListing>> {
    Box::pin(run_apart(async move {
        tokio::time::sleep(pause).await;
        let table = client.describe(&path).await?;
        check_same_table(known.as_ref().map_or(table.id, |it| it.0), table.id)?;
        let is_partitioned = !table.descriptor.partition_key.is_empty();
        // The lake is asked first, as a partition that is newer than the list would seem dropped.
        let tiered = match is_partitioned && table.descriptor.has_lake() {
            true => lake::readable_snapshot(&table).await?,
            false => None,
        };
        let mut listed = table.partitions().await?;
        if is_partitioned && known.is_some_and(|(_, ids)| !listed.iter().map(|it| it.id).eq(ids)) {
            listed = table.partitions_at_coordinator().await?;
        }
        Ok(PartitionListing {
            partitions: listed.into_iter().map(|it| (it.id, it.values)).collect(),
            tiered: tiered.map(|tiered| {
                let mut ends = Offsets::new();
                for ((partition, bucket), end) in tiered.ends {
                    ends.entry(partition).or_default().insert(bucket, end);
                }
                ends
            }),
        })
    }))
}

/// For each of these partitions that still exists, the buckets in which rows can meet the scan's
/// filter: at the offset `start`, or else at 0.
pub fn first_offsets(
    client: Arc<Client>,
    scan: Scan,
    table_id: i64,
    partitions: Partitions,
    start: Option<WhichOffset>,
) -> BoxFuture<'static, Result<Offsets>> {
    Box::pin(run_apart(async move {
        let table = &*client.table(&scan.table, table_id).await?.table;
        let pruning = Pruning::new(&table.descriptor, scan.plan.condition(Exactness::Exact));
        let mut found = Offsets::new();
        for (id, values) in partitions {
            let mut starts = BTreeMap::new();
            if pruning.keeps_partition(&values) {
                match starts_in(table, id, start, &pruning).await {
                    Ok(found) => starts = found,
                    Err(_) if table.lacks_any_partition(id.as_slice()).await => continue,
                    Err(error) => return Err(error),
                }
            }
            found.insert(id, starts);
        }
        Ok(found)
    }))
}

async fn starts_in(
    table: &Table,
    partition: Option<i64>,
    start: Option<WhichOffset>,
    pruning: &Pruning<'_>,
) -> Result<BTreeMap<i32, i64>> {
    let offsets = (table.offsets(partition, start.unwrap_or(WhichOffset::Latest))).await?;
    let wanted = pruning.buckets(offsets.len() as i32);
    let mut starts: BTreeMap<_, _> = (0..).zip(offsets).collect();
    starts.retain(|bucket, _| wanted.contains(bucket));
    match start {
        None => starts.values_mut().for_each(|it| *it = 0),
        // For a time before its oldest batch, a server names that batch as if none were missing.
        Some(WhichOffset::Since(_)) => {
            let earliest = table.offsets(partition, WhichOffset::Earliest).await?;
            let is_cut = |(bucket, first): (i32, i64)| {
                first > 0 && starts.get(&bucket).is_some_and(|it| *it <= first)
            };
            if (0..).zip(earliest).any(is_cut) {
                let problem = "its log no longer reaches back to that time; start later, or with its current rows";
                return Err(Error::new(ErrorKind::OffsetOutOfRange, problem));
            }
        }
        Some(_) => {}
    }
    Ok(starts)
}
