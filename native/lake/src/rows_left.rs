//! The rows of one data file that are left after deletes by position.

use arrow::array::BooleanBufferBuilder;
use arrow::buffer::BooleanBuffer;

/// It takes no memory before the first delete.
pub(crate) struct RowsLeft {
    rows: usize,
    left: Option<BooleanBufferBuilder>,
}

impl RowsLeft {
    pub fn all(rows: usize) -> Self {
        Self { rows, left: None }
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    /// A position beyond the file deletes nothing, as in the lakes' own readers.
    pub fn delete(&mut self, position: u64) {
        if position < self.rows as u64 {
            let left = self.left.get_or_insert_with(|| {
                let mut all = BooleanBufferBuilder::new(self.rows);
                all.append_n(self.rows, true);
                all
            });
            left.set_bit(position as usize, false);
        }
    }

    /// `None` if all are left.
    pub fn finish(self) -> Option<BooleanBuffer> {
        self.left.map(|mut it| it.finish())
    }
}

/// The bitmap in a deletion vector of either lake. A vector is a length, a `magic` number, the
/// bitmap, and a checksum of the two before it.
pub(crate) fn positions_in(vector: &[u8], magic: [u8; 4]) -> Option<&[u8]> {
    let (length, rest) = vector.split_first_chunk()?;
    let (checked, checksum) = rest.split_last_chunk()?;
    let is_whole = u32::from_be_bytes(*length) as usize == checked.len()
        && u32::from_be_bytes(*checksum) == crc_fast::crc32_iso_hdlc(checked);
    checked.strip_prefix(&magic).filter(|_| is_whole)
}
