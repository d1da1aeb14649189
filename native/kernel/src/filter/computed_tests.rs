//! Filters that call functions or compare two columns, from their text and from stored splits.

use std::sync::Arc;

use arrow::array::RecordBatch;
use arrow::compute::concat;
use fluss_core::{ColumnType as Type, NamedType, arrow_schema};
use fluss_expr::{Evaluator, Expr, Literal};
use rand::Rng;
use rand::seq::IndexedRandom;

use super::bind::typed;
use super::operands::number;
use crate::{ErrorKind, Filter, Result, Split};

/// Its lines have the filters of [`CASES`], as far as they reach. So add new cases at the end.
const GOLDEN: &str = include_str!("../../tests/splits-v4.jsonl");

const CASES: &[(&str, &[usize])] = &[
    ("a > b", &[1]),
    ("a <= b AND NOT (a = b)", &[0, 2]),
    ("a IS DISTINCT FROM b AND a <> price", &[0, 1, 2]),
    ("a IS NOT DISTINCT FROM b", &[3]),
    ("ratio BETWEEN a AND price", &[0]),
    ("(a + b) * 2 = 6 OR -b > a", &[0]),
    ("b + 1 > b AND b * b > 1e30", &[2]),
    ("abs(a) > 2147483647 OR abs(ratio) >= 9", &[1, 2]),
    ("price * a - 0.5 = 2.00", &[0]),
    ("a / b = 0.5", &[0]),
    ("mod(b, a) = 0 OR length(name) % 5 IN (1)", &[0, 1]),
    (
        "lower(name) = ' école ' OR upper(name) = 'STRASSE'",
        &[0, 1],
    ),
    ("name ILIKE '%ÉCO%' OR name ILIKE 'οδοσ%'", &[0, 2]),
    (
        "name NOT ILIKE 's_RA%E' AND lower(name) NOT LIKE '%x'",
        &[0, 2],
    ),
    (
        "trim(name) || rtrim(name) = 'École École' AND ltrim(name) <> name",
        &[0],
    ),
    ("concat(left(name, 1), right(name, 2)) = 'Sße'", &[1]),
    (
        "substr(name, 2, 2) = 'ΔΟ' OR substring(name, length(name) - 1) = 'e '",
        &[0, 2],
    ),
    (
        "coalesce(name, 'none') = 'none' AND ifnull(a, 0.5) < 1",
        &[3],
    ),
    (
        "coalesce(day, DATE '2030-01-01') > '2029-01-01' OR coalesce(a, b) IS NULL",
        &[3],
    ),
    (
        "year(at) = 1969 AND EXTRACT(hour FROM at) = 23 AND minute(at) = 30",
        &[1],
    ),
    ("month(day) = 1 AND day(at) = 2 AND quarter(day) = 1", &[0]),
    (
        "date(at) = day AND CAST(at AS DATE) < DATE '1970-01-01'",
        &[1],
    ),
    ("at > day + INTERVAL '20' HOUR", &[1]),
    ("day - INTERVAL '1' MONTH = DATE '2024-02-29'", &[2]),
    (
        "at < TIMESTAMP '2024-01-02 13:00' + INTERVAL '1' SECOND AND 'a' < 'b'",
        &[0, 1],
    ),
];

fn table() -> (Vec<NamedType>, RecordBatch) {
    let decimal = Type::Decimal {
        precision: 9,
        scale: 2,
    };
    let columns = [
        ("a", Type::Int, ["1", "7", "-2147483648"]),
        ("b", Type::BigInt, ["2", "-3", "9223372036854775807"]),
        ("price", decimal, ["2.50", "0.01", "-1.00"]),
        ("ratio", Type::Double, ["1.5", "-9.0", "0.0"]),
        ("name", Type::String, [" École ", "Straße", "ΟΔΟΣ"]),
        (
            "day",
            Type::Date,
            ["2024-01-02", "1969-12-31", "2024-03-31"],
        ),
        (
            "at",
            Type::TimestampLtz(6),
            [
                "2024-01-02 13:00:00.000001",
                "1969-12-31 23:30",
                "2024-03-30 00:00",
            ],
        ),
    ];
    let arrays = columns.iter().map(|(_, of, texts)| {
        let values = texts.map(|text| {
            let literal = number(text).map_or(Literal::Bytes(text.into()), |it| it.0);
            typed(&literal, of).unwrap().to_array(of).unwrap()
        });
        let null = arrow::array::new_null_array(&of.arrow_type(), 1);
        concat(&[&values[0], &values[1], &values[2], &null]).unwrap()
    });
    let arrays = arrays.collect();
    let named = |(name, column_type, _): (&str, _, _)| NamedType {
        name: name.into(),
        column_type,
    };
    let columns = Vec::from(columns.map(named));
    let rows = RecordBatch::try_new(arrow_schema(&columns), arrays).unwrap();
    (columns, rows)
}

fn bound(sql: &str) -> Result<Expr> {
    sql.parse::<Filter>()?.bind(&table().0)
}

fn kept(condition: &Expr) -> Vec<usize> {
    let (columns, rows) = table();
    let evaluator = Evaluator::new([condition], &columns).unwrap();
    let mut run = evaluator.run(rows.clone());
    run.column(0).unwrap();
    assert_eq!(run.deferred().count_set_bits(), 0, "{condition}");
    evaluator.select(&rows).unwrap().set_indices().collect()
}

fn stored(condition: Expr) -> String {
    let split: Split = include_str!("../../tests/splits-v2.jsonl").parse().unwrap();
    let filter = Some(Arc::new(condition));
    Split { filter, ..split }.to_string()
}

fn read_back(line: &str) -> Arc<Expr> {
    line.parse::<Split>().unwrap().filter.unwrap()
}

#[test]
fn each_filter_keeps_its_rows() {
    for (sql, rows) in CASES {
        let condition = bound(sql).unwrap();
        assert_eq!(kept(&condition), *rows, "{sql}");
        assert_eq!(*read_back(&stored(condition.clone())), condition, "{sql}");
    }
}

#[test]
fn splits_of_version_4_keep_the_rows_that_they_kept_when_they_were_stored() {
    assert_eq!(GOLDEN.lines().count(), 25);
    for (line, (sql, rows)) in GOLDEN.lines().zip(CASES) {
        assert!(line.starts_with(r#"{"version":4,"#));
        assert_eq!(line.parse::<Split>().unwrap().to_string(), line);
        assert_eq!(kept(&read_back(line)), *rows, "{sql}");
    }
    let damaged = stored(bound("price + 1 > 0").unwrap()).replace("[13,2]", "[99,2]");
    assert_eq!(
        damaged.parse::<Split>().unwrap_err().kind(),
        ErrorKind::Corrupt
    );
}

#[test]
fn any_sum_or_product_of_integers_is_exact() {
    fn draw(random: &mut impl Rng, depth: u32) -> (String, [i128; 2]) {
        if depth == 0 {
            let constant = random.random_range(-9..=9);
            let leaves = [
                ("a".into(), [1, 7]),
                ("b".into(), [2, -3]),
                (constant.to_string(), [constant; 2]),
            ];
            return leaves.choose(random).unwrap().clone();
        }
        type Operator = fn(i128, i128) -> i128;
        let operators: [(_, Operator); 3] = [
            ("+", |a, b| a + b),
            ("-", |a, b| a - b),
            ("*", |a, b| a * b),
        ];
        let (symbol, compute) = *operators.choose(random).unwrap();
        let right_depth = random.random_range(0..depth);
        let (left, right) = (draw(random, depth - 1), draw(random, right_depth));
        (
            format!("({} {symbol} {})", left.0, right.0),
            [0, 1].map(|it| compute(left.1[it], right.1[it])),
        )
    }
    let random = &mut fluss_testkit::random(0);
    for depth in (1..=4).cycle().take(300) {
        let (left, right) = (draw(random, depth), draw(random, 1));
        let sql = format!("a > 0 AND {} < {}", left.0, right.0);
        let expected: Vec<_> = (0..2).filter(|it| left.1[*it] < right.1[*it]).collect();
        assert_eq!(
            kept(&read_back(&stored(bound(&sql).unwrap()))),
            expected,
            "{sql}"
        );
    }
}

#[test]
fn a_filter_that_is_not_too_deep_can_be_stored() {
    let mut refused = 0;
    for (nots, calls) in (0..60)
        .step_by(3)
        .flat_map(|it| (0..30).map(move |calls| (it, calls)))
    {
        let sql = format!(
            "{}{}price{} = 1.5",
            "NOT ".repeat(nots),
            "abs(".repeat(calls),
            ")".repeat(calls)
        );
        match bound(&sql) {
            Ok(condition) => assert_eq!(*read_back(&stored(condition.clone())), condition),
            Err(error) => {
                assert!(
                    error.to_string().contains("deeper than 50") && nots + 2 * calls > 50,
                    "{sql}"
                );
                refused += 1;
            }
        }
    }
    assert!(refused > 0);
    for endless in ["a + ", "(", "-(", "abs(", "at + INTERVAL '1' DAY + "] {
        let error = bound(&endless.repeat(20_000)).unwrap_err().to_string();
        assert!(error.contains("deeper than 50"), "{endless}: {error}");
    }
}

#[test]
fn a_wrong_call_or_pair_is_explained() {
    for (sql, advice) in [
        ("reverse(name) = 'a'", "cannot call REVERSE; it knows LOWER"),
        ("lower(a) = 'a'", "have the types INT"),
        ("a ILIKE 'a%'", "have the types INT"),
        ("left(name) = 'a'", "cannot compute `Left(name)`"),
        ("day + 1 > day", "have the types DATE, INT"),
        ("coalesce(day, 20240102) > day", "have the types DATE, INT"),
        (
            "a > name",
            "cannot compare `a`, of the type INT, with `name`",
        ),
        ("a > bb", "bb"),
        ("date(at) = 20240102", "as in DATE '2024-01-02'"),
        ("CAST(a AS STRING) = '1'", "casts to no other type"),
        ("EXTRACT(age FROM at) = 1", "a unit from YEAR to SECOND"),
    ] {
        let error = bound(sql).unwrap_err().to_string();
        assert!(error.contains(advice), "{sql}: {error}");
    }
}
