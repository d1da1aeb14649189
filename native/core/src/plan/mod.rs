//! The plan of a scan: which columns it reads, which rows it keeps, and what it gives for each.

mod early;
mod inexact;
mod positions;

use arrow::array::{BooleanArray, RecordBatch};
use arrow::compute::filter_record_batch;
use arrow::datatypes::SchemaRef;
use serde::Deserialize;

pub use self::early::{ColumnParts, EarlyFilter};
use crate::batch::{Batch, record_batch};
use crate::error::{Error, ErrorKind, Result, ResultExt};
use crate::expr::Expr;
use crate::path::type_at;
use crate::types::{NamedType, arrow_schema};

/// What a scan does with rows, whichever tier they come from. Java's `ScanPlan` is its other end.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ScanPlan {
    /// The columns to decode, with the types that the scan was planned for. A `ROW` here may leave
    /// out stored fields. The expressions below refer to these columns.
    pub read: Vec<NamedType>,
    pub filter: Option<Filter>,
    /// One expression for each column of the output.
    pub output: Vec<Expr>,
    /// The timestamp, in milliseconds, whose greatest value so far makes the consumer's watermark.
    pub event_time: Option<Expr>,
    /// If the consumer merges rows that have the same keys, how it treats each column of the output.
    /// The scan may then do some of that for it.
    pub aggregate: Option<Vec<Aggregate>>,
}

/// The role of a column in a partial aggregate. A count is a sum, and an average is two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Aggregate {
    Key,
    Sum,
    Min,
    Max,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Filter {
    pub condition: Expr,
    pub exactness: Exactness,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Exactness {
    /// Exactly the rows that meet the condition are left. They lose their positions, so this is for
    /// consumers that take no checkpoints.
    Exact,
    /// Exactly the rows that meet the condition are left, and they keep their positions.
    Positioned,
    /// The consumer applies the condition again, so further rows may be left.
    Inexact,
}

impl ScanPlan {
    /// The plan that gives every row, with `columns` as they are.
    pub fn of_columns(columns: Vec<NamedType>) -> Self {
        Self {
            output: columns.iter().map(|it| Expr::column(&it.name)).collect(),
            read: columns,
            filter: None,
            event_time: None,
            aggregate: None,
        }
    }

    /// The columns of the batches that the scan gives. Each is named after its expression.
    pub fn output_columns(&self) -> Result<Vec<NamedType>> {
        let column = |expr: &Expr| {
            Ok(NamedType {
                name: expr.to_string(),
                column_type: expr.column_type(&self.read)?.clone(),
            })
        };
        self.output.iter().map(column).collect()
    }

    /// The filter's condition, if it has this `exactness`.
    pub fn condition(&self, exactness: Exactness) -> Option<&Expr> {
        let filter = self.filter.as_ref().filter(|it| it.exactness == exactness);
        filter.map(|it| &it.condition)
    }

    /// Fails if the filter or the output does not suit the columns that are read.
    pub fn check(&self) -> Result<()> {
        let no_rows = RecordBatch::new_empty(arrow_schema(&self.read));
        let evaluator = PlanEvaluator::new(self.clone())?;
        evaluator.apply(Batch::of_state(no_rows), &mut 0).map(drop)
    }

    fn gives_what_it_reads(&self) -> bool {
        let read = self.read.iter().map(|it| Some(it.name.as_str()));
        self.output.iter().map(Expr::as_column).eq(read)
    }
}

/// Applies a plan to the batches of any source.
pub struct PlanEvaluator {
    plan: ScanPlan,
    output_schema: SchemaRef,
    gives_what_it_reads: bool,
}

impl PlanEvaluator {
    pub fn new(mut plan: ScanPlan) -> Result<Self> {
        // Flink may stop reading a column after it has found that its test decides nothing.
        let is_read = |path: &[String]| type_at(path, &plan.read).is_ok();
        plan.filter.take_if(|it| {
            it.exactness == Exactness::Inexact && !it.condition.fields().into_iter().all(is_read)
        });
        if (plan.aggregate.as_ref()).is_some_and(|it| it.len() != plan.output.len()) {
            return Err(Error::invalid("the aggregate does not suit the output"));
        }
        Ok(Self {
            output_schema: arrow_schema(&plan.output_columns()?),
            gives_what_it_reads: plan.gives_what_it_reads(),
            plan,
        })
    }

    /// The roles of the output's columns and its schema, if the plan has an aggregate.
    pub fn aggregates(&self) -> Option<(&[Aggregate], SchemaRef)> {
        Some((self.plan.aggregate.as_ref()?, self.output_schema.clone()))
    }

    /// The output for `batch`, which has the columns that the plan reads. `uncounted` carries, from
    /// one batch of a split to the next, how many rows were dropped after the last that was kept.
    pub fn apply(&self, batch: Batch, uncounted: &mut i64) -> Result<Batch> {
        let mut batch = self.filter(batch, uncounted)?;
        if !self.gives_what_it_reads {
            let values = |expr: &Expr| expr.values(&self.plan.read, &batch.rows);
            let columns = self.plan.output.iter().map(values).collect::<Result<_>>()?;
            batch.rows = record_batch(&self.output_schema, columns, batch.rows.num_rows())?;
        }
        Ok(batch)
    }

    fn filter(&self, batch: Batch, uncounted: &mut i64) -> Result<Batch> {
        let (Some(filter), columns) = (&self.plan.filter, &self.plan.read) else {
            return Ok(batch);
        };
        match filter.exactness {
            Exactness::Inexact => {
                let event_time = self.plan.event_time.as_ref();
                inexact::apply(&filter.condition, event_time, columns, batch)
            }
            Exactness::Positioned => {
                let kept = filter.condition.select(columns, &batch.rows)?;
                positions::keep(batch, &kept, uncounted)
            }
            Exactness::Exact => {
                let kept = BooleanArray::new(filter.condition.select(columns, &batch.rows)?, None);
                let rows = filter_record_batch(&batch.rows, &kept);
                rows.map(Batch::of_state).or_kind(ErrorKind::Internal)
            }
        }
    }
}
