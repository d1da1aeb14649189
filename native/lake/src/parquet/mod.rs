//! Reads a Parquet file a few pages at a time, where the lake crates would hold a whole row group.
//!
//! It serves files whose rows are wanted as they are stored. The crates read all others.

mod columns;
mod footer;
#[cfg(feature = "paimon")]
mod int96;
mod page_buffer;
mod pieces;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use arrow::array::{RecordBatch, RecordBatchReader};
use arrow::datatypes::SchemaRef;
use fluss_core::Result;
use futures::StreamExt;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader,
    ParquetRecordBatchReaderBuilder,
};

pub(super) use self::columns::FieldName;
#[cfg(feature = "paimon")]
pub(super) use self::int96::check_int96_range;
use self::page_buffer::PageBuffer;
use super::conform::conform;
use super::files::Files;
use super::request::LakeRows;

/// What to read from each file of a split.
pub(super) struct Wanted<'a> {
    pub files: &'a Files,
    /// The columns and the fields in them, in the order of the lake's schema, parents first.
    pub fields: &'a [FieldName],
    /// The batches must be convertible to this schema.
    pub schema: &'a SchemaRef,
    pub batch_rows: usize,
}

pub(super) struct PagedFile {
    files: Files,
    reader: ParquetRecordBatchReader,
    pages: PageBuffer,
    batch_rows: u64,
    next_row: u64,
    rows: u64,
}

impl PagedFile {
    /// `None` if the file was written with other names, ids or types than those wanted.
    pub async fn open(wanted: &Wanted<'_>, path: &str, size: u64) -> Result<Option<Self>> {
        let metadata = read_metadata(wanted.files, path, size).await?;
        let Some(leaves) = columns::leaves(metadata.schema(), wanted.fields) else {
            return Ok(None);
        };
        let file = Self::of_leaves(
            wanted.files,
            path,
            size,
            metadata,
            leaves,
            wanted.batch_rows,
        )?;
        let conforms =
            conform(&RecordBatch::new_empty(file.reader.schema()), wanted.schema).is_ok();
        Ok(conforms.then_some(file))
    }

    fn of_leaves(
        files: &Files,
        path: &str,
        size: u64,
        metadata: ArrowReaderMetadata,
        leaves: Vec<usize>,
        batch_rows: usize,
    ) -> Result<Self> {
        let piece_bytes = page_buffer::piece_bytes(files, leaves.len());
        let layout = pieces::lay_out(metadata.metadata(), size, &leaves, piece_bytes);
        let layout = layout.map_err(|error| error.at(path))?;
        let pages = PageBuffer::new(files, path, size, layout.pieces);
        let mask = ProjectionMask::leaves(metadata.parquet_schema(), leaves);
        let reader = ParquetRecordBatchReaderBuilder::new_with_metadata(pages.contents(), metadata)
            .with_projection(mask)
            .with_row_groups(layout.row_groups)
            .with_batch_size(batch_rows)
            .build()
            .map_err(|error| files.explain(error))?;
        Ok(Self {
            files: files.clone(),
            reader,
            pages,
            batch_rows: batch_rows as u64,
            next_row: 0,
            rows: layout.rows,
        })
    }

    #[cfg(feature = "iceberg")]
    pub fn schema(&self) -> SchemaRef {
        self.reader.schema()
    }

    pub fn into_rows(self) -> LakeRows<'static> {
        let next = |mut file: Self| async move { Ok(file.next().await?.map(|it| (it, file))) };
        futures::stream::try_unfold(self, next).boxed()
    }

    /// The decoder cannot wait, so its pages are fetched before it is called.
    async fn next(&mut self) -> Result<Option<RecordBatch>> {
        let rows = self.next_row..self.rows.min(self.next_row + self.batch_rows);
        if rows.is_empty() {
            return Ok(None);
        }
        self.next_row = rows.end;
        self.pages.fill(&rows).await?;
        match self.reader.next().transpose() {
            Ok(Some(batch)) if batch.num_rows() as u64 == rows.end - rows.start => Ok(Some(batch)),
            Ok(_) => Err(self
                .files
                .damaged("the pages and the footer differ in their count of rows")),
            Err(error) => Err(self.files.explain(error)),
        }
    }
}

async fn read_metadata(files: &Files, path: &str, size: u64) -> Result<ArrowReaderMetadata> {
    let footer = Arc::new(footer::read(files, path, size).await?);
    let options = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
    ArrowReaderMetadata::try_new(footer, options).map_err(|error| files.explain(error))
}
