"""Runs each example in the docs for Python and for the command."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from servers import ROOT, Written


def examples(page, language):
    text = (ROOT / "docs" / page).read_text()
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


@pytest.fixture(scope="module")
def orders(paimon):
    address = pa.struct({"city": pa.string()})
    columns = {"day": "string", "id": "int64", "price": "int64", "address": address}
    days = ["2024-01-01", "2024-01-02"]
    written = Written(
        paimon, columns, name="shop.orders", key=["day", "id"], partitions=days, lake=True
    )
    rows = [
        {"day": days[it % 2], "id": it, "price": 50 * it, "address": {"city": city}}
        for it, city in enumerate(["Oslo", "Oslo", "Lima", "Lima", "Pune"])
    ]
    paimon.tier(written.write(rows[:3]))
    return written.write(rows[3:])


def test_these_tests_run_on_the_install_that_the_docs_show():
    (install,) = examples("python.md", "sh")
    assert install.strip() in (ROOT / "Makefile").read_text()


def test_the_python_examples(orders, ray):
    names = {}
    for example in examples("python.md", "python"):
        exec(example.replace("localhost:9123", orders.servers.address), names)

    assert sorted(names["rows"].to_pylist(), key=str) == [
        {"id": 3, "address.city": "Lima"},
        {"id": 4, "address.city": "Pune"},
    ]
    assert names["frame"]["id"].tolist() == [1]
    assert (names["total"], names["count"]) == (500, 2)
    assert names["by_day"] == [("2024-01-01", 300), ("2024-01-02", 200)]
    assert sorted(it["id"] for it in names["dear"]) == [3, 4]
    assert sorted(names["cheap"]["id"]) == [0, 1, 2]
    assert sorted(it["price"] for it in names["copy"].values()) == [0, 50, 100, 150, 200]
    assert names["position"]
    assert (names["revenue"], names["rows_then"], sorted(names["loaded"])) == (500, 5, [*range(5)])
    assert names["advice"] in (ROOT / "docs/python.md").read_text()


def test_the_example_in_the_readme(orders, capsys):
    (example,) = examples("../README.md", "python")
    exec(example.replace("localhost:9123", orders.servers.address), {})
    assert "Pune" in capsys.readouterr().out


def test_the_examples_of_the_command(orders, tmp_path):
    script = "".join(examples("command.md", "sh"))
    shown = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", script.replace("localhost:9123", orders.servers.address)],
        env={**os.environ, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"},
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    ).stdout

    for part in ("shop.orders\n", "Primary key: day, id", "| 4  | Pune ", "pyarrow.Table"):
        assert part in shown
    assert shown.count('{"_change_type":"insert"') == 3
    assert sorted(pq.read_table(tmp_path / "dear.parquet")["id"].to_pylist()) == [3, 4]
    assert len((tmp_path / "part.csv").read_text().splitlines()) > 1
