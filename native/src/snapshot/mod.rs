//! Reads a KV snapshot where it lies, in key order, and if asked merged with the log after it.

mod block;
mod data;
mod index;
mod properties;
mod split;
mod sst;
#[cfg(test)]
mod tests;
mod values;

pub(crate) use split::read_snapshot;
