//! Asks leaders where the logs of their buckets start or end.

use std::collections::{BTreeMap, HashMap};

use fluss_core::{Error, Result};

use super::{Leader, Routes, Table};
use crate::rpc::codes;
use crate::rpc::messages::{ListOffsetsRequest, NOT_A_FOLLOWER, WhichOffset};

impl Table {
    /// An offset for each bucket of a partition, in their order.
    pub async fn offsets(&self, partition_id: Option<i64>, which: WhichOffset) -> Result<Vec<i64>> {
        let attempt = || self.ask_for_offsets(partition_id, which);
        self.cluster.retry(attempt).await
    }

    async fn ask_for_offsets(
        &self,
        partition_id: Option<i64>,
        which: WhichOffset,
    ) -> Result<Vec<i64>> {
        let route = Routes::default().of(partition_id);
        let count = route.leader(self, 0, None).await?.bucket_count;
        let count = count.ok_or_else(|| Error::unsupported("the table has no bucket count"))?;
        let mut led = BTreeMap::<String, (Leader, Vec<i32>)>::new();
        for bucket in 0..count {
            let leader = route.leader(self, bucket, None).await?;
            let server = led.entry(leader.server.address.to_string());
            server.or_insert((leader, Vec::new())).1.push(bucket);
        }
        let mut offsets = BTreeMap::new();
        for (leader, buckets) in led.into_values() {
            let listed = leader.offsets(self.id, partition_id, &buckets, which);
            offsets.extend(buckets.iter().copied().zip(listed.await?));
        }
        Ok(offsets.into_values().collect())
    }
}

impl Leader {
    /// An offset for each of `buckets`, in their order.
    pub async fn offsets(
        &self,
        table_id: i64,
        partition_id: Option<i64>,
        buckets: &[i32],
        which: WhichOffset,
    ) -> Result<Vec<i64>> {
        let (offset_type, start_timestamp) = match which {
            WhichOffset::Earliest => (0, None),
            WhichOffset::Latest => (1, None),
            WhichOffset::Since(millis) => (2, Some(millis)),
        };
        let request = ListOffsetsRequest {
            follower_server_id: NOT_A_FOLLOWER,
            offset_type,
            start_timestamp,
            table_id,
            partition_id,
            buckets: buckets.into(),
            routing_bucket_count: self.routing_bucket_count,
        };
        let mut offsets = HashMap::new();
        let reply = self.server.ask(&request).await?;
        for listed in reply.buckets {
            codes::check(listed.error_code, listed.error_message.as_deref())?;
            offsets.insert(listed.bucket, listed.offset.filter(|it| *it >= 0));
        }
        let offset = |id| {
            let offset = offsets.get(id).copied().flatten();
            offset.ok_or_else(|| {
                Error::unavailable(format!("the server names no offset of bucket {id}"))
            })
        };
        buckets.iter().map(offset).collect()
    }
}
