"""Writes databases of made-up times, so that tests know what each report must say."""

import json
import sqlite3
import statistics
import uuid
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path

SCHEMA = Path(__file__).resolve().parents[1] / "harness/store/schema.sql"
MACHINE = {"host": "alpha", "cpu": "Test CPU", "cpu_cores": "8", "gpu": "Test GPU"}

# Markup, a formula, SQL, a terminal escape and a format field.
AWKWARD = '=1+1 </script><img src=x onerror="alert(1)"> a|b *c* `d` \'; -- \x1b[31m {data} é,\n2'


def case(impl, **changes):
    device = "cuda" if impl.startswith("cuda") else "cpu"
    common = dict(workload="knn", preset="S", precision="f64", params={"k": 5}, threads=8)
    command = f"bench run knn --impl {impl}"
    return common | dict(impl=impl, device=device, tolerance=1, command=command) | changes


def ok(impl, seconds, **changes):
    samples = [seconds * factor for factor in (1, 0.99, 1.01, 0.995, 1.005, 1, 1)]
    timed = dict(samples=samples, median_s=statistics.median(samples), first_call_s=2 * seconds)
    timed |= dict(low_s=min(samples), high_s=max(samples))
    checked = dict(max_error=1e-16, error_ratio=0.25, checked_fraction=1)
    return not_ok(impl, "ok", "", **(timed | checked | changes))


def not_ok(impl, status, message, **changes):
    rest = dict(status=status, message=message, warnings=[], build={}, bytes=1e6, flops=1e8)
    return case(impl, **(rest | dict(samples=[], inputs={"train": (None, "00aa")}) | changes))


def verdict(impl, name, ratio=None, **changes):
    rest = dict(verdict=name, baseline="old/bench", message="", threshold=0.03, elapsed_s=2)
    if ratio:
        rest |= dict(ratio=ratio, ratio_low=ratio - 0.01, ratio_high=ratio + 0.01)
        rest |= dict(baseline_s=1e-3, candidate_s=ratio * 1e-3)
    return case(impl, **(rest | dict(pair_ratios=[ratio] * 3 if ratio else []) | changes))


class ScriptedDatabase:
    def __init__(self, path):
        self.path = path
        self.hours = 0
        self.connection = sqlite3.connect(path)
        self.connection.executescript(
            "PRAGMA synchronous = OFF; PRAGMA user_version = 1;"
            f"PRAGMA application_id = {int.from_bytes(b'bnch', 'big')}; {SCHEMA.read_text()}"
        )

    def insert(self, table, row):
        values = [json.dumps(v) if isinstance(v, dict | list) else v for v in row.values()]
        sql = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        return self.connection.execute(sql, values).lastrowid

    def add_run(self, *entries, **changes):
        """Each run starts an hour after the one before. Gives its id."""
        self.hours += 1
        start = datetime(2026, 1, 1) + timedelta(hours=self.hours)
        run = dict(uid=uuid.uuid4().hex, started_at=f"{start.isoformat()}.000Z", finished=1)
        run |= dict(command="bench run", git_dirty=0, machine=MACHINE, build={"compiler": "gcc"})
        run_id = self.insert("runs", run | changes)
        for position, entry in enumerate(entries):
            self.add_entry(run_id, position, entry)
        self.connection.commit()
        return run_id

    def add_entry(self, run_id, position, entry):
        row = entry | dict(run_id=run_id, position=position)
        is_verdict = "verdict" in row
        series = "pair_ratios" if is_verdict else "samples"
        numbers, inputs = row.pop(series), row.pop("inputs", {})
        owner = self.insert("comparisons" if is_verdict else "results", row)
        self.connection.executemany(
            f"INSERT INTO {series} VALUES ({owner}, ?, ?)", enumerate(numbers)
        )
        for index, (name, (file, digest)) in enumerate(inputs.items()):
            self.connection.execute(
                "INSERT INTO inputs VALUES (?, ?, ?, ?, 'f64[8, 2]', ?)",
                (owner, index, name, file, digest),
            )

    def add_ceilings(self, **changes):
        """Of the GPU."""
        row = dict(device="cuda", host="alpha", hardware="Test GPU", threads=0, cache_bytes=0)
        row |= dict(measured_at="2026-01-01T00:00:00.000Z", memory_bytes_per_s=1e12)
        row |= dict(f64_flops_per_s=1e12, f32_flops_per_s=2e12, half_flops_per_s=8e12)
        self.insert("ceilings", row | dict(int8_ops_per_s=0) | changes)
        self.connection.commit()


def query(path, sql):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(sql).fetchall()
