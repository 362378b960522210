"""Plug-ins of release 0.1 keep working. release/ is a frozen copy of its headers and templates."""

import subprocess
from pathlib import Path

import pytest

RELEASE = Path(__file__).with_name("release")
SMALL = {"cosine": "count=40", "ragged": "rows=40", "elementwise": "rows=4"}
COMPILERS = {
    ".c": ("cc", "-fPIC"),
    ".cpp": ("c++", "-std=c++17", "-fPIC"),
    ".cu": ("nvcc", "-std=c++17", "-arch=native", "-Xcompiler=-fPIC"),
}


@pytest.fixture(params=["cosine.c", "ragged.cpp", "elementwise.cu"])
def source(request):
    if request.param.endswith(".cu"):
        request.getfixturevalue("gpu")
    return RELEASE / request.param


def status_of(bench, file):
    return bench.once("--plugin", file, "--set", SMALL[file.stem]).results[file.stem]["status"]


def test_a_library_built_against_its_headers_loads(bench, tmp_path, source):
    library = tmp_path / f"{source.stem}.so"
    dlpack = bench.path.parents[1] / "include/bench"
    includes = (f"-I{RELEASE / 'include'}", f"-I{dlpack}")
    command = [*COMPILERS[source.suffix], "-shared", *includes, source, "-o", library]
    subprocess.run(command, check=True)
    assert status_of(bench, library) == "ok"


def test_its_source_compiles_against_the_present_headers(bench, source):
    assert status_of(bench, source) == "ok"


def test_its_python_plugin_runs(bench):
    assert status_of(bench, RELEASE / "ragged.py") == "ok"
