//! Fluss's error codes, and what each means to a reader.

use fluss::rpc::FlussError;
use fluss_core::{Error, ErrorKind};

pub const UNKNOWN_SERVER_ERROR: i32 = -1;
pub const NETWORK: i32 = 1;
pub const UNSUPPORTED_VERSION: i32 = 2;
pub const CORRUPT_MESSAGE: i32 = 3;
pub const DATABASE_NOT_EXIST: i32 = 4;
pub const TABLE_NOT_EXIST: i32 = 7;
pub const LOG_STORAGE: i32 = 10;
pub const KV_STORAGE: i32 = 11;
pub const NOT_LEADER_OR_FOLLOWER: i32 = 12;
pub const CORRUPT_RECORD: i32 = 14;
pub const LOG_OFFSET_OUT_OF_RANGE: i32 = 19;
pub const UNKNOWN_TABLE_OR_BUCKET: i32 = 21;
pub const FENCED_LEADER_EPOCH: i32 = 24;
pub const REQUEST_TIME_OUT: i32 = 25;
pub const STORAGE: i32 = 26;
pub const PARTITION_NOT_EXISTS: i32 = 36;
pub const KV_SNAPSHOT_NOT_EXIST: i32 = 41;
pub const LEADER_NOT_AVAILABLE: i32 = 44;
pub const AUTHENTICATE: i32 = 46;
pub const AUTHORIZATION: i32 = 48;
pub const RETRIABLE_AUTHENTICATE: i32 = 51;
pub const LAKE_SNAPSHOT_NOT_EXIST: i32 = 53;
pub const NOT_COORDINATOR_LEADER: i32 = 65;
pub const HISTORICAL_PARTITION_THROTTLED: i32 = 73;
pub const INVALID_BUCKET_ROUTING: i32 = 74;

/// Fails if a reply carries an error code.
pub fn check(code: Option<i32>, message: Option<&str>) -> Result<(), Error> {
    match code {
        None | Some(0) => Ok(()),
        Some(code) => Err(server_error(code, message)),
    }
}

pub fn server_error(code: i32, message: Option<&str>) -> Error {
    let (kind, meaning) = match code {
        LOG_OFFSET_OUT_OF_RANGE => (ErrorKind::OffsetOutOfRange, "the offset is out of range"),
        AUTHENTICATE => (ErrorKind::Denied, "authentication failed"),
        AUTHORIZATION => (ErrorKind::Denied, "access is denied"),
        CORRUPT_MESSAGE | CORRUPT_RECORD => (ErrorKind::Corrupt, "the server found corrupt data"),
        DATABASE_NOT_EXIST | TABLE_NOT_EXIST => (ErrorKind::TableGone, "the table was dropped"),
        KV_SNAPSHOT_NOT_EXIST => (
            ErrorKind::MissingFile,
            "the snapshot has expired or is unreadable",
        ),
        UNSUPPORTED_VERSION => (
            ErrorKind::Unsupported,
            "the server refused the call's version",
        ),
        REQUEST_TIME_OUT => (ErrorKind::Timeout, "the server timed out"),
        NETWORK
        | LOG_STORAGE
        | KV_STORAGE
        | STORAGE
        | NOT_LEADER_OR_FOLLOWER
        | UNKNOWN_TABLE_OR_BUCKET
        | FENCED_LEADER_EPOCH
        | PARTITION_NOT_EXISTS
        | LEADER_NOT_AVAILABLE
        | RETRIABLE_AUTHENTICATE
        | NOT_COORDINATOR_LEADER
        | HISTORICAL_PARTITION_THROTTLED
        | INVALID_BUCKET_ROUTING => (ErrorKind::Unavailable, "the server cannot serve this now"),
        _ => (ErrorKind::Server, "the server failed"),
    };
    let detail = message.unwrap_or_else(|| FlussError::for_code(code).message());
    Error::new(kind, format!("{meaning} (error code {code}): {detail}")).with_server_code(code)
}
