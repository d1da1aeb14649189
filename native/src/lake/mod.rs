//! A table's lake: Paimon or Iceberg, read by their own crates through our storage layer.
#![cfg_attr(not(all(feature = "iceberg", feature = "paimon")), allow(dead_code))]

mod allow_list;
mod conform;
mod files;
#[cfg(feature = "iceberg")]
mod iceberg;
mod listing;
#[cfg(any(feature = "iceberg", feature = "paimon"))]
mod paged;
#[cfg(feature = "paimon")]
mod paimon;
mod request;
mod settings;
mod split;

use std::sync::Arc;

pub(crate) use self::listing::{Listed, Listing, list_snapshot};
#[cfg(feature = "paimon")]
pub(crate) use self::paimon::decode as decode_paimon_split;
pub(crate) use self::split::read_lake;
use crate::spec::{ScanSpec, StorageOptions};
use crate::stats::Stats;
use crate::storage::Storage;

/// What the lake splits of one reader share.
pub(crate) struct LakeScan {
    storage: Storage,
    #[cfg(feature = "paimon")]
    paimon_schemas: paimon::Schemas,
}

impl LakeScan {
    pub fn new(spec: &ScanSpec, stats: Arc<Stats>) -> Self {
        let options = StorageOptions {
            settings: settings::for_storage(&spec.lake.catalog),
            ..spec.storage.clone()
        };
        Self {
            storage: Storage::without_tokens(options, spec.client.request_timeout, stats),
            #[cfg(feature = "paimon")]
            paimon_schemas: Default::default(),
        }
    }
}
