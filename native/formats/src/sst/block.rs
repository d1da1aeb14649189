//! The blocks of an SST file: where they are, and their compression.

use std::ops::Range;

use fluss_core::{Error, Result};

use super::checksum::Checksums;
use crate::compression::{append_zstd, read_lz4_block, read_snappy};
use crate::varint::{take_length, take_varint};

/// The compression and the checksum, which a block's size does not count.
pub(super) const BLOCK_TRAILER_BYTES: u64 = 5;
/// Far above any block that RocksDB writes; it keeps a damaged size from asking for gigabytes.
const MAX_BLOCK_BYTES: u64 = 256 << 20;
/// Later versions of RocksDB keep flags in the top bits of a block's count of restart points.
const FIRST_FLAG: u32 = 1 << 28;
/// It says that the keys are evenly spread, which only helps a search.
const UNIFORM_KEYS: u32 = 1 << 29;

/// Takes the place of a block, with its trailer, off the front of `bytes`.
pub(super) fn take_handle(bytes: &mut &[u8]) -> Option<Range<u64>> {
    let (start, size) = (take_varint(bytes)?, take_varint(bytes)?);
    handle(start, size)
}

pub(super) fn handle(start: u64, size: u64) -> Option<Range<u64>> {
    let size = Some(size).filter(|it| *it <= MAX_BLOCK_BYTES)?;
    Some(start..start.checked_add(size + BLOCK_TRAILER_BYTES)?)
}

/// Replaces the content of `out` by the entries of the block that is `stored` from `offset` on.
pub fn unpack_block(
    stored: &[u8],
    offset: u64,
    checksums: Checksums,
    out: &mut Vec<u8>,
) -> Result<()> {
    let Some((checked @ [content @ .., compression], checksum)) = stored.split_last_chunk() else {
        return Err(Error::corrupt("a block is cut short"));
    };
    // Few inputs of a fuzzer would get past the checksum, to the code behind it.
    if !cfg!(fuzzing) && checksums.of(checked, offset) != u32::from_le_bytes(*checksum) {
        return Err(Error::corrupt("a block fails its checksum"));
    }
    let mut rest = content;
    let length = take_length(&mut rest).filter(|it| *it as u64 <= MAX_BLOCK_BYTES);
    let length = length.ok_or_else(|| {
        Error::corrupt(format!(
            "a block's length is damaged, or over the limit of {MAX_BLOCK_BYTES} bytes"
        ))
    });
    match compression {
        0 => content.clone_into(out),
        1 => read_snappy(content, length?, out)?,
        4 => read_lz4_block(rest, length?, out)?,
        7 => {
            out.clear();
            append_zstd(rest, length?, out)?;
        }
        other => return Err(Error::unsupported(format!("unknown compression {other}"))),
    }
    drop_restart_points(out)
}

/// Restart points are only needed for seeking, so a scan skips them.
fn drop_restart_points(block: &mut Vec<u8>) -> Result<()> {
    let damaged = || Error::corrupt("a block's restart points are damaged");
    let count = u32::from_le_bytes(*block.last_chunk().ok_or_else(damaged)?) & !UNIFORM_KEYS;
    if count >= FIRST_FLAG {
        return Err(Error::unsupported(format!(
            "a block has the unknown flags {:#x}",
            count & !(FIRST_FLAG - 1)
        )));
    }
    let entries = block.len().checked_sub(4 * (count as usize + 1));
    block.truncate(entries.ok_or_else(damaged)?);
    Ok(())
}

/// The names and values in the `entries` of a block of metadata.
pub(super) fn named_values(mut entries: &[u8]) -> Result<Vec<(String, &[u8])>> {
    let (mut name, mut pairs) = (Vec::new(), Vec::new());
    while !entries.is_empty() {
        let pair = (|| {
            let (shared, unshared) = (take_length(&mut entries)?, take_length(&mut entries)?);
            let length = take_length(&mut entries)?;
            name = [name.get(..shared)?, entries.split_off(..unshared)?].concat();
            Some((
                String::from_utf8(name.clone()).ok()?,
                entries.split_off(..length)?,
            ))
        })();
        pairs.push(pair.ok_or_else(|| Error::corrupt("a block of metadata is damaged"))?);
    }
    Ok(pairs)
}
