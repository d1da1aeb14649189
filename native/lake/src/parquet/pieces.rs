//! Cuts the columns to read into runs of whole pages, in the order in which their rows come.

use std::ops::Range;

use fluss_core::{Error, Result};
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaData};
use parquet::file::page_index::offset_index::PageLocation;

/// Reading this many bytes for nothing costs less than another request.
const LARGEST_GAP: u64 = 64 << 10;

/// One request's bytes, and the rows of the file that need them.
pub(super) struct Piece {
    pub bytes: Range<u64>,
    pub rows: Range<u64>,
}

#[derive(Default)]
pub(super) struct Layout {
    pub pieces: Vec<Piece>,
    /// Those that have rows.
    pub row_groups: Vec<usize>,
    pub rows: u64,
}

/// A piece exceeds `piece_bytes` only as a single page, as a column whose pages the file does not
/// index, or where it joins several columns.
pub(super) fn lay_out(
    footer: &ParquetMetaData,
    file_size: u64,
    leaves: &[usize],
    piece_bytes: u64,
) -> Result<Layout> {
    let damaged = || Error::corrupt("the footer has an impossible position or count of rows");
    let mut layout = Layout::default();
    for (number, group) in footer.row_groups().iter().enumerate() {
        let end = layout.rows.checked_add_signed(group.num_rows());
        let end = end.filter(|it| (layout.rows..=i64::MAX as u64).contains(it));
        let rows = layout.rows..end.ok_or_else(damaged)?;
        if rows.is_empty() {
            continue;
        }
        let index = footer.offset_index().and_then(|it| it.get(number));
        let mut pieces = Vec::new();
        for leaf in leaves {
            let bytes = group.columns().get(*leaf).and_then(bytes_of);
            let whole = Piece {
                bytes: bytes.filter(|it| it.end <= file_size).ok_or_else(damaged)?,
                rows: rows.clone(),
            };
            let pages = index.and_then(|it| it.get(*leaf));
            let pages = pages.map_or(&[][..], |it| it.page_locations());
            pieces.extend(cut(whole, pages, piece_bytes).ok_or_else(damaged)?);
        }
        pieces.sort_by_key(|it| (it.rows.start, it.bytes.start));
        pieces.dedup_by(|next, piece| piece.join(next, piece_bytes.min(LARGEST_GAP)));
        layout.pieces.extend(pieces);
        layout.row_groups.push(number);
        layout.rows = rows.end;
    }
    Ok(layout)
}

/// As the crate's `byte_range`, which would panic on a negative number.
fn bytes_of(column: &ColumnChunkMetaData) -> Option<Range<u64>> {
    let start = column.dictionary_page_offset();
    let start = u64::try_from(start.unwrap_or(column.data_page_offset())).ok()?;
    Some(start..start + u64::try_from(column.compressed_size()).ok()?)
}

/// The dictionary goes with the first page. `None` if the pages are not in order within `whole`.
fn cut(whole: Piece, pages: &[PageLocation], piece_bytes: u64) -> Option<Vec<Piece>> {
    let first_row = whole.rows.start;
    let (mut pieces, mut rest) = (Vec::new(), whole);
    for (number, page) in pages.iter().enumerate() {
        let start = u64::try_from(page.offset).ok()?;
        let end = start + u64::try_from(page.compressed_page_size).ok()?;
        let row = first_row + u64::try_from(page.first_row_index).ok()?;
        if start < rest.bytes.start || end > rest.bytes.end || !rest.rows.contains(&row) {
            return None;
        }
        if number > 0 && end - rest.bytes.start > piece_bytes && row > rest.rows.start {
            pieces.push(Piece {
                bytes: rest.bytes.start..start,
                rows: rest.rows.start..row,
            });
            (rest.bytes.start, rest.rows.start) = (start, row);
        }
    }
    pieces.push(rest);
    Some(pieces)
}

impl Piece {
    /// Takes in `next` if it is near, and is first needed at the same row.
    fn join(&mut self, next: &Self, largest_gap: u64) -> bool {
        let joins =
            next.rows.start == self.rows.start && next.bytes.start <= self.bytes.end + largest_gap;
        if joins {
            self.bytes.end = self.bytes.end.max(next.bytes.end);
            self.rows.end = self.rows.end.max(next.rows.end);
        }
        joins
    }

    pub fn length(&self) -> u64 {
        self.bytes.end - self.bytes.start
    }
}
