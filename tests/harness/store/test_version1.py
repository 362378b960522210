"""version1.db was written by bench 0.1.0, and is never written again.

It holds a run on an H100 with its ceilings, a run with failures, and a gate's verdict.
"""

import shutil
from pathlib import Path

import pytest
from scripted_database import query

FIXTURE = Path(__file__).with_name("version1.db")


@pytest.fixture(autouse=True)
def copy_of_fixture(tmp_path):
    shutil.copy(FIXTURE, tmp_path / "bench.db")


def test_it_reads_as_it_was_written(bench):
    results = bench("report", "--run", "H100", "--json").json["results"]
    assert len(results) == 24
    assert (results[3]["impl"], results[3]["ceiling"]) == ("cuda-fused", "memory")
    assert results[3]["median_s"] == pytest.approx(91e-6, rel=0.01)
    failures = bench("report", "--run", "faults", "--json").results
    assert (failures["zeros"]["status"], failures["crashes"]["status"]) == ("wrong", "crashed")
    assert bench("report", "--run", "gate", "--json").results["serial"]["pair_ratios"]


def test_each_real_result_takes_one_line_of_the_table(bench):
    lines = bench("report", "--run", "H100").out.splitlines()
    assert sum(line.startswith("  cuda-fused  ok") for line in lines) == 6
    assert max(map(len, lines)) <= 80


def test_it_takes_new_runs_and_merges_into_a_new_file(bench):
    bench.once("elementwise", "--impl", "serial", "--set", "rows=1")
    bench("merge", "bench.db", "--db", "new.db")
    for view in ("timings", "latest", "failures", "verdicts"):
        rows = query(bench.folder / "bench.db", f"SELECT * FROM {view}")
        assert rows and query(bench.folder / "new.db", f"SELECT * FROM {view}") == rows


def columns_of(path):
    tables = "SELECT name FROM sqlite_schema WHERE type = 'table'"
    return query(path, f"SELECT t.name, c.* FROM ({tables}) t, pragma_table_info(t.name) c")


def test_reading_leaves_it_alone_and_writing_adds_the_later_columns(bench, tmp_path):
    before = bench("report", "--run", "H100", "--json").json
    assert before["results"][3]["mean_s"] > 0 and before["results"][3]["host_s"] is None
    assert "cuda-fused" in bench("history", "elementwise").out
    bench("merge", "bench.db", "--db", "new.db")
    assert (tmp_path / "bench.db").read_bytes() == FIXTURE.read_bytes()

    bench.once("elementwise", "--impl", "serial", "--set", "rows=1")
    assert sorted(columns_of(tmp_path / "bench.db")) == sorted(columns_of(tmp_path / "new.db"))
    assert bench("report", "--run", "H100", "--json").json == before
