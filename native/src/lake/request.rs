//! What the reader of either lake format is asked for.

use arrow::array::RecordBatch;
use futures::stream::BoxStream;

use super::files::Files;
use crate::columns::BATCH_BYTES;
use crate::error::{Error, Result};
use crate::filter::Predicate;
use crate::table::Table;
use crate::table::types::{ColumnType, NamedType};

const SYSTEM_COLUMNS: [&str; 3] = ["__bucket", "__offset", "__timestamp"];

/// Batches in the lake's own Arrow types, with those of the columns that the lake has.
pub(super) type LakeRows<'a> = BoxStream<'a, Result<RecordBatch>>;

pub(super) struct Request<'a> {
    /// Its columns are the ones to read.
    pub table: &'a Table,
    /// Rows that do not meet it need not be read.
    pub filter: Option<&'a Predicate>,
    pub files: Files,
}

impl Request<'_> {
    /// The positions, among the lake's columns, of those to read. There is at least one.
    pub fn positions_in(&self, lake: &[&str]) -> Result<Vec<usize>> {
        let is_known =
            |name: &&&str| SYSTEM_COLUMNS.contains(name) || self.table.schema.column(name).is_ok();
        let mut positions = Vec::new();
        for NamedType { name, .. } in &self.table.columns {
            match (
                lake.iter().position(|it| it == name),
                lake.iter().find(|it| !is_known(it)),
            ) {
                (Some(position), _) => positions.push(position),
                // It was added after the lake's rows were written.
                (None, None) => {}
                (None, Some(other)) => {
                    let problem =
                        format!("the lake has a column `{other}`, and none named `{name}`");
                    return Err(Error::unsupported(problem));
                }
            }
        }
        if positions.is_empty() {
            positions.push(0);
        }
        Ok(positions)
    }

    /// Refuses the read if a column holds a type that `is_affected` by `problem`.
    pub fn refuse(&self, is_affected: impl Fn(&ColumnType) -> bool, problem: &str) -> Result<()> {
        match self
            .table
            .columns
            .iter()
            .find(|it| it.column_type.holds(&is_affected))
        {
            Some(column) => Err(Error::unsupported(format!(
                "column `{}`: {problem}",
                column.name
            ))),
            None => Ok(()),
        }
    }
}

/// The rows for a batch of about the usual size, from files of these sizes and row counts.
pub(super) fn batch_rows(files: impl Iterator<Item = (u64, u64)>) -> usize {
    const USUAL_COMPRESSION: u64 = 2;
    let widest = files
        .map(|(size, rows)| size / rows.max(1))
        .max()
        .unwrap_or(0);
    (BATCH_BYTES as u64 / widest.saturating_mul(USUAL_COMPRESSION).max(1)).clamp(16, 4096) as usize
}

/// The fields of the row that has this name among `columns`, if there is one.
pub(super) fn fields_of<'a>(columns: &'a [NamedType], name: &str) -> Option<&'a [NamedType]> {
    match &columns.iter().find(|it| it.name == name)?.column_type {
        ColumnType::Row(fields) => Some(fields),
        _ => None,
    }
}
