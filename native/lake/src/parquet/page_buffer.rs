//! Holds the pieces of a file that the next batch needs, and downloads those that follow.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use bytes::{Buf, Bytes};
use fluss_core::Result;
use parking_lot::Mutex;
use parquet::errors::ParquetError;
use parquet::file::reader::{ChunkReader, Length};
use tokio_util::task::AbortOnDropHandle;

use super::pieces::Piece;
use crate::files::Files;

/// One piece of each column together take an eighth of the budget, and a batch may need two of each.
/// Reading ahead takes a quarter, which leaves half for the keys of a merge.
const PIECES_IN_THE_BUDGET: usize = 8;
const READS_AHEAD_IN_THE_BUDGET: usize = 4;
/// Larger pieces would leave the processor's cache before they are decoded.
const LARGEST_PIECE: usize = 1 << 20;

const LOCAL_DOWNLOADS: usize = 2;
const REMOTE_DOWNLOADS: usize = 32;

pub(super) fn piece_bytes(files: &Files, columns: usize) -> u64 {
    (files.budget().capacity() / PIECES_IN_THE_BUDGET / columns.max(1)).min(LARGEST_PIECE) as u64
}

pub(super) struct PageBuffer {
    files: Files,
    path: Arc<str>,
    unread: VecDeque<Piece>,
    downloads: VecDeque<(Piece, AbortOnDropHandle<Result<Bytes>>)>,
    most_downloads: usize,
    contents: Contents,
}

/// The file as the decoder sees it. Bytes that are not in the buffer are an error.
#[derive(Clone)]
pub(super) struct Contents {
    size: u64,
    pieces: Arc<Mutex<Vec<(Piece, Bytes)>>>,
}

impl PageBuffer {
    pub fn new(files: &Files, path: &str, size: u64, pieces: Vec<Piece>) -> Self {
        Self {
            files: files.clone(),
            path: path.into(),
            unread: pieces.into(),
            downloads: VecDeque::new(),
            most_downloads: match files.is_local(path) {
                true => LOCAL_DOWNLOADS,
                false => REMOTE_DOWNLOADS,
            },
            contents: Contents {
                size,
                pieces: Arc::default(),
            },
        }
    }

    pub fn contents(&self) -> Contents {
        self.contents.clone()
    }

    /// Drops the pieces that end before `rows`, and waits for those that hold them.
    pub async fn fill(&mut self, rows: &Range<u64>) -> Result<()> {
        (self.contents.pieces.lock()).retain(|(piece, _)| piece.rows.end > rows.start);
        loop {
            self.start_downloads(rows);
            let is_needed = |(piece, _): &mut (Piece, _)| piece.rows.start < rows.end;
            let Some((piece, download)) = self.downloads.pop_front_if(is_needed) else {
                return Ok(());
            };
            let bytes = download.await??;
            self.contents.pieces.lock().push((piece, bytes));
        }
    }

    fn start_downloads(&mut self, rows: &Range<u64>) {
        let room = (self.files.budget().capacity() / READS_AHEAD_IN_THE_BUDGET) as u64;
        while self.downloads.len() < self.most_downloads {
            let ahead: u64 = self.downloads.iter().map(|(it, _)| it.length()).sum();
            let is_due = |it: &mut Piece| it.rows.start < rows.end || ahead + it.length() <= room;
            let Some(piece) = self.unread.pop_front_if(is_due) else {
                return;
            };
            let (files, path, range) = (self.files.clone(), self.path.clone(), piece.bytes.clone());
            let download = tokio::spawn(async move { files.read(&path, range).await });
            self.downloads
                .push_back((piece, AbortOnDropHandle::new(download)));
        }
    }
}

impl Contents {
    /// From `start` to the end of the piece that has `length` bytes there.
    fn find(&self, start: u64, length: usize) -> parquet::errors::Result<Bytes> {
        let end = start.saturating_add(length as u64);
        let pieces = self.pieces.lock();
        let mut holders = pieces.iter();
        let holder = holders.find(|(it, _)| it.bytes.start <= start && end <= it.bytes.end);
        let (piece, bytes) = holder.ok_or_else(|| {
            ParquetError::General(format!(
                "the page at byte {start} is not where the footer says"
            ))
        })?;
        Ok(bytes.slice((start - piece.bytes.start) as usize..))
    }
}

impl Length for Contents {
    fn len(&self) -> u64 {
        self.size
    }
}

impl ChunkReader for Contents {
    type T = bytes::buf::Reader<Bytes>;

    fn get_read(&self, start: u64) -> parquet::errors::Result<Self::T> {
        // After a peek at an empty page, the decoder asks for the very end of a piece.
        Ok(self
            .find(start, 1)
            .or_else(|_| self.find(start, 0))?
            .reader())
    }

    fn get_bytes(&self, start: u64, length: usize) -> parquet::errors::Result<Bytes> {
        Ok(self.find(start, length)?.slice(..length))
    }
}
