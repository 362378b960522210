"""A user's repository, with a kernel whose time is set by one of its headers."""

import json
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

KERNEL = Path(__file__).with_name("spins.c.in").read_text()
CASE = {
    "workload": "elementwise",
    "plugin": "mine.c",
    "compiler-flags": "-I../include",
    "set": {"rows": 4, "cols": 4},
    "threads": 1,
    # Twenty times is past it, and no noise is.
    "threshold": "300%",
}


@dataclass
class Repository:
    folder: Path
    bench: object

    def git(self, *words, folder="."):
        settings = ["user.name=A", "user.email=a@example.org", "protocol.file.allow=always"]
        command = ["git", *(word for one in settings for word in ("-c", one)), *map(str, words)]
        return subprocess.check_output(command, cwd=self.folder / folder, text=True).strip()

    def write(self, name, content):
        file = self.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content if isinstance(content, str) else json.dumps(content))

    def commit(self):
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", "Change")
        return self.git("rev-parse", "HEAD")

    def spin(self, microseconds, header="include/work.h"):
        self.write(header, f"#define MICROSECONDS {microseconds}\n")

    def suite(self, *changes):
        self.write("bench/suite.json", {"cases": [CASE | change for change in changes]})

    def gate(self, *words, baseline="main", config="bench/suite.json", **options):
        return self.bench("gate", "--config", config, f"--baseline={baseline}", *words, **options)

    def glance(self, *words, code=4, **options):
        """The results of a gate that times one pair: enough to see who is paired with whom."""
        return self.gate(*words, "--budget", 0, "--json", code=code, **options).json["results"]

    def snapshot(self):
        """Every file, those in .git too."""
        return {file: file.read_bytes() for file in self.folder.rglob("*") if file.is_file()}


@pytest.fixture
def scratch(tmp_path):
    """The $TMPDIR of `repository.bench`."""
    (tmp_path / "temporary files").mkdir()
    return tmp_path / "temporary files"


@pytest.fixture
def repository(bench, tmp_path, scratch):
    folder = tmp_path / "my library"
    folder.mkdir()
    outside = {"TMPDIR": str(scratch), "BENCH_DB": str(tmp_path / "bench.db")}
    made = Repository(folder, replace(bench, folder=folder, env=bench.env | outside))
    made.git("init", "--quiet", "--initial-branch=main")
    made.write(".gitignore", "build/\n")
    made.write("bench/mine.c", KERNEL)
    made.spin(100)
    made.suite({})
    made.commit()
    made.git("checkout", "--quiet", "-b", "change")
    return made
