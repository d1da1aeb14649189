//! Decides what a consumer at some position needs next, so that its copy comes to equal a fresh read.
//!
//! Fluss logs no delete for the rows of a dropped partition, and by then they cannot be read. So
//! the consumer is told to remove them, and is given anew those that the table still has.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use crate::enumerator::{self, Offsets, PartitionListing, Partitions};
use arrow::array::RecordBatch;
use arrow::datatypes::SchemaRef;
use fluss_client::rpc::messages::WhichOffset;
use fluss_core::ColumnType;
use fluss_expr::Exactness;

use super::kinds::{schema_with_kind, truncate};
use crate::error::{Error, ErrorKind, Result};
use crate::position::{Position, Scope};
use crate::table::in_table;
use crate::{Filter, Plan, Scan, Table, column};

pub(super) enum Step {
    /// Follow the log from there.
    Log(Position),
    /// Give a `truncate`, after which the consumer is at that position.
    Truncate(RecordBatch, Position),
    Rows(Box<Rows>),
}

/// The current rows of the table, or of one partition.
pub(super) struct Rows {
    /// It comes first, unless the consumer has no rows yet.
    pub truncate: Option<RecordBatch>,
    pub plan: Plan,
    /// The consumer's position until it has all rows, and from then on.
    pub meanwhile: Position,
    pub end: Position,
}

/// A scan that owns its table.
pub(super) struct Followed {
    pub table: Table,
    pub for_reader: fluss_reader::Scan,
    pub schema: SchemaRef,
    /// A column that the filter tests and an update can change, so that one of its rows can meet
    /// the filter without the other.
    pub changing: Option<String>,
    columns: Vec<String>,
    filters: Vec<Filter>,
}

impl Followed {
    pub fn of(scan: &Scan<'_>) -> Result<Self> {
        if scan.lake_only {
            return Err(Error::invalid(
                "a read of the lake alone cannot be followed",
            ));
        }
        let (table, for_reader) = (scan.table, scan.for_reader()?);
        let (key, filter) = (
            table.primary_key(),
            for_reader.plan.condition(Exactness::Exact),
        );
        let tested = filter.map(|it| it.fields()).unwrap_or_default();
        let changing = (tested.iter()).find(|it| !key.is_empty() && !key.contains(&it[0]));
        let followed = Self {
            changing: changing.map(|it| it.join(".")),
            schema: schema_with_kind(&*scan.schema()?),
            table: table.clone(),
            for_reader,
            columns: scan.columns.clone(),
            filters: scan.filters.clone(),
        };
        let image = table.descriptor.property("table.changelog.image");
        if image.is_some_and(|it| !it.eq_ignore_ascii_case("full")) {
            followed.do_without_old_rows("logs no `update_before`")?;
        }
        Ok(followed)
    }

    pub async fn first_step(self: Arc<Self>, from: Option<&Position>) -> Result<Step> {
        let listing = self.list_partitions(from, Duration::ZERO).await?;
        let Some(mut position) = from.cloned() else {
            return self.whole_table(None, &listing).await;
        };
        if position.unfinished != Some(Scope::Table) {
            let mut known = listing.partitions.clone();
            known.retain(|id, _| position.offsets.contains_key(id));
            position.narrow_to(&self.first_offsets(known, None).await?)?;
        }
        self.step_after(position, &listing).await
    }

    /// The position of a consumer that wants nothing from before `start`.
    pub async fn position_at(&self, start: WhichOffset) -> Result<Position> {
        let listing = self.list_partitions(None, Duration::ZERO).await?;
        let offsets = self.first_offsets(listing.partitions.clone(), Some(start));
        let mut position = Position::new(self.table.id(), offsets.await?);
        position.learn_values(&listing.partitions);
        if !self.table.partition_key().is_empty() {
            position.dropped_in_lake = Some(dropped_in_lake(&listing, &Offsets::new(), i64::MAX));
        }
        Ok(position)
    }

    pub async fn next_step(self: Arc<Self>, position: Position) -> Result<Step> {
        if self.table.partition_key().is_empty() {
            return Ok(Step::Log(position));
        }
        let listing = self
            .list_partitions(Some(&position), Duration::ZERO)
            .await?;
        self.step_after(position, &listing).await
    }

    /// Gives the `rows` anew if they have expired because one of their partitions was dropped.
    pub async fn step_after_expiry(
        self: Arc<Self>,
        rows: Box<Rows>,
        position: Option<Position>,
        error: Error,
    ) -> Result<Step> {
        let Rows { plan, end, .. } = *rows;
        let planned: Vec<_> = plan.end.offsets.keys().copied().collect();
        // Should this fail, the lease ends by itself.
        _ = plan.release().await;
        let listing = self.list_partitions(Some(&end), Duration::ZERO).await?;
        match position {
            _ if planned.iter().all(|it| listing.partitions.contains_key(it)) => Err(error),
            Some(position) => self.step_after(position, &listing).await,
            None => self.whole_table(None, &listing).await,
        }
    }

    /// Ends once the log of the position's partitions is no longer all that there is to follow.
    pub async fn await_other_partitions(self: Arc<Self>, position: Position) -> Result<()> {
        if self.table.partition_key().is_empty() {
            return std::future::pending().await;
        }
        loop {
            let pause = self.table.cluster.options.partition_discovery;
            let listing = self.list_partitions(Some(&position), pause).await?;
            if !listing.partitions.keys().eq(position.offsets.keys())
                || lake_has_changed_unseen(&position, &listing)
            {
                return Ok(());
            }
        }
    }

    async fn step_after(&self, mut position: Position, listing: &PartitionListing) -> Result<Step> {
        position.learn_values(&listing.partitions);
        if position.unfinished == Some(Scope::Table) || lake_has_changed_unseen(&position, listing)
        {
            return self.whole_table(Some(position), listing).await;
        }
        if position.dropped_in_lake.is_none() && !self.table.partition_key().is_empty() {
            position.dropped_in_lake = Some(dropped_in_lake(listing, &position.offsets, i64::MAX));
        }
        if let Some(Scope::Partition(id)) = position.unfinished {
            return self.dropped_partition(position, id, listing).await;
        }
        let known: Vec<_> = position.offsets.keys().flatten().copied().collect();
        for id in known {
            if listing.partitions.contains_key(&Some(id)) {
                continue;
            }
            tracing::info!("Table {}, partition {id} was dropped", self.table.path);
            if self.differs_after_drop(&position, id, listing) {
                return self.dropped_partition(position, id, listing).await;
            }
            self.forget(&mut position, id, listing);
        }
        let mut new = listing.partitions.clone();
        new.retain(|id, _| !position.offsets.contains_key(id));
        let starts = self.first_offsets(new, None).await?;
        position.offsets.extend(starts);
        position.learn_values(&listing.partitions);
        self.check_names_are_new(&position)?;
        Ok(Step::Log(position))
    }

    /// What is left of a dropped partition is its part in the lake. The consumer of a log table
    /// keeps the rows beyond that, as it keeps those that the log's TTL removes.
    fn differs_after_drop(&self, position: &Position, id: i64, listing: &PartitionListing) -> bool {
        let (tiered, has_key) = (tiered(listing, id), !self.table.primary_key().is_empty());
        let mut buckets = position.offsets.get(&Some(id)).into_iter().flatten();
        buckets.any(|(bucket, &read)| {
            let kept = tiered.and_then(|it| it.get(bucket)).map_or(0, |it| *it);
            read < kept || (has_key && read > kept)
        })
    }

    fn forget(&self, position: &mut Position, id: i64, listing: &PartitionListing) {
        let in_lake = tiered(listing, id).map_or(0, records);
        position.dropped_in_lake = (position.dropped_in_lake).map(|it| it.saturating_add(in_lake));
        position.offsets.remove(&Some(id));
        let values = position.values.remove(&Some(id));
        if in_lake > 0 && self.changing.is_some() {
            position.left_in_lake.extend(values);
        }
    }

    async fn dropped_partition(
        &self,
        from: Position,
        id: i64,
        listing: &PartitionListing,
    ) -> Result<Step> {
        let values = from.values.get(&Some(id));
        let Some((values, filters)) = values.and_then(|it| Some((it, self.filters_for(it)?)))
        else {
            return self.whole_table(Some(from), listing).await;
        };
        let key = self.table.partition_key();
        let truncate = truncate(&self.schema, key.iter().zip(values).collect())?;
        let mut end = Position {
            unfinished: None,
            ..from.clone()
        };
        self.forget(&mut end, id, listing);
        if listing.tiered.is_none() {
            return Ok(Step::Truncate(truncate, end));
        }
        let plan = self.plan(filters).await?;
        // The plan has a new partition of the same name too, and no bucket of any other.
        let planned = plan.end.offsets.clone().into_iter();
        end.offsets.extend(planned.filter(|it| !it.1.is_empty()));
        end.learn_values(&listing.partitions);
        Ok(Step::Rows(Box::new(Rows {
            truncate: Some(truncate),
            plan,
            meanwhile: Position {
                unfinished: Some(Scope::Partition(id)),
                ..from
            },
            end,
        })))
    }

    /// The `listing` is older than the plan, so what happens between the two shows in the next one.
    async fn whole_table(
        &self,
        from: Option<Position>,
        listing: &PartitionListing,
    ) -> Result<Step> {
        let truncate = (from
            .as_ref()
            .map(|_| truncate(&self.schema, BTreeMap::new())))
        .transpose()?;
        let plan = self.plan(Vec::new()).await?;
        let mut end = plan.end.clone();
        end.learn_values(&listing.partitions);
        if !self.table.partition_key().is_empty() {
            end.dropped_in_lake = Some(dropped_in_lake(listing, &Offsets::new(), i64::MAX));
        }
        if self.changing.is_some() && end.dropped_in_lake > Some(0) {
            // A listing after the plan knows of each partition that has files of its own in it.
            let later = self.list_partitions(None, Duration::ZERO).await?;
            end.left_in_lake.clone_from(&plan.lake_partitions);
            for (id, values) in &later.partitions {
                if id.and_then(|it| tiered(&later, it)).map_or(0, records) > 0 {
                    end.left_in_lake.remove(values);
                }
            }
            (end.left_in_lake).extend(from.into_iter().flat_map(|it| it.left_in_lake));
        }
        let meanwhile = Position {
            left_in_lake: end.left_in_lake.clone(),
            unfinished: Some(Scope::Table),
            ..Position::new(end.table_id, Offsets::new())
        };
        Ok(Step::Rows(Box::new(Rows {
            truncate,
            plan,
            meanwhile,
            end,
        })))
    }

    /// The conditions for the rows of one partition, if the consumer can tell those from others.
    /// Fluss spells the values of other types in ways of its own.
    fn filters_for(&self, values: &[String]) -> Option<Vec<Filter>> {
        let key = self.table.partition_key();
        let filters = key.iter().enumerate().map(|(at, name)| {
            self.schema.index_of(name).ok()?;
            let of = self.table.columns.iter().find(|it| it.name == *name)?;
            let text = values.get(at)?;
            match of.column_type {
                ColumnType::String | ColumnType::Date => Some(column(name).eq(text.as_str())),
                ColumnType::TinyInt
                | ColumnType::SmallInt
                | ColumnType::Int
                | ColumnType::BigInt => Some(column(name).eq(text.parse::<i64>().ok()?)),
                _ => None,
            }
        });
        filters.collect()
    }

    /// A partition's log knows nothing of the rows that an earlier one of its name left in the lake.
    fn check_names_are_new(&self, position: &Position) -> Result<()> {
        for (id, values) in &position.values {
            let is_followed = position.offsets.get(id).is_some_and(|it| !it.is_empty());
            if is_followed && position.left_in_lake.contains(values) {
                self.do_without_old_rows(&format!(
                    "has made its partition `{}` again, which logs no `update_before` for the rows that the dropped one left in the lake",
                    values.join("$")
                ))?;
            }
        }
        Ok(())
    }

    /// Fails if the filter needs the old row of each update.
    fn do_without_old_rows(&self, why: &str) -> Result<()> {
        let Some(column) = &self.changing else {
            return Ok(());
        };
        let problem = format!(
            "table {} {why}, so a filter on `{column}` would not show which rows stop meeting it; filter on the primary key only",
            self.table.path
        );
        Err(Error::new(ErrorKind::Unsupported, problem))
    }

    async fn plan(&self, more_filters: Vec<Filter>) -> Result<Plan> {
        let filters = self.filters.iter().cloned().chain(more_filters);
        let scan = filters.fold(self.table.scan().select(&self.columns), Scan::filter);
        scan.plan().await
    }

    async fn list_partitions(
        &self,
        position: Option<&Position>,
        pause: Duration,
    ) -> Result<PartitionListing> {
        let (client, path) = (self.table.cluster.client.clone(), &self.table.path);
        let known = position.map(|it| (it.table_id, it.offsets.keys().copied().collect()));
        let listing = enumerator::list_partitions(client, path.clone(), known, pause).await;
        listing.map_err(|error| match error.kind() {
            fluss_core::ErrorKind::TableGone if position.is_some() => Error::new(
                ErrorKind::NoSuchTable,
                format!(
                    "the position is of another table, or {path} was dropped since it was taken"
                ),
            ),
            _ => in_table(error, path),
        })
    }

    async fn first_offsets(&self, of: Partitions, start: Option<WhichOffset>) -> Result<Offsets> {
        let (client, scan) = (self.table.cluster.client.clone(), self.for_reader.clone());
        let offsets = enumerator::first_offsets(client, scan, self.table.id(), of, start).await;
        offsets.map_err(|error| in_table(error, &self.table.path))
    }
}

fn tiered(listing: &PartitionListing, partition: i64) -> Option<&BTreeMap<i32, i64>> {
    listing.tiered.as_ref()?.get(&Some(partition))
}

fn records(ends: &BTreeMap<i32, i64>) -> u64 {
    ends.values().map(|it| it.unsigned_abs()).sum()
}

/// The records in the lake of dropped partitions that are not `known`, up to the id `newest`.
fn dropped_in_lake(listing: &PartitionListing, known: &Offsets, newest: i64) -> u64 {
    let all = listing.tiered.iter().flatten();
    all.filter(|(id, _)| !listing.partitions.contains_key(id) && !known.contains_key(id))
        .filter(|(id, _)| **id <= Some(newest))
        .map(|(_, ends)| records(ends))
        .sum()
}

/// That is so if a partition came and went while nobody followed, if a round of tiering has ended
/// after the drop of its partition, or if the table no longer has a lake. It is also so when late rows
/// for an expired partition are tiered, since Fluss 1.0 keeps them in a partition that it does not list.
fn lake_has_changed_unseen(position: &Position, listing: &PartitionListing) -> bool {
    let known = &position.offsets;
    // Ids grow, so a position of version 1 has seen all that are below its greatest.
    let newest = known.keys().flatten().max().map_or(-1, |it| *it);
    let seen =
        (position.dropped_in_lake).unwrap_or_else(|| dropped_in_lake(listing, known, newest));
    match listing.tiered {
        Some(_) => dropped_in_lake(listing, known, i64::MAX) > seen,
        None => seen > 0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn late_rows_that_reach_the_lake_through_a_historical_partition_are_noticed() {
        let (historical, listed) = (Some(0), Some(1));
        let position = Position {
            table_id: 7,
            offsets: [(listed, [(0, 9)].into())].into(),
            values: Partitions::new(),
            dropped_in_lake: Some(4),
            left_in_lake: Default::default(),
            unfinished: None,
        };
        for (late_rows, is_noticed) in [(4, false), (5, true)] {
            let tiered = [
                (historical, [(0, late_rows)].into()),
                (listed, [(0, 20)].into()),
            ];
            let listing = PartitionListing {
                partitions: [(listed, vec!["today".into()])].into(),
                tiered: Some(tiered.into()),
            };
            assert_eq!(lake_has_changed_unseen(&position, &listing), is_noticed);
        }
    }
}
