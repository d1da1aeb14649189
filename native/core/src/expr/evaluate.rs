//! Evaluates an expression on a batch, a column at a time.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, BooleanArray, RecordBatch};
use arrow::buffer::{BooleanBuffer, NullBuffer};

use super::test::Test;
use super::{Expr, Function, Literal, arithmetic, compare};
use crate::error::{Error, Result};
use crate::path::{type_at, values_at};
use crate::types::{ColumnType, NamedType};

/// The rows for which a condition is true, and those for which it is false. It is null for the rest.
struct Truth {
    yes: BooleanBuffer,
    no: BooleanBuffer,
}

impl Truth {
    fn constant(value: bool, rows: usize) -> Self {
        let always = Self {
            yes: BooleanBuffer::new_set(rows),
            no: BooleanBuffer::new_unset(rows),
        };
        if value { always } else { always.negated() }
    }

    /// `passed` decides for the rows that are `known`.
    fn where_known(passed: &BooleanBuffer, known: &BooleanBuffer) -> Self {
        Self {
            yes: passed & known,
            no: &!passed & known,
        }
    }

    fn negated(self) -> Self {
        Self {
            yes: self.no,
            no: self.yes,
        }
    }
}

impl Expr {
    /// The type of its values, in rows that have `columns`.
    pub fn column_type<'a>(&'a self, columns: &'a [NamedType]) -> Result<&'a ColumnType> {
        match self {
            Self::Field { path } => type_at(path, columns),
            Self::Compute { result, .. } => Ok(result),
            Self::Call {
                function: Function::Mod,
                ..
            } => Ok(&ColumnType::BigInt),
            Self::Call { .. } | Self::Literal(Literal::Boolean(_)) => Ok(&ColumnType::Boolean),
            Self::Literal(_) => Err(self.malformed()),
        }
    }

    /// Its value in each row of `batch`, which has `columns`.
    pub fn values(&self, columns: &[NamedType], batch: &RecordBatch) -> Result<ArrayRef> {
        match (self, self.as_call()) {
            (Self::Field { path }, _) => values_at(path, columns, batch.columns()),
            (
                Self::Compute {
                    operation,
                    arguments,
                    result,
                },
                _,
            ) => {
                let values = operation.apply(arguments, result, columns, batch)?;
                values
                    .filter(|it| *it.data_type() == result.arrow_type())
                    .ok_or_else(|| self.malformed())
            }
            (_, Some((Function::Mod, [dividend, Self::Literal(Literal::Integer(divisor))]))) => {
                let remainders =
                    arithmetic::remainders(&dividend.values(columns, batch)?, *divisor);
                remainders.ok_or_else(|| self.malformed())
            }
            _ => {
                let Truth { yes, no } = self.truth(columns, batch)?;
                let known = NullBuffer::new(&yes | &no);
                Ok(Arc::new(BooleanArray::new(yes, Some(known))))
            }
        }
    }

    /// The rows of `batch`, which has `columns`, that meet this condition.
    pub fn select(&self, columns: &[NamedType], batch: &RecordBatch) -> Result<BooleanBuffer> {
        Ok(self.truth(columns, batch)?.yes)
    }

    fn truth(&self, columns: &[NamedType], batch: &RecordBatch) -> Result<Truth> {
        // By De Morgan's law, an OR is an AND with its parts and its result negated.
        let all = |parts: &[Self], turn: fn(Truth) -> Truth| {
            let mut all = Truth::constant(true, batch.num_rows());
            for part in parts {
                let part = turn(part.truth(columns, batch)?);
                (all.yes, all.no) = (&all.yes & &part.yes, &all.no | &part.no);
            }
            Ok(turn(all))
        };
        match (self, self.as_call()) {
            (_, Some((Function::And, parts))) => all(parts, std::convert::identity),
            (_, Some((Function::Or, parts))) => all(parts, Truth::negated),
            (_, Some((Function::Not, [inner]))) => inner.truth(columns, batch).map(Truth::negated),
            (_, Some((Function::IsNull, [tested]))) => {
                let no = not_null(&tested.values(columns, batch)?);
                Ok(Truth { yes: !&no, no })
            }
            (_, Some((function, [left, right]))) if right.as_literal().is_none() => {
                let (left, right) = (left.values(columns, batch)?, right.values(columns, batch)?);
                let how = function.as_comparison();
                let passed = how.and_then(|how| compare::columns(&left, how, &right));
                let passed = passed.ok_or_else(|| self.malformed())?;
                Ok(Truth::where_known(
                    &passed,
                    &(&not_null(&left) & &not_null(&right)),
                ))
            }
            (_, Some((function, arguments))) => {
                let (tested, test) =
                    Test::of(function, arguments).ok_or_else(|| self.malformed())?;
                let (of, values) = (tested.column_type(columns)?, tested.values(columns, batch)?);
                let passed = compare::run(&test, of, &values).ok_or_else(|| {
                    Error::invalid(format!(
                        "the filter on `{tested}` does not suit the type {of}"
                    ))
                })?;
                Ok(Truth::where_known(&passed, &not_null(&values)))
            }
            (Self::Literal(Literal::Boolean(it)), _) => Ok(Truth::constant(*it, batch.num_rows())),
            (Self::Field { .. } | Self::Compute { .. }, _) => {
                let values = self.values(columns, batch)?;
                let booleans = values.as_boolean_opt().ok_or_else(|| self.malformed())?;
                Ok(Truth::where_known(booleans.values(), &not_null(&values)))
            }
            _ => Err(self.malformed()),
        }
    }

    fn malformed(&self) -> Error {
        Error::invalid(format!(
            "`{self}` has the wrong type or arguments for its place"
        ))
    }
}

pub(super) fn not_null(values: &dyn Array) -> BooleanBuffer {
    match values.nulls() {
        Some(nulls) => nulls.inner().clone(),
        None => BooleanBuffer::new_set(values.len()),
    }
}
