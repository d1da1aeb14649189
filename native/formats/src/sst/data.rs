//! The data blocks of SST files, downloaded a chunk ahead of their use.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use fluss_core::{Error, RangedRead, Result};
use futures::future::BoxFuture;
use tokio::task::JoinSet;

use super::block::unpack_block;
use super::file::Sst;
use crate::sst::{Blocks, Run};

const FIRST_CHUNK_BYTES: usize = 128 << 10;
const LARGEST_CHUNK_BYTES: usize = 4 << 20;
/// Local reads cost little to start, and small ones are still in the cache when they are decoded.
const LARGEST_LOCAL_CHUNK_BYTES: usize = 512 << 10;
/// One chunk is being decoded, one is on its way, and the third makes room for the file's index.
const CHUNKS_PER_FILE: usize = 3;

/// Gives one run for each file, and the part of `memory` that a merge of them needs. A merge has
/// only those files open whose ranges of keys overlap.
pub fn runs_of(files: Vec<Sst>, storage: &Arc<dyn RangedRead>, memory: usize) -> (Vec<Run>, usize) {
    let chunks = deepest_overlap(&files) * CHUNKS_PER_FILE;
    let largest_chunk = match files.iter().all(|it| storage.is_local(&it.path)) {
        true => LARGEST_LOCAL_CHUNK_BYTES,
        false => LARGEST_CHUNK_BYTES,
    };
    let largest_chunk = largest_chunk.min(memory / chunks.max(1));
    let run = |file: Sst| Run {
        lowest_key: file.lowest_key.clone(),
        blocks: Box::new(DataBlocks {
            file,
            storage: storage.clone(),
            chunk_bytes: FIRST_CHUNK_BYTES.min(largest_chunk),
            largest_chunk,
            unread: None,
            position: 0,
            last_block: 0,
            chunk: Vec::new(),
            chunk_start: 0,
            download: JoinSet::new(),
        }),
    };
    (files.into_iter().map(run).collect(), chunks * largest_chunk)
}

/// The most files whose ranges hold any one key.
fn deepest_overlap(files: &[Sst]) -> usize {
    let mut bounds: Vec<_> = files.iter().map(|it| &it.key_bound).collect();
    let mut starts: Vec<_> = files.iter().map(|it| &it.lowest_key).collect();
    bounds.sort_unstable();
    starts.sort_unstable();
    let open = |(before, start): (usize, _)| {
        (before + 1).saturating_sub(bounds.partition_point(|bound| *bound < start))
    };
    starts.into_iter().enumerate().map(open).max().unwrap_or(0)
}

struct DataBlocks {
    file: Sst,
    storage: Arc<dyn RangedRead>,
    /// Grows with each download, so that the first row comes after a small one.
    chunk_bytes: usize,
    largest_chunk: usize,
    /// The sizes of the blocks from `position` on, once the file is open.
    unread: Option<VecDeque<u32>>,
    position: u64,
    last_block: u64,
    /// Whole blocks.
    chunk: Vec<u8>,
    chunk_start: u64,
    /// The next chunk. Dropping the set cancels the request.
    download: JoinSet<Result<Vec<u8>>>,
}

impl DataBlocks {
    async fn read(&mut self, block: &mut Vec<u8>) -> Result<bool> {
        if self.unread.is_none() {
            self.unread = Some(self.file.block_sizes(&*self.storage).await?.into());
            self.download_after(0);
        }
        if self.position == self.chunk_start + self.chunk.len() as u64 {
            (self.chunk, self.chunk_start) = (Vec::new(), self.position);
            let Some(chunk) = self.download.join_next().await else {
                return Ok(false);
            };
            self.chunk = chunk??;
            self.download_after(self.chunk.len());
        }
        let size = self.unread.as_mut().and_then(VecDeque::pop_front);
        let size = size.ok_or_else(|| Error::internal("a chunk holds no block"))?;
        let start = (self.position - self.chunk_start) as usize;
        (self.last_block, self.position) = (self.position, self.position + u64::from(size));
        let stored = &self.chunk[start..][..size as usize];
        unpack_block(stored, self.last_block, self.file.checksums, block).map(|()| true)
    }

    /// Starts on the blocks that follow the `held` bytes, if there are any.
    fn download_after(&mut self, held: usize) {
        let range = self.next_chunk(held);
        if !range.is_empty() {
            self.chunk_bytes = self.largest_chunk.min(self.chunk_bytes * 2);
            let (storage, path) = (self.storage.clone(), Arc::clone(&self.file.path));
            (self.download).spawn(async move { storage.read(&path, range).await });
        }
    }

    fn next_chunk(&self, held: usize) -> Range<u64> {
        let mut end = 0;
        for size in self.unread.iter().flatten().map(|it| *it as usize) {
            if end > held && end + size > held + self.chunk_bytes {
                break;
            }
            end += size;
        }
        self.position + held as u64..self.position + end as u64
    }
}

impl Blocks for DataBlocks {
    fn next<'a>(&'a mut self, block: &'a mut Vec<u8>) -> BoxFuture<'a, Result<bool>> {
        Box::pin(self.read(block))
    }

    fn place(&self) -> String {
        format!("{}, byte {}", self.file.path, self.last_block)
    }
}
