//! Decodes the values of a snapshot: perhaps a tag, a schema id, and a row of that schema.

use fluss_core::{Error, Result, TableDescriptor};

use crate::columns::BatchBuilder;
use crate::layout::Layouts;
use crate::rows::{RowDecoder, RowFormat};

pub struct ValueDecoder<'a> {
    layouts: &'a dyn Layouts,
    format: RowFormat,
    tag_bytes: usize,
    /// A table has so few schemas that a list is faster than a map.
    by_schema: Vec<(i16, RowDecoder)>,
}

impl<'a> ValueDecoder<'a> {
    pub fn new(table: &TableDescriptor, layouts: &'a dyn Layouts) -> Result<Self> {
        let unknown = |what, value: &str| {
            Error::unsupported(format!("the {what} `{value}` is not read natively"))
        };
        let format = table.property("table.kv.format").unwrap_or("COMPACTED");
        let format = match format.to_ascii_uppercase().as_str() {
            "COMPACTED" => RowFormat::Compacted,
            "INDEXED" => RowFormat::Indexed,
            _ => return Err(unknown("KV format", format)),
        };
        let tag_bytes = match table.property("table.kv.value-layout-version") {
            None | Some("1") => 0,
            Some("2") => 8,
            Some(other) => return Err(unknown("KV value layout", other)),
        };
        Ok(Self {
            layouts,
            format,
            tag_bytes,
            by_schema: Vec::new(),
        })
    }

    /// Appends one value to each column of `batch`. It waits only for a schema that is new to it.
    #[inline]
    pub async fn append(&mut self, value: &[u8], batch: &mut BatchBuilder) -> Result<()> {
        let body = value.get(self.tag_bytes..);
        let (schema_id, row) = (body.and_then(<[u8]>::split_first_chunk))
            .ok_or_else(|| Error::corrupt("a value is cut short"))?;
        let schema_id = i16::from_le_bytes(*schema_id);
        if let Some((_, known)) = self.by_schema.iter().find(|(id, _)| *id == schema_id) {
            return known.append(row, batch);
        }
        let layout = self.layouts.layout(schema_id.into()).await?;
        let decoder = RowDecoder::new(self.format, &layout);
        decoder.append(row, batch)?;
        self.by_schema.push((schema_id, decoder));
        Ok(())
    }
}
