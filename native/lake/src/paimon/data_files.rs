//! Reads Paimon's data files one after another, less the rows that their deletion vectors remove.

use std::sync::Arc;

use arrow::buffer::BooleanBuffer;
use async_stream::try_stream;
use fluss_core::{Error, Result};
use futures::TryStreamExt;
use futures::stream::BoxStream;
use paimon::spec::DataFileMeta;
use paimon::{DataSplit, DeletionFile};
use roaring::RoaringBitmap;

use super::admission::is_parquet;
use super::columns::Columns;
use crate::files::Files;
use crate::parquet::{Column, DataFile, Reading, Window};
use crate::rows_left::{RowsLeft, positions_in};

const VECTOR_MAGIC: [u8; 4] = 1_581_511_376u32.to_be_bytes();

#[derive(Clone)]
pub(super) struct PaimonFile {
    pub file: DataFile,
    pub columns: Arc<[Column]>,
    pub rows: Rows,
}

/// Which rows of a file to read.
#[derive(Clone)]
pub(super) enum Rows {
    All,
    NotIn(DeletionFile),
    Only(BooleanBuffer),
}

impl PaimonFile {
    /// `None` unless our reader can read each.
    pub fn all_of(split: &DataSplit, columns: &Columns) -> Option<Vec<Self>> {
        let files = split.data_files().iter().enumerate().map(|(number, file)| {
            let vector = split.deletion_file_for_data_file_index(number);
            Some(Self {
                file: data_file(split, file),
                columns: columns.of(file).filter(|_| is_parquet(file))?.clone(),
                rows: vector.cloned().map_or(Rows::All, Rows::NotIn),
            })
        });
        files.collect()
    }
}

pub(super) fn data_file(split: &DataSplit, file: &DataFileMeta) -> DataFile {
    DataFile {
        path: split.data_file_path(file),
        size: file.file_size as u64,
        rows: file.row_count as u64,
    }
}

/// Each window comes with the position of its file in `files`.
pub(super) fn windows_of(
    reading: Reading<'_>,
    files: Vec<PaimonFile>,
) -> BoxStream<'_, Result<(usize, Window)>> {
    Box::pin(try_stream! {
        let mut footers = reading.footers(files.iter().map(|it| it.file.clone()).collect());
        let mut files = files.into_iter().enumerate();
        while let Some((footer, (number, file))) = footers.try_next().await?.zip(files.next()) {
            let candidates = match file.rows {
                Rows::All => None,
                Rows::NotIn(vector) => rows_left(&reading.files, &vector, footer.rows()).await?,
                Rows::Only(rows) => Some(rows),
            };
            for await window in reading.windows(footer, file.columns, candidates) {
                yield (number, window?);
            }
        }
    })
}

async fn rows_left(files: &Files, at: &DeletionFile, rows: usize) -> Result<Option<BooleanBuffer>> {
    const LENGTH_AND_CHECKSUM: u64 = 8;
    let start = at.offset() as u64;
    let end = start
        .saturating_add(at.length() as u64)
        .saturating_add(LENGTH_AND_CHECKSUM);
    let bytes = files.read(at.path(), start..end).await?;
    let vector = (positions_in(&bytes, VECTOR_MAGIC)
        .and_then(|it| RoaringBitmap::deserialize_from(it).ok()))
    .ok_or_else(|| Error::corrupt("a deletion vector is damaged").at(at.path()))?;
    let mut left = RowsLeft::all(rows);
    vector.iter().for_each(|it| left.delete(it.into()));
    Ok(left.finish())
}
