//! Numbers the different keys that it meets, from zero. Keys are equal if their bits are.

use std::hash::BuildHasher;

use arrow::array::ArrayRef;
use arrow::datatypes::DataType;
use arrow::row::{RowConverter, Rows, SortField};
use fluss_core::{ErrorKind, Result, ResultExt};
use foldhash::fast::RandomState;
use hashbrown::HashTable;

pub(super) struct Groups {
    converter: RowConverter,
    hasher: RandomState,
    numbers: HashTable<u32>,
    keys: Rows,
    /// Without key columns there is one group, from the first row on.
    count: usize,
}

impl Groups {
    pub fn new<'a>(types: impl Iterator<Item = &'a DataType>) -> Result<Self> {
        let fields = types.cloned().map(SortField::new).collect();
        let converter = RowConverter::new(fields).or_kind(ErrorKind::InvalidArgument)?;
        Ok(Self {
            keys: converter.empty_rows(0, 0),
            converter,
            hasher: RandomState::default(),
            numbers: HashTable::new(),
            count: 0,
        })
    }

    pub fn len(&self) -> usize {
        self.count
    }

    pub fn size(&self) -> usize {
        self.numbers.allocation_size() + self.keys.size()
    }

    /// The group of each of so many `rows`.
    pub fn of(&mut self, columns: &[ArrayRef], rows: usize) -> Result<Vec<u32>> {
        if columns.is_empty() {
            self.count = self.count.max(rows.min(1));
            return Ok(vec![0; rows]);
        }
        let new = self.converter.convert_columns(columns);
        let new = new.or_kind(ErrorKind::Internal)?;
        let (keys, hasher, numbers) = (&mut self.keys, &self.hasher, &mut self.numbers);
        let groups = new.iter().map(|key| {
            let hash = hasher.hash_one(key.data());
            if let Some(known) = numbers.find(hash, |it| keys.row(*it as usize) == key) {
                return *known;
            }
            let number = keys.num_rows() as u32;
            keys.push(key);
            let rehash = |it: &u32| hasher.hash_one(keys.row(*it as usize).data());
            numbers.insert_unique(hash, number, rehash);
            number
        });
        let groups = groups.collect();
        self.count = self.keys.num_rows();
        Ok(groups)
    }

    /// The key columns, with a row for each group. It then starts anew.
    pub fn take(&mut self) -> Result<Vec<ArrayRef>> {
        (self.numbers, self.count) = (HashTable::new(), 0);
        let keys = std::mem::replace(&mut self.keys, self.converter.empty_rows(0, 0));
        let columns = self.converter.convert_rows(&keys);
        columns.or_kind(ErrorKind::Internal)
    }
}
