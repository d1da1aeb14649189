//! Finds INT96 timestamps that would wrap around in the 64-bit nanoseconds in which they are read.

use std::ops::Range;
use std::sync::Arc;

use arrow::array::{Array, ArrayData, TimestampSecondArray};
use arrow::datatypes::{DataType, FieldRef, Fields, Schema, TimeUnit};
use fluss_core::{Error, ErrorKind, Result, ResultExt};
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions};
use parquet::basic::Type;

use super::{PagedFile, read_metadata};
use crate::files::Files;

const SECONDS_THAT_FIT: Range<i64> = i64::MIN / 1_000_000_000..i64::MAX / 1_000_000_000;

/// Fails if one of `columns` holds such a value. INT96 has no statistics, so it reads them.
pub(crate) async fn check_int96_range(
    files: &Files,
    path: &str,
    size: u64,
    columns: &[&str],
    batch_rows: usize,
) -> Result<()> {
    let stored = read_metadata(files, path, size).await?;
    let leaves = stored.parquet_schema();
    let all = || 0..leaves.num_columns();
    let holders: Vec<_> = all()
        .filter(|it| leaves.column(*it).physical_type() == Type::INT96)
        .map(|it| leaves.get_column_root(it).name())
        .filter(|name| columns.contains(name))
        .collect();
    if holders.is_empty() {
        return Ok(());
    }
    // A map cannot be read in part.
    let wanted = all().filter(|it| holders.contains(&leaves.get_column_root(*it).name()));
    let fields: Fields = stored.schema().fields().iter().map(in_seconds).collect();
    let options = ArrowReaderOptions::new().with_schema(Arc::new(Schema::new(fields)));
    let metadata = ArrowReaderMetadata::try_new(stored.metadata().clone(), options);
    let metadata = metadata.or_kind(ErrorKind::Unsupported)?;
    let mut file = PagedFile::of_leaves(files, path, size, metadata, wanted.collect(), batch_rows)?;
    while let Some(batch) = file.next().await? {
        let mut columns = batch.columns().iter().zip(batch.schema_ref().fields());
        if let Some((_, field)) = columns.find(|(values, _)| !fits(&values.to_data())) {
            return Err(Error::unsupported(format!(
                "column `{}`: nanosecond timestamps are read natively only from 1677 to 2262",
                field.name()
            )));
        }
        // Only a wait can be cancelled.
        tokio::task::yield_now().await;
    }
    Ok(())
}

/// No other column of a lake is read in seconds.
fn in_seconds(field: &FieldRef) -> FieldRef {
    let of = match field.data_type() {
        DataType::Timestamp(TimeUnit::Nanosecond, zone) => {
            DataType::Timestamp(TimeUnit::Second, zone.clone())
        }
        DataType::Struct(fields) => DataType::Struct(fields.iter().map(in_seconds).collect()),
        DataType::List(item) => DataType::List(in_seconds(item)),
        DataType::Map(entry, sorted) => DataType::Map(in_seconds(entry), *sorted),
        other => other.clone(),
    };
    Arc::new(field.as_ref().clone().with_data_type(of))
}

fn fits(values: &ArrayData) -> bool {
    match values.data_type() {
        DataType::Timestamp(TimeUnit::Second, _) => TimestampSecondArray::from(values.clone())
            .iter()
            .flatten()
            .all(|it| SECONDS_THAT_FIT.contains(&it)),
        _ => values.child_data().iter().all(fits),
    }
}
