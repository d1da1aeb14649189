"""A table as a Ray dataset."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import pyarrow as pa
import ray.data
from ray.data.block import BlockMetadata
from ray.data.datasource import Datasource, ReadTask
from ray.data.expressions import Expr

from fluss_scan._errors import InvalidArgumentError
from fluss_scan._scan import Plan, Scan, no_rows


def dataset(scan: Scan) -> ray.data.Dataset:
    if not scan.columns:
        raise InvalidArgumentError("a Ray dataset needs at least one column")
    read: ray.data.Dataset = ray.data.read_datasource(FlussDatasource(scan, {}))
    return read


class FlussDatasource(Datasource):
    """Ray makes one of these for each projection and predicate that it pushes down.

    They share their `plans`, so that each lease lasts for as long as the user's dataset does.
    """

    def __init__(self, scan: Scan, plans: dict[Scan, Plan], predicate: Expr | None = None) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._scan = scan
        self._plans = plans
        self._predicate_expr = predicate
        self._projection_map = {name: name for name in scan.columns}

    def supports_projection_pushdown(self) -> bool:
        return True

    def apply_projection(self, projection_map: dict[str, str] | None) -> Datasource:
        if projection_map is None or tuple(projection_map) == self._scan.columns:
            return self
        kept = [name for name in projection_map if name in self._scan.columns]
        # Ray asks for no column to count rows, and then finds none in a block without columns.
        kept = kept or [self._scan.columns[0]]
        return FlussDatasource(self._scan.select(kept), self._plans, self._predicate_expr)

    def supports_predicate_pushdown(self) -> bool:
        return True

    def apply_predicate(self, predicate_expr: Expr) -> Datasource:
        # Ray takes a nested field that was selected for a column, and then keeps the filter itself.
        if not set(self._scan.columns) <= set(self._scan.table.get().schema().names):
            return self
        earlier = self._predicate_expr
        both = predicate_expr if earlier is None else earlier & predicate_expr
        return FlussDatasource(self._scan.where(predicate_expr.to_pyarrow()), self._plans, both)

    def estimate_inmemory_data_size(self) -> int:
        return self._plan().native.estimated_bytes

    def get_read_tasks(
        self, parallelism: int, per_task_row_limit: int | None = None, data_context: Any = None
    ) -> list[ReadTask]:
        plan, scan = self._plan(), self._scan.head(per_task_row_limit)
        splits: list[str | None] = [*plan.native.splits()] or [None]
        size = plan.native.estimated_bytes // len(splits)
        metadata = BlockMetadata(num_rows=None, size_bytes=size, input_files=None, exec_stats=None)
        return [ReadTask(partial(_read, scan, it), metadata, plan.schema) for it in splits]

    def _plan(self) -> Plan:
        if self._scan not in self._plans:
            self._plans[self._scan] = self._scan.plan()
        return self._plans[self._scan]

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_plans": {}}


def _read(scan: Scan, split: str | None) -> Iterator[pa.Table]:
    """A table without rows has no split, and its one task only gives the schema."""
    if split is None:
        yield no_rows(scan.schema)
    else:
        yield from filter(len, scan.tables_of(scan.table.get().read_splits([split])))
