//! Turns equality deletes, which list keys, into the positions that they delete in each data file.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use arrow::array::RecordBatch;
use fluss_core::{Reservation, Result};
use fluss_formats::merge::{DeletedKeys, Keys};
use futures::TryStreamExt;

use super::columns::Columns;
use super::data_file;
use super::positions::rows_in_range;
use crate::parquet::{Column, Reading};
use crate::parts::{IcebergFile, StoredFile};
use crate::request::Request;
use crate::rows_left::RowsLeft;

/// What is left of each of `files` that has equality deletes, and the memory that this takes.
pub(super) async fn rows_left(
    request: &Request<'_>,
    columns: &Columns,
    files: &[IcebergFile],
) -> Result<(Vec<Option<RowsLeft>>, Reservation)> {
    let mut left: Vec<_> = files.iter().map(|_| None).collect();
    let mut keys = BTreeSet::new();
    for deletes in files.iter().flat_map(|it| &it.deletes) {
        keys.insert(&deletes.equality_ids[..]);
    }
    keys.remove(&[][..]);
    for ids in keys {
        let (key, may_be_null) = columns.of_key(ids, request.table)?;
        let join = Join::new(request, files, ids, key, may_be_null);
        join.delete_from(&mut left).await?;
    }
    let bits: usize = left.iter().flatten().map(RowsLeft::rows).sum();
    Ok((left, request.files.budget().overdraw(bits / 8)))
}

/// Joins the data files with the delete files that have one key.
struct Join<'a> {
    request: &'a Request<'a>,
    files: &'a [IcebergFile],
    deletes: Vec<&'a StoredFile>,
    /// For each data file, the numbers of the delete files that apply to it, in order.
    applying: Vec<Vec<u32>>,
    key: Arc<[Column]>,
    may_be_null: bool,
    reading: Reading<'static>,
}

impl<'a> Join<'a> {
    fn new(
        request: &'a Request<'a>,
        files: &'a [IcebergFile],
        ids: &[i32],
        key: Arc<[Column]>,
        may_be_null: bool,
    ) -> Self {
        let (mut deletes, mut numbers, mut applying) = (Vec::new(), BTreeMap::new(), Vec::new());
        for data in files {
            let mut own = Vec::new();
            for file in data.deletes.iter().filter(|it| it.equality_ids == ids) {
                own.push(*numbers.entry(&file.file.path).or_insert_with(|| {
                    deletes.push(&file.file);
                    deletes.len() as u32 - 1
                }));
            }
            own.sort_unstable();
            applying.push(own);
        }
        Self {
            reading: Reading::untested(&request.files, key.len(), request.memory() / 4),
            request,
            files,
            deletes,
            applying,
            key,
            may_be_null,
        }
    }

    async fn delete_from(&self, left: &mut [Option<RowsLeft>]) -> Result<()> {
        let (sorter, _sorter_memory) = self.request.sorter();
        let set_memory = self.request.sorter_memory() / 2;
        let _set_memory = self.request.files.budget().overdraw(set_memory);
        let mut keys = DeletedKeys::new(sorter, set_memory);
        self.add_deletes(&mut keys).await?;
        self.add_rows(&mut keys, left).await?;
        let mut hit = |file: u32, position: u32, listed_in: &[u32]| {
            let applying = &self.applying[file as usize];
            if let Some(left) = &mut left[file as usize]
                && listed_in
                    .iter()
                    .any(|it| applying.binary_search(it).is_ok())
            {
                left.delete(position.into());
            }
        };
        keys.join(&mut hit).await
    }

    async fn add_deletes(&self, keys: &mut DeletedKeys) -> Result<()> {
        let list = self.deletes.iter().copied().map(data_file).collect();
        let (mut footers, mut number) = (self.reading.footers(list), 0);
        while let Some(footer) = footers.try_next().await? {
            let mut windows = self.reading.windows(footer, self.key.clone(), None);
            while let Some(window) = windows.try_next().await? {
                keys.add_deletes(number, &self.keys_in(&window.rows))
                    .await?;
            }
            number += 1;
        }
        Ok(())
    }

    async fn add_rows(&self, keys: &mut DeletedKeys, left: &mut [Option<RowsLeft>]) -> Result<()> {
        let numbers = (0..self.files.len()).filter(|it| !self.applying[*it].is_empty());
        let numbers: Vec<_> = numbers.collect();
        let list = numbers
            .iter()
            .map(|it| data_file(&self.files[*it].file))
            .collect();
        let (mut footers, mut numbers) = (self.reading.footers(list), numbers.into_iter());
        while let Some((footer, number)) = footers.try_next().await?.zip(numbers.next()) {
            left[number].get_or_insert(RowsLeft::all(footer.rows()));
            let in_range = rows_in_range(&self.files[number], &footer)?;
            let mut windows = self.reading.windows(footer, self.key.clone(), in_range);
            while let Some(window) = windows.try_next().await? {
                // The row groups of a range follow each other, so the window has no gap.
                let of_rows = self.keys_in(&window.rows);
                keys.add_rows(number as u32, window.first_row, &of_rows)
                    .await?;
            }
        }
        Ok(())
    }

    fn keys_in(&self, rows: &RecordBatch) -> Keys {
        match self.may_be_null {
            true => Keys::of_nullable(rows.columns()),
            false => Keys::of(rows.columns()),
        }
    }
}
