//! The columns and rows to read.

use std::sync::Arc;

use arrow::datatypes::SchemaRef;
use fluss_expr::{Exactness, Function};

use crate::error::Result;
use crate::table::in_table;
use crate::{Filter, Plan, Position, Split, Statistics, Table, enumerator};

/// What to read of a table.
#[derive(Clone, Debug)]
#[must_use]
pub struct Scan<'a> {
    pub(crate) table: &'a Table,
    pub(crate) columns: Vec<String>,
    pub(crate) filters: Vec<Filter>,
    pub(crate) limit: Option<u64>,
    pub(crate) lake_only: bool,
}

impl Table {
    /// A scan of every column and row, to be narrowed and then planned or followed.
    pub fn scan(&self) -> Scan<'_> {
        Scan {
            table: self,
            columns: self.columns.iter().map(|it| it.name.clone()).collect(),
            filters: Vec::new(),
            limit: None,
            lake_only: false,
        }
    }
}

impl Scan<'_> {
    /// Gives only these columns, in this order. With none, batches only count rows.
    ///
    /// `address.city` gives that field of a `ROW` as a column of this name, and reads no other.
    pub fn select(mut self, columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.columns = columns.into_iter().map(Into::into).collect();
        self
    }

    /// Gives only the rows that meet this filter and all earlier ones.
    pub fn filter(mut self, filter: Filter) -> Self {
        self.filters
            .extend((!filter.is_constant(true)).then_some(filter));
        self
    }

    /// Ends [`Plan::read`] or [`Scan::follow`] after so many rows. A single split has no limit.
    pub fn limit(mut self, rows: u64) -> Self {
        self.limit = Some(rows);
        self
    }

    /// Reads the lake's snapshot without the log that follows it.
    pub fn lake_only(mut self) -> Self {
        self.lake_only = true;
        self
    }

    /// The schema of the rows. It fails if a column or the filter is wrong, and asks no server.
    pub fn schema(&self) -> Result<SchemaRef> {
        self.table.schema_of(&self.for_reader()?.plan)
    }

    /// Freezes what the table holds now into splits.
    pub async fn plan(&self) -> Result<Plan> {
        let (table, scan) = (self.table, self.for_reader()?);
        let schema = table.schema_of(&scan.plan)?;
        let filter = scan.plan.condition(Exactness::Exact).cloned().map(Arc::new);
        let (client, lease) = (table.cluster.client.clone(), table.cluster.options.lease);
        let found = enumerator::enumerate(client, scan, table.id(), self.lake_only, lease).await;
        let found = found.map_err(|error| in_table(error, &table.path))?;
        let statistics = Statistics::of(&found);
        let splits = found.splits.into_iter().map(|part| Split {
            table: table.path.clone(),
            columns: self.columns.clone(),
            filter: filter.clone(),
            part,
        });
        Ok(Plan {
            table: table.clone(),
            schema,
            statistics,
            splits: splits.collect(),
            limit: self.limit,
            lease: found.lease,
            lake_partitions: found.lake_partitions,
            end: Position::new(found.table_id, found.log_ends),
        })
    }

    /// The splits of an earlier plan with this scan's columns, and its filter beside their own. They
    /// still hold the table as it was then, so several queries can read the same moment.
    pub fn narrow(&self, splits: &[Split]) -> Result<Vec<Split>> {
        let ours = self.for_reader()?.plan.condition(Exactness::Exact).cloned();
        let narrowed = splits.iter().map(|split| Split {
            columns: self.columns.clone(),
            filter: match (split.filter.clone(), ours.clone()) {
                (Some(own), Some(ours)) => Some(Function::And.of([(*own).clone(), ours]).into()),
                (own, ours) => own.or(ours.map(Arc::new)),
            },
            ..split.clone()
        });
        Ok(narrowed.collect())
    }

    pub(crate) fn for_reader(&self) -> Result<fluss_reader::Scan> {
        let filters = self.filters.iter().map(|it| it.bind(&self.table.columns));
        let filters = filters.collect::<Result<Vec<_>>>()?;
        let condition = (!filters.is_empty()).then(|| Function::And.of(filters));
        self.table.reader_scan(&self.columns, condition)
    }
}
