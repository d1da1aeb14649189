//! Asks a leader where the logs of its buckets start or end.

use std::collections::HashMap;

use fluss_core::{Error, Result};

use super::Leader;
use crate::rpc::codes;
use crate::rpc::messages::{ListOffsetsRequest, NOT_A_FOLLOWER};

impl Leader {
    /// The offset of `offset_type` for each of `buckets`, in their order.
    pub async fn offsets(
        &self,
        table_id: i64,
        partition_id: Option<i64>,
        buckets: &[i32],
        offset_type: i32,
    ) -> Result<Vec<i64>> {
        let request = ListOffsetsRequest {
            follower_server_id: NOT_A_FOLLOWER,
            offset_type,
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
