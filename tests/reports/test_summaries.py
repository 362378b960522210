"""Several presets in one run, and their geometric means."""

import json
import math

import pytest

PARTIAL = """
import bench_plugin, numpy
def small_only(xx, yy, xy):
    if len(xx) > 2:
        raise bench_plugin.Unsupported("too large")
    return (xx + yy - numpy.hypot(xx - yy, 2 * xy)) / 2
"""


@pytest.fixture
def shapes(bench, tmp_path):
    presets = {"flat": {"set": {"rows": 2}}, "<tall>": {"set": {"rows": 50}}}
    config = {"workload": "elementwise", "presets": presets, "preset": list(presets)}
    (tmp_path / "shapes.json").write_text(json.dumps(config))
    (tmp_path / "partial.py").write_text(PARTIAL)
    return ("--config", "shapes.json", "--impl", "serial,openmp")


def test_the_mean_is_over_every_preset_or_is_not_given(bench, shapes):
    document = bench.once(*shapes, "--plugin", "partial.py:small_only", code=3).json
    means = {entry["impl"]: entry for entry in document["summaries"]}
    flat, tall = (r["median_s"] for r in document["results"] if r["impl"] == "serial")
    assert means["serial"]["geomean_s"] == pytest.approx(math.sqrt(flat * tall))
    assert min(means["serial"]["speed_up"], means["openmp"]["speed_up"]) == 1
    assert means["partial:small_only"]["geomean_s"] is None
    assert means["partial:small_only"]["missing"] == ["<tall>"]
    for form in ("table", "md"):
        assert "geometric mean" in bench("report", "--format", form).out


def test_each_swept_value_has_its_own_mean(bench, shapes):
    swept = ("--sweep", "precision=f32,f64", "--sweep", "cols=3,4", "--preset", "<tall>,flat")
    entries = bench.once(*shapes, *swept).json["summaries"]
    assert len(entries) == 8
    assert entries[0]["name"] == "elementwise precision=f32 cols=3"
    assert entries[0]["presets"] == ["<tall>", "flat"]


def test_one_preset_has_no_mean(bench, shapes):
    assert "geometric mean" in bench("run", *shapes, "--repeat", 1).out
    assert bench.once(*shapes, "--preset", "flat").json["summaries"] == []
    assert "did you mean 'flat'" in bench.once(*shapes, "--preset", "S,flt", code=2).err
