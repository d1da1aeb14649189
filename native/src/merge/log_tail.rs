//! Reads a stretch of a bucket's changelog into a tail.

use std::sync::Arc;

use arrow::array::ArrayData;

use super::entries::Run;
use super::keys::KeyEncoding;
use super::packed::pack;
use super::tail::Tail;
use crate::batch::{Batch, change};
use crate::budget::Reservation;
use crate::error::{Error, Result};
use crate::log::{BatchConsumer, LogScan};
use crate::reader::{Ending, Scan, Sink};
use crate::spec::LogSplit;
use crate::table::Table;
use crate::table::types::ColumnType;

pub(crate) struct LogTail {
    /// Their rows have the scan's columns.
    pub runs: Vec<Run>,
    pub memory: Reservation,
}

/// Gives the last change of each key in `stretch`, or why the read ended without them.
pub(crate) async fn read_tail(
    scan: &Scan,
    table: &Table,
    stretch: &LogSplit,
    sink: &Sink,
) -> Result<std::result::Result<LogTail, Ending>> {
    let (wider, key_positions) = table.with_key_columns()?;
    let key_types = key_positions.iter().map(|it| &wider.columns[*it]);
    let key_types = key_types.map(|column| match &column.column_type {
        ColumnType::Array(_) | ColumnType::Map(..) | ColumnType::Row(_) => Err(Error::unsupported(
            format!("the key column `{}` has a nested type", column.name),
        )),
        scalar => Ok(scalar.clone()),
    });
    let memory = scan.tails.reserve(scan.tails.capacity()).await?;
    let mut collector = Collector {
        encoding: KeyEncoding::of(table)?,
        key_types: key_types.collect::<Result<_>>()?,
        key_positions,
        row_width: table.columns.len(),
        tail: Tail::new(scan.spec.tail.clone(), scan.tails.capacity()),
    };
    // A filter could skip the very change that replaces a row.
    let log = LogScan::new(scan, &Arc::new(wider), None).await?;
    match log.read(stretch, sink, &mut collector).await? {
        Ending::Finished => {
            let runs = collector.tail.into_runs().await?;
            Ok(Ok(LogTail { runs, memory }))
        }
        other => Ok(Err(other)),
    }
}

struct Collector {
    encoding: KeyEncoding,
    key_types: Vec<ColumnType>,
    key_positions: Vec<usize>,
    /// The scan's columns come first in a batch, and then the key columns that it lacks.
    row_width: usize,
    tail: Tail,
}

impl BatchConsumer for Collector {
    async fn consume(&mut self, decode: impl FnOnce() -> Result<Batch> + Send) -> Result<()> {
        let batch = decode()?;
        let columns: Vec<ArrayData> = batch.rows.columns().iter().map(|it| it.to_data()).collect();
        let keys = self.key_positions.iter().map(|it| columns[*it].clone());
        let keys: Vec<_> = keys.collect();

        let (mut key, mut packed) = (Vec::new(), Vec::new());
        for row in 0..batch.rows.num_rows() {
            if batch.opens_update(row) && batch.change_type(row + 1) == change::UPDATE_AFTER {
                continue;
            }
            key.clear();
            self.encoding.encode(&self.key_types, &keys, row, &mut key);
            if matches!(
                batch.change_type(row),
                change::DELETE | change::UPDATE_BEFORE
            ) {
                self.tail.push(&key, None);
            } else {
                packed.clear();
                pack(&columns[..self.row_width], row, &mut packed);
                self.tail.push(&key, Some(&packed));
            }
            if self.tail.is_full() {
                self.tail.spill().await?;
            }
        }
        tokio::task::yield_now().await;
        Ok(())
    }
}
