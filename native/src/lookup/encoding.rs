//! Turns the columns of a batch into the bytes of its keys and rows, as the consumer lays them out.

use arrow::array::{AsArray, BinaryArray, RecordBatch};
use fluss_core::{Batch, BatchEncoder, Error, ErrorKind, NamedType, Result, ResultExt};

/// Makes an encoder for rows of these columns, whose batches have one binary column.
pub type EncoderOf = fn(Vec<NamedType>) -> Box<dyn BatchEncoder>;

/// Some of the columns that a scan reads.
pub(super) struct Columns {
    positions: Vec<usize>,
    encoder: Box<dyn BatchEncoder>,
}

impl Columns {
    pub fn new(read: &[NamedType], positions: Vec<usize>, encoder_of: EncoderOf) -> Result<Self> {
        let columns: Option<_> = positions.iter().map(|it| read.get(*it).cloned()).collect();
        let columns = columns
            .ok_or_else(|| Error::invalid("a cache names a column that it does not read"))?;
        Ok(Self {
            encoder: encoder_of(columns),
            positions,
        })
    }

    pub fn encode(&self, rows: &RecordBatch) -> Result<Encoded> {
        let mut rest = rows.project(&self.positions).or_kind(ErrorKind::Internal)?;
        let mut parts = Vec::new();
        while rest.num_rows() > 0 {
            let part = self.encoder.encode(Batch::of_state(rest.clone()))?.rows;
            rest = rest.slice(part.num_rows(), rest.num_rows() - part.num_rows());
            parts.push(part.column(0).as_binary().clone());
        }
        Ok(Encoded(parts))
    }
}

pub(super) struct Encoded(Vec<BinaryArray>);

impl Encoded {
    pub fn rows(&self) -> impl Iterator<Item = &[u8]> {
        self.0.iter().flatten().flatten()
    }
}
