"""Batches of one size."""

from collections.abc import Generator, Iterable

import pyarrow as pa


def of_size(batches: Iterable[pa.RecordBatch], size: int) -> Generator[pa.RecordBatch, None, None]:
    """Only the last has fewer rows. Rows are copied only where two batches meet."""
    pieces: list[pa.RecordBatch] = []
    room = size
    for batch in batches:
        while batch.num_rows > 0:
            taken = min(room, batch.num_rows)
            pieces.append(batch.slice(0, taken))
            batch, room = batch.slice(taken), room - taken
            if room == 0:
                yield _joined(pieces)
                pieces, room = [], size
    if pieces:
        yield _joined(pieces)


def _joined(pieces: list[pa.RecordBatch]) -> pa.RecordBatch:
    if len(pieces) == 1:
        return pieces[0]
    joined: pa.RecordBatch = pa.concat_batches(pieces)  # type: ignore[attr-defined]
    return joined
