//! A table's contents at one moment, as splits.

use std::collections::BTreeSet;
use std::fmt;

use crate::enumerator::{Enumeration, release, renew};
use arrow::datatypes::SchemaRef;
use serde::Serialize;

use crate::error::{Error, Result};
use crate::{Batches, Position, Split, Table};

/// Splits that hold each row of the scan once, whatever is written or tiered later.
pub struct Plan {
    pub(crate) table: Table,
    pub(crate) schema: SchemaRef,
    pub(crate) statistics: Statistics,
    pub(crate) splits: Vec<Split>,
    pub(crate) limit: Option<u64>,
    pub(crate) lease: Option<String>,
    pub(crate) lake_partitions: BTreeSet<Vec<String>>,
    /// Where the changes start that the splits do not hold.
    pub(crate) end: Position,
}

/// The size of a plan, and what its filter has spared it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Statistics {
    /// How many splits the plan has.
    pub splits: u64,
    /// The id of the lake's snapshot, if the plan reads one.
    pub lake_snapshot: Option<i64>,
    /// The data files of the lake that the splits read.
    pub lake_files: u64,
    /// The records of the log that the splits read.
    pub log_records: u64,
    /// An upper bound: it counts rows that the filter drops, or that later changes replace.
    pub estimated_rows: u64,
    /// The size of the lake's files, plus the log and KV snapshots at the same size per row.
    pub estimated_bytes: u64,
    /// The partitions in Fluss that the filter rules out.
    pub pruned_partitions: u64,
    /// The buckets that it rules out in the other partitions.
    pub pruned_buckets: u64,
    /// The lake's data files that it rules out. Paimon does not count those of manifests that it skips.
    pub pruned_lake_files: u64,
}

impl Plan {
    /// The schema of every batch.
    pub fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    /// They can be read in any order, at the same time, more than once and in other processes.
    pub fn splits(&self) -> &[Split] {
        &self.splits
    }

    /// Starts reading the splits, [`crate::Options::threads`] at a time, up to the scan's limit.
    pub fn read(&self) -> Result<Batches> {
        Batches::start(&self.table, &self.splits, self.schema(), self.limit)
    }

    /// The size of the plan, and what was pruned.
    pub fn statistics(&self) -> &Statistics {
        &self.statistics
    }

    /// Starts the plan's lease anew. Call it before the lease ends, to keep a plan for longer.
    pub fn renew(&self) -> impl Future<Output = Result<()>> + Send + use<> {
        let (cluster, lease) = (self.table.cluster.clone(), self.lease.clone());
        async move {
            match lease {
                Some(id) => {
                    (renew(cluster.client, id, cluster.options.lease).await).map_err(Error::of)
                }
                None => Ok(()),
            }
        }
    }

    /// Lets the servers delete the plan's KV snapshots now, and not only when its lease ends.
    pub async fn release(self) -> Result<()> {
        match self.lease {
            Some(id) => release(self.table.cluster.client, id)
                .await
                .map_err(Error::of),
            None => Ok(()),
        }
    }
}

impl fmt::Debug for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Plan")
            .field("statistics", &self.statistics)
            .finish_non_exhaustive()
    }
}

impl Statistics {
    pub(crate) fn of(found: &Enumeration) -> Self {
        /// The servers tell no sizes, so a table without lake files gets a guess.
        const USUAL_ROW_BYTES: u64 = 100;
        let other_rows = found.snapshot_rows + found.log_records;
        let row_bytes = found.stored_bytes.checked_div(found.lake_rows);
        let row_bytes = row_bytes.unwrap_or(USUAL_ROW_BYTES).max(1);
        Self {
            splits: found.splits.len() as u64,
            lake_snapshot: found.lake_snapshot,
            lake_files: found.lake_files,
            log_records: found.log_records,
            estimated_rows: found.lake_rows + other_rows,
            estimated_bytes: found
                .stored_bytes
                .saturating_add(other_rows.saturating_mul(row_bytes)),
            pruned_partitions: found.pruned_partitions,
            pruned_buckets: found.pruned_buckets,
            pruned_lake_files: found.pruned_lake_files,
        }
    }
}
