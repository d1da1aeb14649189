//! Finds the wanted fields among those of a file.

use arrow::datatypes::{DataType, Fields, Schema};
use parquet::arrow::PARQUET_FIELD_ID_META_KEY;

/// A column, or a field of a row at any depth. Its id outlasts a renaming, and is never reused.
#[derive(Clone, Debug)]
pub(crate) struct FieldName {
    pub id: i32,
    pub name: String,
}

/// The positions of the leaf columns to read, if the file has exactly these fields in this order.
pub(super) fn leaves(file: &Schema, wanted: &[FieldName]) -> Option<Vec<usize>> {
    let mut walk = Walk {
        missing: wanted,
        next_leaf: 0,
        leaves: Vec::new(),
    };
    walk.row(file.fields(), true)?;
    walk.missing.is_empty().then_some(walk.leaves)
}

struct Walk<'a> {
    missing: &'a [FieldName],
    next_leaf: usize,
    leaves: Vec<usize>,
}

impl Walk<'_> {
    /// `None` if a wanted row has no wanted field, as only a leaf can tell whether it is null.
    fn row(&mut self, fields: &Fields, is_wanted: bool) -> Option<()> {
        let found_before = self.leaves.len();
        for field in fields {
            let id = field.metadata().get(PARQUET_FIELD_ID_META_KEY);
            let id = id.and_then(|it| it.parse().ok());
            let is_it = |next: &FieldName| Some(next.id) == id && next.name == *field.name();
            let is_next = is_wanted && self.missing.first().is_some_and(is_it);
            self.missing = &self.missing[usize::from(is_next)..];
            self.value(field.data_type(), is_next)?;
        }
        (!is_wanted || self.leaves.len() > found_before).then_some(())
    }

    fn value(&mut self, of: &DataType, is_wanted: bool) -> Option<()> {
        match of {
            DataType::Struct(fields) => self.row(fields, is_wanted),
            DataType::List(item) => self.value(item.data_type(), is_wanted),
            DataType::Map(entry, _) => match entry.data_type() {
                DataType::Struct(halves) => halves
                    .iter()
                    .try_for_each(|half| self.value(half.data_type(), is_wanted)),
                _ => None,
            },
            other if other.is_nested() => None,
            _ => {
                self.leaves.extend(is_wanted.then_some(self.next_leaf));
                self.next_leaf += 1;
                Some(())
            }
        }
    }
}
