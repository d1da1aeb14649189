//! Downloads the bytes of consecutive segments, ahead of their use.
//!
//! Only [`Chunks::restart`] waits for memory or for a segment's slot, and it first lets go of all
//! that it holds. Reading ahead takes what is free. So no two buckets can wait for each other.

use std::collections::VecDeque;
use std::sync::Arc;

use bytes::Bytes;
use fluss_core::{Error, ErrorKind, Reservation, Result, ResultExt};
use tokio::sync::OwnedSemaphorePermit;
use tokio_util::task::AbortOnDropHandle;

use super::RemoteLogReader;
use super::segment::Segment;

const FIRST_CHUNK_BYTES: usize = 1 << 20;
/// Several chunks must fit a segment's share of the budget, or downloads and decoding take turns.
const CHUNKS_IN_A_SHARE: usize = 4;

/// A byte of a segment.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub segment: usize,
    pub byte: u64,
}

pub(super) struct Chunks<'a> {
    reader: &'a RemoteLogReader,
    pub segments: Vec<Segment>,
    downloads: VecDeque<Download>,
    /// Where the next download starts.
    ahead: Place,
    /// The slots held, by segment, in order.
    slots: VecDeque<(usize, OwnedSemaphorePermit)>,
    /// The size of a chunk, and how many to read ahead. Both grow as chunks are consumed.
    chunk_bytes: usize,
    window: usize,
}

/// Dropping it cancels the request.
struct Download {
    length: usize,
    task: AbortOnDropHandle<Result<Bytes>>,
}

impl<'a> Chunks<'a> {
    pub fn new(reader: &'a RemoteLogReader, segments: Vec<Segment>) -> Self {
        Self {
            reader,
            ahead: Place {
                segment: segments.len(),
                byte: 0,
            },
            segments,
            downloads: VecDeque::new(),
            slots: VecDeque::new(),
            chunk_bytes: FIRST_CHUNK_BYTES,
            window: 0,
        }
    }

    /// Whether the bytes that follow those taken so far are on their way, if need be from now on.
    /// The caller needs `missing` more of them.
    pub fn can_continue(&mut self, missing: usize) -> bool {
        !self.downloads.is_empty() || self.try_download(missing)
    }

    /// Starts on at least `length` bytes from `place`. The caller must hold no chunk.
    pub async fn restart(&mut self, place: Place, length: usize) -> Result<()> {
        self.downloads.clear();
        self.slots.retain(|(segment, _)| *segment == place.segment);
        if self.slots.is_empty() {
            let slot = self.reader.slots.clone().acquire_owned().await;
            self.slots
                .push_back((place.segment, slot.or_kind(ErrorKind::Internal)?));
        }
        self.ahead = place;
        let length = self.next_length(length);
        let reservation = self.reader.budget.reserve(length).await?;
        self.download(length, reservation);
        Ok(())
    }

    /// Waits for the oldest download.
    pub async fn take(&mut self) -> Result<Bytes> {
        self.read_ahead();
        let oldest = self.downloads.pop_front();
        let oldest = oldest.ok_or_else(|| Error::internal("no chunk was asked for"))?;
        let chunk = oldest.task.await?;
        self.read_ahead();
        chunk
    }

    /// Notes that the consumer has asked for more, which makes it worth reading further ahead.
    pub fn grow(&mut self) {
        let options = &self.reader.options;
        self.chunk_bytes = self.chunk_bytes.saturating_mul(2);
        self.window = options.max_prefetch_chunks.get().min(self.window + 1);
        self.reader.add_slot();
    }

    pub fn finish_segment(&mut self, finished: usize) {
        self.slots.retain(|(segment, _)| *segment > finished);
    }

    fn read_ahead(&mut self) {
        while self.downloads.len() < self.window {
            // The rest of the share is for the chunk that is being decoded.
            let room = self
                .reader
                .share_of_budget()
                .saturating_sub(2 * self.next_length(0));
            let downloading: usize = self.downloads.iter().map(|it| it.length).sum();
            if downloading > room || !self.try_download(0) {
                return;
            }
        }
    }

    fn try_download(&mut self, at_least: usize) -> bool {
        let segment = self.ahead.segment;
        if segment == self.segments.len() {
            return false;
        }
        let length = self.next_length(at_least);
        let Some(reservation) = self.reader.budget.try_reserve(length) else {
            return false;
        };
        if self.slots.back().is_none_or(|(held, _)| *held != segment) {
            match self.reader.slots.clone().try_acquire_owned() {
                Ok(slot) => self.slots.push_back((segment, slot)),
                Err(_) => return false,
            }
        }
        self.download(length, reservation);
        true
    }

    fn next_length(&self, at_least: usize) -> usize {
        let end = self.segments.get(self.ahead.segment).map(|it| it.bytes.end);
        (self.chunk_bytes.min(self.reader.options.chunk_size.get()))
            .min(self.reader.share_of_budget() / CHUNKS_IN_A_SHARE)
            .max(at_least.max(1))
            .min(end.map_or(0, |end| end - self.ahead.byte) as usize)
    }

    fn download(&mut self, length: usize, reservation: Reservation) {
        let segment = &self.segments[self.ahead.segment];
        let range = self.ahead.byte..self.ahead.byte + length as u64;
        self.ahead.byte = range.end;
        if range.end == segment.bytes.end {
            self.ahead.segment += 1;
            self.ahead.byte = 0;
        }
        let (storage, path) = (self.reader.storage.clone(), Arc::clone(&segment.path));

        let task = tokio::spawn(async move {
            let bytes = storage.read(&path, range).await?;
            Ok(reservation.attach(bytes))
        });
        self.downloads.push_back(Download {
            length,
            task: AbortOnDropHandle::new(task),
        });
    }
}
