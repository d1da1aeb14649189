//! Finds a field by the names of its column and of the rows around it.

use arrow::array::{Array, ArrayRef, AsArray, make_array};
use arrow::buffer::NullBuffer;

use crate::error::{Error, ErrorKind, Result, ResultExt};
use crate::types::{ColumnType, NamedType};

/// The type at `path`, and the position of each of its names.
fn resolve<'a>(path: &[String], columns: &'a [NamedType]) -> Result<(&'a ColumnType, Vec<usize>)> {
    let (mut found, mut fields, mut positions) = (None, columns, Vec::new());
    for name in path {
        let position = fields.iter().position(|it| it.name == *name);
        found = position.map(|it| &fields[it].column_type);
        positions.extend(position);
        fields = match found {
            Some(ColumnType::Row(inner)) => inner,
            _ => &[],
        };
    }
    let unknown = || {
        Error::new(
            ErrorKind::InvalidArgument,
            format!("no column is named `{}`", path.join(".")),
        )
    };
    Ok((found.ok_or_else(unknown)?, positions))
}

pub fn type_at<'a>(path: &[String], columns: &'a [NamedType]) -> Result<&'a ColumnType> {
    Ok(resolve(path, columns)?.0)
}

/// The values at `path`, which are null also where a row around them is.
pub fn values_at(path: &[String], columns: &[NamedType], arrays: &[ArrayRef]) -> Result<ArrayRef> {
    let positions = resolve(path, columns)?.1;
    let mut array = &arrays[positions[0]];
    let mut nulls = array.nulls().cloned();
    for position in &positions[1..] {
        array = array.as_struct().column(*position);
        nulls = NullBuffer::union(nulls.as_ref(), array.nulls());
    }
    if nulls.as_ref().map_or(0, NullBuffer::null_count) == array.null_count() {
        return Ok(array.clone());
    }
    let data = array.to_data().into_builder().nulls(nulls).build();
    data.map(make_array).or_kind(ErrorKind::Internal)
}
