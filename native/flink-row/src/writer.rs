//! Flink's binary layouts, written a column at a time so that each loop handles one type.
//!
//! A row is a header (its kind, then null bits), an eight-byte slot for each field, and the values
//! that do not fit a slot. An array is its length, null bits, slots of the element's width, and such
//! values. A slot finds its value by an offset from the start of the row or array. Padding is zero,
//! because Flink hashes and compares rows byte by byte.

use std::ops::Range;
use std::rc::Rc;

use crate::column::{Column, Values, range_at};

pub(crate) const WORD: usize = 8;
pub(crate) const ROW_KIND_BITS: usize = 8;
pub(crate) const WIDE_DECIMAL_BYTES: usize = 16;

/// Rows, arrays or maps, one after another.
#[derive(Default)]
pub(crate) struct Encoded {
    pub bytes: Vec<u8>,
    /// Where each starts, and where the last one ends.
    pub bounds: Vec<usize>,
}

/// Where one value goes.
struct Place {
    container: usize,
    /// Counted in bits from the start of the buffer.
    null_bit: usize,
    slot: usize,
}

impl Encoded {
    /// Zeros, with room for containers of these sizes.
    fn sized(sizes: impl IntoIterator<Item = usize>) -> Self {
        let mut end = 0;
        let ends = sizes.into_iter().map(|size| {
            end += size;
            end
        });
        Self {
            bounds: [0].into_iter().chain(ends).collect(),
            bytes: vec![0; end],
        }
    }

    fn get(&self, position: usize) -> &[u8] {
        &self.bytes[self.bounds[position]..self.bounds[position + 1]]
    }
}

/// The rows at `indexes`, all of the kind INSERT. `None` if they would not fit an array of Java.
pub(crate) fn encode_rows(fields: &[Column<'_>], indexes: Rc<[usize]>) -> Option<Encoded> {
    let rows = SizedRows::new(fields, indexes);
    i32::try_from(rows.sizes.iter().sum::<usize>()).ok()?;
    let mut encoded = Encoded::sized(rows.sizes.iter().copied());
    rows.write(&encoded.bounds, &mut encoded.bytes);
    Some(encoded)
}

/// Rows whose sizes are known, so that those inside others are written in place.
#[derive(Default)]
struct SizedRows<'a> {
    fields: Vec<Picked<'a>>,
    sizes: Vec<usize>,
    first_slot: usize,
}

impl<'a> SizedRows<'a> {
    fn new(fields: &'a [Column<'a>], indexes: Rc<[usize]>) -> Self {
        let first_slot = (fields.len() + ROW_KIND_BITS).div_ceil(64) * WORD;
        let mut sizes = vec![first_slot + fields.len() * WORD; indexes.len()];
        let fields: Vec<_> = fields
            .iter()
            .map(|it| Picked::new(it, indexes.clone()))
            .collect();
        for field in &fields {
            field.add_sizes(&mut sizes);
        }
        Self {
            fields,
            sizes,
            first_slot,
        }
    }

    /// `out` must have zeros where the rows go.
    fn write(&self, starts: &[usize], out: &mut [u8]) {
        let first_slot = self.first_slot;
        let fixed = first_slot + self.fields.len() * WORD;
        let mut free: Vec<_> = starts.iter().map(|start| start + fixed).collect();
        for (position, field) in self.fields.iter().enumerate() {
            let places = starts.iter().map(|start| Place {
                container: *start,
                null_bit: start * 8 + ROW_KIND_BITS + position,
                slot: start + first_slot + position * WORD,
            });
            field.write(places.zip(&mut free), out);
        }
    }
}

fn encode_arrays(elements: &Column<'_>, arrays: &[Range<usize>]) -> Encoded {
    let width = match elements.values {
        Values::Booleans(_) | Values::Width1(_) => 1,
        Values::Width2(_) => 2,
        Values::Width4(_) => 4,
        _ => WORD,
    };
    let first_slot = |count: usize| 4 + count.div_ceil(32) * 4;
    let fixed = |count| (first_slot(count) + count * width).next_multiple_of(WORD);
    let elements = Picked::new(elements, arrays.iter().cloned().flatten().collect());
    let mut sizes = vec![0; elements.indexes.len()];
    elements.add_sizes(&mut sizes);
    let mut sizes_left = sizes.iter();
    let size = |it: &Range<_>| fixed(it.len()) + sizes_left.by_ref().take(it.len()).sum::<usize>();
    let mut encoded = Encoded::sized(arrays.iter().map(size));

    let (mut places, mut free) = (Vec::with_capacity(sizes.len()), Vec::new());
    for (array, start) in arrays.iter().zip(&encoded.bounds) {
        let (count, mut end) = (array.len(), start + fixed(array.len()));
        encoded.bytes[*start..][..4].copy_from_slice(&(count as u32).to_le_bytes());
        for position in 0..count {
            free.push(end);
            end += sizes[places.len()];
            places.push(Place {
                container: *start,
                null_bit: (start + 4) * 8 + position,
                slot: start + first_slot(count) + position * width,
            });
        }
    }
    elements.write(places.into_iter().zip(&mut free), &mut encoded.bytes);
    encoded
}

/// A map is the size of its key array, that array, and its value array.
fn encode_maps(keys: &Column<'_>, values: &Column<'_>, maps: &[Range<usize>]) -> Encoded {
    let (keys, values) = (encode_arrays(keys, maps), encode_arrays(values, maps));
    let mut encoded = Encoded::sized([]);
    for position in 0..maps.len() {
        let (keys, values) = (keys.get(position), values.get(position));
        for part in [&(keys.len() as u32).to_le_bytes(), keys, values] {
            encoded.bytes.extend_from_slice(part);
        }
        encoded.bounds.push(encoded.bytes.len());
    }
    encoded
}

/// Some values of a column.
struct Picked<'a> {
    column: &'a Column<'a>,
    indexes: Rc<[usize]>,
    /// The values that are not null, already encoded, if they are arrays or maps.
    nested: Encoded,
    /// The values that are not null, measured but not yet written, if they are rows.
    rows: SizedRows<'a>,
}

impl<'a> Picked<'a> {
    fn new(column: &'a Column<'a>, indexes: Rc<[usize]>) -> Self {
        let present = || indexes.iter().copied().filter(|it| !column.is_null(*it));
        let ranges = |offsets| -> Vec<_> { present().map(|it| range_at(offsets, it)).collect() };
        let nested = match &column.values {
            Values::Arrays { offsets, elements } => encode_arrays(elements, &ranges(offsets)),
            Values::Maps {
                offsets,
                keys,
                values,
            } => encode_maps(keys, values, &ranges(offsets)),
            _ => Encoded::default(),
        };
        let rows = match &column.values {
            Values::Rows(fields) => SizedRows::new(fields, present().collect()),
            _ => SizedRows::default(),
        };
        Self {
            column,
            indexes,
            nested,
            rows,
        }
    }

    /// Adds the room that each value needs beside its slot.
    fn add_sizes(&self, sizes: &mut [usize]) {
        let present = self.indexes.iter().zip(sizes);
        let present = present.filter(|(index, _)| !self.column.is_null(**index));
        match &self.column.values {
            Values::Bytes { offsets, .. } => present.for_each(|(index, size)| {
                let length = range_at(offsets, *index).len();
                *size += usize::from(length >= WORD) * padded(length);
            }),
            Values::WideDecimals(_) => present.for_each(|(_, size)| *size += WIDE_DECIMAL_BYTES),
            Values::WideTimestamps { .. } => present.for_each(|(_, size)| *size += WORD),
            Values::Rows(_) => {
                (self.rows.sizes.iter().zip(present)).for_each(|(row, (_, size))| *size += row)
            }
            _ => (self.nested.bounds.windows(2).zip(present))
                .for_each(|(bounds, (_, size))| *size += padded(bounds[1] - bounds[0])),
        }
    }

    /// Each place comes with the first free byte of its container. Writing a value advances that byte.
    fn write<'p>(&self, places: impl Iterator<Item = (Place, &'p mut usize)>, out: &mut [u8]) {
        match &self.column.values {
            Values::Booleans(bits) => self.each(places, out, |at, _| [bits.value(at).into()]),
            Values::Width1(values) => self.each(places, out, |at, _| [values[at]]),
            Values::Width2(values) => self.each(places, out, |at, _| values[at].to_le_bytes()),
            Values::Width4(values) => self.each(places, out, |at, _| values[at].to_le_bytes()),
            Values::Width8(values) => self.each(places, out, |at, _| values[at].to_le_bytes()),
            Values::CompactDecimals(unscaled) => {
                self.each(places, out, |at, _| (unscaled[at] as u64).to_le_bytes());
            }
            Values::Bytes { offsets, bytes } => {
                self.each(places, out, |at, room| match range_at(offsets, at) {
                    range if range.len() < WORD => inline_slot(bytes, range),
                    range => room.put(&bytes[range.clone()], range.len()),
                })
            }
            Values::WideDecimals(unscaled) => self.each(places, out, |at, room| {
                let length = fluss_core::twos_complement_length(unscaled[at]);
                let bytes = (unscaled[at] << (8 * (WIDE_DECIMAL_BYTES - length))).to_be_bytes();
                room.put(&bytes, length)
            }),
            Values::WideTimestamps { millis, nanos } => self.each(places, out, |at, room| {
                room.put(&millis[at].to_le_bytes(), nanos[at] as usize)
            }),
            Values::Rows(_) => {
                let mut starts = Vec::with_capacity(self.rows.sizes.len());
                self.each(places, out, |_, room| {
                    let size = self.rows.sizes[starts.len()];
                    starts.push(*room.free);
                    room.leave(size, size)
                });
                self.rows.write(&starts, out);
            }
            Values::Arrays { .. } | Values::Maps { .. } => {
                let mut positions = 0..;
                self.each(places, out, |_, room| {
                    let value = self.nested.get(positions.next().unwrap_or(0));
                    room.put(value, value.len())
                });
            }
        }
    }

    /// Sets the null bit of each value, or fills its slot with what `slot_of` its index returns.
    #[inline(always)]
    fn each<'p, const WIDTH: usize>(
        &self,
        places: impl Iterator<Item = (Place, &'p mut usize)>,
        out: &mut [u8],
        mut slot_of: impl FnMut(usize, Room<'_>) -> [u8; WIDTH],
    ) {
        let nulls = self.column.nulls;
        for (index, (place, free)) in self.indexes.iter().zip(places) {
            if nulls.is_some_and(|nulls| nulls.is_null(*index)) {
                out[place.null_bit / 8] |= 1 << (place.null_bit % 8);
            } else {
                let container = place.container;
                let slot = slot_of(
                    *index,
                    Room {
                        out,
                        container,
                        free,
                    },
                );
                out[place.slot..][..WIDTH].copy_from_slice(&slot);
            }
        }
    }
}

/// The part of a container that takes what a slot cannot hold.
struct Room<'a> {
    out: &'a mut [u8],
    container: usize,
    free: &'a mut usize,
}

impl Room<'_> {
    /// Returns the slot that points at `value`.
    #[inline(always)]
    fn put(self, value: &[u8], low_half: usize) -> [u8; WORD] {
        self.out[*self.free..][..value.len()].copy_from_slice(value);
        self.leave(value.len(), low_half)
    }

    /// Returns the slot that points at the next `length` bytes.
    #[inline(always)]
    fn leave(self, length: usize, low_half: usize) -> [u8; WORD] {
        let start = *self.free;
        *self.free += padded(length);
        (((start - self.container) as u64) << 32 | low_half as u64).to_le_bytes()
    }
}

/// Up to seven bytes live in the slot itself, under a top byte with a mark and their length.
#[inline(always)]
fn inline_slot(bytes: &[u8], range: Range<usize>) -> [u8; WORD] {
    let length = range.len();
    let content = match bytes[range.start..].first_chunk::<WORD>() {
        Some(word) => u64::from_le_bytes(*word) & ((1 << (8 * length)) - 1),
        None => (bytes[range].iter().rev()).fold(0, |word, byte| word << 8 | u64::from(*byte)),
    };
    ((0x80 | length as u64) << 56 | content).to_le_bytes()
}

#[inline(always)]
fn padded(length: usize) -> usize {
    (length + WORD - 1) & !(WORD - 1)
}
