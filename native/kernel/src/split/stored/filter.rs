//! The filter of a stored split.

use fluss_expr::{Expr, Function, Literal};
use serde::{Deserialize, Serialize};

use super::term::Term;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Predicate {
    And(Vec<Predicate>),
    Or(Vec<Predicate>),
    Not(Box<Predicate>),
    Test(Operand, Test),
    /// Since version 4: a test that calls a function, or compares two values.
    Computed(Term),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Operand {
    path: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    modulus: Option<i64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Test {
    IsNull,
    Compare(Comparison, Constant),
    In(Vec<Constant>),
    StartsWith(Vec<u8>),
    EndsWith(Vec<u8>),
    Contains(Vec<u8>),
    /// Since version 2.
    Like(Vec<u8>),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Constant {
    Boolean(bool),
    Integer(i64),
    Float(i64),
    OrderedFloat(i64),
    Decimal { unscaled: i128, scale: u8 },
    Bytes(Vec<u8>),
    Timestamp { millis: i64, nanos: i32 },
}

impl Predicate {
    /// The first version of splits that can hold it.
    pub fn version(&self) -> u64 {
        match self {
            Self::And(parts) | Self::Or(parts) => {
                parts.iter().map(Self::version).max().unwrap_or(1)
            }
            Self::Not(inner) => inner.version(),
            Self::Test(_, Test::Like(_)) => 2,
            Self::Test(..) => 1,
            Self::Computed(_) => 4,
        }
    }
}

impl From<Predicate> for Expr {
    fn from(predicate: Predicate) -> Self {
        let (operand, test) = match predicate {
            Predicate::And(parts) => return Function::And.of(parts.into_iter().map(Self::from)),
            Predicate::Or(parts) => return Function::Or.of(parts.into_iter().map(Self::from)),
            Predicate::Not(inner) => return Function::Not.of([(*inner).into()]),
            Predicate::Computed(term) => return term.into(),
            Predicate::Test(operand, test) => (operand, test),
        };
        let mut tested = Self::Field { path: operand.path };
        if let Some(divisor) = operand.modulus {
            tested = Function::Mod.giving(
                fluss_core::ColumnType::BigInt,
                [tested, Literal::Integer(divisor).into()],
            );
        }
        let (function, constants) = match test {
            Test::IsNull => (Function::IsNull, Vec::new()),
            Test::Compare(Comparison::Equal, it) => (Function::Equal, vec![it]),
            Test::Compare(Comparison::NotEqual, it) => (Function::NotEqual, vec![it]),
            Test::Compare(Comparison::Less, it) => (Function::Less, vec![it]),
            Test::Compare(Comparison::LessOrEqual, it) => (Function::LessOrEqual, vec![it]),
            Test::Compare(Comparison::Greater, it) => (Function::Greater, vec![it]),
            Test::Compare(Comparison::GreaterOrEqual, it) => (Function::GreaterOrEqual, vec![it]),
            Test::In(list) => (Function::In, list),
            Test::StartsWith(it) => (Function::StartsWith, vec![Constant::Bytes(it)]),
            Test::EndsWith(it) => (Function::EndsWith, vec![Constant::Bytes(it)]),
            Test::Contains(it) => (Function::Contains, vec![Constant::Bytes(it)]),
            Test::Like(it) => (Function::SqlLike, vec![Constant::Bytes(it)]),
        };
        let literals = constants.into_iter().map(|it| Literal::from(it).into());
        function.of([tested].into_iter().chain(literals))
    }
}

impl Predicate {
    /// Every condition that a [`crate::Filter`] can state has one.
    pub fn of(condition: &Expr) -> Option<Self> {
        let (function, arguments) = condition.as_call()?;
        let parts = || arguments.iter().map(Self::of).collect::<Option<_>>();
        Some(match (function, arguments) {
            (Function::And, _) => Predicate::And(parts()?),
            (Function::Or, _) => Predicate::Or(parts()?),
            (Function::Not, [inner]) => Predicate::Not(Box::new(Self::of(inner)?)),
            (_, [tested, literals @ ..]) => match operand(tested).zip(test(function, literals)) {
                Some((operand, test)) => Predicate::Test(operand, test),
                None => Predicate::Computed(Term::of(condition)?),
            },
            _ => return None,
        })
    }
}

fn operand(tested: &Expr) -> Option<Operand> {
    let (path, modulus) = match tested {
        Expr::Field { path } => (path, None),
        Expr::Call {
            function: Function::Mod,
            arguments,
            ..
        } => match &arguments[..] {
            [
                Expr::Field { path },
                Expr::Literal(Literal::Integer(divisor)),
            ] => (path, Some(*divisor)),
            _ => return None,
        },
        _ => return None,
    };
    Some(Operand {
        path: path.clone(),
        modulus,
    })
}

fn test(function: Function, literals: &[Expr]) -> Option<Test> {
    let constants = literals.iter().map(|it| match it {
        Expr::Literal(literal) => Some(Constant::from(literal.clone())),
        _ => None,
    });
    let constants = constants.collect::<Option<Vec<_>>>()?;
    Some(match (function, &constants[..]) {
        (Function::IsNull, []) => Test::IsNull,
        (Function::Equal, [it]) => Test::Compare(Comparison::Equal, it.clone()),
        (Function::NotEqual, [it]) => Test::Compare(Comparison::NotEqual, it.clone()),
        (Function::Less, [it]) => Test::Compare(Comparison::Less, it.clone()),
        (Function::LessOrEqual, [it]) => Test::Compare(Comparison::LessOrEqual, it.clone()),
        (Function::Greater, [it]) => Test::Compare(Comparison::Greater, it.clone()),
        (Function::GreaterOrEqual, [it]) => Test::Compare(Comparison::GreaterOrEqual, it.clone()),
        (Function::In, _) => Test::In(constants),
        (Function::StartsWith, [Constant::Bytes(it)]) => Test::StartsWith(it.clone()),
        (Function::EndsWith, [Constant::Bytes(it)]) => Test::EndsWith(it.clone()),
        (Function::Contains, [Constant::Bytes(it)]) => Test::Contains(it.clone()),
        (Function::SqlLike, [Constant::Bytes(it)]) => Test::Like(it.clone()),
        _ => return None,
    })
}

impl From<Constant> for Literal {
    fn from(constant: Constant) -> Self {
        match constant {
            Constant::Boolean(it) => Self::Boolean(it),
            Constant::Integer(it) => Self::Integer(it),
            Constant::Float(it) => Self::Float(it),
            Constant::OrderedFloat(it) => Self::OrderedFloat(it),
            Constant::Decimal { unscaled, scale } => Self::Decimal { unscaled, scale },
            Constant::Bytes(it) => Self::Bytes(it),
            Constant::Timestamp { millis, nanos } => Self::Timestamp { millis, nanos },
        }
    }
}

impl From<Literal> for Constant {
    fn from(literal: Literal) -> Self {
        match literal {
            Literal::Boolean(it) => Self::Boolean(it),
            Literal::Integer(it) => Self::Integer(it),
            Literal::Float(it) => Self::Float(it),
            Literal::OrderedFloat(it) => Self::OrderedFloat(it),
            Literal::Decimal { unscaled, scale } => Self::Decimal { unscaled, scale },
            Literal::Bytes(it) => Self::Bytes(it),
            Literal::Timestamp { millis, nanos } => Self::Timestamp { millis, nanos },
        }
    }
}
