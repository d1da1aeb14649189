//! A table's rows, and then its changes.
//!
//! A plan holds each bucket up to some offset, and the changes start at that very offset. So
//! nothing is missed or repeated between the two.

mod kinds;
mod log;

mod steps;

use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::{SystemTime, UNIX_EPOCH};

use arrow::array::RecordBatch;
use arrow::datatypes::SchemaRef;
use fluss_client::rpc::messages::WhichOffset;
use fluss_core::Batch;
use futures::future::BoxFuture;
use futures::{FutureExt, Stream, StreamExt};

use self::kinds::with_kind;
use self::log::Log;

use self::steps::{Followed, Rows, Step};
use crate::error::{Error, ErrorKind, Result};
use crate::{Batches, Position, Scan};

/// A stream of a table's rows and then of its changes, which ends only at an error or a limit.
///
/// Its first column, `_change_type`, is `insert`, `update_before`, `update_after`, `delete` or
/// `truncate`. The rows that the table held are inserts, and one empty batch marks their end. After
/// that, the changes of each key come in order, and both rows of an update are in one batch.
///
/// A `truncate` is alone in its batch. It removes every row that has its values in the columns in
/// which it is not null: the rows of a dropped partition, or all rows.
#[must_use]
pub struct Changes {
    followed: Arc<Followed>,
    rows_left: u64,
    phase: Phase,
    /// They are kept for their lease, while they are read.
    rows: Option<Box<Rows>>,
    position: Option<Position>,
}

enum Phase {
    Deciding(BoxFuture<'static, Result<Step>>),
    /// The batch goes out next, and then the consumer is at that position.
    Marking(RecordBatch, Position),
    Rows(Box<Batches>),
    Releasing(BoxFuture<'static, Result<()>>, Position),
    /// The future ends when the table's partitions have changed.
    Log(Box<Log>, BoxFuture<'static, Result<()>>),
    Ended,
}

impl Scan<'_> {
    /// Gives the rows that the table holds now, and then each change to them.
    pub async fn follow(&self) -> Result<Changes> {
        Changes::start(self, None).await
    }

    /// The position after all that has been written so far, for [`Scan::follow_from`].
    pub async fn position_now(&self) -> Result<Position> {
        Followed::of(self)?.position_at(WhichOffset::Latest).await
    }

    /// The position before the first change that the servers committed at `time` or later, for
    /// [`Scan::follow_from`]. It is [`ErrorKind::Expired`] if the log no longer reaches back so far.
    pub async fn position_at(&self, time: SystemTime) -> Result<Position> {
        if time > SystemTime::now() {
            return Err(Error::invalid("the time to start from is in the future"));
        }
        let millis = time
            .duration_since(UNIX_EPOCH)
            .unwrap_or_default()
            .as_millis();
        let start = WhichOffset::Since(millis as i64);
        Followed::of(self)?.position_at(start).await
    }

    /// Gives each change after a position, such as a [`Changes::position`].
    pub async fn follow_from(&self, position: &Position) -> Result<Changes> {
        if position.table_id != self.table.id() {
            let problem = format!(
                "the position is of another table, or {} was dropped and made again since the position was taken or the table was opened",
                self.table.path
            );
            return Err(Error::new(ErrorKind::NoSuchTable, problem));
        }
        Changes::start(self, Some(position)).await
    }
}

impl Changes {
    async fn start(scan: &Scan<'_>, from: Option<&Position>) -> Result<Self> {
        let followed = Arc::new(Followed::of(scan)?);
        let step = followed.clone().first_step(from).await?;
        let mut changes = Self {
            followed,
            rows_left: scan.limit.unwrap_or(u64::MAX),
            phase: Phase::Ended,
            rows: None,
            position: from.cloned(),
        };
        changes.phase = changes.begin(step)?;
        Ok(changes)
    }

    /// The schema of every batch.
    pub fn schema(&self) -> SchemaRef {
        self.followed.schema.clone()
    }

    /// The place after the batches that were returned so far, for [`Scan::follow_from`]. There is
    /// none before the first batch of [`Scan::follow`].
    ///
    /// Current rows have no order in which to resume them. From a place among them, a read starts
    /// with a `truncate` and gives them again.
    pub fn position(&self) -> Option<&Position> {
        self.position.as_ref()
    }

    /// Whether it has given all current rows and dealt with all drops that it knows of, so that the
    /// next batch is one of the log.
    pub fn is_reading_the_log(&self) -> bool {
        matches!(self.phase, Phase::Log(..))
    }

    /// Ends the stream. If it is among current rows, this also does [`crate::Plan::release`].
    pub async fn close(&mut self) -> Result<()> {
        match (
            std::mem::replace(&mut self.phase, Phase::Ended),
            self.rows.take(),
        ) {
            (Phase::Releasing(release, _), _) => release.await,
            (_, Some(rows)) => rows.plan.release().await,
            _ => Ok(()),
        }
    }

    fn begin(&mut self, step: Step) -> Result<Phase> {
        Ok(match step {
            Step::Log(start) => {
                let followed = self.followed.clone();
                let log = Log::open(&followed.table, followed.for_reader.clone(), &start)?;
                self.position = Some(start.clone());
                Phase::Log(log.into(), followed.await_other_partitions(start).boxed())
            }
            Step::Truncate(truncate, after) => Phase::Marking(truncate, after),
            Step::Rows(rows) => {
                let rows = self.rows.insert(rows);
                match &rows.truncate {
                    Some(truncate) => Phase::Marking(truncate.clone(), rows.meanwhile.clone()),
                    None => Phase::Rows(rows.plan.read()?.into()),
                }
            }
        })
    }

    fn decide_after(&self, position: Position) -> Phase {
        Phase::Deciding(self.followed.clone().next_step(position).boxed())
    }

    /// A limit does not end the rows after a `truncate`, or reads with that limit would never get
    /// past them.
    fn rows_allowed(&self) -> u64 {
        match (&self.phase, &self.rows) {
            (Phase::Rows(_), Some(rows)) if rows.truncate.is_some() => u64::MAX,
            (Phase::Releasing(..), _) => u64::MAX,
            _ => self.rows_left,
        }
    }

    fn poll_phase(&mut self, task: &mut Context<'_>) -> Poll<Result<Option<RecordBatch>>> {
        while let allowed @ 1.. = self.rows_allowed() {
            let batch = match (&mut self.phase, &mut self.position) {
                (Phase::Deciding(step), _) => {
                    let step = ready!(step.poll_unpin(task))?;
                    self.phase = self.begin(step)?;
                    continue;
                }
                (Phase::Marking(batch, after), _) => {
                    let (batch, after) = (batch.clone(), after.clone());
                    self.phase = match &self.rows {
                        Some(rows) => Phase::Rows(rows.plan.read()?.into()),
                        None => self.decide_after(after.clone()),
                    };
                    self.position = Some(after);
                    return Poll::Ready(Ok(Some(batch)));
                }
                (Phase::Rows(rows), position) => {
                    let next = ready!(rows.poll_next_unpin(task)).transpose();
                    if let Err(error) = &next
                        && error.kind() == ErrorKind::Expired
                        && let Some(rows) = self.rows.take()
                    {
                        let (followed, at) = (self.followed.clone(), position.clone());
                        let step = followed.step_after_expiry(rows, at, error.clone());
                        self.phase = Phase::Deciding(step.boxed());
                        continue;
                    }
                    let Some(batch) = next? else {
                        self.phase = self.rows.take().map_or(Phase::Ended, |rows| {
                            Phase::Releasing(rows.plan.release().boxed(), rows.end)
                        });
                        continue;
                    };
                    if position.is_none() {
                        *position = self.rows.as_ref().map(|it| it.meanwhile.clone());
                    }
                    Batch::of_state(batch).leading_rows(allowed.try_into().unwrap_or(usize::MAX))
                }
                (Phase::Releasing(release, end), _) => {
                    if let Err(error) = ready!(release.poll_unpin(task)) {
                        tracing::warn!("The snapshots stay leased until the lease ends: {error}");
                    }
                    let end = end.clone();
                    self.phase = self.decide_after(end.clone());
                    self.position = Some(end);
                    return Poll::Ready(Ok(Some(RecordBatch::new_empty(self.schema()))));
                }
                (Phase::Log(log, other_partitions), Some(position)) => {
                    let next = match other_partitions.poll_unpin(task)? {
                        Poll::Ready(()) => None,
                        Poll::Pending => ready!(log.poll_next(task))?,
                    };
                    let Some((bucket, batch)) = next else {
                        let position = position.clone();
                        self.phase = self.decide_after(position);
                        continue;
                    };
                    let batch = batch.leading_rows(allowed.try_into().unwrap_or(usize::MAX));
                    if let Some(log) = &batch.log {
                        position.advance(bucket, log.next_offset);
                    }
                    batch
                }
                _ => break,
            };
            if batch.rows.num_rows() > 0 {
                let may_have_halves = self.followed.changing.is_some();
                return Poll::Ready(with_kind(&self.schema(), &batch, may_have_halves).map(Some));
            }
        }
        Poll::Ready(Ok(None))
    }
}

impl Stream for Changes {
    type Item = Result<RecordBatch>;

    fn poll_next(mut self: Pin<&mut Self>, task: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let next = ready!(self.poll_phase(task)).transpose();
        match &next {
            Some(Ok(batch)) => {
                self.rows_left = self.rows_left.saturating_sub(batch.num_rows() as u64);
            }
            _ => self.phase = Phase::Ended,
        }
        Poll::Ready(next)
    }
}

impl fmt::Debug for Changes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Changes")
            .field("table", &self.followed.table.name())
            .field("position", &self.position)
            .finish_non_exhaustive()
    }
}
