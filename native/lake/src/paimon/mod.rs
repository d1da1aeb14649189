//! Reads Paimon's splits, with its merge engines and deletion vectors, and without its catalog.

mod admission;
mod condition;
mod file_io;
mod listing;
mod plain;
mod schemas;

use std::collections::HashMap;
use std::slice;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use fluss_core::{ErrorKind, NamedType, Result, ResultExt};
use futures::{StreamExt, TryStreamExt};
use paimon::DataSplit;
use paimon::arrow::ReadBudget;
use paimon::spec::{DataField, DataType, RowType};

use self::condition::Conditions;
pub(super) use self::listing::list;
use self::plain::Plain;
pub(super) use self::schemas::Schemas;
use super::request::{LakeRows, Request, batch_rows, fields_of};

pub(super) async fn open<'a>(
    request: &'a Request<'a>,
    schemas: &Schemas,
    splits: &[String],
) -> Result<LakeRows<'a>> {
    let splits = splits
        .iter()
        .map(|it| decode(it))
        .collect::<Result<Vec<_>>>()?;
    let files = || splits.iter().flat_map(DataSplit::data_files);

    let rows = batch_rows(files().map(|it| (it.file_size as u64, it.row_count as u64)));
    let options = HashMap::from([("read.batch-size".into(), rows.to_string())]);
    let table = schemas
        .table_of(&request.files, &splits)
        .await?
        .copy_with_options(options);
    admission::admit(request, &table, &splits, rows).await?;
    let fields = table.schema().fields();
    let names: Vec<_> = fields.iter().map(DataField::name).collect();
    let mut positions = request.positions_in(&names)?;
    positions.sort_unstable();
    let read_type: Vec<_> = (positions.into_iter())
        .map(|it| pruned(&fields[it], request.columns))
        .collect();
    let condition = request
        .filter
        // The crate's ORC reader can drop rows that match, for example by a Bloom filter on a BOOLEAN.
        .filter(|_| !files().any(admission::is_orc))
        .and_then(|it| it.implied(&Conditions::new(fields)));
    // With a condition, the crate can skip row groups and pages.
    let plain = Plain::new(request, &table, &read_type, rows).filter(|_| condition.is_none());

    let mut builder = table.new_read_builder();
    builder.with_read_type(read_type);
    // By default, eight row groups are in memory at once.
    builder.with_parquet_read_budget(Arc::new(
        ReadBudget::new(1, 1).or_kind(ErrorKind::Internal)?,
    ));
    if let Some(condition) = condition {
        builder.with_filter(condition);
    }
    let read = builder.new_read().or_kind(ErrorKind::Unsupported)?;
    // Given several splits, the crate would interleave their rows.
    let by_the_crate = |split: &DataSplit| -> Result<LakeRows<'a>> {
        let rows = read.to_arrow(slice::from_ref(split));
        let rows = rows.or_kind(ErrorKind::Unsupported)?;
        Ok(rows.map_err(|error| request.files.explain(error)).boxed())
    };
    let mut streams = Vec::new();
    for split in &splits {
        match plain.as_ref().filter(|it| it.needs_no_merge(split)) {
            Some(plain) => {
                for file in plain::file_by_file(split)? {
                    let otherwise = by_the_crate(&file)?;
                    streams.push(plain.clone().read(file, otherwise));
                }
            }
            None => streams.push(by_the_crate(split)?),
        }
    }
    Ok(futures::stream::iter(streams).flatten().boxed())
}

/// `field`, less the fields inside it that its namesake among `wanted` leaves out.
fn pruned(field: &DataField, wanted: &[NamedType]) -> DataField {
    let (DataType::Row(row), Some(wanted)) = (field.data_type(), fields_of(wanted, field.name()))
    else {
        return field.clone();
    };
    let kept = row
        .fields()
        .iter()
        .filter(|it| wanted.iter().any(|wanted| wanted.name == it.name()));
    let row = RowType::with_nullable(
        field.data_type().is_nullable(),
        kept.map(|it| pruned(it, wanted)).collect(),
    );
    DataField::new(field.id(), field.name().into(), DataType::Row(row))
}

pub fn decode(split: &str) -> Result<DataSplit> {
    const UNKNOWN: &str = "Paimon's split is not understood";
    let bytes = BASE64_STANDARD
        .decode(split)
        .or_say(ErrorKind::Unsupported, UNKNOWN)?;
    DataSplit::deserialize(&bytes).or_say(ErrorKind::Unsupported, UNKNOWN)
}
