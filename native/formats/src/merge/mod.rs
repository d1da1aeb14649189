//! Merges the tail of a changelog with a table's older state: the sorted files of a KV snapshot,
//! or a lake's rows in any order. The tail is the part of the log that follows that state.

mod batches;
mod changes;
mod key_set;
mod keyed;
mod mask;
mod packed;
mod sorted;
mod spill;
mod tail;

pub use batches::merged_batches;
pub use changes::{LogTail, TailSpace};
pub use key_set::{KeySet, Keys};
pub use keyed::KeyedColumns;
pub use mask::Mask;
pub use packed::{pack, unpack};
pub use sorted::SortedMerge;
pub use tail::{Tail, TailOptions};
