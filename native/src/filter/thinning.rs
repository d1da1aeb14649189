//! Drops rows that the consumer's own filter would drop, and keeps those that it needs even so.

use arrow::array::{
    Array, AsArray, BooleanArray, BooleanBufferBuilder, Int64Array, PrimitiveArray,
};
use arrow::buffer::BooleanBuffer;
use arrow::compute::{FilterBuilder, FilterPredicate};
use arrow::datatypes::{ArrowPrimitiveType, TimestampMillisecondType};
use serde::Deserialize;

use super::Predicate;
use crate::batch::{Batch, LogPositions};
use crate::error::{Error, Result};
use crate::table::path::values_at;
use crate::table::types::NamedType;

/// A filter whose consumer applies it again, so that a row too many does no harm.
#[derive(Clone, Debug, Deserialize)]
pub struct Thinning {
    pub predicate: Predicate,
    /// The column, in milliseconds, whose greatest value so far makes the consumer's watermark.
    pub event_time: Option<String>,
}

impl Thinning {
    /// The batch's last row stays, so that its position is never lost, nor a split thought idle.
    pub(crate) fn apply(&self, columns: &[NamedType], batch: Batch) -> Result<Batch> {
        let Some(last) = batch.rows.num_rows().checked_sub(1) else {
            return Ok(batch);
        };
        let mut kept = BooleanBufferBuilder::new(last + 1);
        kept.append_buffer(&self.predicate.select(columns, &batch.rows)?);
        kept.set_bit(last, true);
        if let Some(name) = &self.event_time {
            let times = values_at(std::slice::from_ref(name), columns, batch.rows.columns())?;
            let times = times
                .as_primitive_opt()
                .ok_or_else(|| Error::internal("the event time is no timestamp"))?;
            keep_the_latest_of_each_gap(times, &mut kept);
        }
        let kept = kept.finish();
        if kept.count_set_bits() == kept.len() {
            return Ok(batch);
        }
        let filter = FilterBuilder::new(&BooleanArray::new(kept.clone(), None))
            .optimize()
            .build();
        Ok(Batch {
            rows: filter
                .filter_record_batch(&batch.rows)
                .map_err(Error::internal)?,
            steps: batch.log.is_none().then(|| steps_between(&kept)),
            log: batch
                .log
                .map(|log| positions_of_kept(&log, &filter))
                .transpose()?,
        })
    }
}

/// Each kept row then meets the watermark that it would have met. A null must fail the job as ever.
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

fn steps_between(kept: &BooleanBuffer) -> Int64Array {
    let mut counted = 0;
    let step = |row: usize| (row + 1 - std::mem::replace(&mut counted, row + 1)) as i64;
    Int64Array::from_iter_values(kept.set_indices().map(step))
}

fn positions_of_kept(log: &LogPositions, filter: &FilterPredicate) -> Result<LogPositions> {
    fn kept<T: ArrowPrimitiveType>(
        all: &PrimitiveArray<T>,
        filter: &FilterPredicate,
    ) -> Result<PrimitiveArray<T>> {
        Ok(filter
            .filter(all)
            .map_err(Error::internal)?
            .as_primitive()
            .clone())
    }
    Ok(LogPositions {
        offsets: kept(&log.offsets, filter)?,
        commit_timestamps: kept(&log.commit_timestamps, filter)?,
        change_types: kept(&log.change_types, filter)?,
        ..*log
    })
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use arrow::array::{ArrayRef, RecordBatch, TimestampMillisecondArray};
    use arrow::datatypes::Int64Type;
    use rand::rngs::StdRng;
    use rand::{Rng, SeedableRng};

    use super::*;
    use crate::filter::{Literal, Operand, Test};
    use crate::table::types::ColumnType;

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
            let id = Operand {
                path: vec!["id".into()],
                modulus: None,
            };
            let thinning = Thinning {
                predicate: Predicate::Test(
                    id,
                    Test::In(wanted.iter().copied().map(Literal::Integer).collect()),
                ),
                event_time: Some("ts".into()),
            };
            let thin = thinning
                .apply(&columns, Batch::of_state(rows.unwrap()))
                .unwrap();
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
