//! What the tests, the fuzzer and the micro-benchmarks share. No product crate depends on it.
#![allow(clippy::panic, clippy::unwrap_used)]

pub mod log;
pub mod rows;
pub mod server;
pub mod sst;
pub mod values;

use std::collections::BTreeMap;
use std::time::Duration;

use fluss_core::TableDescriptor;
use fluss_storage::{Storage, StorageOptions};
use serde_json::json;

/// Storage that has no credentials, and so reads only local files.
pub fn local_storage() -> Storage {
    Storage::without_tokens(
        StorageOptions::default(),
        Duration::from_secs(60),
        Default::default(),
    )
}

/// A table with one `BIGINT` column, named `id`.
pub fn table_with(properties: &[(&str, &str)]) -> TableDescriptor {
    let table = json!({
        "schema": {"columns": [{"name": "id", "data_type": {"type": "BIGINT"}}]},
        "properties": BTreeMap::from_iter(properties.iter().copied()),
    });
    serde_json::from_value(table).unwrap()
}
