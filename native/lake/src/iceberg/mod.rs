//! Reads Iceberg's data files, less the rows that their delete files remove.

mod condition;
mod equality;
mod file_io;
mod listing;
mod plain;
mod tasks;

use std::sync::Arc;

use arrow::array::RecordBatch;
use fluss_core::{ErrorKind, NamedType, Result, ResultExt};
use futures::{StreamExt, TryStreamExt};
use iceberg::expr::{Bind, BoundPredicate};
use iceberg::spec::{NestedField, Schema, StructType, Type};

use self::condition::Conditions;
use self::equality::EqualityDeletes;
pub(super) use self::listing::list;
use self::tasks::Tasks;
use super::request::{LakeRows, Request, batch_rows, fields_of};
use crate::parts::IcebergFile;

pub(super) fn open<'a>(
    request: &'a Request<'a>,
    schema: &str,
    files: &'a [IcebergFile],
) -> Result<LakeRows<'a>> {
    let schema: Schema = fluss_core::json::parse(schema.as_bytes())
        .or_say(ErrorKind::Unsupported, "Iceberg's schema is not understood")?;
    let fields = schema
        .as_struct()
        .fields()
        .iter()
        .map(|it| pruned(it, request.columns));
    let schema = Arc::new(
        Schema::builder()
            .with_fields(fields)
            .build()
            .or_kind(ErrorKind::Unsupported)?,
    );
    files.iter().try_for_each(tasks::admit)?;
    let fields = schema.as_struct().fields();
    let names: Vec<_> = fields.iter().map(|it| it.name.as_str()).collect();
    let field_ids = request
        .positions_in(&names)?
        .into_iter()
        .map(|it| fields[it].id)
        .collect();
    let condition = request
        .filter
        .and_then(|it| it.implied(&Conditions(&schema)));
    let rows = batch_rows(files.iter().map(|it| (it.file.size, it.file.rows)));
    let reader = FileByFile {
        condition: condition.and_then(|it| it.bind(schema.clone(), true).ok()),
        request,
        tasks: Tasks::new(&request.files, schema, rows),
        field_ids,
        unread: files,
        rows: futures::stream::empty().boxed(),
        deletes: EqualityDeletes::default(),
    };
    let next = |mut reader: FileByFile<'a>| async move {
        Ok(reader.next().await?.map(|batch| (batch, reader)))
    };
    Ok(futures::stream::try_unfold(reader, next).boxed())
}

/// `field`, less the fields inside it that its namesake among `wanted` leaves out.
fn pruned(field: &Arc<NestedField>, wanted: &[NamedType]) -> Arc<NestedField> {
    let (Type::Struct(row), Some(wanted)) = (&*field.field_type, fields_of(wanted, &field.name))
    else {
        return field.clone();
    };
    let kept = row
        .fields()
        .iter()
        .filter(|it| wanted.iter().any(|wanted| wanted.name == it.name));
    let row = StructType::new(kept.map(|it| pruned(it, wanted)).collect());
    Arc::new(NestedField {
        field_type: Box::new(Type::Struct(row)),
        ..NestedField::clone(field)
    })
}

struct FileByFile<'a> {
    request: &'a Request<'a>,
    tasks: Tasks,
    field_ids: Vec<i32>,
    condition: Option<BoundPredicate>,
    unread: &'a [IcebergFile],
    /// Of the current file.
    rows: LakeRows<'static>,
    deletes: EqualityDeletes<'a>,
}

impl FileByFile<'_> {
    async fn next(&mut self) -> Result<Option<RecordBatch>> {
        loop {
            if let Some(batch) = self.rows.try_next().await? {
                return self.deletes.apply(batch).map(Some);
            }
            let Some(file) = self.unread.split_off_first() else {
                return Ok(None);
            };
            // Frees the last file's row group before more is read.
            self.rows = futures::stream::empty().boxed();
            self.deletes.load(&self.tasks, &file.deletes).await?;
            let mut field_ids = self.field_ids.clone();
            for id in file.deletes.iter().flat_map(|it| &it.equality_ids) {
                if !field_ids.contains(id) {
                    field_ids.push(*id);
                }
            }
            let paged = match self.condition {
                // The crate can skip row groups and pages.
                Some(_) => None,
                None => plain::open(self.request, &self.tasks, file, &field_ids).await?,
            };
            self.rows = match paged {
                Some(paged) => paged.into_rows(),
                None => self
                    .tasks
                    .read_data(file, field_ids, self.condition.clone())?,
            };
        }
    }
}
