//! Decompression into a buffer, which does not trust the length that the input claims.

use std::cell::RefCell;
use std::io::{Cursor, Read};

use fluss_core::{Error, Result};
use zstd::zstd_safe::{self, DCtx};

/// A ZSTD block of four bytes can repeat one byte 128 Ki times.
const ZSTD_MAX_RATIO: usize = 32 * 1024;
/// Snappy's is lower.
const LZ4_MAX_RATIO: usize = 255;

thread_local! {
    static ZSTD: RefCell<DCtx<'static>> = RefCell::new(DCtx::create());
}

/// Appends the `length` bytes that the ZSTD `frame` holds.
pub fn append_zstd(frame: &[u8], length: usize, out: &mut Vec<u8>) -> Result<()> {
    let declared = zstd_safe::get_frame_content_size(frame)
        .map_err(|_| Error::corrupt("a ZSTD frame has a bad header"))?;
    if declared.is_some_and(|declared| declared != length as u64) {
        return Err(wrong_length("ZSTD", length));
    }
    check_ratio("ZSTD", frame, ZSTD_MAX_RATIO, length)?;
    reserve(length, out)?;
    let start = out.len();
    let mut tail = Cursor::new(out);
    tail.set_position(start as u64);
    match ZSTD.with_borrow_mut(|context| context.decompress(&mut tail, frame)) {
        Ok(written) if written == length => Ok(()),
        Ok(_) => Err(wrong_length("ZSTD", length)),
        Err(code) => Err(Error::corrupt(format!(
            "a ZSTD frame is damaged: {}",
            zstd_safe::get_error_name(code)
        ))),
    }
}

/// Appends the `length` bytes that the LZ4 `frame` holds.
pub fn append_lz4_frame(frame: &[u8], length: usize, out: &mut Vec<u8>) -> Result<()> {
    check_ratio("LZ4", frame, LZ4_MAX_RATIO, length)?;
    reserve(length, out)?;
    let mut decoder = lz4_flex::frame::FrameDecoder::new(frame).take(length as u64 + 1);
    match decoder.read_to_end(out) {
        Ok(written) if written == length => Ok(()),
        Ok(_) => Err(wrong_length("LZ4", length)),
        Err(error) => Err(Error::corrupt(format!("an LZ4 frame is damaged: {error}"))),
    }
}

/// Replaces the content of `out` by the `length` bytes that the bare LZ4 `block` holds.
pub fn read_lz4_block(block: &[u8], length: usize, out: &mut Vec<u8>) -> Result<()> {
    read_block("LZ4", block, length, out, |room| {
        lz4_flex::block::decompress_into(block, room).ok()
    })
}

/// Replaces the content of `out` by the `length` bytes that the Snappy `block` holds.
pub fn read_snappy(block: &[u8], length: usize, out: &mut Vec<u8>) -> Result<()> {
    read_block("Snappy", block, length, out, |room| {
        snap::raw::Decoder::new().decompress(block, room).ok()
    })
}

fn read_block(
    codec: &str,
    block: &[u8],
    length: usize,
    out: &mut Vec<u8>,
    decompress: impl FnOnce(&mut [u8]) -> Option<usize>,
) -> Result<()> {
    check_ratio(codec, block, LZ4_MAX_RATIO, length)?;
    reserve(length.saturating_sub(out.len()), out)?;
    // Overwriting the last block spares filling the room with zeros.
    out.resize(length, 0);
    match decompress(out) {
        Some(written) if written == length => Ok(()),
        _ => Err(wrong_length(codec, length)),
    }
}

fn check_ratio(codec: &str, input: &[u8], max_ratio: usize, length: usize) -> Result<()> {
    if length / max_ratio > input.len() {
        return Err(wrong_length(codec, length));
    }
    Ok(())
}

fn reserve(length: usize, out: &mut Vec<u8>) -> Result<()> {
    out.try_reserve(length)
        .map_err(|error| Error::internal(format!("no memory for {length} bytes: {error}")))
}

fn wrong_length(codec: &str, length: usize) -> Error {
    Error::corrupt(format!(
        "{codec} data does not hold the {length} bytes that it claims"
    ))
}
