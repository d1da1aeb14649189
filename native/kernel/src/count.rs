//! Counts rows, and reads as little as it can to do so.

use futures::TryStreamExt;

use crate::error::Result;
use crate::{Scan, Split, Table};

impl Scan<'_> {
    /// How many rows a read would give now. See [`Table::count_splits`] for what this reads.
    pub async fn count(&self) -> Result<u64> {
        let plan = self.plan().await?;
        let counted = self
            .table
            .count_up_to(plan.splits(), self.limit.unwrap_or(u64::MAX))
            .await;
        // Should this fail, the lease ends by itself.
        _ = plan.release().await;
        counted
    }
}

impl Table {
    /// How many rows these splits have. Without a filter, the log of a log table is counted by its
    /// offsets. Of all else, it reads the keys and the filter's columns, or else one column.
    pub async fn count_splits(&self, splits: &[Split]) -> Result<u64> {
        self.count_up_to(splits, u64::MAX).await
    }

    async fn count_up_to(&self, splits: &[Split], limit: u64) -> Result<u64> {
        let (mut count, mut to_read) = (0, Vec::new());
        for split in splits {
            match split.log_offsets() {
                Some(offsets) if split.filter.is_none() && split.table == self.path => {
                    count += offsets.end.abs_diff(offsets.start);
                }
                _ => to_read.push(Split {
                    columns: Vec::new(),
                    ..split.clone()
                }),
            }
        }
        let mut batches = self.read_splits(&to_read)?;
        while count < limit
            && let Some(batch) = batches.try_next().await?
        {
            count += batch.num_rows() as u64;
        }
        Ok(count.min(limit))
    }
}
