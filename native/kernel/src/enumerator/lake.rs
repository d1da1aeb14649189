//! Joins a lake's snapshot to the log that follows it.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use fluss_client::rpc::codes::LAKE_SNAPSHOT_NOT_EXIST;
use fluss_client::rpc::enumeration::LakeSnapshotRequest;
use fluss_client::{Partition, Table, check_same_table};
use fluss_core::{Bucket, Error, ErrorKind, Result};
use fluss_lake::{LakeParts, Listed, Listing};

use super::Enumerator;
use super::snapshots::Snapshots;
use fluss_reader::{LakeSplit, Split};

/// It serves for a lake of either format.
const NO_FILES: LakeParts = LakeParts::Paimon(Vec::new());

pub(super) struct Tiered {
    pub snapshot_id: i64,
    /// By partition and bucket, the first offset that the snapshot does not hold.
    pub ends: HashMap<(Option<i64>, i32), i64>,
}

impl Tiered {
    fn end_of(&self, partition: Option<i64>, bucket: i32) -> Option<i64> {
        self.ends.get(&(partition, bucket)).copied()
    }

    /// The ids of the partitions that have been tiered. The servers keep those of dropped ones too.
    pub fn partition_ids(&self) -> BTreeSet<i64> {
        self.ends.keys().filter_map(|(id, _)| *id).collect()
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

fn of_partition(partition: &Partition) -> String {
    (partition.name()).map_or(String::new(), |it| format!(" of partition `{it}`"))
}

/// A key's old row would be in one split and its new row in another, and both would be given.
fn check_bucket_count(partition: &Partition, piece: &Listed, count: i32) -> Result<()> {
    match piece.bucket_count.filter(|it| *it != count) {
        None => Ok(()),
        Some(in_lake) => Err(Error::unsupported(format!(
            "the lake has the rows{} in {in_lake} buckets, but Fluss has {count}, as when a partition \
             is made again after a change of `bucket.num`; drop the partition in the lake or in Fluss",
            of_partition(partition)
        ))),
    }
}

fn cannot_merge(partition: &Partition, bucket: i32) -> Error {
    let place = of_partition(partition);
    Error::new(
        ErrorKind::SnapshotTooStale,
        format!(
            "the lake has only older rows of bucket {bucket}{place}, from before it was made again, \
             and its log has lost the changes since; let the tiering service finish a round, and read again"
        ),
    )
}

impl Enumerator<'_> {
    pub(super) async fn add_lake(&mut self, tiered: &Tiered, lake_only: bool) -> Result<()> {
        let id = tiered.snapshot_id;
        let listing = self.list_lake(tiered).await;
        let Listing {
            pieces,
            pruned_files,
        } = listing.map_err(|it| it.at(format_args!("the lake's snapshot {id}")))?;
        self.found.lake_snapshot = Some(id);
        self.found.pruned_lake_files = pruned_files;
        let pieces = if self.has_primary_key() {
            by_bucket(pieces)
        } else {
            pieces
        };
        if self.has_primary_key() && !lake_only {
            return self.add_merges(tiered, pieces).await;
        }
        pieces.into_iter().for_each(|it| self.add_alone(it));
        if !lake_only {
            for partition in self.partitions().await? {
                self.add_log(&partition, |bucket| tiered.end_of(partition.id, bucket))
                    .await?;
            }
        }
        Ok(())
    }

    /// Gives each bucket one split, with all its files and its tail.
    async fn add_merges(&mut self, tiered: &Tiered, pieces: Vec<Listed>) -> Result<()> {
        let mut partitions = BTreeMap::<Vec<String>, BTreeMap<i32, Listed>>::new();
        for piece in pieces {
            let values = piece.partition.clone().ok_or_else(|| {
                Error::unsupported("the lake can be merged with the log only if it is partitioned as Fluss does: by the partition key, and by bucket")
})?;
            partitions
                .entry(values)
                .or_default()
                .insert(piece.bucket, piece);
        }
        self.found.lake_partitions = partitions.keys().cloned().collect();
        for partition in self.partitions().await? {
            let mut buckets = partitions.remove(&partition.values).unwrap_or_default();
            self.add_partition(tiered, &partition, &mut buckets).await?;
            self.found.pruned_lake_files += buckets.values().map(|it| it.files).sum::<u64>();
        }
        // The rest were pruned, or have outlived their partition in Fluss.
        for (values, buckets) in partitions {
            for piece in buckets.into_values() {
                match self.pruning.keeps_partition(&values) {
                    true => self.add_alone(piece),
                    false => self.found.pruned_lake_files += piece.files,
                }
            }
        }
        Ok(())
    }

    /// Takes from `pieces` those of the buckets that are read.
    ///
    /// A bucket that the lake has neither an offset nor files for has not been tiered yet, and its log
    /// may have lost its start. So it is read from its KV snapshot. Files without an offset are those
    /// of a dropped partition of the same name. They stay in the table, as they will after the next
    /// tiering, and the whole log is merged over them.
    async fn add_partition(
        &mut self,
        tiered: &Tiered,
        partition: &Partition,
        pieces: &mut BTreeMap<i32, Listed>,
    ) -> Result<()> {
        let end_of = |bucket| tiered.end_of(partition.id, bucket);
        let earliest = self.earliest_offsets(partition).await?;
        let count = earliest.len() as i32;
        (pieces.values()).try_for_each(|it| check_bucket_count(partition, it, count))?;
        let mut untiered = self.pruning.buckets(count);
        untiered.retain(|it| end_of(*it).is_none());
        let (inherited, absent): (Vec<_>, Vec<_>) =
            untiered.into_iter().partition(|it| pieces.contains_key(it));
        if let Some(bucket) = inherited.iter().find(|it| earliest.get(it) > Some(&0)) {
            return Err(cannot_merge(partition, *bucket));
        }
        let is_absent = |bucket| absent.contains(&bucket);
        let snapshots = match absent.is_empty() {
            true => Snapshots::default(),
            false => self.lease.add(self.table, partition, is_absent).await?,
        };
        let start_of = |bucket| end_of(bucket).unwrap_or_else(|| snapshots.end_of(bucket));
        for range in self.offset_ranges(partition, start_of).await? {
            match pieces.remove(&range.bucket.id) {
                Some(piece) => self.add_piece(range.bucket, piece, Some(range.offsets)),
                None if end_of(range.bucket.id).is_none() => self.add_snapshot(&snapshots, range),
                None if range.offsets.is_empty() => {}
                None => self.add(range.bucket, NO_FILES, Some(range.offsets)),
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
        self.found.lake_files += piece.files;
        self.found.lake_rows += piece.rows;
        self.found.stored_bytes += piece.bytes;
        self.add(bucket, piece.parts, tail);
    }

    fn add(&mut self, bucket: Bucket, parts: LakeParts, tail: Option<Range<i64>>) {
        self.found.splits.push(Split::Lake(LakeSplit {
            bucket,
            parts,
            pushed_filter: None,
            tail,
            skip: 0,
            is_resumable: false,
        }));
    }
}
