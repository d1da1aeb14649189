//! Reads Apache Fluss tables as streams of Arrow batches.

mod budget;
mod columns;
mod compression;
mod error;
mod json;
mod rows;
mod storage;
mod table;
