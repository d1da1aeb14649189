//! Decides when the servers' answers show that a partition was dropped.

use fluss_core::Result;
use tokio::time::Instant;

use super::Table;
use crate::options::DropProof;

const SIGHTINGS_THAT_PERSIST: u32 = 8;

/// A server also answers that a partition does not exist while its view of ZooKeeper lags.
#[derive(Default)]
pub struct DropEvidence {
    sightings: u32,
    first_sighting: Option<Instant>,
}

pub enum Verdict {
    Dropped,
    /// The server that misses the partition lags.
    Exists,
    Undecided,
}

impl DropEvidence {
    /// Takes one more answer that the partition does not exist.
    pub async fn add_sighting(&mut self, table: &Table, partition: Option<i64>) -> Result<Verdict> {
        let options = &table.cluster.options;
        if options.drop_proof == DropProof::Coordinator {
            let listed = table.partitions_at_coordinator().await?;
            let exists = partition.is_none_or(|id| listed.iter().any(|it| it.id == Some(id)));
            return Ok(match exists {
                true => Verdict::Exists,
                false => Verdict::Dropped,
            });
        }
        self.sightings += 1;
        let first = self.first_sighting.get_or_insert_with(Instant::now);
        let persists =
            self.sightings >= SIGHTINGS_THAT_PERSIST && first.elapsed() >= options.request_timeout;
        Ok(match persists {
            true => Verdict::Dropped,
            false => Verdict::Undecided,
        })
    }
}
