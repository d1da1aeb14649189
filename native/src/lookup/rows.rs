//! The rows of one partition, found by their key or by a prefix of it. Keys and rows are only bytes.

use std::borrow::Borrow;
use std::hash::{Hash, Hasher};

use foldhash::{HashMap, HashSet};

/// A row's slot takes 17 bytes, in a table that is at least 7/16 full and is copied as it grows.
/// This also covers what the allocator rounds up.
const BYTES_BESIDE_A_ROW: usize = 56;
/// A prefix has a slot of 57 bytes, and a table of its own with at least four slots.
const BYTES_BESIDE_A_PREFIX: usize = 216;
/// Deletes leave a table as large as it was, so one that has become this many times too large shrinks.
const MOST_SLOTS_FOR_A_ROW: usize = 4;
const LENGTH_BYTES: usize = size_of::<u32>();

/// The length of a key, the key, and its row.
struct Entry(Box<[u8]>);

impl Entry {
    fn new(key: &[u8], row: &[u8]) -> Self {
        Self(
            [&(key.len() as u32).to_ne_bytes(), key, row]
                .concat()
                .into(),
        )
    }

    fn key_and_row(&self) -> (&[u8], &[u8]) {
        let (length, rest) = self
            .0
            .split_first_chunk()
            .unwrap_or((&[0; LENGTH_BYTES], &[]));
        rest.split_at(u32::from_ne_bytes(*length) as usize)
    }

    fn bytes(&self) -> usize {
        self.0.len() + self.0.len() / 8 + BYTES_BESIDE_A_ROW
    }

    fn append_row_to(&self, found: &mut Vec<u8>) {
        let row = self.key_and_row().1;
        found.reserve(LENGTH_BYTES + row.len());
        found.extend((row.len() as u32).to_ne_bytes());
        found.extend_from_slice(row);
    }
}

impl Borrow<[u8]> for Entry {
    fn borrow(&self) -> &[u8] {
        self.key_and_row().0
    }
}

impl Hash for Entry {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.key_and_row().0.hash(hasher);
    }
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        self.key_and_row().0 == other.key_and_row().0
    }
}

impl Eq for Entry {}

/// Either all changes have a prefix or none has, so only one of the two indexes is in use.
#[derive(Default)]
pub(super) struct Rows {
    by_key: HashSet<Entry>,
    by_prefix: HashMap<Box<[u8]>, HashSet<Entry>>,
    pub count: usize,
    /// An estimate that errs on the high side.
    pub bytes: usize,
}

impl Rows {
    pub fn put(&mut self, prefix: Option<&[u8]>, key: &[u8], row: &[u8]) {
        let entries = match prefix {
            None => &mut self.by_key,
            Some(prefix) => self.by_prefix.entry(prefix.into()).or_insert_with(|| {
                self.bytes += prefix.len() + BYTES_BESIDE_A_PREFIX;
                HashSet::default()
            }),
        };
        let entry = Entry::new(key, row);
        self.bytes += entry.bytes();
        match entries.replace(entry) {
            Some(replaced) => self.bytes -= replaced.bytes(),
            None => self.count += 1,
        }
    }

    pub fn remove(&mut self, prefix: Option<&[u8]>, key: &[u8]) {
        let entries = match prefix {
            None => Some(&mut self.by_key),
            Some(prefix) => self.by_prefix.get_mut(prefix),
        };
        let Some(entries) = entries else { return };
        if let Some(removed) = entries.take(key) {
            self.bytes -= removed.bytes();
            self.count -= 1;
        }
        if entries.capacity() > entries.len() * MOST_SLOTS_FOR_A_ROW {
            entries.shrink_to_fit();
        }
        if let Some(prefix) = prefix.filter(|_| entries.is_empty()) {
            self.by_prefix.remove(prefix);
            self.bytes -= prefix.len() + BYTES_BESIDE_A_PREFIX;
            if self.by_prefix.capacity() > self.by_prefix.len() * MOST_SLOTS_FOR_A_ROW {
                self.by_prefix.shrink_to_fit();
            }
        }
    }

    /// The rows with this key or prefix, each after its length in four bytes.
    pub fn find(&self, key: &[u8]) -> Vec<u8> {
        let mut found = Vec::new();
        let with_prefix = self.by_prefix.get(key).into_iter().flatten();
        for entry in with_prefix.chain(self.by_key.get(key)) {
            entry.append_row_to(&mut found);
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use rand::rngs::StdRng;
    use rand::{Rng, SeedableRng};

    use super::*;

    fn rows_in(mut found: &[u8]) -> Vec<Vec<u8>> {
        let mut rows = Vec::new();
        while let Some((length, rest)) = found.split_first_chunk() {
            let row;
            (row, found) = rest.split_at(u32::from_ne_bytes(*length) as usize);
            rows.push(row.to_vec());
        }
        rows.sort();
        rows
    }

    #[test]
    fn drawn_changes_leave_the_rows_of_a_model_and_deletes_give_every_byte_back() {
        for has_prefix in [false, true] {
            let mut random = StdRng::seed_from_u64(29);
            let (mut rows, mut model) = (Rows::default(), BTreeMap::<[u8; 2], Vec<u8>>::new());
            let sought_bytes = if has_prefix { 1 } else { 2 };
            for _ in 0..5000 {
                let key = [random.random_range(0..20), random.random_range(0..6)];
                let prefix = has_prefix.then_some(&key[..1]);
                if random.random_bool(0.5) {
                    let row = vec![random.random(); random.random_range(0..40)];
                    rows.put(prefix, &key, &row);
                    model.insert(key, row);
                } else {
                    rows.remove(prefix, &key);
                    model.remove(&key);
                }
                let sought = &key[..sought_bytes];
                let matches = model.iter().filter(|(key, _)| key.starts_with(sought));
                let mut expected: Vec<_> = matches.map(|(_, row)| row.clone()).collect();
                expected.sort();
                assert_eq!(rows_in(&rows.find(sought)), expected);
                assert_eq!(rows.count, model.len());
            }
            for key in model.keys() {
                rows.remove(has_prefix.then_some(&key[..1]), key);
            }
            assert_eq!((rows.count, rows.bytes), (0, 0));
            assert_eq!((rows.by_key.capacity(), rows.by_prefix.capacity()), (0, 0));
        }
    }
}
