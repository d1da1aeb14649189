//! Turns Flink's binary rows into Arrow columns, a column at a time. The writer describes the layouts.

use std::num::NonZeroUsize;

use arrow::array::{ArrayData, BooleanBufferBuilder, NullBufferBuilder, RecordBatch, make_array};
use arrow::buffer::{Buffer, MutableBuffer};
use arrow::datatypes::{ArrowNativeType, DataType, SchemaRef};
use fluss_core::{
    ColumnType as Type, Error, ErrorKind, LONG_DECIMAL_PRECISION, MILLISECOND_PRECISION, NamedType,
    Result, ResultExt, arrow_schema, record_batch,
};

use crate::writer::{ROW_KIND_BITS, WIDE_DECIMAL_BYTES, WORD};

/// Rows, arrays and maps each start with a length of so many bytes.
const LENGTH_BYTES: usize = 4;

/// Gathers rows into one batch.
pub struct RowReader {
    schema: SchemaRef,
    columns: Vec<Builder>,
    /// The rows have only so many fields, and any further column is null.
    arity: usize,
    rows: usize,
}

impl RowReader {
    pub fn new(columns: &[NamedType], arity: usize) -> Self {
        Self {
            schema: arrow_schema(columns),
            columns: columns
                .iter()
                .map(|it| Builder::new(&it.column_type))
                .collect(),
            arity,
            rows: 0,
        }
    }

    /// Takes rows that each follow their length. After an error the reader must be dropped.
    pub fn append(&mut self, page: &[u8]) -> Result<()> {
        let (mut starts, mut next) = (Vec::new(), 0);
        while next < page.len() {
            starts.push(Some(next + LENGTH_BYTES));
            next += LENGTH_BYTES + length_at(page, next)?;
        }
        self.rows += starts.len();
        append_fields(&mut self.columns, self.arity, page, &starts)
    }

    /// The rows so far. The next batch starts with as much room as this one has needed.
    pub fn finish(&mut self) -> Result<RecordBatch> {
        let columns = self.columns.iter_mut().zip(self.schema.fields());
        let columns = columns.map(|(it, field)| it.finish(field.data_type()).map(make_array));
        record_batch(
            &self.schema,
            columns.collect::<Result<_>>()?,
            std::mem::take(&mut self.rows),
        )
    }
}

/// Where in a page a value's slot is, and where the row or array starts that has the slot.
#[derive(Clone, Copy)]
struct Cell {
    container: usize,
    slot: NonZeroUsize,
}

impl Cell {
    /// `None` if the value's null bit, which counts from the page's start, is set.
    #[inline(always)]
    fn unless_null(page: &[u8], container: usize, null_bit: usize, slot: usize) -> Option<Self> {
        let is_null = page
            .get(null_bit / 8)
            .is_some_and(|it| it >> (null_bit % 8) & 1 == 1);
        let slot = NonZeroUsize::new(slot).filter(|_| !is_null)?;
        Some(Self { container, slot })
    }

    /// The start of a value that lies outside its slot, and the slot's low half.
    #[inline(always)]
    fn target(self, page: &[u8]) -> Result<(usize, usize)> {
        let slot = u64::from_le_bytes(bytes_at(page, self.slot.get())?);
        Ok((self.container + (slot >> 32) as usize, slot as u32 as usize))
    }

    #[inline(always)]
    fn bytes(self, page: &[u8]) -> Result<&[u8]> {
        let [.., mark] = bytes_at::<WORD>(page, self.slot.get())?;
        let (start, length) = match mark {
            0x80.. => (self.slot.get(), usize::from(mark & 0x7f)),
            _ => self.target(page)?,
        };
        page.get(start..start + length).ok_or_else(out_of_bounds)
    }
}

enum Form {
    Boolean(BooleanBufferBuilder),
    /// A number of so many bytes.
    Fixed(usize),
    LongDecimal,
    WideDecimal,
    Bytes,
    /// The milliseconds are the values, and the nanoseconds take the place of the offsets.
    WideTimestamp,
    Array(Box<Builder>),
    Map(Box<[Builder; 2]>),
    Row(Vec<Builder>),
}

struct Builder {
    form: Form,
    nulls: NullBufferBuilder,
    values: MutableBuffer,
    offsets: Vec<i32>,
}

impl Builder {
    fn new(of: &Type) -> Self {
        let form = match of {
            Type::Boolean => Form::Boolean(BooleanBufferBuilder::new(0)),
            Type::TinyInt => Form::Fixed(1),
            Type::SmallInt => Form::Fixed(2),
            Type::Int | Type::Float | Type::Date | Type::Time(_) => Form::Fixed(4),
            Type::Timestamp(it) | Type::TimestampLtz(it) if *it > MILLISECOND_PRECISION => {
                Form::WideTimestamp
            }
            Type::BigInt | Type::Double | Type::Timestamp(_) | Type::TimestampLtz(_) => {
                Form::Fixed(WORD)
            }
            Type::Decimal {
                precision: ..=LONG_DECIMAL_PRECISION,
                ..
            } => Form::LongDecimal,
            Type::Decimal { .. } => Form::WideDecimal,
            Type::Char(_) | Type::String | Type::Binary(_) | Type::Bytes => Form::Bytes,
            Type::Array(element) => Form::Array(Box::new(Self::new(element))),
            Type::Map(key, value) => Form::Map(Box::new([Self::new(key), Self::new(value)])),
            Type::Row(fields) => {
                Form::Row(fields.iter().map(|it| Self::new(&it.column_type)).collect())
            }
        };
        Self {
            form,
            nulls: NullBufferBuilder::new(0),
            values: MutableBuffer::new(0),
            offsets: Vec::new(),
        }
    }

    /// The size of a slot in an array.
    fn width(&self) -> usize {
        match self.form {
            Form::Boolean(_) => 1,
            Form::Fixed(width) => width,
            _ => WORD,
        }
    }

    fn append(&mut self, page: &[u8], cells: &[Option<Cell>]) -> Result<()> {
        if cells.iter().all(Option::is_some) {
            self.nulls.append_n_non_nulls(cells.len());
        } else {
            cells.iter().for_each(|it| self.nulls.append(it.is_some()));
        }
        if self.offsets.is_empty()
            && matches!(self.form, Form::Bytes | Form::Array(_) | Form::Map(_))
        {
            self.offsets.push(0);
        }
        let (values, offsets) = (&mut self.values, &mut self.offsets);
        match &mut self.form {
            Form::Boolean(bits) => cells
                .iter()
                .try_for_each(|cell| slot_of(page, *cell).map(|it| bits.append(it != [0]))),
            Form::Fixed(1) => extend(values, page, cells, u8::from_le_bytes),
            Form::Fixed(2) => extend(values, page, cells, u16::from_le_bytes),
            Form::Fixed(4) => extend(values, page, cells, u32::from_le_bytes),
            Form::Fixed(_) => extend(values, page, cells, u64::from_le_bytes),
            Form::LongDecimal => {
                extend(values, page, cells, |it| i128::from(i64::from_le_bytes(it)))
            }
            Form::WideDecimal => cells.iter().try_for_each(|cell| {
                let bytes = cell.map_or(Ok(&[][..]), |it| it.bytes(page))?;
                unscaled(bytes).map(|it| values.push(it))
            }),
            Form::Bytes => cells.iter().try_for_each(|cell| {
                if let Some(cell) = cell {
                    values.extend_from_slice(cell.bytes(page)?);
                }
                as_offset(values.len()).map(|it| offsets.push(it))
            }),
            Form::WideTimestamp => cells.iter().try_for_each(|cell| {
                let (start, nanos) = cell.map(|it| it.target(page)).transpose()?.unzip();
                values.push(i64::from_le_bytes(
                    start.map_or(Ok([0; WORD]), |it| bytes_at(page, it))?,
                ));
                offsets.push(nanos.unwrap_or(0) as i32);
                Ok(())
            }),
            Form::Array(elements) => {
                elements.append_arrays(page, &starts_of(page, cells)?, offsets)
            }
            Form::Map(parts) => {
                let ([keys, values], maps) = (&mut **parts, starts_of(page, cells)?);
                let keys_of = |map| map + LENGTH_BYTES;
                let values_of = |map| length_at(page, map).map(|it| keys_of(map) + it);
                let of_keys: Vec<_> = maps.iter().map(|it| it.map(keys_of)).collect();
                let of_values = maps.iter().map(|it| it.map(values_of).transpose());
                keys.append_arrays(page, &of_keys, offsets)?;
                values.append_arrays(
                    page,
                    &of_values.collect::<Result<Vec<_>>>()?,
                    &mut Vec::new(),
                )
            }
            Form::Row(fields) => {
                let arity = fields.len();
                append_fields(fields, arity, page, &starts_of(page, cells)?)
            }
        }
    }

    /// Appends the elements of the arrays that start there, and adds where each array `ends`.
    fn append_arrays(
        &mut self,
        page: &[u8],
        starts: &[Option<usize>],
        ends: &mut Vec<i32>,
    ) -> Result<()> {
        let (mut cells, width) = (Vec::new(), self.width());
        for start in starts {
            if let Some(start) = *start {
                let count = length_at(page, start)?;
                let null_bits = start + LENGTH_BYTES;
                let slots = null_bits + count.div_ceil(32) * 4;
                // Arrays cannot overlap, so this also keeps a damaged count from asking for gigabytes.
                if (cells.len() + count) * width > page.len() {
                    return Err(out_of_bounds());
                }
                let cell =
                    |it| Cell::unless_null(page, start, null_bits * 8 + it, slots + it * width);
                cells.extend((0..count).map(cell));
            }
            ends.push(as_offset(self.nulls.len() + cells.len())?);
        }
        self.append(page, &cells)
    }

    fn finish(&mut self, of: &DataType) -> Result<ArrayData> {
        let (rows, room) = (
            self.nulls.len(),
            MutableBuffer::new(self.values.len() + self.values.len() / 8),
        );
        let values = Buffer::from(std::mem::replace(&mut self.values, room));
        let room = Vec::with_capacity(self.offsets.len());
        let offsets = Buffer::from_vec(std::mem::replace(&mut self.offsets, room));
        let inner = match of {
            DataType::List(item) => vec![item.data_type()],
            DataType::Struct(fields) => fields.iter().map(|it| it.data_type()).collect(),
            _ => Vec::new(),
        };
        let (buffers, children) = match &mut self.form {
            Form::Boolean(bits) => (vec![bits.finish().into_inner()], Vec::new()),
            Form::Fixed(_) | Form::LongDecimal | Form::WideDecimal => (vec![values], Vec::new()),
            Form::Bytes => (vec![offsets, values], Vec::new()),
            Form::WideTimestamp => {
                let parts = inner.into_iter().zip([values, offsets]);
                let parts = parts.map(|(of, it)| array(of, rows, None, vec![it], Vec::new()));
                (Vec::new(), parts.collect::<Result<_>>()?)
            }
            Form::Array(elements) => (vec![offsets], vec![elements.finish(inner[0])?]),
            Form::Map(parts) => {
                let DataType::Struct(fields) = inner[0] else {
                    return Err(Error::internal("a map is not a list of pairs"));
                };
                let count = parts[0].nulls.len();
                let parts = parts
                    .iter_mut()
                    .zip(fields)
                    .map(|(it, field)| it.finish(field.data_type()));
                let pairs = array(
                    inner[0],
                    count,
                    None,
                    Vec::new(),
                    parts.collect::<Result<_>>()?,
                )?;
                (vec![offsets], vec![pairs])
            }
            Form::Row(fields) => {
                let fields = fields.iter_mut().zip(inner).map(|(it, of)| it.finish(of));
                (Vec::new(), fields.collect::<Result<_>>()?)
            }
        };
        let nulls = self.nulls.finish().map(|it| it.into_inner().into_inner());
        array(of, rows, nulls, buffers, children)
    }
}

fn array(
    of: &DataType,
    rows: usize,
    nulls: Option<Buffer>,
    buffers: Vec<Buffer>,
    children: Vec<ArrayData>,
) -> Result<ArrayData> {
    ArrayData::try_new(of.clone(), rows, nulls, 0, buffers, children).or_kind(ErrorKind::Internal)
}

/// Appends the fields of the rows that start there. Those of a null row are null.
fn append_fields(
    fields: &mut [Builder],
    arity: usize,
    page: &[u8],
    starts: &[Option<usize>],
) -> Result<()> {
    let first_slot = (arity + ROW_KIND_BITS).div_ceil(64) * WORD;
    let mut cells = Vec::with_capacity(starts.len());
    for (position, field) in fields.iter_mut().enumerate() {
        let cell = |start: usize| {
            let null_bit = start * 8 + ROW_KIND_BITS + position;
            Cell::unless_null(page, start, null_bit, start + first_slot + position * WORD)
        };
        cells.clear();
        cells.extend(
            starts
                .iter()
                .map(|it| it.filter(|_| position < arity).and_then(cell)),
        );
        field.append(page, &cells)?;
    }
    Ok(())
}

#[inline(always)]
fn extend<T: ArrowNativeType, const WIDTH: usize>(
    values: &mut MutableBuffer,
    page: &[u8],
    cells: &[Option<Cell>],
    value_of: impl Fn([u8; WIDTH]) -> T,
) -> Result<()> {
    values.reserve(cells.len() * size_of::<T>());
    (cells.iter()).try_for_each(|cell| slot_of(page, *cell).map(|it| values.push(value_of(it))))
}

/// Zeros for a null.
#[inline(always)]
fn slot_of<const WIDTH: usize>(page: &[u8], cell: Option<Cell>) -> Result<[u8; WIDTH]> {
    match cell {
        Some(cell) => bytes_at(page, cell.slot.get()),
        None => Ok([0; WIDTH]),
    }
}

fn starts_of(page: &[u8], cells: &[Option<Cell>]) -> Result<Vec<Option<usize>>> {
    let start = |cell: Cell| cell.target(page).map(|(start, _)| start);
    cells.iter().map(|it| it.map(start).transpose()).collect()
}

/// From the bytes of `BigInteger.toByteArray`.
fn unscaled(bytes: &[u8]) -> Result<i128> {
    if bytes.len() > WIDE_DECIMAL_BYTES {
        return Err(out_of_bounds());
    }
    let sign = bytes
        .first()
        .map_or(0, |it| i128::from(it.cast_signed() >> 7));
    Ok(bytes
        .iter()
        .fold(sign, |value, it| value << 8 | i128::from(*it)))
}

#[inline(always)]
fn bytes_at<const WIDTH: usize>(page: &[u8], start: usize) -> Result<[u8; WIDTH]> {
    let bytes = page.get(start..).and_then(<[u8]>::first_chunk);
    bytes.copied().ok_or_else(out_of_bounds)
}

fn length_at(page: &[u8], start: usize) -> Result<usize> {
    Ok(u32::from_le_bytes(bytes_at(page, start)?) as usize)
}

#[inline(always)]
fn as_offset(count: usize) -> Result<i32> {
    i32::try_from(count).map_err(|_| out_of_bounds())
}

#[cold]
fn out_of_bounds() -> Error {
    Error::invalid("a row does not have the layout of the table's columns")
}
