//! Reads a lake split: the lake's rows, less those that the log's tail replaces, and then the tail.

use arrow::array::{BooleanArray, RecordBatch};
use arrow::buffer::BooleanBuffer;
use arrow::compute::filter_record_batch;
use futures::{StreamExt, TryStreamExt};

use super::conform::conform;
use super::files::Files;
use super::request::{LakeRows, Request};
use crate::batch::Batch;
use crate::error::{Error, ErrorKind, Result};
use crate::merge::{KeyedScan, Mask, stretch_of};
use crate::reader::{Ending, Scan, Sink};
use crate::spec::{LakeParts, LakeSplit};
use crate::table::Table;
use crate::table::types::MICROSECOND_PRECISION;

/// Sends the split's rows to `sink`.
pub(crate) async fn read_lake(scan: &Scan, split: &LakeSplit, sink: &Sink) -> Result<Ending> {
    let locate = |error: Error| error.at(format_args!("{} of the lake", split.bucket));
    let table = match scan.table(split.bucket.table_id).await {
        Ok(table) => table,
        Err(error) => return Ending::of_unopened_table(locate(error)),
    };
    let mut output = Output {
        table,
        sink,
        to_skip: split.skip,
        has_sent: false,
    };
    match read(scan, split, &mut output).await {
        Err(error) if stock_may_cope(&error) && (split.is_resumable || !output.has_sent) => {
            Ok(Ending::HandOver(error.at("lake")))
        }
        ended => ended.map_err(locate),
    }
}

/// Java has other credentials to try, and decodes some files that the crates refuse.
fn stock_may_cope(error: &Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::Unsupported | ErrorKind::Corrupt | ErrorKind::Denied
    )
}

async fn read(scan: &Scan, split: &LakeSplit, output: &mut Output<'_>) -> Result<Ending> {
    let (table, sink) = (output.table, output.sink);
    let merge = stretch_of(split.bucket, split.tail.as_ref());
    let merge = merge
        .map(|stretch| keyed_scan(table, split).map(|keyed| (keyed, stretch)))
        .transpose()?;
    let request = Request {
        table: merge.as_ref().map_or(table, |(keyed, _)| &keyed.table),
        filter: scan.spec.lake.filter.as_ref(),
        files: Files::new(scan.lake.storage.clone(), scan.fetched.clone()),
    };
    let lake = open(scan, &request, &split.parts).await?;
    let mut lake = request.files.guard(lake);
    let mut mask = match &merge {
        Some((keyed, stretch)) => match Mask::read(scan, keyed, stretch, sink).await? {
            Ok(mask) if mask.has_invalid_text && is_iceberg(split) => {
                return Err(Error::unsupported(
                    "a key is not valid UTF-8, and Iceberg has replaced the bytes by which it could be matched",
                ));
            }
            Ok(mask) => Some(mask),
            // The lake outlives the partition, and a plan made now would read it alone.
            Err(Ending::PartitionDropped) if !scan.spec.lake.needs_its_tail => None,
            Err(ending) => return Ok(ending),
        },
        None => None,
    };
    while let Some(batch) = lake.try_next().await? {
        let batch = conform(&batch, &request.table.arrow_schema)?;
        let mut wanted = match request.filter {
            Some(filter) => filter.select(&request.table.columns, &batch)?,
            None => BooleanBuffer::new_set(batch.num_rows()),
        };
        if let Some(mask) = &mut mask {
            wanted = mask.current_rows(&batch, &wanted).await?;
        }
        output.send(&batch, wanted).await?;
    }
    drop(lake);
    if output.to_skip > 0 {
        let (count, found) = (split.skip, split.skip - output.to_skip);
        let problem = format!("the checkpoint is {count} rows into it, but it has only {found}");
        return Err(Error::new(ErrorKind::InvalidArgument, problem));
    }
    if let Some(mask) = mask {
        output.has_sent = true;
        mask.send_rest(table, sink).await?;
    }
    Ok(Ending::Finished)
}

fn is_iceberg(split: &LakeSplit) -> bool {
    matches!(&split.parts, LakeParts::Iceberg { files, .. } if !files.is_empty())
}

fn keyed_scan(table: &Table, split: &LakeSplit) -> Result<KeyedScan> {
    let keyed = KeyedScan::new(table)?;
    let is_cut = |precision| is_iceberg(split) && precision > MICROSECOND_PRECISION;
    if let Some(column) = keyed
        .key()
        .find(|it| it.column_type.timestamp_precision().is_some_and(is_cut))
    {
        let problem = format!(
            "Iceberg has lost the nanoseconds of the key column `{}`",
            column.name
        );
        return Err(Error::unsupported(problem));
    }
    Ok(keyed)
}

/// Checks all that can be known before a data file is opened.
#[cfg_attr(not(feature = "paimon"), allow(unused_variables))]
async fn open<'a>(
    scan: &Scan,
    request: &'a Request<'a>,
    parts: &'a LakeParts,
) -> Result<LakeRows<'a>> {
    match parts {
        LakeParts::Paimon(splits) if splits.is_empty() => Ok(futures::stream::empty().boxed()),
        LakeParts::Iceberg { files, .. } if files.is_empty() => {
            Ok(futures::stream::empty().boxed())
        }
        #[cfg(feature = "paimon")]
        LakeParts::Paimon(splits) => {
            super::paimon::open(request, &scan.lake.paimon_schemas, splits).await
        }
        #[cfg(feature = "iceberg")]
        LakeParts::Iceberg { schema, files } => super::iceberg::open(request, schema, files),
        #[allow(unreachable_patterns)]
        _ => Err(Error::unsupported(
            "this build leaves the lake's format out",
        )),
    }
}

struct Output<'a> {
    table: &'a Table,
    sink: &'a Sink,
    to_skip: u64,
    has_sent: bool,
}

impl Output<'_> {
    /// `batch` may have further columns after those of the table's scan.
    async fn send(&mut self, batch: &RecordBatch, wanted: BooleanBuffer) -> Result<()> {
        let count = wanted.count_set_bits();
        let skipped = self.to_skip.min(count as u64) as usize;
        self.to_skip -= skipped as u64;
        if skipped == count {
            // Only a wait can be cancelled.
            tokio::task::yield_now().await;
            return Ok(());
        }
        let columns: Vec<_> = (0..self.table.columns.len()).collect();
        let select =
            || filter_record_batch(&batch.project(&columns)?, &BooleanArray::new(wanted, None));
        let rows = select()
            .map_err(Error::internal)?
            .slice(skipped, count - skipped);
        self.has_sent = true;
        self.sink.send(|| Ok(Batch::of_state(rows))).await
    }
}
