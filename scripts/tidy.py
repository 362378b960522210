"""Runs clang-tidy in parallel. Usage: tidy.py BUILD [--all | FILE...]

With no file, takes those that changed since $LINT_BASE: by default where this branch left its
upstream, or else the last commit. A changed header is checked through a file that includes it.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SOURCES = (".c", ".cpp", ".cu")
HEADERS = (".h", ".hpp", ".cuh")
KEPT_FLAGS = ("-D", "-I", "-isystem", "-fopenmp", "-std=")


def git(*words: str) -> list[str]:
    return subprocess.run(["git", *words], capture_output=True, text=True).stdout.splitlines()


def tracked() -> list[str]:
    names = git("ls-files", "--cached", "--others", "--exclude-standard")
    return [name for name in names if name.endswith(SOURCES + HEADERS) and Path(name).exists()]


def changed() -> list[str]:
    fork = git("merge-base", "HEAD", "@{upstream}")
    default = fork[0] if fork and fork != git("rev-parse", "HEAD") else "HEAD~"
    base = os.environ.get("LINT_BASE", default)
    if not git("rev-parse", "--verify", "--quiet", base):
        return tracked()
    names = git("diff", "--name-only", base) + git("ls-files", "--others", "--exclude-standard")
    return [name for name in tracked() if name in names]


def sources_covering(names: list[str]) -> list[str]:
    """The sources among `names`, and for each header one source that reaches it."""
    texts = {name: Path(name).read_text() for name in tracked()}

    def users(header: str) -> set[str]:
        reached, pending = set(), [header]
        while pending:
            line = f'#include "{pending.pop()}"'
            found = {name for name, text in texts.items() if line in text} - reached
            reached |= found
            pending += found
        return {name for name in reached if name.endswith(SOURCES)}

    chosen = {name for name in names if name.endswith(SOURCES)}
    for header in (name for name in names if name.endswith(HEADERS)):
        candidates = users(header)
        if candidates and not candidates & chosen:
            chosen.add(min(candidates, key=lambda name: len(texts[name])))
    return sorted(chosen)


def cuda_flags(stubs: Path) -> list[str] | None:
    nvcc = shutil.which("nvcc")
    if nvcc is None:
        return None
    toolkit = Path(nvcc).resolve().parents[1]
    # clang's CUDA wrapper includes a header that CUDA 13 dropped.
    (stubs / "texture_fetch_functions.h").touch()
    return [
        *("-xcuda", "--cuda-host-only", "-nocudalib", "-Wno-unknown-cuda-version"),
        *(f"--cuda-path={toolkit}", f"-isystem{toolkit}/include/cccl", f"-isystem{stubs}"),
    ]


def flags_of_built_files(build: str) -> dict[str, list[str]]:
    """A folder that is compiled as one file gives its flags to each of its sources."""
    flags = {}
    for entry in json.loads(Path(build, "compile_commands.json").read_text()):
        words = shlex.split(entry["command"].replace("-isystem ", "-isystem"))
        kept = [word for word in words if word.startswith(KEPT_FLAGS)]
        files = [entry["file"]]
        if Path(files[0]).parent.name == "Unity":
            files = re.findall(r'#include "(.+)"', Path(files[0]).read_text())
        flags |= {os.path.relpath(file): kept for file in files}
    return flags


def main(build: str, *names: str) -> int:
    built = flags_of_built_files(build)
    wanted = tracked() if names == ("--all",) else list(names) or changed()
    # Examples and templates are compiled by bench itself, against the shipped headers.
    includes = ["-I.", f"-I{build}/include"]

    with tempfile.TemporaryDirectory() as stubs:
        cuda = cuda_flags(Path(stubs))

        def tidy(name: str) -> bool:
            if name.endswith(".cu"):
                if cuda is None:
                    return True
                flags = ["--", "-std=c++20", *includes, *cuda]
            elif name in built:
                flags = ["--", *built[name]]
            elif cuda is None and "cuda" in name:
                return True
            else:
                flags = ["--", "-std=c11" if name.endswith(".c") else "-std=c++20", *includes]
            command = ["clang-tidy-19", "--quiet", name, *flags]
            done = subprocess.run(command, capture_output=True, text=True)
            if done.returncode != 0:
                print(shlex.join(command), done.stdout, done.stderr, sep="\n", flush=True)
            return done.returncode == 0

        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            clean = list(pool.map(tidy, sources_covering(wanted)))
    print(f"clang-tidy: {sum(clean)} of {len(clean)} files are clean")
    return 0 if all(clean) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
