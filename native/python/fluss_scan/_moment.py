"""The splits of one plan, kept to be read many times."""

from dataclasses import dataclass, replace
from typing import Any, Self

from fluss_scan import _native
from fluss_scan._errors import InvalidArgumentError
from fluss_scan._lease import RenewedLease


@dataclass(frozen=True)
class Moment:
    splits: list[str]
    estimated_rows: int
    estimated_bytes: int
    lease: RenewedLease | None
    """Whatever reads the moment keeps the lease alive. A copy in another process has none."""

    def shard(self, index: int, count: int) -> Self:
        if not 0 <= index < count < 2**32:
            raise InvalidArgumentError(
                f"there is no shard {index} among {count}, which are numbered from 0"
            )
        return replace(
            self,
            splits=_native.Table.shard(self.splits, index, count),
            estimated_rows=self.estimated_rows // count,
            estimated_bytes=self.estimated_bytes // count,
        )

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "lease": None}


class PlanOfMoment:
    """Stands in for a native plan, with the splits of a moment."""

    def __init__(self, moment: Moment, table: _native.Table, splits: list[str]) -> None:
        if moment.lease and moment.lease.has_ended:
            raise InvalidArgumentError("the snapshot is closed")
        self.estimated_rows = moment.estimated_rows
        self.estimated_bytes = moment.estimated_bytes
        self._table = table
        self._splits = splits

    def splits(self) -> list[str]:
        return self._splits

    def read(self) -> _native.Batches:
        return self._table.read_splits(self._splits)

    def release(self) -> bool:
        """The lease is the moment's, and outlasts each read."""
        return True
