//! Downloads the pieces of a file a little before they are needed.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Arc, OnceLock, Weak};

use bytes::Bytes;
use fluss_core::Result;
use futures::FutureExt;
use futures::future::{BoxFuture, Shared};
use tokio_util::task::AbortOnDropHandle;

use super::Footer;
use crate::files::Files;

/// One piece of each leaf together take an eighth of a read's memory, and reading ahead a quarter.
const PIECES_IN_MEMORY: usize = 8;
const READS_AHEAD_IN_MEMORY: usize = 4;
/// Larger pieces would leave the processor's cache before they are decoded.
const LARGEST_PIECE: usize = 1 << 20;

const LOCAL_DOWNLOADS: usize = 2;
const REMOTE_DOWNLOADS: usize = 32;

pub(super) fn piece_bytes(memory: usize, leaves: usize) -> u64 {
    (memory / PIECES_IN_MEMORY / leaves.max(1)).min(LARGEST_PIECE) as u64
}

/// One request's bytes. Those who will read them own it, and the last to let go cancels or frees it.
pub(super) struct Piece {
    pub bytes: Range<u64>,
    download: OnceLock<Shared<BoxFuture<'static, Result<Bytes>>>>,
}

impl Piece {
    pub fn new(bytes: Range<u64>) -> Arc<Self> {
        Arc::new(Self {
            bytes,
            download: OnceLock::new(),
        })
    }

    fn is_in_use(&self) -> bool {
        self.download.get().is_some_and(|it| it.peek().is_some())
    }

    fn length(&self) -> usize {
        (self.bytes.end - self.bytes.start) as usize
    }
}

pub(super) struct Downloads {
    files: Files,
    path: Arc<str>,
    contents: Option<Bytes>,
    /// In the order in which they are likely to be needed.
    unread: VecDeque<Weak<Piece>>,
    ahead: Vec<Weak<Piece>>,
    /// So many pieces are read ahead at least and at most. Between the two, `room` decides.
    counts: Range<usize>,
    room: usize,
}

impl Downloads {
    pub fn new(footer: &Footer, pieces: Vec<Weak<Piece>>, memory: usize, leaves: usize) -> Self {
        Self {
            files: footer.files.clone(),
            path: footer.file.path.as_str().into(),
            contents: footer.contents.clone(),
            unread: pieces.into(),
            ahead: Vec::new(),
            counts: match footer.files.is_local(&footer.file.path) {
                true => 0..LOCAL_DOWNLOADS,
                false => leaves..REMOTE_DOWNLOADS,
            },
            room: memory / READS_AHEAD_IN_MEMORY,
        }
    }

    /// The bytes in `range`, which lies in `piece`.
    pub async fn get(&mut self, piece: &Piece, range: &Range<u64>) -> Result<Bytes> {
        if let Some(contents) = &self.contents {
            return Ok(contents.slice(range.start as usize..range.end as usize));
        }
        let download = self.start(piece).clone();
        self.read_ahead();
        let within = |at: u64| (at - piece.bytes.start) as usize;
        let bytes = download.await?;
        self.read_ahead();
        Ok(bytes.slice(within(range.start)..within(range.end)))
    }

    fn read_ahead(&mut self) {
        let mut bytes = 0;
        self.ahead.retain(|piece| {
            let waiting = piece.upgrade().filter(|it| !it.is_in_use());
            waiting.inspect(|it| bytes += it.length()).is_some()
        });
        while let Some(next) = self.unread.front() {
            if let Some(piece) = next.upgrade().filter(|it| it.download.get().is_none()) {
                bytes += piece.length();
                let count = self.ahead.len();
                if count >= self.counts.end || (count >= self.counts.start && bytes > self.room) {
                    return;
                }
                self.start(&piece);
                self.ahead.push(Arc::downgrade(&piece));
            }
            self.unread.pop_front();
        }
    }

    fn start<'a>(&self, piece: &'a Piece) -> &'a Shared<BoxFuture<'static, Result<Bytes>>> {
        piece.download.get_or_init(|| {
            let (files, path, range) = (self.files.clone(), self.path.clone(), piece.bytes.clone());
            let task = tokio::spawn(async move { files.read(&path, range).await });
            let task = AbortOnDropHandle::new(task);
            async move { task.await? }.boxed().shared()
        })
    }
}
