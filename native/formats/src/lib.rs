//! Decodes what Fluss stores (log batches, rows, keys and snapshot files), merges a changelog into
//! older rows, and aggregates rows. Nothing here touches the network.
//!
//! Every loop over rows is in this crate, so that it is compiled and inlined as one unit. For the
//! same reason, the async functions that hold such loops return boxed futures and streams: Rust
//! would otherwise compile them in the crate that polls them.
//!
//! This crate is internal to fluss-flink-native, and its API may change in any release.

pub mod aggregate;
mod columns;
mod compression;
pub mod keys;
mod layout;
pub mod log;
pub mod merge;
pub mod rows;
pub mod sst;
mod values;
mod varint;

pub use columns::{BATCH_BYTES, BatchBuilder};
pub use compression::append_zstd;
pub use layout::{Layout, Layouts};
pub use values::ValueDecoder;
pub use varint::put_varint;
