//! Gives the pages of one chunk as they are stored, each with its header.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use fluss_core::Result;
use parquet::column::page::Page;

use super::decoder::{Measured, PageFormat};
use super::downloads::{Downloads, Piece};
use crate::files::Files;

/// A header that needs more is damaged.
const LARGEST_HEADER: usize = 16 << 20;

pub(super) struct IndexedPage {
    pub bytes: Range<u64>,
    /// A dictionary has none.
    pub rows: Range<usize>,
    pub piece: Arc<Piece>,
}

pub(super) enum Pages {
    Indexed {
        dictionary: Option<IndexedPage>,
        unread: VecDeque<IndexedPage>,
    },
    /// Only a page's header says where the next one starts.
    Unindexed {
        unread: VecDeque<(Range<u64>, Arc<Piece>)>,
        buffer: Bytes,
    },
}

/// The pages to decode next.
pub(super) struct Stored {
    /// The first may be a dictionary.
    pub pages: Vec<Bytes>,
    pub first_row: usize,
    /// The headers of a repeated leaf need not say how many rows its pages have.
    pub rows: Option<usize>,
}

impl Pages {
    pub fn indexed(pages: Vec<IndexedPage>) -> Self {
        let mut unread = VecDeque::from(pages);
        let dictionary = unread.pop_front_if(|it| it.rows.is_empty());
        Self::Indexed { dictionary, unread }
    }

    pub fn unindexed(unread: VecDeque<(Range<u64>, Arc<Piece>)>) -> Self {
        let buffer = Bytes::new();
        Self::Unindexed { unread, buffer }
    }

    /// Lets go of the pages that end before `row`, where the index says which they are.
    pub fn skip_to(&mut self, row: usize) {
        if let Self::Indexed { unread, .. } = self {
            while unread.pop_front_if(|it| it.rows.end <= row).is_some() {}
        }
    }

    /// The page that holds `row`, or an earlier one that cannot be skipped. The pages given so far
    /// end before `next_row`.
    pub async fn next(
        &mut self,
        row: usize,
        mut next_row: usize,
        format: &PageFormat,
        downloads: &mut Downloads,
    ) -> Result<Stored> {
        let too_few = || {
            format
                .files
                .damaged("the pages have fewer rows than the footer says")
        };
        self.skip_to(row);
        let mut pages = Vec::new();
        let (unread, buffer) = match self {
            Self::Unindexed { unread, buffer } => (unread, buffer),
            Self::Indexed { dictionary, unread } => {
                let page = unread.pop_front().ok_or_else(too_few)?;
                if let Some(dictionary) = dictionary.take() {
                    pages.push(downloads.get(&dictionary.piece, &dictionary.bytes).await?);
                }
                pages.push(downloads.get(&page.piece, &page.bytes).await?);
                return Ok(Stored {
                    pages,
                    first_row: page.rows.start,
                    rows: Some(page.rows.len()),
                });
            }
        };
        let mut rows = None;
        while let Some((page, bytes)) = split_off_page(buffer, unread, format, downloads).await? {
            rows = match page {
                Page::DictionaryPage { .. } => {
                    // A slice would keep all of the buffer for as long as pages are skipped.
                    pages.push(joined(&format.files, &[bytes]));
                    continue;
                }
                Page::DataPageV2 { num_rows, .. } => Some(num_rows as usize),
                Page::DataPage { num_values, .. } => {
                    (!format.is_repeated()).then_some(num_values as usize)
                }
            };
            match rows {
                Some(rows) if next_row + rows <= row => next_row += rows,
                None if !format.pages_end_with_rows => pages.push(bytes),
                _ => {
                    pages.push(bytes);
                    break;
                }
            }
        }
        if pages.is_empty() {
            return Err(too_few());
        }
        Ok(Stored {
            pages,
            first_row: next_row,
            rows,
        })
    }
}

/// The next page, not yet decompressed, and its bytes.
async fn split_off_page(
    buffer: &mut Bytes,
    unread: &mut VecDeque<(Range<u64>, Arc<Piece>)>,
    format: &PageFormat,
    downloads: &mut Downloads,
) -> Result<Option<(Page, Bytes)>> {
    loop {
        let further = (unread.front().zip(unread.back())).map_or(0, |(a, z)| z.0.end - a.0.start);
        let needed = match format.measure(buffer, further) {
            Measured::End => return Ok(None),
            Measured::Page(page, length) => return Ok(Some((page, buffer.split_to(length)))),
            Measured::Longer(length) => length,
            Measured::NoHeader(_) if further > 0 && buffer.len() < LARGEST_HEADER => {
                2 * buffer.len() + 1
            }
            Measured::NoHeader(error) => return Err(format.files.explain(error)),
        };
        let (mut length, mut parts) = (buffer.len(), vec![std::mem::take(buffer)]);
        while let Some((range, piece)) = unread.pop_front_if(|_| length < needed) {
            parts.push(downloads.get(&piece, &range).await?);
            length += (range.end - range.start) as usize;
        }
        *buffer = joined(&format.files, &parts);
    }
}

fn joined(files: &Files, parts: &[Bytes]) -> Bytes {
    let bytes = parts.concat();
    files.budget().overdraw(bytes.len()).attach(bytes)
}
