"""Python plug-ins on a GPU."""

import pytest

pytestmark = pytest.mark.usefixtures("gpu")

PYTHON = """
import bench_plugin, {library}
WORKLOAD, DEVICE = "elementwise", "cuda"

def run(inputs, outputs, params):
    assert {current} == bench_plugin.stream() != 0
    xx, yy, xy = ({wrap}(inputs[name]) for name in ("xx", "yy", "xy"))
    out = (xx + yy - {library}.hypot(xx - yy, 2 * xy)) / 2
    {ending}
"""
CUPY = {"library": "cupy", "current": "cupy.cuda.get_current_stream().ptr"}
TORCH = {"library": "torch", "current": "torch.cuda.current_stream().cuda_stream"}


@pytest.mark.parametrize(
    "parts",
    [
        CUPY | {"wrap": "cupy.from_dlpack", "ending": 'cupy.asarray(outputs["out"])[:] = out'},
        CUPY | {"wrap": "cupy.asarray", "ending": 'return {"out": out.astype("f8", order="F")}'},
        TORCH
        | {"wrap": "torch.from_dlpack", "ending": 'return {"out": out.T.double().contiguous().T}'},
    ],
    ids=["cupy-writes", "cupy-returns", "torch-returns"],
)
def test_python_gets_our_buffers_and_stream(bench, tmp_path, parts):
    (tmp_path / "mine.py").write_text(PYTHON.format(**parts))
    result = bench.once("elementwise", "--plugin", "mine.py", code=None).results["mine"]
    if result["status"] == "unavailable":
        pytest.skip(result["message"])
    assert result["status"] == "ok", result["message"]
