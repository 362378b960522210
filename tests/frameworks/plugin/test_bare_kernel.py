"""A `__global__` function that a config launches. Its arguments are checked without a GPU."""

import json
import shutil
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(shutil.which("nvcc") is None, reason="needs nvcc")

ARGUMENTS = ["xx", "yy", "xy", "out", "rows * cols", 0.5]
SMALL = ("c.json", "--impl", "bare", "--set", "rows=33", "--set", "cols=100")


@pytest.fixture
def configure(bench):
    def write(**changes):
        entry = {
            "file": str(Path(__file__).with_name("bare.cu")),
            "kernel": ["eigen::smaller<float>", "eigen::smaller<double>"],
            "arguments": ARGUMENTS,
            "grid": "ceil(rows * cols / BLOCK)",
            "block": "BLOCK",
            "shared": "BLOCK * float_bytes",
            "knob": {"BLOCK": [128, 256]},
        }
        entry = {key: value for key, value in (entry | changes).items() if value is not None}
        config = {"workload": "elementwise", "implementations": {"bare": entry}}
        (bench.folder / "c.json").write_text(json.dumps(config))

    return write


def with_argument(index, value):
    return {"arguments": [*ARGUMENTS[:index], value, *ARGUMENTS[index + 1 :]]}


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"arguments": ARGUMENTS[:5]}, "takes 6 arguments (float const*, float const*, float"),
        (with_argument(1, "rows"), "argument 2, 'rows', is a number, and eigen::smaller<float>"),
        (with_argument(4, "xy"), "argument 5, 'xy', is an array, and eigen::smaller<float> takes"),
        (with_argument(0, "out"), "argument 1, 'out', is an output"),
        (with_argument(2, "xz"), "unknown name 'xz'"),
        (with_argument(3, "xx"), "the output 'out' is not among its arguments"),
        ({"kernel": "integers"}, "argument 1, 'xx', holds floats, and integers takes int const*"),
        ({"kernel": "by_struct"}, "is a number, and by_struct takes Options"),
        ({"kernel": "helper"}, "helper is not a __global__ function"),
        ({"kernel": "absent"}, '"absent" is undefined'),
        ({"grid": "ceil(rows / BLOK)"}, "grid: unknown name 'BLOK'; did you mean 'BLOCK'"),
        ({"block": [1, 1, 1, 1]}, "implementations.bare.block: give one formula for each"),
        ({"block": None}, '"block" is missing'),
        ({"file": "bare.c"}, "in a .cu file"),
    ],
)
def test_what_does_not_match_is_refused_by_name(bench, configure, changes, complaint):
    configure(**changes)
    assert complaint in bench("run", *SMALL, code=2).err


def test_vectors_rows_and_void_pointers_are_taken_for_their_elements(bench, configure):
    configure(kernel="vectors", knob=None)
    assert "bare" in bench("list", "c.json", "--knob", "BLOCK=64").out


def test_inspect_reads_its_code(bench, configure):
    configure()
    assert "smaller<float>" in bench("inspect", *SMALL).out


def test_every_command_takes_it(bench, configure, gpu):
    configure()
    results = bench.once(*SMALL, "--precision", "f32,f64", "--knob", "BLOCK=96").json["results"]
    assert [(result["status"], result["knobs"]) for result in results] == 2 * [
        ("ok", {"BLOCK": 96})
    ]
    bench("check", "c.json", "--impl", "bare")
    bench("diff", *SMALL, "--against", "serial")


@pytest.mark.parametrize(
    ("changes", "status", "reason"),
    [
        ({"shared": 100_000}, "ok", ""),
        ({"shared": 1_000_000}, "unsupported", "1000000 bytes of shared memory"),
        ({"kernel": "eigen::smaller<double>"}, "unsupported", "argument 1, 'xx', holds f32"),
        (with_argument(4, "rows / 2"), "unsupported", "is 16.5, which long cannot hold"),
        ({"where": "cols % BLOCK == 0"}, "unsupported", "only for cols % BLOCK == 0"),
        ({"grid": "rows * cols / BLOCK"}, "crashed", "as in ceil(n / BLOCK)"),
    ],
)
def test_a_launch_is_checked_for_each_case(bench, configure, gpu, changes, status, reason):
    configure(**changes)
    result = bench.once(*SMALL, code=None).results["bare"]
    assert result["status"] == status and reason in result["message"]


def test_a_search_outlives_variants_that_break_the_gpu(bench, configure, gpu):
    configure(knob={"BLOCK": [128, 2048], "FAULT": [0, 1, 2, 3]}, where="BLOCK == 128 or not FAULT")
    done = bench("tune", *SMALL, "--timeout", 2, "--json").json
    assert {tuple(result["knobs"].values()): result["status"] for result in done["results"]} == {
        (128, 0): "ok",
        (128, 1): "crashed",
        (128, 2): "timeout",
        (128, 3): "wrong",
        (2048, 0): "unsupported",
    }
    assert [best["knobs"] for best in done["best"]] == [{"BLOCK": 128, "FAULT": 0}]
