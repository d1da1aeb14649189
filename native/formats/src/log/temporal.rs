//! Times and timestamps, whose unit in an ARROW batch follows their declared precision.

use arrow::array::ArrayData;
use arrow::buffer::Buffer;
use fluss_core::{ColumnType, Error, Result};

use crate::columns::{ColumnBuilder, Values};

/// The width of a stored value, if it is not in milliseconds already and so must be converted.
pub(super) fn stored_width(column_type: &ColumnType) -> Option<usize> {
    match column_type {
        ColumnType::Time(0) => Some(4),
        ColumnType::Time(4..)
        | ColumnType::Timestamp(0 | 4..)
        | ColumnType::TimestampLtz(0 | 4..) => Some(8),
        _ => None,
    }
}

/// Converts `stored` values. Arithmetic wraps, as the slots of nulls may hold anything.
pub(super) fn append_normalized(
    column_type: &ColumnType,
    stored: &[u8],
    values: &mut Values,
) -> Result<()> {
    use ColumnType::{Time, Timestamp, TimestampLtz};
    let ints = stored
        .as_chunks()
        .0
        .iter()
        .map(|it| i32::from_le_bytes(*it));
    let longs = stored
        .as_chunks()
        .0
        .iter()
        .map(|it| i64::from_le_bytes(*it));
    match (column_type, values) {
        (Time(0), Values::Fixed { bytes, .. }) => {
            bytes.extend(ints.flat_map(|seconds| seconds.wrapping_mul(1000).to_le_bytes()));
        }
        (Time(precision), Values::Fixed { bytes, .. }) => {
            let per_milli = ticks_per_milli(*precision);
            bytes.extend(longs.flat_map(|ticks| ((ticks / per_milli) as i32).to_le_bytes()));
        }
        (Timestamp(0) | TimestampLtz(0), Values::Fixed { bytes, .. }) => {
            bytes.extend(longs.flat_map(|seconds| seconds.wrapping_mul(1000).to_le_bytes()));
        }
        (Timestamp(precision) | TimestampLtz(precision), Values::Struct(pair)) => {
            let per_milli = ticks_per_milli(*precision);
            let millis = longs.clone().map(|ticks| ticks.div_euclid(per_milli));
            let nanos = longs.map(|ticks| ticks.rem_euclid(per_milli) * (1_000_000 / per_milli));
            append_valid(&mut pair[0], millis.map(i64::to_le_bytes));
            append_valid(&mut pair[1], nanos.map(|it| (it as i32).to_le_bytes()));
        }
        _ => {
            return Err(Error::internal(format!(
                "no conversion for {column_type:?}"
            )));
        }
    }
    Ok(())
}

/// The values as an ARROW batch stores them, unless they need no conversion. Like Fluss's own writer,
/// it cuts off what is finer than the unit. Unlike that, it lets no timestamp wrap around.
pub(super) fn stored(column_type: &ColumnType, column: &ArrayData) -> Result<Option<Buffer>> {
    use ColumnType::{Time, Timestamp, TimestampLtz};
    let rows = column.len();
    Ok(Some(match column_type {
        Time(0) => column.buffer::<i32>(0)[..rows]
            .iter()
            .map(|it| it / 1000)
            .collect(),
        Time(precision @ 4..) => {
            let millis = column.buffer::<i32>(0)[..rows].iter();
            millis
                .map(|it| i64::from(*it) * ticks_per_milli(*precision))
                .collect()
        }
        Timestamp(0) | TimestampLtz(0) => column.buffer::<i64>(0)[..rows]
            .iter()
            .map(|it| it / 1000)
            .collect(),
        Timestamp(precision @ 4..) | TimestampLtz(precision @ 4..) => {
            let (pair, per_milli) = (column.child_data(), ticks_per_milli(*precision));
            let values = pair[0].buffer::<i64>(0)[..rows]
                .iter()
                .zip(pair[1].buffer::<i32>(0));
            let ticks = values.map(|(millis, nanos)| {
                let within = i64::from(*nanos) / (1_000_000 / per_milli);
                i64::try_from(i128::from(*millis) * i128::from(per_milli) + i128::from(within))
            });
            Buffer::from_vec(ticks.collect::<std::result::Result<Vec<_>, _>>().map_err(|_| {
                Error::invalid(format!(
                    "a value of {column_type} is beyond what an ARROW log can hold; with more than 6 \
                     digits, that is the years 1678 to 2261"
                ))
            })?)
        }
        _ => return Ok(None),
    }))
}

fn ticks_per_milli(precision: u8) -> i64 {
    if precision <= 6 { 1_000 } else { 1_000_000 }
}

fn append_valid<const WIDTH: usize>(
    column: &mut ColumnBuilder,
    values: impl ExactSizeIterator<Item = [u8; WIDTH]>,
) {
    column.validity.append_n_non_nulls(values.len());
    if let Values::Fixed { bytes, .. } = &mut column.values {
        bytes.extend(values.flatten());
    }
}
