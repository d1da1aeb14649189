use std::slice;

use arrow::array::{BinaryArray, Int64Array};
use arrow::compute::concat_batches;
use arrow::datatypes::{DataType, Field, Schema};
use fluss_core::{Budget, Error, ErrorKind};
use fluss_testkit::local_storage;
use fluss_testkit::rows::batch_of;
use fluss_testkit::values::{random_columns, random_row};
use futures::{TryFutureExt, TryStreamExt};
use parquet::arrow::{ArrowWriter, PARQUET_FIELD_ID_META_KEY};
use parquet::file::properties::{
    EnabledStatistics, WriterProperties, WriterPropertiesBuilder, WriterVersion,
};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use tempfile::NamedTempFile;

use super::*;

/// A Parquet file whose fields have ids.
struct Stored {
    file: NamedTempFile,
    rows: RecordBatch,
    /// For each column, it and the fields in it.
    fields: Vec<Vec<FieldName>>,
}

impl Stored {
    fn new(rows: RecordBatch, properties: WriterPropertiesBuilder) -> Self {
        let (mut columns, mut fields, mut next_id) = (Vec::new(), Vec::new(), 0);
        for column in rows.schema().fields() {
            let mut names = Vec::new();
            columns.push(with_ids(column, &mut next_id, &mut names));
            fields.push(names);
        }
        let file = NamedTempFile::new().unwrap();
        let schema = Arc::new(Schema::new(columns));
        let mut writer = ArrowWriter::try_new(&file, schema, Some(properties.build())).unwrap();
        writer.write(&rows).unwrap();
        writer.close().unwrap();
        Self { file, rows, fields }
    }

    fn random(random: &mut StdRng) -> Self {
        let columns = random_columns(random, 4, 2);
        let rows = (0..random.random_range(0..200)).map(|_| random_row(random, &columns));
        let rows = batch_of(&columns, &rows.collect::<Vec<_>>());
        let versions = [WriterVersion::PARQUET_1_0, WriterVersion::PARQUET_2_0];
        let properties = WriterProperties::builder()
            .set_writer_version(versions[random.random_range(0..2)])
            .set_dictionary_enabled(random.random())
            .set_statistics_enabled(EnabledStatistics::None)
            .set_offset_index_disabled(random.random_ratio(1, 4))
            .set_write_batch_size(random.random_range(1..9))
            .set_data_page_row_count_limit(random.random_range(1..30))
            .set_max_row_group_row_count(Some(random.random_range(20..200)));
        Self::new(rows, properties)
    }

    /// Ten megabytes in one row group.
    fn large(properties: WriterPropertiesBuilder) -> Self {
        let ids = Int64Array::from_iter_values(0..100_000);
        let texts =
            BinaryArray::from_iter_values(ids.values().iter().map(|it| format!("{it:0100}")));
        let columns = [("id", Arc::new(ids) as _), ("text", Arc::new(texts) as _)];
        let properties = properties
            .set_dictionary_enabled(false)
            .set_statistics_enabled(EnabledStatistics::None)
            .set_data_page_size_limit(16 << 10)
            .set_write_batch_size(100);
        Self::new(RecordBatch::try_from_iter(columns).unwrap(), properties)
    }

    async fn open(&self, wanted: &Wanted<'_>) -> Result<Option<PagedFile>> {
        let size = self.file.as_file().metadata().unwrap().len();
        PagedFile::open(wanted, self.file.path().to_str().unwrap(), size).await
    }

    /// The rows, and the most bytes that were held after any batch.
    async fn read(
        &self,
        files: &Files,
        columns: &[usize],
        batch_rows: usize,
    ) -> Result<(RecordBatch, usize)> {
        let fields: Vec<_> = columns
            .iter()
            .flat_map(|it| self.fields[*it].clone())
            .collect();
        let schema = self.rows.project(columns).unwrap().schema();
        let wanted = Wanted {
            files,
            fields: &fields,
            schema: &schema,
            batch_rows,
        };
        let opened = self.open(&wanted).and_then(async |file| {
            Ok(file
                .ok_or_else(|| Error::unsupported("left to the crate"))?
                .into_rows())
        });
        let mut rows = files.guard(opened.try_flatten_stream().boxed());
        let (mut batches, mut peak) = (Vec::new(), 0);
        while let Some(batch) = rows.try_next().await? {
            tokio::task::yield_now().await;
            peak = peak.max(files.budget().held());
            batches.push(conform(&batch, &schema)?);
        }
        Ok((concat_batches(&schema, &batches).unwrap(), peak))
    }
}

fn with_ids(field: &Field, next_id: &mut i32, names: &mut Vec<FieldName>) -> Field {
    *next_id += 1;
    let (id, name) = (*next_id, field.name().clone());
    names.push(FieldName { id, name });
    let metadata = [(PARQUET_FIELD_ID_META_KEY.into(), id.to_string())];
    let of = with_ids_inside(field.data_type(), next_id, names);
    field
        .clone()
        .with_data_type(of)
        .with_metadata(metadata.into())
}

fn with_ids_inside(of: &DataType, next_id: &mut i32, names: &mut Vec<FieldName>) -> DataType {
    match of {
        DataType::Struct(fields) => DataType::Struct(
            fields
                .iter()
                .map(|it| with_ids(it, next_id, names))
                .collect(),
        ),
        DataType::List(item) => {
            let of = with_ids_inside(item.data_type(), next_id, names);
            DataType::List(Field::clone(item).with_data_type(of).into())
        }
        other => other.clone(),
    }
}

fn files_within(budget: usize) -> Files {
    Files::new(Arc::new(local_storage()), Budget::new(budget))
}

#[tokio::test]
async fn any_columns_in_any_layout_give_the_rows_written() {
    for seed in 0..300 {
        let random = &mut StdRng::seed_from_u64(seed);
        let stored = Stored::random(random);
        let kept = random.random_range(0..4);
        let columns: Vec<_> = (0..4).filter(|it| *it == kept || random.random()).collect();
        let files = files_within(1 << random.random_range(0..20));
        let read = stored.read(&files, &columns, random.random_range(1..50));
        let (rows, _) = read.await.unwrap_or_else(|it| panic!("seed {seed}: {it}"));
        assert_eq!(rows, stored.rows.project(&columns).unwrap(), "seed {seed}");
        assert_eq!(files.budget().held(), 0, "seed {seed}");
    }
}

#[tokio::test]
async fn half_the_budget_reads_a_row_group_of_ten_times_its_size() {
    let stored = Stored::large(WriterProperties::builder());
    let (rows, peak) = stored
        .read(&files_within(1 << 20), &[0, 1], 256)
        .await
        .unwrap();
    assert_eq!(rows, stored.rows);
    assert!((1..=512 << 10).contains(&peak), "{peak}");
}

#[tokio::test]
async fn a_file_without_an_index_of_pages_takes_its_row_group() {
    let stored = Stored::large(WriterProperties::builder().set_offset_index_disabled(true));
    let (rows, peak) = stored
        .read(&files_within(1 << 20), &[0, 1], 256)
        .await
        .unwrap();
    assert_eq!(rows, stored.rows);
    assert!(peak > 10_000_000, "{peak}");
}

#[tokio::test]
async fn small_columns_share_a_request_and_large_unread_ones_are_skipped() {
    let storage = Arc::new(local_storage());
    let files = Files::new(storage.clone(), Budget::new(32 << 20));
    let large = Stored::large(WriterProperties::builder());
    large.read(&files, &[0], 4096).await.unwrap();
    assert!(storage.stats.take().remote_bytes < 1 << 20);

    let small = Stored::new(large.rows.slice(0, 100), WriterProperties::builder());
    small.read(&files, &[0, 1], 4096).await.unwrap();
    assert_eq!(storage.stats.take().remote_requests, 2);
}

#[tokio::test]
async fn another_name_id_order_or_type_is_left_to_the_crate() {
    let stored = Stored::large(WriterProperties::builder());
    let (files, schema) = (files_within(1 << 20), stored.rows.schema());
    let opens = async |fields: &[(i32, &str)], schema: &SchemaRef| {
        let fields: Vec<_> = (fields.iter())
            .map(|&(id, name)| FieldName {
                id,
                name: name.into(),
            })
            .collect();
        let wanted = Wanted {
            files: &files,
            fields: &fields,
            schema,
            batch_rows: 16,
        };
        stored.open(&wanted).await.unwrap().is_some()
    };
    assert!(opens(&[(1, "id"), (2, "text")], &schema).await);
    assert!(!opens(&[(1, "id"), (2, "renamed")], &schema).await);
    assert!(!opens(&[(1, "id"), (3, "text")], &schema).await);
    assert!(!opens(&[(2, "text"), (1, "id")], &schema).await);
    assert!(!opens(&[(1, "id"), (2, "text"), (3, "added")], &schema).await);
    let widened = Arc::new(Schema::new([Arc::new(Field::new(
        "id",
        DataType::Float64,
        true,
    ))]));
    assert!(!opens(&[(1, "id")], &widened).await);
}

#[test]
fn a_row_is_read_without_its_unwanted_fields() {
    let leaf = |name| Field::new(name, DataType::Int32, true);
    let row = Field::new_struct("row", vec![leaf("a"), leaf("b"), leaf("c")], true);
    let mut names = Vec::new();
    let file = Schema::new(vec![with_ids(&row, &mut 0, &mut names)]);
    let only_b = [names[0].clone(), names[2].clone()];
    assert_eq!(columns::leaves(&file, &only_b), Some(vec![1]));
    assert_eq!(columns::leaves(&file, slice::from_ref(&names[0])), None);
}

#[tokio::test]
async fn damage_is_an_error_that_names_the_file() {
    let mut noticed = 0;
    for seed in 0..600 {
        let random = &mut StdRng::seed_from_u64(seed);
        let stored = Stored::random(random);
        let mut bytes = std::fs::read(&stored.file).unwrap();
        // Most of it hits the footer and the index of pages.
        let from_the_end = random.random_range(0..bytes.len()) >> random.random_range(0..8);
        *bytes.iter_mut().nth_back(from_the_end).unwrap() ^= 1 << random.random_range(0..8);
        std::fs::write(&stored.file, bytes).unwrap();
        let files = files_within(4096);
        match stored.read(&files, &[0, 1, 2, 3], 16).await {
            Err(error) if error.kind() != ErrorKind::Unsupported => {
                let path = stored.file.path().to_str().unwrap();
                assert_eq!(error.kind(), ErrorKind::Corrupt, "seed {seed}: {error}");
                assert!(error.to_string().contains(path), "seed {seed}: {error}");
                noticed += 1;
            }
            // Parquet's values and names have no checksum.
            _ => {}
        }
    }
    assert!(noticed > 100, "{noticed}");
}

#[tokio::test]
async fn a_panic_names_the_file_and_is_not_taken_for_damage() {
    let (file, files) = (NamedTempFile::new().unwrap(), files_within(4096));
    let path = file.path().to_str().unwrap();
    files.size(path).await.unwrap();
    let panicking = futures::stream::poll_fn(|_| panic!("on purpose")).boxed();
    let error = files.guard(panicking).try_next().await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    let expected = format!("after reading from {path}: the native reader panicked: on purpose");
    assert_eq!(error.to_string(), expected);
}
