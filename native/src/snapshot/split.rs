//! Reads a snapshot split. All that can make it fall back is found out before its first row.

use futures::{StreamExt, TryStreamExt};

use super::data::runs_of;
use super::sst::Sst;
use super::values::ValueDecoder;
use crate::error::{Error, ErrorKind, Result};
use crate::merge::{KeyedScan, SortedMerge, read_tail, send_rows, stored_keys, stretch_of};
use crate::reader::{Ending, Scan, Sink};
use crate::rpc::messages::{SnapshotFile, SnapshotRequest};
use crate::spec::{Bucket, SnapshotSplit};
use crate::storage::Storage;
use crate::table::Table;

const CONCURRENT_INSPECTIONS: usize = 8;
/// RocksDB's records of itself. Entries carry their own order, so a scan needs none of them.
const BOOKKEEPING: [&str; 3] = ["CURRENT", "MANIFEST-", "OPTIONS-"];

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
    let table = match scan.table(split.bucket.table_id).await {
        Ok(table) => table,
        Err(error) => return Ending::of_unopened_table(locate(error)),
    };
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
        ErrorKind::Unsupported => Ok(Ending::HandOver(error.at("KV snapshot"))),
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
    let (mut runs, _tail_memory) = match stretch_of(split.bucket, split.tail.as_ref()) {
        Some(stretch) => {
            let tail = async {
                let keyed = KeyedScan::new(table)?;
                read_tail(scan, &keyed, &stretch, sink, stored_keys(&keyed)?).await
            };
            match tail.await {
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
