"""The current rows of Apache Fluss tables, lake and log, without a JVM. Start at `connect`."""

from fluss_scan import _native
from fluss_scan._changes import Changes
from fluss_scan._cluster import Cluster, connect
from fluss_scan._errors import (
    CorruptError,
    DeniedError,
    ExpiredError,
    FlussError,
    InvalidArgumentError,
    NoSuchTableError,
    RequestTimeoutError,
    SnapshotTooStaleError,
    UnavailableError,
    UnsupportedError,
)
from fluss_scan._table import Snapshot, Table

__version__: str = _native.VERSION

__all__ = [
    "Changes",
    "Cluster",
    "CorruptError",
    "DeniedError",
    "ExpiredError",
    "FlussError",
    "InvalidArgumentError",
    "NoSuchTableError",
    "RequestTimeoutError",
    "Snapshot",
    "SnapshotTooStaleError",
    "Table",
    "UnavailableError",
    "UnsupportedError",
    "connect",
]
