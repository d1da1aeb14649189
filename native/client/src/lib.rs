//! Talks to Fluss's servers: the calls, a table's metadata, and the fetch loop of its log.
//!
//! This crate is internal to fluss-flink-native, and its API may change in any release.

pub mod admin;
mod log;
mod options;
pub mod rpc;
mod table;
mod tokens;

pub use log::{Lag, LagListener, LogRange, LogReader, LogResources};
pub use options::{
    Address, BucketCount, ClientOptions, DropProof, LogOptions, RemoteLogOptions, SaslPlain,
    ShortLog,
};
pub use table::{Partition, Projection, Table, check_same_table};
pub use tokens::storage_tokens;
