"""On a GPU the variants share a worker, and each must still be the one that runs."""

from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[3] / "docs/examples/matmul"

PLUGIN = """
#include <bench/plugin.hpp>

__global__ void spin(const float* xx, const float* yy, const float* xy, float* out, long count) {
  const long start = clock64();
  for (long i = threadIdx.x; i < count; i += blockDim.x) {
    out[i] = (xx[i] + yy[i] - hypotf(xx[i] - yy[i], 2 * xy[i])) / 2;
  }
  while (clock64() - start < 100000 * COST) continue;
}

void run(const bench::plugin::Call& call) {
  spin<<<1, THREADS, 0, call.stream()>>>(call.input<float>("xx"), call.input<float>("yy"),
      call.input<float>("xy"), call.output<float>("out"), call.size("out"));
}
BENCH_PLUGIN("elementwise", "cuda", run)
"""


def test_each_library_is_timed_as_itself(bench, gpu):
    (bench.folder / "spin.cu").write_text(PLUGIN)
    knobs = ("--knob", "COST=1,4,16", "--knob", "THREADS=256,4096")
    done = bench("tune", "--plugin", "spin.cu", "--set", "rows=4", *knobs, "--json").json
    times = {r["knobs"]["COST"]: r["median_s"] for r in done["results"] if r["status"] == "ok"}
    assert 4 * times[1] < 2 * times[4] < times[16]
    assert [r["status"] for r in done["results"] if r["knobs"]["THREADS"] > 256] == 3 * ["crashed"]
    assert [best["knobs"] for best in done["best"]] == [{"COST": 1, "THREADS": 256}]


def test_a_product_without_bounds_checks_does_not_win(bench, gpu):
    knobs = ["GUARD=0,1", "TILE_M=64", "TILE_N=64", "TILE_K=16,32", "PATCH_M=4", "PATCH_N=4"]
    words = [word for knob in knobs for word in ("--knob", knob)]
    done = bench("tune", EXAMPLE / "matmul.json", "--impl", "cuda", *words, "--json").json
    assert [best["knobs"]["GUARD"] for best in done["best"]] == [1]


def test_triton_gets_its_knobs(bench, gpu):
    pytest.importorskip("triton")
    words = ("--plugin", EXAMPLE / "triton_matmul.py", "--knob", "TILE=32,48", "--knob", "WARPS=4")
    done = bench("tune", EXAMPLE / "matmul.json", *words, "--precision", "f32", "--json").json
    # Triton takes only powers of two.
    assert [(r["knobs"]["TILE"], r["status"]) for r in done["results"]] == [
        (32, "ok"),
        (48, "crashed"),
    ]
