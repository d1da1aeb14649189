//! How batches are cut, and that rows come back as they were. The Java tests hold the bytes to those of Flink's own writer.

use arrow::array::{ArrayRef, AsArray};
use fluss_core::{ColumnType, LogPositions};
use fluss_testkit::rows::batch_of;
use fluss_testkit::values::{random_columns, random_row, value_at};
use rand::Rng;

use super::*;

/// The rows and bytes of each batch that strings of these lengths are cut into.
fn cut(lengths: &[usize], change_types: Vec<i8>) -> Vec<(usize, usize)> {
    let values = BinaryArray::from_iter_values(lengths.iter().map(|it| vec![b'x'; *it]));
    let count = lengths.len();
    let mut rest = Batch {
        rows: RecordBatch::try_from_iter([("v", Arc::new(values) as ArrayRef)]).unwrap(),
        steps: None,
        filtered_early: 0,
        log: Some(LogPositions {
            offsets: (0..count as i64).collect::<Vec<_>>().into(),
            commit_timestamps: vec![1; count].into(),
            change_types: change_types.into(),
            next_offset: count as i64,
            high_watermark: 0,
        }),
    };
    let encoder = FlinkRows::new(vec![NamedType {
        name: "v".into(),
        column_type: ColumnType::String,
    }]);
    let mut parts = Vec::new();
    loop {
        let encoded = encoder.encode(rest.clone()).unwrap();
        let (taken, had) = (encoded.rows.num_rows(), rest.rows.num_rows());
        let bytes = encoded.rows.column(0).as_binary::<i32>().value_data().len();
        assert_eq!(
            encoded.log.unwrap().next_offset as usize,
            count - had + taken
        );
        parts.push((taken, bytes));
        if taken == had {
            return parts;
        }
        rest = rest.slice(taken, had - taken);
    }
}

#[test]
fn only_a_single_large_row_outgrows_a_batch() {
    let mut lengths = vec![90; 20_000];
    lengths[7000] = 3 * BATCH_BYTES;
    let parts = cut(&lengths, vec![change::INSERT; 20_000]);
    let large: Vec<_> = parts.iter().filter(|it| it.1 > BATCH_BYTES).collect();
    assert_eq!(large, [&(1, 16 + 3 * BATCH_BYTES)]);
    assert!(parts.len() < 40, "{parts:?}");
}

#[test]
fn an_update_is_never_cut_in_half() {
    let updates = [change::UPDATE_BEFORE, change::UPDATE_AFTER].repeat(3);
    let parts = cut(&[BATCH_BYTES; 6], updates);
    assert!(parts.iter().map(|it| it.0).eq([2, 2, 2]));
}

#[test]
fn a_batch_without_rows_keeps_its_position() {
    assert_eq!(cut(&[], Vec::new()), [(0, 0)]);
}

#[test]
fn a_first_half_that_a_filter_has_left_alone_does_not_part_the_next_update() {
    let (before, after) = (change::UPDATE_BEFORE, change::UPDATE_AFTER);
    let parts = cut(&[BATCH_BYTES; 3], vec![before, before, after]);
    assert!(parts.iter().map(|it| it.0).eq([1, 2]));
}

#[test]
fn a_row_that_repeats_a_value_beyond_the_limit_is_refused_before_it_is_laid_out() {
    let value: ArrayRef = Arc::new(BinaryArray::from_iter_values([vec![0; 32 << 20]]));
    let column = NamedType {
        name: "v".into(),
        column_type: ColumnType::Bytes,
    };
    let rows = RecordBatch::try_from_iter(vec![("v", value); 10_000]).unwrap();
    let encoded = FlinkRows::new(vec![column; 10_000]).encode(Batch::of_state(rows));
    assert!(encoded.unwrap_err().to_string().contains("2 GiB"));
}

/// Drawn columns, a batch of them, and its rows as a page.
fn drawn_page(case: u64) -> (Vec<NamedType>, RecordBatch, Vec<u8>) {
    let random = &mut fluss_testkit::random(case);
    let count = random.random_range(1..6);
    let columns = random_columns(random, count, 3);
    let rows: Vec<_> = (0..20).map(|_| random_row(random, &columns)).collect();
    let batch = batch_of(&columns, &rows);
    let encoded = FlinkRows::new(columns.clone())
        .encode(Batch::of_state(batch.clone()))
        .unwrap();
    let rows = encoded.rows.column(0).as_binary::<i32>().iter().flatten();
    let page = rows
        .flat_map(|it| [&(it.len() as u32).to_le_bytes(), it].concat())
        .collect();
    (columns, batch, page)
}

#[test]
fn drawn_rows_become_the_columns_that_they_were_made_from() {
    for case in 0..300 {
        let (mut columns, batch, page) = drawn_page(case);
        let arity = columns.len();
        columns.push(NamedType {
            name: "added".into(),
            ..columns[0].clone()
        });
        let mut reader = RowReader::new(&columns, arity);
        for pages in [2, 1] {
            (0..pages).for_each(|_| reader.append(&page).unwrap());
            let read = reader.finish().unwrap();
            assert_eq!(read.num_rows(), pages * 20);
            assert_eq!(read.column(arity).null_count(), read.num_rows());
            for (got, written) in read.columns().iter().zip(batch.columns()) {
                for row in 0..read.num_rows() {
                    assert_eq!(
                        value_at(got, row),
                        value_at(written, row % 20),
                        "case {case}"
                    );
                }
            }
        }
    }
}

#[test]
fn a_damaged_page_is_an_error_or_other_rows_and_never_a_panic() {
    let mut errors = 0;
    for case in 0..2000 {
        let (columns, _, mut page) = drawn_page(case % 200);
        let random = &mut fluss_testkit::random(case);
        let at = random.random_range(0..page.len());
        page[at] = random.random();
        let mut reader = RowReader::new(&columns, columns.len());
        errors += usize::from(reader.append(&page).and_then(|()| reader.finish()).is_err());
    }
    assert!(errors > 20, "{errors}");
}
