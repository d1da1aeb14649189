//! Reads a Parquet file's footer, with the index of where its pages are.

use fluss_core::Result;
use parquet::DecodeResult;
use parquet::errors::ParquetError;
use parquet::file::metadata::{PageIndexPolicy, ParquetMetaData, ParquetMetaDataPushDecoder};

use crate::files::Files;

/// Enough for most footers, which then take one request.
const FIRST_READ_BYTES: u64 = 128 << 10;

pub(super) async fn read(files: &Files, path: &str, size: u64) -> Result<ParquetMetaData> {
    let damaged = |error: ParquetError| files.explain(error);
    let end = size.saturating_sub(FIRST_READ_BYTES)..size;
    let bytes = files.read(path, end.clone()).await?;
    let mut decoder = ParquetMetaDataPushDecoder::try_new(size)
        .map_err(damaged)?
        .with_column_index_policy(PageIndexPolicy::Skip)
        .with_offset_index_policy(PageIndexPolicy::Optional);
    decoder.push_range(end, bytes).map_err(damaged)?;
    loop {
        let missing = match decoder.try_decode().map_err(damaged)? {
            DecodeResult::Data(footer) => return Ok(footer),
            DecodeResult::NeedsData(ranges) => ranges,
            DecodeResult::Finished => return Err(files.damaged("the file has no footer")),
        };
        for range in missing {
            if range.is_empty() || range.end > size {
                return Err(files.damaged("the footer points outside the file"));
            }
            let bytes = files.read(path, range.clone()).await?;
            decoder.push_range(range, bytes).map_err(damaged)?;
        }
    }
}
