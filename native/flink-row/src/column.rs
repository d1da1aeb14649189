//! Arrow arrays, taken apart once per batch so that writing a value needs no downcast.

use std::ops::Range;

use arrow::array::{Array, ArrayRef, AsArray};
use arrow::buffer::{BooleanBuffer, NullBuffer};
use arrow::datatypes::{
    ArrowPrimitiveType, Date32Type, Decimal128Type, Float32Type, Float64Type, Int8Type, Int16Type,
    Int32Type, Int64Type, Time32MillisecondType, TimestampMillisecondType,
};
use fluss_core::{
    ColumnType, Error, LONG_DECIMAL_PRECISION, MILLISECOND_PRECISION, NamedType, Result,
};

pub(crate) struct Column<'a> {
    pub nulls: Option<&'a NullBuffer>,
    pub values: Values<'a>,
}

pub(crate) enum Values<'a> {
    Booleans(&'a BooleanBuffer),
    Width1(&'a [u8]),
    Width2(&'a [u16]),
    Width4(&'a [u32]),
    Width8(&'a [u64]),
    Bytes {
        offsets: &'a [i32],
        bytes: &'a [u8],
    },
    CompactDecimals(&'a [i128]),
    WideDecimals(&'a [i128]),
    WideTimestamps {
        millis: &'a [u64],
        nanos: &'a [u32],
    },
    Arrays {
        offsets: &'a [i32],
        elements: Box<Column<'a>>,
    },
    Maps {
        offsets: &'a [i32],
        keys: Box<Column<'a>>,
        values: Box<Column<'a>>,
    },
    Rows(Vec<Column<'a>>),
}

impl<'a> Column<'a> {
    pub fn bind_all(types: &[NamedType], arrays: &'a [ArrayRef]) -> Result<Vec<Self>> {
        let columns = Self::bind_fields(types, arrays);
        columns.ok_or_else(|| Error::internal("a batch does not have the scan's types"))
    }

    fn bind_fields(types: &[NamedType], arrays: &'a [ArrayRef]) -> Option<Vec<Self>> {
        let fields = types.iter().enumerate();
        fields
            .map(|(i, it)| Self::bind(&it.column_type, arrays.get(i)?))
            .collect()
    }

    fn bind(column_type: &ColumnType, array: &'a dyn Array) -> Option<Self> {
        let values = match column_type {
            ColumnType::Boolean => Values::Booleans(array.as_boolean_opt()?.values()),
            ColumnType::TinyInt => Values::Width1(bits::<Int8Type, _>(array)?),
            ColumnType::SmallInt => Values::Width2(bits::<Int16Type, _>(array)?),
            ColumnType::Int => Values::Width4(bits::<Int32Type, _>(array)?),
            ColumnType::Float => Values::Width4(bits::<Float32Type, _>(array)?),
            ColumnType::Date => Values::Width4(bits::<Date32Type, _>(array)?),
            ColumnType::Time(_) => Values::Width4(bits::<Time32MillisecondType, _>(array)?),
            ColumnType::BigInt => Values::Width8(bits::<Int64Type, _>(array)?),
            ColumnType::Double => Values::Width8(bits::<Float64Type, _>(array)?),
            ColumnType::Char(_)
            | ColumnType::String
            | ColumnType::Binary(_)
            | ColumnType::Bytes => {
                let array = array.as_binary_opt::<i32>()?;
                Values::Bytes {
                    offsets: array.value_offsets(),
                    bytes: array.value_data(),
                }
            }
            ColumnType::Decimal { precision, .. } => {
                let unscaled = bits::<Decimal128Type, _>(array)?;
                if *precision <= LONG_DECIMAL_PRECISION {
                    Values::CompactDecimals(unscaled)
                } else {
                    Values::WideDecimals(unscaled)
                }
            }
            ColumnType::Timestamp(precision) | ColumnType::TimestampLtz(precision) => {
                if *precision <= MILLISECOND_PRECISION {
                    Values::Width8(bits::<TimestampMillisecondType, _>(array)?)
                } else {
                    let (millis, nanos) = halves(array)?;
                    Values::WideTimestamps {
                        millis: bits::<Int64Type, _>(millis)?,
                        nanos: bits::<Int32Type, _>(nanos)?,
                    }
                }
            }
            ColumnType::Array(element) => {
                let list = array.as_list_opt::<i32>()?;
                Values::Arrays {
                    offsets: list.value_offsets(),
                    elements: Box::new(Self::bind(element, list.values())?),
                }
            }
            ColumnType::Map(key, value) => {
                let list = array.as_list_opt::<i32>()?;
                let (keys, values) = halves(list.values())?;
                Values::Maps {
                    offsets: list.value_offsets(),
                    keys: Box::new(Self::bind(key, keys)?),
                    values: Box::new(Self::bind(value, values)?),
                }
            }
            ColumnType::Row(fields) => {
                let mut fields = Self::bind_fields(fields, array.as_struct_opt()?.columns())?;
                // The fields of a null row are never written, so its nulls need no second look.
                for field in &mut fields {
                    field.nulls.take_if(|nulls| Some(*nulls) == array.nulls());
                }
                Values::Rows(fields)
            }
        };
        let nulls = array.nulls().filter(|nulls| nulls.null_count() > 0);
        Some(Self { nulls, values })
    }

    /// At least as many bytes as the values in `range` take in Flink's layout.
    pub fn size_bound(&self, range: Range<usize>) -> usize {
        let items = |offsets: &[i32]| offsets[range.start] as usize..offsets[range.end] as usize;
        let (count, slots) = (range.len(), 8 * range.len());
        slots
            + match &self.values {
                Values::Bytes { offsets, .. } => items(offsets).len() + 7 * count,
                Values::WideDecimals(_) | Values::WideTimestamps { .. } => 16 * count,
                Values::Arrays { offsets, elements } => {
                    16 * count + with_null_bits(elements.size_bound(items(offsets)))
                }
                Values::Maps {
                    offsets,
                    keys,
                    values,
                } => {
                    40 * count
                        + with_null_bits(
                            keys.size_bound(items(offsets)) + values.size_bound(items(offsets)),
                        )
                }
                Values::Rows(fields) => rows_size_bound(fields, range),
                _ => 0,
            }
    }

    #[inline(always)]
    pub fn is_null(&self, index: usize) -> bool {
        self.nulls.is_some_and(|nulls| nulls.is_null(index))
    }
}

pub(crate) fn rows_size_bound(fields: &[Column<'_>], range: Range<usize>) -> usize {
    let values: usize = fields.iter().map(|it| it.size_bound(range.clone())).sum();
    16 * range.len() + with_null_bits(values)
}

/// A null bit is at most a 64th of its slot.
fn with_null_bits(size: usize) -> usize {
    size + size / 64
}

#[inline(always)]
pub(crate) fn range_at(offsets: &[i32], index: usize) -> Range<usize> {
    offsets[index] as usize..offsets[index + 1] as usize
}

/// The values of a primitive array, seen as `B` of the same width.
fn bits<T: ArrowPrimitiveType, B: arrow::datatypes::ArrowNativeType>(
    array: &dyn Array,
) -> Option<&[B]> {
    Some(array.as_primitive_opt::<T>()?.values().inner().typed_data())
}

fn halves(pairs: &dyn Array) -> Option<(&dyn Array, &dyn Array)> {
    match pairs.as_struct_opt()?.columns() {
        [first, second] => Some((first, second)),
        _ => None,
    }
}
