//! Gives a filter's constants the types of their columns.

use arrow::array::timezone::Tz;
use arrow::compute::kernels::cast_utils::{Parser, string_to_datetime, string_to_time_nanoseconds};
use arrow::datatypes::Date32Type;
use arrow::temporal_conversions::MILLISECONDS_IN_DAY;
use fluss_core::{ColumnType, NamedType};
use fluss_expr::{Expr, Function, Literal};

use super::computed::Bound;
use super::operands::number;
use super::{Filter, MAX_DEPTH, Typed, too_deep, whole_numbers};
use crate::error::{Error, Result};

impl Filter {
    pub(crate) fn bind(&self, columns: &[NamedType]) -> Result<Expr> {
        for (column, constant) in &self.typed {
            if let Some(problem) = mismatch(constant, &Bound::new(column, columns)?.of) {
                return Err(Error::invalid(format!(
                    "the filter compares `{column}`{problem}"
                )));
            }
        }
        bind(&self.condition, columns, 0)
    }
}

/// Why a column of this type would not compare with `constant` as its author expects.
fn mismatch(constant: &Typed, of: &ColumnType) -> Option<String> {
    use ColumnType::{Binary, Bytes, Char, String};
    match (constant, of) {
        (Typed::Number, _) => {
            let example = example_of_time(of)?;
            Some(format!(" with a number; write the value as in {example}"))
        }
        (Typed::Moment { keyword, text }, Char(_) | String | Binary(_) | Bytes) => {
            let digits = text.replace(|it: char| !it.is_ascii_digit(), "");
            Some(format!(
                ", which is a {of}, with {keyword} '{text}'; text is compared letter by letter, so \
                 leave out {keyword} and spell the value as the column does, as in '{digits}' or '{text}'"
            ))
        }
        (Typed::Moment { .. }, _) => None,
    }
}

fn example_of_time(of: &ColumnType) -> Option<&'static str> {
    match of {
        ColumnType::Date => Some("DATE '2024-01-02'"),
        ColumnType::Time(_) => Some("TIME '13:00:00'"),
        ColumnType::Timestamp(_) | ColumnType::TimestampLtz(_) => {
            Some("TIMESTAMP '2024-01-02 13:00:00'")
        }
        _ => None,
    }
}

fn bind(condition: &Expr, columns: &[NamedType], depth: usize) -> Result<Expr> {
    if depth > MAX_DEPTH {
        return Err(too_deep());
    }
    // Splits store only tests of columns, so a constant becomes a test that every row meets, or none.
    if let (Some(&Literal::Boolean(truth)), [first, ..]) = (condition.as_literal(), columns) {
        let is_null = Function::IsNull.of([Expr::column(&first.name)]);
        let operator = if truth { Function::Or } else { Function::And };
        return Ok(operator.of([is_null.clone(), Function::Not.of([is_null])]));
    }
    let Some((function, arguments)) = condition.as_call() else {
        return Ok(condition.clone());
    };
    let test = match (function, arguments) {
        (Function::And | Function::Or | Function::Not, _) | (_, []) => {
            let parts = arguments.iter().map(|it| bind(it, columns, depth + 1));
            return Ok(function.of(parts.collect::<Result<Vec<_>>>()?));
        }
        (_, [left, right]) if right.as_literal().is_none() => {
            function.of(side_by_side(left, right, columns)?)
        }
        (_, [tested, constants @ ..]) => {
            let tested = Bound::new(tested, columns)?;
            bind_test(function, &tested.expr, &tested.of, constants)?
        }
    };
    // In a split, a call takes more levels of JSON than AND does.
    match depth + 2 * (levels_of(&test) - 1) > MAX_DEPTH {
        true => Err(too_deep()),
        false => Ok(test),
    }
}

fn levels_of(value: &Expr) -> usize {
    let of_call =
        |(_, arguments): (_, &[Expr])| 1 + arguments.iter().map(levels_of).max().unwrap_or(0);
    value.as_call().map_or(0, of_call)
}

fn side_by_side(left: &Expr, right: &Expr, columns: &[NamedType]) -> Result<[Expr; 2]> {
    let first = Bound::new(left, columns)?;
    let second = Bound::new(right, columns).map_err(|error| match (right, &first.of) {
        // To SQL, `"EUR"` and `EUR` are the names of columns.
        (Expr::Field { .. }, ColumnType::Char(_) | ColumnType::String) => Error::invalid(format!(
            "{error}; text goes in single quotes, as in '{right}'"
        )),
        _ => error,
    })?;
    first.beside(&second).ok_or_else(|| {
        Error::invalid(format!(
            "the filter cannot compare `{left}`, of the type {}, with `{right}`, of the type {}",
            first.of, second.of
        ))
    })
}

fn bind_test(
    function: Function,
    tested: &Expr,
    of: &ColumnType,
    constants: &[Expr],
) -> Result<Expr> {
    use ColumnType::{BigInt, Int, SmallInt, TinyInt};
    if matches!(of, TinyInt | SmallInt | Int | BigInt)
        && let Some(test) = whole_numbers::test(function, tested, constants)
    {
        return Ok(test);
    }
    let is_search = matches!(
        function,
        Function::StartsWith | Function::EndsWith | Function::Contains | Function::SqlLike
    );
    let mut arguments = vec![tested.clone()];
    for constant in constants {
        arguments.push(match constant {
            Expr::Literal(literal) if !is_search => typed(literal, of)
                .ok_or_else(|| {
                    Error::invalid(format!(
                        "the filter compares `{tested}` with a value that is no {of}{}",
                        advice(literal, of)
                    ))
                })?
                .into(),
            other => other.clone(),
        });
    }
    Ok(function.of(arguments))
}

fn advice(literal: &Literal, of: &ColumnType) -> String {
    match (example_of_time(of), literal, of) {
        (_, Literal::Boolean(_), _) => "; only a BOOLEAN column is a condition by itself".into(),
        (Some(example), ..) => format!("; write the value as in {example}"),
        (_, _, ColumnType::String | ColumnType::Char(_)) => "; write text in single quotes".into(),
        (_, Literal::Bytes(_), _) => "; write the value without quotes".into(),
        _ => String::new(),
    }
}

/// A constant that needs no change is checked with the whole filter, when it is planned.
pub(super) fn typed(literal: &Literal, of: &ColumnType) -> Option<Literal> {
    use ColumnType::{Binary, Bytes, Char, String};
    Some(match (of, literal) {
        (ColumnType::Boolean, Literal::Boolean(_))
        | (Char(_) | String | Binary(_) | Bytes, Literal::Bytes(_)) => literal.clone(),
        (Char(_) | String, _) | (_, Literal::Boolean(_)) => return None,
        (ColumnType::Float | ColumnType::Double, Literal::Decimal { unscaled, scale }) => {
            let nearest: f64 = format!("{unscaled}e-{scale}").parse().ok()?;
            Literal::Float(nearest.to_bits().cast_signed())
        }
        // The shortest digits that give this double are those that were typed.
        (ColumnType::Decimal { .. }, Literal::Float(bits)) => {
            number(&f64::from_bits(bits.cast_unsigned()).to_string())?.0
        }
        // Arrow would drop the time of day.
        (ColumnType::Date, Literal::Bytes(text)) if text.iter().any(|it| b":T ".contains(it)) => {
            let (millis, nanos) = instant(text)?;
            let is_midnight = millis % MILLISECONDS_IN_DAY == 0 && nanos == 0;
            Literal::Integer(is_midnight.then_some(millis / MILLISECONDS_IN_DAY)?)
        }
        (ColumnType::Date, Literal::Bytes(text)) => {
            Literal::Integer(Date32Type::parse(str::from_utf8(text).ok()?)?.into())
        }
        (ColumnType::Time(_), Literal::Bytes(text)) => {
            let nanos = string_to_time_nanoseconds(str::from_utf8(text).ok()?).ok()?;
            Literal::Integer((nanos % 1_000_000 == 0).then_some(nanos / 1_000_000)?)
        }
        (ColumnType::Timestamp(_) | ColumnType::TimestampLtz(_), Literal::Bytes(text)) => {
            let (millis, nanos) = instant(text)?;
            Literal::Timestamp { millis, nanos }
        }
        (_, Literal::Bytes(_)) => return None,
        _ => literal.clone(),
    })
}

/// The milliseconds since 1970, and the nanoseconds within the last.
pub(crate) fn instant(text: &[u8]) -> Option<(i64, i32)> {
    const MINUTES_END: usize = "2024-01-02 13:00".len();
    let mut text = text.trim_ascii().to_vec();
    // Arrow insists on the seconds.
    if text.len() >= MINUTES_END
        && text[MINUTES_END - 3] == b':'
        && text.get(MINUTES_END) != Some(&b':')
    {
        text.splice(MINUTES_END..MINUTES_END, *b":00");
    }
    let utc: Tz = "+00:00".parse().ok()?;
    let instant = string_to_datetime(&utc, str::from_utf8(&text).ok()?).ok()?;
    let nanos = instant.timestamp_subsec_nanos() % 1_000_000;
    Some((instant.timestamp_millis(), nanos.cast_signed()))
}
