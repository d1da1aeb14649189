//! Writes log batches for tests. Arrow's own IPC writer makes their payloads.

use std::sync::Arc;

use arrow::array::{
    ArrayData, ArrayRef, BinaryArray, BooleanArray, FixedSizeBinaryArray, ListArray, RecordBatch,
    StructArray, make_array,
};
use arrow::buffer::{Buffer, NullBuffer, OffsetBuffer};
use arrow::datatypes::{DataType, Field};
use arrow::ipc::CompressionType;
use arrow::ipc::writer::{IpcWriteOptions, StreamWriter};
use bytes::BufMut;
use fluss_core::{ColumnType as Type, NamedType};

use crate::values::Value;

#[derive(Clone, Default)]
pub struct TestBatch {
    pub version: u8,
    pub base_offset: i64,
    pub commit_timestamp: i64,
    pub rows: usize,
    /// Empty for a batch that only appends.
    pub change_types: Vec<u8>,
    pub payload: Vec<u8>,
}

impl TestBatch {
    /// The rows of a table with one `BIGINT` column, each of which holds its own offset.
    pub fn of_offsets(offsets: std::ops::Range<i64>) -> Self {
        let column = NamedType {
            name: "id".into(),
            column_type: Type::BigInt,
        };
        let rows = offsets.clone().map(|it| vec![Value::Number(it.into())]);
        let rows: Vec<_> = rows.collect();
        Self {
            base_offset: offsets.start,
            rows: rows.len(),
            payload: arrow_payload(&[column], &rows, None),
            ..Self::default()
        }
    }

    pub fn bytes(&self) -> Vec<u8> {
        const STATISTICS: &[u8] = b"statistics";
        let mut checked = Vec::new();
        checked.put_i16_le(1);
        checked.put_u8(self.change_types.is_empty().into());
        checked.put_i32_le(self.rows.max(1) as i32 - 1);
        checked.put_bytes(0xff, 12);
        checked.put_u32_le(self.rows as u32);
        if self.version > 0 {
            checked.put_u32_le(STATISTICS.len() as u32);
            checked.put(STATISTICS);
        }
        checked.extend([&self.change_types[..], &self.payload].concat());
        let mut counted = vec![self.version];
        counted.put_i64_le(self.commit_timestamp);
        counted.put_bytes(7, if self.version == 2 { 4 } else { 0 });
        counted.put_u32_le(crc_fast::crc32_iscsi(&checked));
        counted.extend(checked);
        let mut batch = self.base_offset.to_le_bytes().to_vec();
        batch.put_u32_le(counted.len() as u32);
        [batch, counted].concat()
    }
}

pub fn arrow_payload(
    columns: &[NamedType],
    rows: &[Vec<Value>],
    codec: Option<CompressionType>,
) -> Vec<u8> {
    let rows: Vec<_> = rows.iter().cloned().map(Value::Struct).collect();
    let all = stored_column(&Type::Row(columns.to_vec()), &rows);
    let batch = RecordBatch::from(StructArray::from(all.to_data()));
    let options = IpcWriteOptions::default().try_with_compression(codec);
    let mut writer =
        StreamWriter::try_new_with_options(Vec::new(), &batch.schema(), options.unwrap()).unwrap();
    let schema_bytes = writer.get_ref().len();
    writer.write(&batch).unwrap();
    writer.get_ref()[schema_bytes..].to_vec()
}

/// Cuts a value down to what an ARROW batch can hold of its type.
pub fn make_storable(of: &Type, value: &mut Value) {
    match (of, value) {
        (Type::Binary(width), Value::Bytes(bytes)) => bytes.resize(*width, 0),
        (Type::Timestamp(0) | Type::TimestampLtz(0), Value::Number(millis)) => {
            *millis -= *millis % 1000;
        }
        (Type::Timestamp(precision) | Type::TimestampLtz(precision), Value::Struct(parts)) => {
            let [Value::Number(millis), Value::Number(nanos)] = &mut parts[..] else {
                panic!("{parts:?} is no timestamp");
            };
            *millis %= 1 << 42;
            *nanos -= *nanos % nanos_per_tick(*precision);
        }
        (Type::Array(of), Value::List(items)) => {
            items.iter_mut().for_each(|it| make_storable(of, it));
        }
        (Type::Map(key, value), Value::List(entries)) => {
            let entry = entry_type(key, value);
            entries.iter_mut().for_each(|it| make_storable(&entry, it));
        }
        (Type::Row(fields), Value::Struct(values)) => {
            (fields.iter().zip(values)).for_each(|(of, it)| make_storable(&of.column_type, it));
        }
        _ => {}
    }
}

fn stored_column(of: &Type, values: &[Value]) -> ArrayRef {
    let nulls: NullBuffer = values.iter().map(|it| *it != Value::Null).collect();
    let parts = values.iter().map(|value| match value {
        Value::List(parts) | Value::Struct(parts) => &parts[..],
        _ => &[],
    });
    let bytes = values.iter().map(|value| match value {
        Value::Bytes(bytes) => Some(bytes),
        _ => None,
    });
    let field = |name: &str, of: &ArrayRef| Field::new(name, of.data_type().clone(), true);
    match of {
        Type::Boolean => {
            let bits = values.iter().map(|it| *it == Value::Number(1)).collect();
            Arc::new(BooleanArray::new(bits, Some(nulls)))
        }
        Type::Char(_) | Type::String | Type::Bytes => Arc::new(bytes.collect::<BinaryArray>()),
        Type::Binary(width) => Arc::new(
            FixedSizeBinaryArray::try_from_sparse_iter_with_size(bytes, *width as i32).unwrap(),
        ),
        // Arrow's map has the buffers of this list, but takes no null key.
        Type::Map(key, value) => stored_column(&Type::Array(entry_type(key, value).into()), values),
        Type::Array(of) => {
            let offsets = OffsetBuffer::from_lengths(parts.clone().map(<[_]>::len));
            let items = stored_column(of, &parts.flatten().cloned().collect::<Vec<_>>());
            let item = field("item", &items).into();
            Arc::new(ListArray::new(item, offsets, items, Some(nulls)))
        }
        Type::Row(fields) => {
            let child = |(position, of): (usize, &NamedType)| {
                let values = parts.clone().map(|it| it.get(position).cloned());
                let values: Vec<_> = values.map(|it| it.unwrap_or(Value::Null)).collect();
                let column = stored_column(&of.column_type, &values);
                (field(&of.name, &column), column)
            };
            let (fields, columns): (Vec<_>, _) = fields.iter().enumerate().map(child).unzip();
            Arc::new(StructArray::new(fields.into(), columns, Some(nulls)))
        }
        _ => stored_numbers(of, values, nulls),
    }
}

fn stored_numbers(of: &Type, values: &[Value], nulls: NullBuffer) -> ArrayRef {
    let number = |value: &Value| match value {
        Value::Number(number) => *number,
        _ => 0,
    };
    let ticks = |value: &Value| match (of, value) {
        (Type::Timestamp(0) | Type::TimestampLtz(0), _) => number(value) / 1000,
        (Type::Timestamp(precision) | Type::TimestampLtz(precision), Value::Struct(parts)) => {
            (number(&parts[0]) * 1_000_000 + number(&parts[1])) / nanos_per_tick(*precision)
        }
        _ => number(value),
    };
    let data_type = Some(of.arrow_type()).filter(DataType::is_primitive);
    let data_type = data_type.unwrap_or(DataType::Int64);
    let width = data_type.primitive_width().unwrap();
    let bytes = (values.iter()).flat_map(|it| ticks(it).to_le_bytes().into_iter().take(width));
    let data = ArrayData::builder(data_type)
        .len(values.len())
        .nulls(Some(nulls))
        .add_buffer(Buffer::from_vec(bytes.collect()))
        .align_buffers(true);
    make_array(data.build().unwrap())
}

fn nanos_per_tick(precision: u8) -> i128 {
    if precision <= 6 { 1000 } else { 1 }
}

fn entry_type(key: &Type, value: &Type) -> Type {
    let field = |(name, of): (&str, &Type)| NamedType {
        name: name.into(),
        column_type: of.clone(),
    };
    Type::Row([("key", key), ("value", value)].map(field).into())
}
