//! Recognizes the calls that test a value against literals.

use super::{Comparison, Expr, Function, Literal};

pub(super) enum Test<'a> {
    Compare(Comparison, &'a Literal),
    In(Vec<&'a Literal>),
    StartsWith(&'a [u8]),
    EndsWith(&'a [u8]),
    Contains(&'a [u8]),
}

impl<'a> Test<'a> {
    /// The value that a call tests, and how. `None` if the call is no such test.
    pub fn of(function: Function, arguments: &'a [Expr]) -> Option<(&'a Expr, Self)> {
        let (tested, rest) = arguments.split_first()?;
        let literals: Vec<_> = rest.iter().map(Expr::as_literal).collect::<Option<_>>()?;
        let test = match (function, &literals[..]) {
            (Function::In, _) => Self::In(literals),
            (Function::Equal, &[it]) => Self::Compare(Comparison::Equal, it),
            (Function::NotEqual, &[it]) => Self::Compare(Comparison::NotEqual, it),
            (Function::Less, &[it]) => Self::Compare(Comparison::Less, it),
            (Function::LessOrEqual, &[it]) => Self::Compare(Comparison::LessOrEqual, it),
            (Function::Greater, &[it]) => Self::Compare(Comparison::Greater, it),
            (Function::GreaterOrEqual, &[it]) => Self::Compare(Comparison::GreaterOrEqual, it),
            (Function::StartsWith, &[Literal::Bytes(it)]) => Self::StartsWith(it),
            (Function::EndsWith, &[Literal::Bytes(it)]) => Self::EndsWith(it),
            (Function::Contains, &[Literal::Bytes(it)]) => Self::Contains(it),
            _ => return None,
        };
        Some((tested, test))
    }
}
