//! The columns that a scan reads, and where they are in each version of the table's schema.

use std::collections::HashMap;
use std::sync::Arc;

use fluss_core::{NamedType, Result};
use fluss_formats::{Layout, Layouts};
use futures::future::BoxFuture;
use tokio::sync::Mutex;

use super::Table;

pub struct Projection {
    pub table: Arc<Table>,
    pub columns: Vec<NamedType>,
    /// Where the columns are in the schema of the table's descriptor.
    pub(crate) positions: Vec<usize>,
    layouts: Mutex<HashMap<i32, Arc<Layout>>>,
}

impl Projection {
    /// Fails unless the table has these columns, with these types.
    pub fn new(table: Arc<Table>, columns: &[NamedType]) -> Result<Self> {
        Ok(Self {
            positions: table.descriptor.schema.positions_of(columns)?,
            table,
            columns: columns.into(),
            layouts: Mutex::default(),
        })
    }

    async fn find_layout(&self, schema_id: i32) -> Result<Layout> {
        let latest = &self.table.descriptor.schema;
        let ids: Vec<_> = self
            .positions
            .iter()
            .filter_map(|it| latest.id_at(*it))
            .collect();
        if schema_id == self.table.schema_id {
            return Layout::by_id(latest, &self.columns, &ids);
        }
        let schema = self.table.other_schema(schema_id).await?;
        Layout::by_id(&schema, &self.columns, &ids)
    }
}

impl Layouts for Projection {
    fn layout(&self, schema_id: i32) -> BoxFuture<'_, Result<Arc<Layout>>> {
        Box::pin(async move {
            let mut layouts = self.layouts.lock().await;
            if let Some(known) = layouts.get(&schema_id) {
                return Ok(known.clone());
            }
            let layout = self.find_layout(schema_id).await;
            let layout = layout.map_err(|error| error.at(format_args!("schema {schema_id}")))?;
            Ok(layouts.entry(schema_id).or_insert(Arc::new(layout)).clone())
        })
    }
}
