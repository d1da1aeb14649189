//! Reads Apache Fluss tables as streams of Arrow batches.
//!
//! A [`Reader`] takes a [`Scan`] and its [`Split`]s. It opens each split as a stream of batches,
//! applies the scan's plan, and queues the result for its consumer. Instead, it can keep its
//! table in a [`LookupCache`].
//!
//! This crate is internal to fluss-flink-native, and its API may change in any release.

mod client;
mod lookup;
mod reader;
mod scan;
mod sources;
mod split;

pub use fluss_client::{
    Address, BucketCount, ClientOptions, DropProof, Lag, LogOptions, RemoteLogOptions, SaslPlain,
    ShortLog,
};
pub use fluss_lake::{
    IcebergCommit, IcebergDeletes, IcebergFile, IcebergPartition, LakeParts, StoredFile,
};
pub use fluss_merge::TailOptions;
pub use fluss_storage::{Environment, HostFiles, Owner, StorageOptions};

pub use client::{Client, KnownTable};
pub use lookup::{CacheDescriptor, CacheFigures, LookupCache, Readiness};
pub use reader::{
    Content, DEEP_STACK_BYTES, Ending, Event, Reader, SplitId, live_readers, run_apart,
};
pub use scan::{DroppedTail, LogLevel, ReadOptions, ReaderDescriptor, Scan, parse_descriptor};
pub use split::{LakeSplit, LogSplit, SnapshotSplit, Split};
