"""One moment of a table, its shards, and counts."""

import gc
import multiprocessing
import pickle
import random
import threading
from concurrent.futures import ProcessPoolExecutor
from datetime import timedelta

import duckdb
import polars as pl
import pyarrow.compute as pc
import pytest

import fluss_scan
import seeded
from fluss_scan._lease import RenewedLease
from servers import Written, run, same_rows, wait_until

COLUMNS = {"id": "int64", "n": "int64"}


def rows_of(table, *arguments):
    return seeded.plain(table.to_arrow(*arguments).to_pylist())


def test_a_snapshot_gives_any_columns_under_any_filter(written):
    with written.open().snapshot() as snapshot:
        same_rows(rows_of(snapshot), written.rows)
        for condition in seeded.conditions(6):
            expected = seeded.projected(condition.kept(written.rows), ["s", "r.a"])
            same_rows(rows_of(snapshot, ["s", "r.a"], condition.sql), expected)
            assert snapshot.count(condition.arrow) == len(expected), condition.sql
    with written.open().snapshot("p = 'a'") as snapshot:
        expected = [it for it in written.rows if it["p"] == "a" and it["id"] < 30]
        same_rows(rows_of(snapshot, ["id"], "id < 30"), seeded.projected(expected, ["id"]))


def test_each_row_is_in_exactly_one_shard(written):
    with written.open().snapshot() as snapshot:
        for count in (1, 3, 11):
            shards = [snapshot.shard(it, count) for it in range(count)]
            rows = [rows_of(it) for it in shards]
            same_rows([row for it in rows for row in it], written.rows)
            assert [it.count() for it in shards] == [len(it) for it in rows]
            assert sum(map(bool, rows)) >= min(count, 3)


@pytest.mark.parametrize("key", [[], ["id"]], ids=["log", "keyed"])
def test_later_writes_reach_no_engine_and_no_worker(paimon, key):
    written = Written(paimon, COLUMNS, key=key).write([{"id": it, "n": 1} for it in range(50)])
    if key:
        written.await_snapshots()
    then, table = written.rows, written.open()
    with table.snapshot() as snapshot:
        written.write([{"id": it, "n": 2} for it in range(25, 75)], then[:5] if key else [])
        if key:
            written.await_snapshots()

        dataset = snapshot.to_pyarrow_dataset()
        joined = "SELECT sum(a.n + b.n) FROM dataset a JOIN dataset b USING (id) WHERE a.id < 40"
        assert duckdb.sql(joined).fetchall() == [(80,)]
        assert dataset.count_rows(pc.field("n") == 1) == 50
        assert snapshot.to_polars().select(pl.col("n").sum()).collect().item() == 50
        with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as workers:
            read = workers.map(fluss_scan.Table.to_arrow, [snapshot.shard(it, 2) for it in (0, 1)])
            same_rows([row for it in read for row in it.to_pylist()], then)
    assert table.count() == len(written.rows) > 50


def test_a_snapshot_holds_its_lease_until_it_is_closed(large, caplog):
    before, threads = set(large.servers.leases()), threading.active_count()

    def is_released():
        return set(large.servers.leases()) <= before

    snapshot = large.open(lease=timedelta(minutes=9)).snapshot()
    shard = snapshot.shard(0, 1)
    assert snapshot.head(3).num_rows == 3
    pickle.loads(pickle.dumps(snapshot)).close()
    assert snapshot._moment.lease._renewing._plan.renew()
    assert not is_released()
    snapshot.close()
    wait_until(is_released)
    with pytest.raises(fluss_scan.InvalidArgumentError, match="the snapshot is closed"):
        shard.to_arrow()

    shard = large.open().snapshot().shard(0, 1)
    gc.collect()
    assert not is_released()
    del shard
    wait_until(lambda: gc.collect() >= 0 and is_released())
    assert threading.active_count() <= threads and not caplog.records


def test_a_lease_is_renewed_also_after_a_failure_and_never_after_its_release(caplog):
    calls = []

    class Failing:
        def renew(self):
            calls.append("renew")
            return len(calls) > 1

        def release(self):
            calls.append("release")
            return True

    lease = RenewedLease(Failing(), timedelta(milliseconds=20))
    wait_until(lambda: len(calls) >= 3)
    lease.end()
    assert calls[-1] == "release" and not lease._renewing.is_alive()
    assert caplog.messages == ["A snapshot's lease was not renewed."]


def test_what_a_snapshot_cannot_do_is_refused(tables):
    table = tables["paimon-log"].open()
    with table.snapshot() as snapshot:
        for call, message in [
            (snapshot.follow, "call `follow` on the table"),
            (snapshot.lake_only, "call `lake_only` on the table"),
            (lambda: snapshot.shard(2, 2), "no shard 2 among 2"),
            (lambda: snapshot.shard(-1, 2), "no shard -1 among 2"),
            (lambda: table.snapshot(pc.field("id") > 1), "must be SQL text"),
        ]:
            with pytest.raises(fluss_scan.InvalidArgumentError, match=message):
                call()


def test_a_count_equals_a_read(written):
    table = written.open()
    assert table.count() == len(written.rows)
    for condition in seeded.conditions(4):
        assert table.count(condition.sql) == len(condition.kept(written.rows)), condition.sql


def test_a_log_is_counted_without_being_read(paimon):
    draw = random.Random(seeded.SEED)
    rows = [{"id": it, "n": draw.randrange(9)} for it in range(100)]
    written = Written(paimon, COLUMNS).write(rows)
    with written.open().snapshot() as snapshot:
        # Only its offsets are left to count by.
        run(paimon.admin.drop_table, written.path)
        wait_until(lambda: written.path.table_name not in paimon.connect().tables("fluss"))
        assert snapshot.count() == 100
