//! Lays Arrow columns out as Flink's `BinaryRowData`, byte for byte as Flink's own writer does.
//!
//! This crate is internal to fluss-flink-native, and its API may change in any release.

mod column;
mod writer;

use std::sync::Arc;

use arrow::array::{BinaryArray, RecordBatch};
use arrow::buffer::{Buffer, OffsetBuffer};
use arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use fluss_reader::{Batch, Error, ErrorKind, NamedType, Result, Shaper, change};

use crate::column::Column;

/// Java takes each batch to its heap as one array, which must stay below G1's humongous size.
const BATCH_BYTES: usize = 256 * 1024;
/// Room for the row that crosses that size.
const SLACK_BYTES: usize = 16 * 1024;

/// Reshapes batches into one binary column, with a Flink row in each value.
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
        let mut bytes = Vec::with_capacity(BATCH_BYTES + SLACK_BYTES);
        let mut ends = vec![0];
        for row in 0..batch.rows.num_rows() {
            writer::write_row(&fields, row, row_kind(batch.change_type(row)), &mut bytes);
            let too_large = |_| Error::new(ErrorKind::Unsupported, "a row is larger than 2 GiB");
            ends.push(i32::try_from(bytes.len()).map_err(too_large)?);
            if bytes.len() >= BATCH_BYTES && !batch.opens_update(row) {
                break;
            }
        }
        if bytes.len() < BATCH_BYTES / 4 {
            // A few rows should not take a full batch's share of the budget.
            bytes.shrink_to_fit();
        }
        let offsets = OffsetBuffer::new(ends.into());
        BinaryArray::try_new(offsets, Buffer::from_vec(bytes), None).map_err(Error::internal)
    }
}

impl Shaper for FlinkRows {
    fn shape(&self, batch: Batch) -> Result<Batch> {
        let encoded = Arc::new(self.encode_leading_rows(&batch)?);
        let rows = RecordBatch::try_new(self.schema.clone(), vec![encoded]);
        let rows = rows.map_err(Error::internal)?;
        // Copied, so that this batch does not keep the positions of all later rows alive.
        let log = batch
            .log
            .map(|log| log.slice(0, rows.num_rows()).detached());
        Ok(Batch { rows, log })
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
