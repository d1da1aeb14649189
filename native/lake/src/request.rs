//! A request for rows of the lake, and what the readers of both formats work out from it.

use arrow::array::RecordBatch;
use arrow::datatypes::SchemaRef;
use fluss_core::{ColumnType, Error, Expr, NamedType, Result, TableDescriptor, arrow_schema};
use fluss_formats::BATCH_BYTES;
use futures::StreamExt;
use futures::future::BoxFuture;
use futures::stream::BoxStream;

use crate::conform::conform;
use crate::files::Files;
use crate::{Lake, LakeMetadata, LakeParts};

const SYSTEM_COLUMNS: [&str; 3] = ["__bucket", "__offset", "__timestamp"];

/// Rows in the order of the lake's own reader. Inside this crate they still have the lake's Arrow
/// types, and only those of the columns that the lake has.
pub type LakeRows<'a> = BoxStream<'a, Result<RecordBatch>>;

pub struct Request<'a> {
    pub(crate) table: &'a TableDescriptor,
    pub(crate) columns: &'a [NamedType],
    pub(crate) schema: SchemaRef,
    pub(crate) filter: Option<&'a Expr>,
    pub(crate) files: Files,
}

impl<'a> Request<'a> {
    /// Asks for `columns`. Rows that do not meet `filter` may be left out, but not all of them are.
    pub fn new(
        lake: &Lake,
        table: &'a TableDescriptor,
        columns: &'a [NamedType],
        filter: Option<&'a Expr>,
    ) -> Self {
        Self {
            table,
            columns,
            schema: arrow_schema(columns),
            filter,
            files: lake.files(),
        }
    }

    /// Checks all that can be known before a data file is opened, and then gives the rows of `parts`.
    pub fn open(
        &'a self,
        parts: &'a LakeParts,
        metadata: &'a LakeMetadata,
    ) -> BoxFuture<'a, Result<LakeRows<'a>>> {
        Box::pin(async move {
            let rows = self
                .files
                .guard(self.open_in_format(parts, metadata).await?);
            Ok(rows.map(|batch| conform(&batch?, &self.schema)).boxed())
        })
    }

    async fn open_in_format(
        &'a self,
        parts: &'a LakeParts,
        metadata: &LakeMetadata,
    ) -> Result<LakeRows<'a>> {
        match parts {
            LakeParts::Paimon(splits) if splits.is_empty() => Ok(futures::stream::empty().boxed()),
            LakeParts::Iceberg { files, .. } if files.is_empty() => {
                Ok(futures::stream::empty().boxed())
            }
            #[cfg(feature = "paimon")]
            LakeParts::Paimon(splits) => {
                crate::paimon::open(self, &metadata.paimon_schemas, splits).await
            }
            #[cfg(feature = "iceberg")]
            LakeParts::Iceberg { schema, files } => crate::iceberg::open(self, schema, files),
            #[allow(unreachable_patterns)]
            _ => Err(Error::unsupported(
                "this build leaves the lake's format out",
            )),
        }
    }

    /// The positions, among the lake's columns, of those to read. There is at least one.
    pub(crate) fn positions_in(&self, lake: &[&str]) -> Result<Vec<usize>> {
        let is_known =
            |name: &&&str| SYSTEM_COLUMNS.contains(name) || self.table.schema.column(name).is_ok();
        let mut positions = Vec::new();
        for NamedType { name, .. } in self.columns {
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
    pub(crate) fn refuse(
        &self,
        is_affected: impl Fn(&ColumnType) -> bool,
        problem: &str,
    ) -> Result<()> {
        match self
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
