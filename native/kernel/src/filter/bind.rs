//! Gives a filter's constants the types of their columns.

use arrow::array::timezone::Tz;
use arrow::compute::kernels::cast_utils::{Parser, string_to_datetime, string_to_time_nanoseconds};
use arrow::datatypes::Date32Type;
use fluss_core::{ColumnType, Expr, Function, Literal, NamedType};

use super::Filter;
use crate::error::{Error, Result};
use crate::table::find;

/// A deeper filter would not be read back from a split.
pub(super) const MAX_DEPTH: usize = 50;

impl Filter {
    pub(crate) fn bind(&self, columns: &[NamedType]) -> Result<Expr> {
        for path in &self.numbers_typed_for {
            let example = match type_at(path, columns)? {
                ColumnType::Date => "DATE '2024-01-02'",
                ColumnType::Time(_) => "TIME '13:00:00'",
                ColumnType::Timestamp(_) | ColumnType::TimestampLtz(_) => {
                    "TIMESTAMP '2024-01-02 13:00:00'"
                }
                _ => continue,
            };
            return Err(Error::invalid(format!(
                "the filter compares `{}` with a number; write the value as in {example}",
                path.join(".")
            )));
        }
        bind(&self.condition, columns, 0)
    }
}

pub(super) fn too_deep() -> Error {
    Error::invalid(format!(
        "the filter is nested deeper than {MAX_DEPTH} levels"
    ))
}

fn bind(condition: &Expr, columns: &[NamedType], depth: usize) -> Result<Expr> {
    if depth > MAX_DEPTH {
        return Err(too_deep());
    }
    let Expr::Call {
        function,
        arguments,
    } = condition
    else {
        return Ok(condition.clone());
    };
    let arguments: Result<Vec<_>> = match arguments.first() {
        Some(Expr::Field { path }) => {
            let of = type_at(path, columns)?;
            let is_search = matches!(
                function,
                Function::StartsWith | Function::EndsWith | Function::Contains
            );
            let bound = arguments.iter().map(|argument| match argument {
                Expr::Literal(literal) if !is_search => {
                    typed(literal, of).map(Expr::from).ok_or_else(|| {
                        let name = path.join(".");
                        Error::invalid(format!(
                            "the filter compares `{name}` with a value that is no {of}"
                        ))
                    })
                }
                other => Ok(other.clone()),
            });
            bound.collect()
        }
        _ => arguments
            .iter()
            .map(|it| bind(it, columns, depth + 1))
            .collect(),
    };
    Ok(function.of(arguments?))
}

fn type_at<'a>(path: &[String], columns: &'a [NamedType]) -> Result<&'a ColumnType> {
    match (&find(columns, &path[0])?.column_type, &path[1..]) {
        (found, []) => Ok(found),
        (ColumnType::Row(fields), rest) => type_at(rest, fields),
        (other, _) => Err(Error::invalid(format!(
            "`{}` is a {other}, which has no fields",
            path[0]
        ))),
    }
}

/// A constant that needs no change is checked with the whole filter, when it is planned.
fn typed(literal: &Literal, of: &ColumnType) -> Option<Literal> {
    Some(match (of, literal) {
        (ColumnType::Float | ColumnType::Double, Literal::Decimal { unscaled, scale }) => {
            let nearest: f64 = format!("{unscaled}e-{scale}").parse().ok()?;
            Literal::Float(nearest.to_bits().cast_signed())
        }
        // Arrow would drop the time of day.
        (ColumnType::Date, Literal::Bytes(text)) if text.iter().any(|it| b":T ".contains(it)) => {
            return None;
        }
        (ColumnType::Date, Literal::Bytes(text)) => {
            Literal::Integer(Date32Type::parse(str::from_utf8(text).ok()?)?.into())
        }
        (ColumnType::Time(_), Literal::Bytes(text)) => {
            let nanos = string_to_time_nanoseconds(str::from_utf8(text).ok()?).ok()?;
            Literal::Integer((nanos % 1_000_000 == 0).then_some(nanos / 1_000_000)?)
        }
        (ColumnType::Timestamp(_) | ColumnType::TimestampLtz(_), Literal::Bytes(text)) => {
            let utc: Tz = "+00:00".parse().ok()?;
            let instant = string_to_datetime(&utc, str::from_utf8(text).ok()?).ok()?;
            Literal::Timestamp {
                millis: instant.timestamp_millis(),
                nanos: (instant.timestamp_subsec_nanos() % 1_000_000).cast_signed(),
            }
        }
        _ => literal.clone(),
    })
}
