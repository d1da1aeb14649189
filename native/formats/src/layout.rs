//! How the columns of one schema version feed the columns of a scan.

use std::sync::Arc;

use fluss_core::{ColumnType, Error, ErrorKind, NamedType, Result, Schema};
use futures::future::BoxFuture;

/// Finds the layout for any version of a table's schema, which may take a call to a server.
pub trait Layouts: Send + Sync {
    /// How rows that were written under `schema_id` feed the scan.
    fn layout(&self, schema_id: i32) -> BoxFuture<'_, Result<Arc<Layout>>>;
}

/// Where each column of a stored row or batch goes.
#[derive(Clone, Debug)]
pub struct Layout {
    /// The stored columns in order, each with its position in the scan if the scan reads it.
    pub stored: Vec<(ColumnType, Option<usize>)>,
    /// Positions in the scan of the columns that were added later, and so are null.
    pub missing: Vec<usize>,
    /// The scan's columns, whose rows may leave stored fields out.
    pub wanted: Arc<[NamedType]>,
}

impl Layout {
    /// Matches the columns of `schema`, by id, to a scan's `columns`, whose ids are `ids`.
    pub fn by_id(schema: &Schema, columns: &[NamedType], ids: &[i32]) -> Result<Self> {
        let mut stored = Vec::with_capacity(schema.columns.len());
        for (position, column) in schema.columns.iter().enumerate() {
            let target = ids
                .iter()
                .position(|id| Some(*id) == schema.id_at(position));
            if target
                .is_some_and(|target| !column.column_type.includes(&columns[target].column_type))
            {
                return Err(Error::new(
                    ErrorKind::SchemaMismatch,
                    format!("column `{}` has changed its type", column.name),
                ));
            }
            stored.push((column.column_type.clone(), target));
        }
        let missing = (0..ids.len())
            .filter(|target| stored.iter().all(|(_, fed)| *fed != Some(*target)))
            .collect();
        Ok(Self {
            stored,
            missing,
            wanted: columns.into(),
        })
    }

    /// Matches the stored `columns` to those `wanted` by name.
    pub fn of(columns: &[NamedType], wanted: &[NamedType]) -> Self {
        let target = |name: &str| wanted.iter().position(|it| it.name == name);
        let is_stored = |name: &str| columns.iter().any(|it| it.name == name);
        Self {
            stored: columns
                .iter()
                .map(|it| (it.column_type.clone(), target(&it.name)))
                .collect(),
            missing: (0..wanted.len())
                .filter(|at| !is_stored(&wanted[*at].name))
                .collect(),
            wanted: wanted.into(),
        }
    }

    /// The layout of batches from which a server has removed all columns but those at `positions`.
    pub fn projected(&self, positions: &[usize]) -> Self {
        let kept = positions.iter().filter_map(|it| self.stored.get(*it));
        Self {
            stored: kept.cloned().collect(),
            ..self.clone()
        }
    }
}
