//! The loops that the benchmarks time, apart from the servers and files that feed them.

use arrow::array::{ArrayRef, RecordBatch};
use arrow::buffer::BooleanBuffer;

use crate::columns::{BatchBuilder, arrow_schema};
use crate::error::Result;
use crate::filter::Predicate;
use crate::merge::{KeySet, Keys};
use crate::table::schema::Layout;
use crate::table::types::NamedType;

/// Decodes the `wanted` columns of the payload of an ARROW batch.
pub fn arrow_decoder(
    stored: &[NamedType],
    wanted: &[NamedType],
) -> impl Fn(&[u8], usize) -> Result<RecordBatch> + use<> {
    let (layout, schema) = (Layout::of(stored, wanted), arrow_schema(wanted));
    move |payload, rows| {
        let mut batch = BatchBuilder::new(&schema);
        crate::log::append_arrow_payload(payload, rows, &layout, &mut batch, &mut Vec::new())?;
        batch.finish(rows)
    }
}

/// The rows that meet `predicate`.
pub fn select(
    predicate: &Predicate,
    columns: &[NamedType],
    batch: &RecordBatch,
) -> Result<BooleanBuffer> {
    predicate.select(columns, batch)
}

/// Finds the rows whose keys are among `changed`.
pub fn masker(changed: &[ArrayRef]) -> impl Fn(&[ArrayRef]) -> BooleanBuffer + use<> {
    let mut set = KeySet::new(usize::MAX);
    set.insert(&Keys::of(changed));
    move |keys| set.find(&Keys::of(keys))
}
