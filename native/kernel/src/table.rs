//! A table, from which scans start and by which splits are read.

use std::collections::BTreeMap;
use std::fmt;

use std::sync::Arc;

use arrow::datatypes::SchemaRef;
use fluss_core::{NamedType, TableDescriptor, TablePath, path::narrowed_to};
use fluss_expr::PlanEvaluator;
use fluss_expr::{Exactness, Expr, Filter, ScanPlan};
use fluss_reader::Reader;

use crate::error::{Error, ErrorKind, Result};
use crate::standard::{self, Standard};
use crate::{Cluster, Options, enumerator, names};

/// A table, with the columns that it had when it was opened. Once it is dropped, its calls fail as
/// [`crate::ErrorKind::NoSuchTable`], also if another table has taken its name.
///
/// Its clones, plans and streams share connections and storage tokens. Idle connections close when
/// the last of them is dropped.
#[derive(Clone)]
pub struct Table {
    /// Its options include those that the servers tell of this table's lake.
    pub(crate) cluster: Cluster,
    pub(crate) path: TablePath,
    id: i64,
    pub(crate) columns: Vec<NamedType>,
    pub(crate) descriptor: Arc<TableDescriptor>,
}

impl fmt::Debug for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Table")
            .field("options", &self.cluster.options)
            .field("path", &self.path)
            .field("columns", &self.columns)
            .finish()
    }
}

impl Cluster {
    /// Looks up the table named `DATABASE.TABLE`.
    pub async fn table(&self, name: &str) -> Result<Table> {
        let path = match names::table_path(name) {
            Err(error) if !name.contains('.') => {
                let near = self.tables_near(&names::unquoted(name)).await;
                return Err(Error::invalid(format!("{error}{near}")));
            }
            path => path?,
        };
        match Table::look_up(self.clone(), &path).await {
            Err(error) if error.kind() == ErrorKind::NoSuchTable => {
                let near = self.tables_near(&path.to_string()).await;
                let problem = format!("no such table: `{path}`{near}");
                Err(Error::new(ErrorKind::NoSuchTable, problem))
            }
            found => found,
        }
    }

    async fn tables_near(&self, typed: &str) -> String {
        let known = self.all_tables().await.unwrap_or_default();
        names::suggestion(typed, known.iter().map(String::as_str))
    }
}

impl Table {
    /// Looks up the table named `DATABASE.TABLE`, over connections of its own.
    pub async fn open(options: Options, name: &str) -> Result<Self> {
        Cluster::new(options)?.table(name).await
    }

    async fn look_up(mut cluster: Cluster, path: &TablePath) -> Result<Self> {
        let facts = enumerator::describe(cluster.client.clone(), path.clone()).await;
        let facts = facts.map_err(|error| in_table(error, path))?;
        cluster.options = (cluster.options).for_lake(&facts.lake_format, facts.lake_options);
        Ok(Self {
            cluster,
            path: path.clone(),
            id: facts.id,
            columns: facts.columns,
            descriptor: Arc::new(facts.descriptor),
        })
    }

    /// `DATABASE.TABLE`
    pub fn name(&self) -> String {
        self.path.to_string()
    }

    /// Its number in the cluster, which tells it from any other table that has had its name.
    pub fn id(&self) -> i64 {
        self.id
    }

    /// All of the table's columns.
    pub fn schema(&self) -> SchemaRef {
        standard::schema(&self.columns)
    }

    /// The columns of the primary key. A log table has none.
    pub fn primary_key(&self) -> &[String] {
        &self.descriptor.schema.primary_key
    }

    /// The columns that the table is partitioned by, if any.
    pub fn partition_key(&self) -> &[String] {
        &self.descriptor.partition_key
    }

    /// The partitions that Fluss has now, oldest first, each as its value for each column of the
    /// partition key. The lake can hold older ones, which scans read too.
    pub async fn partitions(&self) -> Result<Vec<BTreeMap<String, String>>> {
        let listed =
            enumerator::partition_values(self.cluster.client.clone(), self.path.clone(), self.id)
                .await;
        let listed = listed.map_err(|error| in_table(error, &self.path))?;
        let named = |values| self.partition_key().iter().cloned().zip(values).collect();
        Ok(listed.into_iter().map(named).collect())
    }

    /// What the reader needs to give the `output` columns of the rows that meet `condition`.
    pub(crate) fn reader_scan(
        &self,
        output: &[String],
        condition: Option<Expr>,
    ) -> Result<fluss_reader::Scan> {
        let output = output.iter().map(|it| names::field_path(it, &self.columns));
        let output = output.map(|path| Ok(Expr::Field { path: path? }));
        let output = output.collect::<Result<Vec<_>>>()?;
        let paths: Vec<_> = output
            .iter()
            .chain(&condition)
            .flat_map(Expr::fields)
            .collect();
        for path in &paths {
            names::type_at(path, &self.columns)?;
        }
        let mut read = narrowed_to(&self.columns, &paths);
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
            output,
            event_time: None,
            aggregate: None,
        };
        Ok(fluss_reader::Scan {
            table: self.path.clone(),
            plan,
            options: self.cluster.options.read.clone(),
        })
    }

    /// The schema of the plan's rows. It fails if the plan does not suit the table's columns.
    pub(crate) fn schema_of(&self, plan: &ScanPlan) -> Result<SchemaRef> {
        PlanEvaluator::new(plan.clone()).map_err(|error| in_table(error, &self.path))?;
        Ok(standard::schema(&plan.output_columns().map_err(Error::of)?))
    }

    /// A reader whose batches have that schema.
    pub(crate) fn open_reader(&self, scan: fluss_reader::Scan) -> Result<Reader> {
        let encoder = Standard::new(scan.plan.output_columns().map_err(Error::of)?);
        Reader::open(self.cluster.client.clone(), scan, Box::new(encoder), None).map_err(Error::of)
    }
}

pub(crate) fn in_table(error: fluss_core::Error, path: &TablePath) -> Error {
    Error::of(error.at(format_args!("table {path}")))
}
