//! Random types and values, and writers of both row formats, for tests.

use arrow::array::{Array, AsArray, RecordBatch};
use rand::Rng;
use rand::rngs::StdRng;

use super::{RowDecoder, RowFormat};
use crate::columns::{BatchBuilder, arrow_schema};
use crate::table::schema::Layout;
use crate::table::types::LONG_DECIMAL_PRECISION;
use crate::table::types::{ColumnType as Type, MILLISECOND_PRECISION, NamedType};

/// A value in the shape of its Arrow column. Floats are held as their bits.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Value {
    Null,
    Number(i128),
    Bytes(Vec<u8>),
    List(Vec<Value>),
    Struct(Vec<Value>),
}

pub(crate) fn random_columns(random: &mut StdRng, count: usize, depth: u32) -> Vec<NamedType> {
    let column = |position| NamedType {
        name: format!("f{position}"),
        column_type: random_type(random, depth),
    };
    (0..count).map(column).collect()
}

fn random_type(random: &mut StdRng, depth: u32) -> Type {
    let nested = |random: &mut StdRng| Box::new(random_type(random, depth - 1));
    let size = random.random_range(1..=9);
    match random.random_range(0..if depth == 0 { 16 } else { 25 }) {
        0 => Type::Boolean,
        1 => Type::TinyInt,
        2 => Type::SmallInt,
        3 => Type::Int,
        4 => Type::BigInt,
        5 => Type::Float,
        6 => Type::Double,
        7 => Type::Char(size),
        8 => Type::String,
        9 => Type::Binary(size),
        10 => Type::Bytes,
        11 => Type::Decimal {
            precision: random.random_range(1..=38),
            scale: 1,
        },
        12 => Type::Date,
        13 => Type::Time(3),
        14 => Type::Timestamp(random.random_range(0..=9)),
        15 => Type::TimestampLtz(random.random_range(0..=9)),
        16..19 => Type::Array(nested(random)),
        19..22 => Type::Map(nested(random), nested(random)),
        _ => Type::Row(random_columns(random, size, depth - 1)),
    }
}

pub(crate) fn batch_of(columns: &[NamedType], rows: &[Vec<Value>]) -> RecordBatch {
    let format = RowFormat::Compacted;
    let decoder = RowDecoder::new(format, &Layout::of(columns, columns));
    let mut batch = BatchBuilder::new(&arrow_schema(columns));
    for row in rows {
        decoder
            .append(&write_row(format, columns, row), &mut batch)
            .unwrap();
    }
    batch.finish(rows.len()).unwrap()
}

pub(crate) fn random_row(random: &mut StdRng, columns: &[NamedType]) -> Vec<Value> {
    let types = columns.iter().map(|it| &it.column_type);
    types.map(|it| random_value(random, it)).collect()
}

fn random_value(random: &mut StdRng, of: &Type) -> Value {
    if random.random_ratio(1, 5) {
        return Value::Null;
    }
    let signed = |random: &mut StdRng, bits: u32| {
        random.random::<i128>() >> random.random_range(128 - bits..128)
    };
    let count = match random.random_ratio(1, 40) {
        true => 33,
        false => random.random_range(0..4),
    };
    match of {
        Type::Boolean => Value::Number(random.random_range(0..2)),
        Type::Char(width) | Type::Binary(width) => {
            let length = random.random_range(0..=*width);
            Value::Bytes((0..length).map(|_| random.random_range(1..128)).collect())
        }
        Type::String | Type::Bytes => {
            Value::Bytes((0..count * 4).map(|_| random.random()).collect())
        }
        Type::Decimal { precision, .. } => {
            Value::Number(signed(random, 128) % 10i128.pow((*precision).into()))
        }
        _ if is_fine_timestamp(of) => {
            let parts = [signed(random, 64), random.random_range(0..1_000_000)];
            Value::Struct(parts.map(Value::Number).into())
        }
        Type::Array(of) => Value::List((0..count).map(|_| random_value(random, of)).collect()),
        Type::Map(key, value) => {
            let entry = |_| Value::Struct([key, value].map(|of| random_value(random, of)).into());
            Value::List((0..count).map(entry).collect())
        }
        Type::Row(fields) => Value::Struct(random_row(random, fields)),
        _ => Value::Number(signed(random, 8 * width(of) as u32)),
    }
}

/// The value at `row` of a decoded column.
pub(crate) fn value_at(column: &dyn Array, row: usize) -> Value {
    if column.is_null(row) {
        Value::Null
    } else if let Some(booleans) = column.as_boolean_opt() {
        Value::Number(booleans.value(row).into())
    } else if let Some(bytes) = column.as_binary_opt::<i32>() {
        Value::Bytes(bytes.value(row).into())
    } else if let Some(lists) = column.as_list_opt::<i32>() {
        let items = lists.value(row);
        Value::List((0..items.len()).map(|it| value_at(&items, it)).collect())
    } else if let Some(structs) = column.as_struct_opt() {
        let fields = structs.columns().iter();
        Value::Struct(fields.map(|it| value_at(it, row)).collect())
    } else {
        let (data, mut bytes) = (column.to_data(), [0; 16]);
        let width = column.data_type().primitive_width().unwrap();
        bytes[16 - width..].copy_from_slice(&data.buffers()[0][row * width..][..width]);
        Value::Number(i128::from_le_bytes(bytes) >> (8 * (16 - width)))
    }
}

pub(crate) fn write_row(format: RowFormat, columns: &[NamedType], row: &[Value]) -> Vec<u8> {
    let indexed = format == RowFormat::Indexed;
    let number = |value: &Value, width: usize| match indexed {
        true => fixed(value, width),
        false => varint(u128::MAX >> (128 - 8 * width) & as_number(value) as u128),
    };
    let (mut lengths, mut body, mut sized_fields) = (Vec::new(), Vec::new(), 0);
    for (column, value) in columns.iter().zip(row) {
        let of = &column.column_type;
        let padded = indexed && matches!(of, Type::Char(_) | Type::Binary(_));
        sized_fields += usize::from(is_sized(of) && !padded);
        match (of, value) {
            (_, Value::Null) => {}
            (Type::Char(width) | Type::Binary(width), Value::Bytes(bytes)) if padded => {
                body.extend(bytes.iter().copied().chain([0; 9]).take(*width));
            }
            _ if is_sized(of) => {
                let bytes = write_sized(format, of, value);
                let length = number(&Value::Number(bytes.len() as i128), 4);
                if indexed { &mut lengths } else { &mut body }.extend(length);
                body.extend(bytes);
            }
            (_, Value::Struct(parts)) => {
                body.extend([number(&parts[0], 8), number(&parts[1], 4)].concat());
            }
            _ if width(of) < 4 || matches!(of, Type::Float | Type::Double) => {
                body.extend(fixed(value, width(of)));
            }
            _ => body.extend(number(value, width(of))),
        }
    }
    lengths.resize(if indexed { 4 * sized_fields } else { 0 }, 0);
    [null_bits(row, 1), lengths, body].concat()
}

fn write_sized(format: RowFormat, of: &Type, value: &Value) -> Vec<u8> {
    match (of, value) {
        (_, Value::Bytes(bytes)) => bytes.clone(),
        (_, Value::Number(unscaled)) => {
            let spare_bits = (unscaled ^ (unscaled >> 127)).leading_zeros() - 1;
            unscaled.to_be_bytes()[spare_bits as usize / 8..].into()
        }
        (Type::Row(fields), Value::Struct(row)) => write_row(format, fields, row),
        (Type::Array(of), Value::List(items)) => write_array(format, of, items),
        (Type::Map(key, value), Value::List(entries)) => {
            let [keys, values] = [(key, 0), (value, 1)].map(|(of, side)| {
                let items = entries.iter().map(|entry| match entry {
                    Value::Struct(pair) => pair[side].clone(),
                    other => panic!("{other:?} is not an entry"),
                });
                write_array(format, of, &items.collect::<Vec<_>>())
            });
            [(keys.len() as u32).to_le_bytes().into(), keys, values].concat()
        }
        _ => panic!("{value:?} is not of {of:?}"),
    }
}

fn write_array(format: RowFormat, of: &Type, items: &[Value]) -> Vec<u8> {
    let mut array = [
        (items.len() as u32).to_le_bytes().into(),
        null_bits(items, 4),
    ]
    .concat();
    let slots_at = array.len();
    array.resize((slots_at + items.len() * width(of)).next_multiple_of(8), 0);
    for (position, item) in items.iter().enumerate() {
        let mut spill = |low: i128, bytes: Vec<u8>| {
            let slot = (array.len() as i128) << 32 | low;
            array.extend(bytes);
            array.resize(array.len().next_multiple_of(8), 0);
            fixed(&Value::Number(slot), 8)
        };
        let slot = match item {
            Value::Null => continue,
            Value::Bytes(bytes) if bytes.len() < 8 => {
                let mark = 0x80 | bytes.len() as u8;
                [bytes.clone(), vec![0; 7 - bytes.len()], vec![mark]].concat()
            }
            _ if is_sized(of) => {
                let bytes = write_sized(format, of, item);
                spill(bytes.len() as i128, bytes)
            }
            Value::Struct(parts) => spill(as_number(&parts[1]), fixed(&parts[0], 8)),
            _ => fixed(item, width(of)),
        };
        array[slots_at + position * slot.len()..][..slot.len()].copy_from_slice(&slot);
    }
    array
}

fn null_bits(values: &[Value], word_bytes: usize) -> Vec<u8> {
    let mut bits = vec![0; values.len().div_ceil(8).next_multiple_of(word_bytes)];
    for (position, value) in values.iter().enumerate() {
        bits[position / 8] |= u8::from(*value == Value::Null) << (position % 8);
    }
    bits
}

fn is_fine_timestamp(of: &Type) -> bool {
    matches!(of, Type::Timestamp(it) | Type::TimestampLtz(it) if *it > MILLISECOND_PRECISION)
}

fn is_sized(of: &Type) -> bool {
    match of {
        Type::Decimal { precision, .. } => *precision > LONG_DECIMAL_PRECISION,
        _ => *of != Type::Boolean && !is_fine_timestamp(of) && !of.arrow_type().is_primitive(),
    }
}

fn width(of: &Type) -> usize {
    match of {
        Type::Boolean => 1,
        _ => of.arrow_type().primitive_width().map_or(8, |it| it.min(8)),
    }
}

fn as_number(value: &Value) -> i128 {
    match value {
        Value::Number(number) => *number,
        other => panic!("{other:?} is not a number"),
    }
}

fn fixed(value: &Value, width: usize) -> Vec<u8> {
    as_number(value).to_le_bytes()[..width].into()
}

fn varint(value: u128) -> Vec<u8> {
    match value {
        ..0x80 => vec![value as u8],
        _ => [vec![value as u8 | 0x80], varint(value >> 7)].concat(),
    }
}
