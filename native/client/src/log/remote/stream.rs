//! Cuts the chunks of remote segments into runs of whole batches.

use std::ops::Range;

use bytes::Bytes;
use fluss_core::{Error, Result};
use fluss_formats::log::{PREFIX_BYTES, Records, WireBatch, batch_size};

use super::RemoteLogReader;
use super::chunks::{Chunks, Place};
use super::segment::{Segment, segments_for};
use crate::rpc::messages::RemoteLog;

pub struct RemoteStream<'a> {
    chunks: Chunks<'a>,
    /// The offsets still wanted. The start is negative until the earliest offset is known.
    wanted: Range<i64>,
    high_watermark: i64,
    /// Where the next batch starts, and its offset if a batch or the segment's start has told.
    place: Place,
    batch_offset: Option<i64>,
    /// The bytes from `place` on that have arrived: what is left of one or more chunks.
    arrived: Vec<Bytes>,
    /// Whether a chunk has gone to the consumer since the read-ahead last grew.
    chunk_consumed: bool,
}

impl<'a> RemoteStream<'a> {
    pub fn new(
        reader: &'a RemoteLogReader,
        log: &RemoteLog,
        mut wanted: Range<i64>,
        high_watermark: i64,
    ) -> Result<Self> {
        let segments = segments_for(log, &wanted)?;
        let first = segments.first();
        wanted.start = (wanted.start).max(first.map_or(wanted.end, |it| it.offsets.start));
        let byte = first.map_or(0, |it| it.bytes.start);
        Ok(Self {
            place: Place { segment: 0, byte },
            batch_offset: first.filter(|_| byte == 0).map(|it| it.offsets.start),
            chunks: Chunks::new(reader, segments),
            wanted,
            high_watermark,
            arrived: Vec::new(),
            chunk_consumed: false,
        })
    }

    /// The offset after the records given so far.
    pub fn offset(&self) -> i64 {
        self.wanted.start
    }

    /// Whether all is read, and the stream has nothing left but downloads to cancel.
    pub fn is_done(&self) -> bool {
        self.wanted.is_empty() || self.place.segment == self.chunks.segments.len()
    }

    /// `None` once the segments that the server named are read. It knows where the log goes on.
    pub async fn next(&mut self) -> Result<Option<Records>> {
        while !self.is_done() {
            let needed = self.next_batch_size().map_err(|it| self.locate(it))?;
            let arrived: usize = self.arrived.iter().map(Bytes::len).sum();
            if arrived >= needed {
                match self.cut(needed).map_err(|it| self.locate(it))? {
                    Some(records) => return Ok(Some(records)),
                    None => continue,
                }
            }
            if std::mem::take(&mut self.chunk_consumed) {
                self.chunks.grow();
            }
            if !self.chunks.can_continue(needed - arrived) {
                // Holding chunks while waiting for memory could deadlock, so we drop them and read the
                // start of this batch again.
                self.arrived.clear();
                self.chunks.restart(self.place, needed).await?;
            }
            self.arrived.push(self.chunks.take().await?);
        }
        Ok(None)
    }

    fn segment(&self) -> &Segment {
        &self.chunks.segments[self.place.segment]
    }

    /// The size of the next batch, or of as much of it as would tell that.
    fn next_batch_size(&self) -> Result<usize> {
        let prefix = self.arrived.iter().flat_map(|it| it.iter().copied());
        let prefix: Vec<_> = prefix.take(PREFIX_BYTES).collect();
        let size = batch_size(&prefix)?.unwrap_or(PREFIX_BYTES);
        if size as u64 > self.segment().bytes.end - self.place.byte {
            return Err(Error::corrupt(
                "a batch reaches past the end of its segment",
            ));
        }
        Ok(size)
    }

    /// Takes the next batches, of which the first has `size`. Gives `None` if none is wanted.
    fn cut(&mut self, size: usize) -> Result<Option<Records>> {
        let mut bytes = match self.arrived.as_slice() {
            [chunk] => chunk.clone(),
            _ => self.join(size),
        };
        let (length, end) = self.walk(&bytes)?;
        bytes.truncate(length);
        let segment = self.segment();
        let origin = segment.path.clone();
        if self.place.byte + length as u64 == segment.bytes.end {
            self.enter_next_segment(end)?;
        } else {
            self.place.byte += length as u64;
            self.batch_offset = Some(end);
        }
        self.discard(length);
        self.chunk_consumed = true;
        let offsets = self.wanted.start..end.min(self.wanted.end);
        self.wanted.start = offsets.start.max(offsets.end);
        Ok((!offsets.is_empty()).then_some(Records {
            bytes,
            offsets,
            projection: None,
            high_watermark: self.high_watermark,
            origin: Some(origin),
        }))
    }

    /// A copy of a batch that spans chunks. It keeps those alive, and with them its reservation.
    fn join(&self, size: usize) -> Bytes {
        struct Joined(Vec<u8>, #[expect(dead_code)] Vec<Bytes>);
        impl AsRef<[u8]> for Joined {
            fn as_ref(&self) -> &[u8] {
                &self.0
            }
        }
        let mut batch = Vec::with_capacity(size);
        for chunk in &self.arrived {
            batch.extend_from_slice(&chunk[..chunk.len().min(size - batch.len())]);
        }
        Bytes::from_owner(Joined(batch, self.arrived.clone()))
    }

    fn discard(&mut self, mut length: usize) {
        self.arrived.retain_mut(|chunk| {
            length -= chunk.split_to(length.min(chunk.len())).len();
            !chunk.is_empty()
        });
    }

    /// The length of the sound batches that start `bytes`, and the offset after them. Damage is an
    /// error only in the first batch, so that the rows before it are delivered.
    fn walk(&self, bytes: &[u8]) -> Result<(usize, i64)> {
        let first = self.check(bytes, self.batch_offset)?;
        let (mut length, mut end) = first.ok_or_else(|| Error::internal("a batch is missing"))?;
        while let Ok(Some((size, next))) = self.check(&bytes[length..], Some(end)) {
            (length, end) = (length + size, next);
        }
        Ok((length, end))
    }

    /// The size and end of the first batch. No checksum covers its offset, so that is checked here.
    fn check(&self, bytes: &[u8], expected: Option<i64>) -> Result<Option<(usize, i64)>> {
        let Some(batch) = WireBatch::parse(bytes)? else {
            return Ok(None);
        };
        let (held, segment) = (
            batch.base_offset..batch.next_offset,
            &self.segment().offsets,
        );
        let in_sequence = match expected {
            Some(expected) => held.start == expected,
            None => (segment.start..=self.wanted.start).contains(&held.start),
        };
        if !in_sequence || held.end > segment.end {
            return Err(Error::corrupt(format!(
                "a batch with the offsets {held:?} is out of place in a segment with {segment:?}"
            )));
        }
        Ok(Some((batch.size, held.end)))
    }

    fn enter_next_segment(&mut self, reached: i64) -> Result<()> {
        let end = self.segment().offsets.end;
        if reached != end {
            let problem = format!("the segment ends at offset {reached}, not at {end}");
            return Err(Error::corrupt(problem));
        }
        self.chunks.finish_segment(self.place.segment);
        let segment = self.place.segment + 1;
        self.place = Place { segment, byte: 0 };
        self.batch_offset = self.chunks.segments.get(segment).map(|it| it.offsets.start);
        Ok(())
    }

    fn locate(&self, error: Error) -> Error {
        error.at(format_args!(
            "{}, byte {}",
            self.segment().path,
            self.place.byte
        ))
    }
}
