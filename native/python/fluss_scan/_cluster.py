"""A cluster, and the way to connect to one."""

import os
from collections.abc import Mapping, Sequence

from fluss_scan._connection import ClusterHandle, Connection, TableHandle
from fluss_scan._errors import DeniedError, InvalidArgumentError
from fluss_scan._quantities import Duration, Size, duration, number, size
from fluss_scan._table import Table

_MOST_THREADS_BY_DEFAULT = 8


class Cluster:
    """A Fluss cluster. It needs no closing, and threads can share it."""

    def __init__(self, handle: ClusterHandle) -> None:
        self._handle = handle
        handle.get()

    def databases(self) -> list[str]:
        """The names of the databases."""
        return self._handle.get().databases()

    def tables(self, database: str) -> list[str]:
        """The names of the tables in a database."""
        return self._handle.get().tables(database)

    def table(self, name: str) -> Table:
        """Looks up the table named `DATABASE.TABLE`."""
        return Table(TableHandle(self._handle, name))

    def __repr__(self) -> str:
        return f"<fluss_scan.Cluster {self._handle.connection.bootstrap_servers}>"


def connect(
    bootstrap_servers: str | Sequence[str],
    settings: Mapping[str, object] | None = None,
    *,
    threads: int | None = None,
    memory: Size = 256 << 20,
    max_tail_size: Size | None = None,
    spill_directory: str | os.PathLike[str] | None = None,
    request_timeout: Duration | None = None,
    retry_for: Duration | None = None,
    lease: Duration | None = None,
    partition_discovery: Duration | None = None,
    progress: bool | None = None,
) -> Cluster:
    """Connects to a cluster. A size is bytes or text such as "1GB", a time seconds or a timedelta.

    An argument that is `None` has the default that docs/python.md lists.

    Args:
        bootstrap_servers: `HOST:PORT` of one server, or of several.
        settings: `sasl.username`, `sasl.password`, `storage.*`, `lake.*`, or the options of a
            Fluss catalog in Flink.
        threads: How many splits a read works on at a time. By default one for each core, up to 8.
        memory: The budget of one read, for all its threads, beside the rows that it has returned.
        max_tail_size: The most that one bucket's changes since its snapshot may take.
        spill_directory: Where changes go that outgrow the budget. By default the temporary folder.
        request_timeout: The deadline of each request to a server or a store.
        retry_for: How long a failing call to a server is repeated.
        lease: The longest that the servers keep the snapshots that a read needs.
        partition_discovery: How often `follow` looks for new and dropped partitions.
        progress: Whether long reads show a progress bar. By default in terminals and notebooks.
    """
    if threads is None:
        threads = min(os.cpu_count() or 1, _MOST_THREADS_BY_DEFAULT)
    if not isinstance(bootstrap_servers, str):
        bootstrap_servers = ",".join(bootstrap_servers)
    connection = Connection(
        bootstrap_servers=bootstrap_servers,
        settings=[(key, _text(key, value)) for key, value in (settings or {}).items()],
        threads=int(number("threads", threads)),
        memory=size("memory", memory),
        max_tail_size=None if max_tail_size is None else size("max_tail_size", max_tail_size),
        spill_directory=None if spill_directory is None else os.fspath(spill_directory),
        request_timeout=duration("request_timeout", request_timeout),
        retry_for=duration("retry_for", retry_for),
        lease=duration("lease", lease),
        partition_discovery=duration("partition_discovery", partition_discovery),
        progress=progress,
    )
    try:
        return Cluster(ClusterHandle(connection))
    except DeniedError as error:
        error.add_note('A login goes in `settings`, as "sasl.username" and "sasl.password".')
        raise


def _text(key: str, value: object) -> str:
    if value is None:
        raise InvalidArgumentError(f"the setting `{key}` is None")
    return str(value).lower() if isinstance(value, bool) else str(value)
