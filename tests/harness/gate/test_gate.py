"""The gate from end to end. Nothing here depends on speed: gate_rule_test.cpp scripts the times."""

import xml.etree.ElementTree as ElementTree

import pytest

SMALL = ("knn", "--set", "query_size=20", "--set", "train_size=50")
# No real noise comes near a factor of a thousand.
WIDE = ("--threshold", "100000%")


def gate(program, *words, code):
    return program("gate", *words, "--json", code=code).results


def test_a_build_is_the_same_as_itself(bench, tmp_path):
    reports = ("--report", "gate.md", "--report", "gate.xml")
    results = gate(
        bench, *SMALL, *WIDE, "--impl", "cpu", "--baseline", bench.path, *reports, code=0
    )
    assert list(results) == ["serial", "openmp"]
    for result in results.values():
        assert result["verdict"] == "same"
        assert result["interval"][0] <= result["ratio"] <= result["interval"][1]
    assert (
        bench("report", "--format", "json").results["serial"]["ratio"] == results["serial"]["ratio"]
    )
    assert "openmp" in (tmp_path / "gate.md").read_text()
    assert len(list(ElementTree.parse(tmp_path / "gate.xml").iter("testcase"))) == 2


def test_a_wrong_or_crashing_candidate_fails(faulty):
    results = gate(faulty, *SMALL, "--impl", "one-bad,crashes", "--baseline", faulty.path, code=1)
    assert [result["verdict"] for result in results.values()] == ["failed", "failed"]
    assert "candidate wrong: predictions[7]" in results["one-bad"]["message"]


def test_the_timed_calls_are_checked(faulty):
    result = gate(faulty, *SMALL, "--impl", "tires", "--baseline", faulty.path, code=1)["tires"]
    assert result["verdict"] == "failed"


def test_a_baseline_that_does_not_work_is_no_pass(bench, tmp_path):
    (tmp_path / "old.py").write_text('WORKLOAD, DEVICE = "knn", "cpu"\ndef run(*_): 1 / 0')
    result = gate(bench, *SMALL, "--impl", "serial", "--baseline", "old.py", code=4)["serial"]
    assert "ZeroDivisionError" in result["message"]


def test_what_one_side_lacks_is_added_or_removed(bench, faulty):
    removed = gate(bench, *SMALL, "--impl", "zeros", "--baseline", faulty.path, code=1)
    assert removed["zeros"]["verdict"] == "removed"
    added = gate(faulty, *SMALL, "--impl", "faultless", "--baseline", bench.path, code=0)
    assert added["faultless"]["verdict"] == "added"


def test_a_workload_that_only_the_baseline_has_is_removed(bench, tmp_path):
    entry = (
        '{"workload": "fft", "name": "serial", "device": "cpu", "built_in": true, "command": []}'
    )
    older = tmp_path / "older"
    older.write_text(f"""#!/bin/sh\necho '{{"protocol": 1, "implementations": [{entry}]}}'""")
    older.chmod(0o755)
    assert gate(bench, "fft", "--baseline", "older", code=1)["serial"]["verdict"] == "removed"


def test_too_short_a_budget_is_inconclusive(bench):
    words = (*SMALL, "--impl", "serial", "--budget", 0, "--baseline", bench.path)
    assert gate(bench, *words, code=4)["serial"]["verdict"] == "inconclusive"


def test_what_neither_side_can_run_is_no_pass(bench):
    done = bench("gate", "knn", "--impl", "cuda", "--device", 99, "--baseline", bench.path, code=3)
    assert "unavailable on both sides" in done.err


def test_plugins_of_one_name_are_paired(bench, tmp_path):
    for folder in ("old", "new"):
        (tmp_path / folder).mkdir()
        bench("new", "plugin", "elementwise", "--lang", "c", "-o", f"{folder}/mine.c")
    size = ("--set", "rows=10", "--set", "cols=10")
    words = ("--plugin", "new/mine.c", "--impl", "serial", "--baseline", "old/mine.c")
    results = gate(bench, *words, *size, *WIDE, code=0)
    assert {name: r["verdict"] for name, r in results.items()} == {"serial": "same", "mine": "same"}


def test_the_self_test_counts_verdicts(bench):
    done = bench("gate", *SMALL, *WIDE, "--impl", "serial", "--self-test", "--trials", 1, "--json")
    assert [(line["slowdown"], line["same"]) for line in done.json["self_test"]] == [
        (0, 1),
        (0.05, 1),
        (0.1, 1),
    ]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ([], "--baseline FILE or --self-test"),
        (["--baseline", "absent"], "cannot start 'absent'"),
        (["--baseline", "/bin/true"], "is neither"),
        (["--baseline", "bench", "--threshold", "0.03"], "percent sign"),
    ],
)
def test_bad_usage(bench, words, said):
    assert said in bench("gate", "knn", *words, code=2).err
