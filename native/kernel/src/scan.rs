//! The columns and rows to read.

use std::panic::AssertUnwindSafe;

use fluss_core::Function;
use fluss_reader::planning;

use crate::error::{Error, Result};
use crate::split::v1::{Contents, Predicate};
use crate::table::in_table;
use crate::{Filter, Plan, Split, Statistics, Table, standard};

/// What to read of a table.
#[derive(Clone, Debug)]
#[must_use]
pub struct Scan<'a> {
    table: &'a Table,
    columns: Vec<String>,
    filters: Vec<Filter>,
    lake_only: bool,
}

impl<'a> Scan<'a> {
    pub(crate) fn of(table: &'a Table) -> Self {
        Self {
            table,
            columns: table.columns.iter().map(|it| it.name.clone()).collect(),
            filters: Vec::new(),
            lake_only: false,
        }
    }

    /// Gives only these columns, in this order. With none, batches only count rows.
    pub fn select(mut self, columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.columns = columns.into_iter().map(Into::into).collect();
        self
    }

    /// Gives only the rows that meet this filter and all earlier ones.
    pub fn filter(mut self, filter: Filter) -> Self {
        self.filters.push(filter);
        self
    }

    /// Reads the lake's snapshot without the log that follows it.
    pub fn lake_only(mut self) -> Self {
        self.lake_only = true;
        self
    }

    /// Freezes what the table holds now into splits.
    pub async fn plan(&self) -> Result<Plan> {
        let table = self.table;
        let filters = self.filters.iter().map(|it| it.bind(&table.columns));
        let filters = filters.collect::<Result<Vec<_>>>()?;
        let condition = (!filters.is_empty()).then(|| Function::And.of(filters));
        let filter = condition.as_ref().map(Predicate::try_from).transpose()?;
        let scan = table.reader_scan(&self.columns, condition)?;
        let schema = standard::schema(&scan.plan.output_columns().map_err(Error::of)?);
        let client = table.client.clone();
        let planned =
            planning::plan(client.clone(), scan, self.lake_only, table.options.lease).await;
        let planned = planned.map_err(|error| in_table(error, &table.path))?;
        let statistics = Statistics::of(&planned);
        let splits = planned.splits.into_iter().map(|part| {
            Split(Contents {
                table: table.path.clone().into(),
                columns: self.columns.clone(),
                filter: filter.clone(),
                part: part.into(),
            })
        });
        Ok(Plan {
            schema,
            statistics,
            splits: splits.collect(),
            lease: planned.lease.map(|id| (AssertUnwindSafe(client), id)),
        })
    }
}
