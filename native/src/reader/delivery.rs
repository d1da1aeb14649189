//! The way from a split's stream to the consumer: the plan, the encoder, and back-pressure.

use std::sync::Arc;

use fluss_core::{Batch, BatchEncoder, BatchStream, Budget, PlanEvaluator, Result};
use fluss_formats::aggregate::Aggregator;
use futures::TryStreamExt;

use super::events::{Content, Event, Queue, SplitId};

/// What all splits of a reader deliver to.
pub(super) struct Delivery {
    pub plan: PlanEvaluator,
    pub encoder: Box<dyn BatchEncoder>,
    pub max_rows: usize,
    /// For the batches that are queued, or that the consumer still holds.
    pub budget: Budget,
    /// For the groups of a partial aggregate.
    pub group_budget: Budget,
    pub queue: Arc<Queue>,
}

impl Delivery {
    /// Queues all of `batches` as room allows, and sets `has_delivered` with the first.
    ///
    /// An error discards the groups of an aggregate. Their rows have not moved the split's position
    /// yet, so whoever goes on with it reads them again.
    pub async fn deliver(
        &self,
        split: SplitId,
        mut batches: BatchStream<'_>,
        has_delivered: &mut bool,
    ) -> Result<()> {
        let aggregator =
            |(aggregates, schema)| Aggregator::new(aggregates, schema, self.group_budget.clone());
        let mut aggregator = self.plan.aggregates().map(aggregator).transpose()?;
        let (mut uncounted, mut unreported) = (0, 0);
        while let Some(batch) = batches.try_next().await? {
            let read = batch.rows.num_rows() + batch.filtered_early;
            unreported += read;
            let batch = self.plan.apply(batch, &mut uncounted)?;
            let due = match &mut aggregator {
                Some(aggregator) => aggregator.add(batch, read)?,
                None => vec![batch],
            };
            if due.is_empty() {
                // A task can be cancelled only while it waits.
                tokio::task::yield_now().await;
            } else {
                let read = std::mem::take(&mut unreported);
                self.queue(split, due, read, has_delivered).await?;
            }
        }
        let last = aggregator.map_or(Ok(None), |mut it| it.take())?;
        (self.queue(split, Vec::from_iter(last), unreported, has_delivered)).await
    }

    /// `batches` are what has become of so many rows that were `read`.
    async fn queue(
        &self,
        split: SplitId,
        batches: Vec<Batch>,
        read: usize,
        has_delivered: &mut bool,
    ) -> Result<()> {
        let mut dropped_rows = read - batches.iter().map(|it| it.rows.num_rows()).sum::<usize>();
        for mut rest in batches {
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
