//! The table that a reader scans: its identity, its schemas, and where its buckets are.

mod drop_evidence;
mod offsets;
pub mod path;
mod routes;
pub mod schema;
pub mod types;

use std::collections::HashMap;
use std::sync::Arc;

use arrow::datatypes::SchemaRef;
use serde::Deserialize;
use serde::de::DeserializeOwned;

pub(crate) use self::drop_evidence::DropEvidence;
pub(crate) use self::routes::{Leader, Route, Routes};
use self::schema::{Layout, Schema};
use self::types::NamedType;
use crate::backoff::Backoff;
use crate::columns::arrow_schema;
use crate::error::{Error, ErrorKind, Result};
use crate::rpc::Cluster;
use crate::rpc::codes::PARTITION_NOT_EXISTS;
use crate::rpc::messages::{MetadataRequest, Path, SchemaRequest, TableInfoRequest};
use crate::spec::ScanSpec;
use crate::stats::Stats;
use crate::storage::{Storage, tokens_from};

pub(crate) const FIRST_SCHEMA_ID: i32 = 1;

#[derive(Clone)]
pub(crate) struct Table {
    pub cluster: Arc<Cluster>,
    /// Where the table's remote log and snapshots are.
    pub storage: Storage,
    pub path: Path,
    pub id: i64,
    /// The schema that was the latest when the reader started.
    pub schema: Schema,
    pub schema_id: i32,
    pub bucket_count: Option<i32>,
    pub properties: HashMap<String, String>,
    pub partition_key: Vec<String>,
    /// The primary key's columns, less those of the partition key.
    key: Vec<String>,
    pub bucket_key: Vec<String>,
    /// The columns that the scan reads, their positions in `schema`, and their Arrow form.
    pub columns: Vec<NamedType>,
    pub positions: Vec<usize>,
    pub arrow_schema: SchemaRef,
    layouts: Arc<tokio::sync::Mutex<HashMap<i32, Arc<Layout>>>>,
}

#[derive(Deserialize)]
struct TableDescriptor {
    schema: Schema,
    bucket_count: Option<i32>,
    #[serde(default)]
    partition_key: Vec<String>,
    #[serde(default)]
    bucket_key: Vec<String>,
    #[serde(default)]
    properties: HashMap<String, String>,
}

impl Table {
    /// Looks the scan's table up, and checks that it is the table with `id`, if that is known.
    pub async fn open(
        cluster: Arc<Cluster>,
        scan: &ScanSpec,
        stats: Arc<Stats>,
        id: Option<i64>,
    ) -> Result<Self> {
        let path = Path {
            database: scan.table.database.clone(),
            table: scan.table.name.clone(),
        };
        cluster.discover().await?;
        let request = TableInfoRequest { path };
        let info = cluster.insist(&request).await?;
        let id = id.unwrap_or(info.table_id);
        check_same_table(id, info.table_id)?;
        let descriptor: TableDescriptor = parse_metadata(&info.table_json)?;
        let tokens = tokens_from(cluster.clone());
        let mut key = descriptor.schema.primary_key.clone();
        key.retain(|column| !descriptor.partition_key.contains(column));
        Ok(Self {
            key,
            bucket_key: descriptor.bucket_key,
            partition_key: descriptor.partition_key,
            storage: Storage::new(
                scan.storage.clone(),
                cluster.request_timeout(),
                tokens,
                stats,
            ),
            cluster,
            path: request.path,
            id,
            positions: descriptor.schema.positions_of(&scan.columns)?,
            schema: descriptor.schema,
            schema_id: info.schema_id,
            bucket_count: descriptor.bucket_count,
            properties: descriptor.properties,
            columns: scan.columns.clone(),
            arrow_schema: arrow_schema(&scan.columns),
            layouts: Arc::default(),
        })
    }

    pub fn property(&self, key: &str) -> Option<&str> {
        self.properties.get(key).map(String::as_str)
    }

    pub fn is_bucketed_by_its_key(&self) -> bool {
        self.bucket_key.is_empty() || self.bucket_key == self.key
    }

    /// A scan of these columns and then any key column that they lack, and where in it the key is.
    pub fn with_key_columns(&self) -> Result<(Self, Vec<usize>)> {
        let (mut columns, mut key_positions) = (self.columns.clone(), Vec::new());
        for name in &self.key {
            let position = columns.iter().position(|it| it.name == *name);
            key_positions.push(position.unwrap_or(columns.len()));
            if position.is_none() {
                columns.push(self.schema.column(name)?);
            }
        }
        let wider = Self {
            positions: self.schema.positions_of(&columns)?,
            arrow_schema: arrow_schema(&columns),
            columns,
            layouts: Arc::default(),
            ..self.clone()
        };
        Ok((wider, key_positions))
    }

    /// Whether the partition, if there is one, is gone. Fails if the whole table is.
    pub async fn has_dropped(&self, partition_id: Option<i64>) -> Result<bool> {
        self.check_still_there().await?;
        let request = MetadataRequest {
            tables: vec![self.path.clone()],
            partition_ids: partition_id.into_iter().collect(),
        };
        let (mut backoff, mut evidence) = (Backoff::default(), DropEvidence::new(&self.cluster));
        loop {
            match self.cluster.ask(&request).await {
                Err(error) if error.server_code() == Some(PARTITION_NOT_EXISTS) => {}
                answer => return answer.map(|_| false),
            }
            if evidence.add_sighting() {
                return Ok(true);
            }
            backoff.pause().await;
        }
    }

    /// Fails if the table was dropped or replaced, or may no longer be seen.
    pub async fn check_still_there(&self) -> Result<()> {
        let path = self.path.clone();
        let info = self.cluster.ask(&TableInfoRequest { path }).await?;
        check_same_table(self.id, info.table_id)
    }

    /// How rows that were written under `schema_id` feed the scan.
    pub async fn layout(&self, schema_id: i32) -> Result<Arc<Layout>> {
        let mut layouts = self.layouts.lock().await;
        if let Some(known) = layouts.get(&schema_id) {
            return Ok(known.clone());
        }
        let ids = self
            .positions
            .iter()
            .filter_map(|it| self.schema.id_at(*it));
        let ids: Vec<_> = ids.collect();
        let layout = if schema_id == self.schema_id {
            self.schema.layout(&self.columns, &ids)
        } else {
            let fetched = self.fetch_schema(schema_id).await;
            fetched.and_then(|schema| schema.layout(&self.columns, &ids))
        };
        let layout = layout.map_err(|error| error.at(format_args!("schema {schema_id}")))?;
        Ok(layouts.entry(schema_id).or_insert(Arc::new(layout)).clone())
    }

    async fn fetch_schema(&self, schema_id: i32) -> Result<Schema> {
        let path = self.path.clone();
        let request = SchemaRequest {
            path: path.clone(),
            schema_id: Some(schema_id),
        };
        let reply = self.cluster.insist(&request).await;
        // Schemas are asked for by the table's name, which another table may have taken.
        let info = self.cluster.insist(&TableInfoRequest { path }).await?;
        check_same_table(self.id, info.table_id)?;
        parse_metadata(&reply?.schema_json)
    }
}

pub(crate) fn check_same_table(expected_id: i64, actual_id: i64) -> Result<()> {
    if expected_id == actual_id {
        return Ok(());
    }
    Err(Error::new(
        ErrorKind::TableGone,
        format!(
            "the table was dropped and made again: the split is of table id {expected_id}, but the \
             name now belongs to table id {actual_id}; start the job without its old state"
        ),
    ))
}

fn parse_metadata<T: DeserializeOwned>(json: &[u8]) -> Result<T> {
    crate::json::parse(json).map_err(|error| {
        Error::unsupported(format!("the table's schema is not understood: {error}"))
    })
}
