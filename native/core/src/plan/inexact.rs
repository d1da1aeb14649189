//! An inexact filter: it drops rows that the consumer's own filter would drop, but keeps those that
//! carry a position or a watermark.

use arrow::array::{Array, AsArray, BooleanBufferBuilder, PrimitiveArray};
use arrow::datatypes::TimestampMillisecondType;

use super::positions;
use crate::batch::Batch;
use crate::error::{Error, Result};
use crate::expr::Expr;
use crate::types::NamedType;

/// Dropping fewer than one row in so many saves less than it costs to copy the others.
const LEAST_SHARE_DROPPED: usize = 8;

/// The batch's last row always stays, so that the split's position moves on and Flink does not take
/// the split for idle.
pub(super) fn apply(
    condition: &Expr,
    event_time: Option<&Expr>,
    columns: &[NamedType],
    batch: Batch,
) -> Result<Batch> {
    let Some(last) = batch.rows.num_rows().checked_sub(1) else {
        return Ok(batch);
    };
    let mut kept = BooleanBufferBuilder::new(last + 1);
    kept.append_buffer(&condition.select(columns, &batch.rows)?);
    kept.set_bit(last, true);
    if let Some(event_time) = event_time {
        let times = event_time.values(columns, &batch.rows)?;
        let times = times
            .as_primitive_opt()
            .ok_or_else(|| Error::internal("the event time is no timestamp"))?;
        keep_the_latest_of_each_gap(times, &mut kept);
    }
    let kept = kept.finish();
    if kept.len() - kept.count_set_bits() <= kept.len() / LEAST_SHARE_DROPPED {
        return Ok(batch);
    }
    positions::keep(batch, &kept, &mut 0)
}

/// Between two kept rows, also keeps the dropped row that would have moved the watermark furthest.
/// Each kept row then meets the same watermark as without the filter. A row whose time is null
/// stays too, because Flink fails the job on it.
fn keep_the_latest_of_each_gap(
    times: &PrimitiveArray<TimestampMillisecondType>,
    kept: &mut BooleanBufferBuilder,
) {
    let (mut latest, mut latest_dropped) = (i64::MIN, None);
    for (row, time) in times.values().iter().enumerate() {
        if kept.get_bit(row) || times.is_null(row) {
            for row in latest_dropped.take().into_iter().chain([row]) {
                kept.set_bit(row, true);
            }
        } else if *time > latest {
            latest_dropped = Some(row);
        }
        if times.is_valid(row) {
            latest = latest.max(*time);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use arrow::array::{ArrayRef, Int64Array, RecordBatch, TimestampMillisecondArray};
    use arrow::datatypes::Int64Type;
    use rand::rngs::StdRng;
    use rand::{Rng, SeedableRng};

    use super::*;
    use crate::expr::{Function, Literal};
    use crate::types::ColumnType;

    #[test]
    fn kept_rows_have_the_count_and_meet_the_watermark_that_they_would_have() {
        let columns = [("id", ColumnType::BigInt), ("ts", ColumnType::Timestamp(3))].map(
            |(name, column_type)| NamedType {
                name: name.into(),
                column_type,
            },
        );
        for seed in 0..100 {
            let random = &mut StdRng::seed_from_u64(seed);
            let times: Vec<i64> = (0..200).map(|it| it + random.random_range(0..50)).collect();
            let wanted: Vec<i64> = (0..5).map(|_| random.random_range(0..200)).collect();
            let rows = RecordBatch::try_from_iter([
                (
                    "id",
                    Arc::new(Int64Array::from_iter_values(0..200)) as ArrayRef,
                ),
                (
                    "ts",
                    Arc::new(TimestampMillisecondArray::from(times.clone())),
                ),
            ]);
            let list = wanted.iter().map(|it| Literal::Integer(*it).into());
            let condition = Function::In.of([Expr::column("id")].into_iter().chain(list));
            let (event_time, batch) = (Expr::column("ts"), Batch::of_state(rows.unwrap()));

            let thin = apply(&condition, Some(&event_time), &columns, batch).unwrap();

            let ids = thin.rows.column(0).as_primitive::<Int64Type>().values();
            assert!(ids.len() <= 12 && wanted.iter().chain([&199]).all(|it| ids.contains(it)));

            let (mut count, mut latest) = (0, i64::MIN);
            for (id, step) in ids.iter().zip(thin.steps.unwrap().values()) {
                count += step;
                assert_eq!(count, id + 1);
                if wanted.contains(id) {
                    assert_eq!(
                        latest,
                        times[..*id as usize]
                            .iter()
                            .copied()
                            .max()
                            .unwrap_or(i64::MIN)
                    );
                }
                latest = latest.max(times[*id as usize]);
            }
        }
    }
}
