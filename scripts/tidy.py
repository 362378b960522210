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
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SOURCES = (".c", ".cpp", ".cu")
HEADERS = (".h", ".hpp", ".cuh")
KEPT_FLAGS = ("-D", "-I", "-isystem", "-fopenmp", "-std=")

# nvcc's loads and stores with a cache hint, which Clang 19 does not declare.
CACHE_HINTS = """
template <class T> __device__ T __ldcg(const T*);
template <class T> __device__ T __ldcs(const T*);
template <class T> __device__ void __stcg(T*, T);
"""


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
        reached: set[str] = set()
        pending = [header]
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
    (stubs / "cache_hints.h").write_text(CACHE_HINTS)
    return [
        *("-xcuda", "--cuda-host-only", "-nocudalib", "-Wno-unknown-cuda-version"),
        *(f"--cuda-path={toolkit}", f"-isystem{toolkit}/include/cccl", f"-isystem{stubs}"),
        *("-include", "cache_hints.h"),
    ]


def built_units(build: str) -> Iterator[tuple[list[str], list[str]]]:
    """The sources that are compiled as one file, with their flags."""
    for entry in json.loads(Path(build, "compile_commands.json").read_text()):
        words = shlex.split(entry["command"].replace("-isystem ", "-isystem"))
        files = [entry["file"]]
        if Path(files[0]).parent.name == "Unity":
            files = re.findall(r'#include "(.+)"', Path(files[0]).read_text())
        flags = [word for word in words if word.startswith(KEPT_FLAGS)]
        yield [os.path.relpath(file) for file in files], flags


def joined(names: list[str], folder: Path) -> str:
    """Most of the time goes on library headers, which files checked as one read only once."""
    if len(names) == 1:
        return names[0]
    path = folder / names[0].replace("/", "-")
    path.write_text("".join(f'#include "{Path(name).resolve()}"  // NOLINT\n' for name in names))
    return str(path)


def checks(build: str, names: list[str], scratch: Path) -> Iterator[list[str]]:
    """clang-tidy's arguments, for each run that it takes to cover `names`."""
    cuda = cuda_flags(scratch)
    pending = set(names)
    for files, flags in built_units(build):
        if chosen := [name for name in files if name in pending and not name.endswith(".cu")]:
            pending -= set(chosen)
            yield [joined(chosen, scratch), "--", *flags]

    # Examples and templates are compiled by bench itself, against the shipped headers.
    includes = ["-I.", f"-I{build}/include"]
    for name in sorted(pending):
        if name.endswith(".cu"):
            if cuda is not None:
                yield [name, "--", "-std=c++20", *includes, *cuda]
        elif cuda is not None or "cuda" not in name:
            yield [name, "--", "-std=c11" if name.endswith(".c") else "-std=c++20", *includes]


def is_clean(arguments: list[str]) -> bool:
    command = ["clang-tidy-19", "--quiet", "--config-file=.clang-tidy", *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        print(shlex.join(command), done.stdout, done.stderr, sep="\n", flush=True)
    return done.returncode == 0


def main(build: str, *names: str) -> int:
    sources = sources_covering(tracked() if names == ("--all",) else list(names) or changed())
    cores = len(os.sched_getaffinity(0))
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(cores) as pool:
        clean = all(list(pool.map(is_clean, checks(build, sources, Path(scratch)))))
    print(f"clang-tidy: {len(sources)} files,", "clean" if clean else "not clean")
    return 0 if clean else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
