//! What the fuzzer calls. On any bytes a decoder must end soon, in little memory, and not panic.

#[cfg(test)]
mod seeds;

use std::time::Duration;

use crate::batch::Batch;
use crate::columns::arrow_schema;
use crate::error::{Error, Result};
use crate::filter::Predicate;
use crate::log::{Decoder, LogFormat, Records, Span};
use crate::merge::SortedMerge;
use crate::rows::RowFormat;
use crate::snapshot::{Sst, runs_of};
use crate::spec::{ScanSpec, SplitSpec, StorageOptions, parse_descriptor};
use crate::storage::Storage;
use crate::table::schema::Layout;
use crate::table::types::{ColumnType, NamedType};

const LOG_FORMATS: [LogFormat; 3] = [
    LogFormat::Arrow,
    LogFormat::Rows(RowFormat::Indexed),
    LogFormat::Rows(RowFormat::Compacted),
];

/// One for each way in which values are stored.
const SCALARS: [ColumnType; 17] = [
    ColumnType::Boolean,
    ColumnType::TinyInt,
    ColumnType::SmallInt,
    ColumnType::Int,
    ColumnType::BigInt,
    ColumnType::Float,
    ColumnType::Double,
    ColumnType::Char(12),
    ColumnType::String,
    ColumnType::Binary(3),
    ColumnType::Decimal {
        precision: 5,
        scale: 2,
    },
    ColumnType::Decimal {
        precision: 38,
        scale: 10,
    },
    ColumnType::Time(3),
    ColumnType::Timestamp(0),
    ColumnType::Timestamp(3),
    ColumnType::Timestamp(6),
    ColumnType::TimestampLtz(9),
];

/// Decodes log batches, after three bytes that choose the format, the types and the columns to read.
pub fn log(input: &[u8], mut each: impl FnMut(&[NamedType], Batch) -> Result<()>) -> Result<()> {
    let [format, scalar, chosen, bytes @ ..] = input else {
        return Ok(());
    };
    let stored = columns_of(&SCALARS[usize::from(*scalar) % SCALARS.len()]);
    let wanted = (0..).zip(&stored).filter(|(bit, _)| chosen >> bit & 1 == 1);
    let wanted: Vec<_> = wanted.map(|(_, column)| column.clone()).collect();
    let layout = Layout::of(&stored, &wanted);
    let decoder = Decoder {
        format: LOG_FORMATS[usize::from(*format) % LOG_FORMATS.len()],
        schema: arrow_schema(&wanted),
        check_crc: false,
    };
    let span = Span::of(bytes)?;
    let mut records = Records {
        bytes: bytes[..span.size].to_vec().into(),
        offsets: 1..span.next_offset.unwrap_or(0),
        projection: None,
        high_watermark: 0,
        origin: None,
    };
    while !records.is_consumed() {
        each(&wanted, decoder.decode(&mut records, Some(&layout))?)?;
    }
    Ok(())
}

/// The type alone, in an array, and in the rows of a map.
fn columns_of(scalar: &ColumnType) -> Vec<NamedType> {
    let named = |name: &str, column_type| NamedType {
        name: name.into(),
        column_type,
    };
    let array = ColumnType::Array(scalar.clone().into());
    let row = ColumnType::Row(vec![named("a", scalar.clone()), named("b", array.clone())]);
    let map = ColumnType::Map(ColumnType::String.into(), row.into());
    vec![
        named("a", scalar.clone()),
        named("b", array),
        named("c", map),
    ]
}

/// Reads an SST file, and counts its live keys.
pub fn sst(input: &[u8]) -> Result<usize> {
    let file = tempfile::NamedTempFile::new().map_err(Error::internal)?;
    std::fs::write(&file, input).map_err(Error::internal)?;
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build();
    runtime.map_err(Error::internal)?.block_on(async {
        let storage = Storage::without_tokens(
            StorageOptions::default(),
            Duration::from_secs(60),
            Default::default(),
        );
        let sst = Sst::inspect(&storage, &file.path().to_string_lossy()).await?;
        let (mut merge, mut keys) = (SortedMerge::new(runs_of(vec![sst], &storage, 1 << 20).0), 0);
        while merge.advance_in_place()? || merge.advance().await? {
            keys += usize::from(merge.entry().is_some());
        }
        Ok(keys)
    })
}

/// Parses the bytes as each thing that describes a read, and says whether they are any of them.
pub fn split(input: &[u8]) -> bool {
    #[cfg(feature = "paimon")]
    {
        use base64::prelude::{BASE64_STANDARD, Engine};
        if crate::lake::decode_paimon_split(&BASE64_STANDARD.encode(input)).is_ok() {
            return true;
        }
    }
    parse_descriptor::<SplitSpec>(input).is_ok()
        || parse_descriptor::<ScanSpec>(input).is_ok()
        || crate::json::parse::<Predicate>(input).is_ok()
        || crate::json::parse::<ColumnType>(input).is_ok()
}
