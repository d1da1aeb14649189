//! Puts a column together from its leaves, each of which was decoded with all the nesting above it.

use std::ops::Range;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, ListArray, StructArray};
use arrow::buffer::OffsetBuffer;
use arrow::datatypes::DataType;
use arrow::error::ArrowError;
use fluss_core::ColumnType;

use crate::conform::{Conformed, convert};

/// `to` is the Arrow type of `of`. This is where text is copied out of its page or dictionary.
pub(super) fn assemble(of: &ColumnType, to: &DataType, leaves: &[ArrayRef]) -> Conformed {
    let first = &leaves[0];
    let (offsets, item, items) = match (of, to) {
        (ColumnType::Row(fields), _) => {
            let inside = leaves.iter().map(|it| it.as_struct().column(0).clone());
            let types = fields.iter().map(|it| &it.column_type);
            return row(types, to, &inside.collect::<Vec<_>>(), Some(first));
        }
        (ColumnType::Array(element), DataType::List(item)) => {
            let (offsets, inside) = items_of(leaves)?;
            (offsets, item, assemble(element, item.data_type(), &inside)?)
        }
        (ColumnType::Map(key, value), DataType::List(item)) => {
            let (offsets, inside) = items_of(leaves)?;
            let halves = [&**key, &**value].into_iter();
            (offsets, item, row(halves, item.data_type(), &inside, None)?)
        }
        _ => return convert(first, to),
    };
    let list = ListArray::try_new(item.clone(), offsets, items, first.nulls().cloned())?;
    Ok(Arc::new(list))
}

fn row<'a>(
    types: impl Iterator<Item = &'a ColumnType>,
    to: &DataType,
    mut leaves: &[ArrayRef],
    nulls_of: Option<&ArrayRef>,
) -> Conformed {
    let DataType::Struct(fields) = to else {
        return Err(ArrowError::SchemaError(format!("{to} is not a row")));
    };
    let mut columns = Vec::new();
    for (of, field) in types.zip(fields) {
        let own;
        (own, leaves) = leaves.split_at(leaf_count(of));
        columns.push(assemble(of, field.data_type(), own)?);
    }
    let nulls = nulls_of.and_then(|it| it.nulls().cloned());
    Ok(Arc::new(StructArray::try_new(
        fields.clone(),
        columns,
        nulls,
    )?))
}

/// The offsets that the lists share, and of each list the items that its rows refer to.
fn items_of(lists: &[ArrayRef]) -> Result<(OffsetBuffer<i32>, Vec<ArrayRef>), ArrowError> {
    let lengths =
        |list: &ArrayRef| OffsetBuffer::from_lengths(list.as_list::<i32>().offsets().lengths());
    let offsets = lengths(&lists[0]);
    if lists[1..].iter().any(|it| lengths(it) != offsets) {
        let problem = "its leaves differ in the lengths of its arrays";
        return Err(ArrowError::ParquetError(problem.into()));
    }
    let items = lists.iter().map(|list| {
        let used = items_in(list.as_list());
        list.as_list::<i32>().values().slice(used.start, used.len())
    });
    Ok((offsets, items.collect()))
}

fn items_in(list: &ListArray) -> Range<usize> {
    list.value_offsets()[0] as usize..list.value_offsets()[list.len()] as usize
}

fn leaf_count(of: &ColumnType) -> usize {
    match of {
        ColumnType::Row(fields) => fields.iter().map(|it| leaf_count(&it.column_type)).sum(),
        ColumnType::Array(element) => leaf_count(element),
        ColumnType::Map(key, value) => leaf_count(key) + leaf_count(value),
        _ => 1,
    }
}

/// About how much memory the leaf will take once it is assembled.
pub(super) fn assembled_bytes(leaf: &dyn Array) -> usize {
    const OFFSET_BYTES: usize = 4;
    match leaf.data_type() {
        DataType::Struct(_) => assembled_bytes(leaf.as_struct().column(0)),
        DataType::List(_) => {
            let (list, used) = (leaf.as_list::<i32>(), items_in(leaf.as_list()));
            let items = list.values().slice(used.start, used.len());
            OFFSET_BYTES * list.len() + assembled_bytes(&items)
        }
        DataType::BinaryView => {
            let lengths = leaf.as_binary_view().lengths();
            lengths.map(|it| OFFSET_BYTES + it as usize).sum()
        }
        DataType::FixedSizeBinary(width) => (OFFSET_BYTES + *width as usize) * leaf.len(),
        other => other.primitive_width().unwrap_or(1) * leaf.len(),
    }
}
