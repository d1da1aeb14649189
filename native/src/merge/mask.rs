//! Merges a log's tail with rows that have no order: it masks those that the tail replaces.

use arrow::array::{ArrayRef, AsArray, RecordBatch};
use arrow::buffer::BooleanBuffer;

use super::key_set::{KeySet, Keys};
use super::log_tail::{KeyedScan, LogTail, read_tail};
use super::packed::pack;
use super::rows::{OnlyPacked, send_rows};
use super::sorted::SortedMerge;
use super::tail::Tail;
use crate::budget::Reservation;
use crate::error::Result;
use crate::reader::{Ending, Scan, Sink};
use crate::spec::LogSplit;
use crate::table::Table;
use crate::table::types::{ColumnType, NamedType};

pub(crate) struct Mask<'a> {
    keyed: &'a KeyedScan,
    tail: LogTail,
    changed: KeySet,
    /// Whether a key in the tail has text that is not valid UTF-8.
    pub has_invalid_text: bool,
    /// Masked rows, if `changed` is not exact. Those that no change outranks come out in the end.
    doubtful: Tail,
    _memory: Reservation,
}

impl<'a> Mask<'a> {
    /// Reads the tail, or says why the read ended without it.
    pub async fn read(
        scan: &Scan,
        keyed: &'a KeyedScan,
        stretch: &LogSplit,
        sink: &Sink,
    ) -> Result<std::result::Result<Self, Ending>> {
        let mut changed = KeySet::new(scan.tails.capacity());
        let mut has_invalid_text = false;
        let tail = read_tail(scan, keyed, stretch, sink, |batch: &RecordBatch| {
            let columns = keyed.key_columns(batch);
            has_invalid_text |=
                (keyed.key().zip(&columns)).any(|(key, it)| is_invalid_text(key, it));
            let keys = Keys::of(&columns);
            changed.insert(&keys);
            keys
        });
        Ok(tail.await?.map(|tail| Self {
            has_invalid_text,
            keyed,
            tail,
            doubtful: Tail::of_older_rows(scan.spec.tail.clone(), scan.tails.capacity() / 2),
            _memory: scan.fetched.overdraw(changed.size()),
            changed,
        }))
    }

    /// Those of the `wanted` rows that can be sent now. `batch` has the columns of the keyed scan.
    pub async fn current_rows(
        &mut self,
        batch: &RecordBatch,
        wanted: &BooleanBuffer,
    ) -> Result<BooleanBuffer> {
        let keys = Keys::of(&self.keyed.key_columns(batch));
        let masked = self.changed.find(&keys);
        if !self.changed.is_exact() {
            let (columns, mut packed) = (self.keyed.row_columns(batch), Vec::new());
            for row in (&masked & wanted).set_indices() {
                packed.clear();
                pack(&columns, row, &mut packed);
                self.doubtful.push(keys.get(row), Some(&packed));
                if self.doubtful.is_full() {
                    self.doubtful.spill().await?;
                }
            }
        }
        Ok(wanted & &!&masked)
    }

    /// Sends the rows of the tail, with the columns of `table`.
    pub async fn send_rest(mut self, table: &Table, sink: &Sink) -> Result<()> {
        drop(self.changed);
        self.tail.runs.extend(self.doubtful.into_runs().await?);
        send_rows(SortedMerge::new(self.tail.runs), OnlyPacked, table, sink).await
    }
}

fn is_invalid_text(column: &NamedType, values: &ArrayRef) -> bool {
    matches!(column.column_type, ColumnType::String | ColumnType::Char(_))
        && (values.as_binary::<i32>().iter().flatten()).any(|it| str::from_utf8(it).is_err())
}
