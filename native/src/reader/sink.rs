//! The way from a split's reader to the consumer, with back-pressure.

use std::sync::Arc;

use super::events::{Content, Event, Queue, SplitId};
use super::output::Output;
use crate::batch::Batch;
use crate::budget::Budget;
use crate::error::{Error, Result};

/// Gives batches the form in which the consumer takes them. It runs on the reader's thread.
pub trait Shaper: Send + Sync {
    /// Reshapes a leading part of `batch`: at least one row if it has any, and never half an update.
    fn shape(&self, batch: Batch) -> Result<Batch>;
}

/// Leaves the columns as they are.
pub struct Columns;

impl Shaper for Columns {
    fn shape(&self, batch: Batch) -> Result<Batch> {
        Ok(batch)
    }
}

/// What all splits of a reader deliver to.
pub(super) struct Outlet {
    pub output: Output,
    pub queue: Queue,
    pub budget: Budget,
    pub max_rows: usize,
    pub table: String,
    /// Locked from decoding to queueing, so that only one batch at a time is outside the budget.
    pub shaper: tokio::sync::Mutex<Box<dyn Shaper>>,
}

/// One split's end of the outlet.
pub(crate) struct Sink {
    pub(super) split: SplitId,
    pub(super) outlet: Arc<Outlet>,
}

impl Sink {
    /// Waits for this split's turn, calls `decode`, and queues the batch as room allows.
    pub async fn send(&self, decode: impl FnOnce() -> Result<Batch>) -> Result<()> {
        let shaper = self.outlet.shaper.lock().await;
        let mut rest = self.outlet.output.of(decode()?)?;
        loop {
            let rows = rest.rows.num_rows();
            let shaped = shaper.shape(self.leading_rows(&rest))?;
            let taken = shaped.rows.num_rows();
            let reservation = self
                .outlet
                .budget
                .reserve_in_bursts(shaped.memory())
                .await?;
            self.push(Content::Rows(shaped, reservation));
            // Lets replies be read and requests be sent between two stretches of decoding.
            tokio::task::yield_now().await;
            if taken == rows {
                return Ok(());
            }
            rest = rest.slice(taken, rows - taken);
        }
    }

    pub fn warn(&self, error: Error) {
        self.push(Content::Warning(self.in_table(error)));
    }

    pub(super) fn in_table(&self, error: Error) -> Error {
        error.at(format_args!("table {}", self.outlet.table))
    }

    pub(super) fn push(&self, content: Content) {
        let split = self.split;
        self.outlet.queue.push(Event { split, content });
    }

    fn leading_rows(&self, batch: &Batch) -> Batch {
        let limit = self.outlet.max_rows;
        if batch.rows.num_rows() <= limit {
            return batch.clone();
        }
        batch.slice(0, limit + usize::from(batch.opens_update(limit - 1)))
    }
}
