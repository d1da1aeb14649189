//! Makes a scan's output of the columns that it reads: it drops rows, and takes fields out of rows.

use arrow::array::{BooleanArray, RecordBatch, RecordBatchOptions};
use arrow::compute::filter_record_batch;
use arrow::datatypes::SchemaRef;

use crate::batch::Batch;
use crate::columns::arrow_schema;
use crate::error::{Error, Result};
use crate::filter::{Predicate, Thinning};
use crate::spec::ScanSpec;
use crate::table::path::values_at;
use crate::table::types::NamedType;

pub(super) struct Output {
    columns: Vec<NamedType>,
    thinning: Option<Thinning>,
    filter: Option<Predicate>,
    flattened: Option<Vec<Vec<String>>>,
    schema: SchemaRef,
}

impl Output {
    pub fn new(spec: &ScanSpec) -> Result<Self> {
        Ok(Self {
            columns: spec.columns.clone(),
            // Flink may drop a column after it has found that the column's test decides nothing.
            thinning: spec
                .thinning
                .clone()
                .filter(|it| it.predicate.fits(&spec.columns)),
            filter: spec.filter.clone(),
            flattened: spec.flattened.clone(),
            schema: arrow_schema(&spec.output_columns()?),
        })
    }

    pub fn of(&self, mut batch: Batch) -> Result<Batch> {
        if let Some(thinning) = &self.thinning {
            batch = thinning.apply(&self.columns, batch)?;
        }
        if let Some(filter) = &self.filter {
            let kept = BooleanArray::new(filter.select(&self.columns, &batch.rows)?, None);
            let rows = filter_record_batch(&batch.rows, &kept).map_err(Error::internal)?;
            batch = Batch::of_state(rows);
        }
        if let Some(paths) = &self.flattened {
            let fields = paths
                .iter()
                .map(|path| values_at(path, &self.columns, batch.rows.columns()));
            let options = RecordBatchOptions::new().with_row_count(Some(batch.rows.num_rows()));
            let rows = RecordBatch::try_new_with_options(
                self.schema.clone(),
                fields.collect::<Result<_>>()?,
                &options,
            );
            batch.rows = rows.map_err(Error::internal)?;
        }
        Ok(batch)
    }
}
