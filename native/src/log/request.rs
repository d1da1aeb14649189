//! The fetch call, with the parts that are the same for every bucket of a scan.

use std::sync::Arc;
use std::time::Duration;

use prost::Message;
use tokio::time::Instant;

use super::decoder::LogFormat;
use crate::budget::Budget;
use crate::error::{Error, ErrorKind, Result};
use crate::reader::Scan;
use crate::rpc::messages::{
    BucketFetch, BucketRecords, FetchRequest, NOT_A_FOLLOWER, Predicate, TableFetch,
};
use crate::rpc::{Patience, Server};
use crate::spec::LogOptions;
use crate::stats::Stats;
use crate::table::{FIRST_SCHEMA_ID, Table};

pub(super) struct FetchCall {
    pub options: LogOptions,
    /// The ascending positions of the columns that the server is asked to keep.
    pub projection: Option<Arc<[usize]>>,
    template: TableFetch,
    budget: Budget,
    stats: Arc<Stats>,
}

impl FetchCall {
    pub async fn new(
        table: &Table,
        scan: &Scan,
        format: LogFormat,
        filter: Option<&[u8]>,
    ) -> Result<Self> {
        let arrow = format == LogFormat::Arrow;
        let projection = if arrow {
            server_projection(table).await?
        } else {
            None
        };
        let filter = filter.filter(|_| arrow);
        let filter = filter.map(|it| batch_filter(it, table)).transpose()?;
        let positions = projection.iter().flat_map(|it| it.iter());
        let template = TableFetch {
            table_id: table.id,
            project: projection.is_some(),
            projected_fields: positions.map(|it| *it as i32).collect(),
            buckets: Vec::new(),
            filter_schema_id: filter.as_ref().map(|_| table.schema_id),
            filter,
        };
        Ok(Self {
            options: scan.spec.log.clone(),
            projection,
            template,
            budget: scan.fetched.clone(),
            stats: scan.stats.clone(),
        })
    }

    /// Whether so little is held that waiting with a reply cannot keep another from being read.
    pub fn has_room_to_spare(&self) -> bool {
        self.budget.held() < self.budget.capacity() / 8
    }

    /// Fetches `buckets`. With a `wait`, the server may hold the request that long for new rows.
    pub async fn send(
        &self,
        server: &Server,
        buckets: Vec<BucketFetch>,
        wait: Option<Duration>,
    ) -> Result<Vec<BucketRecords>> {
        // Several replies must fit the budget, or fetching and decoding could not overlap.
        let share_of_budget = i32::try_from(self.budget.capacity() / 4).unwrap_or(i32::MAX);
        let request = FetchRequest {
            follower_server_id: NOT_A_FOLLOWER,
            max_bytes: self.options.fetch_max_bytes.min(share_of_budget),
            tables: vec![TableFetch {
                buckets,
                ..self.template.clone()
            }],
            max_wait_ms: wait.map(|it| it.as_millis().try_into().unwrap_or(i32::MAX)),
            min_bytes: wait.map(|_| self.options.fetch_min_bytes),
            read_preference: self.options.read_preference,
        };
        let patience = Patience {
            server_wait: wait.unwrap_or_default(),
            budget: Some(&self.budget),
        };
        let started = Instant::now();
        let reply = server.call(&request, patience).await?;
        self.stats
            .record_fetch(reply.encoded_len(), started.elapsed());
        Ok(reply.tables.into_iter().flat_map(|it| it.buckets).collect())
    }
}

/// A server refuses to project a batch that lacks a column, so a scan of added columns fetches whole
/// batches. It also needs at least one column.
async fn server_projection(table: &Table) -> Result<Option<Arc<[usize]>>> {
    let mut positions = table.positions.clone();
    positions.sort_unstable();
    if positions.is_empty() {
        positions.push(0);
    }
    let useful = positions.len() < table.schema.columns.len()
        && table.layout(FIRST_SCHEMA_ID).await?.missing.is_empty();
    Ok(useful.then(|| positions.into()))
}

fn batch_filter(encoded: &[u8], table: &Table) -> Result<Predicate> {
    let mut predicate = Predicate::decode(encoded).map_err(invalid_filter)?;
    replace_positions_by_ids(&mut predicate, table)?;
    Ok(predicate)
}

fn replace_positions_by_ids(predicate: &mut Predicate, table: &Table) -> Result<()> {
    if let Some(leaf) = &mut predicate.leaf {
        let id = table.schema.id_at(leaf.field_id as usize);
        leaf.field_id = id.ok_or_else(|| invalid_filter("it names no column of the table"))?;
    }
    let mut children = predicate
        .compound
        .iter_mut()
        .flat_map(|it| &mut it.children);
    children.try_for_each(|child| replace_positions_by_ids(child, table))
}

fn invalid_filter(problem: impl std::fmt::Display) -> Error {
    Error::new(
        ErrorKind::InvalidArgument,
        format!("bad batch filter: {problem}"),
    )
}
