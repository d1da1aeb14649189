//! A bucket's log: fetching it from tablet servers, and decoding its batches.

mod arrow_payload;
mod bucket;
mod decoder;
mod fetcher;
mod header;
mod lanes;
mod request;
mod row_payload;
mod start_order;
mod temporal;
#[cfg(test)]
pub(crate) mod testing;
#[cfg(test)]
mod tests;

pub(crate) use arrow_payload::append as append_arrow_payload;
pub(crate) use bucket::{BatchConsumer, LogScan, read_log};
pub(crate) use decoder::{Decoder, LogFormat, Records};
pub(crate) use header::{PREFIX_BYTES, Span, WireBatch, batch_size};
