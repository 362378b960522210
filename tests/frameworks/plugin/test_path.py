"""A plug-in names the algorithm that it chose, and every report shows it."""

import csv
import io

import pytest

SMALL = ("elementwise", "--set", "rows=2", "--set", "cols=2")
PATH = "=tiles <8>"


def write_plugin(bench, file, after, line):
    bench("new", "plugin", "elementwise", "-o", file)
    source = bench.folder / file
    assert after in source.read_text()
    source.write_text(source.read_text().replace(after, f"{after}\n{line}"))


@pytest.mark.parametrize(
    "file, after, line",
    [
        ("mine.c", "(void)state;", f'call->set_path(call, "{PATH}");'),
        ("mine.cpp", "void run(const Call& call) {", f'call.set_path("{PATH}");'),
        ("mine.py", "-> None:", f'    import bench_plugin; bench_plugin.set_path("{PATH}")'),
    ],
)
def test_it_is_stored_and_shown(bench, file, after, line):
    write_plugin(bench, file, after, line)
    bench.once(*SMALL, "--plugin", file, "--impl", "serial")
    results = bench("report", "--json").results
    assert (results["mine"]["path"], results["serial"]["path"]) == (PATH, None)
    assert f"path {PATH}" in bench("report").out
    rows = csv.DictReader(io.StringIO(bench("report", "--format", "csv").out))
    assert {row["impl"]: row["path"] for row in rows} == {"mine": f"'{PATH}", "serial": ""}


def test_a_wrong_result_keeps_its_path(bench):
    write_plugin(bench, "mine.c", "(void)state;", 'call->set_path(call, "idle"); return BENCH_OK;')
    result = bench.once(*SMALL, "--plugin", "mine.c", code=1).results["mine"]
    assert (result["status"], result["path"]) == ("wrong", "idle")
