//! Table schemas, and how the columns of one schema version feed the columns of a scan.

use std::sync::Arc;

use serde::Deserialize;

use super::types::{ColumnType, NamedType};
use crate::error::{Error, ErrorKind, Result};

/// One version of a table's columns.
#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Schema {
    pub columns: Vec<StoredColumn>,
    #[serde(default)]
    pub primary_key: Vec<String>,
}

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct StoredColumn {
    pub name: String,
    /// Absent in schemas from before Fluss had column ids, where the position is the id.
    pub id: Option<i32>,
    #[serde(rename = "data_type")]
    pub column_type: ColumnType,
}

/// Where each column of a stored row or batch goes.
#[derive(Clone, Debug)]
pub(crate) struct Layout {
    /// The stored columns in order, each with its position in the scan if the scan reads it.
    pub stored: Vec<(ColumnType, Option<usize>)>,
    /// Positions in the scan of the columns that were added later, and so are null.
    pub missing: Vec<usize>,
    /// The scan's columns, whose rows may leave stored fields out.
    pub wanted: Arc<[NamedType]>,
}

impl Schema {
    pub fn id_at(&self, position: usize) -> Option<i32> {
        let column = self.columns.get(position)?;
        Some(column.id.unwrap_or(position as i32))
    }

    pub fn column(&self, name: &str) -> Result<NamedType> {
        let found = self.columns.iter().find(|it| it.name == name);
        let found = found.ok_or_else(|| Error::corrupt(format!("no column is named `{name}`")))?;
        Ok(NamedType {
            name: found.name.clone(),
            column_type: found.column_type.clone(),
        })
    }

    /// Finds the scan's columns by name, and checks that their types are as planned.
    pub fn positions_of(&self, wanted: &[NamedType]) -> Result<Vec<usize>> {
        let mismatch = |column: &NamedType, problem: String| {
            let message = format!(
                "the query's schema does not match the table's: column `{}` {problem}",
                column.name
            );
            Error::new(ErrorKind::SchemaMismatch, message)
        };
        let mut positions = Vec::with_capacity(wanted.len());
        for column in wanted {
            let found = self.columns.iter().position(|it| it.name == column.name);
            let position = found.ok_or_else(|| mismatch(column, "does not exist".into()))?;
            let actual = &self.columns[position].column_type;
            if !actual.includes(&column.column_type) {
                let planned = &column.column_type;
                return Err(mismatch(column, format!("is {actual}, not {planned}")));
            }
            if positions.contains(&position) {
                return Err(mismatch(column, "is selected twice".into()));
            }
            positions.push(position);
        }
        Ok(positions)
    }

    /// Matches this version's columns, by id, to a scan's `columns`, whose ids are `ids`.
    pub fn layout(&self, columns: &[NamedType], ids: &[i32]) -> Result<Layout> {
        let mut stored = Vec::with_capacity(self.columns.len());
        for (position, column) in self.columns.iter().enumerate() {
            let target = ids.iter().position(|id| Some(*id) == self.id_at(position));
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
        Ok(Layout {
            stored,
            missing,
            wanted: columns.into(),
        })
    }
}

impl Layout {
    /// For rows stored with `columns`, which the scan's columns match by name.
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
