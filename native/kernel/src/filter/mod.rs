//! Conditions on rows.

mod bind;
mod clock;
mod computed;
#[cfg(test)]
mod computed_tests;
mod like;
mod operands;
mod parse;
mod sql_text;
#[cfg(test)]
mod tests;
mod whole_numbers;

use std::ops::Not;

use fluss_expr::{Comparison, Expr, Function, Literal};

#[cfg(feature = "cli")]
pub(crate) use self::bind::instant;
use crate::error::Error;

/// A deeper filter would not be read back from a split.
const MAX_DEPTH: usize = 50;

fn too_deep() -> Error {
    Error::invalid(format!(
        "the filter is nested deeper than {MAX_DEPTH} levels"
    ))
}

/// A condition in SQL's three-valued logic. Build it from [`column()`], or `parse` it from SQL.
#[derive(Clone, Debug)]
#[must_use]
pub struct Filter {
    /// Its calls have no types until it is bound to a table's columns.
    condition: Expr,
    /// The constants of SQL text whose spelling gives them a type, each with what it is compared to.
    typed: Vec<(Expr, Typed)>,
}

/// What a person means by such a constant, which its value alone does not show.
#[derive(Clone, Debug, PartialEq)]
enum Typed {
    /// A program may give a date as Arrow's count of days, but 20240102 means something else.
    Number,
    /// `DATE '2024-01-02'` and the like, whose text is not to be compared with other text.
    Moment { keyword: String, text: String },
}

impl PartialEq for Filter {
    fn eq(&self, other: &Self) -> bool {
        self.condition == other.condition
    }
}

/// A column, or a field inside one, about to be tested.
#[derive(Clone, Debug)]
#[must_use]
pub struct Column(
    // In a filter from SQL text, this can also be a value that is computed.
    Expr,
);

/// A constant. Text also stands for a date, time or timestamp, in ISO 8601 and by default in UTC.
#[derive(Clone, Debug, PartialEq)]
pub struct Value(Literal);

/// The column with this name.
pub fn column(name: impl Into<String>) -> Column {
    Column(Expr::column(name))
}

impl Column {
    /// The field of this `ROW` with this name.
    pub fn field(mut self, name: impl Into<String>) -> Self {
        if let Expr::Field { path } = &mut self.0 {
            path.push(name.into());
        }
        self
    }

    /// `= value`
    pub fn eq(self, value: impl Into<Value>) -> Filter {
        self.compare(Comparison::Equal, value.into())
    }

    /// `<> value`
    pub fn not_eq(self, value: impl Into<Value>) -> Filter {
        self.compare(Comparison::NotEqual, value.into())
    }

    /// `< value`
    pub fn lt(self, value: impl Into<Value>) -> Filter {
        self.compare(Comparison::Less, value.into())
    }

    /// `<= value`
    pub fn lt_eq(self, value: impl Into<Value>) -> Filter {
        self.compare(Comparison::LessOrEqual, value.into())
    }

    /// `> value`
    pub fn gt(self, value: impl Into<Value>) -> Filter {
        self.compare(Comparison::Greater, value.into())
    }

    /// `>= value`
    pub fn gt_eq(self, value: impl Into<Value>) -> Filter {
        self.compare(Comparison::GreaterOrEqual, value.into())
    }

    /// `IN (values)`
    pub fn is_in(self, values: impl IntoIterator<Item = impl Into<Value>>) -> Filter {
        self.test(Function::In, values.into_iter().map(|it| it.into().0))
    }

    /// `IS NULL`
    pub fn is_null(self) -> Filter {
        self.test(Function::IsNull, [])
    }

    /// `LIKE 'prefix%'`
    pub fn starts_with(self, prefix: impl Into<String>) -> Filter {
        self.test(Function::StartsWith, [Literal::Bytes(prefix.into().into())])
    }

    fn compare(self, how: Comparison, with: Value) -> Filter {
        self.test(how.into(), [with.0])
    }

    fn test(self, function: Function, literals: impl IntoIterator<Item = Literal>) -> Filter {
        let literals = literals.into_iter().map(Expr::from);
        Filter::of(function.of([self.0].into_iter().chain(literals)))
    }
}

impl Filter {
    /// `AND other`
    pub fn and(self, other: Self) -> Self {
        self.join(Function::And, other)
    }

    /// `OR other`
    pub fn or(self, other: Self) -> Self {
        self.join(Function::Or, other)
    }

    /// `TRUE` or `FALSE`, as programs write it that put a filter together from parts.
    fn constant(truth: bool) -> Self {
        Self::of(Literal::Boolean(truth).into())
    }

    fn of(condition: Expr) -> Self {
        let typed = Vec::new();
        Self { condition, typed }
    }

    pub(crate) fn is_constant(&self, truth: bool) -> bool {
        self.condition.as_literal() == Some(&Literal::Boolean(truth))
    }

    /// A chain of one operator stays one list, so that its length adds no depth.
    fn join(mut self, operator: Function, other: Self) -> Self {
        let neutral = operator == Function::And;
        if self.is_constant(neutral) {
            return other;
        } else if other.is_constant(neutral) {
            return self;
        }
        let mut arguments = match self.condition {
            Expr::Call {
                function,
                arguments,
                ..
            } if function == operator => arguments,
            first => vec![first],
        };
        arguments.push(other.condition);
        self.typed.extend(other.typed);
        Self {
            condition: operator.of(arguments),
            ..self
        }
    }
}

impl Not for Filter {
    type Output = Self;

    fn not(self) -> Self {
        Self {
            condition: Function::Not.of([self.condition]),
            ..self
        }
    }
}

impl Value {
    /// The number `unscaled` × 10<sup>-`scale`</sup>.
    pub fn decimal(unscaled: i128, scale: u8) -> Self {
        Self(Literal::Decimal { unscaled, scale })
    }
}

macro_rules! values {
    ($($from:ty => $literal:expr,)*) => {$(
        impl From<$from> for Value {
            fn from(value: $from) -> Self {
                Self($literal(value))
            }
        }
    )*};
}

values! {
    bool => Literal::Boolean,
    i32 => |it: i32| Literal::Integer(it.into()),
    i64 => Literal::Integer,
    f64 => |it: f64| Literal::Float(it.to_bits().cast_signed()),
    &str => |it: &str| Literal::Bytes(it.into()),
    String => |it: String| Literal::Bytes(it.into()),
    Vec<u8> => Literal::Bytes,
}
