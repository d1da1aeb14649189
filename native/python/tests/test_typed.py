"""What people type in their first minutes."""

import importlib.metadata
from datetime import UTC, date, datetime, timedelta

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

import fluss_scan
from fluss_scan._quantities import size
from servers import Written, same_rows
from test_command import command, failure, output, rows

NOW = datetime.now(UTC).replace(microsecond=0)
COLUMNS = {
    "id": "int64",
    "at": pa.timestamp("ms", "UTC"),
    "day": pa.date32(),
    "flag": "bool",
    "s": "string",
}
ROWS = [
    {"id": 0, "at": NOW - timedelta(days=9), "day": date(2024, 1, 2), "flag": False, "s": "A"},
    {"id": 1, "at": NOW, "day": date(2999, 1, 2), "flag": True, "s": "Éa"},
    {"id": 2, "at": None, "day": None, "flag": None, "s": None},
]


@pytest.fixture(scope="module")
def visits(paimon):
    return Written(paimon, COLUMNS, name="site.visits").write(ROWS)


def ids(table):
    return sorted(table["id"].to_pylist())


def test_an_instant_compares_with_pythons_own_also_in_an_exported_file(visits, tmp_path):
    is_recent = pc.field("at") > NOW - timedelta(days=1)
    assert ids(visits.open().to_arrow(filter=is_recent)) == [1]
    output(command(visits, "--output", tmp_path / "all.parquet"))
    assert ids(pq.read_table(tmp_path / "all.parquet", filters=is_recent)) == [1]
    printed = output(command(visits, "--columns", "at", "--format", "csv")).decode()
    assert f"{NOW:%Y-%m-%dT%H:%M:%S}Z" in printed


@pytest.mark.parametrize(
    ("sql", "kept"),
    [
        ("1=1 AND id > 0", [1, 2]),
        ("TRUE", [0, 1, 2]),
        ("1=0", []),
        ("id = 0 OR 1=1", [0, 1, 2]),
        ("flag IS DISTINCT FROM TRUE", [0, 2]),
        ("at > now() - INTERVAL '1' DAY", [1]),
        ("day < CURRENT_DATE", [0]),
        ("s ILIKE 'é%'", [1]),
        ("lower(s) = 'a'", [0]),
        ("at > day", [0]),
        ("id <> 0 AND 4 % id = 0", [1, 2]),
    ],
)
def test_a_filter_as_programs_and_people_write_it(visits, sql, kept):
    assert ids(visits.open().to_arrow(filter=sql)) == kept
    assert output(command(visits, "--count", "--where", sql)) == b"%d\n" % len(kept)


@pytest.mark.parametrize("key", [[], ["id"]])
def test_a_computed_filter_holds_in_lake_log_splits_and_changes(paimon, key):
    written = Written(paimon, {"id": "int64", "a": "int32", "s": "string"}, key=key, lake=True)
    made = [{"id": it, "a": it * 7 % 20, "s": "aB"[it % 2]} for it in range(20)]
    paimon.tier(written.write(made[:12]))
    table, sql = written.write(made[12:]).open(), "a > id AND lower(s) = 'b'"
    kept = [it["id"] for it in made if it["a"] > it["id"] and it["s"] == "B"]

    assert ids(table.to_arrow(["id"], sql)) == kept
    with table.snapshot(sql) as snapshot:
        assert ids(snapshot.to_arrow()) == kept
    with table.follow(filter=sql, limit=len(kept) + 1) as changes:
        written.write([{"id": 30, "a": 1, "s": "B"}, {"id": 31, "a": 40, "s": "b"}])
        assert ids(pa.Table.from_batches(list(changes))) == [*kept, 31]


def test_a_row_for_which_the_filter_has_no_result_is_an_error(visits):
    for read in (visits.open().to_arrow, visits.open().count):
        with pytest.raises(fluss_scan.UnsupportedError, match="remainder by zero"):
            read(filter="4 % id = 0")


def test_names_in_double_quotes_and_wrong_names(visits):
    cluster = visits.servers.connect()
    assert cluster.table('"site"."visits"').name == "site.visits"
    same_rows(rows(command(visits, "--columns", '"id"')), [{"id": it} for it in range(3)])
    for name in ("visits", "fluss_catalog.site.visits", "site.visits$lake"):
        with pytest.raises(fluss_scan.InvalidArgumentError, match=r"`site\.visits`"):
            cluster.table(name)


def test_sizes_and_times_with_units(visits):
    assert visits.open(memory="1GB", request_timeout=timedelta(minutes=1)).count() == 3
    assert [size("memory", it) for it in ("64 mib", "1.5k", "12", 7)] == [64 << 20, 1536, 12, 7]
    for options in ({"memory": "much"}, {"memory": "-1GB"}, {"retry_for": timedelta(-1)}):
        with pytest.raises(fluss_scan.InvalidArgumentError, match=next(iter(options))):
            visits.open(**options)


def test_a_boolean_column_with_nulls_selects_rows_in_pandas(visits):
    frame = visits.open().to_pandas()
    assert frame[frame.flag]["id"].tolist() == [1]


def test_a_first_look(visits):
    table = visits.open()
    assert table.head(2).num_rows == 2
    assert "id: int64, at: timestamp[ms, tz=UTC]" in repr(table)
    assert fluss_scan.__version__ == importlib.metadata.version("fluss-scan")


def test_a_notebook_shows_names_as_text(paimon):
    shown = Written(paimon, {"id": "int64", "<b>": "string"}, key=["id"]).open()._repr_html_()
    assert "<td>id</td><td>int64</td><td>primary</td>" in shown
    assert "<td>&lt;b&gt;</td>" in shown


@pytest.mark.parametrize("columns", [["id"], []])
def test_every_batch_but_the_last_has_the_batch_size(tables, columns):
    written = tables["log"]
    table, total = written.open(), len(written.rows)
    for rows_each in (1, 7, 64, total, total + 1):
        batches = list(table.to_batches(columns, batch_size=rows_each))
        whole, rest = divmod(total, rows_each)
        assert [it.num_rows for it in batches] == [rows_each] * whole + [rest] * bool(rest)
        if columns:
            assert ids(pa.Table.from_batches(batches)) == sorted(it["id"] for it in written.rows)
    with pytest.raises(fluss_scan.InvalidArgumentError, match="batch_size"):
        table.to_batches(batch_size=0)


def test_a_wrong_start_is_refused(visits):
    for start, message in [
        ("yesterday", "a datetime with a time zone"),
        (NOW.replace(tzinfo=None), "a datetime with a time zone"),
        (NOW + timedelta(days=9), "in the future"),
    ]:
        with pytest.raises(fluss_scan.InvalidArgumentError, match=message):
            visits.open().follow(start=start)
    assert 'write "now"' in failure(command(visits, "--follow", "--start", "soon"), 2)
