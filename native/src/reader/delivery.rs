//! The way from a split's stream to the consumer: the plan, the encoder, and back-pressure.

use std::sync::Arc;

use fluss_core::{Batch, BatchEncoder, BatchStream, Budget, PlanEvaluator, Result};
use futures::TryStreamExt;

use super::events::{Content, Event, Queue, SplitId};

/// What all splits of a reader deliver to.
pub(super) struct Delivery {
    pub plan: PlanEvaluator,
    pub encoder: Box<dyn BatchEncoder>,
    pub max_rows: usize,
    /// For the batches that are queued, or that the consumer still holds.
    pub budget: Budget,
    pub queue: Arc<Queue>,
}

impl Delivery {
    /// Queues all of `batches` as room allows, and sets `has_delivered` with the first.
    pub async fn deliver(
        &self,
        split: SplitId,
        mut batches: BatchStream<'_>,
        has_delivered: &mut bool,
    ) -> Result<()> {
        let mut uncounted = 0;
        while let Some(batch) = batches.try_next().await? {
            let read = batch.rows.num_rows();
            let mut rest = self.plan.apply(batch, &mut uncounted)?;
            let mut dropped_rows = read - rest.rows.num_rows();
            loop {
                let encoded = self.encoder.encode(self.leading_rows(&rest))?;
                let (taken, rows) = (encoded.rows.num_rows(), rest.rows.num_rows());
                let reservation = self.budget.reserve_in_bursts(encoded.memory()).await?;
                let content = Content::Rows(encoded, reservation);
                let dropped_rows = std::mem::take(&mut dropped_rows);
                self.queue.push(Event {
                    split,
                    content,
                    dropped_rows,
                });
                *has_delivered = true;
                // This lets replies be read and requests be sent between two spells of decoding.
                tokio::task::yield_now().await;
                if taken == rows {
                    break;
                }
                rest = rest.slice(taken, rows - taken);
            }
        }
        Ok(())
    }

    fn leading_rows(&self, batch: &Batch) -> Batch {
        let limit = self.max_rows;
        if batch.rows.num_rows() <= limit {
            return batch.clone();
        }
        batch.slice(0, limit + usize::from(batch.opens_update(limit - 1)))
    }
}
