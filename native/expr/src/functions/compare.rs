//! Compares values of any type with literals, or with other values.

use std::borrow::Borrow;
use std::cmp::Ordering;
use std::sync::Arc;

use arrow::array::{Array, AsArray, BooleanArray, DynComparator, Int64Array, make_comparator};
use arrow::buffer::{BooleanBuffer, NullBuffer};
use arrow::compute::SortOptions;
use arrow::datatypes::{
    ArrowPrimitiveType, DataType, Date32Type, Decimal128Type, Float32Type, Float64Type, Int8Type,
    Int16Type, Int32Type, Int64Type, Time32MillisecondType, TimestampMillisecondType,
};
use fluss_core::ColumnType;

use super::call::{Argument, Body, Signature, Values};
use crate::literal::Literal;

/// The functions that compare two values, for code that treats them alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

pub(super) fn bind(call: &Signature<'_>, how: Comparison) -> Option<Body> {
    match call.arguments {
        [_, Argument::Literal(_)] => with_literals(call, Some(how)),
        [_, _] => Some(Box::new(move |arguments| {
            let (left, right, rows) = (arguments.get(0)?, arguments.get(1)?, arguments.rows());
            let known = NullBuffer::new(&left.rows_not_null(rows) & &right.rows_not_null(rows));
            let passed = side_by_side(&left, how, &right, rows)?;
            Some(Arc::new(BooleanArray::new(passed, Some(known))))
        })),
        _ => None,
    }
}

pub(super) fn is_in(call: &Signature<'_>) -> Option<Body> {
    with_literals(call, None)
}

/// Floats compare as IEEE 754 says.
fn side_by_side(
    left: &Values,
    how: Comparison,
    right: &Values,
    rows: usize,
) -> Option<BooleanBuffer> {
    fn floats<'a, T: ArrowPrimitiveType>(left: &'a dyn Array, right: &'a dyn Array) -> Order<'a> {
        let (left, right) = (left.as_primitive::<T>(), right.as_primitive::<T>());
        Box::new(|a, b| left.value(a).partial_cmp(&right.value(b)))
    }
    type Order<'a> = Box<dyn Fn(usize, usize) -> Option<Ordering> + 'a>;

    let order = match left.array.data_type() {
        of if of != right.array.data_type() => return None,
        DataType::Float32 => floats::<Float32Type>(&left.array, &right.array),
        DataType::Float64 => floats::<Float64Type>(&left.array, &right.array),
        _ => {
            let order = total_order(&left.array, &right.array)?;
            Box::new(move |a, b| Some(order(a, b)))
        }
    };
    let holds = |row| how.accepts(order(left.index_of(row), right.index_of(row)));
    Some(BooleanBuffer::collect_bool(rows, holds))
}

/// The order of Java's `compareTo`, between a value of each array.
pub(super) fn total_order(left: &dyn Array, right: &dyn Array) -> Option<DynComparator> {
    fn ranks<T: ArrowPrimitiveType<Native: Into<f64>>>(floats: &dyn Array) -> Int64Array {
        floats.as_primitive::<T>().unary(|it| rank(it.into()))
    }
    let ranks = match left.data_type() {
        of if of != right.data_type() => return None,
        DataType::Float32 => ranks::<Float32Type>,
        DataType::Float64 => ranks::<Float64Type>,
        _ => return make_comparator(left, right, SortOptions::default()).ok(),
    };
    total_order(&ranks(left), &ranks(right))
}

/// Integers that sort as Java's `Double.compare` sorts the numbers.
fn rank(value: f64) -> i64 {
    match value.to_bits() as i64 {
        _ if value.is_nan() => i64::MAX,
        negative @ ..0 => negative ^ i64::MAX,
        positive => positive,
    }
}

/// Without a comparison, it tests whether a value is among the literals.
fn with_literals(call: &Signature<'_>, how: Option<Comparison>) -> Option<Body> {
    let [Argument::Values(of), ..] = call.arguments else {
        return None;
    };
    match of {
        ColumnType::TinyInt => integers::<Int8Type>(call, how),
        ColumnType::SmallInt => integers::<Int16Type>(call, how),
        ColumnType::Int => integers::<Int32Type>(call, how),
        ColumnType::BigInt => integers::<Int64Type>(call, how),
        ColumnType::Date => integers::<Date32Type>(call, how),
        ColumnType::Time(_) => integers::<Time32MillisecondType>(call, how),
        ColumnType::Float => floats::<Float32Type>(call, how),
        ColumnType::Double => floats::<Float64Type>(call, how),
        ColumnType::Timestamp(_) | ColumnType::TimestampLtz(_) => timestamps(call, how),
        ColumnType::Array(_) | ColumnType::Map(..) | ColumnType::Row(_) => None,
        ColumnType::Boolean => {
            let keys = Keys::of(call, how, |literal| match literal {
                Literal::Boolean(value) => Some(*value),
                _ => None,
            })?;
            call.predicate(move |array| {
                let values = array.as_boolean_opt()?;
                Some(keys.test(values.len(), |row| values.value(row)))
            })
        }
        ColumnType::Decimal { scale, .. } => {
            let keys = Keys::of(call, how, |literal| rescale(literal, *scale))?;
            call.predicate(move |array| {
                let values = values::<Decimal128Type>(array)?;
                Some(keys.test(values.len(), |row| (values[row], false)))
            })
        }
        ColumnType::Char(_) | ColumnType::String | ColumnType::Binary(_) | ColumnType::Bytes => {
            let keys = Keys::of(call, how, |literal| match literal {
                Literal::Bytes(value) => Some(value.clone()),
                _ => None,
            })?;
            call.predicate(move |array| {
                let values = array.as_binary_opt::<i32>()?;
                Some(keys.test_as::<[u8], _>(values.len(), |row| values.value(row)))
            })
        }
    }
}

fn values<T: ArrowPrimitiveType>(array: &dyn Array) -> Option<&[T::Native]> {
    Some(array.as_primitive_opt::<T>()?.values())
}

fn integers<T: ArrowPrimitiveType<Native: Into<i64>>>(
    call: &Signature<'_>,
    how: Option<Comparison>,
) -> Option<Body> {
    let keys = Keys::of(call, how, |literal| match literal {
        Literal::Integer(value) => Some(*value),
        _ => None,
    })?;
    call.predicate(move |array| {
        let values = values::<T>(array)?;
        Some(keys.test(values.len(), |row| values[row].into()))
    })
}

fn floats<T: ArrowPrimitiveType<Native: Into<f64>>>(
    call: &Signature<'_>,
    how: Option<Comparison>,
) -> Option<Body> {
    let plain = Keys::of(call, how, |literal| match literal {
        Literal::Float(bits) => Some(f64::from_bits(*bits as u64)),
        Literal::Integer(value) => Some(*value as f64),
        _ => None,
    });
    let ordered = Keys::of(call, how, |literal| match literal {
        Literal::OrderedFloat(bits) => Some(rank(f64::from_bits(*bits as u64))),
        _ => None,
    });
    call.predicate(move |array| {
        let values = values::<T>(array)?;
        Some(match &plain {
            Some(keys) => keys.test(values.len(), |row| values[row].into()),
            None => (ordered.as_ref()?).test(values.len(), |row| rank(values[row].into())),
        })
    })
}

/// The greatest number of the scale `to` that is not above the literal, and whether it is below it.
/// Such pairs sort as the exact values do.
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

fn timestamps(call: &Signature<'_>, how: Option<Comparison>) -> Option<Body> {
    let keys = Keys::of(call, how, |literal| match literal {
        Literal::Timestamp { millis, nanos } => Some((*millis, *nanos)),
        _ => None,
    })?;
    call.predicate(move |array| {
        if let Some(halves) = array.as_struct_opt() {
            let millis = values::<Int64Type>(halves.column(0))?;
            let nanos = values::<Int32Type>(halves.column(1))?;
            return Some(keys.test(array.len(), |row| (millis[row], nanos[row])));
        }
        let millis = values::<TimestampMillisecondType>(array)?;
        Some(keys.test(array.len(), |row| (millis[row], 0)))
    })
}

/// The literals of a call, in a form that compares with its values.
enum Keys<K> {
    Compared(Comparison, K),
    /// They are sorted.
    Listed(Vec<K>),
}

impl<K: PartialOrd> Keys<K> {
    fn of(
        call: &Signature<'_>,
        how: Option<Comparison>,
        key: impl Fn(&Literal) -> Option<K>,
    ) -> Option<Self> {
        let keys = call.arguments[1..].iter().map(|it| match it {
            Argument::Literal(literal) => key(literal),
            Argument::Values(_) => None,
        });
        let mut keys = keys.collect::<Option<Vec<_>>>()?;
        if let Some(how) = how {
            return Some(Self::Compared(how, keys.pop()?));
        }
        keys.retain(|key| key.partial_cmp(key).is_some());
        keys.sort_by(|a, b| a.partial_cmp(b).unwrap_or(Ordering::Equal));
        Some(Self::Listed(keys))
    }

    fn test(&self, rows: usize, value: impl Fn(usize) -> K) -> BooleanBuffer {
        self.test_as::<K, K>(rows, value)
    }

    fn test_as<Q, V>(&self, rows: usize, value: impl Fn(usize) -> V) -> BooleanBuffer
    where
        Q: PartialOrd + ?Sized,
        K: Borrow<Q>,
        V: Borrow<Q>,
    {
        match self {
            // The most common test is also one that the compiler can vectorize.
            Self::Compared(Comparison::Equal, key) => {
                BooleanBuffer::collect_bool(rows, |row| value(row).borrow() == key.borrow())
            }
            Self::Compared(how, key) => {
                let orders = [Ordering::Less, Ordering::Equal, Ordering::Greater];
                let [less, equal, greater] = orders.map(|it| how.accepts(Some(it)));
                let unordered = how.accepts(None);
                BooleanBuffer::collect_bool(rows, |row| {
                    match value(row).borrow().partial_cmp(key.borrow()) {
                        Some(Ordering::Less) => less,
                        Some(Ordering::Equal) => equal,
                        Some(Ordering::Greater) => greater,
                        None => unordered,
                    }
                })
            }
            Self::Listed(keys) => BooleanBuffer::collect_bool(rows, |row| {
                let value = value(row);
                let next = keys.get(keys.partition_point(|key| key.borrow() < value.borrow()));
                next.is_some_and(|key| key.borrow() == value.borrow())
            }),
        }
    }
}

impl Comparison {
    /// Whether it holds between values that have this order. NaN has none.
    pub fn accepts(self, order: Option<Ordering>) -> bool {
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
