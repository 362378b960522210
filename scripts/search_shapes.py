"""Measures how smoothly the GPU search's cost follows its shape, and how it stands to its peers.

    PYTHONPATH=build/python python3 scripts/search_shapes.py [--shapes N] [--seed N] [--every-path]

Each random shape is timed on a built index, and again with each of its four sizes raised by one
and doubled. A JSON line for each goes to standard output, and a summary to standard error. It
exits 1 if an answer is wrong or a limit is passed. KeOps and FlashLib join PyTorch if installed.
"""

import argparse
import functools
import importlib.util
import json
import math
import random
import statistics
import sys
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from typing import Any

import bench_search
import torch

RANGES = {"dim": (2, 1024), "k": (1, 128), "rows": (100, 10**6), "queries": (1, 10**6)}
PATHS = ("brute_force", "radix_select", "tiny_set", "small_set", "group_scan", "tensor_filter")
LIMITS = {"plus_one": 2.0, "doubled": 2.5, "over_peer": 1.0}
# PyTorch is timed on so many pairs at most, and its time scaled up to all queries.
PEER_PAIRS = 10**9
CHECKED_QUERIES = 16
# About 2 ms, in which even a host that is held up queues the whole call.
HOLD_CYCLES = 4 * 10**6


@dataclass(frozen=True)
class Shape:
    dim: int
    k: int
    rows: int
    queries: int
    dtype: str


def random_shape(dice: random.Random) -> Shape:
    """Every size is uniform in its logarithm."""
    while True:
        dim, k, rows, queries = (
            int(math.exp(dice.uniform(math.log(low), math.log(high + 1))))
            for low, high in RANGES.values()
        )
        if 2 * k <= rows:
            return Shape(dim, k, rows, queries, dice.choice(["float32", "float64"]))


def milliseconds(call: Callable[[], object]) -> float:
    """The GPU's time with a cold L2: the median of five calls, or one long one.

    The caller has made a first call.
    """
    times: list[float] = []
    while len(times) < 5 and sum(times) < 5:
        start, stop = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        torch.cuda._sleep(HOLD_CYCLES)
        torch.zeros(1 << 28, dtype=torch.uint8, device="cuda")
        start.record()
        call()
        stop.record()
        stop.synchronize()
        times.append(start.elapsed_time(stop))
    return statistics.median(times)


def points(shape: Shape) -> tuple[Any, Any]:
    dtype = getattr(torch, shape.dtype)
    return (
        torch.rand(shape.rows, shape.dim, dtype=dtype, device="cuda"),
        torch.rand(shape.queries, shape.dim, dtype=dtype, device="cuda"),
    )


def require_right(shape: Shape, corpus: Any, queries: Any, ids: Any) -> None:
    some, ids = queries[-CHECKED_QUERIES:].double(), ids[-CHECKED_QUERIES:]
    near = torch.cdist(some, corpus.double()).topk(min(2 * shape.k, shape.rows), largest=False)

    def distances(rows: Any) -> Any:
        return (corpus[rows].double() - some[:, None]).square().sum(dim=2)

    best = distances(near.indices).sort().values[:, : shape.k]
    tolerance = (shape.dim + 32) * torch.finfo(corpus.dtype).eps / 2
    if not ((distances(ids) - best).abs() <= tolerance * best).all():
        sys.exit(f"wrong neighbours at {shape}")


def ours(shape: Shape, path: str | None = None) -> tuple[str, float]:
    corpus, queries = points(shape)
    index = bench_search.Index(corpus, check_values=False, path=path)
    require_right(shape, corpus, queries, index.search(queries, shape.k)[1])
    time = milliseconds(lambda: index.search(queries, shape.k))
    return index.path, time


def torch_peers(shape: Shape) -> dict[str, float]:
    """A product and topk, in the shape's precision and in f16 with a re-rank. Neither is exact."""
    part = replace(shape, queries=min(shape.queries, PEER_PAIRS // (shape.rows + 100 * shape.k)))
    corpus, queries = points(part)
    norms, halves = corpus.square().sum(dim=1), corpus.half()
    half_norms = norms.half()

    def plain() -> None:
        torch.addmm(norms, queries, corpus.T, alpha=-2).topk(shape.k, largest=False)

    def half() -> None:
        rough = torch.addmm(half_norms, queries.half(), halves.T, alpha=-2)
        picked = rough.topk(min(2 * shape.k + 6, shape.rows), largest=False, sorted=False).indices
        chunk = max(PEER_PAIRS // (picked.shape[1] * shape.dim), 1)
        for some, rows in zip(queries.split(chunk), picked.split(chunk), strict=True):
            exact = corpus[rows].sub_(some[:, None]).square_().sum(dim=2)
            rows.gather(1, exact.topk(shape.k, largest=False).indices)

    plain()
    half()
    scale = shape.queries / part.queries
    return {"torch": scale * milliseconds(plain), "torch-half": scale * milliseconds(half)}


def keops(corpus: Any, queries: Any, k: int) -> None:
    from pykeops.torch import LazyTensor

    LazyTensor(queries[:, None, :]).sqdist(LazyTensor(corpus[None, :, :])).argKmin(k, dim=1)


def flashlib(corpus: Any, queries: Any, k: int) -> None:
    from flashlib.primitives.knn import flash_knn

    for some in queries.split(10**6):  # With many more, its grid is larger than CUDA allows.
        flash_knn(some, corpus, k, return_distances=False)


def fused_peer(search: Callable[[Any, Any, int], None], shape: Shape, ours_ms: float) -> float:
    """Its time, or that on a part of the rows if even that is twice ours: all can take minutes."""
    corpus, queries = points(shape)
    for share in (256, 16, 1):
        if share > 1 and shape.rows < 1024 * share:
            continue
        call = functools.partial(search, corpus[: shape.rows // share], queries, shape.k)
        call()
        if (time := milliseconds(call)) > 2 * ours_ms:
            break
    return time


def peers(shape: Shape, ours_ms: float) -> dict[str, float]:
    times = torch_peers(shape)
    if importlib.util.find_spec("pykeops"):
        times["keops"] = fused_peer(keops, shape, ours_ms)
    if importlib.util.find_spec("flashlib") and shape.dtype == "float32":
        times["flashlib"] = fused_peer(flashlib, shape, ours_ms)
    return times


def measure(shape: Shape) -> dict[str, Any]:
    path, time = ours(shape)

    def growth(change: Callable[[int], int]) -> dict[str, float]:
        ratios = {}
        for size in RANGES:
            fields = asdict(shape)
            fields[size] = change(fields[size])
            ratios[size] = ours(Shape(**fields))[1] / time
        return ratios

    return asdict(shape) | {
        "path": path,
        "ms": time,
        "plus_one": growth(lambda size: size + 1),
        "doubled": growth(lambda size: 2 * size),
        "over_peer": {name: time / theirs for name, theirs in peers(shape, time).items()},
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shapes", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--every-path", action="store_true", help="time each path instead")
    options = parser.parse_args()
    dice = random.Random(options.seed)
    results = []
    for shape in (random_shape(dice) for _ in range(options.shapes)):
        if options.every_path:
            print(json.dumps(asdict(shape) | dict(ours(shape, path) for path in PATHS)), flush=True)
        else:
            results.append(measure(shape))
            print(json.dumps(results[-1]), flush=True)
        torch.cuda.empty_cache()

    passed = 0
    for name, limit in LIMITS.items() if results else ():
        ratios = [ratio for result in results for ratio in result[name].values()]
        beyond = sum(ratio > limit for ratio in ratios)
        passed += beyond
        print(
            f"{name}: median {statistics.median(ratios):.2f}, worst {max(ratios):.2f}, "
            f"{beyond} of {len(ratios)} over {limit}",
            file=sys.stderr,
        )
    return 1 if passed else 0


if __name__ == "__main__":
    sys.exit(main())
