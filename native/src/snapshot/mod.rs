//! Reads a KV snapshot where it lies, in key order, and if asked merged with the log after it.

mod block;
mod data;
mod index;
mod properties;
mod split;
mod sst;
#[cfg(test)]
pub(crate) mod testing;
#[cfg(test)]
mod tests;
mod values;

pub(crate) use data::runs_of;
pub(crate) use split::read_snapshot;
pub(crate) use sst::Sst;
