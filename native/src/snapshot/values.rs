//! Decodes the values of a snapshot: perhaps a tag, a schema id, and a row of that schema.

use crate::columns::BatchBuilder;
use crate::error::{Error, Result};
use crate::merge::StoredValues;
use crate::rows::{RowDecoder, RowFormat};
use crate::table::Table;

pub(super) struct ValueDecoder<'a> {
    table: &'a Table,
    format: RowFormat,
    tag_bytes: usize,
    /// A table has few schemas.
    by_schema: Vec<(i16, RowDecoder)>,
}

impl<'a> ValueDecoder<'a> {
    pub fn new(table: &'a Table) -> Result<Self> {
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
            table,
            format,
            tag_bytes,
            by_schema: Vec::new(),
        })
    }
}

impl StoredValues for ValueDecoder<'_> {
    #[inline]
    async fn append(&mut self, value: &[u8], batch: &mut BatchBuilder) -> Result<()> {
        let body = value.get(self.tag_bytes..);
        let (schema_id, row) = (body.and_then(<[u8]>::split_first_chunk))
            .ok_or_else(|| Error::corrupt("a value is cut short"))?;
        let schema_id = i16::from_le_bytes(*schema_id);
        if let Some((_, known)) = self.by_schema.iter().find(|(id, _)| *id == schema_id) {
            return known.append(row, batch);
        }
        let layout = Box::pin(self.table.layout(schema_id.into())).await?;
        let decoder = RowDecoder::new(self.format, &layout);
        decoder.append(row, batch)?;
        self.by_schema.push((schema_id, decoder));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::reader::faulty_server::{Answer, FaultyServer, TABLE_ID};
    use crate::rows::testing::{Value, value_at};
    use crate::rpc::Cluster;

    /// The 0.9.1 servers of the Java tests make no table with layout 2.
    #[tokio::test]
    async fn each_value_layout_gives_its_row() {
        for (layout, tag) in [("1", &[][..]), ("2", &[0xee; 8])] {
            let server = FaultyServer::start(|_| Answer::Silence);
            let property = "table.kv.value-layout-version".into();
            server.properties.lock().insert(property, layout.into());
            let scan = server.scan();
            let cluster = Arc::new(Cluster::new(scan.client.clone()));
            let table = Table::open(cluster, &scan, Arc::default(), Some(TABLE_ID)).await;
            let table = table.unwrap();
            let mut decoder = ValueDecoder::new(&table).unwrap();

            let value = [tag, &[1, 0], &[0, 42]].concat();
            for length in 0..value.len() {
                let mut batch = BatchBuilder::new(&table.arrow_schema);
                assert!(decoder.append(&value[..length], &mut batch).await.is_err());
            }
            let mut batch = BatchBuilder::new(&table.arrow_schema);
            decoder.append(&value, &mut batch).await.unwrap();
            let rows = batch.finish(1).unwrap();
            assert_eq!(value_at(rows.column(0), 0), Value::Number(42));
        }
    }
}
