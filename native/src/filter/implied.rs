//! Restates a predicate for a library that skips data by it. What cannot be said is left out.

use super::{Comparison, Literal, Operand, Predicate, Test};

/// A longer list rules out too little to be worth its tests.
const LONGEST_LIST: usize = 32;
/// The libraries recurse once for each part of an AND or OR.
const LONGEST_CHAIN: usize = 256;

/// Another language of conditions. Each `None` stands for one that it cannot state exactly.
pub(crate) trait Dialect {
    type Condition;

    fn both(&self, first: Self::Condition, second: Self::Condition) -> Self::Condition;

    fn either(&self, first: Self::Condition, second: Self::Condition) -> Self::Condition;

    fn is_null(&self, column: &str, wanted: bool) -> Option<Self::Condition>;

    /// Must not state a comparison of floating-point numbers, which negation gets wrong.
    fn compare(&self, column: &str, how: Comparison, with: &Literal) -> Option<Self::Condition>;

    fn starts_with(&self, column: &str, prefix: &str) -> Option<Self::Condition>;
}

impl Predicate {
    /// A condition that every row meets which meets this one. `None` if it would rule nothing out.
    pub(crate) fn implied<D: Dialect>(&self, dialect: &D) -> Option<D::Condition> {
        self.implied_by_being(true, dialect)
    }

    fn implied_by_being<D: Dialect>(&self, wanted: bool, dialect: &D) -> Option<D::Condition> {
        match self {
            Self::And(parts) | Self::Or(parts) => {
                let implied = parts.iter().map(|it| it.implied_by_being(wanted, dialect));
                join(implied, matches!(self, Self::And(_)) == wanted, dialect)
            }
            Self::Not(inner) => inner.implied_by_being(!wanted, dialect),
            Self::Test(Operand { path, modulus }, test) => {
                let ([column], None) = (&path[..], modulus) else {
                    return None;
                };
                let compare = |how: Comparison, with| {
                    dialect.compare(column, if wanted { how } else { how.negated() }, with)
                };
                match test {
                    Test::IsNull => dialect.is_null(column, wanted),
                    Test::Compare(how, with) => compare(*how, with),
                    Test::In(list) if list.len() <= LONGEST_LIST => join(
                        list.iter().map(|it| compare(Comparison::Equal, it)),
                        !wanted,
                        dialect,
                    ),
                    Test::StartsWith(prefix) if wanted => {
                        dialect.starts_with(column, str::from_utf8(prefix).ok()?)
                    }
                    _ => None,
                }
            }
        }
    }
}

fn join<D: Dialect>(
    parts: impl Iterator<Item = Option<D::Condition>>,
    all_hold: bool,
    dialect: &D,
) -> Option<D::Condition> {
    if all_hold {
        return parts
            .flatten()
            .take(LONGEST_CHAIN)
            .reduce(|a, b| dialect.both(a, b));
    }
    let parts = parts
        .collect::<Option<Vec<_>>>()
        .filter(|it| it.len() <= LONGEST_CHAIN)?;
    parts.into_iter().reduce(|a, b| dialect.either(a, b))
}

impl Comparison {
    fn negated(self) -> Self {
        match self {
            Self::Equal => Self::NotEqual,
            Self::NotEqual => Self::Equal,
            Self::Less => Self::GreaterOrEqual,
            Self::LessOrEqual => Self::Greater,
            Self::Greater => Self::LessOrEqual,
            Self::GreaterOrEqual => Self::Less,
        }
    }
}
