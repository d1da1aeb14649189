//! Lists the files of a lake's snapshot, and finds out whether a key can be in them twice.
//!
//! Tiering writes a delete to Iceberg only where the log has the old row. It has none for an update
//! under `table.changelog.image = wal`, nor for a key that a dropped partition of the same name had.

use std::collections::BTreeSet;

use fluss_core::{Budget, Result};
use fluss_expr::Exactness;
use fluss_lake::{Catalog, Lake, Listing};

use super::Enumerator;
use super::lake::Tiered;

impl Enumerator<'_> {
    pub(super) async fn list_lake(&self, tiered: &Tiered) -> Result<Listing> {
        let (scan, table) = (self.scan, &self.table.descriptor);
        let timeout = self.table.cluster.options.request_timeout;
        let lake = Lake::new(
            Catalog::new(&scan.options.lake_catalog, &scan.table, table, timeout),
            &scan.options.storage,
            Budget::new(scan.options.memory),
            Default::default(),
            None,
        );
        let list = |filter, repeating_key| lake.list(tiered.snapshot_id, filter, repeating_key);
        let (filter, key) = (
            scan.plan.condition(Exactness::Exact),
            &table.schema.primary_key[..],
        );
        if !table.has_primary_key() || !table.is_set("table.datalake.format", "iceberg") {
            return list(filter, None).await;
        }
        if table.is_set("table.changelog.image", "wal") {
            return list(filter, Some(key)).await;
        }

        let (live, mut dropped) = (self.table.partitions().await?, tiered.partition_ids());
        dropped.retain(|id| live.iter().all(|it| it.id != Some(*id)));
        if dropped.is_empty() {
            return list(filter, None).await;
        }
        // The servers do not name dropped partitions. But unless a name was used again, each has left
        // one in the lake that no partition has now.
        let all = list(None, None).await?;
        let mut left_behind: BTreeSet<_> = all.pieces.iter().flat_map(|it| &it.partition).collect();
        for partition in &live {
            left_behind.remove(&partition.values);
        }
        match (dropped.len() > left_behind.len(), filter) {
            (true, _) => list(filter, Some(key)).await,
            (false, Some(_)) => list(filter, None).await,
            (false, None) => Ok(all),
        }
    }
}
