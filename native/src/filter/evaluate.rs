//! Evaluates a predicate on a batch, a column at a time.

use std::cmp::Ordering;

use arrow::array::{Array, AsArray, RecordBatch};
use arrow::buffer::BooleanBuffer;
use arrow::datatypes::{
    ArrowPrimitiveType, DataType, Date32Type, Decimal128Type, Float32Type, Float64Type, Int8Type,
    Int16Type, Int32Type, Int64Type, Time32MillisecondType, TimestampMillisecondType,
};

use super::{Comparison, Literal, Operand, Predicate, Test};
use crate::error::{Error, ErrorKind, Result};
use crate::table::path::{type_at, values_at};
use crate::table::types::{ColumnType, NamedType};

/// The rows for which a condition is true, and those for which it is false.
struct Truth {
    yes: BooleanBuffer,
    no: BooleanBuffer,
}

impl Truth {
    fn negated(self) -> Self {
        Self {
            yes: self.no,
            no: self.yes,
        }
    }
}

impl Predicate {
    /// Whether all that it looks at is among `columns`.
    pub(crate) fn fits(&self, columns: &[NamedType]) -> bool {
        match self {
            Self::And(parts) | Self::Or(parts) => parts.iter().all(|it| it.fits(columns)),
            Self::Not(inner) => inner.fits(columns),
            Self::Test(operand, _) => type_at(&operand.path, columns).is_ok(),
        }
    }

    /// The rows of `batch`, which has `columns`, that meet the condition.
    pub(crate) fn select(
        &self,
        columns: &[NamedType],
        batch: &RecordBatch,
    ) -> Result<BooleanBuffer> {
        Ok(self.truth(columns, batch)?.yes)
    }

    fn truth(&self, columns: &[NamedType], batch: &RecordBatch) -> Result<Truth> {
        let all = |parts: &[Self], turn: fn(Truth) -> Truth| {
            let mut all = Truth {
                yes: BooleanBuffer::new_set(batch.num_rows()),
                no: BooleanBuffer::new_unset(batch.num_rows()),
            };
            for part in parts {
                let part = turn(part.truth(columns, batch)?);
                (all.yes, all.no) = (&all.yes & &part.yes, &all.no | &part.no);
            }
            Ok(turn(all))
        };
        match self {
            Self::And(parts) => all(parts, std::convert::identity),
            Self::Or(parts) => all(parts, Truth::negated),
            Self::Not(inner) => inner.truth(columns, batch).map(Truth::negated),
            Self::Test(operand, test) => truth_of_test(operand, test, columns, batch),
        }
    }
}

fn truth_of_test(
    operand: &Operand,
    test: &Test,
    columns: &[NamedType],
    batch: &RecordBatch,
) -> Result<Truth> {
    let column_type = type_at(&operand.path, columns)?;
    let array = values_at(&operand.path, columns, batch.columns())?;
    let known = array.nulls().map_or_else(
        || BooleanBuffer::new_set(array.len()),
        |it| it.inner().clone(),
    );
    if *test == Test::IsNull {
        return Ok(Truth {
            yes: !&known,
            no: known,
        });
    }
    let passed = run(test, operand.modulus, column_type, &array).ok_or_else(|| {
        let name = operand.path.join(".");
        let problem = format!("the filter on `{name}` does not suit the type {column_type}");
        Error::new(ErrorKind::InvalidArgument, problem)
    })?;
    Ok(Truth {
        yes: &passed & &known,
        no: &!&passed & &known,
    })
}

/// `None` if the test does not suit the type. What it gives for a null means nothing.
fn run(
    test: &Test,
    modulus: Option<i64>,
    of: &ColumnType,
    array: &dyn Array,
) -> Option<BooleanBuffer> {
    let rows = array.len();
    match (of, modulus) {
        (ColumnType::TinyInt, _) => integers::<Int8Type>(test, modulus, array),
        (ColumnType::SmallInt, _) => integers::<Int16Type>(test, modulus, array),
        (ColumnType::Int, _) => integers::<Int32Type>(test, modulus, array),
        (ColumnType::BigInt, _) => integers::<Int64Type>(test, modulus, array),
        (_, Some(_)) | (ColumnType::Array(_) | ColumnType::Map(..) | ColumnType::Row(_), _) => None,
        (ColumnType::Date, _) => integers::<Date32Type>(test, None, array),
        (ColumnType::Time(_), _) => integers::<Time32MillisecondType>(test, None, array),
        (ColumnType::Float, _) => floats::<Float32Type>(test, array),
        (ColumnType::Double, _) => floats::<Float64Type>(test, array),
        (ColumnType::Boolean, _) => {
            let values = array.as_boolean_opt()?;
            compare(
                test,
                rows,
                |row| values.value(row),
                |literal| match literal {
                    Literal::Boolean(value) => Some(*value),
                    _ => None,
                },
            )
        }
        (ColumnType::Decimal { scale, .. }, _) => {
            let values = values::<Decimal128Type>(array)?;
            compare(
                test,
                rows,
                |row| (values[row], false),
                |literal| rescale(literal, *scale),
            )
        }
        (ColumnType::Timestamp(_) | ColumnType::TimestampLtz(_), _) => timestamps(test, array),
        (
            ColumnType::Char(_) | ColumnType::String | ColumnType::Binary(_) | ColumnType::Bytes,
            _,
        ) => bytes(test, array),
    }
}

fn values<T: ArrowPrimitiveType>(array: &dyn Array) -> Option<&[T::Native]> {
    Some(array.as_primitive_opt::<T>()?.values())
}

fn integers<T: ArrowPrimitiveType<Native: Into<i64>>>(
    test: &Test,
    modulus: Option<i64>,
    array: &dyn Array,
) -> Option<BooleanBuffer> {
    let values = values::<T>(array)?;
    let value = |row: usize| -> i64 { values[row].into() };
    let key = |literal: &Literal| match literal {
        Literal::Integer(value) => Some(*value),
        _ => None,
    };
    match modulus {
        None => compare(test, values.len(), value, key),
        Some(0) => None,
        Some(modulus) => compare(
            test,
            values.len(),
            |row| value(row).wrapping_rem(modulus),
            key,
        ),
    }
}

fn floats<T: ArrowPrimitiveType<Native: Into<f64>>>(
    test: &Test,
    array: &dyn Array,
) -> Option<BooleanBuffer> {
    let values = values::<T>(array)?;
    let value = |row: usize| -> f64 { values[row].into() };
    let rank = |value: f64| match value.to_bits() as i64 {
        _ if value.is_nan() => i64::MAX,
        negative @ ..0 => negative ^ i64::MAX,
        positive => positive,
    };
    let ordered = |literal: &Literal| match literal {
        Literal::OrderedFloat(bits) => Some(rank(f64::from_bits(*bits as u64))),
        _ => None,
    };
    let plain = |literal: &Literal| match literal {
        Literal::Float(bits) => Some(f64::from_bits(*bits as u64)),
        Literal::Integer(value) => Some(*value as f64),
        _ => None,
    };
    compare(test, values.len(), value, plain)
        .or_else(|| compare(test, values.len(), |row| rank(value(row)), ordered))
}

/// The greatest number of this scale that is not above the literal, and whether it is below.
fn rescale(literal: &Literal, to: u8) -> Option<(i128, bool)> {
    let (unscaled, from) = match literal {
        Literal::Integer(value) => (i128::from(*value), 0),
        Literal::Decimal { unscaled, scale } => (*unscaled, *scale),
        _ => return None,
    };
    let factor = 10i128.checked_pow(from.abs_diff(to).into())?;
    Some(match from <= to {
        true => (unscaled.saturating_mul(factor), false),
        false => (unscaled.div_euclid(factor), unscaled % factor != 0),
    })
}

fn timestamps(test: &Test, array: &dyn Array) -> Option<BooleanBuffer> {
    let key = |literal: &Literal| match literal {
        Literal::Timestamp { millis, nanos } => Some((*millis, *nanos)),
        _ => None,
    };
    if let DataType::Struct(_) = array.data_type() {
        let halves = array.as_struct_opt()?;
        let millis = values::<Int64Type>(halves.column(0))?;
        let nanos = values::<Int32Type>(halves.column(1))?;
        return compare(test, array.len(), |row| (millis[row], nanos[row]), key);
    }
    let millis = values::<TimestampMillisecondType>(array)?;
    compare(test, array.len(), |row| (millis[row], 0), key)
}

fn bytes<'a>(test: &'a Test, array: &'a dyn Array) -> Option<BooleanBuffer> {
    let values = array.as_binary_opt::<i32>()?;
    let each = |passes: &dyn Fn(&[u8]) -> bool| {
        Some(BooleanBuffer::collect_bool(values.len(), |row| {
            passes(values.value(row))
        }))
    };
    match test {
        Test::StartsWith(part) => each(&|value| value.starts_with(part)),
        Test::EndsWith(part) => each(&|value| value.ends_with(part)),
        Test::Contains(part) => {
            let finder = memchr::memmem::Finder::new(part);
            each(&|value| finder.find(value).is_some())
        }
        _ => compare(
            test,
            values.len(),
            |row| values.value(row),
            |literal| match literal {
                Literal::Bytes(value) => Some(&value[..]),
                _ => None,
            },
        ),
    }
}

fn compare<'a, K: PartialOrd>(
    test: &'a Test,
    rows: usize,
    value: impl Fn(usize) -> K,
    key: impl Fn(&'a Literal) -> Option<K>,
) -> Option<BooleanBuffer> {
    match test {
        Test::Compare(comparison, literal) => {
            let key = key(literal)?;
            let wanted = [
                Some(Ordering::Less),
                Some(Ordering::Equal),
                Some(Ordering::Greater),
                None,
            ];
            let [less, equal, greater, unordered] = wanted.map(|it| comparison.accepts(it));
            Some(BooleanBuffer::collect_bool(rows, |row| {
                match value(row).partial_cmp(&key) {
                    Some(Ordering::Less) => less,
                    Some(Ordering::Equal) => equal,
                    Some(Ordering::Greater) => greater,
                    None => unordered,
                }
            }))
        }
        Test::In(literals) => {
            let mut keys = literals.iter().map(key).collect::<Option<Vec<_>>>()?;
            keys.retain(|key| key.partial_cmp(key).is_some());
            keys.sort_by(|a, b| a.partial_cmp(b).unwrap_or(Ordering::Equal));
            Some(BooleanBuffer::collect_bool(rows, |row| {
                let value = value(row);
                keys.get(keys.partition_point(|key| *key < value)) == Some(&value)
            }))
        }
        _ => None,
    }
}

impl Comparison {
    /// Whether it holds between values that have this order. NaN has none.
    fn accepts(self, order: Option<Ordering>) -> bool {
        order.map_or(self == Self::NotEqual, |order| match self {
            Self::Equal => order.is_eq(),
            Self::NotEqual => order.is_ne(),
            Self::Less => order.is_lt(),
            Self::LessOrEqual => order.is_le(),
            Self::Greater => order.is_gt(),
            Self::GreaterOrEqual => order.is_ge(),
        })
    }
}
