//! Random types, and random values of them.

use arrow::array::{Array, AsArray};
use fluss_core::{ColumnType as Type, MILLISECOND_PRECISION, NamedType};
use rand::Rng;
use rand::rngs::StdRng;

/// A value in the shape of its Arrow column. Floats are held as their bits.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Null,
    Number(i128),
    Bytes(Vec<u8>),
    List(Vec<Value>),
    Struct(Vec<Value>),
}

pub fn random_columns(random: &mut StdRng, count: usize, depth: u32) -> Vec<NamedType> {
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

pub fn random_row(random: &mut StdRng, columns: &[NamedType]) -> Vec<Value> {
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
pub fn value_at(column: &dyn Array, row: usize) -> Value {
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

pub(crate) fn is_fine_timestamp(of: &Type) -> bool {
    matches!(of, Type::Timestamp(it) | Type::TimestampLtz(it) if *it > MILLISECOND_PRECISION)
}

pub(crate) fn width(of: &Type) -> usize {
    match of {
        Type::Boolean => 1,
        _ => of.arrow_type().primitive_width().map_or(8, |it| it.min(8)),
    }
}
