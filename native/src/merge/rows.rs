//! Turns the entries of a merge into batches.

use super::entries::Entry;
use super::packed;
use super::sorted::SortedMerge;
use crate::batch::Batch;
use crate::columns::{BATCH_BYTES, BatchBuilder};
use crate::error::{Error, Result};
use crate::reader::Sink;
use crate::table::Table;

/// Rows between two looks at the size of a batch, unless they are large.
const ROWS_PER_CHECK: usize = 64;
const MAX_ROWS: usize = 1 << 16;

/// Decodes the values that Fluss stores.
pub(crate) trait StoredValues {
    fn append(
        &mut self,
        value: &[u8],
        batch: &mut BatchBuilder,
    ) -> impl Future<Output = Result<()>> + Send;
}

/// For a merge of tails alone.
pub(super) struct OnlyPacked;

impl StoredValues for OnlyPacked {
    async fn append(&mut self, _: &[u8], _: &mut BatchBuilder) -> Result<()> {
        Err(Error::corrupt("a row of the log's tail is damaged"))
    }
}

pub(crate) async fn send_rows(
    mut merge: SortedMerge,
    mut values: impl StoredValues,
    table: &Table,
    sink: &Sink,
) -> Result<()> {
    let (mut batch, mut more) = (BatchBuilder::new(&table.arrow_schema), true);
    while more {
        let (mut rows, mut stored_bytes) = (0, 0);
        while rows < MAX_ROWS {
            more = merge.advance_in_place()? || merge.advance().await?;
            let (appended, size) = match merge.entry() {
                Some(Entry::Stored(value)) => (values.append(value, &mut batch).await, value.len()),
                Some(Entry::Packed(row)) => (packed::unpack(row, &mut batch), row.len()),
                None if more => continue,
                None => break,
            };
            appended.map_err(|error| merge.locate(error))?;
            (rows, stored_bytes) = (rows + 1, stored_bytes + size);
            let worth_a_look = rows % ROWS_PER_CHECK == 0 || stored_bytes >= BATCH_BYTES;
            if worth_a_look && batch.size() >= BATCH_BYTES {
                break;
            }
        }
        if rows > 0 {
            let successor = batch.successor();
            let full = std::mem::replace(&mut batch, successor);
            sink.send(|| full.finish(rows).map(Batch::of_state)).await?;
        }
    }
    Ok(())
}
