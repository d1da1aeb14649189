//! Reads a stretch of a bucket's changelog into a tail.

use std::ops::Range;
use std::sync::Arc;

use arrow::array::{ArrayData, ArrayRef, RecordBatch};

use super::entries::Run;
use super::key_set::Keys;
use super::packed::pack;
use super::tail::Tail;
use crate::batch::{Batch, change};
use crate::budget::Reservation;
use crate::error::Result;
use crate::log::{BatchConsumer, LogScan};
use crate::reader::{Ending, Scan, Sink};
use crate::spec::{Bucket, LogSplit};
use crate::table::Table;
use crate::table::types::NamedType;

/// A scan's columns, followed by the key columns that it lacks.
pub(crate) struct KeyedScan {
    pub table: Arc<Table>,
    key_positions: Vec<usize>,
    /// How many of the columns are the scan's own.
    row_width: usize,
}

impl KeyedScan {
    pub fn new(table: &Table) -> Result<Self> {
        let (wider, key_positions) = table.with_key_columns()?;
        Ok(Self {
            table: Arc::new(wider),
            key_positions,
            row_width: table.columns.len(),
        })
    }

    pub fn key(&self) -> impl Iterator<Item = &NamedType> {
        self.key_positions.iter().map(|it| &self.table.columns[*it])
    }

    pub(super) fn key_columns(&self, batch: &RecordBatch) -> Vec<ArrayRef> {
        self.key_positions
            .iter()
            .map(|it| batch.column(*it).clone())
            .collect()
    }

    pub(super) fn row_columns(&self, batch: &RecordBatch) -> Vec<ArrayData> {
        batch.columns()[..self.row_width]
            .iter()
            .map(|it| it.to_data())
            .collect()
    }
}

pub(crate) struct LogTail {
    /// Their rows have the scan's columns.
    pub runs: Vec<Run>,
    pub memory: Reservation,
}

/// The stretch of the log with these offsets, unless it is empty.
pub(crate) fn stretch_of(bucket: Bucket, offsets: Option<&Range<i64>>) -> Option<LogSplit> {
    let offsets = offsets.filter(|it| it.start.max(0) < it.end)?;
    Some(LogSplit {
        bucket,
        start: offsets.start,
        stop: Some(offsets.end),
    })
}

/// Gives the last change of each key in `stretch`, or why the read ended without them.
/// The runs are in the order of the keys that `encode` gives.
pub(crate) async fn read_tail(
    scan: &Scan,
    keyed: &KeyedScan,
    stretch: &LogSplit,
    sink: &Sink,
    encode: impl FnMut(&RecordBatch) -> Keys + Send,
) -> Result<std::result::Result<LogTail, Ending>> {
    let memory = scan.tails.reserve(scan.tails.capacity()).await?;
    let tail = Tail::new(scan.spec.tail.clone(), scan.tails.capacity());
    let mut collector = Collector {
        keyed,
        encode,
        tail,
    };
    // A filter could skip the very change that replaces a row.
    let log = LogScan::new(scan, &keyed.table, None).await?;
    match log.read(stretch, sink, &mut collector).await? {
        Ending::Finished => {
            let runs = collector.tail.into_runs().await?;
            Ok(Ok(LogTail { runs, memory }))
        }
        other => Ok(Err(other)),
    }
}

struct Collector<'a, E> {
    keyed: &'a KeyedScan,
    encode: E,
    tail: Tail,
}

impl<E: FnMut(&RecordBatch) -> Keys + Send> BatchConsumer for Collector<'_, E> {
    async fn consume(&mut self, decode: impl FnOnce() -> Result<Batch> + Send) -> Result<()> {
        let batch = decode()?;
        let keys = (self.encode)(&batch.rows);
        let (columns, mut packed) = (self.keyed.row_columns(&batch.rows), Vec::new());
        for row in 0..batch.rows.num_rows() {
            match batch.change_type(row) {
                change::UPDATE_BEFORE if batch.change_type(row + 1) == change::UPDATE_AFTER => {}
                change::DELETE | change::UPDATE_BEFORE => self.tail.push(keys.get(row), None),
                _ => {
                    packed.clear();
                    pack(&columns, row, &mut packed);
                    self.tail.push(keys.get(row), Some(&packed));
                }
            }
            if self.tail.is_full() {
                self.tail.spill().await?;
            }
        }
        tokio::task::yield_now().await;
        Ok(())
    }
}
