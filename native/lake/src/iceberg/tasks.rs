//! Has the iceberg crate read one file at a time, which keeps the order of rows.

use std::sync::Arc;

use fluss_core::{Error, ErrorKind, Result, ResultExt};
use futures::{StreamExt, TryStreamExt};
use iceberg::Runtime;
use iceberg::arrow::{ArrowReader, ArrowReaderBuilder};
use iceberg::expr::BoundPredicate;
use iceberg::scan::{FileScanTask, FileScanTaskDeleteFile};
use iceberg::spec::{
    DataContentType, DataFileFormat, Literal, PartitionSpec, Schema, Struct, Type,
};

use super::file_io::file_io;
use crate::files::Files;
use crate::parts::{IcebergDeletes, IcebergFile, StoredFile};
use crate::request::LakeRows;

pub(super) fn admit(data: &IcebergFile) -> Result<()> {
    let deletes = data
        .deletes
        .iter()
        .filter(|it| it.vector.is_none())
        .map(|it| &it.file);
    match deletes
        .chain([&data.file])
        .find(|it| !it.format.eq_ignore_ascii_case("parquet"))
    {
        Some(StoredFile { format, .. }) => Err(Error::unsupported(format!(
            "Iceberg's file format `{format}` is not read natively"
        ))),
        None => Ok(()),
    }
}

pub(super) struct Tasks {
    pub schema: Arc<Schema>,
    pub files: Files,
    pub batch_rows: usize,
    /// Its clones share the position deletes that any of them has loaded.
    reader: ArrowReader,
}

impl Tasks {
    pub fn new(files: &Files, schema: Arc<Schema>, batch_rows: usize) -> Self {
        let builder = ArrowReaderBuilder::new(file_io(files), Runtime::current());
        let builder = builder
            .with_data_file_concurrency_limit(1)
            .with_batch_size(batch_rows);
        Self {
            schema,
            files: files.clone(),
            batch_rows,
            reader: builder.build(),
        }
    }

    /// Applies position deletes and deletion vectors, and leaves equality deletes to the caller.
    pub fn read_data(
        &self,
        data: &IcebergFile,
        field_ids: Vec<i32>,
        condition: Option<BoundPredicate>,
    ) -> Result<LakeRows<'static>> {
        let by_position = data.deletes.iter().filter(|it| it.equality_ids.is_empty());
        let partition = data
            .partition
            .as_ref()
            .map(|it| self.partition(&it.spec, &it.values));
        let (spec, values) = partition.transpose()?.unzip();
        let task = FileScanTask::builder()
            .with_data_file_path(data.file.path.clone())
            .with_data_file_format(DataFileFormat::Parquet)
            .with_file_size_in_bytes(data.file.size)
            .with_start(data.start)
            .with_length(data.length)
            .with_schema(self.schema.clone())
            .with_project_field_ids(field_ids)
            .with_predicate(condition)
            .with_deletes(by_position.map(|it| position_deletes(it, data)).collect())
            .with_partition_spec(spec)
            .with_partition(values)
            .with_case_sensitive(true)
            .build();
        let tasks = futures::stream::iter([Ok(task.or_kind(ErrorKind::Unsupported)?)]).boxed();
        let rows = self
            .reader
            .clone()
            .read(tasks)
            .or_kind(ErrorKind::Unsupported)?
            .stream();
        let files = self.files.clone();
        Ok(rows.map_err(move |error| files.explain(error)).boxed())
    }

    /// The rows that an equality delete file lists.
    pub fn read_deleted(&self, deletes: &IcebergDeletes) -> Result<LakeRows<'static>> {
        let whole = IcebergFile {
            file: deletes.file.clone(),
            start: 0,
            length: deletes.file.size,
            partition: None,
            deletes: Vec::new(),
        };
        self.read_data(&whole, deletes.equality_ids.clone(), None)
    }

    /// A file need not store the columns that its partition gives.
    fn partition(&self, spec: &str, values: &str) -> Result<(Arc<PartitionSpec>, Struct)> {
        let spec: PartitionSpec = serde_json::from_str(spec).or_kind(ErrorKind::Unsupported)?;
        let of = Type::Struct(
            spec.partition_type(&self.schema)
                .or_kind(ErrorKind::Unsupported)?,
        );
        let values = serde_json::from_str(values).or_kind(ErrorKind::Unsupported)?;
        match Literal::try_from_json(values, &of).or_kind(ErrorKind::Unsupported)? {
            Some(Literal::Struct(values)) => Ok((Arc::new(spec), values)),
            _ => Err(Error::unsupported("a file's partition is not understood")),
        }
    }
}

fn position_deletes(deletes: &IcebergDeletes, of: &IcebergFile) -> FileScanTaskDeleteFile {
    let vector = deletes.vector.as_ref();
    FileScanTaskDeleteFile::builder()
        .with_file_path(deletes.file.path.clone())
        .with_file_size_in_bytes(deletes.file.size)
        .with_file_type(DataContentType::PositionDeletes)
        .with_file_format(vector.map_or(DataFileFormat::Parquet, |_| DataFileFormat::Puffin))
        .with_partition_spec_id(0)
        .with_record_count(Some(deletes.file.rows))
        .with_referenced_data_file(vector.map(|_| of.file.path.clone()))
        .with_content_offset(vector.map(|it| it.start))
        .with_content_size_in_bytes(vector.map(|it| it.end - it.start))
        .build()
}
