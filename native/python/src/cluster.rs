//! A cluster and its tables.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::{Duration, UNIX_EPOCH};

use fluss_scan::{Options, Position, Scan, Split};
use pyo3::prelude::*;

use crate::capsules::Schema;
use crate::streams::{Batches, Changes, Planning};
use crate::waiting::{exception, wait};

/// The attributes of Python's `Connection`.
#[derive(FromPyObject)]
struct Connection {
    bootstrap_servers: String,
    settings: Vec<(String, String)>,
    threads: usize,
    memory: usize,
    max_tail_size: Option<u64>,
    spill_directory: Option<PathBuf>,
    request_timeout: Option<Duration>,
    retry_for: Option<Duration>,
    lease: Option<Duration>,
    partition_discovery: Option<Duration>,
}

#[pyclass(frozen, module = "fluss_scan._native")]
pub struct Cluster(fluss_scan::Cluster);

#[pymethods]
impl Cluster {
    #[new]
    fn connect(py: Python<'_>, connection: Connection) -> PyResult<Self> {
        let mut options = Options::new(connection.bootstrap_servers)
            .threads(connection.threads)
            .memory(connection.memory);
        options = connection
            .max_tail_size
            .into_iter()
            .fold(options, Options::max_tail_size);
        options = connection
            .spill_directory
            .into_iter()
            .fold(options, Options::spill_directory);
        options = connection
            .request_timeout
            .into_iter()
            .fold(options, Options::request_timeout);
        options = connection
            .retry_for
            .into_iter()
            .fold(options, Options::retry_for);
        options = connection.lease.into_iter().fold(options, Options::lease);
        options = connection
            .partition_discovery
            .into_iter()
            .fold(options, Options::partition_discovery);
        for (key, value) in &connection.settings {
            options = options.set(key, value).map_err(|error| {
                let error = exception(error);
                _ = error.add_note(py, format!("It is the setting {key:?}."));
                error
            })?;
        }
        wait(py, fluss_scan::Cluster::connect(options)).map(Self)
    }

    fn databases(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        wait(py, self.0.databases())
    }

    fn tables(&self, py: Python<'_>, database: &str) -> PyResult<Vec<String>> {
        wait(py, self.0.tables(database))
    }

    fn table(&self, py: Python<'_>, name: &str) -> PyResult<Table> {
        wait(py, self.0.table(name)).map(Table)
    }
}

/// The items of Python's `Request`.
#[derive(FromPyObject)]
struct Request(Vec<String>, Vec<String>, Option<u64>, bool);

#[pyclass(frozen, module = "fluss_scan._native")]
pub struct Table(fluss_scan::Table);

impl Table {
    fn scan(
        &self,
        Request(columns, filters, limit, lake_only): Request,
    ) -> fluss_scan::Result<Scan<'_>> {
        let mut scan = limit
            .into_iter()
            .fold(self.0.scan().select(columns), Scan::limit);
        for sql in filters {
            scan = scan.filter(sql.parse()?);
        }
        Ok(if lake_only { scan.lake_only() } else { scan })
    }
}

#[pymethods]
impl Table {
    fn name(&self) -> String {
        self.0.name()
    }

    fn id(&self) -> i64 {
        self.0.id()
    }

    fn schema(&self) -> Schema {
        Schema(self.0.schema())
    }

    fn primary_key(&self) -> Vec<String> {
        self.0.primary_key().into()
    }

    fn partition_key(&self) -> Vec<String> {
        self.0.partition_key().into()
    }

    fn partitions(&self, py: Python<'_>) -> PyResult<Vec<BTreeMap<String, String>>> {
        wait(py, self.0.partitions())
    }

    fn describe(&self, py: Python<'_>) -> PyResult<String> {
        Ok(wait(py, self.0.describe())?.to_string())
    }

    fn schema_of(&self, request: Request) -> PyResult<Schema> {
        let schema = self.scan(request).and_then(|it| it.schema());
        schema.map(Schema).map_err(exception)
    }

    fn start_planning(&self, request: Request) -> Planning {
        let table = Self(self.0.clone());
        Planning::new(async move { table.scan(request)?.plan().await })
    }

    fn read_splits(&self, splits: Vec<String>) -> PyResult<Batches> {
        let batches = self.0.read_splits(&parsed(&splits)?);
        batches.map(Batches::from).map_err(exception)
    }

    fn count_splits(&self, py: Python<'_>, splits: Vec<String>) -> PyResult<u64> {
        wait(py, self.0.count_splits(&parsed(&splits)?))
    }

    fn narrow(&self, request: Request, splits: Vec<String>) -> PyResult<Vec<String>> {
        let scan = self.scan(request).map_err(exception)?;
        as_text(scan.narrow(&parsed(&splits)?))
    }

    #[staticmethod]
    fn shard(splits: Vec<String>, index: u32, count: u32) -> PyResult<Vec<String>> {
        as_text(Split::shard(&parsed(&splits)?, index, count))
    }

    /// The position so many milliseconds after 1970, or else now.
    fn position_at(
        &self,
        py: Python<'_>,
        request: Request,
        millis: Option<u64>,
    ) -> PyResult<String> {
        let scan = self.scan(request).map_err(exception)?;
        let position = match millis.map(Duration::from_millis) {
            Some(since_1970) => wait(py, scan.position_at(UNIX_EPOCH + since_1970)),
            None => wait(py, scan.position_now()),
        };
        Ok(position?.to_string())
    }

    fn follow(
        &self,
        py: Python<'_>,
        request: Request,
        position: Option<&str>,
    ) -> PyResult<Changes> {
        let scan = self.scan(request).map_err(exception)?;
        let changes = match position.map(str::parse::<Position>) {
            Some(position) => wait(py, scan.follow_from(&position.map_err(exception)?)),
            None => wait(py, scan.follow()),
        };
        changes.map(Changes::from)
    }
}

fn parsed(splits: &[String]) -> PyResult<Vec<Split>> {
    splits
        .iter()
        .map(|it| it.parse().map_err(exception))
        .collect()
}

fn as_text(splits: fluss_scan::Result<Vec<Split>>) -> PyResult<Vec<String>> {
    Ok(splits
        .map_err(exception)?
        .iter()
        .map(ToString::to_string)
        .collect())
}
