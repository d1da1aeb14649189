//! Decodes the batches of a bucket's log, in each of Fluss's log formats, and encodes those of the
//! format ARROW.

mod arrow_payload;
mod decoder;
mod encoder;
mod header;
mod probe;
mod row_payload;
mod temporal;

pub use arrow_payload::append as append_arrow_payload;

pub use decoder::{Decoder, LogFormat, Records};
pub use encoder::{Compression, PayloadEncoder};
pub use header::{PREFIX_BYTES, Span, WireBatch, batch_size};
pub use probe::Probe;
