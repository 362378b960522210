"""NPBench's kind: bench_info/NAME.json, with its code in npbench/benchmarks."""

import json
import re
from pathlib import Path

from bench_workload import Definition, DefinitionError
from bench_workload.numpy_suite import Benchmark, folder_above


def recognises(file: Path) -> bool:
    return file.suffix == ".json" and bool(re.match(rb'\s*\{\s*"benchmark"\s*:', file.read_bytes()))


def load(file: Path) -> Definition:
    try:
        info = json.loads(file.read_bytes())["benchmark"]
    except ValueError as error:
        raise DefinitionError(f"it is not JSON: {error}") from error
    folder = folder_above(file, "npbench/benchmarks") / info.get("relative_path", "")
    limits = {key: info[key] for key in ("rtol", "atol", "norm_error") if key in info}
    return Benchmark("NPBench", file.stem, info, folder, by_keyword=False, **limits).definition()
