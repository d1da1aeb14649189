//! Lays Arrow columns out as Flink's `BinaryRowData`, byte for byte as Flink's own writer does,
//! and turns such rows back into columns.
//!
//! This crate is internal to fluss-flink-native, and its API may change in any release.

mod column;
mod reader;
#[cfg(test)]
mod tests;
mod writer;

use std::sync::Arc;

use arrow::array::{ArrayRef, BinaryArray, RecordBatch};
use arrow::buffer::{Buffer, OffsetBuffer};
use arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use fluss_core::{Batch, BatchEncoder, Error, ErrorKind, NamedType, Result, ResultExt, change};

use crate::column::{Column, rows_size_bound};
pub use crate::reader::RowReader;
use crate::writer::{Encoded, encode_rows};

/// Java takes each batch to its heap as one array, which must stay below G1's humongous size.
const BATCH_BYTES: usize = 384 * 1024;

/// Encodes batches as one binary column, with a Flink row in each value. A column that follows the
/// scan's own, as that of deferred rows does, is passed on after it.
pub struct FlinkRows {
    columns: Vec<NamedType>,
    schema: SchemaRef,
}

impl FlinkRows {
    /// For batches of a scan over `columns`.
    pub fn new(columns: Vec<NamedType>) -> Self {
        let row = Field::new("row", DataType::Binary, false);
        Self {
            columns,
            schema: Arc::new(Schema::new(vec![row])),
        }
    }

    fn encode_leading_rows(&self, batch: &Batch) -> Result<BinaryArray> {
        let fields = Column::bind_all(&self.columns, batch.rows.columns())?;
        let rows = 0..batch.rows_within(BATCH_BYTES, |it| rows_size_bound(&fields, 0..it));
        let Encoded { mut bytes, bounds } = encode_rows(&fields, rows.clone().collect())
            .ok_or_else(|| Error::unsupported("a row is larger than 2 GiB"))?;
        for row in rows {
            bytes[bounds[row]] = row_kind(batch.change_type(row));
        }
        let offsets = OffsetBuffer::new(bounds.iter().map(|it| *it as i32).collect());
        BinaryArray::try_new(offsets, Buffer::from_vec(bytes), None).or_kind(ErrorKind::Internal)
    }
}

impl BatchEncoder for FlinkRows {
    fn encode(&self, batch: Batch) -> Result<Batch> {
        let encoded: ArrayRef = Arc::new(self.encode_leading_rows(&batch)?);
        let rows = match batch.rows.columns().get(self.columns.len()) {
            Some(further) => {
                let further = further.slice(0, encoded.len());
                RecordBatch::try_from_iter([("row", encoded), ("further", further)])
            }
            None => RecordBatch::try_new(self.schema.clone(), vec![encoded]),
        };
        let rows = rows.or_kind(ErrorKind::Internal)?;
        // Copied, so that this batch does not keep the positions of all later rows alive.
        let log = batch
            .log
            .map(|log| log.slice(0, rows.num_rows()).detached());
        let steps = batch.steps.map(|steps| steps.slice(0, rows.num_rows()));
        Ok(Batch {
            rows,
            log,
            steps,
            ..batch
        })
    }
}

/// The byte of Flink's `RowKind`.
fn row_kind(change_type: i8) -> u8 {
    match change_type {
        change::UPDATE_BEFORE => 1,
        change::UPDATE_AFTER => 2,
        change::DELETE => 3,
        _ => 0,
    }
}
