//! Equality deletes, as sets of keys. The iceberg crate would test each row against each delete.

use std::collections::{BTreeMap, HashSet};

use arrow::array::{ArrayRef, BooleanArray, RecordBatch};
use arrow::compute::{cast, filter_record_batch};
use arrow::datatypes::DataType;
use fluss_core::{Error, ErrorKind, Reservation, Result, ResultExt};
use fluss_formats::merge::{KeySet, Keys};
use futures::TryStreamExt;

use super::tasks::Tasks;
use crate::parts::IcebergDeletes;

#[derive(Default)]
pub(super) struct EqualityDeletes<'a> {
    loaded: HashSet<&'a str>,
    by_field_ids: BTreeMap<&'a [i32], Deleted>,
    _memory: Option<Reservation>,
}

struct Deleted {
    columns: Vec<String>,
    may_be_null: bool,
    keys: KeySet,
}

impl<'a> EqualityDeletes<'a> {
    /// Holds exactly the equality deletes among `files`. Newer data files come first in a plan,
    /// so the files loaded so far usually stay.
    pub async fn load(&mut self, tasks: &Tasks, files: &'a [IcebergDeletes]) -> Result<()> {
        let files: Vec<_> = files
            .iter()
            .filter(|it| !it.equality_ids.is_empty())
            .collect();
        if !self
            .loaded
            .is_subset(&files.iter().map(|it| it.file.path.as_str()).collect())
        {
            *self = Self::default();
        }
        for file in files {
            if !self.loaded.insert(&file.file.path) {
                continue;
            }
            let deleted = Deleted::new(tasks, &file.equality_ids)?;
            let deleted = self
                .by_field_ids
                .entry(&file.equality_ids)
                .or_insert(deleted);
            let mut rows = tasks.read_deleted(file)?;
            while let Some(batch) = rows.try_next().await? {
                let keys = deleted.keys_in(&batch)?;
                deleted.keys.insert(&keys);
                tokio::task::yield_now().await;
            }
        }
        let size = self.by_field_ids.values().map(|it| it.keys.size()).sum();
        self._memory = Some(tasks.files.budget().overdraw(size));
        Ok(())
    }

    pub fn apply(&self, batch: RecordBatch) -> Result<RecordBatch> {
        self.by_field_ids
            .values()
            .try_fold(batch, |batch, deleted| {
                let kept = !&deleted.keys.find(&deleted.keys_in(&batch)?);
                filter_record_batch(&batch, &BooleanArray::new(kept, None))
                    .or_kind(ErrorKind::Internal)
            })
    }
}

impl Deleted {
    fn new(tasks: &Tasks, field_ids: &[i32]) -> Result<Self> {
        let fields = field_ids
            .iter()
            .map(|id| tasks.schema.as_struct().field_by_id(*id));
        let fields = fields.map(|field| field.filter(|it| it.field_type.is_primitive()));
        let fields: Vec<_> = fields
            .collect::<Option<_>>()
            .ok_or_else(|| Error::unsupported("rows are deleted by a nested or dropped field"))?;
        Ok(Self {
            columns: fields.iter().map(|it| it.name.clone()).collect(),
            may_be_null: fields.iter().any(|it| !it.required),
            keys: KeySet::new(usize::MAX),
        })
    }

    fn keys_in(&self, batch: &RecordBatch) -> Result<Keys> {
        let columns = self.columns.iter().map(|name| {
            let column = batch.column_by_name(name);
            plain(column.ok_or_else(|| Error::internal(format!("column `{name}` was not read")))?)
        });
        let columns = columns.collect::<Result<Vec<_>>>()?;
        Ok(if self.may_be_null {
            Keys::of_nullable(&columns)
        } else {
            Keys::of(&columns)
        })
    }
}

/// In one of the Arrow types that keys are made from.
fn plain(column: &ArrayRef) -> Result<ArrayRef> {
    match column.data_type() {
        DataType::RunEndEncoded(_, values) => {
            plain(&cast(column, values.data_type()).or_kind(ErrorKind::Unsupported)?)
        }
        fixed if fixed.is_primitive() || *fixed == DataType::Boolean => Ok(column.clone()),
        _ => cast(column, &DataType::Binary).or_kind(ErrorKind::Unsupported),
    }
}
