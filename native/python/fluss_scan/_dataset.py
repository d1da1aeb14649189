"""A table as a pyarrow dataset, which is what DuckDB and DataFusion push their scans into.

Arrow's C++ cannot call Python, so every member that pyarrow's classes have is written anew here.
"""

from collections.abc import Generator, Mapping, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
from pyarrow.fs import LocalFileSystem

from fluss_scan._arrow_filter import push_down
from fluss_scan._errors import UnsupportedError
from fluss_scan._scan import Filter, Scan, no_rows

Projection = Sequence[str] | Mapping[str, pc.Expression] | None

# Code that goes past our methods, as `Scanner.from_dataset` does, fails with the name of this file.
# Without a native dataset it would crash, and with an empty one it would report no rows.
_NO_FILE = "/dev/null/a Fluss table is read through its own methods, such as scanner().to_reader()"


class FlussScanner:
    """Reads only as far as it is asked. pyarrow's own scanner would read on in the background."""

    def __init__(self, scan: Scan, columns: Projection, batch_size: int | None) -> None:
        self.dataset_schema = scan.schema
        self._batch_size = batch_size
        self._computed = dict(columns) if isinstance(columns, Mapping) else None
        if self._computed is not None:
            used = (push_down(it, scan.schema).columns for it in self._computed.values())
            columns = list(dict.fromkeys(name for names in used for name in names))
        self._scan = scan.select(columns)
        self.projected_schema = self._project(no_rows(self._scan.schema)).schema

    def to_batches(self) -> Generator[pa.RecordBatch, None, None]:
        return self._batches(self._scan)

    def to_reader(self) -> pa.RecordBatchReader:
        return pa.RecordBatchReader.from_batches(self.projected_schema, self.to_batches())

    def to_table(self) -> pa.Table:
        return pa.Table.from_batches(list(self.to_batches()), self.projected_schema)

    def head(self, num_rows: int) -> pa.Table:
        batches = self._batches(self._scan.head(num_rows))
        return pa.Table.from_batches(list(batches), self.projected_schema)

    def take(self, indices: Any) -> pa.Table:
        raise UnsupportedError("the rows of a Fluss table have no order, and so no indices")

    def count_rows(self) -> int:
        return self._scan.count()

    def _batches(self, scan: Scan) -> Generator[pa.RecordBatch, None, None]:
        for table in scan.plan().tables():
            yield from filter(len, self._project(table).to_batches(self._batch_size))

    def _project(self, rows: pa.Table) -> pa.Table:
        return rows if self._computed is None else ds.dataset(rows).to_table(self._computed)


class _Scannable:
    """The members that a dataset and a fragment have in common. Options for tuning are ignored."""

    _scan: Scan

    @property
    def partition_expression(self) -> pc.Expression:
        return pc.scalar(True)

    def to_batches(self, *arguments: Any, **options: Any) -> Generator[pa.RecordBatch, None, None]:
        return self._scanner(*arguments, **options).to_batches()

    def to_table(self, *arguments: Any, **options: Any) -> pa.Table:
        return self._scanner(*arguments, **options).to_table()

    def head(self, num_rows: int, *arguments: Any, **options: Any) -> pa.Table:
        return self._scanner(*arguments, **options).head(num_rows)

    def take(self, indices: Any, *arguments: Any, **options: Any) -> pa.Table:
        return self._scanner(*arguments, **options).take(indices)

    def count_rows(self, filter: Filter = None, *arguments: Any, **options: Any) -> int:
        return self._scanner(filter=filter).count_rows()

    def _scanner(
        self,
        columns: Projection = None,
        filter: Filter = None,
        batch_size: int | None = None,
        *tuning: Any,
        **options: Any,
    ) -> FlussScanner:
        return FlussScanner(self._scan.where(filter), columns, batch_size)


class FlussFragment(_Scannable):
    """The whole table. With one for each split, no read would know when the lease may end."""

    def __init__(self, scan: Scan) -> None:
        self._scan = scan
        self.physical_schema = scan.schema

    def scanner(self, schema: Any = None, *arguments: Any, **options: Any) -> FlussScanner:
        return self._scanner(*arguments, **options)


class FlussDataset(_Scannable, ds.UnionDataset):
    def __init__(self, scan: Scan) -> None:
        self._scan = scan
        unreadable = ds.FileSystemDataset.from_paths(
            [_NO_FILE], scan.schema, ds.IpcFileFormat(), LocalFileSystem()
        )
        ds.UnionDataset.__init__(self, scan.schema, [unreadable])  # type: ignore[call-arg]

    @property
    def schema(self) -> pa.Schema:
        return self._scan.schema

    @property
    def children(self) -> list[ds.Dataset]:
        return []

    def scanner(self, *arguments: Any, **options: Any) -> Any:
        return self._scanner(*arguments, **options)

    def get_fragments(self, filter: Filter = None) -> Any:
        # The filter only says which fragments can be left out, and each scanner is given it again.
        return iter([FlussFragment(self._scan)])

    def filter(self, expression: Filter) -> "FlussDataset":
        return FlussDataset(self._scan.where(expression))

    def replace_schema(self, schema: pa.Schema) -> Any:
        if not self.schema.equals(schema):
            raise UnsupportedError("a Fluss table keeps its schema; choose or compute `columns`")
        return self

    def sort_by(self, *arguments: Any, **options: Any) -> Any:
        return self._in_memory().sort_by(*arguments, **options)

    def join(self, right_dataset: Any, *arguments: Any, **options: Any) -> Any:
        return self._in_memory().join(_native(right_dataset), *arguments, **options)

    def join_asof(self, right_dataset: Any, *arguments: Any, **options: Any) -> Any:
        return self._in_memory().join_asof(_native(right_dataset), *arguments, **options)

    def __reduce__(self) -> tuple[Any, ...]:
        return FlussDataset, (self._scan,)

    def __repr__(self) -> str:
        return f"<pyarrow dataset of the Fluss table {self._scan.table.name}>"

    def _in_memory(self) -> ds.Dataset:
        return ds.dataset(self.to_table())


def _native(dataset: Any) -> Any:
    return dataset._in_memory() if isinstance(dataset, FlussDataset) else dataset
