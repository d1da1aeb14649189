//! What an SST file says about itself: its footer, its metadata and its range of keys.

use std::ops::Range;
use std::sync::Arc;

use fluss_core::{Error, RangedRead, Result};

use super::block::{named_values, take_handle, unpack_block};
use super::index::{Index, IndexFormat};
use super::properties::check_properties;
use crate::sst::TRAILER_BYTES;
use crate::varint::take_length;

const FOOTER_BYTES: usize = 53;
const MAGIC: u64 = 0x88e2_41b7_85f4_cff7;
const CRC32C: u8 = 1;
/// From the first version with today's framing of compressed blocks to the last of RocksDB 6.
const FORMAT_VERSIONS: Range<u32> = 2..6;
/// This much of a file's end usually holds all its metadata and its footer.
const METADATA_BYTES: u64 = 8 << 10;

pub struct Sst {
    pub path: Arc<str>,
    pub lowest_key: Vec<u8>,
    /// No key of the file is above this.
    pub key_bound: Vec<u8>,
    index_block: Range<u64>,
    index_format: IndexFormat,
}

impl Sst {
    /// Fails with `Unsupported` if anything about the file is unknown. Keeps little in memory.
    pub async fn inspect(storage: &dyn RangedRead, path: &str) -> Result<Self> {
        let size = storage.size(path).await?;
        let end = size.saturating_sub(METADATA_BYTES)..size;
        let end = FileEnd {
            storage,
            path,
            start: end.start,
            bytes: storage.read(path, end).await?,
        };
        let in_file = |error: Error| error.at(path);
        let (metadata, index_block) = parse_footer(&end.bytes).map_err(in_file)?;
        let properties = find_properties(&end.block(metadata).await?).map_err(in_file)?;
        let index_format = check_properties(&end.block(properties).await?).map_err(in_file)?;
        let index = end.block(index_block.clone()).await?;
        let index = Index::parse(&index, index_format).map_err(in_file)?;
        let lowest_key = match index.block_sizes.first() {
            Some(size) => first_key(&end.block(0..(*size).into()).await?).map_err(in_file)?,
            None => Vec::new(),
        };
        Ok(Self {
            path: path.into(),
            lowest_key,
            key_bound: index.key_bound,
            index_block,
            index_format,
        })
    }

    /// Reads the index again. It is not kept from the inspection, so that memory does not grow with
    /// the snapshot.
    pub async fn block_sizes(&self, storage: &dyn RangedRead) -> Result<Vec<u32>> {
        let (stored, mut entries) = (self.index_block.clone(), Vec::new());
        unpack_block(&storage.read(&self.path, stored).await?, &mut entries)?;
        Ok(Index::parse(&entries, self.index_format)?.block_sizes)
    }
}

/// The last bytes of a file, which spare most requests for its blocks of metadata.
struct FileEnd<'a> {
    storage: &'a dyn RangedRead,
    path: &'a str,
    start: u64,
    bytes: Vec<u8>,
}

impl FileEnd<'_> {
    async fn block(&self, place: Range<u64>) -> Result<Vec<u8>> {
        let mut entries = Vec::new();
        let unpacked = if place.end > self.start + self.bytes.len() as u64 {
            Err(Error::corrupt("a block lies outside the file"))
        } else if place.start >= self.start {
            let known = (place.start - self.start) as usize..(place.end - self.start) as usize;
            unpack_block(&self.bytes[known], &mut entries)
        } else {
            let stored = self.storage.read(self.path, place.clone()).await?;
            unpack_block(&stored, &mut entries)
        };
        unpacked.map_err(|error| error.at(format_args!("{}, byte {}", self.path, place.start)))?;
        Ok(entries)
    }
}

/// The places of the list of metadata blocks, and of the index.
fn parse_footer(end_of_file: &[u8]) -> Result<(Range<u64>, Range<u64>)> {
    let footer = end_of_file.last_chunk::<FOOTER_BYTES>();
    let Some([checksum, handles @ .., a, b, c, d]) =
        footer.and_then(|footer| footer.strip_suffix(&MAGIC.to_le_bytes()))
    else {
        return Err(Error::unsupported("it does not end as an SST file does"));
    };
    let version = u32::from_le_bytes([*a, *b, *c, *d]);
    if !FORMAT_VERSIONS.contains(&version) {
        return Err(Error::unsupported(format!(
            "it has SST format version {version}"
        )));
    }
    if *checksum != CRC32C {
        return Err(Error::unsupported(format!(
            "it has checksums of type {checksum}"
        )));
    }
    let mut handles = handles;
    (take_handle(&mut handles).zip(take_handle(&mut handles)))
        .ok_or_else(|| Error::corrupt("the footer is damaged"))
}

fn find_properties(metadata: &[u8]) -> Result<Range<u64>> {
    let mut properties = None;
    for (name, mut place) in named_values(metadata)? {
        if name == "rocksdb.properties" {
            properties = take_handle(&mut place);
        } else if !name.starts_with("filter.") && !name.starts_with("fullfilter.") {
            return Err(Error::unsupported(format!("it has a block {name}")));
        }
    }
    properties.ok_or_else(|| Error::corrupt("it has no properties"))
}

fn first_key(entries: &[u8]) -> Result<Vec<u8>> {
    let key = (|| {
        let mut rest = entries.strip_prefix(&[0])?;
        let (length, _value_length) = (take_length(&mut rest)?, take_length(&mut rest)?);
        rest.get(..length.checked_sub(TRAILER_BYTES)?)
    })();
    Ok(key
        .ok_or_else(|| Error::corrupt("the first entry is damaged"))?
        .into())
}
