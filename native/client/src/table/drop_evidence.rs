//! Decides when the servers' answers show that a partition was dropped.

use std::time::Duration;

use tokio::time::Instant;

use crate::rpc::Cluster;

/// A server also answers that a partition does not exist while its view of ZooKeeper lags.
pub struct DropEvidence {
    needed_sightings: u32,
    needed_time: Duration,
    sightings: u32,
    first_sighting: Option<Instant>,
}

impl DropEvidence {
    pub fn new(cluster: &Cluster) -> Self {
        let (needed_sightings, needed_time) = match cluster.options.has_frozen_plans {
            // The read then fails, so a wrong verdict loses no rows.
            true => (3, Duration::ZERO),
            // The read goes on without the split. Flink's enumerator usually tells of a drop sooner.
            false => (8, cluster.options.request_timeout),
        };
        Self {
            needed_sightings,
            needed_time,
            sightings: 0,
            first_sighting: None,
        }
    }

    /// Counts one more answer that the partition does not exist, and says if that settles it.
    pub fn add_sighting(&mut self) -> bool {
        self.sightings += 1;
        let first = self.first_sighting.get_or_insert_with(Instant::now);
        self.sightings >= self.needed_sightings && first.elapsed() >= self.needed_time
    }
}
