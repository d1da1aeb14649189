//! The payload of an INDEXED or COMPACTED batch: for each row a length, a change type and its fields.

use fluss_core::{Error, Result};

use super::header::WireBatch;
use crate::columns::BatchBuilder;
use crate::rows::RowDecoder;

pub(super) fn append(
    wire: &WireBatch<'_>,
    decoder: &RowDecoder,
    columns: &mut BatchBuilder,
    change_types: &mut Vec<i8>,
) -> Result<()> {
    let mut rest = wire.payload;
    for _ in 0..wire.rows {
        let Some([change_type, row @ ..]) = take_record(&mut rest) else {
            return Err(Error::corrupt("a record is cut short"));
        };
        decoder.append(row, columns)?;
        change_types.push(*change_type as i8);
    }
    Ok(())
}

fn take_record<'a>(payload: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (length, rest) = payload.split_first_chunk()?;
    *payload = rest;
    payload.split_off(..u32::from_le_bytes(*length) as usize)
}
