"""One read of a table. Every way to get rows, and every engine, goes through this."""

import operator
import sys
from collections.abc import Generator, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import pyarrow as pa
import pyarrow.compute as pc
from tqdm import tqdm

from fluss_scan import _arrow_filter, _native
from fluss_scan._connection import TableHandle
from fluss_scan._errors import InvalidArgumentError
from fluss_scan._lease import RenewedLease, release_with
from fluss_scan._moment import Moment, PlanOfMoment

Columns = str | Iterable[str] | None
Filter = str | pc.Expression | None

_SECONDS_BEFORE_PROGRESS = 1
_MOST_ROWS = 2**64 - 1


def no_rows(schema: pa.Schema) -> pa.Table:
    """pyarrow's own `empty_table` imports pandas, which takes half a second."""
    return pa.Table.from_batches([], schema)


class Request(NamedTuple):
    """What the kernel is asked for. The filters are SQL."""

    columns: list[str]
    filters: list[str]
    limit: int | None
    lake_only: bool


@dataclass(frozen=True, eq=False)
class Scan:
    table: TableHandle
    columns: tuple[str, ...]
    sql: tuple[str, ...] = ()
    expression: pc.Expression | None = None
    """The kernel is told what this implies, and then all of it is applied here."""
    limit: int | None = None
    lake_only: bool = False
    moment: Moment | None = None
    """What is read in place of the table as it is now."""

    def select(self, columns: Columns) -> Self:
        if columns is None:
            return self
        return replace(self, columns=(columns,) if isinstance(columns, str) else tuple(columns))

    def where(self, condition: Filter) -> Self:
        if condition is None:
            return self
        if isinstance(condition, str):
            return replace(self, sql=(*self.sql, condition))
        if not isinstance(condition, pc.Expression):
            raise InvalidArgumentError("a filter is SQL text or a pyarrow.compute.Expression")
        both = condition if self.expression is None else self.expression & condition
        return replace(self, expression=both)

    def head(self, limit: int | None) -> Self:
        if limit is None:
            return self
        if operator.index(limit) < 0:
            raise InvalidArgumentError("a limit cannot be negative")
        return replace(self, limit=min(limit, _MOST_ROWS if self.limit is None else self.limit))

    @cached_property
    def request(self) -> Request:
        if self.expression is None:
            return Request([*self.columns], [*self.sql], self.limit, self.lake_only)
        pushed = _arrow_filter.push_down(self.expression, self.table.get().schema())
        # If the expression names columns by their position, all are read, and in the table's order.
        columns = list(dict.fromkeys([*pushed.columns, *self.columns]))
        return Request(columns, [*self.sql, *pushed.sql], None, self.lake_only)

    @cached_property
    def schema(self) -> pa.Schema:
        """It also checks the columns and filters, and asks no server."""
        read = self.table.get().schema_of(self.request)
        try:
            return self._apply_expression(no_rows(read)).schema
        except (pa.ArrowInvalid, pa.ArrowTypeError, pa.ArrowNotImplementedError) as error:
            raise InvalidArgumentError(f"the filter does not suit the table: {error}") from None

    def plan(self) -> "Plan":
        return next(filter(None, self.planning()))

    def planning(self) -> Generator["Plan | None", None, None]:
        """Gives `None` at times while the plan is being made, and then the plan."""
        schema, table = self.schema, self.table.get()
        if self.moment:
            splits = table.narrow(self.request, self.moment.splits)
            yield Plan(self, schema, PlanOfMoment(self.moment, table, splits))
            return
        for native in self._native_planning():
            yield None if native is None else Plan(self, schema, native)

    def _native_planning(self) -> Generator[_native.Plan | None, None, None]:
        planning = self.table.get().start_planning(self.request)
        while (native := planning.take()) is None:
            yield None
        yield native

    def fixed(self) -> Self:
        """This scan of the table as it is now. Its SQL becomes part of the splits."""
        native = next(filter(None, self._native_planning()))
        lease = RenewedLease(native, self.table.cluster.connection.lease)
        moment = Moment(native.splits(), native.estimated_rows, native.estimated_bytes, lease)
        return replace(self, sql=(), moment=moment)

    def count(self) -> int:
        plan = self.select([]).plan()
        if self.expression is None and self.limit is None:
            return plan.count()
        return sum(it.num_rows for it in plan.tables())

    def tables_of(self, batches: _native.Batches) -> Generator[pa.Table, None, None]:
        """The scan's rows among `batches`. While none come, there is an empty table at times."""
        left = _MOST_ROWS if self.limit is None else self.limit
        while left > 0 and (chunk := batches.take()) is not None:
            rows = self._apply_expression(pa.RecordBatchReader.from_stream(chunk).read_all())
            yield rows if rows.num_rows <= left else rows.slice(0, left)
            left -= rows.num_rows

    def _apply_expression(self, rows: pa.Table) -> pa.Table:
        if self.expression is None:
            return rows
        return rows.filter(self.expression).select([*map(self.request.columns.index, self.columns)])


class Plan:
    """A table at one moment. The servers keep its snapshots until it is read, or collected."""

    def __init__(self, scan: Scan, schema: pa.Schema, native: _native.Plan | PlanOfMoment) -> None:
        self.scan = scan
        self.schema = schema
        self.native = native
        self._release = release_with(self, self.native)

    def tables(self, *, show_progress: bool = False) -> Generator[pa.Table, None, None]:
        try:
            tables = self.scan.tables_of(self.native.read())
            yield from self._with_progress(tables) if show_progress else tables
        finally:
            self._release()

    def count(self) -> int:
        try:
            return self.scan.table.get().count_splits(self.native.splits())
        finally:
            self._release()

    def batches(self, *, show_progress: bool = False) -> Generator[pa.RecordBatch, None, None]:
        for table in self.tables(show_progress=show_progress):
            yield from filter(len, table.to_batches())

    def to_table(self, *, show_progress: bool = False) -> pa.Table:
        tables = list(filter(len, self.tables(show_progress=show_progress)))
        if not self.schema.names:
            # `concat_tables` would lose the count of rows.
            return pa.Table.from_batches([it for t in tables for it in t.to_batches()], self.schema)
        return pa.concat_tables(tables or [no_rows(self.schema)])

    def _with_progress(
        self, tables: Generator[pa.Table, None, None]
    ) -> Generator[pa.Table, None, None]:
        scan = self.scan
        is_wanted = scan.table.cluster.connection.progress
        if is_wanted is None:
            is_wanted = "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())
        if not is_wanted:
            yield from tables
            return
        # Under a filter, the plan's estimate says nothing about how many rows will come.
        is_filtered = bool(scan.sql) or scan.expression is not None
        most_rows = min(self.native.estimated_rows, scan.limit or _MOST_ROWS)
        with tqdm(
            desc=scan.table.name,
            total=None if is_filtered else most_rows,
            unit=" rows",
            unit_scale=True,
            miniters=0,
            delay=_SECONDS_BEFORE_PROGRESS,
            leave=False,
        ) as bar:
            for table in tables:
                bar.update(table.num_rows)
                yield table
