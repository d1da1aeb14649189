use std::ops::Range;

use arrow::ipc::CompressionType;
use fluss_core::{Batch, ColumnType, ErrorKind, NamedType, Result, arrow_schema};
use fluss_expr::{Comparison, Exactness, Expr, Filter, Literal, ScanPlan};
use fluss_formats::Layout;
use fluss_formats::log::{Compression, Decoder, LogFormat, PayloadEncoder, Probe, Records};
use fluss_testkit::log::{TestBatch, arrow_payload, make_storable};
use fluss_testkit::rows::batch_of;
use fluss_testkit::values::{Value, random_columns, random_row, value_at};
use rand::Rng;
use rand::rngs::StdRng;
use rand::seq::{IndexedRandom, SliceRandom};

const CODECS: [Option<CompressionType>; 3] = [
    None,
    Some(CompressionType::ZSTD),
    Some(CompressionType::LZ4_FRAME),
];

/// A row's offset, commit timestamp, change type and values.
type LoggedRow = (i64, i64, i8, Vec<Value>);

struct RandomLog {
    columns: Vec<NamedType>,
    bytes: Vec<u8>,
    rows: Vec<LoggedRow>,
    end: i64,
}

fn random_log(random: &mut StdRng) -> RandomLog {
    let count = random.random_range(1..6);
    let columns = random_columns(random, count, 2);
    let (mut bytes, mut logged, mut end) = (Vec::new(), Vec::new(), 0);
    for commit_timestamp in 1..random.random_range(2..6) {
        let count = *[0, 1, 7, 40].choose(random).unwrap();
        let mut rows: Vec<_> = (0..count).map(|_| random_row(random, &columns)).collect();
        for (value, column) in rows.iter_mut().flat_map(|it| it.iter_mut().zip(&columns)) {
            make_storable(&column.column_type, value);
        }
        let changes = if random.random() { count } else { 0 };
        let mut batch = TestBatch {
            version: random.random_range(0..=2),
            base_offset: end,
            commit_timestamp,
            rows: count,
            change_types: (0..changes).map(|_| random.random_range(1..=4)).collect(),
            payload: Vec::new(),
        };
        if count > 0 {
            batch.payload = arrow_payload(&columns, &rows, *CODECS.choose(random).unwrap());
        }
        for (index, row) in rows.into_iter().enumerate() {
            let change = batch.change_types.get(index).map_or(0, |it| *it as i8);
            logged.push((end + index as i64, commit_timestamp, change, row));
        }
        bytes.extend(batch.bytes());
        end += count.max(1) as i64;
    }
    RandomLog {
        columns,
        bytes,
        rows: logged,
        end,
    }
}

fn decode(
    columns: &[NamedType],
    selected: &[usize],
    bytes: &[u8],
    offsets: Range<i64>,
    check_crc: bool,
) -> Result<Vec<LoggedRow>> {
    let read: Vec<_> = selected.iter().map(|it| columns[*it].clone()).collect();
    let layout = Layout::of(columns, &read);
    let decoder = Decoder {
        format: LogFormat::Arrow,
        schema: arrow_schema(&read),
        check_crc,
        probe: None,
    };
    let mut records = Records {
        bytes: bytes.to_vec().into(),
        high_watermark: offsets.end,
        offsets,
        projection: None,
        origin: None,
    };
    let mut rows = Vec::new();
    while !records.is_consumed() {
        rows.extend(logged_rows(&decoder.decode(&mut records, Some(&layout))?));
    }
    Ok(rows)
}

fn logged_rows(batch: &Batch) -> Vec<LoggedRow> {
    let log = batch.log.as_ref().unwrap();
    let logged = |row| {
        let values = batch.rows.columns().iter().map(|it| value_at(it, row));
        (
            log.offsets.value(row),
            log.commit_timestamps.value(row),
            log.change_types.value(row),
            values.collect(),
        )
    };
    (0..batch.rows.num_rows()).map(logged).collect()
}

fn decode_ids(bytes: &[u8]) -> Result<Vec<LoggedRow>> {
    let column = NamedType {
        name: "id".into(),
        column_type: ColumnType::BigInt,
    };
    decode(&[column], &[0], bytes, 0..i64::MAX, true)
}

#[test]
fn any_columns_and_offsets_of_any_log_give_the_rows_written() {
    for seed in 0..300 {
        let mut random = fluss_testkit::random(seed);
        let log = random_log(&mut random);
        let mut selected: Vec<_> = (0..log.columns.len()).collect();
        selected.shuffle(&mut random);
        selected.truncate(random.random_range(0..=selected.len()));
        let start = random.random_range(0..log.end);
        let wanted = start..random.random_range(start..=log.end);

        let decoded = decode(&log.columns, &selected, &log.bytes, wanted.clone(), true);

        let mut expected = log.rows;
        expected.retain(|row| wanted.contains(&row.0));
        for (.., values) in &mut expected {
            *values = selected.iter().map(|it| values[*it].clone()).collect();
        }
        assert_eq!(decoded.unwrap(), expected, "seed {seed}");
    }
}

#[test]
fn without_a_checksum_damage_gives_valid_batches_or_a_typed_error() {
    let mut errors = 0;
    for seed in 0..300 {
        let mut random = fluss_testkit::random(seed);
        let log = random_log(&mut random);
        let all: Vec<_> = (0..log.columns.len()).collect();
        for _ in 0..60 {
            let mut bytes = log.bytes.clone();
            for _ in 0..random.random_range(1..4) {
                let at = random.random_range(0..bytes.len());
                bytes[at] = *[0, 0x7f, 0xff, random.random()]
                    .choose(&mut random)
                    .unwrap();
            }
            if let Err(error) = decode(&log.columns, &all, &bytes, 0..log.end, false) {
                let typed = matches!(error.kind(), ErrorKind::Corrupt | ErrorKind::Unsupported);
                assert!(typed, "seed {seed}: {error}");
                errors += 1;
            }
        }
    }
    assert!(errors > 1000, "only {errors} damaged logs were noticed");
}

#[test]
fn a_log_cut_anywhere_gives_only_its_whole_batches() {
    let (first, second) = (TestBatch::of_offsets(0..3), TestBatch::of_offsets(3..5));
    let bytes = [first.bytes(), second.bytes()].concat();
    for length in 0..bytes.len() {
        let whole = if length < first.bytes().len() { 0 } else { 3 };
        assert_eq!(decode_ids(&bytes[..length]).unwrap().len(), whole);
    }
}

#[test]
fn every_changed_byte_under_the_checksum_is_noticed() {
    const CHECKSUM_POSITION: usize = 21;
    let bytes = TestBatch::of_offsets(0..3).bytes();
    for at in CHECKSUM_POSITION..bytes.len() {
        let mut damaged = bytes.clone();
        damaged[at] ^= 1;
        assert_eq!(decode_ids(&damaged).unwrap_err().kind(), ErrorKind::Corrupt);
    }
}

#[test]
fn an_unknown_format_version_is_named() {
    let batch = TestBatch {
        version: 9,
        ..TestBatch::of_offsets(0..1)
    };
    let error = decode_ids(&batch.bytes()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    assert!(error.to_string().contains("version 9"), "{error}");
}

#[test]
fn a_row_count_that_the_payload_cannot_hold_is_refused() {
    let batch = TestBatch {
        rows: 1 << 24,
        ..TestBatch::of_offsets(0..1)
    };
    let error = decode_ids(&batch.bytes()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Corrupt);
}

#[test]
fn what_is_over_a_limit_is_refused_by_its_claim_alone() {
    let many_rows = TestBatch {
        rows: (1 << 24) + 1,
        ..TestBatch::of_offsets(0..1)
    };
    let column = NamedType {
        name: "id".into(),
        column_type: ColumnType::BigInt,
    };
    let mut payload = arrow_payload(
        &[column],
        &vec![vec![Value::Number(0)]; 1000],
        Some(CompressionType::ZSTD),
    );
    let length_and_magic = [&8000u64.to_le_bytes()[..], &[0x28, 0xb5]].concat();
    let at = memchr::memmem::find(&payload, &length_and_magic).unwrap();
    payload[at..at + 8].copy_from_slice(&(2u64 << 30).to_le_bytes());
    let many_bytes = TestBatch {
        rows: 1000,
        payload,
        ..TestBatch::default()
    };

    for (batch, limit) in [
        (many_rows, "limit of 16777216"),
        (many_bytes, "limit of 1073741824"),
    ] {
        let error = decode_ids(&batch.bytes()).unwrap_err();
        assert!(error.to_string().contains(limit), "{error}");
    }
}

#[test]
fn a_batch_in_which_no_row_passes_keeps_only_the_fields_that_decide() {
    let named = |name: &str, column_type| NamedType {
        name: name.into(),
        column_type,
    };
    let inner = vec![
        named("text", ColumnType::String),
        named("n", ColumnType::Int),
        named("time", ColumnType::Timestamp(3)),
    ];
    let columns = vec![
        named("other", ColumnType::String),
        named("row", ColumnType::Row(inner)),
    ];
    let field = |name: &str| Expr::Field {
        path: vec!["row".into(), name.into()],
    };
    let plan = ScanPlan {
        filter: Some(Filter {
            condition: field("n").compare(Comparison::Equal, Literal::Integer(250)),
            exactness: Exactness::Positioned,
        }),
        event_time: Some(field("time")),
        ..ScanPlan::of_columns(columns.clone())
    };
    let row = |n: i128, text: Value| {
        vec![
            text.clone(),
            Value::Struct(vec![text, Value::Number(n), Value::Number(n)]),
        ]
    };
    let whole = |n| row(n, Value::Bytes("text".into()));
    let mut bytes = Vec::new();
    for first in (0..600).step_by(100) {
        let rows: Vec<_> = (first..first + 100).map(whole).collect();
        let batch = TestBatch {
            payload: arrow_payload(&columns, &rows, Some(CompressionType::ZSTD)),
            ..TestBatch::of_offsets(first as i64..first as i64 + 100)
        };
        bytes.extend(batch.bytes());
    }
    let decoder = Decoder {
        format: LogFormat::Arrow,
        schema: arrow_schema(&columns),
        check_crc: true,
        probe: plan.early_filter().map(Probe::new),
    };
    let mut records = Records {
        bytes: bytes.into(),
        high_watermark: 600,
        offsets: 0..600,
        projection: None,
        origin: None,
    };

    let batch = decoder
        .decode(&mut records, Some(&Layout::of(&columns, &columns)))
        .unwrap();

    // The batch after one with a row that passes is not tested.
    let expected = (0..600).map(|n| {
        if (200..400).contains(&n) {
            whole(n)
        } else {
            row(n, Value::Null)
        }
    });
    assert!(logged_rows(&batch).into_iter().map(|it| it.3).eq(expected));
}

#[test]
fn an_encoded_payload_holds_the_rows_that_it_was_given() {
    for case in 0..300 {
        let random = &mut fluss_testkit::random(case);
        let columns = random_columns(random, 4, 2);
        let compression = [
            Compression::None,
            Compression::Lz4Frame,
            Compression::Zstd(3),
        ][case as usize % 3];
        let mut encoder = PayloadEncoder::new(columns.clone(), compression).unwrap();
        for count in [70, 1] {
            let mut rows: Vec<_> = (0..count).map(|_| random_row(random, &columns)).collect();
            for (value, column) in rows.iter_mut().flat_map(|it| it.iter_mut().zip(&columns)) {
                make_storable(&column.column_type, value);
            }
            let mut batch = TestBatch::of_offsets(0..count);
            encoder
                .encode(&batch_of(&columns, &rows), &mut batch.payload)
                .unwrap();

            let decoded = decode(&columns, &[0, 1, 2, 3], &batch.bytes(), 0..count, true).unwrap();

            assert_eq!(
                decoded.into_iter().map(|it| it.3).collect::<Vec<_>>(),
                rows,
                "case {case}"
            );
        }
    }
}
