//! The protobuf messages of the calls, with only the fields that a reader uses.

use std::collections::BTreeMap;

use bytes::Bytes;
use prost::Message;

/// A request, with the API key that names it and the message that answers it.
pub trait Call: Message {
    const API_KEY: i16;
    /// The highest version that we understand. Our messages are the same in all up to it.
    const MAX_VERSION: i16;
    type Reply: Message + Default;
}

macro_rules! calls {
    ($($key:literal up to $version:literal: $request:ty => $reply:ty,)*) => {$(
        impl $crate::rpc::messages::Call for $request {
            const API_KEY: i16 = $key;
            const MAX_VERSION: i16 = $version;
            type Reply = $reply;
        }
    )*};
}
pub(super) use calls;

calls! {
    1000 up to 0: ApiVersionsRequest => ApiVersionsReply,
    1007 up to 0: TableInfoRequest => TableInfoReply,
    1011 up to 0: SchemaRequest => SchemaReply,
    1012 up to 0: MetadataRequest => MetadataReply,
    1015 up to 0: FetchRequest => FetchReply,
    1021 up to 0: ListOffsetsRequest => ListOffsetsReply,
    // Version 1 tells the server that we know the tag which `table.kv.ttl` puts before each value.
    1024 up to 1: SnapshotRequest => SnapshotReply,
    1025 up to 0: StorageTokenRequest => StorageToken,
    1038 up to 0: AuthenticateRequest => (),
}

/// An offset that a bucket's leader can be asked for.
#[derive(Clone, Copy)]
pub enum WhichOffset {
    Earliest,
    Latest,
    /// That of the first batch that was committed at this millisecond since 1970, or later.
    Since(i64),
}

/// The `follower_server_id` of a request that comes from a client.
pub const NOT_A_FOLLOWER: i32 = -1;

#[derive(Clone, Message)]
pub struct ErrorReply {
    #[prost(int32, required, tag = "1")]
    pub code: i32,
    #[prost(string, optional, tag = "2")]
    pub message: Option<String>,
}

#[derive(Clone, Message)]
pub struct ApiVersionsRequest {
    #[prost(string, required, tag = "1")]
    pub software_name: String,
    #[prost(string, required, tag = "2")]
    pub software_version: String,
}

#[derive(Clone, Message)]
pub struct ApiVersionsReply {
    #[prost(message, repeated, tag = "1")]
    pub versions: Vec<ApiVersions>,
}

#[derive(Clone, Message)]
pub struct ApiVersions {
    #[prost(int32, required, tag = "1")]
    pub api_key: i32,
    #[prost(int32, required, tag = "2")]
    pub min: i32,
    #[prost(int32, required, tag = "3")]
    pub max: i32,
}

#[derive(Clone, Message)]
pub struct AuthenticateRequest {
    #[prost(string, required, tag = "1")]
    pub protocol: String,
    #[prost(bytes = "vec", required, tag = "2")]
    pub token: Vec<u8>,
}

#[derive(Clone, Message)]
pub struct Path {
    #[prost(string, required, tag = "1")]
    pub database: String,
    #[prost(string, required, tag = "2")]
    pub table: String,
}

#[derive(Clone, Message)]
pub struct TableInfoRequest {
    #[prost(message, required, tag = "1")]
    pub path: Path,
}

#[derive(Clone, Message)]
pub struct TableInfoReply {
    #[prost(int64, required, tag = "1")]
    pub table_id: i64,
    #[prost(int32, required, tag = "2")]
    pub schema_id: i32,
    #[prost(bytes = "bytes", required, tag = "3")]
    pub table_json: Bytes,
}

#[derive(Clone, Message)]
pub struct SchemaRequest {
    #[prost(message, required, tag = "1")]
    pub path: Path,
    #[prost(int32, optional, tag = "2")]
    pub schema_id: Option<i32>,
}

#[derive(Clone, Message)]
pub struct SchemaReply {
    #[prost(bytes = "bytes", required, tag = "2")]
    pub schema_json: Bytes,
}

#[derive(Clone, Message)]
pub struct MetadataRequest {
    #[prost(message, repeated, tag = "1")]
    pub tables: Vec<Path>,
    #[prost(int64, repeated, tag = "3")]
    pub partition_ids: Vec<i64>,
}

#[derive(Clone, Message)]
pub struct MetadataReply {
    #[prost(message, optional, tag = "1")]
    pub coordinator: Option<ServerNode>,
    #[prost(message, repeated, tag = "2")]
    pub tablet_servers: Vec<ServerNode>,
    #[prost(message, repeated, tag = "3")]
    pub tables: Vec<TableMetadata>,
    #[prost(message, repeated, tag = "4")]
    pub partitions: Vec<PartitionMetadata>,
}

#[derive(Clone, Message)]
pub struct ServerNode {
    #[prost(int32, required, tag = "1")]
    pub id: i32,
    #[prost(string, required, tag = "2")]
    pub host: String,
    #[prost(int32, required, tag = "3")]
    pub port: i32,
}

#[derive(Clone, Message)]
pub struct TableMetadata {
    #[prost(int64, required, tag = "2")]
    pub table_id: i64,
    #[prost(message, repeated, tag = "5")]
    pub buckets: Vec<BucketMetadata>,
}

#[derive(Clone, Message)]
pub struct PartitionMetadata {
    #[prost(int64, required, tag = "3")]
    pub partition_id: i64,
    #[prost(message, repeated, tag = "4")]
    pub buckets: Vec<BucketMetadata>,
    #[prost(int32, optional, tag = "5")]
    pub bucket_count: Option<i32>,
}

#[derive(Clone, Message)]
pub struct BucketMetadata {
    #[prost(int32, required, tag = "1")]
    pub id: i32,
    #[prost(int32, optional, tag = "2")]
    pub leader: Option<i32>,
}

#[derive(Clone, Message)]
pub struct ListOffsetsRequest {
    #[prost(int32, required, tag = "1")]
    pub follower_server_id: i32,
    #[prost(int32, required, tag = "2")]
    pub offset_type: i32,
    #[prost(int64, required, tag = "3")]
    pub table_id: i64,
    #[prost(int64, optional, tag = "4")]
    pub partition_id: Option<i64>,
    #[prost(int32, repeated, tag = "5")]
    pub buckets: Vec<i32>,
    #[prost(int64, optional, tag = "6")]
    pub start_timestamp: Option<i64>,
    #[prost(int32, optional, tag = "7")]
    pub routing_bucket_count: Option<i32>,
}

#[derive(Clone, Message)]
pub struct ListOffsetsReply {
    #[prost(message, repeated, tag = "1")]
    pub buckets: Vec<BucketOffset>,
}

#[derive(Clone, Message)]
pub struct BucketOffset {
    #[prost(int32, required, tag = "1")]
    pub bucket: i32,
    #[prost(int32, optional, tag = "2")]
    pub error_code: Option<i32>,
    #[prost(string, optional, tag = "3")]
    pub error_message: Option<String>,
    #[prost(int64, optional, tag = "4")]
    pub offset: Option<i64>,
}

#[derive(Clone, Message)]
pub struct FetchRequest {
    #[prost(int32, required, tag = "1")]
    pub follower_server_id: i32,
    #[prost(int32, required, tag = "2")]
    pub max_bytes: i32,
    #[prost(message, repeated, tag = "3")]
    pub tables: Vec<TableFetch>,
    #[prost(int32, optional, tag = "4")]
    pub max_wait_ms: Option<i32>,
    #[prost(int32, optional, tag = "5")]
    pub min_bytes: Option<i32>,
    #[prost(int32, optional, tag = "6")]
    pub read_preference: Option<i32>,
}

#[derive(Clone, Message)]
pub struct TableFetch {
    #[prost(int64, required, tag = "1")]
    pub table_id: i64,
    #[prost(bool, required, tag = "2")]
    pub project: bool,
    #[prost(int32, repeated, tag = "3")]
    pub projected_fields: Vec<i32>,
    #[prost(message, repeated, tag = "4")]
    pub buckets: Vec<BucketFetch>,
    #[prost(message, optional, tag = "5")]
    pub filter: Option<Predicate>,
    #[prost(int32, optional, tag = "6")]
    pub filter_schema_id: Option<i32>,
}

#[derive(Clone, Message)]
pub struct BucketFetch {
    #[prost(int64, optional, tag = "1")]
    pub partition_id: Option<i64>,
    #[prost(int32, required, tag = "2")]
    pub bucket: i32,
    #[prost(int64, required, tag = "3")]
    pub offset: i64,
    #[prost(int32, required, tag = "4")]
    pub max_bytes: i32,
    #[prost(int32, optional, tag = "5")]
    pub routing_bucket_count: Option<i32>,
}

#[derive(Clone, Message)]
pub struct Predicate {
    #[prost(int32, required, tag = "1")]
    pub kind: i32,
    #[prost(message, optional, tag = "2")]
    pub leaf: Option<LeafPredicate>,
    #[prost(message, optional, tag = "3")]
    pub compound: Option<CompoundPredicate>,
}

#[derive(Clone, Message)]
pub struct LeafPredicate {
    #[prost(int32, required, tag = "1")]
    pub function: i32,
    #[prost(int32, required, tag = "2")]
    pub field_id: i32,
    #[prost(message, repeated, tag = "3")]
    pub literals: Vec<LiteralValue>,
}

/// The type's code says which of the other fields holds the value.
#[derive(Clone, Message)]
pub struct LiteralValue {
    #[prost(int32, required, tag = "1")]
    pub type_code: i32,
    #[prost(bool, required, tag = "2")]
    pub is_null: bool,
    #[prost(bool, optional, tag = "3")]
    pub boolean: Option<bool>,
    #[prost(int32, optional, tag = "4")]
    pub int: Option<i32>,
    #[prost(int64, optional, tag = "5")]
    pub bigint: Option<i64>,
    #[prost(float, optional, tag = "6")]
    pub float: Option<f32>,
    #[prost(double, optional, tag = "7")]
    pub double: Option<f64>,
    #[prost(string, optional, tag = "8")]
    pub string: Option<String>,
    #[prost(bytes = "vec", optional, tag = "9")]
    pub binary: Option<Vec<u8>>,
    #[prost(int64, optional, tag = "10")]
    pub long_decimal: Option<i64>,
    #[prost(int64, optional, tag = "11")]
    pub millis: Option<i64>,
    #[prost(int32, optional, tag = "12")]
    pub nanos: Option<i32>,
    #[prost(bytes = "vec", optional, tag = "13")]
    pub wide_decimal: Option<Vec<u8>>,
}

#[derive(Clone, Message)]
pub struct CompoundPredicate {
    #[prost(int32, required, tag = "1")]
    pub function: i32,
    #[prost(message, repeated, tag = "2")]
    pub children: Vec<Predicate>,
}

#[derive(Clone, Message)]
pub struct FetchReply {
    #[prost(message, repeated, tag = "1")]
    pub tables: Vec<TableRecords>,
}

#[derive(Clone, Message)]
pub struct TableRecords {
    #[prost(message, repeated, tag = "2")]
    pub buckets: Vec<BucketRecords>,
}

#[derive(Clone, Message)]
pub struct BucketRecords {
    #[prost(int64, optional, tag = "1")]
    pub partition_id: Option<i64>,
    #[prost(int32, required, tag = "2")]
    pub bucket: i32,
    #[prost(int32, optional, tag = "3")]
    pub error_code: Option<i32>,
    #[prost(string, optional, tag = "4")]
    pub error_message: Option<String>,
    #[prost(int64, optional, tag = "5")]
    pub high_watermark: Option<i64>,
    #[prost(message, optional, tag = "7")]
    pub remote: Option<RemoteLog>,
    #[prost(bytes = "bytes", optional, tag = "8")]
    pub records: Option<Bytes>,
    #[prost(int64, optional, tag = "9")]
    pub filtered_end_offset: Option<i64>,
}

#[derive(Clone, Message)]
pub struct RemoteLog {
    #[prost(string, required, tag = "1")]
    pub directory: String,
    #[prost(message, repeated, tag = "3")]
    pub segments: Vec<RemoteSegment>,
    /// The byte of the first segment from which to read.
    #[prost(int32, optional, tag = "4")]
    pub first_position: Option<i32>,
}

#[derive(Clone, Message)]
pub struct RemoteSegment {
    #[prost(string, required, tag = "1")]
    pub id: String,
    #[prost(int64, required, tag = "2")]
    pub start_offset: i64,
    #[prost(int64, required, tag = "3")]
    pub end_offset: i64,
    #[prost(int32, required, tag = "4")]
    pub size: i32,
}

#[derive(Clone, Message)]
pub struct SnapshotRequest {
    #[prost(int64, required, tag = "1")]
    pub table_id: i64,
    #[prost(int64, optional, tag = "2")]
    pub partition_id: Option<i64>,
    #[prost(int32, required, tag = "3")]
    pub bucket: i32,
    #[prost(int64, required, tag = "4")]
    pub snapshot_id: i64,
}

#[derive(Clone, Message)]
pub struct SnapshotReply {
    #[prost(message, repeated, tag = "2")]
    pub files: Vec<SnapshotFile>,
}

#[derive(Clone, Message)]
pub struct SnapshotFile {
    #[prost(string, required, tag = "1")]
    pub path: String,
    /// RocksDB's name for it.
    #[prost(string, required, tag = "2")]
    pub name: String,
}

#[derive(Clone, Message)]
pub struct StorageTokenRequest {}

/// Not `Debug` by derivation, so that the credentials cannot reach a message.
#[derive(Clone, Message)]
#[prost(skip_debug)]
pub struct StorageToken {
    #[prost(string, required, tag = "1")]
    pub scheme: String,
    #[prost(bytes = "vec", required, tag = "2")]
    pub json: Vec<u8>,
    #[prost(int64, optional, tag = "3")]
    pub expires_at_millis: Option<i64>,
    /// Hadoop settings, such as the endpoint.
    #[prost(btree_map = "string, string", tag = "4")]
    pub settings: BTreeMap<String, String>,
}
