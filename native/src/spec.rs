//! What a caller asks for: one scan, and its splits. Both travel as JSON.

use std::collections::BTreeMap;
use std::fmt;
use std::num::NonZeroUsize;
use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};

use crate::error::{Error, ErrorKind, Result};
use crate::filter::{Predicate, Thinning};
use crate::table::path::type_at;
use crate::table::types::NamedType;

/// The version of the descriptors that cross JNI. Those are never stored, so only one is ever read.
pub const DESCRIPTOR_VERSION: u32 = 1;

/// Parses a descriptor, which carries its `version` beside its own fields.
pub fn parse_descriptor<T: DeserializeOwned>(json: &[u8]) -> Result<T> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    let invalid = |error| {
        Error::new(
            ErrorKind::InvalidArgument,
            format!("bad descriptor: {error}"),
        )
    };
    match crate::json::parse(json).map_err(invalid)? {
        Versioned {
            version: DESCRIPTOR_VERSION,
        } => crate::json::parse(json).map_err(invalid),
        Versioned { version } => Err(Error::unsupported(format!(
            "descriptor version {version} is not the supported version {DESCRIPTOR_VERSION}"
        ))),
    }
}

/// What all splits of one reader share.
#[derive(Clone, Deserialize)]
pub struct ScanSpec {
    pub table: TablePath,
    /// The columns to read. Their rows may leave fields out.
    pub columns: Vec<NamedType>,
    /// The paths of the fields that make the output, unless that is the columns as they are.
    pub flattened: Option<Vec<Vec<String>>>,
    pub thinning: Option<Thinning>,
    /// Leaves exactly the rows that meet it, without their positions.
    pub filter: Option<Predicate>,
    /// A protobuf `PbPredicate` by which servers may skip log batches. Its field ids are positions.
    pub batch_filter: Option<Vec<u8>>,
    /// The byte budget.
    pub memory: usize,
    pub client: ClientOptions,
    pub log: LogOptions,
    #[serde(default)]
    pub remote_log: RemoteLogOptions,
    #[serde(default)]
    pub storage: StorageOptions,
    pub tail: TailOptions,
    #[serde(default)]
    pub lake: LakeOptions,
}

impl ScanSpec {
    /// The columns of the batches that a reader gives.
    pub fn output_columns(&self) -> Result<Vec<NamedType>> {
        let Some(paths) = &self.flattened else {
            return Ok(self.columns.clone());
        };
        let column = |path: &Vec<String>| {
            let column_type = type_at(path, &self.columns)?.clone();
            Ok(NamedType {
                name: path.join("."),
                column_type,
            })
        };
        paths.iter().map(column).collect()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TablePath {
    pub database: String,
    pub name: String,
}

impl fmt::Display for TablePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.database, self.name)
    }
}

/// How to reach the servers.
#[derive(Clone, Deserialize)]
pub struct ClientOptions {
    pub bootstrap_servers: Vec<Address>,
    #[serde(rename = "connect_timeout_ms", deserialize_with = "millis")]
    pub connect_timeout: Duration,
    #[serde(rename = "request_timeout_ms", deserialize_with = "millis")]
    pub request_timeout: Duration,
    /// How long calls are repeated through an outage. Without it, fetches are repeated for ever.
    #[serde(skip)]
    pub retry_for: Option<Duration>,
    pub sasl_plain: Option<SaslPlain>,
    /// Whether the splits were planned as if each partition had the table's number of buckets.
    #[serde(default)]
    pub assumes_one_bucket_count: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
pub struct Address {
    pub host: String,
    pub port: u16,
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.host, self.port)
    }
}

/// Credentials. Not `Debug`, so that they cannot reach a message.
#[derive(Clone, Deserialize)]
pub struct SaslPlain {
    pub username: String,
    pub password: String,
}

/// The `client.scanner.log.*` options.
#[derive(Clone, Debug, Deserialize)]
pub struct LogOptions {
    pub check_crc: bool,
    /// The most rows in one batch handed over.
    pub max_poll_records: Option<usize>,
    pub fetch_max_bytes: i32,
    pub fetch_max_bytes_for_bucket: i32,
    pub fetch_min_bytes: i32,
    #[serde(rename = "fetch_wait_max_ms", deserialize_with = "millis")]
    pub fetch_wait_max: Duration,
    /// The protocol's code for the tier that a 1.0 server should prefer.
    pub read_preference: Option<i32>,
}

/// The `client.scanner.remote-log.*` options.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct RemoteLogOptions {
    pub chunk_size: NonZeroUsize,
    pub max_prefetch_chunks: NonZeroUsize,
    /// The most segments that a reader reads at the same time.
    pub max_segments: NonZeroUsize,
}

impl Default for RemoteLogOptions {
    fn default() -> Self {
        let positive = |value| NonZeroUsize::new(value).unwrap_or(NonZeroUsize::MIN);
        Self {
            chunk_size: positive(8 << 20),
            max_prefetch_chunks: positive(5),
            max_segments: positive(4),
        }
    }
}

/// How to reach remote storage. Not `Debug`, because the settings hold secrets.
#[derive(Clone, Default, Deserialize)]
pub struct StorageOptions {
    /// The `client.fs.*` options, without that prefix.
    pub settings: BTreeMap<String, String>,
    /// A setting of the JVM that stock's object store clients obey and Rust cannot, if there is one.
    pub jvm_only_setting: Option<String>,
    /// The part of a token's life after which it is renewed.
    pub token_renewal_ratio: Option<f64>,
}

/// The limits of a log's tail, which a batch read of a primary-key table must hold.
#[derive(Clone, Debug, Deserialize)]
pub struct TailOptions {
    /// In memory or on disk.
    pub max_bytes: u64,
    pub spill_directory: PathBuf,
}

/// How to read the table's lake. Not `Debug`, because the options hold secrets.
#[derive(Clone, Default, Deserialize)]
pub struct LakeOptions {
    /// The options of the lake's catalog, of which those for storage are used.
    pub catalog: BTreeMap<String, String>,
    /// Leaves rows of the lake out, before they are counted.
    pub filter: Option<Predicate>,
    /// Whether a merge ends when its partition was dropped, instead of reading the lake alone.
    #[serde(skip)]
    pub needs_its_tail: bool,
}

/// One unit of work. The kernel's users store these, so a change needs a new split version there.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum SplitSpec {
    Log(LogSplit),
    Snapshot(SnapshotSplit),
    Lake(LakeSplit),
}

/// Rows of the lake, in the order of their parts and within each in that of the lake's own reader.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LakeSplit {
    pub bucket: Bucket,
    pub parts: LakeParts,
    /// The offsets of changes that replace rows of the lake, and follow them. The start can be -2.
    pub tail: Option<Range<i64>>,
    /// How many rows were read before.
    pub skip: u64,
    /// Whether another reader could go on from the number of rows sent.
    pub is_resumable: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LakeParts {
    /// Each is a `DataSplit` as Paimon serializes it, in Base64.
    Paimon(Vec<String>),
    Iceberg {
        /// In Iceberg's JSON.
        schema: String,
        files: Vec<IcebergFile>,
    },
}

/// A data file of Iceberg, or a range of one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct IcebergFile {
    #[serde(flatten)]
    pub file: StoredFile,
    pub start: u64,
    pub length: u64,
    /// The partition spec and the file's values for it, in Iceberg's JSON.
    pub partition: Option<(String, String)>,
    pub deletes: Vec<IcebergDeletes>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct IcebergDeletes {
    #[serde(flatten)]
    pub file: StoredFile,
    /// The ids of the fields by which rows are deleted. Without any, it is by position.
    pub equality_ids: Vec<i32>,
    /// Where in the file a deletion vector is.
    pub vector: Option<Range<i64>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StoredFile {
    pub path: String,
    pub format: String,
    pub size: u64,
    pub rows: u64,
}

/// The rows of one bucket of a primary-key table, in the order of their encoded keys.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SnapshotSplit {
    pub bucket: Bucket,
    /// Absent if the bucket has no snapshot yet.
    pub snapshot_id: Option<i64>,
    /// The offsets of the changes to merge into the snapshot. The start can be -2.
    pub tail: Option<Range<i64>>,
    /// How many rows were read before.
    pub skip: u64,
}

/// A stretch of one bucket's log.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LogSplit {
    pub bucket: Bucket,
    /// The first offset, or -2 for the earliest.
    pub start: i64,
    /// The offset after the last row, if the split ends.
    pub stop: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Bucket {
    pub table_id: i64,
    pub partition_id: Option<i64>,
    pub id: i32,
}

impl fmt::Display for Bucket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(partition) = self.partition_id {
            write!(f, "partition {partition}, ")?;
        }
        write!(f, "bucket {}", self.id)
    }
}

fn millis<'de, D: Deserializer<'de>>(input: D) -> std::result::Result<Duration, D::Error> {
    u64::deserialize(input).map(Duration::from_millis)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(version: u32) -> Result<SplitSpec> {
        let bucket = r#"{"table_id": 1, "id": 2}"#;
        let json =
            format!(r#"{{"version": {version}, "kind": "log", "bucket": {bucket}, "start": 7}}"#);
        parse_descriptor(json.as_bytes())
    }

    #[test]
    fn only_the_known_descriptor_version_is_read() {
        assert!(matches!(
            split(1),
            Ok(SplitSpec::Log(LogSplit {
                start: 7,
                stop: None,
                ..
            }))
        ));
        let error = split(2).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unsupported);
        assert!(error.to_string().contains("version 2"));
    }
}
