//! Reads a snapshot split. All that can make it fall back is found out before its first row.

use futures::{StreamExt, TryStreamExt};

use super::data::runs_of;
use super::sst::Sst;
use super::values::ValueDecoder;
use crate::batch::Batch;
use crate::columns::{BATCH_BYTES, BatchBuilder};
use crate::error::{Error, ErrorKind, Result};
use crate::merge::{Entry, SortedMerge, packed, read_tail};
use crate::reader::{Ending, Scan, Sink};
use crate::rpc::messages::{SnapshotFile, SnapshotRequest};
use crate::spec::{Bucket, LogSplit, SnapshotSplit};
use crate::storage::Storage;
use crate::table::Table;

const CONCURRENT_INSPECTIONS: usize = 8;
/// RocksDB's records of itself. Entries carry their own order, so a scan needs none of them.
const BOOKKEEPING: [&str; 3] = ["CURRENT", "MANIFEST-", "OPTIONS-"];
/// Rows between two looks at the size of a batch, unless they are large.
const ROWS_PER_CHECK: usize = 64;
const MAX_ROWS: usize = 1 << 16;

/// Sends the split's rows to `sink`, in the order of their encoded keys.
pub(crate) async fn read_snapshot(
    scan: &Scan,
    split: &SnapshotSplit,
    sink: &Sink,
) -> Result<Ending> {
    let locate = |error: Error| match split.snapshot_id {
        Some(id) => error.at(format_args!("{}, snapshot {id}", split.bucket)),
        None => error,
    };
    let table = scan.table(split.bucket.table_id).await.map_err(locate)?;
    let error = match read(scan, table, split, sink).await {
        Err(error) if !error.is_retryable() => error,
        ended => return ended.map_err(locate),
    };
    // The files of a dropped table or partition go with it.
    match table.has_dropped(split.bucket.partition_id).await {
        Ok(true) => Ok(Ending::PartitionDropped),
        Err(gone) if gone.kind() == ErrorKind::TableGone => Err(locate(gone)),
        _ => Err(locate(error)),
    }
}

async fn read(scan: &Scan, table: &Table, split: &SnapshotSplit, sink: &Sink) -> Result<Ending> {
    let hand_over = |error: Error| match error.kind() {
        ErrorKind::Unsupported => Ok(Ending::HandOver(format!("KV snapshot: {error}"))),
        _ => Err(error),
    };
    let admitted = async {
        let files = match split.snapshot_id {
            Some(id) => inspect_files(table, split.bucket, id).await?,
            None => Vec::new(),
        };
        Ok((ValueDecoder::new(table)?, files))
    };
    let (values, files) = match admitted.await {
        Ok(admitted) => admitted,
        Err(error) => return hand_over(error),
    };
    let (mut runs, _tail_memory) = match split.tail.clone().filter(|it| it.start.max(0) < it.end) {
        Some(offsets) => {
            let stretch = LogSplit {
                bucket: split.bucket,
                start: offsets.start,
                stop: Some(offsets.end),
            };
            match read_tail(scan, table, &stretch, sink).await {
                Ok(Ok(tail)) => (tail.runs, Some(tail.memory)),
                Ok(Err(ending)) => return Ok(ending),
                Err(error) => return hand_over(error),
            }
        }
        None => (Vec::new(), None),
    };
    let (file_runs, read_ahead) = runs_of(files, &table.storage, scan.fetched.capacity());
    let _read_ahead = scan.fetched.reserve(read_ahead).await?;
    runs.extend(file_runs);
    let mut merge = SortedMerge::new(runs);
    skip_rows(&mut merge, split.skip).await?;
    send_rows(merge, values, table, sink).await?;
    Ok(Ending::Finished)
}

async fn inspect_files(table: &Table, bucket: Bucket, snapshot_id: i64) -> Result<Vec<Sst>> {
    let request = SnapshotRequest {
        table_id: bucket.table_id,
        partition_id: bucket.partition_id,
        bucket: bucket.id,
        snapshot_id,
    };
    let files = table.cluster.insist(&request).await?.files;
    let inspections = files.into_iter().map(|file| inspect(&table.storage, file));
    let inspected = futures::stream::iter(inspections).buffered(CONCURRENT_INSPECTIONS);
    let inspected: Vec<_> = inspected.try_collect().await?;
    Ok(inspected.into_iter().flatten().collect())
}

async fn inspect(storage: &Storage, file: SnapshotFile) -> Result<Option<Sst>> {
    let SnapshotFile { path, name } = file;
    if name.ends_with(".sst") {
        return Sst::inspect(storage, &path).await.map(Some);
    }
    // Fluss turns RocksDB's own log off, which leaves an empty file.
    if BOOKKEEPING.iter().any(|it| name.starts_with(it)) || storage.size(&path).await? == 0 {
        return Ok(None);
    }
    Err(Error::unsupported(format!("it has the file {name}")))
}

async fn skip_rows(merge: &mut SortedMerge, count: u64) -> Result<()> {
    let mut skipped = 0;
    while skipped < count {
        if !merge.advance().await? {
            return Err(Error::new(
                ErrorKind::InvalidArgument,
                format!("the checkpoint is {count} rows into it, but it has only {skipped}"),
            ));
        }
        skipped += u64::from(merge.entry().is_some());
    }
    Ok(())
}

async fn send_rows(
    mut merge: SortedMerge,
    mut values: ValueDecoder<'_>,
    table: &Table,
    sink: &Sink,
) -> Result<()> {
    let (mut batch, mut more) = (BatchBuilder::new(&table.arrow_schema), true);
    while more {
        let (mut rows, mut stored_bytes) = (0, 0);
        while rows < MAX_ROWS {
            more = merge.advance_in_place()? || merge.advance().await?;
            let (appended, size) = match merge.entry() {
                Some(Entry::Stored(value)) => (values.append(value, &mut batch).await, value.len()),
                Some(Entry::Packed(row)) => (packed::unpack(row, &mut batch), row.len()),
                None if more => continue,
                None => break,
            };
            appended.map_err(|error| merge.locate(error))?;
            (rows, stored_bytes) = (rows + 1, stored_bytes + size);
            let worth_a_look = rows % ROWS_PER_CHECK == 0 || stored_bytes >= BATCH_BYTES;
            if worth_a_look && batch.size() >= BATCH_BYTES {
                break;
            }
        }
        if rows > 0 {
            let (successor, log) = (batch.successor(), None);
            let full = std::mem::replace(&mut batch, successor);
            sink.send(|| full.finish(rows).map(|rows| Batch { rows, log }))
                .await?;
        }
    }
    Ok(())
}
