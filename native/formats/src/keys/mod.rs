//! Encodes primary keys as Fluss does, because a snapshot is in the order of those bytes.

mod hashing;

use arrow::array::ArrayData;
use fluss_core::{
    ColumnType as Type, Error, LONG_DECIMAL_PRECISION, MILLISECOND_PRECISION, Result,
    TableDescriptor, twos_complement_length,
};

use crate::varint::put_varint;

const WORD: usize = 8;

/// A table with a lake encodes keys as that lake does, so that both choose the same bucket.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyEncoding {
    Compacted,
    Paimon,
    Iceberg,
}

/// One field of a key.
enum Field<'a> {
    /// The bits of a number, filled up with zeros, and how many bytes they are.
    Bits(u64, usize),
    Bytes(&'a [u8]),
    Decimal(i128),
    Timestamp {
        millis: i64,
        nanos: u32,
    },
}

impl KeyEncoding {
    /// How the table's bucket keys are encoded, which its lake format decides.
    pub fn of_bucket_keys(table: &TableDescriptor) -> Result<Self> {
        let lake = table.property("table.datalake.format");
        match lake.map(str::to_ascii_lowercase).as_deref() {
            None | Some("lance") => Ok(Self::Compacted),
            Some("paimon") => Ok(Self::Paimon),
            Some("iceberg") => Ok(Self::Iceberg),
            Some(other) => Err(unknown("lake format", other)),
        }
    }

    /// How the keys in the table's snapshots are encoded.
    pub fn of_stored_keys(table: &TableDescriptor) -> Result<Self> {
        let by_lake = match table.property("table.datalake.format") {
            // Hudi hashes bucket keys in its own way, but stores keys as Fluss does.
            Some(lake) if lake.eq_ignore_ascii_case("hudi") => Self::Compacted,
            _ => Self::of_bucket_keys(table)?,
        };
        match table.property("table.kv.format-version").unwrap_or("1") {
            "1" => Ok(by_lake),
            "2" if table.is_bucketed_by_its_key() => Ok(by_lake),
            "2" => Ok(Self::Compacted),
            other => Err(unknown("KV format version", other)),
        }
    }

    /// Appends the key in `row` of `columns`, whose `types` must not be nested.
    pub fn encode(self, types: &[Type], columns: &[ArrayData], row: usize, out: &mut Vec<u8>) {
        let fields = types.iter().zip(columns);
        let fields = fields.map(|(of, column)| (of, Field::read(of, column, row)));
        match self {
            Self::Compacted => fields.for_each(|(of, field)| put_compacted(of, field, out)),
            Self::Iceberg => fields.for_each(|(of, field)| put_iceberg(of, field, out)),
            Self::Paimon => {
                let start = out.len();
                let first_slot = start + (types.len() + 8).div_ceil(64) * WORD;
                out.resize(first_slot + types.len() * WORD, 0);
                for (position, (of, field)) in fields.enumerate() {
                    let slot = paimon_slot(of, field, out.len() - start, out).to_le_bytes();
                    out[first_slot + position * WORD..][..WORD].copy_from_slice(&slot);
                }
            }
        }
    }
}

fn unknown(what: &str, value: &str) -> Error {
    Error::unsupported(format!("the keys of the {what} `{value}` are not known"))
}

impl<'a> Field<'a> {
    fn read(of: &Type, column: &'a ArrayData, row: usize) -> Self {
        let position = column.offset() + row;
        match of {
            Type::Boolean => {
                let bit = column.buffers()[0][position / 8] >> (position % 8) & 1;
                Self::Bits(bit.into(), 1)
            }
            Type::Char(_) | Type::String | Type::Binary(_) | Type::Bytes => {
                let offsets = column.buffer::<i32>(0);
                Self::Bytes(&column.buffers()[1][offsets[row] as usize..offsets[row + 1] as usize])
            }
            Type::Decimal { .. } => Self::Decimal(column.buffer(0)[row]),
            Type::Timestamp(precision) | Type::TimestampLtz(precision)
                if *precision > MILLISECOND_PRECISION =>
            {
                Self::Timestamp {
                    millis: column.child_data()[0].buffer(0)[position],
                    nanos: column.child_data()[1].buffer(0)[position],
                }
            }
            _ => {
                let (width, mut bits) = (column.data_type().primitive_width(), [0; WORD]);
                let width = width.unwrap_or(0);
                bits[..width].copy_from_slice(&column.buffers()[0][position * width..][..width]);
                Self::Bits(u64::from_le_bytes(bits), width)
            }
        }
    }
}

fn put_compacted(of: &Type, field: Field<'_>, out: &mut Vec<u8>) {
    match (of, field) {
        (Type::Float | Type::Double, Field::Bits(bits, width))
        | (_, Field::Bits(bits, width @ ..4)) => out.extend(&bits.to_le_bytes()[..width]),
        (_, Field::Bits(bits, _)) => put_varint(bits, out),
        (_, Field::Bytes(bytes)) => {
            put_varint(bytes.len() as u64, out);
            out.extend_from_slice(bytes);
        }
        (_, Field::Decimal(unscaled)) if is_long_decimal(of) => put_varint(unscaled as u64, out),
        (_, Field::Decimal(unscaled)) => {
            let bytes = unscaled.to_be_bytes();
            put_compacted(of, Field::Bytes(shortest(unscaled, &bytes)), out);
        }
        (_, Field::Timestamp { millis, nanos }) => {
            put_varint(millis as u64, out);
            put_varint(nanos.into(), out);
        }
    }
}

/// Iceberg's keys have one field, so nothing needs a length.
fn put_iceberg(of: &Type, field: Field<'_>, out: &mut Vec<u8>) {
    let long = match (of, field) {
        (Type::Int | Type::Date, Field::Bits(bits, _)) => i64::from(bits as i32),
        (Type::Time(_), Field::Bits(millis, _)) => i64::from(millis as i32) * 1000,
        (Type::Timestamp(_) | Type::TimestampLtz(_), Field::Bits(millis, _)) => {
            (millis as i64).wrapping_mul(1000)
        }
        (_, Field::Timestamp { millis, nanos }) => {
            (millis.wrapping_mul(1000)).wrapping_add((nanos / 1000).into())
        }
        (_, Field::Bits(bits, width)) => return out.extend(&bits.to_le_bytes()[..width]),
        (_, Field::Bytes(bytes)) => return out.extend_from_slice(bytes),
        (_, Field::Decimal(unscaled)) => {
            return out.extend_from_slice(shortest(unscaled, &unscaled.to_be_bytes()));
        }
    };
    out.extend_from_slice(&long.to_le_bytes());
}

/// The slot of a field of Paimon's binary row, after appending at `offset` what it cannot hold.
fn paimon_slot(of: &Type, field: Field<'_>, offset: usize, out: &mut Vec<u8>) -> u64 {
    let mut append = |bytes: &[u8], room: usize, low_half: usize| {
        out.extend_from_slice(bytes);
        out.resize(out.len() + room - bytes.len(), 0);
        (offset as u64) << 32 | low_half as u64
    };
    match field {
        Field::Bits(bits, _) => bits,
        Field::Bytes(bytes) if bytes.len() < WORD => {
            let content = (bytes.iter().rev()).fold(0, |word, byte| word << 8 | u64::from(*byte));
            (0x80 | bytes.len() as u64) << 56 | content
        }
        Field::Bytes(bytes) => append(bytes, bytes.len().next_multiple_of(WORD), bytes.len()),
        Field::Decimal(unscaled) if is_long_decimal(of) => unscaled as u64,
        Field::Decimal(unscaled) => {
            let bytes = unscaled.to_be_bytes();
            let bytes = shortest(unscaled, &bytes);
            append(bytes, 2 * WORD, bytes.len())
        }
        Field::Timestamp { millis, nanos } => append(&millis.to_le_bytes(), WORD, nanos as usize),
    }
}

fn is_long_decimal(of: &Type) -> bool {
    matches!(of, Type::Decimal { precision, .. } if *precision <= LONG_DECIMAL_PRECISION)
}

/// The end of the big-endian `bytes` of `value` that `BigInteger.toByteArray` gives.
fn shortest(value: i128, bytes: &[u8; 16]) -> &[u8] {
    &bytes[bytes.len() - twos_complement_length(value)..]
}
