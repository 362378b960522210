"""Exact nearest-neighbour search, on the CPU or a GPU.

index = bench_search.Index(corpus, metric="cosine")
scores, ids = index.search(queries, k=10)
"""

from __future__ import annotations

import ctypes
import operator
from typing import Any

from . import _native
from ._libraries import Library, library_of
from ._native import CPU, METRICS, SCALARS, TENSOR_CORES

__all__ = ["Index"]

_MOST_THREADS = 4096
# A small search makes the next one's results while the GPU is busy, to let that one start sooner.
_MOST_SPARE_RESULTS = 1 << 14

# The scores and the ids, each followed by its address.
_Results = tuple[Any, int, Any, int]


class Index:
    """A copy of `corpus[rows, dim]`, on its device, that any thread may search.

    metric        "euclidean", "cosine" or "dot"
    stream        on a GPU, in place of the current one: a handle, or a library's stream
    threads       on the CPU; 0 leaves it to OpenMP
    check_values  refuse NaN, infinity and values whose squares overflow
    path          take this algorithm wherever it can do the search
    tensor_cores  "auto", "on", "portable" or "off"
    """

    def __init__(
        self,
        corpus: Any,
        metric: str = "euclidean",
        *,
        stream: Any = None,
        threads: int = 0,
        check_values: bool = True,
        path: str | None = None,
        tensor_cores: str = "auto",
    ) -> None:
        if not 0 <= operator.index(threads) <= _MOST_THREADS:
            raise ValueError(f"threads is {threads}; it must be from 0 to {_MOST_THREADS}")
        options = (
            _place_of("metric", metric, METRICS),
            threads,
            check_values,
            _place_of("tensor_cores", tensor_cores, TENSOR_CORES),
            (path or "").encode(),
        )
        library = library_of(corpus.__class__)
        self._gpu = gpu = library.gpu_of(corpus)
        self._handle = ctypes.c_void_p()
        stream = _chosen_stream(library, gpu, stream)
        with (Library() if gpu == CPU else library).using(gpu, stream):
            _owner, address, scalar, rows, dim = library.table("corpus", corpus, gpu, stream)
            status = _native.build(self._handle, address, scalar, rows, dim, gpu, stream, *options)
        _native.check(status)
        _native.release_with(self._handle, _native.destroy)
        if not library.follows_streams:
            _native.check(_native.wait(self._handle))
        self._spares: list[tuple[object, _Results]] = []
        self._metric, self._shape = metric, (rows, dim)
        self._score_type = "float64" if SCALARS[scalar] == "float64" else "float32"

    @property
    def metric(self) -> str:
        return self._metric

    @property
    def shape(self) -> tuple[int, int]:
        return self._shape

    @property
    def path(self) -> str:
        """The algorithm of the latest search."""
        return _native.path(self._handle).decode()

    def __len__(self) -> int:
        return self._shape[0]

    def __repr__(self) -> str:
        rows, dim = self._shape
        return f"<bench_search.Index of {rows} x {dim}, {self._metric}, on {_name_of(self._gpu)}>"

    def search(self, queries: Any, k: int = 10, *, stream: Any = None) -> tuple[Any, Any]:
        """`scores[queries, k]` and `ids[queries, k]`, best first, in the queries' library.

        A score is the squared distance, the similarity or the product.
        """
        library = library_of(queries.__class__)
        gpu = library.gpu_of(queries)
        if gpu != self._gpu:
            raise ValueError(
                f"the queries are on {_name_of(gpu)} and the index is on {_name_of(self._gpu)}"
            )
        k = operator.index(k)
        if not 1 <= k <= self._shape[0]:
            raise ValueError(f"k is {k}; it must be from 1 to the corpus's {self._shape[0]} rows")
        handle = _chosen_stream(library, gpu, stream)
        if stream is None:
            return self._search(library, queries, k, handle)
        with library.using(gpu, handle):
            return self._search(library, queries, k, handle)

    def _search(self, library: Library, queries: Any, k: int, stream: int) -> tuple[Any, Any]:
        gpu, handle = self._gpu, self._handle
        _owner, address, scalar, rows, dim = library.table("queries", queries, gpu, stream)
        kind = (library, library.mode(), stream, rows, k)
        try:
            spare_kind, results = self._spares.pop()
        except IndexError:
            spare_kind = None
        if spare_kind != kind:
            results = self._allocate(library, queries, (rows, k))
        scores, scores_at, ids, ids_at = results
        status = _native.search(handle, address, scalar, rows, dim, k, scores_at, ids_at, stream)
        _native.check(status)
        if not library.follows_streams:
            _native.check(_native.wait(handle))
            return library.adopt(queries, scores), library.adopt(queries, ids)
        if gpu != CPU and rows * k <= _MOST_SPARE_RESULTS:
            self._spares.append((kind, self._allocate(library, queries, (rows, k))))
        return scores, ids

    def _allocate(self, library: Library, like: Any, shape: tuple[int, int]) -> _Results:
        scores = library.empty(like, shape, self._score_type, self._gpu)
        return scores + library.empty(like, shape, "int64", self._gpu)


def _place_of(option: str, value: str, choices: tuple[str, ...]) -> int:
    if value not in choices:
        raise ValueError(f"unknown {option} {value!r}. Known: {', '.join(choices)}")
    return choices.index(value)


def _name_of(gpu: int) -> str:
    return "the CPU" if gpu == CPU else f"GPU {gpu}"


def _chosen_stream(library: Library, gpu: int, stream: Any) -> int:
    if stream is None:
        return 0 if gpu == CPU else library.current_stream(gpu)
    if gpu == CPU:
        raise ValueError("a stream was given, but the arrays are on the CPU")
    if hasattr(stream, "__cuda_stream__"):
        return stream.__cuda_stream__()[1]
    return operator.index(getattr(stream, "cuda_stream", getattr(stream, "ptr", stream)))
