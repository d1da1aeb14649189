//! Flink's binary layouts.
//!
//! A row is a header (its kind, then null bits), an eight-byte slot for each field, and the values
//! that do not fit a slot. An array is its length, null bits, slots of the element's width, and such
//! values. A slot finds its value by an offset from the start of the row or array. Padding is zero,
//! because Flink hashes and compares rows byte by byte.

use std::ops::Range;

use crate::column::{Column, Values};

const WORD: usize = 8;
const ROW_KIND_BITS: usize = 8;
const WIDE_DECIMAL_BYTES: usize = 16;

pub(crate) fn write_row(fields: &[Column<'_>], row: usize, kind: u8, out: &mut Vec<u8>) {
    let start = out.len();
    let first_slot = start + (fields.len() + ROW_KIND_BITS).div_ceil(64) * WORD;
    out.resize(first_slot + fields.len() * WORD, 0);
    out[start] = kind;
    for (position, field) in fields.iter().enumerate() {
        if field.is_null(row) {
            set_bit(out, start, ROW_KIND_BITS + position);
        } else {
            let slot = write_value(&field.values, row, start, out).to_le_bytes();
            let at = first_slot + position * WORD;
            out[at..at + WORD].copy_from_slice(&slot);
        }
    }
}

fn write_array(elements: &Column<'_>, range: Range<usize>, out: &mut Vec<u8>) {
    let width = match elements.values {
        Values::Booleans(_) | Values::Width1(_) => 1,
        Values::Width2(_) => 2,
        Values::Width4(_) => 4,
        _ => WORD,
    };
    let (start, count) = (out.len(), range.len());
    let header = 4 + count.div_ceil(32) * 4;
    out.resize(start + (header + count * width).next_multiple_of(WORD), 0);
    out[start..start + 4].copy_from_slice(&(count as u32).to_le_bytes());
    for (position, index) in range.enumerate() {
        if elements.is_null(index) {
            set_bit(out, start + 4, position);
        } else {
            let slot = write_value(&elements.values, index, start, out).to_le_bytes();
            let at = start + header + position * width;
            out[at..at + width].copy_from_slice(&slot[..width]);
        }
    }
}

/// Returns the slot of one value, after appending whatever the slot cannot hold.
/// `container` is where the enclosing row or array starts.
#[inline(always)]
fn write_value(values: &Values<'_>, index: usize, container: usize, out: &mut Vec<u8>) -> u64 {
    let start = out.len();
    let low_half = match values {
        Values::Booleans(bits) => return bits.value(index).into(),
        Values::Width1(values) => return values[index].into(),
        Values::Width2(values) => return values[index].into(),
        Values::Width4(values) => return values[index].into(),
        Values::Width8(values) => return values[index],
        Values::CompactDecimals(unscaled) => return unscaled[index] as u64,
        Values::Bytes { offsets, bytes } => {
            let range = range_at(offsets, index);
            if range.len() < WORD {
                return inline_slot(bytes, range);
            }
            append_padded(&bytes[range.clone()], out);
            range.len()
        }
        Values::WideDecimals(unscaled) => append_wide_decimal(unscaled[index], out),
        Values::WideTimestamps { millis, nanos } => {
            out.extend_from_slice(&millis[index].to_le_bytes());
            nanos[index] as usize
        }
        Values::Arrays { offsets, elements } => {
            write_array(elements, range_at(offsets, index), out);
            out.len() - start
        }
        Values::Maps {
            offsets,
            keys,
            values,
        } => append_map(keys, values, range_at(offsets, index), out),
        Values::Rows(fields) => {
            write_row(fields, index, 0, out);
            out.len() - start
        }
    };
    ((start - container) as u64) << 32 | low_half as u64
}

/// Up to seven bytes live in the slot itself, under a top byte with a mark and their length.
#[inline(always)]
fn inline_slot(bytes: &[u8], range: Range<usize>) -> u64 {
    let length = range.len();
    let content = match bytes[range.start..].first_chunk::<WORD>() {
        Some(word) => u64::from_le_bytes(*word) & ((1 << (8 * length)) - 1),
        None => (bytes[range].iter().rev()).fold(0, |word, byte| word << 8 | u64::from(*byte)),
    };
    (0x80 | length as u64) << 56 | content
}

#[inline(always)]
fn append_padded(value: &[u8], out: &mut Vec<u8>) {
    let end = out.len() + value.len().next_multiple_of(WORD);
    out.extend_from_slice(value);
    out.extend_from_slice(&[0; WORD]);
    out.truncate(end);
}

/// Appends the shortest big-endian two's complement, as `BigInteger.toByteArray` gives it.
fn append_wide_decimal(unscaled: i128, out: &mut Vec<u8>) -> usize {
    let sign_bits = if unscaled < 0 {
        unscaled.leading_ones()
    } else {
        unscaled.leading_zeros()
    };
    let redundant_bytes = (sign_bits as usize - 1) / 8;
    out.extend_from_slice(&(unscaled << (8 * redundant_bytes)).to_be_bytes());
    WIDE_DECIMAL_BYTES - redundant_bytes
}

/// A map is the size of its key array, that array, and its value array.
fn append_map(
    keys: &Column<'_>,
    values: &Column<'_>,
    range: Range<usize>,
    out: &mut Vec<u8>,
) -> usize {
    let start = out.len();
    out.extend_from_slice(&[0; 4]);
    write_array(keys, range.clone(), out);
    let key_bytes = (out.len() - start - 4) as u32;
    out[start..start + 4].copy_from_slice(&key_bytes.to_le_bytes());
    write_array(values, range, out);
    let size = out.len() - start;
    out.resize(start + size.next_multiple_of(WORD), 0);
    size
}

#[inline(always)]
fn range_at(offsets: &[i32], index: usize) -> Range<usize> {
    offsets[index] as usize..offsets[index + 1] as usize
}

#[inline(always)]
fn set_bit(out: &mut [u8], start: usize, bit: usize) {
    out[start + bit / 8] |= 1 << (bit % 8);
}
