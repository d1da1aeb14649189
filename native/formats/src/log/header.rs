//! The framing of log batches.

use bytes::Buf;
use fluss_core::{Error, Result};

/// A batch starts with its base offset and its length. That length does not count these bytes.
pub const PREFIX_BYTES: usize = 12;
const MAGIC_POSITION: usize = 12;
const APPEND_ONLY_FLAG: u8 = 1;
/// Far above what any writer makes; it keeps a damaged count from asking for gigabytes.
const MAX_ROWS: usize = 1 << 24;

/// One batch as the log stores it.
pub struct WireBatch<'a> {
    pub base_offset: i64,
    /// Can lie beyond the last row: a batch without rows still takes up an offset.
    pub next_offset: i64,
    pub commit_timestamp: i64,
    pub schema_id: i32,
    pub append_only: bool,
    pub rows: usize,
    pub payload: &'a [u8],
    /// The size of the whole batch.
    pub size: usize,
    crc: u32,
    checksummed: &'a [u8],
}

/// The size of the batch that starts `bytes`, if enough of it is there to tell.
pub fn batch_size(bytes: &[u8]) -> Result<Option<usize>> {
    let Some(mut length) = bytes.get(8..PREFIX_BYTES) else {
        return Ok(None);
    };
    match length.get_i32_le() {
        length @ 1.. => Ok(Some(PREFIX_BYTES + length as usize)),
        length => Err(Error::corrupt(format!("a batch has the length {length}"))),
    }
}

impl<'a> WireBatch<'a> {
    /// Parses the batch that starts `bytes`, or returns `None` if it is cut short.
    pub fn parse(bytes: &'a [u8]) -> Result<Option<Self>> {
        let Some(batch) = batch_size(bytes)?.and_then(|size| bytes.get(..size)) else {
            return Ok(None);
        };
        let (has_leader_epoch, has_statistics, header_bytes) = match batch[MAGIC_POSITION] {
            0 => (false, false, 48),
            1 => (false, true, 52),
            2 => (true, true, 56),
            version => {
                return Err(Error::unsupported(format!(
                    "a batch has log format version {version}, and only versions 0 to 2 are known"
                )));
            }
        };
        if batch.len() < header_bytes {
            return Err(Error::corrupt("a batch is shorter than its header"));
        }

        let mut rest = batch;
        let base_offset = rest.get_i64_le();
        rest.advance(5); // Length and magic.
        let commit_timestamp = rest.get_i64_le();
        if has_leader_epoch {
            rest.advance(4);
        }
        let crc = rest.get_u32_le();
        let checksummed = rest;
        let schema_id = rest.get_i16_le().into();
        let attributes = rest.get_u8();
        let offsets = i64::from(rest.get_i32_le()) + 1;
        rest.advance(12); // Writer id and batch sequence.
        let rows = rest.get_u32_le() as usize;
        let statistics_bytes = if has_statistics { rest.get_u32_le() } else { 0 };

        if rows > MAX_ROWS {
            return Err(Error::corrupt(format!(
                "a batch of {rows} rows is over the limit of {MAX_ROWS}"
            )));
        }
        let plausible = base_offset >= 0 && offsets >= 1.max(rows as i64);
        let next_offset = base_offset.checked_add(offsets).filter(|_| plausible);
        let payload = rest.get(statistics_bytes as usize..);
        let (Some(next_offset), Some(payload)) = (next_offset, payload) else {
            return Err(Error::corrupt(format!(
                "a batch header is damaged: {rows} rows in {offsets} offsets from {base_offset}, \
                 with {statistics_bytes} bytes of statistics"
            )));
        };
        Ok(Some(Self {
            base_offset,
            next_offset,
            commit_timestamp,
            schema_id,
            append_only: attributes & APPEND_ONLY_FLAG != 0,
            rows,
            payload,
            size: batch.len(),
            crc,
            checksummed,
        }))
    }

    pub fn check_crc(&self) -> Result<()> {
        let computed = crc_fast::crc32_iscsi(self.checksummed);
        if computed == self.crc {
            return Ok(());
        }
        Err(Error::corrupt(format!(
            "a batch fails its CRC check: stored {:08x}, computed {computed:08x}",
            self.crc
        )))
    }
}

/// The whole batches at the start of some log bytes.
pub struct Span {
    pub size: usize,
    /// The offset after the last of them, if there is one.
    pub next_offset: Option<i64>,
}

impl Span {
    /// Walks the headers, and checks that offsets only grow.
    pub fn of(bytes: &[u8]) -> Result<Self> {
        let (mut size, mut next_offset) = (0, None);
        while let Some(batch) = WireBatch::parse(&bytes[size..])? {
            if next_offset.is_some_and(|next| batch.base_offset < next) {
                let offset = batch.base_offset;
                return Err(Error::corrupt(format!(
                    "the log goes back to offset {offset}"
                )));
            }
            size += batch.size;
            next_offset = Some(batch.next_offset);
        }
        Ok(Self { size, next_offset })
    }
}
