//! The state that the splits of one reader share, and the choice of a reader for each split.

use std::sync::Arc;

use tokio::sync::{Mutex, OnceCell};

use super::{Ending, Sink};
use crate::budget::Budget;
use crate::error::Result;
use crate::lake::{LakeScan, read_lake};
use crate::log::{LogScan, read_log};
use crate::rpc::Cluster;
use crate::snapshot::read_snapshot;
use crate::spec::{ScanSpec, SplitSpec};
use crate::stats::Stats;
use crate::table::{Table, check_same_table};

pub(crate) struct Scan {
    pub spec: ScanSpec,
    /// The budget for bytes that are fetched and not yet decoded.
    pub fetched: Budget,
    /// The budget for the tail of a log, while it is merged.
    pub tails: Budget,
    pub stats: Arc<Stats>,
    pub log: OnceCell<LogScan>,
    /// Keeps a new split from passing those that have waited for the log to be opened.
    pub log_entrance: Mutex<()>,
    pub lake: LakeScan,
    table: OnceCell<Arc<Table>>,
}

impl Scan {
    pub(super) fn new(spec: ScanSpec) -> Self {
        let stats = Arc::<Stats>::default();
        Self {
            lake: LakeScan::new(&spec, stats.clone()),
            fetched: Budget::new(spec.memory / 2),
            tails: Budget::new(spec.memory / 4),
            spec,
            stats,
            log: OnceCell::new(),
            log_entrance: Mutex::new(()),
            table: OnceCell::new(),
        }
    }

    /// The table, which is looked up when the first split needs it.
    pub async fn table(&self, id: i64) -> Result<&Arc<Table>> {
        let open = || async {
            let cluster = Arc::new(Cluster::new(self.spec.client.clone()));
            Table::open(cluster, &self.spec, self.stats.clone(), Some(id))
                .await
                .map(Arc::new)
        };
        let table = self.table.get_or_try_init(open).await?;
        check_same_table(id, table.id)?;
        Ok(table)
    }

    pub(super) async fn read(&self, split: &SplitSpec, sink: &Sink) -> Result<Ending> {
        match split {
            SplitSpec::Log(split) => read_log(self, split, sink).await,
            SplitSpec::Snapshot(split) => read_snapshot(self, split, sink).await,
            SplitSpec::Lake(split) => read_lake(self, split, sink).await,
        }
    }
}
