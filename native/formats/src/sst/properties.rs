//! Admits an SST file only if all that it says about itself is known.

use fluss_core::{Error, Result};

use super::block::named_values;
use super::index::IndexFormat;

/// Properties that must be there, with one of these values.
const REQUIRED: [(&str, &[&[u8]]); 6] = [
    ("rocksdb.block.based.table.index.type", &[&[0; 4]]),
    ("rocksdb.column.family.id", &[&[0]]),
    ("rocksdb.comparator", &[b"leveldb.BytewiseComparator"]),
    (
        "rocksdb.compression",
        &[b"NoCompression", b"Snappy", b"LZ4", b"ZSTD"],
    ),
    ("rocksdb.merge.operands", &[&[0]]),
    ("rocksdb.num.range-deletions", &[&[0]]),
];
const USER_KEYS: &str = "rocksdb.index.key.is.user.key";
const DELTAS: &str = "rocksdb.index.value.is.delta.encoded";
/// Beginnings of the names, after `rocksdb.`, of properties that mean nothing to a scan.
const HARMLESS: &[&str] = &[
    "block.based.table.prefix.filtering",
    "block.based.table.whole.key.filtering",
    "column.family.name",
    "compression_options",
    "creating.",
    "creation.time",
    "data.size",
    "deleted.keys",
    "file.creation.time",
    "filter.",
    "fixed.key.length",
    "format.version",
    "index.size",
    "merge.operator",
    "num.data.blocks",
    "num.entries",
    "oldest.key.time",
    "prefix.extractor.name",
    "property.collectors",
    "raw.",
];

pub(super) fn check_properties(entries: &[u8]) -> Result<IndexFormat> {
    let properties = named_values(entries)?;
    let value_of = |wanted: &str| Some(properties.iter().find(|(name, _)| name == wanted)?.1);
    for (name, allowed) in REQUIRED {
        let value = value_of(name);
        if !value.is_some_and(|value| allowed.contains(&value)) {
            let value = value.unwrap_or_default().escape_ascii();
            return Err(Error::unsupported(format!(
                "the property {name} is \"{value}\""
            )));
        }
    }
    let is_known = |name: &str| {
        let short = name.strip_prefix("rocksdb.").unwrap_or_default();
        HARMLESS.iter().any(|it| short.starts_with(it))
            || REQUIRED.iter().any(|(required, _)| *required == name)
            || [USER_KEYS, DELTAS].contains(&name)
    };
    if let Some((name, _)) = properties.iter().find(|(name, _)| !is_known(name)) {
        return Err(Error::unsupported(format!(
            "the property {name} is not known"
        )));
    }
    Ok(IndexFormat {
        keys_have_trailer: value_of(USER_KEYS) != Some(&[1]),
        sizes_are_deltas: value_of(DELTAS) == Some(&[1]),
    })
}
