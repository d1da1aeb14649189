//! What the filter of a stored split computes.
//!
//! A call has the arguments that its entry in the table of functions takes. The golden file of
//! version 4 calls each, and a test checks the rows that it keeps.

use fluss_core::ColumnType;
use fluss_expr::{Expr, Function, Literal};
use serde::{Deserialize, Serialize};

use super::filter::Constant;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Term {
    Field(Vec<String>),
    Literal(Constant),
    Call(Name, Type, Vec<Term>),
}

macro_rules! names {
    ($($name:ident)*) => {
        #[derive(Clone, Copy, Debug, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub(crate) enum Name {
            $($name,)*
        }

        impl Name {
            fn of(function: Function) -> Option<Self> {
                match function {
                    $(Function::$name => Some(Self::$name),)*
                    _ => None,
                }
            }
        }

        impl From<Name> for Function {
            fn from(name: Name) -> Self {
                match name {
                    $(Name::$name => Self::$name,)*
                }
            }
        }
    };
}

names! {
    IsNull Equal NotEqual Less LessOrEqual Greater GreaterOrEqual In StartsWith EndsWith Contains SqlLike
    UnicodeLower UnicodeUpper FoldCase Length Trim Substring Left Right Concat
    Add Subtract Multiply Divide Mod Abs
    Extract FloorTime Shift AddMillis AddMonths
    Cast Coalesce Constant
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Type {
    Boolean,
    Int,
    BigInt,
    Double,
    String,
    Bytes,
    Decimal(Digits<38>, Digits<38>),
    Date,
    Time(Digits<9>),
    Timestamp(Digits<9>),
    TimestampLtz(Digits<9>),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(try_from = "u8")]
pub(crate) struct Digits<const MOST: u8>(u8);

impl<const MOST: u8> TryFrom<u8> for Digits<MOST> {
    type Error = &'static str;

    fn try_from(count: u8) -> Result<Self, Self::Error> {
        (count <= MOST)
            .then_some(Self(count))
            .ok_or("a type has too many digits")
    }
}

impl Term {
    pub fn of(value: &Expr) -> Option<Self> {
        Some(match value {
            Expr::Field { path } => Self::Field(path.clone()),
            Expr::Literal(literal) => Self::Literal(literal.clone().into()),
            Expr::Call {
                function,
                arguments,
                result,
            } => {
                let arguments = arguments.iter().map(Self::of).collect::<Option<_>>()?;
                Self::Call(Name::of(*function)?, Type::of(result)?, arguments)
            }
        })
    }
}

impl From<Term> for Expr {
    fn from(term: Term) -> Self {
        match term {
            Term::Field(path) => Self::Field { path },
            Term::Literal(constant) => Literal::from(constant).into(),
            Term::Call(name, result, arguments) => {
                Function::from(name).giving(result.into(), arguments.into_iter().map(Self::from))
            }
        }
    }
}

impl Type {
    fn of(result: &ColumnType) -> Option<Self> {
        Some(match *result {
            ColumnType::Boolean => Self::Boolean,
            ColumnType::Int => Self::Int,
            ColumnType::BigInt => Self::BigInt,
            ColumnType::Double => Self::Double,
            ColumnType::String => Self::String,
            ColumnType::Bytes => Self::Bytes,
            ColumnType::Decimal { precision, scale } => {
                Self::Decimal(Digits(precision), Digits(scale))
            }
            ColumnType::Date => Self::Date,
            ColumnType::Time(digits) => Self::Time(Digits(digits)),
            ColumnType::Timestamp(digits) => Self::Timestamp(Digits(digits)),
            ColumnType::TimestampLtz(digits) => Self::TimestampLtz(Digits(digits)),
            _ => return None,
        })
    }
}

impl From<Type> for ColumnType {
    fn from(stored: Type) -> Self {
        match stored {
            Type::Boolean => Self::Boolean,
            Type::Int => Self::Int,
            Type::BigInt => Self::BigInt,
            Type::Double => Self::Double,
            Type::String => Self::String,
            Type::Bytes => Self::Bytes,
            Type::Decimal(Digits(precision), Digits(scale)) => Self::Decimal { precision, scale },
            Type::Date => Self::Date,
            Type::Time(Digits(digits)) => Self::Time(digits),
            Type::Timestamp(Digits(digits)) => Self::Timestamp(digits),
            Type::TimestampLtz(Digits(digits)) => Self::TimestampLtz(digits),
        }
    }
}
