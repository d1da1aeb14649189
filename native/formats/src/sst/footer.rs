//! The last bytes of an SST file, which say where its metadata lies.

use std::ops::{Range, RangeInclusive};

use fluss_core::{Error, Result};

use super::block::{BLOCK_TRAILER_BYTES, handle, take_handle};
use super::checksum::Checksums;

const FOOTER_BYTES: usize = 53;
const MAGIC: u64 = 0x88e2_41b7_85f4_cff7;
/// From the first version with today's framing of compressed blocks to that of RocksDB 11.
const FORMAT_VERSIONS: RangeInclusive<u32> = 2..=7;
const FIRST_WITH_OWN_CHECKSUM: u32 = 6;

pub(super) struct Footer {
    pub checksums: Checksums,
    /// The block that lists the blocks of metadata.
    pub metadata: Range<u64>,
    /// Newer files have it in that list instead.
    pub index: Option<Range<u64>>,
}

impl Footer {
    pub fn parse(end_of_file: &[u8], file_size: u64) -> Result<Self> {
        let footer = end_of_file.last_chunk::<FOOTER_BYTES>();
        let Some((footer, [checksums, handles @ .., a, b, c, d])) =
            footer.and_then(|it| Some((it, it.strip_suffix(&MAGIC.to_le_bytes())?)))
        else {
            return Err(Error::unsupported("it does not end as an SST file does"));
        };
        let version = u32::from_le_bytes([*a, *b, *c, *d]);
        if !FORMAT_VERSIONS.contains(&version) {
            return Err(Error::unsupported(format!(
                "it has SST format version {version}"
            )));
        }
        let checksums = Checksums::of_type(*checksums)?;
        if version >= FIRST_WITH_OWN_CHECKSUM {
            return Self::parse_checked(*footer, file_size - FOOTER_BYTES as u64, checksums);
        }
        let mut handles = handles;
        let (metadata, index) =
            (take_handle(&mut handles).zip(take_handle(&mut handles))).ok_or_else(damaged)?;
        Ok(Self {
            checksums,
            metadata,
            index: Some(index),
        })
    }

    /// After the type of checksum come four words: a second magic number, the footer's checksum, the
    /// context of all checksums, and the size of the block just before the footer.
    fn parse_checked(
        mut footer: [u8; FOOTER_BYTES],
        start: u64,
        mut checksums: Checksums,
    ) -> Result<Self> {
        const CHECKSUM: Range<usize> = 5..9;
        const RESERVED: Range<usize> = 17..41;
        let words = footer[1..].as_chunks().0;
        let [stored, context, size] = [1, 2, 3].map(|it| u32::from_le_bytes(words[it]));
        checksums.context = context;
        footer[CHECKSUM].fill(0);
        if checksums.of(&footer, start) != stored {
            return Err(damaged());
        }
        if footer[RESERVED].iter().any(|it| *it != 0) {
            return Err(Error::unsupported("its footer has an unknown field"));
        }
        let metadata = start.checked_sub(u64::from(size) + BLOCK_TRAILER_BYTES);
        Ok(Self {
            checksums,
            metadata: (metadata.and_then(|it| handle(it, size.into()))).ok_or_else(damaged)?,
            index: None,
        })
    }
}

fn damaged() -> Error {
    Error::corrupt("the footer is damaged")
}
