"""Several kernels in one file, Python functions as implementations, and flags from configs."""

import json
import shlex
import shutil

import pytest

SCALE = {
    "workload": "scale",
    "set": {"n": 100, "factor": 2},
    "inputs": {"x": {"type": "f32", "shape": ["n"], "uniform": [1, 2]}},
    "outputs": {"y": {"type": "f32", "shape": ["n"]}},
    "reference": "functions.py:plain",
}
FUNCTIONS = """
def plain(x, factor): return x * factor
def groups(inputs, outputs, params): outputs["y"][:] = inputs["x"] * params["factor"]
def renamed(i, o, p): return {"y": i["x"] * p["factor"]}
def writes(x, y, params, unused=1): y[:] = x * params["factor"]
def stranger(x, z): return x
def pair(x): return x, x
"""
SEVERAL = {
    "k.py": """
KERNELS = {"good": lambda x: 2 * x, "bad": lambda x: 3 * x}
""",
    "k.c": """
#include <bench/plugin.h>
static BenchStatus times(const BenchCall* call, double factor) {
  const DLTensor *x = bench_array(call, "x"), *y = bench_array(call, "y");
  for (int64_t i = 0; i < bench_size(y); ++i) bench_store(y, i, factor * bench_load(x, i));
  return BENCH_OK;
}
static BenchStatus good(void* state, const BenchCall* call) { return times(call, 2); }
static BenchStatus bad(void* state, const BenchCall* call) { return times(call, 3); }
const BenchKernel* bench_kernels(void) {
  static const BenchKernel kernels[] = {{"good", {BENCH_PLUGIN_VERSION, "scale", "cpu", good}},
                                        {"bad", {BENCH_PLUGIN_VERSION, "scale", "cpu", bad}}, {0}};
  return kernels;
}
""",
    "k.cpp": """
#include <bench/plugin.hpp>
using namespace bench::plugin;
template <int kFactor, int kStep> void times(const Call& call) {
  for (int i = 0; i < call.size("y"); i += kStep)
    call.output<float>("y")[i] = kFactor * call.input<float>("x")[i];
}
struct Planned {
  explicit Planned(const Problem&) {}
  void run(const Call& call) { times<3, 1>(call); }
};
BENCH_KERNELS("scale", "cpu", named<times<2, 1>>("good"), named<Planned>("bad"))
""",
    "k.cu": """
#include <bench/plugin.hpp>
using namespace bench::plugin;
__global__ void multiply(const float* x, float* y, float factor) {
  y[blockIdx.x] = factor * x[blockIdx.x];
}
template <int kFactor> void times(const Call& call) {
  multiply<<<call.size("y"), 1, 0, call.stream()>>>(
      call.input<float>("x"), call.output<float>("y"), kFactor);
}
BENCH_KERNELS("scale", "cuda", named<times<2>>("good"), named<times<3>>("bad"))
""",
}
NEEDS_FLAGS = """
#include <bench/plugin.h>
#include <shift.h>
static BenchStatus run(void* state, const BenchCall* call) {
  const DLTensor *x = bench_array(call, "x"), *y = bench_array(call, "y");
  for (int64_t i = 0; i < bench_size(y); ++i)
    bench_store(y, i, FACTOR * bench_load(x, i) + shift());
  return BENCH_OK;
}
const BenchPlugin* bench_plugin(void) {
  static const BenchPlugin plugin = {BENCH_PLUGIN_VERSION, "scale", "cpu", run};
  return &plugin;
}
"""
CONFIG = ("--config", "a b/scale.json")


@pytest.fixture
def project(tmp_path):
    """Writes the workload, with more keys, into a folder that is not the current one."""
    folder = tmp_path / "a b"
    (folder / "include").mkdir(parents=True)
    files = SEVERAL | {
        "functions.py": FUNCTIONS,
        "flags.c": NEEDS_FLAGS,
        "include/shift.h": "double shift(void);",
        "shift.c": "double shift(void) { return 0; }",
    }
    for name, text in files.items():
        (folder / name).write_text(text)

    def write(**keys):
        (folder / "scale.json").write_text(json.dumps(SCALE | keys))
        return folder

    write()
    return write


def statuses(done):
    return {name: result["status"] for name, result in done.results.items()}


def repeated(bench, result):
    return bench.once(*shlex.split(result["command"])[2:], code=None)


@pytest.mark.parametrize("file", SEVERAL)
def test_each_kernel_of_a_file_is_an_implementation(bench, project, request, file):
    if file.endswith(".cu"):
        request.getfixturevalue("gpu")
    done = bench.once(*CONFIG, "--plugin", f"a b/{file}", code=1)
    assert statuses(done) == {"k:good": "ok", "k:bad": "wrong"}
    assert statuses(repeated(bench, done.results["k:bad"])) == {"k:bad": "wrong"}
    refusal = bench.once(*CONFIG, "--plugin", f"a b/{file}:god", code=2).err
    assert "god" in refusal and "good" in refusal


def test_a_config_names_a_whole_file_or_one_kernel(bench, project):
    project(implementations={"all": "k.c", "one": "k.c:good", "numpy": "functions.py:groups"})
    expected = {"all:good": "ok", "all:bad": "wrong", "one": "ok", "numpy": "ok"}
    assert statuses(bench.once(*CONFIG, code=1)) == expected
    assert set(bench.once(*CONFIG, "--impl", "all", code=1).results) == {"all:good", "all:bad"}
    assert set(bench.once(*CONFIG, "--impl", "all:good").results) == {"all:good"}


def test_diff_and_the_gate_take_kernels(bench, project):
    words = ("diff", *CONFIG, "--plugin", "a b/k.c:bad", "--against")
    assert "every element" in bench(*words, "a b/k.c:good", code=1).out
    assert "name one" in bench(*words, "a b/k.c", code=2).err
    gate = ("gate", *CONFIG, "--plugin", "a b/k.c:good", "--baseline", "a b/k.py", "--json")
    (paired,) = bench(*gate, "--budget", 0, code=None).json["results"]
    assert paired["ratio"] > 0  # So its partner was not k.py's wrong kernel.


@pytest.mark.parametrize("option", ["--plugin", "--impl"])
def test_a_function_takes_what_it_names(bench, project, option):
    names = ("plain", "groups", "renamed", "writes")
    words = [word for name in names for word in (option, f"a b/functions.py:{name}")]
    assert statuses(bench.once(*CONFIG, *words)) == {f"functions:{name}": "ok" for name in names}


@pytest.mark.parametrize(
    ("function", "code", "said"),
    [("stranger", 1, "takes 'z'"), ("pair", 1, "2 arrays for y"), ("", 2, "cannot be a name")],
)
def test_a_function_that_does_not_fit_is_explained(bench, project, function, code, said):
    assert said in bench.once(*CONFIG, "--plugin", f"a b/functions.py:{function}", code=code).err


def test_a_function_needs_a_workload_from_somewhere(bench, project):
    assert "sets no WORKLOAD" in bench.once("--plugin", "a b/functions.py:plain", code=2).err


def test_flags_of_a_config_a_case_and_an_implementation(bench, project):
    folder = project(
        **{"compiler-flags": "-Iinclude shift.c"},
        implementations={
            "two": {"file": "flags.c", "compiler-flags": "-DFACTOR=2"},
            "three": {"file": "flags.c", "compiler-flags": ["-D", "FACTOR=3"]},
        },
    )
    assert statuses(bench.once(*CONFIG, code=1)) == {"two": "ok", "three": "wrong"}
    bench.once(*CONFIG, "--compiler-flags", "-UFACTOR -DFACTOR=2")

    case = {"workload": "scale", "config": "scale.json", "impl": "three", "plugin": "flags.c"}
    cases = [
        case | {"set": {"factor": factor}, "compiler-flags": f"-UFACTOR -DFACTOR={factor}"}
        for factor in (4, 8)
    ]
    (folder / "suite.json").write_text(json.dumps({"cases": cases}))
    results = bench.once("--config", "a b/suite.json").json["results"]
    assert [result["status"] for result in results] == ["ok"] * 4
    assert "-DFACTOR=8" in results[-1]["build"]["flags"]
    assert statuses(repeated(bench, results[-1])) == {"flags": "ok"}


@pytest.mark.skipif(shutil.which("nvcc") is None, reason="needs nvcc")
def test_inspect_reads_a_configs_own_cuda(bench, project):
    project(implementations={"mine": {"file": "k.cu:good", "nvcc-flags": "-Dmultiply=renamed"}})
    assert "renamed" in bench("inspect", *CONFIG, "--impl", "mine").out
