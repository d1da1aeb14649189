//! Seeded property tests of the decoders and merges.
#![allow(clippy::panic, clippy::unwrap_used)]

mod aggregate;
mod log;
mod merge;
mod overlap;
mod rows;
mod sst;
mod values;
