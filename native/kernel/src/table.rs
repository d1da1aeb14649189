//! A table, from which scans start and by which splits are read.

use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

use arrow::datatypes::SchemaRef;
use fluss_core::{Exactness, Expr, Filter, NamedType, ScanPlan, TablePath};
use fluss_reader::{Client, planning};

use crate::error::{Error, Result};
use crate::{Batches, Options, Scan, Split, standard};

/// A table, with the columns that it had when it was opened.
///
/// Its clones, plans and streams share connections and storage tokens. Idle connections close when
/// the last of them is dropped.
#[derive(Clone)]
pub struct Table {
    pub(crate) client: Arc<Client>,
    pub(crate) options: Options,
    pub(crate) path: TablePath,
    pub(crate) columns: Vec<NamedType>,
}

// No code of the caller runs while the client is being changed, so no panic of theirs can damage it.
impl UnwindSafe for Table {}
impl RefUnwindSafe for Table {}

impl fmt::Debug for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Table")
            .field("options", &self.options)
            .field("path", &self.path)
            .field("columns", &self.columns)
            .finish()
    }
}

impl Table {
    /// Looks up the table named `DATABASE.TABLE`.
    pub async fn open(mut options: Options, name: &str) -> Result<Self> {
        let parts = name.split_once('.');
        let (database, name) =
            parts.ok_or_else(|| Error::invalid(format!("`{name}` is not DATABASE.TABLE")))?;
        let path = TablePath {
            database: database.into(),
            name: name.into(),
        };
        let client = Arc::new(Client::new(options.checked_client()?));
        let facts = planning::describe(client.clone(), path.clone()).await;
        let facts = facts.map_err(|error| in_table(error, &path))?;
        for (key, value) in facts.lake_options {
            options.read.lake_catalog.entry(key).or_insert(value);
        }
        Ok(Self {
            client,
            options,
            path,
            columns: facts.columns,
        })
    }

    /// All of the table's columns.
    pub fn schema(&self) -> SchemaRef {
        standard::schema(&self.columns)
    }

    /// A scan of every column and row, to be narrowed and then planned.
    pub fn scan(&self) -> Scan<'_> {
        Scan::of(self)
    }

    /// Starts reading a split of this table, whichever process has planned it.
    pub fn read_split(&self, split: &Split) -> Result<Batches> {
        let split = &split.0;
        let table = TablePath::from(split.table.clone());
        if table != self.path {
            return Err(Error::invalid(format!(
                "the split is of {table}, not of {}",
                self.path
            )));
        }
        let scan = self.reader_scan(&split.columns, split.filter.clone().map(Expr::from))?;
        Batches::start(self.client.clone(), scan, split.part.clone().into())
    }

    /// What the reader needs to give the `output` columns of the rows that meet `condition`.
    pub(crate) fn reader_scan(
        &self,
        output: &[String],
        condition: Option<Expr>,
    ) -> Result<fluss_reader::Scan> {
        let mut read = Vec::<NamedType>::new();
        let tested = condition
            .iter()
            .flat_map(Expr::fields)
            .filter_map(<[_]>::first);
        for name in output.iter().chain(tested) {
            if read.iter().all(|it| it.name != *name) {
                read.push(find(&self.columns, name)?.clone());
            }
        }
        // A lake's reader needs a column to count rows by.
        if read.is_empty() {
            read.extend(self.columns.first().cloned());
        }
        let plan = ScanPlan {
            read,
            filter: condition.map(|condition| Filter {
                condition,
                exactness: Exactness::Exact,
            }),
            output: output.iter().map(Expr::column).collect(),
            event_time: None,
            aggregate: None,
        };
        Ok(fluss_reader::Scan {
            table: self.path.clone(),
            plan,
            options: self.options.read.clone(),
        })
    }
}

pub(crate) fn find<'a>(columns: &'a [NamedType], name: &str) -> Result<&'a NamedType> {
    columns.iter().find(|it| it.name == name).ok_or_else(|| {
        let known: Vec<_> = columns.iter().map(|it| it.name.as_str()).collect();
        Error::invalid(format!(
            "no column is named `{name}`; there are: {}",
            known.join(", ")
        ))
    })
}

pub(crate) fn in_table(error: fluss_core::Error, path: &TablePath) -> Error {
    Error::of(error.at(format_args!("table {path}")))
}
