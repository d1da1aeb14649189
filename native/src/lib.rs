//! Reads Apache Fluss tables as streams of Arrow batches.
//!
//! This crate is internal to fluss-flink-native, and its API may change in any release.

mod backoff;
mod batch;
mod budget;
mod columns;
mod compression;
mod error;
mod filter;
pub mod fuzzing;
pub mod hot_loops;
mod json;
mod lake;
mod log;
mod merge;
pub mod plan;
mod reader;
mod remote;
mod rows;
mod rpc;
mod snapshot;
mod spec;
mod stats;
mod storage;
mod sync;
mod table;
mod task;

pub use batch::{Batch, LogPositions, change};
pub use budget::{Reservation, bytes_held};
pub use error::{Error, ErrorKind, Result};
pub use filter::{Comparison, Literal, Operand, Predicate, Test, Thinning};
pub use reader::{
    Columns, Content, DEEP_STACK_BYTES, Ending, Event, Reader, Shaper, SplitId, live_readers,
};
pub use spec::*;
pub use stats::Activity;
pub use sync::Lock;
pub use table::types::{
    ColumnType, LONG_DECIMAL_PRECISION, MILLISECOND_PRECISION, NamedType, twos_complement_length,
};
