//! A table, from which scans start and by which splits are read.

use arrow::datatypes::SchemaRef;
use fluss_reader::{NamedType, Predicate, ScanSpec, TablePath, plan};

use crate::error::{Error, Result};
use crate::{Batches, Options, Scan, Split, standard};

/// A table, with the columns that it had when it was opened. It holds no connection.
#[derive(Clone, Debug)]
pub struct Table {
    pub(crate) options: Options,
    pub(crate) path: TablePath,
    pub(crate) columns: Vec<NamedType>,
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
        let facts = plan::describe(options.scan_of(path.clone())?).await;
        let facts = facts.map_err(|error| in_table(error, &path))?;
        for (key, value) in facts.lake_options {
            options.lake.entry(key).or_insert(value);
        }
        Ok(Self {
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
        if split.table != self.path {
            return Err(Error::invalid(format!(
                "the split is of {}, not of {}",
                split.table, self.path
            )));
        }
        Batches::start(
            self.spec(&split.columns, split.filter.as_ref())?,
            split.part.clone(),
        )
    }

    /// What the reader needs to give the `output` columns of the rows that meet `filter`.
    pub(crate) fn spec(&self, output: &[String], filter: Option<&Predicate>) -> Result<ScanSpec> {
        let mut spec = self.options.scan_of(self.path.clone())?;
        let tested = filter.into_iter().flat_map(Predicate::columns);
        for name in output.iter().map(String::as_str).chain(tested) {
            if spec.columns.iter().all(|it| it.name != name) {
                spec.columns.push(find(&self.columns, name)?.clone());
            }
        }
        // Rows are counted by a column.
        if spec.columns.is_empty() {
            spec.columns.extend(self.columns.first().cloned());
        }
        spec.flattened = Some(output.iter().map(|name| vec![name.clone()]).collect());
        spec.filter = filter.cloned();
        spec.lake.filter = filter.cloned();
        Ok(spec)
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

pub(crate) fn in_table(error: fluss_reader::Error, path: &TablePath) -> Error {
    Error::of(error.at(format_args!("table {path}")))
}
