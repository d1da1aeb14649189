//! Recognizes the data files that need nothing of the paimon crate, and reads them page by page.

use std::sync::Arc;

use fluss_core::{ErrorKind, Result, ResultExt};
use futures::{FutureExt, StreamExt, TryFutureExt};
use paimon::spec::{DataField, DataFileMeta, DataType, MergeEngine};
use paimon::{DataSplit, Table};

use crate::parquet::{FieldName, PagedFile, Wanted};
use crate::request::{LakeRows, Request};

#[derive(Clone)]
pub(super) struct Plain<'a> {
    request: &'a Request<'a>,
    fields: Arc<[FieldName]>,
    batch_rows: usize,
    has_primary_key: bool,
    has_deletion_vectors: bool,
}

impl<'a> Plain<'a> {
    /// `None` if this table may put a row together from several.
    pub fn new(
        request: &'a Request<'a>,
        table: &Table,
        columns: &[DataField],
        batch_rows: usize,
    ) -> Option<Self> {
        let options = table.schema().core_options();
        let keeps_whole_rows = matches!(
            options.merge_engine(),
            Ok(MergeEngine::Deduplicate | MergeEngine::FirstRow)
        );
        let mut fields = Vec::new();
        columns.iter().for_each(|it| list_field(it, &mut fields));
        (keeps_whole_rows && !options.data_evolution_enabled()).then(|| Self {
            request,
            fields: fields.into(),
            batch_rows,
            has_primary_key: !table.schema().primary_keys().is_empty(),
            has_deletion_vectors: options.deletion_vectors_enabled(),
        })
    }

    /// Whether the split's rows are those of its files, one after another.
    pub fn needs_no_merge(&self, split: &DataSplit) -> bool {
        let is_final = |file: &DataFileMeta| {
            file.delete_row_count == Some(0) && (file.level > 0 || !self.has_deletion_vectors)
        };
        let is_merged = split.raw_convertible() && split.data_files().iter().all(is_final);
        split.row_ranges().is_none() && (is_merged || !self.has_primary_key)
    }

    /// Reads a split of one file, or gives `otherwise` if the file needs the crate.
    pub fn read(self, split: DataSplit, otherwise: LakeRows<'a>) -> LakeRows<'a> {
        async move { self.open(&split).await }
            .map(|paged| Ok(paged?.map_or(otherwise, |it| it.into_rows())))
            .try_flatten_stream()
            .boxed()
    }

    async fn open(&self, split: &DataSplit) -> Result<Option<PagedFile>> {
        let ([file], None) = (
            split.data_files(),
            split.deletion_file_for_data_file_index(0),
        ) else {
            return Ok(None);
        };
        if !file.file_name.ends_with(".parquet") {
            return Ok(None);
        }
        let wanted = Wanted {
            files: &self.request.files,
            fields: &self.fields,
            schema: &self.request.schema,
            batch_rows: self.batch_rows,
        };
        PagedFile::open(&wanted, &split.data_file_path(file), file.file_size as u64).await
    }
}

/// A split for each file of one that needs no merge.
pub(super) fn file_by_file(split: &DataSplit) -> Result<Vec<DataSplit>> {
    let files = split.data_files().iter().enumerate();
    let splits = files.map(|(number, file)| {
        let deletions = split.deletion_file_for_data_file_index(number);
        DataSplit::builder()
            .with_snapshot(split.snapshot_id())
            .with_partition(split.partition().clone())
            .with_bucket(split.bucket())
            .with_bucket_path(split.bucket_path().into())
            .with_total_buckets(split.total_buckets())
            .with_data_files(vec![file.clone()])
            .with_data_deletion_files(vec![deletions.cloned()])
            .with_streaming(split.is_streaming())
            .with_raw_convertible(split.raw_convertible())
            .build()
            .or_kind(ErrorKind::Unsupported)
    });
    splits.collect()
}

fn list_field(field: &DataField, list: &mut Vec<FieldName>) {
    list.push(FieldName {
        id: field.id(),
        name: field.name().into(),
    });
    list_fields_in(field.data_type(), list);
}

fn list_fields_in(of: &DataType, list: &mut Vec<FieldName>) {
    match of {
        DataType::Row(row) => row.fields().iter().for_each(|it| list_field(it, list)),
        DataType::Array(array) => list_fields_in(array.element_type(), list),
        DataType::Map(map) => {
            list_fields_in(map.key_type(), list);
            list_fields_in(map.value_type(), list);
        }
        _ => {}
    }
}
