//! Conditions on rows: what they are, which rows meet them, and what they let a lake skip.

mod evaluate;
mod implied;
#[cfg(test)]
mod tests;
mod thinning;

use serde::{Deserialize, Serialize};

pub(crate) use self::implied::Dialect;
pub use self::thinning::Thinning;

/// A condition in SQL's three-valued logic. A row meets it only if it is true.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Predicate {
    /// True if it is empty.
    And(Vec<Predicate>),
    /// False if it is empty.
    Or(Vec<Predicate>),
    Not(Box<Predicate>),
    Test(Operand, Test),
}

/// A value of each row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Operand {
    /// A column's name, and then those of fields inside it.
    pub path: Vec<String>,
    /// Takes the remainder of an integer, which has the integer's sign.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub modulus: Option<i64>,
}

/// All but the first are unknown for a null.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Test {
    IsNull,
    Compare(Comparison, Literal),
    In(Vec<Literal>),
    StartsWith(Vec<u8>),
    EndsWith(Vec<u8>),
    Contains(Vec<u8>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Literal {
    Boolean(bool),
    /// Also the days of a date, and the milliseconds of a time.
    Integer(i64),
    /// The bits of a double, compared as IEEE 754 says.
    Float(i64),
    /// Likewise, in the order of Java's `Double.compare`: -0 is below 0, and NaN above all.
    OrderedFloat(i64),
    Decimal {
        unscaled: i128,
        scale: u8,
    },
    /// Also text, in UTF-8.
    Bytes(Vec<u8>),
    Timestamp {
        millis: i64,
        nanos: i32,
    },
}

impl Predicate {
    /// The names of the columns that it looks at, some perhaps twice.
    pub fn columns(&self) -> Vec<&str> {
        match self {
            Self::And(parts) | Self::Or(parts) => parts.iter().flat_map(Self::columns).collect(),
            Self::Not(inner) => inner.columns(),
            Self::Test(operand, _) => operand.path.iter().take(1).map(String::as_str).collect(),
        }
    }
}
