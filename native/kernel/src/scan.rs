//! The columns and rows to read.

use fluss_reader::Predicate;

use crate::error::{Error, Result};
use crate::split::Contents;
use crate::table::in_table;
use crate::{Filter, Plan, Split, Statistics, Table, planning, standard};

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
        let filter = (!filters.is_empty()).then_some(Predicate::And(filters));
        let spec = table.spec(&self.columns, filter.as_ref())?;
        let schema = standard::schema(&spec.output_columns().map_err(Error::of)?);
        let client = spec.client.clone();
        let planned = planning::plan(spec, self.lake_only, table.options.lease).await;
        let planned = planned.map_err(|error| in_table(error, &table.path))?;
        let statistics = Statistics::of(&planned);
        let splits = planned.splits.into_iter().map(|part| {
            Split(Contents {
                table: table.path.clone(),
                columns: self.columns.clone(),
                filter: filter.clone(),
                part,
            })
        });
        Ok(Plan {
            schema,
            statistics,
            splits: splits.collect(),
            lease: planned.lease.map(|id| (client, id)),
        })
    }
}
