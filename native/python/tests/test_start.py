"""Following from now, or from a time."""

import subprocess
import time
from datetime import UTC, datetime, timedelta

import pytest

from servers import Written, wait_until
from test_command import command, rows

COLUMNS = {"p": "string", "id": "int64"}


def write(written, partition, ids):
    written.write([{"p": partition, "id": it} for it in ids])


def moment_between_writes():
    """The servers have this machine's clock, and note whole milliseconds."""
    time.sleep(0.01)
    moment = datetime.now(UTC)
    time.sleep(0.01)
    return moment


def changed_ids(table, count, **options):
    """The first `count`, after which no more may follow."""
    with table.follow(limit=count, **options) as changes:
        found = [it for batch in changes for it in batch["id"].to_pylist()]
        later = table.follow(position=changes.position, idle_timeout=timedelta(seconds=0.3))
        assert list(later) == []
    return sorted(found)


@pytest.mark.parametrize("key", [[], ["p", "id"]], ids=["log", "keyed"])
def test_only_later_changes_come_also_from_later_partitions(paimon, key):
    written = Written(paimon, COLUMNS, key=key, partitions=["a"])
    write(written, "a", range(10))
    table, moment = written.open(), moment_between_writes()
    with table.follow(start="now") as changes:
        position = changes.position
    write(written, "a", range(10, 20))
    written.add_partition("b")
    write(written, "b", range(20, 30))

    later = list(range(10, 30))
    assert changed_ids(table, 20, start=moment) == later
    assert changed_ids(table, 20, start="now", position=position) == later
    assert changed_ids(table, 30, start=datetime(1960, 1, 1, tzinfo=UTC)) == list(range(30))


def test_the_command_notes_its_start_before_any_change(paimon, tmp_path):
    written, file = Written(paimon, COLUMNS), tmp_path / "position"
    write(written, "a", range(5))
    moment = moment_between_writes()
    from_now = command(written, "--follow", "--start", "now", "--position", file, "--limit", 3)
    with subprocess.Popen(from_now, stdout=subprocess.DEVNULL) as first:
        try:
            wait_until(file.exists)
        finally:
            first.kill()
    write(written, "a", range(5, 8))

    for run in (from_now, command(written, "--follow", "--start", moment, "--limit", 3)):
        assert sorted(it["id"] for it in rows(run)) == [5, 6, 7]
