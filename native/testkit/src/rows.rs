//! Writers of both row formats.

use arrow::array::RecordBatch;
use fluss_core::{ColumnType as Type, LONG_DECIMAL_PRECISION, NamedType, arrow_schema};
use fluss_formats::rows::{RowDecoder, RowFormat};
use fluss_formats::{BatchBuilder, Layout};

use crate::values::{Value, is_fine_timestamp, width};

pub fn batch_of(columns: &[NamedType], rows: &[Vec<Value>]) -> RecordBatch {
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

pub fn write_row(format: RowFormat, columns: &[NamedType], row: &[Value]) -> Vec<u8> {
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

fn is_sized(of: &Type) -> bool {
    match of {
        Type::Decimal { precision, .. } => *precision > LONG_DECIMAL_PRECISION,
        _ => *of != Type::Boolean && !is_fine_timestamp(of) && !of.arrow_type().is_primitive(),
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
