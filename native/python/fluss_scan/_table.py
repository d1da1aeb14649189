"""A table, and the forms in which it gives its rows."""

import html
import importlib.util
import operator
from collections.abc import Generator
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal, Self

import pyarrow as pa

from fluss_scan._batches import of_size
from fluss_scan._changes import Changes
from fluss_scan._connection import TableHandle
from fluss_scan._errors import InvalidArgumentError
from fluss_scan._moment import Moment
from fluss_scan._quantities import Duration, epoch_millis, seconds
from fluss_scan._scan import Columns, Filter, Scan

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow.dataset
    import ray.data


class Table:
    """A table, with the columns that it had when it was looked up.

    Each read gives the rows that the table holds when that read starts, in no order. Where a
    method takes them, `columns` are names such as `price` or `address.city`, and `filter` is the
    SQL of a WHERE clause or a `pyarrow.compute.Expression`.
    """

    name: str
    """`DATABASE.TABLE`"""
    schema: pa.Schema
    primary_key: list[str]
    """Empty for a log table."""
    partition_key: list[str]

    def __init__(self, handle: TableHandle) -> None:
        native = handle.get()
        self.name = native.name()
        self.schema = native.schema()
        self.primary_key = native.primary_key()
        self.partition_key = native.partition_key()
        self._scan = Scan(handle, tuple(self.schema.names))

    def partitions(self) -> list[dict[str, str]]:
        """The partitions that Fluss has now. The lake can hold older ones, which reads include."""
        return self._scan.table.get().partitions()

    def describe(self) -> str:
        """The table's SQL types, comments, keys and properties, as text."""
        return self._scan.table.get().describe()

    def lake_only(self) -> "Table":
        """This table as its lake has it, without the newer rows that are only in Fluss."""
        self._refuse_a_snapshot("lake_only")
        return Table._of(replace(self._scan, lake_only=True))

    def snapshot(self, filter: str | None = None) -> "Snapshot":
        """The table as it is now, to be read many times. Close it when you are done.

        Args:
            filter: SQL. Partitions, buckets and files that cannot meet it are left out.
        """
        self._refuse_a_snapshot("snapshot")
        return Snapshot._of(_only_sql("snapshot", self._scan.where(filter)).fixed())

    def count(self, filter: Filter = None) -> int:
        """How many rows meet the filter. Without one, a log table's log is counted unread."""
        return self._scan.where(filter).count()

    def head(self, rows: int = 5) -> pa.Table:
        """Some rows, for a first look."""
        return self.to_arrow(limit=rows)

    def to_arrow(
        self, columns: Columns = None, filter: Filter = None, limit: int | None = None
    ) -> pa.Table:
        """Reads the rows into memory."""
        return self._narrowed(columns, filter, limit).plan().to_table(show_progress=True)

    def to_pandas(
        self, columns: Columns = None, filter: Filter = None, limit: int | None = None
    ) -> "pandas.DataFrame":
        """Reads the rows into a DataFrame. Integers and booleans keep their types beside nulls."""
        _require("pandas")
        import pandas

        # As floats, which is pyarrow's default beside nulls, large integers would lose digits.
        nullable: dict[pa.DataType, Any] = {
            pa.bool_(): pandas.BooleanDtype(),
            pa.int8(): pandas.Int8Dtype(),
            pa.int16(): pandas.Int16Dtype(),
            pa.int32(): pandas.Int32Dtype(),
            pa.int64(): pandas.Int64Dtype(),
        }
        rows = self.to_arrow(columns, filter, limit)
        return rows.to_pandas(types_mapper=nullable.get, integer_object_nulls=True)

    def to_batches(
        self,
        columns: Columns = None,
        filter: Filter = None,
        limit: int | None = None,
        *,
        batch_size: int | None = None,
    ) -> Generator[pa.RecordBatch, None, None]:
        """Reads the rows a batch at a time, in memory that does not grow with the table.

        Args:
            batch_size: The rows of every batch but the last. By default, batches come as read.
        """
        if batch_size is not None and operator.index(batch_size) < 1:
            raise InvalidArgumentError("batch_size must be at least 1")
        batches = self._narrowed(columns, filter, limit).plan().batches(show_progress=True)
        return batches if batch_size is None else of_size(batches, batch_size)

    def to_pyarrow_dataset(self) -> "pyarrow.dataset.Dataset":
        """A dataset for DuckDB, DataFusion and pyarrow. Each query reads the table anew."""
        from fluss_scan._dataset import FlussDataset

        return FlussDataset(self._scan)

    def to_polars(self) -> "polars.LazyFrame":
        """A lazy frame. Each `collect` reads the table anew."""
        _require("polars")
        from fluss_scan._polars import lazy_frame

        return lazy_frame(self._scan)

    def to_ray(self, columns: Columns = None, filter: Filter = None) -> "ray.data.Dataset":
        """A Ray dataset with one task for each split. The workers are sent the settings."""
        _require("ray")
        from fluss_scan._ray import dataset

        return dataset(self._narrowed(columns, filter, None))

    def follow(
        self,
        columns: Columns = None,
        filter: str | None = None,
        limit: int | None = None,
        *,
        position: str | None = None,
        start: datetime | Literal["now"] | None = None,
        idle_timeout: Duration | None = None,
    ) -> Changes:
        """Gives the current rows, and then each change as it is written.

        Args:
            position: A `Changes.position`. Only the changes after it are given.
            start: Without a position, give only the changes from "now" on, or from a time.
            idle_timeout: End once no change has come for so many seconds. By default, never.
        """
        self._refuse_a_snapshot("follow")
        scan = _only_sql("follow", self._narrowed(columns, filter, limit))
        if position is None and start is not None:
            position = scan.table.get().position_at(scan.request, epoch_millis(start))
        idle_seconds = None if idle_timeout is None else seconds(idle_timeout)
        return Changes(scan.table.get().follow(scan.request, position), idle_seconds)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        plan = self._scan.plan()
        reader: Any = pa.RecordBatchReader.from_batches(plan.schema, plan.batches())
        return reader.__arrow_c_stream__(requested_schema)

    def __repr__(self) -> str:
        columns = ", ".join(f"{it.name}: {it.type}" for it in self.schema)
        return f"<fluss_scan.{type(self).__name__} {self.name} ({columns})>"

    def _repr_html_(self) -> str:
        """For notebooks. It reads no rows."""
        keys = {"primary": self.primary_key, "partition": self.partition_key}
        rows = [
            (it.name, str(it.type), ", ".join(kind for kind in keys if it.name in keys[kind]))
            for it in self.schema
        ]
        cells = ("".join(f"<td>{html.escape(it)}</td>" for it in row) for row in rows)
        return (
            f"<table><caption>{html.escape(self.name)}</caption>"
            "<tr><th>Column</th><th>Type</th><th>Key</th></tr>"
            f"{''.join(f'<tr>{it}</tr>' for it in cells)}</table>"
        )

    @classmethod
    def _of(cls, scan: Scan) -> Self:
        table = cls(scan.table)
        table._scan = scan
        return table

    def _refuse_a_snapshot(self, method: str) -> None:
        if self._scan.moment:
            raise InvalidArgumentError(f"call `{method}` on the table, and not on its snapshot")

    def _narrowed(self, columns: Columns, filter: Filter, limit: int | None) -> Scan:
        return self._scan.select(columns).where(filter).head(limit)


class Snapshot(Table):
    """A table at one moment: every read gives the same rows, in any engine and any process.

    The process that took it keeps its lease until it is closed there.
    """

    def shard(self, index: int, count: int) -> Table:
        """Part `index` of `count`, numbered from 0. Each row is in exactly one of them."""
        return Table._of(replace(self._scan, moment=self._moment.shard(index, count)))

    def close(self) -> None:
        """Lets the servers delete what it needs. In other processes, this does nothing."""
        if self._moment.lease:
            self._moment.lease.end()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def _moment(self) -> Moment:
        if self._scan.moment is None:
            raise InvalidArgumentError("a snapshot is taken with `Table.snapshot`")
        return self._scan.moment


def _only_sql(method: str, scan: Scan) -> Scan:
    if scan.expression is not None:
        raise InvalidArgumentError(f"the filter of `{method}` must be SQL text")
    return scan


def _require(engine: str) -> None:
    if importlib.util.find_spec(engine) is None:
        package = "ray[data]" if engine == "ray" else engine
        raise ModuleNotFoundError(f"this needs {engine}: pip install '{package}'", name=engine)
