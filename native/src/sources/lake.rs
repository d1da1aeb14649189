//! A lake split: the lake's rows, less those that the log's tail replaces, and then the tail.

use arrow::array::{BooleanArray, RecordBatch};
use arrow::buffer::BooleanBuffer;
use arrow::compute::filter_record_batch;
use async_stream::try_stream;
use fluss_client::{LogRange, Projection};
use fluss_core::{Batch, BatchStream, Error, ErrorKind, MICROSECOND_PRECISION, Result, ResultExt};
use fluss_formats::merge::{KeyedColumns, Mask};
use fluss_lake::{LakeParts, Request};
use futures::TryStreamExt;

use super::{Sources, log};
use crate::LakeSplit;

pub(super) fn open<'a>(sources: &'a Sources, split: &'a LakeSplit) -> BatchStream<'a> {
    let filter = (split.pushed_filter.as_ref()).or(sources.scan.plan.exact_condition());
    Box::pin(try_stream! {
        let open = sources.table(split.bucket.table_id).await?;
        let projection = &*open.projection;
        let merge = match log::range_of_tail(split.bucket, split.tail.as_ref()) {
            Some(range) => Some((keyed_columns(projection, split)?, range)),
            None => None,
        };
        let columns = merge.as_ref().map_or(&projection.columns, |(keyed, _)| &keyed.columns);
        let request = Request::new(&sources.lake, &projection.table.descriptor, columns, filter);
        let mut lake = request.open(&split.parts, &open.lake).await?;
        let mut mask = match &merge {
            Some((keyed, range)) => read_mask(sources, projection, split, keyed, *range).await?,
            None => None,
        };

        let mut to_skip = split.skip;
        while let Some(batch) = lake.try_next().await? {
            let mut wanted = match filter {
                Some(filter) => filter.select(columns, &batch)?,
                None => BooleanBuffer::new_set(batch.num_rows()),
            };
            if let Some(mask) = &mut mask {
                wanted = mask.current_rows(&batch, &wanted).await?;
            }
            match select(batch, projection.columns.len(), wanted, &mut to_skip)? {
                Some(rows) => yield Batch::of_state(rows),
                // A task can be cancelled only while it waits.
                None => tokio::task::yield_now().await,
            }
        }
        drop(lake);
        check_all_skipped(split.skip, to_skip)?;

        if let Some(mask) = mask {
            for await batch in mask.into_rest() {
                yield batch?;
            }
        }
    })
}

fn is_iceberg(split: &LakeSplit) -> bool {
    matches!(&split.parts, LakeParts::Iceberg { files, .. } if !files.is_empty())
}

fn keyed_columns(projection: &Projection, split: &LakeSplit) -> Result<KeyedColumns> {
    let keyed = KeyedColumns::new(&projection.table.descriptor, &projection.columns)?;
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

/// `None` if the lake is to be read alone after all.
async fn read_mask<'a>(
    sources: &'a Sources,
    projection: &'a Projection,
    split: &LakeSplit,
    keyed: &'a KeyedColumns,
    range: LogRange,
) -> Result<Option<Mask<'a>>> {
    let changes = log::changes(sources, &projection.table, keyed, range);
    let is_frozen = sources.client.options().has_frozen_plans;
    match Mask::read(
        changes,
        keyed,
        &sources.tail_space,
        &sources.resources.budget,
    )
    .await
    {
        Ok(mask) if mask.has_invalid_text && is_iceberg(split) => Err(Error::unsupported(
            "a key is not valid UTF-8, and Iceberg has replaced the bytes by which it could be matched",
        )),
        // The lake outlives the partition, and a plan made now would read it alone.
        Err(error) if error.kind() == ErrorKind::PartitionDropped && !is_frozen => {
            tracing::info!(
                "Reading {} of the lake without its log, as its partition was dropped",
                split.bucket
            );
            Ok(None)
        }
        mask => mask.map(Some),
    }
}

/// The first `width` columns of the `wanted` rows, less those still to skip. `None` if none is left.
fn select(
    batch: RecordBatch,
    width: usize,
    wanted: BooleanBuffer,
    to_skip: &mut u64,
) -> Result<Option<RecordBatch>> {
    let count = wanted.count_set_bits();
    let skipped = (*to_skip).min(count as u64) as usize;
    *to_skip -= skipped as u64;
    if skipped == count {
        return Ok(None);
    }
    let columns: Vec<_> = (0..width).collect();
    let rows = batch
        .project(&columns)
        .and_then(|it| filter_record_batch(&it, &BooleanArray::new(wanted, None)));
    Ok(Some(
        rows.or_kind(ErrorKind::Internal)?
            .slice(skipped, count - skipped),
    ))
}

fn check_all_skipped(count: u64, left: u64) -> Result<()> {
    if left == 0 {
        return Ok(());
    }
    let found = count - left;
    Err(Error::invalid(format!(
        "the checkpoint is {count} rows into it, but it has only {found}"
    )))
}
