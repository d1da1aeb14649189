//! A table's partitions, and their latest KV snapshots.

use fluss_core::{Error, Result};

use super::{Table, check_same_table};
use crate::rpc::enumeration::{KvSnapshot, KvSnapshotsRequest, PartitionsReply, PartitionsRequest};

/// A table without a partition key has one of these, with no id and no values.
#[derive(Default)]
pub struct Partition {
    pub id: Option<i64>,
    pub values: Vec<String>,
}

impl Partition {
    pub fn name(&self) -> Option<String> {
        self.id.map(|_| self.values.join("$"))
    }
}

impl Table {
    /// The oldest comes first.
    pub async fn partitions(&self) -> Result<Vec<Partition>> {
        if self.descriptor.partition_key.is_empty() {
            return Ok(vec![Partition::default()]);
        }
        let path = self.path.clone();
        let request = PartitionsRequest { path };
        self.cluster.ask_with_retry(&request).await.map(in_order)
    }

    /// The coordinator makes and drops all partitions, so its view of them cannot lag.
    pub async fn partitions_at_coordinator(&self) -> Result<Vec<Partition>> {
        let path = self.path.clone();
        let request = PartitionsRequest { path };
        let ask = || async { self.cluster.coordinator().await?.ask(&request).await };
        self.cluster.retry(ask).await.map(in_order)
    }

    /// False also if the servers do not tell.
    pub async fn lacks_any_partition(&self, ids: &[i64]) -> bool {
        let is_gone = |now: &[Partition], id: i64| now.iter().all(|it| it.id != Some(id));
        !ids.is_empty()
            && (self.partitions().await).is_ok_and(|now| ids.iter().any(|id| is_gone(&now, *id)))
    }

    /// Makes one attempt, and leaves out the buckets that have no snapshot.
    pub async fn latest_snapshots(&self, partition: &Partition) -> Result<Vec<KvSnapshot>> {
        let request = KvSnapshotsRequest {
            path: self.path.clone(),
            partition_name: partition.name(),
        };
        let mut latest = self.cluster.ask(&request).await?;
        check_same_table(self.id, latest.table_id)?;
        if latest.partition_id != partition.id {
            return Err(Error::unavailable(
                "a partition was dropped and made again during planning",
            ));
        }
        latest.snapshots.retain(|it| it.id.is_some());
        Ok(latest.snapshots)
    }
}

fn in_order(reply: PartitionsReply) -> Vec<Partition> {
    let mut listed = reply.partitions;
    listed.sort_by_key(|it| it.id);
    let partitions = listed.into_iter().map(|it| Partition {
        id: Some(it.id),
        values: it.spec.values.into_iter().map(|it| it.value).collect(),
    });
    partitions.collect()
}
