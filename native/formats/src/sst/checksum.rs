//! The checksums of an SST file's blocks.

use fluss_core::{Error, Result};

/// How all blocks of one file are checked.
#[derive(Clone, Copy, Default)]
pub struct Checksums {
    is_xxh3: bool,
    /// From format 6 on, a checksum also depends on this and on the block's place, unless it is zero.
    pub(super) context: u32,
}

impl Checksums {
    pub(super) fn of_type(number: u8) -> Result<Self> {
        const CRC32C: u8 = 1;
        const XXH3: u8 = 4;
        match number {
            CRC32C | XXH3 => Ok(Self {
                is_xxh3: number == XXH3,
                context: 0,
            }),
            _ => Err(Error::unsupported(format!(
                "it has checksums of type {number}"
            ))),
        }
    }

    /// For `bytes` that start at this `offset` of the file.
    pub fn of(self, bytes: &[u8], offset: u64) -> u32 {
        const CRC_MASK: u32 = 0xa282_ead8;
        const LAST_BYTE_FACTOR: u32 = 0x6b90_83d9;
        let checksum = match bytes.split_last().filter(|_| self.is_xxh3) {
            Some((last, rest)) => {
                let hash = twox_hash::XxHash3_64::oneshot(rest) as u32;
                hash ^ u32::from(*last).wrapping_mul(LAST_BYTE_FACTOR)
            }
            None => (crc_fast::crc32_iscsi(bytes).rotate_right(15)).wrapping_add(CRC_MASK),
        };
        match self.context {
            0 => checksum,
            context => {
                let place = (offset as u32).wrapping_add((offset >> 32) as u32);
                checksum.wrapping_add(context ^ place)
            }
        }
    }
}
