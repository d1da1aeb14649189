//! A table on the servers: its identity, its schemas, and where its buckets are.

mod drop_evidence;
mod offsets;
mod partitions;
mod projection;
mod routes;

use std::collections::HashMap;
use std::sync::Arc;

use fluss_core::{
    Backoff, Error, ErrorKind, Result, ResultExt, Schema, TableDescriptor, TablePath,
};
use serde::de::DeserializeOwned;
use tokio::sync::Mutex;

pub use self::drop_evidence::{DropEvidence, Verdict};
pub use self::partitions::Partition;
pub use self::projection::Projection;
pub use self::routes::{Leader, Route, Routes};
use crate::rpc::Cluster;
use crate::rpc::codes::PARTITION_NOT_EXISTS;

use crate::rpc::messages::{MetadataRequest, Path, SchemaRequest, TableInfoRequest};

pub const FIRST_SCHEMA_ID: i32 = 1;

/// A table as it was when it was looked up. Scans of any of its columns can share it.
pub struct Table {
    pub cluster: Arc<Cluster>,
    pub path: Path,
    pub id: i64,
    pub descriptor: TableDescriptor,
    /// The id of the descriptor's schema.
    pub schema_id: i32,
    /// Those that have been asked for, by id. A schema never changes.
    other_schemas: Mutex<HashMap<i32, Arc<Schema>>>,
}

impl Table {
    /// Looks the table up, and checks that it is the table with `id`, if that is known.
    pub async fn open(cluster: Arc<Cluster>, path: &TablePath, id: Option<i64>) -> Result<Self> {
        let path = Path {
            database: path.database.clone(),
            table: path.name.clone(),
        };
        cluster.discover().await?;
        let request = TableInfoRequest { path };
        let info = cluster.ask_with_retry(&request).await?;
        check_same_table(id.unwrap_or(info.table_id), info.table_id)?;
        Ok(Self {
            cluster,
            path: request.path,
            id: info.table_id,
            descriptor: parse_metadata(&info.table_json)?,
            schema_id: info.schema_id,
            other_schemas: Mutex::default(),
        })
    }

    /// Whether the partition, if there is one, is gone. Fails if the whole table is.
    pub async fn has_dropped(&self, partition_id: Option<i64>) -> Result<bool> {
        self.check_still_there().await?;
        let request = MetadataRequest {
            tables: vec![self.path.clone()],
            partition_ids: partition_id.into_iter().collect(),
        };
        let (mut backoff, mut evidence) = (Backoff::default(), DropEvidence::default());
        loop {
            match self.cluster.ask(&request).await {
                Err(error) if error.server_code() == Some(PARTITION_NOT_EXISTS) => {}
                answer => return answer.map(|_| false),
            }
            match evidence.add_sighting(self, partition_id).await? {
                Verdict::Dropped => return Ok(true),
                Verdict::Exists => return Ok(false),
                Verdict::Undecided => backoff.pause().await,
            }
        }
    }

    /// Fails if the table was dropped or replaced, or may no longer be seen.
    pub async fn check_still_there(&self) -> Result<()> {
        let path = self.path.clone();
        let info = self.cluster.ask(&TableInfoRequest { path }).await?;
        check_same_table(self.id, info.table_id)
    }

    async fn other_schema(&self, schema_id: i32) -> Result<Arc<Schema>> {
        let mut known = self.other_schemas.lock().await;
        if let Some(schema) = known.get(&schema_id) {
            return Ok(schema.clone());
        }
        let schema = Arc::new(self.fetch_schema(schema_id).await?);
        Ok(known.entry(schema_id).or_insert(schema).clone())
    }

    async fn fetch_schema(&self, schema_id: i32) -> Result<Schema> {
        let path = self.path.clone();
        let request = SchemaRequest {
            path: path.clone(),
            schema_id: Some(schema_id),
        };
        let reply = self.cluster.ask_with_retry(&request).await;
        // Schemas are asked for by the table's name, which another table may have taken.
        let info = self
            .cluster
            .ask_with_retry(&TableInfoRequest { path })
            .await?;
        check_same_table(self.id, info.table_id)?;
        parse_metadata(&reply?.schema_json)
    }
}

pub fn check_same_table(expected_id: i64, actual_id: i64) -> Result<()> {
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
    fluss_core::json::parse(json).or_say(
        ErrorKind::Unsupported,
        "the table's schema is not understood",
    )
}
