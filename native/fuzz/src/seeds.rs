//! The valid inputs that fuzzing starts from. With `FUZZ_SEEDS` set, they are kept in that folder.

use std::path::Path;

use arrow::ipc::CompressionType;
use base64::prelude::{BASE64_STANDARD, Engine};
use fluss_formats::log::LogFormat;
use fluss_testkit::log::{TestBatch, arrow_payload, make_storable};
use fluss_testkit::rows::write_row;
use fluss_testkit::sst::Writer;
use fluss_testkit::values::random_row;
use rand::SeedableRng;
use rand::rngs::StdRng;
use serde_json::Value;

use super::{LOG_FORMATS, SCALARS, columns_of};

fn keep(target: &str, input: &[u8]) {
    if let Some(seeds) = std::env::var_os("FUZZ_SEEDS") {
        let folder = Path::new(&seeds).join(target);
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::write(
            folder.join(format!("{:08x}", crc_fast::crc32_iscsi(input))),
            input,
        )
        .unwrap();
    }
}

#[test]
fn logs_of_each_format_and_type() {
    const ROWS: usize = 4;
    let mut random = StdRng::seed_from_u64(0);
    let mut codecs = [
        None,
        Some(CompressionType::ZSTD),
        Some(CompressionType::LZ4_FRAME),
    ]
    .into_iter()
    .cycle();
    for (format_number, format) in (0..).zip(LOG_FORMATS) {
        for (scalar_number, scalar) in (0..).zip(&SCALARS) {
            let columns = columns_of(scalar);
            let mut rows: Vec<_> = (0..ROWS)
                .map(|_| random_row(&mut random, &columns))
                .collect();
            let payload = match format {
                LogFormat::Arrow => {
                    for (value, column) in
                        rows.iter_mut().flat_map(|it| it.iter_mut().zip(&columns))
                    {
                        make_storable(&column.column_type, value);
                    }
                    arrow_payload(&columns, &rows, codecs.next().unwrap())
                }
                LogFormat::Rows(format) => (rows
                    .iter()
                    .map(|row| write_row(format, &columns, row)))
                .flat_map(|row| [&(row.len() as u32 + 1).to_le_bytes()[..], &[0], &row].concat())
                .collect(),
            };
            let batch = TestBatch {
                version: scalar_number % 3,
                rows: ROWS,
                payload,
                ..TestBatch::default()
            };
            let input = [vec![format_number, scalar_number, 0b111], batch.bytes()].concat();

            let decoded = super::log(&input).unwrap();
            assert_eq!(decoded, ROWS - 1, "all from offset 1");
            keep("log", &input);
        }
    }
}

#[test]
fn sst_files() {
    for file in (0..8).flat_map(|seed| Writer::new(seed).snapshot().0) {
        assert!(super::sst(&file).unwrap() > 0);
        keep("sst", &file);
    }
}

#[test]
fn the_parts_of_stored_splits() {
    let mut inputs = vec![
        br#"{"type":"ARRAY","element_type":{"type":"DECIMAL","precision":5,"scale":2}}"#.to_vec(),
    ];
    for line in include_str!("../../kernel/tests/splits-v1.jsonl").lines() {
        let stored = &serde_json::from_str::<Value>(line).unwrap()["split"];
        let paimon = stored["part"]["parts"]["paimon"]
            .as_array()
            .into_iter()
            .flatten();
        inputs.extend(paimon.map(|it| BASE64_STANDARD.decode(it.as_str().unwrap()).unwrap()));
        inputs.push(line.into());
    }
    let descriptors = [
        include_str!("../../tests/golden/splits.jsonl"),
        include_str!("../../tests/golden/readers-0.9.1.jsonl"),
    ];
    inputs.extend(descriptors.iter().flat_map(|it| it.lines()).map(Into::into));
    inputs.push(b"a.b = -1.5 OR NOT (c IN ('x', 'y') AND d LIKE 'z%')".into());
    for input in inputs {
        assert!(super::split(&input), "{}", input.escape_ascii());
        keep("split", &input);
    }
}
