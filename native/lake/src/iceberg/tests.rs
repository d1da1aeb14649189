//! Layouts that Iceberg allows and that Fluss's tiering seldom or never writes.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use arrow::array::{ArrayRef, Float32Array, Int32Array, Int64Array, RecordBatch, StringArray};
use arrow::datatypes::{Field, Schema};
use fluss_core::{Budget, ColumnType, ErrorKind, NamedType, Result};
use fluss_testkit::table_with;
use fluss_testkit::values::{Value, value_at};
use futures::TryStreamExt;
use parquet::arrow::PARQUET_FIELD_ID_META_KEY;
use parquet::file::properties::WriterProperties;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use serde_json::json;
use tempfile::TempDir;

use crate::parquet::tests::{Stored, named};
use crate::{
    IcebergDeletes, IcebergFile, Lake, LakeMetadata, LakeParts, Order, Request, Selection,
    StoredFile,
};

/// In row groups of ten rows.
fn write(columns: Vec<(i32, &str, ArrayRef)>) -> Stored {
    let fields = columns.iter().map(|(id, name, values)| {
        let metadata = [(PARQUET_FIELD_ID_META_KEY.into(), id.to_string())];
        Field::new(*name, values.data_type().clone(), true).with_metadata(metadata.into())
    });
    let schema = Arc::new(Schema::new(fields.collect::<Vec<_>>()));
    let rows = RecordBatch::try_new(schema, columns.into_iter().map(|it| it.2).collect());
    let properties = WriterProperties::builder().set_max_row_group_row_count(Some(10));
    Stored::new(Vec::new(), rows.unwrap(), properties)
}

fn of_ids(ids: impl IntoIterator<Item = i64>) -> Stored {
    write(vec![(1, "id", Arc::new(Int64Array::from_iter_values(ids)))])
}

fn stored(file: &Stored) -> StoredFile {
    let file = file.data_file();
    StoredFile {
        path: file.path,
        format: "PARQUET".into(),
        size: file.size,
        rows: file.rows,
    }
}

fn whole(file: &Stored, deletes: Vec<IcebergDeletes>) -> IcebergFile {
    IcebergFile {
        file: stored(file),
        start: 0,
        length: file.data_file().size,
        partition: None,
        deletes,
    }
}

fn deletes(file: &Stored, equality_ids: &[i32]) -> IcebergDeletes {
    IcebergDeletes {
        file: stored(file),
        equality_ids: equality_ids.into(),
        vector: None,
    }
}

async fn read(
    fields: serde_json::Value,
    columns: &[NamedType],
    files: Vec<IcebergFile>,
    memory: usize,
) -> Result<Vec<Vec<Value>>> {
    let (budget, spills, table) = (
        Budget::new(memory),
        TempDir::new().unwrap(),
        table_with(&[]),
    );
    let lake = Lake::new(
        &BTreeMap::new(),
        &Default::default(),
        Duration::from_secs(60),
        budget.clone(),
        Arc::default(),
        None,
    );
    let schema = json!({"type": "struct", "schema-id": 0, "fields": fields}).to_string();
    let (parts, metadata) = (
        LakeParts::Iceberg { schema, files },
        LakeMetadata::default(),
    );
    let selection = Selection {
        columns,
        width: columns.len(),
        tests: Vec::new(),
        order: Order::Stock,
    };
    let request = Request::new(&lake, &table, selection, spills.path());
    let batches: Vec<_> = request.open(&parts, &metadata).await?.try_collect().await?;
    assert_eq!(budget.held(), 0);
    let row =
        |batch: &RecordBatch, row| batch.columns().iter().map(|it| value_at(it, row)).collect();
    Ok(batches
        .iter()
        .flat_map(|it| (0..it.num_rows()).map(|at| row(it, at)))
        .collect())
}

async fn read_ids(files: Vec<IcebergFile>, memory: usize) -> Vec<i64> {
    let fields = json!([{"id": 1, "name": "id", "type": "long", "required": true}]);
    let rows = read(fields, &[named("id", ColumnType::BigInt)], files, memory)
        .await
        .unwrap();
    let id = |row: Vec<Value>| match row[..] {
        [Value::Number(id)] => id as i64,
        _ => panic!("{row:?}"),
    };
    rows.into_iter().map(id).collect()
}

#[tokio::test]
async fn ranges_of_a_file_share_out_its_rows_and_its_deletes() {
    let data = of_ids(0..100);
    let path = data.data_file().path;
    let by_position = write(vec![
        (
            2_147_483_546,
            "file_path",
            Arc::new(StringArray::from(vec!["/another", &path, &path])),
        ),
        (
            2_147_483_545,
            "pos",
            Arc::new(Int64Array::from(vec![1, 5, 95])),
        ),
    ]);
    let by_key = of_ids([7, 77]);
    let all = whole(
        &data,
        vec![deletes(&by_position, &[]), deletes(&by_key, &[1])],
    );
    for length in [1, 77, 500] {
        let ranges = (0..all.length)
            .step_by(length as usize)
            .map(|start| IcebergFile {
                start,
                length,
                ..all.clone()
            });
        let ids = read_ids(ranges.collect(), 1 << 20).await;
        assert!(
            ids.into_iter()
                .eq((0..100).filter(|it| ![5, 7, 77, 95].contains(it))),
            "{length}"
        );
    }
}

#[tokio::test]
async fn equality_deletes_hit_only_the_files_that_they_apply_to_in_memory_and_on_disk() {
    for (seed, memory) in (0..12).zip([1 << 24, 20_000, 2000].into_iter().cycle()) {
        let random = &mut StdRng::seed_from_u64(seed);
        let mut lists = |count| -> Vec<Vec<i64>> {
            (0..count)
                .map(|_| (0..100).map(|_| random.random_range(-200..200)).collect())
                .collect()
        };
        let (rows, deleted) = (lists(4), lists(3));
        let write_all = |lists: &[Vec<i64>]| lists.iter().cloned().map(of_ids).collect::<Vec<_>>();
        let (data, delete_files) = (write_all(&rows), write_all(&deleted));
        let (mut files, mut expected) = (Vec::new(), Vec::<i64>::new());
        for (data, rows) in data.iter().zip(&rows) {
            let applying: Vec<_> = (0..3).filter(|_| random.random()).collect();
            files.push(whole(
                data,
                applying
                    .iter()
                    .map(|it| deletes(&delete_files[*it], &[1]))
                    .collect(),
            ));
            expected.extend(
                rows.iter()
                    .filter(|id| !applying.iter().any(|it| deleted[*it].contains(id))),
            );
        }
        assert_eq!(read_ids(files, memory).await, expected, "seed {seed}");
    }
}

#[tokio::test]
async fn columns_are_found_by_id_whatever_their_name_place_or_width_was() {
    let data = write(vec![
        (2, "was_f", Arc::new(Float32Array::from(vec![1.5]))),
        (3, "added", Arc::new(Int32Array::from(vec![9]))),
        (1, "id", Arc::new(Int32Array::from(vec![-7]))),
    ]);
    let mut fields = json!([
        {"id": 1, "name": "id", "type": "long", "required": true},
        {"id": 2, "name": "f", "type": "double", "required": false},
        {"id": 4, "name": "added", "type": "int", "required": false},
    ]);
    let columns = [
        named("id", ColumnType::BigInt),
        named("f", ColumnType::Double),
        named("added", ColumnType::Int),
    ];
    let files = vec![whole(&data, Vec::new())];

    let rows = read(fields.clone(), &columns, files.clone(), 1 << 20)
        .await
        .unwrap();
    assert_eq!(
        rows,
        [[
            Value::Number(-7),
            Value::Number(1.5f64.to_bits().into()),
            Value::Null
        ]]
    );

    fields[2]["initial-default"] = json!(5);
    let error = read(fields, &columns, files, 1 << 20).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    assert!(error.to_string().contains("column `added`"), "{error}");
}
