//! Columns that have one value in every row.

use std::iter::repeat_n;
use std::sync::Arc;

use arrow::array::{
    ArrayRef, BinaryArray, BooleanArray, Decimal128Array, Float32Array, Float64Array, Int32Array,
    Int64Array, TimestampMillisecondArray, new_null_array,
};

use super::{Literal, arithmetic};
use crate::types::{ColumnType, MILLISECOND_PRECISION};

pub(super) fn nulls(of: &ColumnType, rows: usize) -> ArrayRef {
    new_null_array(&of.arrow_type(), rows)
}

/// `None` if the literal is no value of that type.
pub(super) fn repeated(literal: &Literal, of: &ColumnType, rows: usize) -> Option<ArrayRef> {
    Some(match (literal, of) {
        (Literal::Boolean(it), _) => Arc::new(BooleanArray::from(vec![*it; rows])),
        (Literal::Integer(it), _) => arithmetic::narrowed(Int64Array::from_value(*it, rows), of)?,
        (Literal::Float(bits), ColumnType::Float) => Arc::new(Float32Array::from_value(
            f64::from_bits(*bits as u64) as f32,
            rows,
        )),
        (Literal::Float(bits), _) => {
            Arc::new(Float64Array::from_value(f64::from_bits(*bits as u64), rows))
        }
        (Literal::Decimal { unscaled, scale }, ColumnType::Decimal { scale: wanted, .. })
            if scale == wanted =>
        {
            Arc::new(Decimal128Array::from_value(*unscaled, rows).with_data_type(of.arrow_type()))
        }
        (Literal::Bytes(it), _) => Arc::new(BinaryArray::from_iter_values(repeat_n(it, rows))),
        (Literal::Timestamp { millis, nanos }, _) => {
            if of.timestamp_precision()? <= MILLISECOND_PRECISION {
                Arc::new(TimestampMillisecondArray::from_value(*millis, rows))
            } else {
                let millis = Int64Array::from_value(*millis, rows);
                arithmetic::wide_timestamps(millis, Int32Array::from_value(*nanos, rows), of)?
            }
        }
        _ => return None,
    })
}
