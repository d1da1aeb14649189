//! Files from a small writer of our own, which can damage them behind a valid checksum.
//! The Java tests read files that RocksDB wrote.

use std::collections::BTreeMap;

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use tempfile::TempDir;

use super::block::masked_checksum;
use super::data::runs_of;
use super::sst::Sst;
use crate::error::{ErrorKind, Result};
use crate::merge::{Entry, SortedMerge, put_entry, put_varint};
use crate::storage::Storage;

type Changes = BTreeMap<Vec<u8>, Option<Vec<u8>>>;
type Rows = Vec<(Vec<u8>, Vec<u8>)>;

struct Writer {
    random: StdRng,
    /// One in so many blocks has a byte changed before its checksum is taken.
    damage: Option<u32>,
    properties: BTreeMap<&'static str, &'static [u8]>,
    index_flags: u32,
    version: u32,
}

impl Writer {
    fn new(seed: u64) -> Self {
        let properties: [(_, &[u8]); _] = [
            ("rocksdb.block.based.table.index.type", &[0; 4]),
            ("rocksdb.column.family.id", &[0]),
            ("rocksdb.comparator", b"leveldb.BytewiseComparator"),
            ("rocksdb.compression", b"LZ4"),
            ("rocksdb.index.key.is.user.key", &[1]),
            ("rocksdb.merge.operands", &[0]),
            ("rocksdb.num.range-deletions", &[0]),
        ];
        Self {
            random: StdRng::seed_from_u64(seed),
            damage: None,
            properties: properties.into(),
            index_flags: 0,
            version: 5,
        }
    }

    /// Files with overlapping and with separate ranges of keys, from old to new, and their rows.
    fn snapshot(&mut self) -> (Vec<Vec<u8>>, Rows) {
        let (mut files, mut model) = (Vec::new(), Changes::new());
        for sequence in 0..self.random.random_range(1..7) {
            let (low, random) = (self.random.random_range(0..300u16), &mut self.random);
            let mut change = |_| {
                let key = (low + random.random_range(0..100)).to_be_bytes().into();
                let value = vec![random.random(); random.random_range(0..60)];
                (key, Some(value).filter(|_| random.random_ratio(3, 4)))
            };
            let changes: Changes = (0..60).map(&mut change).collect();
            files.push(self.file(&changes, sequence));
            model.extend(changes);
        }
        let live = model.into_iter().filter_map(|(key, it)| Some((key, it?)));
        (files, live.collect())
    }

    fn file(&mut self, changes: &Changes, sequence: u64) -> Vec<u8> {
        let (mut file, mut index) = (Vec::new(), Vec::new());
        for entries in changes.iter().collect::<Vec<_>>().chunks(7) {
            let mut block = Vec::new();
            for (key, value) in entries {
                put_entry(key, sequence, value.as_deref(), &mut block);
            }
            let handle = self.block(block, 0, &mut file);
            index.extend(pair(entries[entries.len() - 1].0, &handle));
        }
        let index = self.block(index, self.index_flags, &mut file);
        let properties = self.properties.iter();
        let properties = properties.flat_map(|(name, it)| pair(name.as_bytes(), it));
        let properties = self.block(properties.collect(), 0, &mut file);
        let metadata = self.block(pair(b"rocksdb.properties", &properties), 0, &mut file);
        let mut footer = [vec![1], metadata, index].concat();
        footer.resize(41, 0);
        footer.extend(self.version.to_le_bytes());
        footer.extend(0x88e2_41b7_85f4_cff7u64.to_le_bytes());
        [file, footer].concat()
    }

    /// Returns the block's handle.
    fn block(&mut self, mut plain: Vec<u8>, flags: u32, file: &mut Vec<u8>) -> Vec<u8> {
        plain.extend([0, flags | 1].map(u32::to_le_bytes).concat());
        let (compression, mut stored) = (*[0, 1, 4, 7].choose(&mut self.random).unwrap(), vec![]);
        put_varint(plain.len() as u64, &mut stored);
        match compression {
            0 => stored = plain,
            1 => stored = snap::raw::Encoder::new().compress_vec(&plain).unwrap(),
            4 => stored.extend(lz4_flex::block::compress(&plain)),
            _ => stored.extend(zstd::bulk::compress(&plain, 1).unwrap()),
        }
        let mut handle = Vec::new();
        put_varint(file.len() as u64, &mut handle);
        put_varint(stored.len() as u64, &mut handle);
        stored.push(compression);
        if self
            .damage
            .is_some_and(|it| self.random.random_ratio(1, it))
        {
            let at = self.random.random_range(0..stored.len());
            stored[at] = self.random.random();
        }
        file.extend([&stored[..], &masked_checksum(&stored).to_le_bytes()].concat());
        handle
    }
}

fn pair(name: &[u8], value: &[u8]) -> Vec<u8> {
    [&[0, name.len() as u8, value.len() as u8], name, value].concat()
}

async fn read(files: &[Vec<u8>], memory: usize) -> Result<Rows> {
    let (directory, storage) = (TempDir::new().unwrap(), Storage::of_local_files());
    let mut inspected = Vec::new();
    for (number, file) in files.iter().enumerate() {
        let path = format!("{}/{number}.sst", directory.path().display());
        std::fs::write(&path, file).unwrap();
        inspected.push(Sst::inspect(&storage, &path).await?);
    }
    let (runs, needed) = runs_of(inspected, &storage, memory);
    assert!(needed <= memory);
    let (mut merge, mut rows) = (SortedMerge::new(runs), Vec::new());
    while merge.advance_in_place()? || merge.advance().await? {
        if let Some(Entry::Stored(value) | Entry::Packed(value)) = merge.entry() {
            rows.push((merge.key().into(), value.into()));
        }
    }
    Ok(rows)
}

#[tokio::test]
async fn files_merge_into_the_newest_value_of_each_live_key_with_any_memory() {
    for (seed, memory) in (0..90).zip([1, 5000, 1 << 25].into_iter().cycle()) {
        let (files, rows) = Writer::new(seed).snapshot();
        assert_eq!(read(&files, memory).await.unwrap(), rows, "seed {seed}");
    }
}

#[tokio::test]
async fn a_changed_or_cut_file_fails_with_its_name_or_gives_the_right_rows() {
    for seed in 0..600 {
        let mut writer = Writer::new(seed);
        let (mut files, rows) = writer.snapshot();
        let at = writer.random.random_range(0..files[0].len());
        match seed % 4 {
            0 => files[0].truncate(at),
            _ => files[0][at] ^= 1 << (seed % 8),
        }
        match read(&files, 1 << 20).await {
            // The footer's padding means nothing.
            Ok(read) => assert!(read == rows && at + 53 > files[0].len(), "seed {seed}"),
            Err(error) => assert!(error.to_string().contains("0.sst"), "seed {seed}: {error}"),
        }
    }
}

#[tokio::test]
async fn damage_behind_a_valid_checksum_gives_rows_or_a_typed_error() {
    let mut errors = 0;
    for seed in 0..1500 {
        let mut writer = Writer::new(seed);
        writer.damage = Some(20);
        if let Err(error) = read(&writer.snapshot().0, 1 << 20).await {
            let typed = matches!(error.kind(), ErrorKind::Corrupt | ErrorKind::Unsupported);
            assert!(typed, "seed {seed}: {error}");
            errors += 1;
        }
    }
    assert!(errors > 300, "only {errors} damaged snapshots were noticed");
}

#[tokio::test]
async fn anything_unknown_is_named_before_any_row() {
    let changes: [(fn(&mut Writer), _); _] = [
        (|it| it.version = 6, "format version 6"),
        (|it| it.index_flags = 1 << 29, "flags 0x20000000"),
        (
            |it| _ = it.properties.insert("rocksdb.tail.start.offset", &[1]),
            "tail.start.offset",
        ),
        (
            |it| _ = it.properties.insert("rocksdb.compression", b"BZip2"),
            "BZip2",
        ),
        (
            |it| _ = it.properties.remove("rocksdb.comparator"),
            "comparator",
        ),
    ];
    for (change, named) in changes {
        let (mut writer, file) = (Writer::new(0), tempfile::NamedTempFile::new().unwrap());
        change(&mut writer);
        std::fs::write(&file, &writer.snapshot().0[0]).unwrap();
        let path = file.path().to_str().unwrap();
        let inspected = Sst::inspect(&Storage::of_local_files(), path).await;
        let error = inspected.err().unwrap();
        assert_eq!(error.kind(), ErrorKind::Unsupported);
        assert!(error.to_string().contains(named), "{error}");
    }
}
