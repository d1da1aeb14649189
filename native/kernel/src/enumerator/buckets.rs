//! Asks the leaders of a partition's buckets where their logs start and end.

use std::ops::Range;

use fluss_client::rpc::messages::WhichOffset;
use fluss_client::{Partition, Table};
use fluss_core::{Bucket, Result};

pub(super) struct OffsetRange {
    pub bucket: Bucket,
    pub offsets: Range<i64>,
}

/// Gives each bucket's range, from `start_of` it to the offset that is asked for, and the count of buckets.
pub(super) async fn offset_ranges(
    table: &Table,
    partition: &Partition,
    which: WhichOffset,
    start_of: impl Fn(i32) -> i64,
) -> Result<(Vec<OffsetRange>, i32)> {
    let ends = table.offsets(partition.id, which).await?;
    let offset_ranges = (0..).zip(&ends).map(|(id, end)| OffsetRange {
        bucket: Bucket {
            table_id: table.id,
            partition_id: partition.id,
            id,
        },
        // A new leader can for a moment report an end that lies before the snapshot's offset.
        offsets: start_of(id)..start_of(id).max(*end),
    });
    Ok((offset_ranges.collect(), ends.len() as i32))
}
