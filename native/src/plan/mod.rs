//! Plans a bounded read without a JVM. Flink does not use it: there, stock's enumerator plans.

mod buckets;
mod hashing;
mod lake;
mod partitions;
mod pruning;
mod snapshots;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use arrow::array::RecordBatch;

use self::buckets::{Stretch, stretches};
use self::partitions::Partition;
use self::pruning::Pruning;
use crate::columns::arrow_schema;
use crate::error::{Error, ErrorKind, Result};
use crate::reader::run_apart;
use crate::rpc::Cluster;
use crate::rpc::messages::{EARLIEST, LATEST};
use crate::spec::{ClientOptions, LogSplit, ScanSpec, SplitSpec};
use crate::table::Table;
use crate::table::types::NamedType;

pub struct TableFacts {
    pub columns: Vec<NamedType>,
    /// The options of the lake's catalog that the servers tell their clients.
    pub lake_options: BTreeMap<String, String>,
}

/// Splits that together hold the table's rows at one moment.
#[derive(Default)]
pub struct Planned {
    pub splits: Vec<SplitSpec>,
    pub lake_snapshot: Option<i64>,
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

/// Looks the scan's table up.
pub async fn describe(scan: ScanSpec) -> Result<TableFacts> {
    run_apart(async move {
        let table = open(&scan).await?;
        let format = table.property("table.datalake.format").unwrap_or_default();
        let prefix = format!("table.datalake.{}.", format.to_ascii_lowercase());
        let lake_options = (table.properties.iter())
            .filter_map(|(key, value)| Some((key.strip_prefix(&prefix)?.into(), value.clone())));
        let columns = table
            .schema
            .columns
            .iter()
            .map(|it| table.schema.column(&it.name));
        Ok(TableFacts {
            columns: columns.collect::<Result<_>>()?,
            lake_options: lake_options.collect(),
        })
    })
    .await
}

/// Plans the scan. KV snapshots, if it needs any, are kept for as long as `lease`.
pub async fn plan(scan: ScanSpec, lake_only: bool, lease: Duration) -> Result<Planned> {
    run_apart(async move {
        if let Some(filter) = &scan.filter {
            // Fails now, and not in every split, if the filter does not suit its columns.
            filter.select(
                &scan.columns,
                &RecordBatch::new_empty(arrow_schema(&scan.columns)),
            )?;
        }
        let table = open(&scan).await?;
        loop {
            let mut planner = Planner {
                pruning: Pruning::new(&table, scan.filter.as_ref()),
                scan: &scan,
                table: &table,
                partition_ids: Vec::new(),
                planned: Planned::default(),
            };
            let Err(error) = planner.plan(lake_only, lease).await else {
                return Ok(planner.planned);
            };
            if !partitions::any_was_dropped(&table, &planner.partition_ids).await {
                return Err(error);
            }
        }
    })
    .await
}

/// Lets the servers delete the KV snapshots of a plan.
pub async fn release(client: ClientOptions, lease: String) -> Result<()> {
    run_apart(async move { snapshots::drop_lease(&Cluster::new(client), lease).await }).await
}

async fn open(scan: &ScanSpec) -> Result<Table> {
    let cluster = Arc::new(Cluster::new(scan.client.clone()));
    Table::open(cluster, scan, Arc::default(), None).await
}

struct Planner<'a> {
    scan: &'a ScanSpec,
    table: &'a Table,
    pruning: Pruning<'a>,
    /// Of the partitions being planned. If one of them is dropped meanwhile, planning starts over.
    partition_ids: Vec<i64>,
    planned: Planned,
}

impl Planner<'_> {
    /// Each snapshot is chosen before the ends of the log are asked for, so that none lies beyond them.
    async fn plan(&mut self, lake_only: bool, lease: Duration) -> Result<()> {
        let has_lake = (self.table.property("table.datalake.enabled"))
            .is_some_and(|it| it.eq_ignore_ascii_case("true"));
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
            (Some(tiered), _) => self.plan_lake(&tiered, lake_only).await?,
            (None, true) => {}
            (None, false) if self.has_primary_key() => self.plan_kv_snapshots(lease).await?,
            (None, false) => {
                for partition in self.partitions().await? {
                    self.plan_log(&partition, |_| None).await?;
                }
            }
        }
        Ok(())
    }

    fn has_primary_key(&self) -> bool {
        !self.table.schema.primary_key.is_empty()
    }

    /// The partitions in which rows can meet the filter.
    async fn partitions(&mut self) -> Result<Vec<Partition>> {
        let mut partitions = partitions::list(self.table).await?;
        let all = partitions.len();
        partitions.retain(|it| self.pruning.keeps_partition(&it.values));
        self.planned.pruned_partitions = (all - partitions.len()) as u64;
        self.partition_ids = partitions.iter().filter_map(|it| it.id).collect();
        Ok(partitions)
    }

    /// The log of each bucket in which rows can meet the filter, up to where it ends now.
    async fn stretches(
        &mut self,
        partition: &Partition,
        start_of: impl Fn(i32) -> i64,
    ) -> Result<Vec<Stretch>> {
        let (mut kept, count) = stretches(self.table, partition, LATEST, start_of).await?;
        let wanted = self.pruning.buckets(count);
        kept.retain(|it| {
            wanted
                .as_ref()
                .is_none_or(|wanted| wanted.contains(&it.bucket.id))
        });
        self.planned.pruned_buckets += (count as usize - kept.len()) as u64;
        self.planned.log_records += kept
            .iter()
            .map(|it| (it.offsets.end - it.offsets.start) as u64)
            .sum::<u64>();
        Ok(kept)
    }

    /// Those stretches, each from where the lake ends or else from its earliest row.
    async fn untiered(
        &mut self,
        partition: &Partition,
        tiered_to: impl Fn(i32) -> Option<i64>,
    ) -> Result<Vec<Stretch>> {
        let (expired, _) = stretches(self.table, partition, EARLIEST, |_| 0).await?;
        let earliest = |id: i32| expired.get(id as usize).map_or(0, |it| it.offsets.end);
        self.stretches(partition, |id| {
            tiered_to(id).unwrap_or_else(|| earliest(id))
        })
        .await
    }

    async fn plan_log(
        &mut self,
        partition: &Partition,
        tiered_to: impl Fn(i32) -> Option<i64>,
    ) -> Result<()> {
        for Stretch { bucket, offsets } in self.untiered(partition, tiered_to).await? {
            if !offsets.is_empty() {
                self.planned.splits.push(SplitSpec::Log(LogSplit {
                    bucket,
                    start: offsets.start,
                    stop: Some(offsets.end),
                }));
            }
        }
        Ok(())
    }
}
