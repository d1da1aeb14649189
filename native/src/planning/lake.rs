//! Joins a lake's snapshot to the log that follows it.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use fluss_client::rpc::codes::LAKE_SNAPSHOT_NOT_EXIST;
use fluss_client::rpc::planning::LakeSnapshotRequest;
use fluss_client::{Table, check_same_table};
use fluss_core::{Bucket, Budget, Error, Exactness, Result};
use fluss_lake::{Lake, LakeParts, Listed, Listing};

use super::Planner;
use super::buckets::OffsetRange;
use crate::{LakeSplit, Split};

/// It serves for a lake of either format.
const NO_FILES: LakeParts = LakeParts::Paimon(Vec::new());

pub(super) struct Tiered {
    snapshot_id: i64,
    /// By partition and bucket, the first offset that the snapshot does not hold.
    ends: HashMap<(Option<i64>, i32), i64>,
}

impl Tiered {
    fn end_of(&self, partition: Option<i64>, bucket: i32) -> Option<i64> {
        self.ends.get(&(partition, bucket)).copied()
    }
}

/// `None` if nothing has been tiered yet.
pub(super) async fn readable_snapshot(table: &Table) -> Result<Option<Tiered>> {
    let request = LakeSnapshotRequest {
        path: table.path.clone(),
        readable: Some(true),
    };
    let reply = match table.cluster.ask_with_retry(&request).await {
        Err(error) if error.server_code() == Some(LAKE_SNAPSHOT_NOT_EXIST) => return Ok(None),
        reply => reply?,
    };
    check_same_table(table.id, reply.table_id)?;
    let ends = reply.buckets.iter().filter_map(|it| {
        Some((
            (it.partition_id, it.bucket),
            it.log_offset.filter(|it| *it >= 0)?,
        ))
    });
    Ok(Some(Tiered {
        snapshot_id: reply.snapshot_id,
        ends: ends.collect(),
    }))
}

/// Joins the pieces of each bucket, whose files share their deletes.
fn by_bucket(pieces: Vec<Listed>) -> Vec<Listed> {
    let mut buckets = BTreeMap::<_, Listed>::new();
    for piece in pieces {
        match buckets.entry((piece.partition.clone(), piece.bucket)) {
            Entry::Occupied(known) => known.into_mut().absorb(piece),
            Entry::Vacant(place) => _ = place.insert(piece),
        }
    }
    buckets.into_values().collect()
}

impl Planner<'_> {
    pub(super) async fn plan_lake(&mut self, tiered: &Tiered, lake_only: bool) -> Result<()> {
        let id = tiered.snapshot_id;
        let (scan, options) = (self.scan, &self.scan.options);
        let (timeout, budget) = (
            self.table.cluster.options.request_timeout,
            Budget::new(options.memory),
        );
        let lake = Lake::new(
            &options.lake_catalog,
            &options.storage,
            timeout,
            budget,
            Default::default(),
            None,
        );
        let listing = lake
            .list(
                &scan.table,
                &self.table.descriptor,
                id,
                scan.plan.condition(Exactness::Exact),
            )
            .await;
        let Listing {
            pieces,
            pruned_files,
        } = listing.map_err(|it| it.at(format_args!("the lake's snapshot {id}")))?;
        self.planned.lake_snapshot = Some(id);
        self.planned.pruned_lake_files = pruned_files;
        let pieces = if self.has_primary_key() {
            by_bucket(pieces)
        } else {
            pieces
        };
        if self.has_primary_key() && !lake_only {
            return self.plan_merges(tiered, pieces).await;
        }
        pieces.into_iter().for_each(|it| self.add_alone(it));
        if !lake_only {
            for partition in self.partitions().await? {
                self.plan_log(&partition, |bucket| tiered.end_of(partition.id, bucket))
                    .await?;
            }
        }
        Ok(())
    }

    /// Gives each bucket one split, with all its files and its tail.
    async fn plan_merges(&mut self, tiered: &Tiered, pieces: Vec<Listed>) -> Result<()> {
        let mut partitions = BTreeMap::<Vec<String>, BTreeMap<i32, Listed>>::new();
        for piece in pieces {
            let values = piece.partition.clone().ok_or_else(|| {
                Error::unsupported("the lake can be merged with the log only if it is partitioned by text, INT or BIGINT, and by bucket; in Iceberg, the names of those columns may have only letters, digits and `_`")
            })?;
            partitions
                .entry(values)
                .or_default()
                .insert(piece.bucket, piece);
        }
        for partition in self.partitions().await? {
            let mut buckets = partitions.remove(&partition.values).unwrap_or_default();
            let end_of = |bucket| tiered.end_of(partition.id, bucket);
            for OffsetRange { bucket, offsets } in self.untiered(&partition, end_of).await? {
                // If a bucket without an offset has files, they are those of a dropped partition of the same name.
                match buckets
                    .remove(&bucket.id)
                    .filter(|_| end_of(bucket.id).is_some())
                {
                    Some(piece) => self.add_piece(bucket, piece, Some(offsets)),
                    None if offsets.is_empty() => {}
                    None => self.add(bucket, NO_FILES, Some(offsets)),
                }
            }
            self.planned.pruned_lake_files += buckets.values().map(|it| it.files).sum::<u64>();
        }
        // The rest were pruned, or have outlived their partition in Fluss.
        for (values, buckets) in partitions {
            for piece in buckets.into_values() {
                match self.pruning.keeps_partition(&values) {
                    true => self.add_alone(piece),
                    false => self.planned.pruned_lake_files += piece.files,
                }
            }
        }
        Ok(())
    }

    fn add_alone(&mut self, piece: Listed) {
        let bucket = Bucket {
            table_id: self.table.id,
            partition_id: None,
            id: piece.bucket,
        };
        self.add_piece(bucket, piece, None);
    }

    fn add_piece(&mut self, bucket: Bucket, piece: Listed, tail: Option<Range<i64>>) {
        self.planned.lake_files += piece.files;
        self.planned.lake_rows += piece.rows;
        self.planned.stored_bytes += piece.bytes;
        self.add(bucket, piece.parts, tail);
    }

    fn add(&mut self, bucket: Bucket, parts: LakeParts, tail: Option<Range<i64>>) {
        self.planned.splits.push(Split::Lake(LakeSplit {
            bucket,
            parts,
            pushed_filter: None,
            tail,
            skip: 0,
            is_resumable: false,
        }));
    }
}
