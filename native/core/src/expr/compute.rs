//! The operations that make a new value. None can fail on a row, so all may run on rows that a
//! filter or a `CASE` then leaves out.

use std::sync::Arc;

use arrow::array::{ArrayRef, BooleanArray, RecordBatch, StructArray};
use arrow::buffer::{BooleanBuffer, NullBuffer};
use arrow::compute::kernels::zip::zip;
use arrow::datatypes::DataType;
use serde::Deserialize;

use super::arithmetic::{self, Operator};
use super::evaluate::not_null;
use super::{Expr, Literal, constant};
use crate::error::{ErrorKind, Result, ResultExt};
use crate::types::{ColumnType, NamedType};

/// Each gives what Flink's generated code gives: integers wrap around, and a decimal is rounded
/// half up, and is null if it does not fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Operation {
    /// Takes a literal, or nothing for null.
    Constant,
    /// Takes a number, or a timestamp that gains digits.
    Cast,
    /// The four take two integers or two decimals.
    Add,
    Subtract,
    Multiply,
    /// Gives null for a divisor of zero, where Flink would fail.
    Divide,
    /// Takes pairs of a condition and a value, and then the value for the other rows.
    Case,
    Coalesce,
    /// Takes a timestamp, and a literal number of milliseconds to add.
    Shift,
    /// Takes a count of time units since 1970, and the literal milliseconds of a unit. It gives
    /// null outside the years 0 to 9999.
    FromEpoch,
    /// Takes a condition and then the fields. The row is null unless the condition is true.
    Row,
}

impl Operation {
    /// This operation on `arguments`.
    pub fn of(self, result: ColumnType, arguments: impl IntoIterator<Item = Expr>) -> Expr {
        Expr::Compute {
            operation: self,
            arguments: arguments.into_iter().collect(),
            result: Box::new(result),
        }
    }

    /// `None` if the arguments do not suit the operation.
    pub(super) fn apply(
        self,
        arguments: &[Expr],
        result: &ColumnType,
        columns: &[NamedType],
        batch: &RecordBatch,
    ) -> Result<Option<ArrayRef>> {
        let values = |expr: &Expr| expr.values(columns, batch);
        let calculate = |operator: Operator, left: &Expr, right: &Expr| {
            Ok(arithmetic::calculate(
                &values(left)?,
                operator,
                &values(right)?,
                result,
            ))
        };
        Ok(match (self, arguments) {
            (Self::Constant, []) => Some(constant::nulls(result, batch.num_rows())),
            (Self::Constant, [Expr::Literal(it)]) => {
                constant::repeated(it, result, batch.num_rows())
            }
            (Self::Cast, [value]) => arithmetic::cast(&values(value)?, result),
            (Self::Add, [left, right]) => return calculate(Operator::Add, left, right),
            (Self::Subtract, [left, right]) => return calculate(Operator::Subtract, left, right),
            (Self::Multiply, [left, right]) => return calculate(Operator::Multiply, left, right),
            (Self::Divide, [left, right]) => return calculate(Operator::Divide, left, right),
            (Self::Shift, [time, Expr::Literal(Literal::Integer(millis))]) => {
                arithmetic::shift(&values(time)?, *millis)
            }
            (Self::FromEpoch, [count, Expr::Literal(Literal::Integer(unit))]) => {
                arithmetic::from_epoch(&values(count)?, *unit)
            }
            (Self::Case, [pairs @ .., otherwise]) if pairs.len() % 2 == 0 => {
                let mut chosen = values(otherwise)?;
                for [condition, value] in pairs.as_chunks().0.iter().rev() {
                    chosen = choose(condition.select(columns, batch)?, values(value)?, chosen)?;
                }
                Some(chosen)
            }
            (Self::Coalesce, [earlier @ .., last]) => {
                let mut chosen = values(last)?;
                for value in earlier.iter().rev() {
                    let value = values(value)?;
                    chosen = choose(not_null(&value), value, chosen)?;
                }
                Some(chosen)
            }
            (Self::Row, [condition, fields @ ..]) => {
                let present = NullBuffer::new(condition.select(columns, batch)?);
                let fields = fields.iter().map(values).collect::<Result<_>>()?;
                row(fields, present, result)
            }
            _ => None,
        })
    }
}

/// The value of `first` in the rows that are `taken`, and of `second` in the others.
fn choose(taken: BooleanBuffer, first: ArrayRef, second: ArrayRef) -> Result<ArrayRef> {
    match taken.count_set_bits() {
        0 => Ok(second),
        count if count == taken.len() => Ok(first),
        _ => zip(&BooleanArray::new(taken, None), &first, &second)
            .or_kind(ErrorKind::InvalidArgument),
    }
}

fn row(fields: Vec<ArrayRef>, present: NullBuffer, of: &ColumnType) -> Option<ArrayRef> {
    let DataType::Struct(types) = of.arrow_type() else {
        return None;
    };
    Some(Arc::new(
        StructArray::try_new(types, fields, Some(present)).ok()?,
    ))
}
