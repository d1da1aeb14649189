//! Finds, from keys alone, which row of each key in some overlapping files is the one to give.

use arrow::array::{Array, BooleanBufferBuilder};
use fluss_core::{Error, Result};
use foldhash::fast::RandomState;
use futures::TryStreamExt;
use futures::future::BoxFuture;
use hashbrown::HashMap;

use super::aligned::{Aligned, SortedRun};
use super::sorted::SortedMerge;
use super::tail::Tail;

/// One of the rows that a key has had.
#[derive(Clone, Copy)]
pub struct Version {
    /// Of a key's versions, the one with the lowest rank wins.
    pub rank: u64,
    pub file: u32,
    pub position: u32,
    /// If it wins, the key has no row.
    pub is_retraction: bool,
}

/// For each file, a bit for each of its rows. It is set if the row wins.
pub type Winners = [BooleanBufferBuilder];

impl Version {
    const BYTES: usize = 17;

    fn win(self, winners: &mut Winners) {
        winners[self.file as usize].set_bit(self.position as usize, !self.is_retraction);
    }

    fn write(self, out: &mut Vec<u8>) {
        out.extend(self.rank.to_be_bytes());
        out.extend(self.file.to_be_bytes());
        out.extend(self.position.to_be_bytes());
        out.push(self.is_retraction.into());
    }

    fn read(bytes: &[u8; Self::BYTES]) -> Option<Self> {
        let (rank, rest) = bytes.split_first_chunk()?;
        let (file, rest) = rest.split_first_chunk()?;
        let (position, rest) = rest.split_first_chunk()?;
        Some(Self {
            rank: u64::from_be_bytes(*rank),
            file: u32::from_be_bytes(*file),
            position: u32::from_be_bytes(*position),
            is_retraction: rest == [1],
        })
    }
}

/// Reads all `runs` side by side.
pub fn mark_winners<'a>(
    runs: Vec<SortedRun<'a, Vec<Version>>>,
    winners: &'a mut Winners,
) -> BoxFuture<'a, Result<()>> {
    Box::pin(async move {
        let mut runs = Aligned::new(runs);
        loop {
            match &runs.step().await?[..] {
                [] => return Ok(()),
                [alone] => {
                    let versions = &alone.batch.rows[alone.rows.clone()];
                    versions.iter().for_each(|it| it.win(winners));
                }
                // A table costs the same for any number of runs, where a heap's cost grows with it.
                shares => {
                    let rows = shares.iter().map(|it| it.rows.len()).sum();
                    let mut best = HashMap::with_capacity_and_hasher(rows, RandomState::default());
                    for share in shares {
                        for row in share.rows.clone() {
                            let version = &share.batch.rows[row];
                            let best = best.entry(share.batch.keys.value(row)).or_insert(version);
                            if version.rank < best.rank {
                                *best = version;
                            }
                        }
                    }
                    best.values().for_each(|it| it.win(winners));
                }
            }
        }
    })
}

/// Reads one of `runs` at a time into `sorter`, for more runs than fit in memory together.
pub fn mark_winners_by_sorting<'a>(
    runs: Vec<SortedRun<'a, Vec<Version>>>,
    mut sorter: Tail,
    winners: &'a mut Winners,
) -> BoxFuture<'a, Result<()>> {
    Box::pin(async move {
        let mut entry = Vec::new();
        for mut run in runs {
            while let Some(batch) = run.try_next().await? {
                for row in 0..batch.keys.len() {
                    batch.keys.value(row).clone_into(&mut entry);
                    batch.rows[row].write(&mut entry);
                    sorter.push(&entry, None);
                    if sorter.is_full() {
                        sorter.spill().await?;
                    }
                }
            }
        }
        let (mut entries, mut last_key) = (SortedMerge::new(sorter.into_runs().await?), Vec::new());
        while entries.advance_in_place()? || entries.advance_in_turn().await? {
            let (key, version) = (entries.key().split_last_chunk())
                .and_then(|(key, version)| Some((key, Version::read(version)?)))
                .ok_or_else(|| Error::internal("a sorted entry is too short"))?;
            if key != last_key {
                key.clone_into(&mut last_key);
                version.win(winners);
            }
        }
        Ok(())
    })
}
