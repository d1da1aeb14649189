//! Appends single values that are not null to a column.

use super::{Damage, Decoded};
use crate::columns::{ColumnBuilder, Values};

const NANOS_PER_MILLISECOND: i32 = 1_000_000;

/// Unreachable while a row's shape and its columns come from the same types, which a layout has checked.
const WRONG_COLUMN: Damage = Damage("a value does not have its column's type");

impl ColumnBuilder {
    #[inline]
    pub(super) fn push_boolean(&mut self, value: bool) -> Decoded<()> {
        let Values::Bits(bits) = &mut self.values else {
            return Err(WRONG_COLUMN);
        };
        bits.append(value);
        self.validity.append_non_null();
        Ok(())
    }

    #[inline(always)]
    pub(super) fn push_fixed<const WIDTH: usize>(&mut self, value: [u8; WIDTH]) -> Decoded<()> {
        let Values::Fixed { bytes, .. } = &mut self.values else {
            return Err(WRONG_COLUMN);
        };
        bytes.extend_from_slice(&value);
        self.validity.append_non_null();
        Ok(())
    }

    #[inline(always)]
    pub(super) fn push_bytes(&mut self, value: &[u8]) -> Decoded<()> {
        let Values::Bytes { offsets, bytes } = &mut self.values else {
            return Err(WRONG_COLUMN);
        };
        offsets.push(offset(bytes.len() + value.len())?);
        bytes.extend_from_slice(value);
        self.validity.append_non_null();
        Ok(())
    }

    /// As in stock, every trailing zero counts as padding, and text is made valid UTF-8.
    pub(super) fn push_padded(&mut self, padded: &[u8], is_text: bool) -> Decoded<()> {
        let last = padded.iter().rposition(|byte| *byte != 0);
        let value = &padded[..last.map_or(0, |last| last + 1)];
        if is_text && !value.is_ascii() {
            return self.push_bytes(String::from_utf8_lossy(value).as_bytes());
        }
        self.push_bytes(value)
    }

    pub(super) fn push_wide_decimal(&mut self, big_endian: &[u8], limit: u128) -> Decoded<()> {
        let (Some(first), ..=16) = (big_endian.first(), big_endian.len()) else {
            return Err(Damage("a decimal has an impossible length"));
        };
        let mut extended = [if first & 0x80 == 0 { 0 } else { 0xff }; 16];
        extended[16 - big_endian.len()..].copy_from_slice(big_endian);
        let unscaled = i128::from_be_bytes(extended);
        if unscaled.unsigned_abs() >= limit {
            return Err(Damage("a decimal has more digits than its type"));
        }
        self.push_fixed(unscaled.to_le_bytes())
    }

    #[inline]
    pub(super) fn push_timestamp(&mut self, millis: i64, nanos: i32) -> Decoded<()> {
        if !(0..NANOS_PER_MILLISECOND).contains(&nanos) {
            return Err(Damage("a timestamp's nanoseconds are out of range"));
        }
        let [millis_column, nanos_column] = self.push_structs(1)? else {
            return Err(WRONG_COLUMN);
        };
        millis_column.push_fixed(millis.to_le_bytes())?;
        nanos_column.push_fixed(nanos.to_le_bytes())
    }

    /// Starts `count` structs. The caller appends as many values to each field returned.
    #[inline]
    pub(super) fn push_structs(&mut self, count: usize) -> Decoded<&mut [Self]> {
        let Values::Struct(fields) = &mut self.values else {
            return Err(WRONG_COLUMN);
        };
        self.validity.append_n_non_nulls(count);
        Ok(fields)
    }

    /// Appends the list of the items that `fill` appends.
    pub(super) fn push_list(&mut self, fill: impl FnOnce(&mut Self) -> Decoded<()>) -> Decoded<()> {
        let Values::List { offsets, items } = &mut self.values else {
            return Err(WRONG_COLUMN);
        };
        fill(items)?;
        offsets.push(offset(items.validity.len())?);
        self.validity.append_non_null();
        Ok(())
    }
}

#[inline]
fn offset(end: usize) -> Decoded<i32> {
    i32::try_from(end).map_err(|_| Damage("a column of one batch exceeds 2 GiB"))
}
