"""Each way of being wrong gets its status, and the run goes on."""

import json
import re
import signal
import sqlite3
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

SMALL = {
    "knn": ["--set", "query_size=200"],
    "cosine": ["--set", "count=200", "--set", "dim=16"],
    "elementwise": ["--set", "rows=20", "--set", "cols=30"],
    "ragged": ["--set", "rows=200"],
}
NAMES_THE_ELEMENT = r"\w+\[[\d, ]+\] is .+, expected .+; \d+ wrong"
FAULTS = {
    "zeros": ("wrong", NAMES_THE_ELEMENT),
    "bad-start": ("wrong", NAMES_THE_ELEMENT),
    "unwritten": ("wrong", "never written"),
    "one-bad": ("wrong", r"\[(0, )?7\] is .+, expected .+; 1 wrong"),
    "nan": ("wrong", NAMES_THE_ELEMENT),
    "past-end": ("wrong", r"out of bounds: element (\d+) of \w+, which has \1"),
    "before-start": ("wrong", "out of bounds: element -1 "),
    "changes-input": ("wrong", "changed its input"),
    "remembers": ("wrong", "remembered"),
    "stale-inputs": ("wrong", "remembered"),
    "only-once": ("wrong", "never written"),
    "crashes": ("crashed", "signal 9"),
    "throws": ("crashed", "out of luck"),
    "hangs": ("timeout", "--timeout"),
}


@pytest.mark.parametrize("workload", SMALL)
def test_each_fault_gets_its_status(faulty, workload):
    impls = ",".join([*FAULTS, "serial"])
    results = faulty.once(
        workload, *SMALL[workload], "--impl", impls, "--timeout", 2, code=1
    ).results
    for name, (status, pattern) in FAULTS.items():
        assert results[name]["status"] == status, name
        assert re.search(pattern, results[name]["message"]), results[name]["message"]
        assert results[name]["median_s"] is None and results[name]["samples_s"] == []
    assert results["serial"]["status"] == "ok"


@pytest.mark.parametrize("pattern", ["repeated", "random"])
def test_a_remembered_view_is_wrong(faulty, pattern):
    case = ["ragged", *SMALL["ragged"], "--set", "form=view", "--set", f"pattern={pattern}"]
    results = faulty.once(*case, "--set", "unused=3", "--impl", "remembers,serial", code=1).results
    assert "remembered" in results["remembers"]["message"]
    assert results["serial"]["status"] == "ok"
    assert "no other answer" not in str(results["serial"]["warnings"])


@pytest.mark.parametrize(
    ("lists", "form", "words"),
    [
        ("[[[1]]]", "view", "no other answer"),
        ("[[[1], [2]], [[3], [4]]]", "view", "no other answer"),
        ("[[[1], [2]], [[3], [4]]]", "packed", "outer and inner cannot be varied"),
    ],
)
def test_rows_that_are_all_alike_say_so(bench, tmp_path, lists, form, words):
    (tmp_path / "lists.json").write_text(lists)
    done = bench.once("--input", "lists=lists.json", "--set", f"form={form}", "--impl", "serial")
    assert words in str(done.results["serial"]["warnings"])


def test_remembered_offsets_fail_even_if_they_read_the_same_both_ways(faulty, tmp_path):
    (tmp_path / "lists.json").write_text("[[[1]], [[2, 3]], [[4]]]")
    done = faulty.once("--input", "lists=lists.json", "--impl", "stale-inputs", code=1)
    assert "remembered" in done.results["stale-inputs"]["message"]


def test_wrong_outputs_are_saved_too(faulty, tmp_path):
    faulty.once("elementwise", "--impl", "zeros,serial", "--save-outputs", "out", code=1)
    assert not np.load(tmp_path / "out/zeros/out.npy").any()
    assert np.load(tmp_path / "out/serial/out.npy").any()


def test_no_tolerance_admits_a_broken_rule(faulty):
    done = faulty.once("elementwise", "--impl", "nan", "--tolerance", "1e30", code=1)
    assert "--tolerance" not in done.results["nan"]["message"]


def test_a_failure_outranks_what_could_not_run(faulty):
    faulty.once("knn", "--impl", "zeros,cuda-naive", "--device", 99, code=1)


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def hanging_workers(driver):
    found = subprocess.run(
        ["pgrep", "-P", str(driver.pid), "-f", "worker knn hangs"], capture_output=True
    )
    return found.stdout.split()


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupt_keeps_what_finished_and_leaves_no_worker(faulty, tmp_path, how):
    driver = faulty.start(
        *("run", "knn", "--impl", "serial,hangs", "--repeat", 1),
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    wait_for(lambda: hanging_workers(driver))
    workers = subprocess.check_output(["pgrep", "-P", str(driver.pid)], text=True).split()
    driver.send_signal(how)
    assert driver.wait() == -how
    wait_for(lambda: not any(map(is_alive, workers)))
    stored = sqlite3.connect(tmp_path / "bench.db").execute("SELECT impl, status FROM results")
    assert stored.fetchall() == [("serial", "ok")]


@pytest.mark.parametrize(
    "command", [["run"], ["check", "--alone"], ["diff"], ["gate", "--baseline", "bench"]]
)
def test_a_later_refusal_keeps_the_failures_before_it(faulty, tmp_path, command):
    np.save(tmp_path / "nan.npy", np.full((2, 2), np.nan))
    refused = {"workload": "cosine", "impl": "openmp", "input": {"vectors": "nan.npy"}}
    cases = [{"workload": "knn", "impl": "zeros"}, refused]
    (tmp_path / "suite.json").write_text(json.dumps({"cases": cases}))
    done = faulty(*command, "--config", "suite.json", "--json", code=1)
    ran = [it["workload"] for it in done.json["results"] if it.get("verdict") != "skipped"]
    assert ran == ["knn"] and "vectors" in done.err
