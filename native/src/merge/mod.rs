//! Merges the tail of a changelog with a table's older state: the sorted files of a KV snapshot,
//! or a lake's rows in any order.

mod entries;
mod key_set;
mod keys;
mod log_tail;
mod mask;
mod packed;
mod rows;
mod sorted;
mod spill;
mod tail;
#[cfg(test)]
mod tests;

pub(crate) use entries::{Blocks, Run, TRAILER_BYTES, take_length, take_varint};
#[cfg(test)]
pub(crate) use entries::{Entry, put_entry, put_varint};
pub(crate) use key_set::{KeySet, Keys};
pub(crate) use keys::{KeyEncoding, stored_keys};
pub(crate) use log_tail::{KeyedScan, read_tail, stretch_of};
pub(crate) use mask::Mask;
pub(crate) use rows::{StoredValues, send_rows};
pub(crate) use sorted::SortedMerge;
