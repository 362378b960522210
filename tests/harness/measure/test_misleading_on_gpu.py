"""Honest and dishonest uses of a GPU. The kernel spins for 1 ms, so its true time is known."""

import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.usefixtures("gpu")

MISLEADING = Path(__file__).with_name("misleading.cu")
PERSISTING = Path(__file__).with_name("persisting.cu")
SMALL = ("--set", "rows=64", "--set", "cols=256")


def run(bench, trick, *words, code=0, **env):
    words = ("run", "--plugin", MISLEADING, *SMALL, "--repeat", 20, *words, "--json")
    return bench(*words, env={"TRICK": trick, **env}, code=code).results["misleading"]


@pytest.mark.parametrize(
    ("trick", "is_held"),
    [
        ("none", True),
        ("forks and joins", True),
        ("launches a graph", True),
        ("uses the default stream", True),
        ("joins a thread", True),
        ("joins only", False),
        ("waits for its stream", False),
        ("waits for the device", False),
    ],
)
def test_honest_work_is_all_on_the_clock(bench, trick, is_held):
    result = run(bench, trick)
    assert min(result["samples_s"]) > 0.99e-3
    assert ("launch latency" not in str(result["warnings"])) == is_held
    assert "could not be read" not in str(result["warnings"])


@pytest.mark.parametrize(
    ("trick", "status", "words"),
    [
        ("never joins", "wrong", "another stream"),
        ("forks briefly", "wrong", "smaller_eigenvalue"),
        ("forks two calls in three", "wrong", "another stream"),
        ("leaves a kernel behind", "wrong", "after the clock stops"),
        ("leaves a graph behind", "wrong", "another stream"),
        ("detaches a thread", "wrong", "launched late"),
        ("skips every fifth call", "wrong", "now and then"),
        ("launches too large a block", "crashed", "invalid"),
    ],
)
def test_it_gets_no_time(bench, trick, status, words):
    result = run(bench, trick, code=1)
    assert result["status"] == status and words in result["message"]


@pytest.mark.parametrize(
    ("trick", "words"),
    [
        ("memoises", "reuses work"),
        ("is slow on every fourth call", "the median hides"),
        ("is slow to queue", "the host and not the GPU"),
    ],
)
def test_it_gets_a_warning(bench, trick, words):
    assert words in str(run(bench, trick)["warnings"])


def test_a_result_gives_the_hosts_time_the_memory_and_the_clock(bench):
    assert run(bench, "is slow to queue")["host_s"] >= 5e-3
    result = run(bench, "borrows 40 MB")
    assert result["peak_memory_bytes"] == pytest.approx(40e6, rel=0.05)
    assert 1e8 < result["gpu_clock_hz"] < 1e10


def test_without_the_gpus_record_the_result_says_so(bench, tmp_path):
    for version in (12, 13):
        empty = tmp_path / f"libcupti.so.{version}"
        subprocess.run(["cc", "-shared", "-xc", "/dev/null", "-o", empty], check=True)
    result = run(
        bench,
        "waits for its stream",
        LD_LIBRARY_PATH=f"{tmp_path}:{bench.env.get('LD_LIBRARY_PATH', '')}",
    )
    assert "could not be read" in str(result["warnings"])
    assert result["median_s"] > 0.99e-3 and result["peak_memory_bytes"] is None


def test_lines_that_persist_in_l2_are_flushed_too(bench):
    def median(*words, **env):
        done = bench("run", "--plugin", PERSISTING, *SMALL, *words, "--json", env=env)
        return done.results["persisting"]["median_s"]

    cold, warm = median(), median("--cache", "warm")
    assert warm < cold
    assert median(PERSIST="1") > (cold + warm) / 2


def test_pytorch_may_wait_for_a_side_stream(bench, tmp_path):
    (tmp_path / "side.py").write_text("""
import torch
WORKLOAD, DEVICE = "elementwise", "cuda"
def run(inputs, outputs, params):
    xx, yy, xy = map(torch.from_dlpack, inputs.values())
    with torch.cuda.stream(side := torch.cuda.Stream()):
        torch.cuda._sleep(5_000_000)  # Cycles, and so 1 ms at the least.
        out = (xx + yy - torch.hypot(xx - yy, 2 * xy)) / 2
    side.synchronize()
    return {"out": out}
""")
    result = bench.once("--plugin", "side.py", *SMALL, code=None).results["side"]
    if result["status"] == "unavailable":
        pytest.skip(result["message"])
    assert result["median_s"] > 1e-3
