//! Gives types to the values that a filter computes, and states them in the table of functions.
//!
//! Those functions copy Flink, which lets integers wrap around and rounds times towards 1970. The
//! types and calls that are chosen here keep clear of both.

use arrow::temporal_conversions::MILLISECONDS_IN_DAY;
use fluss_core::{ColumnType as Type, NamedType};
use fluss_expr::{Expr, Function, Literal};

use super::bind::typed;
use crate::error::{Error, Result};
use crate::names::type_at;

const MOST_DIGITS: u8 = 38;
/// Every number of so many digits fits a `BIGINT`.
const BIGINT_DIGITS: u8 = 18;
/// The days from the year 0 to 1970. No time is negative once they are added.
const DAYS_BEFORE_1970: i64 = 719_528;

/// An expression whose calls have their types.
#[derive(Clone)]
pub(super) struct Bound {
    pub expr: Expr,
    pub of: Type,
}

impl Bound {
    pub fn new(value: &Expr, columns: &[NamedType]) -> Result<Self> {
        match value {
            Expr::Field { path } => Ok(Self {
                of: type_at(path, columns)?.clone(),
                expr: value.clone(),
            }),
            Expr::Literal(literal) => Ok(constant(literal.clone(), type_of(literal))),
            Expr::Call {
                function,
                arguments,
                ..
            } => {
                let bound = arguments.iter().map(|it| Self::new(it, columns));
                let bound = bound.collect::<Result<Vec<_>>>()?;
                bind_call(*function, arguments, &bound).ok_or_else(|| {
                    let types: Vec<_> = bound.iter().map(|it| it.of.to_string()).collect();
                    Error::invalid(format!(
                        "the filter cannot compute `{value}`, whose arguments have the types {}",
                        types.join(", ")
                    ))
                })
            }
        }
    }

    /// Both as values of one type, if they can be compared.
    pub fn beside(&self, other: &Self) -> Option<[Expr; 2]> {
        let both = common_type(&self.of, &other.of)?;
        Some([self.to(&both), other.to(&both)])
    }

    fn to(&self, of: &Type) -> Expr {
        match self.of.arrow_type() == of.arrow_type() {
            true => self.expr.clone(),
            false => Function::Cast.giving(of.clone(), [self.expr.clone()]),
        }
    }

    fn text(&self) -> Option<Expr> {
        matches!(self.of, Type::Char(_) | Type::String).then(|| self.expr.clone())
    }

    fn integer(&self) -> Option<Expr> {
        is_integer(&self.of).then(|| self.expr.clone())
    }

    fn double(&self) -> Option<Expr> {
        is_number(&self.of).then(|| self.to(&Type::Double))
    }

    fn date(&self) -> Option<Self> {
        if self.of == Type::Date {
            return Some(self.clone());
        }
        self.of.timestamp_precision()?;
        let midnight =
            Function::FloorTime.giving(Type::Timestamp(3), [self.expr.clone(), text("DAY").into()]);
        Some(call(Function::Cast, Type::Date, [midnight]))
    }
}

fn bind_call(function: Function, written: &[Expr], arguments: &[Bound]) -> Option<Bound> {
    use Function::*;
    let literal = |position: usize| {
        written
            .get(position)
            .filter(|it| it.as_literal().is_some())
            .cloned()
    };
    Some(match (function, arguments) {
        (UnicodeLower | UnicodeUpper | FoldCase, [it]) => {
            call(function, Type::String, [it.text()?])
        }
        (Length, [it]) => call(Length, Type::Int, [it.text()?]),
        (Trim, [it, _, _]) => {
            let space = constant(text(" "), Type::String).expr;
            call(
                Trim,
                Type::String,
                [it.text()?, space, literal(1)?, literal(2)?],
            )
        }
        (Substring, [it, start]) => {
            let all = constant(Literal::Integer(i32::MAX.into()), Type::Int).expr;
            call(Substring, Type::String, [it.text()?, start.integer()?, all])
        }
        (Substring, [it, start, length]) => call(
            Substring,
            Type::String,
            [it.text()?, start.integer()?, length.integer()?],
        ),
        (Left | Right, [it, length]) => {
            call(function, Type::String, [it.text()?, length.integer()?])
        }
        (Concat, _) => call(
            Concat,
            Type::String,
            arguments
                .iter()
                .map(Bound::text)
                .collect::<Option<Vec<_>>>()?,
        ),
        (Coalesce, _) => coalesce(written, arguments)?,
        (Add | Subtract | Multiply | Divide, [left, right]) => {
            let result = match (function, digits(&left.of), digits(&right.of)) {
                (Add | Subtract, Some(a), Some(b)) => exact_type(a.0.max(b.0) + 1, a.1.max(b.1)),
                (Multiply, Some(a), Some(b)) => exact_type(a.0 + b.0, a.1 + b.1),
                _ => {
                    return Some(call(
                        function,
                        Type::Double,
                        [left.double()?, right.double()?],
                    ));
                }
            };
            // A sum of decimals takes integers as they are, but not the other way round.
            let operand = |it: &Bound| {
                if result == Type::BigInt && !is_integer(&it.of) {
                    it.to(&result)
                } else {
                    it.expr.clone()
                }
            };
            call(function, result.clone(), [operand(left), operand(right)])
        }
        (Mod, [it, divisor]) => {
            let divisor = divisor.integer().map(|it| literal(1).unwrap_or(it))?;
            call(Mod, Type::BigInt, [it.integer()?, divisor])
        }
        (Abs, [it]) => match digits(&it.of) {
            Some((whole, scale)) => call(Abs, exact_type(whole, scale), [it.expr.clone()]),
            None => call(Abs, Type::Double, [it.double()?]),
        },
        (Cast, [it]) => it.date()?,
        (Extract, [it, _]) => {
            let unit = literal(1)?;
            let is_of_day = ["HOUR", "MINUTE", "SECOND"]
                .map(|it| text(it).into())
                .contains(&unit);
            let from = match it.of {
                Type::Time(_) if is_of_day => it.expr.clone(),
                Type::Timestamp(_) | Type::TimestampLtz(_) if is_of_day => {
                    let shift = Literal::Integer(DAYS_BEFORE_1970 * MILLISECONDS_IN_DAY);
                    Shift.giving(it.of.clone(), [it.expr.clone(), shift.into()])
                }
                _ if is_of_day => return None,
                _ => it.date()?.expr,
            };
            call(Extract, Type::Int, [from, unit])
        }
        (AddMonths | AddMillis, [it, count]) => {
            let it = match written[0].as_literal() {
                Some(time @ Literal::Bytes(_)) => {
                    constant(typed(time, &Type::Timestamp(9))?, Type::Timestamp(9))
                }
                _ => it.clone(),
            };
            let result = common_type(&it.of, &Type::Timestamp(3))?;
            call(function, result, [it.expr, count.integer()?])
        }
        _ => return None,
    })
}

/// Text among the arguments can stand for a time, as it does in a comparison.
fn coalesce(written: &[Expr], arguments: &[Bound]) -> Option<Bound> {
    let spelled = |it: &Expr| {
        it.as_literal()
            .filter(|it| matches!(it, Literal::Bytes(_)))
            .cloned()
    };
    let pairs = || written.iter().map(spelled).zip(arguments);
    let mut types = pairs()
        .filter(|it| it.0.is_none())
        .map(|it| &it.1.of)
        .peekable();
    let first = types.peek().map_or(Type::String, |it| (*it).clone());
    let result = types.try_fold(first, |so_far, it| common_type(&so_far, it))?;
    let values = pairs().map(|(literal, it)| match literal {
        Some(literal) => Some(constant(typed(&literal, &result)?, result.clone()).expr),
        None => Some(it.to(&result)),
    });
    let values: Vec<_> = values.collect::<Option<_>>()?;
    Some(call(Function::Coalesce, result, values))
}

fn call(function: Function, of: Type, arguments: impl IntoIterator<Item = Expr>) -> Bound {
    let expr = function.giving(of.clone(), arguments);
    Bound { expr, of }
}

fn constant(literal: Literal, of: Type) -> Bound {
    call(Function::Constant, of, [literal.into()])
}

fn text(it: &str) -> Literal {
    Literal::Bytes(it.into())
}

fn type_of(literal: &Literal) -> Type {
    match *literal {
        Literal::Boolean(_) => Type::Boolean,
        Literal::Integer(it) if i32::try_from(it).is_ok() => Type::Int,
        Literal::Integer(_) => Type::BigInt,
        Literal::Float(_) | Literal::OrderedFloat(_) => Type::Double,
        Literal::Decimal { unscaled, scale } => {
            let digits = unscaled.unsigned_abs().checked_ilog10().unwrap_or(0) as u8 + 1;
            Type::Decimal {
                precision: digits.max(scale).min(MOST_DIGITS),
                scale: scale.min(MOST_DIGITS),
            }
        }
        Literal::Bytes(_) => Type::String,
        Literal::Timestamp { .. } => Type::Timestamp(9),
    }
}

fn common_type(first: &Type, second: &Type) -> Option<Type> {
    use Type::{Binary, Boolean, Bytes, Char, Date, String, Time};
    let fraction = |it: &Type| {
        if *it == Date {
            Some(0)
        } else {
            it.timestamp_precision()
        }
    };
    Some(match (first, second, digits(first).zip(digits(second))) {
        _ if is_integer(first) && is_integer(second) => Type::BigInt,
        (_, _, Some((a, b))) => decimal_type(a.0.max(b.0), a.1.max(b.1)),
        _ if is_number(first) && is_number(second) => Type::Double,
        (Char(_) | String, Char(_) | String, _) => String,
        (Binary(_) | Bytes, Binary(_) | Bytes, _) => Bytes,
        (Boolean, Boolean, _) | (Date, Date, _) | (Time(_), Time(_), _) => first.clone(),
        _ => Type::Timestamp(fraction(first)?.max(fraction(second)?)),
    })
}

/// How many digits an integer or a decimal can have before its point, and after it.
fn digits(of: &Type) -> Option<(u8, u8)> {
    match *of {
        Type::TinyInt => Some((3, 0)),
        Type::SmallInt => Some((5, 0)),
        Type::Int => Some((10, 0)),
        Type::BigInt => Some((19, 0)),
        Type::Decimal { precision, scale } => Some((precision - scale, scale)),
        _ => None,
    }
}

fn exact_type(whole: u8, scale: u8) -> Type {
    match (whole, scale) {
        (..=BIGINT_DIGITS, 0) => Type::BigInt,
        _ => decimal_type(whole, scale),
    }
}

/// It keeps the whole fraction, so a value that needs more than 38 digits becomes null.
fn decimal_type(whole: u8, scale: u8) -> Type {
    Type::Decimal {
        precision: (whole + scale).min(MOST_DIGITS),
        scale: scale.min(MOST_DIGITS),
    }
}

fn is_integer(of: &Type) -> bool {
    matches!(
        of,
        Type::TinyInt | Type::SmallInt | Type::Int | Type::BigInt
    )
}

fn is_number(of: &Type) -> bool {
    digits(of).is_some() || matches!(of, Type::Float | Type::Double)
}
