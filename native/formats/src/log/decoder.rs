//! Turns log bytes, local or remote, into batches.

use std::iter::repeat_n;
use std::ops::Range;
use std::sync::Arc;

use arrow::datatypes::SchemaRef;
use bytes::{Buf, Bytes};
use fluss_core::{Batch, Error, LogPositions, Result, TableDescriptor, change};

use super::header::WireBatch;
use super::probe::Probe;
use super::{arrow_payload, row_payload};
use crate::columns::{BATCH_BYTES, BatchBuilder};
use crate::layout::{Layout, Layouts};
use crate::rows::{RowDecoder, RowFormat};

/// How a table stores the rows of a batch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LogFormat {
    Arrow,
    Rows(RowFormat),
}

impl LogFormat {
    pub fn of(table: &TableDescriptor) -> Result<Self> {
        let name = table.property("table.log.format").unwrap_or("ARROW");
        match name.to_ascii_uppercase().as_str() {
            "ARROW" => Ok(Self::Arrow),
            "INDEXED" => Ok(Self::Rows(RowFormat::Indexed)),
            "COMPACTED" => Ok(Self::Rows(RowFormat::Compacted)),
            other => Err(Error::unsupported(format!(
                "the log format {other} is not read natively"
            ))),
        }
    }
}

/// Bytes of one bucket's log, and the offsets among them that are wanted. They hold whole wire
/// batches, which are batches as the log stores them.
pub struct Records {
    pub bytes: Bytes,
    /// This range ends beyond the last batch if the server skipped batches that a filter rules out.
    pub offsets: Range<i64>,
    /// The positions of the columns that the server kept, if it removed the others.
    pub projection: Option<Arc<[usize]>>,
    pub high_watermark: i64,
    /// The remote file that the bytes are from.
    pub origin: Option<Arc<str>>,
}

impl Records {
    pub fn is_consumed(&self) -> bool {
        self.offsets.is_empty()
    }

    /// The layout of the next wire batch, which is what [`Decoder::decode`] needs.
    pub async fn next_layout(&self, layouts: &dyn Layouts) -> Result<Option<Arc<Layout>>> {
        let Some(batch) = WireBatch::parse(&self.bytes)?.filter(|it| it.rows > 0) else {
            return Ok(None);
        };
        let layout = layouts.layout(batch.schema_id).await.map_err(|error| {
            // A damaged schema id is better reported as damage than as a missing schema.
            let damage = batch
                .check_crc()
                .err()
                .filter(|_| self.projection.is_none());
            damage.unwrap_or(error)
        })?;
        Ok(Some(match &self.projection {
            Some(positions) => Arc::new(layout.projected(positions)),
            None => layout,
        }))
    }
}

pub struct Decoder {
    pub format: LogFormat,
    pub schema: SchemaRef,
    pub check_crc: bool,
    /// With it, a row that the scan will drop may come with nulls in place of its fields.
    pub probe: Option<Probe>,
}

impl Decoder {
    /// Takes one batch off the front of `records`, from wire batches that have `layout`.
    /// Small ones that arrived together are joined, but nothing waits for more.
    /// After an error, `records.offsets` starts at the wire batch that is at fault.
    pub fn decode(&self, records: &mut Records, layout: Option<&Layout>) -> Result<Batch> {
        let wanted = records.offsets.clone();
        let mut rows = Rows::new(&self.schema);
        let mut schema_id = None;
        loop {
            let next = WireBatch::parse(&records.bytes)?;
            let Some(wire) = next.filter(|it| it.base_offset < wanted.end) else {
                records.offsets.start = wanted.end;
                break;
            };
            let layout =
                layout.filter(|_| *schema_id.get_or_insert(wire.schema_id) == wire.schema_id);
            if wire.rows > 0 && (layout.is_none() || rows.size() >= BATCH_BYTES) {
                break;
            }
            // A server that projects leaves the old checksum in place.
            if self.check_crc && records.projection.is_none() {
                wire.check_crc()?;
            }
            if let Some(layout) =
                layout.filter(|_| wire.rows > 0 && wire.next_offset > wanted.start)
            {
                rows.append(&wire, self, layout)?;
            }
            records.offsets.start = wire.next_offset.clamp(wanted.start, wanted.end);
            records.bytes.advance(wire.size);
        }
        let start = rows.offsets.partition_point(|it| *it < wanted.start);
        let end = rows.offsets.partition_point(|it| *it < wanted.end);
        let batch = rows
            .finish(records)
            .inspect_err(|_| records.offsets = wanted.clone())?;
        Ok(if end - start == batch.rows.num_rows() {
            batch
        } else {
            batch.slice(start, end - start)
        })
    }
}

/// The rows of the batch being built.
struct Rows {
    columns: BatchBuilder,
    offsets: Vec<i64>,
    commit_timestamps: Vec<i64>,
    change_types: Vec<i8>,
    scratch: Vec<u8>,
    /// Made for the first wire batch. The others have the same layout.
    row_decoder: Option<RowDecoder>,
}

impl Rows {
    fn new(schema: &SchemaRef) -> Self {
        Self {
            columns: BatchBuilder::new(schema),
            offsets: Vec::new(),
            commit_timestamps: Vec::new(),
            change_types: Vec::new(),
            scratch: Vec::new(),
            row_decoder: None,
        }
    }

    fn size(&self) -> usize {
        self.columns.size() + self.offsets.len() * (8 + 8 + 1)
    }

    fn append(&mut self, wire: &WireBatch<'_>, decoder: &Decoder, layout: &Layout) -> Result<()> {
        match decoder.format {
            LogFormat::Arrow => self.append_arrow(wire, layout, decoder.probe.as_ref())?,
            LogFormat::Rows(format) => {
                let decoder =
                    (self.row_decoder).get_or_insert_with(|| RowDecoder::new(format, layout));
                row_payload::append(wire, decoder, &mut self.columns, &mut self.change_types)?;
            }
        }
        let offsets = wire.base_offset..wire.base_offset + wire.rows as i64;
        self.offsets.extend(offsets);
        let timestamps = repeat_n(wire.commit_timestamp, wire.rows);
        self.commit_timestamps.extend(timestamps);
        Ok(())
    }

    fn append_arrow(
        &mut self,
        wire: &WireBatch<'_>,
        layout: &Layout,
        probe: Option<&Probe>,
    ) -> Result<()> {
        let stored_types = if wire.append_only { 0 } else { wire.rows };
        let (change_types, message) = (wire.payload.split_at_checked(stored_types))
            .ok_or_else(|| Error::corrupt("the change types are cut short"))?;
        let needed = probe
            .map(|it| it.needed(message, wire.rows, layout))
            .transpose()?;
        arrow_payload::append(
            message,
            wire.rows,
            layout,
            needed.flatten(),
            &mut self.columns,
            &mut self.scratch,
        )?;
        let stored = change_types.iter().map(|it| *it as i8);
        let implied = repeat_n(change::APPEND_ONLY, wire.rows - stored_types);
        self.change_types.extend(stored.chain(implied));
        Ok(())
    }

    fn finish(self, records: &Records) -> Result<Batch> {
        let highest = self.change_types.iter().map(|it| *it as u8).max();
        if let Some(unknown) = highest.filter(|it| *it > change::DELETE as u8) {
            return Err(Error::corrupt(format!(
                "a row has the change type {unknown}"
            )));
        }
        Ok(Batch {
            rows: self.columns.finish(self.offsets.len())?,
            steps: None,
            filtered_early: 0,
            log: Some(LogPositions {
                offsets: self.offsets.into(),
                commit_timestamps: self.commit_timestamps.into(),
                change_types: self.change_types.into(),
                next_offset: records.offsets.start,
                high_watermark: records.high_watermark,
            }),
        })
    }
}
