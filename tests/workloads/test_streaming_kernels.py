"""What `bench check` does not reach in the tuned elementwise and ragged: every instruction set,
arrays too large for the caches, and lengths at the edges of chunks, tiles and shared parts."""

import json

import numpy as np
import pytest

SIMD = ["baseline", "avx2", "avx512"]
SLICES = [":,0", ":,-1", ":,::-1", ":,1::2"]


def save_lists(folder, name, row_lengths, list_lengths, index, value):
    outer = np.cumsum([0, *row_lengths], dtype=index)
    inner = np.cumsum([0, *list_lengths], dtype=index)
    arrays = {"outer": outer, "inner": inner, "values": np.arange(inner[-1], dtype=value)}
    for key, array in arrays.items():
        np.save(folder / f"{name}-{key}.npy", array)
    return {key: f"{name}-{key}.npy" for key in arrays}


def edge_cases(folder):
    lengths = np.random.default_rng(0).integers
    shapes = {
        # A part is 8,192 elements on a GPU and 65,536 on a CPU. Each list ends on one, or near it.
        "parts": ([1] * 6, [16_384, 0, 8_191, 65_536, 1, 131_073]),
        # Parts that start within a list and hold many, from tiles that start within a part.
        "middling": ([1] * 16_385, lengths(0, 40, 16_385)),
        # One row whose lists are themselves shared out, at the end of a whole tile.
        "long-row": ([1] * 2_047 + [140_001], lengths(0, 3, 142_048)),
        "empty": ([1] * 8_192, [0] * 8_192),
    }
    cases = []
    for name, shape in shapes.items():
        for index, value in [(np.int32, np.int64), (np.int64, np.float32)]:
            files = save_lists(folder, f"{name}-{index.__name__}", *shape, index, value)
            cases += [
                {"workload": "ragged", "input": files, "set": {"slice": text}} for text in SLICES
            ]
    return cases


def run_suite(bench, cases, impl, *words, env=None):
    (bench.folder / "suite.json").write_text(json.dumps({"cases": cases}))
    results = bench.once("--config", "suite.json", "--impl", impl, *words, env=env).json["results"]
    assert [result["status"] for result in results] == ["ok"] * len(cases)


@pytest.mark.parametrize(("simd", "threads"), list(zip(SIMD, [1, 2, 5], strict=True)))
def test_openmp_at_the_edges(bench, simd, threads):
    odd = {"rows": 16_385, "pattern": "random"}
    cases = [
        *edge_cases(bench.folder),
        {"workload": "ragged", "set": odd | {"form": "view"}},
        {"workload": "ragged", "set": odd | {"slice": ":,:,-1", "unused": 3}},
    ]
    run_suite(bench, cases, "openmp", "--threads", threads, env={"BENCH_SIMD": simd})


def test_cuda_fused_at_the_edges(bench, gpu):
    run_suite(bench, edge_cases(bench.folder), "cuda-fused")


def test_openmp_with_streaming_stores(bench):
    cases = [
        {"workload": "elementwise", "set": {"rows": 2_049, "cols": 3_001}},
        {"workload": "ragged", "set": {"rows": 1_500_001, "pattern": "skewed"}},
    ]
    run_suite(bench, cases, "openmp")


@pytest.mark.parametrize("precision", ["f32", "f64"])
@pytest.mark.parametrize("simd", SIMD)
def test_elementwise_has_the_same_bits_on_any_number_of_threads(bench, simd, precision):
    outputs = []
    for threads in (1, 3):
        case = ["--set", "rows=37", "--set", "cols=1777", "--precision", precision]
        options = ["--threads", threads, "--save-outputs", threads]
        bench.once("elementwise", "--impl", "openmp", *case, *options, env={"BENCH_SIMD": simd})
        outputs.append((bench.folder / str(threads) / "openmp/out.npy").read_bytes())
    assert outputs[0] == outputs[1]
