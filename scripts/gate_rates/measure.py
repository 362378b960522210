"""Measures the gate's false alarms and sensitivity, on kernels that really do more work.

    python3 scripts/gate_rates/measure.py build/bin/bench serial --load 1

Half of the identical-code trials are compute-bound and half memory-bound. Prints a Markdown table.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
BOUNDS = ("compute", "memory")
VERDICTS = ("same", "slower", "faster", "inconclusive")

# Bursts of arithmetic and of copying, with pauses: a neighbour on a shared runner.
NEIGHBOUR = """
import random, time
block = bytearray(64 << 20)
while True:
    end, copies = time.monotonic() + random.uniform(0.01, 0.3), random.random() < 0.5
    while time.monotonic() < end:
        bytes(block) if copies else sum(range(10_000))
    time.sleep(random.uniform(0, 0.1))
"""


@dataclass(frozen=True)
class Kind:
    bound: str
    delay_steps: int
    rows: int  # Of 1,024 elements, at 16 bytes each.


KINDS = {
    "serial": (Kind("compute", 100, 32), Kind("memory", 0, 2048)),
    # Waking a team takes tens of microseconds, which would dilute the extra work of a short call.
    "openmp": (Kind("compute", 100, 512), Kind("memory", 0, 2048)),
    "cuda": (Kind("compute", 4000, 4096), Kind("memory", 0, 16384)),
}


def library_of(kind: Kind, percent: int, folder: Path) -> Path:
    return folder / f"{kind.bound}{percent}.so"


def build_plugin(options: argparse.Namespace, folder: Path, kind: Kind, percent: int) -> None:
    """Built here, since bench would look through a source file's headers for every trial."""
    if options.device == "cuda":
        command = ["nvcc", "-arch=native", "-Xcompiler=-fPIC", f"{HERE}/extra_work.cu"]
    else:
        command = ["c++", "-march=native", "-fno-math-errno", "-fopenmp", "-fPIC"]
        command += [f"{HERE}/extra_work.cpp"]
    command += [f"-DEXTRA_PERCENT={percent}", f"-DDELAY_STEPS={kind.delay_steps}", "-O3", "-shared"]
    command += [f"-I{Path(options.bench).resolve().parents[1]}/include"]
    subprocess.run([*command, "-o", library_of(kind, percent, folder)], check=True)


def measure_row(options: argparse.Namespace, folder: Path, kind: Kind, percent: int) -> str:
    baseline, candidate = library_of(kind, 0, folder), library_of(kind, percent, folder)
    command = [options.bench, "gate", "--baseline", baseline, "--plugin", candidate, "--json"]
    command += ["--set", f"rows={kind.rows}", "--set", "cols=1024", "--db", folder / "gate.db"]
    command += ["--threads", "1"] if options.device == "serial" else []

    def trial(_: int) -> tuple[str, float, float]:
        done = subprocess.run(command, stdout=subprocess.PIPE)
        [result] = json.loads(done.stdout)["results"]
        found = result["verdict"], result["ratio"], result["elapsed_s"]
        print(options.device, kind.bound, percent, *found, result["message"], file=sys.stderr)
        return found

    count = options.trials if percent else options.identical // 2
    with ThreadPoolExecutor(options.jobs) as pool:
        verdicts, ratios, costs = zip(*pool.map(trial, range(count)), strict=True)
    tally = Counter(verdicts)
    cells = [options.device, kind.bound, f"+{percent}%", count]
    cells += [tally[verdict] for verdict in VERDICTS]
    cells += [f"{statistics.median(ratios):.3f}", f"{statistics.median(costs):.1f} s"]
    return "| " + " | ".join(map(str, cells)) + " |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bench")
    parser.add_argument("device", choices=KINDS)
    parser.add_argument("--identical", type=int, default=300, help="trials of identical code")
    parser.add_argument("--trials", type=int, default=40, help="of each slowdown and kind")
    parser.add_argument("--work", type=int, nargs="+", default=[5, 10, 0], help="per cent more")
    parser.add_argument("--bound", nargs="+", default=BOUNDS, choices=BOUNDS)
    parser.add_argument("--load", type=int, default=1, help="background processes")
    parser.add_argument(
        "--jobs", type=int, default=1, help="gates at once, each a load on the rest"
    )
    options = parser.parse_args()

    print("| kernel | bound by | work | trials |", " | ".join(VERDICTS), "| ratio | cost |")
    print("|---|---|" + "--:|" * 8)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        kinds = [kind for kind in KINDS[options.device] if kind.bound in options.bound]
        rows = [(kind, percent) for percent in options.work for kind in kinds]
        plugins = {*rows, *((kind, 0) for kind in kinds)}
        with ThreadPoolExecutor() as pool:
            for built in [pool.submit(build_plugin, options, folder, *row) for row in plugins]:
                built.result()
        for _ in range(options.load):
            stack.callback(subprocess.Popen([sys.executable, "-c", NEIGHBOUR]).kill)
        for kind, percent in rows:
            print(measure_row(options, folder, kind, percent), flush=True)


if __name__ == "__main__":
    main()
