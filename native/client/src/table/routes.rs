//! Which server leads each bucket.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use fluss_core::{Error, ErrorKind, Result};
use parking_lot::Mutex;
use tokio::time::Instant;

use super::Table;
use crate::options::BucketCount;
use crate::rpc::Server;
use crate::rpc::messages::MetadataRequest;

#[derive(Clone)]
pub struct Leader {
    pub server: Arc<Server>,
    pub bucket_count: Option<i32>,
    /// The bucket count by which 1.0 servers check that a request was routed correctly.
    pub routing_bucket_count: Option<i32>,
}

/// The routes in use, by partition. One is forgotten when its last split ends.
#[derive(Default)]
pub struct Routes(Mutex<HashMap<Option<i64>, Weak<Route>>>);

impl Routes {
    pub fn of(&self, partition_id: Option<i64>) -> Arc<Route> {
        let mut routes = self.0.lock();
        if let Some(route) = routes.get(&partition_id).and_then(Weak::upgrade) {
            return route;
        }
        // Sweeping only before the map would grow keeps the work for each partition constant.
        if routes.len() == routes.capacity() {
            routes.retain(|_, route| route.strong_count() > 0);
        }
        let route = Arc::new(Route {
            partition_id,
            last: tokio::sync::Mutex::default(),
        });
        routes.insert(partition_id, Arc::downgrade(&route));
        route
    }
}

/// The leaders of one partition, or of a table without partitions.
pub struct Route {
    partition_id: Option<i64>,
    last: tokio::sync::Mutex<Option<Lookup>>,
}

/// Failures are kept too, so that buckets that fail together share one metadata call.
struct Lookup {
    ended: Instant,
    leaders: Result<HashMap<i32, Leader>>,
}

impl Route {
    /// The leader of `bucket`, by metadata that is newer than the caller's last failure.
    pub async fn leader(
        &self,
        table: &Table,
        bucket: i32,
        failed_at: Option<Instant>,
    ) -> Result<Leader> {
        let mut last = self.last.lock().await;
        let lookup = match last.take() {
            Some(lookup) if failed_at.is_none_or(|failed_at| failed_at < lookup.ended) => lookup,
            _ => Lookup {
                leaders: self.look_up(table).await,
                ended: Instant::now(),
            },
        };
        let leaders = last.insert(lookup).leaders.as_ref().map_err(Clone::clone)?;
        let leader = leaders.get(&bucket).cloned();
        leader.ok_or_else(|| Error::unavailable("the bucket has no leader"))
    }

    async fn look_up(&self, table: &Table) -> Result<HashMap<i32, Leader>> {
        let leaders = self.ask_for_leaders(table).await;
        let may_be_gone = match &leaders {
            Ok(leaders) => leaders.is_empty(),
            Err(error) => error.kind() != ErrorKind::Timeout,
        };
        if may_be_gone {
            // A table that is gone or hidden looks like a missing partition, or like no answer.
            table.check_still_there().await?;
        }
        leaders
    }

    async fn ask_for_leaders(&self, table: &Table) -> Result<HashMap<i32, Leader>> {
        let request = MetadataRequest {
            tables: vec![table.path.clone()],
            partition_ids: self.partition_id.into_iter().collect(),
        };
        let metadata = table.cluster.ask(&request).await?;
        table.cluster.learn(&metadata);
        let found = match self.partition_id {
            Some(id) => (metadata.partitions.iter().find(|it| it.partition_id == id)).map(|it| {
                (
                    &it.buckets,
                    it.bucket_count.or(table.descriptor.bucket_count),
                )
            }),
            None => (metadata.tables.iter().find(|it| it.table_id == table.id))
                .map(|it| (&it.buckets, table.descriptor.bucket_count)),
        };
        let Some((buckets, bucket_count)) = found else {
            return Ok(HashMap::new());
        };
        let is_sent = table.cluster.options.bucket_count == BucketCount::Sent;

        let leaders = buckets.iter().filter_map(|bucket| {
            let leader = Leader {
                server: table.cluster.tablet_server(bucket.leader?)?,
                bucket_count,
                routing_bucket_count: bucket_count.filter(|_| is_sent),
            };
            Some((bucket.id, leader))
        });
        Ok(leaders.collect())
    }
}
