"""Every type, and every kind of parameter, through each language and through files."""

import json
import shutil

import ml_dtypes
import numpy as np
import pytest

TYPES = {
    "f16": np.float16,
    "bf16": ml_dtypes.bfloat16,
    "f8e4m3": ml_dtypes.float8_e4m3fn,
    "f8e5m2": ml_dtypes.float8_e5m2,
    "bool": np.bool_,
    "c64": np.complex64,
    "c128": np.complex128,
}
NARROW = list(TYPES)[:4]

# Each reverses every array x_TYPE into y_TYPE.
NUMPY = """
import bench_plugin
WORKLOAD, DEVICE = "reverse", "cpu"
def run(inputs, outputs, params):
    assert params["flag"] is True and params["mode"] == "a b"
    assert all(x.dtype.name == bench_plugin.dtype(name) for name, x in inputs.items())
    return {"y" + name[1:]: x[::-1] for name, x in inputs.items()}
"""
TORCH = """
import torch
WORKLOAD, DEVICE = "reverse", "{device}"
def run(inputs, outputs, params):
    for name, array in inputs.items():
        x = torch.from_dlpack(array)
        assert str(x.dtype) == f"torch.{{array.dtype}}"
        torch.from_dlpack(array, copy=True).view(torch.uint8).zero_()
        wide = x.conj() if x.is_complex() else x.float()
        y = wide.flip(0).conj()
        outputs["y" + name[1:]] = y if x.is_floating_point() else y.to(x.dtype)
"""
CUPY = """
import cupy, ml_dtypes
WORKLOAD, DEVICE = "reverse", "cuda"
def run(inputs, outputs, params):
    return {{"y" + name[1:]: cupy.{wrap}(x)[::-1] for name, x in inputs.items()}}
"""
NATIVE = """
#include <bench/plugin.hpp>
#include <complex>
using namespace bench::plugin;
#ifdef __CUDACC__
#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <cuda/std/complex>
template <class T> __global__ void move(const T* x, T* y) {
  y[blockIdx.x] = x[gridDim.x - 1 - blockIdx.x];
}
#endif
template <class T> void reverse(const Call& call) {
  const std::string x = "x_" + type_name(data_type<T>()), y = "y" + x.substr(1);
  const T* from = call.input<T>(x.c_str());
  T* to = call.output<T>(y.c_str());
  const std::int64_t n = call.size(x.c_str());
#ifdef __CUDACC__
  move<<<n, 1, 0, call.stream()>>>(from, to);
#else
  for (std::int64_t i = 0; i < n; ++i) to[i] = from[n - 1 - i];
#endif
}
template <class... T> void run(const Call& call) {
  if (!call.boolean("flag") || call.text("mode") != "a b") throw Unsupported("parameters");
  (reverse<T>(call), ...);
}
#ifdef __CUDACC__
BENCH_PLUGIN("reverse", "cuda", run<__half, __nv_bfloat16, __nv_fp8_e4m3, __nv_fp8_e5m2, bool,
                                    cuFloatComplex, cuda::std::complex<double>>)
#else
BENCH_PLUGIN("reverse", "cpu", run<Float16, BFloat16, Float8E4M3, Float8E5M2, bool,
                                   std::complex<float>, std::complex<double>>)
#endif
"""
CONVERT = """
#include <bench/plugin.h>
static BenchStatus run(void* state, const BenchCall* call) {
  const DLTensor *x = bench_array(call, "x"), *y = bench_array(call, "y");
  for (int64_t i = 0; i < bench_size(y); ++i) bench_store(y, i, bench_load(x, i));
  return BENCH_OK;
}
const BenchPlugin* bench_plugin(void) {
  static const BenchPlugin plugin = {BENCH_PLUGIN_VERSION, "convert", "cpu", run};
  return &plugin;
}
"""


def values_of(name):
    random = np.random.default_rng(0)
    values = random.normal(size=99) + 1j * random.normal(size=99)
    if name == "bool":
        return values.real > 0
    return (values if name.startswith("c") else values.real).astype(TYPES[name])


@pytest.fixture
def reverse(bench, tmp_path):
    """Runs a plug-in with the given file name and text, and gives its result."""

    def run(file, text, *words, types=TYPES):
        config = {"workload": "reverse", "set": {"flag": True, "mode": "a b"}}
        config |= {"inputs": {}, "outputs": {}}
        for name in types:
            for group, array, step in (("inputs", f"x_{name}", 1), ("outputs", f"y_{name}", -1)):
                np.save(tmp_path / f"{array}.npy", values_of(name)[::step])
                config[group][array] = {"type": name, "shape": [99], "file": f"{array}.npy"}
        (tmp_path / "reverse.json").write_text(json.dumps(config))
        (tmp_path / file).write_text(text)
        done = bench.once("--config", "reverse.json", "--plugin", file, *words, code=None)
        assert done.out, done.err
        return done.json["results"][0]

    return run


def require_ok(result):
    if result["status"] == "unavailable":
        pytest.skip(result["message"])
    assert result["status"] == "ok", result["message"]


@pytest.mark.parametrize(
    ("file", "text"),
    [("a.py", NUMPY), ("a.cpp", NATIVE), ("a.py", TORCH.format(device="cpu"))],
    ids=["numpy", "cpp", "torch"],
)
def test_every_type_on_the_cpu(reverse, file, text):
    require_ok(reverse(file, text))


@pytest.mark.skipif(shutil.which("nvcc") is None, reason="needs nvcc")
def test_every_type_in_cuda(reverse):
    require_ok(reverse("a.cu", NATIVE))  # Without a GPU it has still had to compile.


def test_every_type_in_pytorch_on_the_gpu(reverse, gpu):
    require_ok(reverse("a.py", TORCH.format(device="cuda")))


@pytest.mark.parametrize("wrap", ["from_dlpack", "asarray"])
def test_the_types_that_cupy_has(reverse, gpu, wrap):
    require_ok(reverse("a.py", CUPY.format(wrap=wrap), types=["f16", "bf16", "bool", "c64"]))


def test_parameters_keep_their_kind_in_the_database(bench, reverse):
    reverse("a.py", NUMPY)
    (stored,) = bench("report", "--format", "json").json["results"]
    assert json.dumps(stored["params"]) == '{"flag": true, "mode": "a b"}'
    assert "flag=true" in bench("report").out


def test_what_is_saved_reads_back(bench, reverse, tmp_path):
    reverse("a.py", NUMPY, "--save-outputs", "saved")
    for name, dtype in TYPES.items():
        saved = tmp_path / f"saved/a/y_{name}.npy"
        assert (np.load(saved).view(dtype) == values_of(name)[::-1]).all()
        saved.replace(tmp_path / f"y_{name}.npy")
    bench.once("--config", "reverse.json", "--plugin", "a.py")


@pytest.mark.parametrize("name", TYPES)
def test_an_unwritten_element_is_wrong_and_diff_finds_it(bench, reverse, tmp_path, name):
    lazy = NUMPY.replace("return {", "whole = {") + (
        "    for name, y in whole.items(): outputs[name][:90] = y[:90]"
    )
    assert f"y_{name}[90" in reverse("lazy.py", lazy, types=[name])["message"]
    (tmp_path / "a.py").write_text(NUMPY)
    words = ("--config", "reverse.json", "--plugin", "lazy.py", "--against", "a.py")
    assert "a tail, from [90" in bench("diff", *words, code=1).out


@pytest.mark.parametrize("name", NARROW)
@pytest.mark.parametrize("widens", [True, False])
def test_c_converts_as_ml_dtypes_does(bench, tmp_path, name, widens):
    size = np.dtype(TYPES[name]).itemsize
    x = np.arange(256**size).astype(f"u{size}").view(TYPES[name])
    with np.errstate(all="ignore"):
        y = x.astype(np.float32)
        if not widens:  # Each value, each tie, and the floats on both sides of a tie.
            ties = y[:-1] / 2 + y[1:] / 2
            x = np.concatenate([y, 3 * y, ties, np.nextafter(ties, 0), np.nextafter(ties, np.inf)])
            y = x.astype(TYPES[name])
            keep = y.view(f"u{size}") != 0xFEFE  # bf16's poison is a number.
            x, y = x[keep], y[keep]
            y[np.isnan(y)] = np.nan
    arrays = {}
    for array, values in (("x", x), ("y", y)):
        np.save(tmp_path / f"{array}.npy", values)
        kind = "f32" if values.dtype == np.float32 else name
        arrays[array] = {array: {"type": kind, "shape": [len(x)], "file": f"{array}.npy"}}
    config = {"workload": "convert", "inputs": arrays["x"], "outputs": arrays["y"]}
    (tmp_path / "convert.json").write_text(json.dumps(config))
    (tmp_path / "convert.c").write_text(CONVERT)
    bench.once("--config", "convert.json", "--plugin", "convert.c")


def test_the_built_ins_stay_f32_and_f64(bench, tmp_path):
    assert "take f32 or f64" in bench.once("knn", "--precision", "bf16", code=2).err
    assert "take f32 or f64" in bench.once("knn", "--sweep", "precision=f32,f16", code=2).err
    words = ("cosine", "--impl", "serial", "--input", "vectors=a.npy")
    np.save(tmp_path / "a.npy", values_of("bf16").reshape(9, 11))
    assert bench.once(*words).results["serial"]["precision"] == "f32"
    np.save(tmp_path / "a.npy", values_of("c64").reshape(9, 11))
    assert "a.npy: it holds complex" in bench.once(*words, code=2).err


def test_precision_sweeps(bench, tmp_path):
    array = {"type": "float", "shape": [99]}
    config = {
        "workload": "convert",
        "sweep": {"precision": ["bf16", "f64"]},
        "inputs": {"x": array | {"normal": [0, 1]}},
        "outputs": {"y": array},
        "reference": "convert.c",
        "implementations": {"c": "convert.c"},
    }
    (tmp_path / "convert.json").write_text(json.dumps(config))
    (tmp_path / "convert.c").write_text(CONVERT)

    def precisions(*words):
        results = bench.once("--config", "convert.json", *words).json["results"]
        return [result["precision"] for result in results]

    assert precisions() == ["bf16", "f64"]
    assert precisions("--sweep", "precision=f16,f32") == ["f16", "f32"]
    assert precisions("--precision", "f16", "--save-inputs", "saved") == ["f16"]
    assert precisions("--input", "x=saved/x.npy") == ["f16"]
