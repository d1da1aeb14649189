//! Filters from their text to the rows that they keep.

use std::sync::Arc;

use arrow::array::{
    ArrayRef, BinaryArray, BooleanArray, Date32Array, Decimal128Array, Int64Array, RecordBatch,
    TimestampMillisecondArray,
};
use fluss_core::{ColumnType, NamedType};
use rand::Rng;
use rand::seq::IndexedRandom;

use super::Filter;
use crate::Result;

/// The rows that `sql` keeps, of a table whose only column is `c`.
fn kept(sql: &str, column_type: ColumnType, values: &ArrayRef) -> Result<Vec<usize>> {
    let columns = [NamedType {
        name: "c".into(),
        column_type,
    }];
    let condition = sql.parse::<Filter>()?.bind(&columns)?;
    let rows = RecordBatch::try_from_iter([("c", values.clone())]).unwrap();
    Ok(condition
        .select(&columns, &rows)
        .unwrap()
        .set_indices()
        .collect())
}

fn check(column_type: ColumnType, values: ArrayRef, cases: &[(&str, &[usize])]) {
    for (sql, rows) in cases {
        assert_eq!(
            kept(sql, column_type.clone(), &values).unwrap(),
            *rows,
            "{sql}"
        );
    }
}

#[test]
fn a_boolean_column_is_a_condition() {
    let values = BooleanArray::from(vec![Some(true), Some(false), None]);
    check(
        ColumnType::Boolean,
        Arc::new(values),
        &[
            ("c", &[0]),
            ("NOT c;", &[1]),
            ("(c) OR c IS UNKNOWN", &[0, 2]),
            ("c IS TRUE", &[0]),
            ("c is not true", &[1, 2]),
            ("NOT c IS FALSE", &[0, 2]),
            ("FALSE = c", &[1]),
        ],
    );
}

#[test]
fn a_condition_may_be_constant_or_count_nulls_as_values() {
    let values = Int64Array::from(vec![Some(1), Some(2), None]);
    check(
        ColumnType::BigInt,
        Arc::new(values),
        &[
            ("1=1 AND c = 2", &[1]),
            ("TRUE", &[0, 1, 2]),
            ("1 = 0 OR c = 1", &[0]),
            ("c = 1 OR 1 < 2", &[0, 1, 2]),
            ("NOT (2 <= 1) AND NOT (c = 1 AND false)", &[0, 1, 2]),
            ("(FALSE);", &[]),
            ("c IS DISTINCT FROM 1", &[1, 2]),
            ("c IS NOT DISTINCT FROM 1", &[0]),
            ("c IS DISTINCT FROM 1.5", &[0, 1, 2]),
            ("c IS NOT DISTINCT FROM NULL", &[2]),
        ],
    );
}

#[test]
fn numbers_are_compared_by_value_however_they_are_written() {
    let values = Int64Array::from(vec![Some(99), Some(100), Some(101), None]);
    check(
        ColumnType::BigInt,
        Arc::new(values),
        &[
            ("100 < c", &[2]),
            ("-1 <= c AND 100 >= c", &[0, 1]),
            ("c BETWEEN 100 AND 101 AND c <> +101", &[1]),
            ("c NOT BETWEEN 99.5 AND 1e2", &[0, 2]),
            ("c == 1e2", &[1]),
            ("c IN (99.5, 100.00)", &[1]),
            ("c NOT IN (99.5)", &[0, 1, 2]),
            ("c < 1e300 AND c > -99999999999999999999", &[0, 1, 2]),
        ],
    );
    let values = Decimal128Array::from(vec![10, 10_000]).with_precision_and_scale(9, 2);
    let decimal = ColumnType::Decimal {
        precision: 9,
        scale: 2,
    };
    check(
        decimal,
        Arc::new(values.unwrap()),
        &[("c = 1e2", &[1]), ("c = 1e-1", &[0])],
    );
}

#[test]
fn an_integer_column_meets_any_fraction_as_exact_arithmetic_says() {
    let stored = [i64::MIN, -2, -1, 0, 1, 2, i64::MAX];
    let values: ArrayRef = Arc::new(Int64Array::from_iter(
        stored.map(Some).into_iter().chain([None]),
    ));
    type Holds = fn(&i128, &i128) -> bool;
    let operators: [(_, Holds); 6] = [
        ("=", i128::eq),
        ("<>", i128::ne),
        ("<", i128::lt),
        ("<=", i128::le),
        (">", i128::gt),
        (">=", i128::ge),
    ];
    let mut random = fluss_testkit::random(0);
    for _ in 0..2000 {
        let tenths =
            i128::from(*stored.choose(&mut random).unwrap()) * 10 + random.random_range(-3..=3) * 5;
        let (operator, holds) = operators.choose(&mut random).unwrap();
        let (not, sign) = (random.random_bool(0.5), if tenths < 0 { "-" } else { "" });
        let sql = format!(
            "{} c {operator} {sign}{}.{}",
            if not { "NOT" } else { "" },
            tenths.abs() / 10,
            tenths.abs() % 10
        );
        let expected =
            (0..stored.len()).filter(|row| holds(&(i128::from(stored[*row]) * 10), &tenths) != not);
        assert_eq!(
            kept(&sql, ColumnType::BigInt, &values).unwrap(),
            Vec::from_iter(expected),
            "{sql}"
        );
    }
}

#[test]
fn any_pattern_matches_as_the_standard_says() {
    fn matches(pattern: &[char], escape: Option<char>, text: &[char]) -> bool {
        match (pattern, text) {
            ([first, letter, rest @ ..], _) if Some(*first) == escape => {
                text.first() == Some(letter) && matches(rest, escape, &text[1..])
            }
            (['%', rest @ ..], _) => (0..=text.len()).any(|it| matches(rest, escape, &text[it..])),
            ([letter, rest @ ..], [first, more @ ..]) => {
                (*letter == '_' || letter == first) && matches(rest, escape, more)
            }
            _ => pattern.is_empty() && text.is_empty(),
        }
    }
    let mut random = fluss_testkit::random(0);
    let mut draw = |most: usize| -> Vec<char> {
        let letters = ['a', 'é', '%', '%', '_', '\\', '.', '\n'];
        (0..random.random_range(0..=most))
            .map(|_| *letters.choose(&mut random).unwrap())
            .collect()
    };
    let texts: Vec<_> = (0..200).map(|_| draw(4)).collect();
    let values: ArrayRef = Arc::new(BinaryArray::from_iter_values(
        texts.iter().map(String::from_iter),
    ));
    for escape in [None, Some('\\')].into_iter().cycle().take(1500) {
        let pattern = draw(5);
        let clause = escape.map_or(String::new(), |it| format!("ESCAPE '{it}'"));
        let sql = format!("c LIKE '{}' {clause}", String::from_iter(&pattern));
        let is_dangling = pattern
            .iter()
            .rev()
            .take_while(|it| Some(**it) == escape)
            .count()
            % 2
            == 1;
        let expected = (0..texts.len()).filter(|it| matches(&pattern, escape, &texts[*it]));
        let expected = (!is_dangling).then(|| Vec::from_iter(expected));
        assert_eq!(
            kept(&sql, ColumnType::String, &values).ok(),
            expected,
            "{sql}"
        );
    }
}

#[test]
fn times_and_bytes_are_read_as_people_type_them() {
    const DAY: i64 = 19_724;
    let midnight = DAY * 86_400_000;
    let values = TimestampMillisecondArray::from(vec![midnight, midnight + 60_000]);
    check(
        ColumnType::Timestamp(3),
        Arc::new(values),
        &[
            ("c = '2024-01-02 00:00'", &[0]),
            ("c = '2024-01-02T01:01+01:00'", &[1]),
            ("TIMESTAMP '2024-01-02' < c", &[1]),
            ("c > now() - INTERVAL '1' HOUR", &[]),
            (
                "now() > c AND c BETWEEN CURRENT_DATE - INTERVAL '99' YEAR AND CURRENT_DATE",
                &[0, 1],
            ),
        ],
    );
    let values = Date32Array::from(vec![DAY as i32]);
    check(
        ColumnType::Date,
        Arc::new(values),
        &[("c = '2024-01-02 00:00'", &[0])],
    );
    let values = BinaryArray::from_iter_values([&b"\x00\xff"[..], b""]);
    check(
        ColumnType::Bytes,
        Arc::new(values),
        &[("c = X'00fF'", &[0]), ("x'' = c", &[1])],
    );
}

#[test]
fn a_wrong_spelling_gets_the_right_one() {
    let no_rows: ArrayRef = Arc::new(Int64Array::new_null(0));
    for (sql, column_type, advice) in [
        (r#"c = "EUR""#, ColumnType::String, "as in 'EUR'"),
        ("c IN ('a', EUR)", ColumnType::String, "as in 'EUR'"),
        (r#"c LIKE "E%""#, ColumnType::String, "as in 'E%'"),
        ("c = 5", ColumnType::String, "in single quotes"),
        ("c = '5'", ColumnType::Int, "without quotes"),
        ("c = NULL", ColumnType::Int, "IS NULL"),
        ("c", ColumnType::Int, "only a BOOLEAN column"),
        ("c = '01/02/2024'", ColumnType::Date, "DATE '2024-01-02'"),
        ("20240102 < c", ColumnType::Date, "DATE '2024-01-02'"),
        ("c >= DATE '2024-03-03'", ColumnType::String, "'20240303'"),
        (
            "NOT date '2024-03-03' > c",
            ColumnType::Char(8),
            "leave out DATE",
        ),
        ("c IN ('a', TIME '13:00')", ColumnType::String, "'13:00'"),
        (
            "c = 'a' OR c BETWEEN 'b' AND TIMESTAMP '2024-03-03 13:00'",
            ColumnType::Bytes,
            "leave out TIMESTAMP",
        ),
    ] {
        let error = kept(sql, column_type, &no_rows).unwrap_err().to_string();
        assert!(error.contains(advice), "{sql}: {error}");
    }
}
