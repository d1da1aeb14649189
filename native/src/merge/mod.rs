//! Merges sorted runs of keyed entries: the files of a KV snapshot, and the tail of a changelog.

mod entries;
mod keys;
mod log_tail;
pub mod packed;
mod sorted;
mod spill;
mod tail;
#[cfg(test)]
mod tests;

pub(crate) use entries::{Blocks, Entry, Run, TRAILER_BYTES, take_length, take_varint};
#[cfg(test)]
pub(crate) use entries::{put_entry, put_varint};
pub(crate) use log_tail::read_tail;
pub(crate) use sorted::SortedMerge;
