//! Admits an SST file only if all that it says about itself is known.

use fluss_core::{Error, Result};

use super::block::named_values;
use super::index::IndexFormat;

/// Properties that must be there, with one of these values.
const REQUIRED: [(&str, &[&[u8]]); 5] = [
    ("rocksdb.block.based.table.index.type", &[&[0; 4]]),
    ("rocksdb.column.family.id", &[&[0]]),
    ("rocksdb.comparator", &[b"leveldb.BytewiseComparator"]),
    ("rocksdb.merge.operands", &[&[0]]),
    ("rocksdb.num.range-deletions", &[&[0]]),
];
const COMPRESSION: &str = "rocksdb.compression";
const USER_KEYS: &str = "rocksdb.index.key.is.user.key";
const DELTAS: &str = "rocksdb.index.value.is.delta.encoded";
/// Beginnings of the names, after `rocksdb.`, of properties that mean nothing to a scan.
const HARMLESS: &[&str] = &[
    "block.based.table.decoupled.partitioned.filters",
    "block.based.table.prefix.filtering",
    "block.based.table.whole.key.filtering",
    "column.family.name",
    "compression_options",
    "creating.",
    "creation.time",
    "data.block.restart.interval",
    "data.size",
    "deleted.keys",
    "file.creation.time",
    "filter.",
    "fixed.key.length",
    "format.version",
    "index.block.restart.interval",
    "index.size",
    "key.largest.seqno",
    "key.smallest.seqno",
    "merge.operator",
    "newest.key.time",
    "num.data.blocks",
    "num.entries",
    "num.filter_entries",
    "num.uniform.blocks",
    "oldest.key.time",
    "original.file.number",
    "prefix.extractor.name",
    "property.collectors",
    "raw.",
    "seqno.time.map",
    "tail.start.offset",
];

pub(super) fn check_properties(entries: &[u8]) -> Result<IndexFormat> {
    let properties = named_values(entries)?;
    let value_of = |wanted: &str| Some(properties.iter().find(|(name, _)| name == wanted)?.1);
    let require = |name: &str, is_allowed: &dyn Fn(&[u8]) -> bool| match value_of(name) {
        Some(value) if is_allowed(value) => Ok(()),
        other => Err(Error::unsupported(format!(
            "the property {name} is \"{}\"",
            other.unwrap_or_default().escape_ascii()
        ))),
    };
    for (name, allowed) in REQUIRED {
        require(name, &|it| allowed.contains(&it))?;
    }
    require(COMPRESSION, &is_known_compression)?;
    let is_known = |name: &str| {
        let short = name.strip_prefix("rocksdb.").unwrap_or_default();
        HARMLESS.iter().any(|it| short.starts_with(it))
            || REQUIRED.iter().any(|(required, _)| *required == name)
            || [COMPRESSION, USER_KEYS, DELTAS].contains(&name)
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

/// Format 7 names a set of codecs, and then each codec that some block has by its number in hex.
fn is_known_compression(value: &[u8]) -> bool {
    const NAMES: [&[u8]; 5] = [b"NoCompression", b"Snappy", b"LZ4", b"ZSTD", b";;"];
    const NUMBERS: [&[u8]; 3] = [b"01", b"04", b"07"];
    let numbers = value.strip_prefix(b"BuiltinV2;");
    match numbers.and_then(|it| it.strip_suffix(b";")) {
        Some(numbers) => numbers.chunks(2).all(|it| NUMBERS.contains(&it)),
        None => NAMES.contains(&value),
    }
}
