//! How a decoder gets the bytes of a file, without knowing which store has it.

use std::ops::Range;

use futures::future::BoxFuture;

use crate::error::Result;

/// Reads parts of files. Paths are written as Fluss's servers write them.
pub trait RangedRead: Send + Sync {
    /// The size of the file.
    fn size<'a>(&'a self, path: &'a str) -> BoxFuture<'a, Result<u64>>;

    /// Exactly the bytes in `range`, which are allocated at once. A shorter file is `Corrupt`.
    fn read<'a>(&'a self, path: &'a str, range: Range<u64>) -> BoxFuture<'a, Result<Vec<u8>>>;

    /// Whether the file is on a local disk, where a read costs little to start.
    fn is_local(&self, path: &str) -> bool;
}
