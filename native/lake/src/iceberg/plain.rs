//! Recognizes the data files that need nothing of the iceberg crate, and opens them page by page.

use fluss_core::Result;
use iceberg::arrow::type_to_arrow_type;
use iceberg::spec::{NestedField, Type};

use super::tasks::Tasks;
use crate::parquet::{FieldName, PagedFile, Wanted};
use crate::parts::IcebergFile;
use crate::request::Request;

/// Leaves equality deletes to the caller.
pub(super) async fn open(
    request: &Request<'_>,
    tasks: &Tasks,
    data: &IcebergFile,
    field_ids: &[i32],
) -> Result<Option<PagedFile>> {
    let is_whole = data.start == 0 && data.length >= data.file.size;
    if !is_whole || data.deletes.iter().any(|it| it.equality_ids.is_empty()) {
        return Ok(None);
    }
    let columns = tasks.schema.as_struct().fields();
    let mut fields = Vec::new();
    for column in columns.iter().filter(|it| field_ids.contains(&it.id)) {
        list_field(column, &mut fields);
    }
    let wanted = Wanted {
        files: &request.files,
        fields: &fields,
        schema: &request.schema,
        batch_rows: tasks.batch_rows,
    };
    let file = PagedFile::open(&wanted, &data.file.path, data.file.size).await?;
    let is_key = |id| data.deletes.iter().any(|it| it.equality_ids.contains(id));
    let mut keys = columns.iter().filter(|it| is_key(&it.id));
    Ok(file.filter(|file| keys.all(|key| has_its_current_type(file, key))))
}

/// Deleted keys are compared by their bytes, and the crate gives them the schema's type.
fn has_its_current_type(file: &PagedFile, key: &NestedField) -> bool {
    let schema = file.schema();
    match (
        schema.field_with_name(&key.name),
        type_to_arrow_type(&key.field_type),
    ) {
        (Ok(stored), Ok(current)) => !current.is_primitive() || *stored.data_type() == current,
        _ => false,
    }
}

fn list_field(field: &NestedField, list: &mut Vec<FieldName>) {
    list.push(FieldName {
        id: field.id,
        name: field.name.clone(),
    });
    list_fields_in(&field.field_type, list);
}

fn list_fields_in(of: &Type, list: &mut Vec<FieldName>) {
    match of {
        Type::Struct(row) => row.fields().iter().for_each(|it| list_field(it, list)),
        Type::List(array) => list_fields_in(&array.element_field.field_type, list),
        Type::Map(map) => {
            list_fields_in(&map.key_field.field_type, list);
            list_fields_in(&map.value_field.field_type, list);
        }
        _ => {}
    }
}
