//! The rows of one split.

use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use arrow::array::RecordBatch;
use arrow::datatypes::SchemaRef;
use fluss_reader::{Client, Content, Ending, Reader, Scan, Split};
use futures::Stream;

use crate::error::{Error, ErrorKind, Result};
use crate::standard::Standard;

/// A stream of batches that any executor can poll. It ends after an error.
///
/// A thread of its own reads ahead, within the memory budget. Dropping the stream cancels that.
#[must_use]
pub struct Batches {
    schema: SchemaRef,
    table: String,
    /// Absent after the end.
    reader: Option<Reader>,
}

impl Batches {
    pub(crate) fn start(client: Arc<Client>, scan: Scan, part: Split) -> Result<Self> {
        let standard = Standard::new(scan.plan.output_columns().map_err(Error::of)?);
        let (schema, table) = (standard.schema.clone(), scan.table.to_string());
        let reader = Reader::open(client, scan, Box::new(standard)).map_err(Error::of)?;
        reader.add_split(0, part).map_err(Error::of)?;
        Ok(Self {
            schema,
            table,
            reader: Some(reader),
        })
    }

    /// The schema of every batch.
    pub fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    fn failure(&self, ending: fluss_core::Result<Ending>) -> Option<Error> {
        let table = &self.table;
        match ending {
            Ok(Ending::Finished) => None,
            Ok(Ending::PartitionDropped) => Some(Error::new(
                ErrorKind::Expired,
                format!("table {table}: the split's partition was dropped after planning"),
            )),
            // There is no other reader to hand over to.
            Ok(Ending::HandOver(error)) => Some(Error::of(error.at(format_args!("table {table}")))),
            Err(error) => Some(Error::of(error)),
        }
    }
}

impl Stream for Batches {
    type Item = Result<RecordBatch>;

    fn poll_next(mut self: Pin<&mut Self>, task: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        while let Some(reader) = &self.reader {
            match ready!(reader.poll_next(task)).content {
                Content::Rows(batch, _) if batch.rows.num_rows() > 0 => {
                    return Poll::Ready(Some(Ok(batch.rows)));
                }
                // Messages go to the program's `tracing` subscriber, and so are never in the queue.
                Content::Rows(..) | Content::Warning(_) | Content::Info(_) | Content::Debug(_) => {}
                Content::End(ending) => {
                    self.reader = None;
                    return Poll::Ready(self.failure(ending).map(Err));
                }
            }
        }
        Poll::Ready(None)
    }
}

impl fmt::Debug for Batches {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Batches")
            .field("table", &self.table)
            .finish_non_exhaustive()
    }
}
