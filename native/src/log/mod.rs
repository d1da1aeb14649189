//! A bucket's log: fetching it from tablet servers, and decoding its batches.

mod arrow_payload;
mod bucket;
mod decoder;
mod fetcher;
mod header;
mod lanes;
mod request;
mod temporal;

pub(crate) use bucket::{LogScan, read_log};
