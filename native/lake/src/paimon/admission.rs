//! Refuses, before the first row, the splits for which the paimon crate would give wrong rows.

use fluss_core::{ColumnType, Error, MICROSECOND_PRECISION, Result};
use paimon::spec::DataFileMeta;
use paimon::{DataSplit, Table};

use crate::parquet::check_int96_range;
use crate::request::Request;

pub(super) async fn admit(
    request: &Request<'_>,
    table: &Table,
    splits: &[DataSplit],
    batch_rows: usize,
) -> Result<()> {
    let ignores_deletes = table.schema().core_options().ignore_delete();
    let far_timestamps = columns_that_may_outrun_nanoseconds(request);
    for split in splits {
        for (number, file) in split.data_files().iter().enumerate() {
            if ignores_deletes && file.delete_row_count.is_none_or(|it| it > 0) {
                return Err(Error::unsupported(
                    "deletes in a Paimon table with 'ignore-delete' are not read natively",
                ));
            }
            match format_of(file) {
                "parquet" if far_timestamps.is_empty() => {}
                "parquet" => {
                    let (path, size) = (split.data_file_path(file), file.file_size as u64);
                    check_int96_range(&request.files, &path, size, &far_timestamps, batch_rows)
                        .await?;
                }
                // The orc-rust crate ignores the rows to skip after a long run of rows to keep.
                "orc" if split.deletion_file_for_data_file_index(number).is_some() => {
                    return Err(Error::unsupported(
                        "deletion vectors on ORC files are not read natively",
                    ));
                }
                "orc" => request.refuse(
                    |it| it.timestamp_precision().is_some() || matches!(it, ColumnType::Char(_)),
                    "timestamps and CHAR in ORC files are not read natively",
                )?,
                // The crate would hold all rows of an Avro file in memory.
                other => {
                    return Err(Error::unsupported(format!(
                        "Paimon's file format `{other}` is not read natively"
                    )));
                }
            }
        }
    }
    Ok(())
}

pub(super) fn is_orc(file: &DataFileMeta) -> bool {
    format_of(file) == "orc"
}

fn format_of(file: &DataFileMeta) -> &str {
    file.file_name.rsplit('.').next().unwrap_or_default()
}

/// An ARROW log holds 64-bit nanoseconds too, so only rows that came another way can be beyond them.
/// The first tiering of a primary-key table takes its rows from a KV snapshot.
fn columns_that_may_outrun_nanoseconds<'a>(request: &'a Request<'_>) -> Vec<&'a str> {
    let table = request.table;
    let format = table.property("table.log.format");
    if !table.has_primary_key() && format.is_none_or(|it| it.eq_ignore_ascii_case("arrow")) {
        return Vec::new();
    }
    let has_nanoseconds =
        |of: &ColumnType| (of.timestamp_precision()).is_some_and(|it| it > MICROSECOND_PRECISION);
    (request.columns.iter())
        .filter(|it| it.column_type.holds(&has_nanoseconds))
        .map(|it| it.name.as_str())
        .collect()
}
