"""`bench inspect` on the faulty examples and on the built-ins."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest

SPILLING = """
#include <bench/plugin.hpp>
__global__ void __launch_bounds__(1024, 1) crowded(float* out, int rounds) {
  float live[99];
  for (int i = 0; i < 99; ++i) live[i] = out[i * rounds];
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int i = 0; i < 99; ++i) live[i] = live[i] * live[(i + 1) % 99] + 1;
  }
  for (int i = 0; i < 99; ++i) out[i * rounds] = live[i];
}
void run(const bench::plugin::Call& call) {
  crowded<<<1, 1, 0, call.stream()>>>(call.output<float>("out"), 2);
}
BENCH_PLUGIN("elementwise", "cuda", run)
"""

THROUGH_THE_HOST = """
import cupy
WORKLOAD, DEVICE = "elementwise", "cuda"
def run(inputs, outputs, params):
    xx = cupy.asarray(inputs["xx"])
    cupy.multiply(xx, float(xx.max()), out=cupy.asarray(outputs["out"]))
"""


@pytest.fixture
def examples(root):
    if not shutil.which("nvcc"):
        pytest.skip("no nvcc")
    return root / "docs/examples"


@pytest.fixture
def built_with_cuda(bench):
    if b".nvFatBinSegment" not in bench.path.read_bytes():
        pytest.skip("built without CUDA")


def inspect(bench, *words):
    (result,) = bench("inspect", *words, "--json").json["results"]
    return result


def warned_lines(result):
    """The source text that each kind of warning points at."""
    return {
        warning["kind"]: "\n".join(
            Path(place["file"]).read_text().splitlines()[place["line"] - 1]
            for place in warning["lines"]
        )
        for warning in result["warnings"]
    }


def test_names_the_line_with_a_double_literal(bench, examples):
    plugin = examples / "double_literals.cu"
    lines = warned_lines(inspect(bench, "--plugin", plugin))
    assert list(lines) == ["f64_arithmetic"]
    assert lines["f64_arithmetic"].strip().startswith("const float square = a * a - 2. * a * b")
    assert "\n" not in lines["f64_arithmetic"]

    shown = bench("inspect", "--plugin", plugin).out
    assert re.search(r"double_literals\.cu:\d+\n +const float square", shown)


def test_has_no_warning_once_the_literals_are_floats(bench, examples, tmp_path):
    source = (examples / "double_literals.cu").read_text()
    (tmp_path / "mended.cu").write_text(re.sub(r"(\d\.) \*", r"\1f *", source))
    result = inspect(bench, "--plugin", "mended.cu")
    assert [kernel["name"] for kernel in result["kernels"]] == ["smaller_eigenvalue"]
    assert result["warnings"] == []


def test_names_the_malloc_and_the_local_array(bench, examples):
    result = inspect(bench, "--plugin", examples / "queue_malloc.cu")
    lines = warned_lines(result)
    assert sorted(lines) == ["device_malloc", "local_memory"]
    assert "malloc(" in lines["device_malloc"]
    assert "++votes[" in lines["local_memory"]
    assert result["kernels"][0]["local_bytes"] == 64 * 4


def test_tells_spills_from_local_arrays(bench, examples, tmp_path):
    (tmp_path / "crowded.cu").write_text(SPILLING)
    result = inspect(bench, "--plugin", "crowded.cu")
    assert [warning["kind"] for warning in result["warnings"]] == ["spills"]
    assert result["kernels"][0]["registers"] <= 64
    assert result["kernels"][0]["spill_bytes"] >= (99 - 64) * 4


@pytest.mark.parametrize("precision", ["f32", "f64"])
def test_built_ins_have_none_of_the_faults(bench, built_with_cuda, precision):
    results = bench("inspect", "--impl", "cuda", "--precision", precision, "--json").json["results"]
    assert len(results) == 8
    for result in results:
        assert result["kernels"]
        # Spills and long launches come and go with the compiler and the card.
        kinds = {warning["kind"] for warning in result["warnings"]}
        assert not kinds & {"f64_arithmetic", "device_malloc", "local_memory"}, result["warnings"]


def test_a_cpu_implementation_has_nothing_to_inspect(bench):
    assert "runs on the CPU" in bench("inspect", "knn", "--impl", "serial", code=3).out


def test_lists_a_launch_as_it_was_made(bench, gpu, examples):
    result = inspect(bench, "--plugin", examples / "double_literals.cu")
    (launch,) = result["launches"]
    assert (launch["grid"], launch["block"]) == ([1024 * 1024 // 256 + 1, 1, 1], [256, 1, 1])
    assert (launch["shared_bytes"], launch["occupancy"]) == (0, 1)
    assert launch["registers"] >= result["kernels"][0]["registers"]
    assert launch["time_s"] > 0
    assert result["copies"] == []


def test_sees_the_kernels_and_copies_of_a_python_library(bench, gpu, tmp_path):
    pytest.importorskip("cupy")
    (tmp_path / "detour.py").write_text(THROUGH_THE_HOST)
    result = inspect(bench, "--plugin", "detour.py")
    assert any("multiply" in launch["name"] for launch in result["launches"])
    assert ("device_to_host", 4) in [(copy["kind"], copy["bytes"]) for copy in result["copies"]]
    assert [warning["kind"] for warning in result["warnings"]] == ["host_copy"]


def test_warns_of_one_long_launch(bench, gpu, examples):
    result = inspect(bench, "--plugin", examples / "one_long_launch.cu", "--set", "count=6000")
    assert [warning["kind"] for warning in result["warnings"]] == ["long_launch"]


@pytest.mark.parametrize("impl", ["cuda-naive", "cuda-fused"])
def test_a_limit_splits_the_work_and_keeps_the_answer(bench, gpu, tmp_path, impl):
    case = ["cosine", "--impl", impl, "--set", "count=3000", "--set", "tensor_cores=off"]
    limit = ["--max-launch-ms", 0.2]
    whole = inspect(bench, *case, "--max-launch-ms", 0)["launches"]
    assert len(inspect(bench, *case, *limit)["launches"]) > len(whole)

    bench.once(*case, "--save-outputs", "whole")
    bench.once(*case, *limit, "--save-outputs", "split")
    for name in ("match.npy", "similarity.npy"):
        first, second = (np.load(tmp_path / run / impl / name) for run in ("whole", "split"))
        np.testing.assert_array_equal(first, second)
