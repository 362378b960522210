import numpy as np
import pytest


def three(xx, yy, xy):
    return {"xx": np.float32(xx), "yy": np.float32(yy), "xy": np.float32(xy)}


@pytest.mark.parametrize("shape", [(), (0, 3), (67,), (2, 3, 11)])
def test_any_rank_gives_the_smaller_eigenvalue(files, shape):
    xx, yy, xy = np.random.default_rng(1).normal(size=(3, *shape))
    matrices = np.stack([xx, xy, xy, yy], axis=-1).reshape(*shape, 2, 2)
    for out in files.outputs("elementwise", {"xx": xx, "yy": yy, "xy": xy}).values():
        assert out["out"].shape == shape
        assert np.allclose(out["out"], np.linalg.eigvalsh(matrices)[..., 0])


def test_only_the_formula_as_written_may_cancel(files):
    outputs = files.outputs("elementwise", three([8193], [8192], [0]))
    outputs.pop("cuda-naive", None)
    assert {out["out"].item() for out in outputs.values()} == {8192}


def test_values_that_are_not_finite_stay_so_and_spare_their_neighbours(files):
    arrays = three([np.inf, 2, 2, 2], [1, np.nan, 5, 5], [1, 1, np.nan, 2])
    for out in files.outputs("elementwise", arrays).values():
        assert np.isfinite(out["out"]).tolist() == [False, False, False, True]
        assert out["out"][3] == 1


def test_generated_inputs_are_uniform_and_follow_the_seed(files):
    made = files.inputs("elementwise", rows=300, cols=300)
    assert all(array.min() >= 0 and array.max() < 1 for array in made.values())
    assert made["xx"].mean() == pytest.approx(0.5, abs=0.01)
    assert abs(np.corrcoef(made["xx"].ravel(), made["yy"].ravel())[0, 1]) < 0.02
    assert np.array_equal(files.inputs("elementwise", rows=300, cols=300)["xy"], made["xy"])
    other = files.inputs("elementwise", rows=300, cols=300, seed=1)
    assert not np.array_equal(other["xy"], made["xy"])


@pytest.mark.parametrize(
    "arrays, params, said",
    [
        (three([1, 2], [1, 2, 3], [1, 2]), {}, "'yy' has shape [3] and 'xx' has [2]"),
        (three([1, 2], [1, 2], [1, -3e20]), {}, "'xy' has -3e+20 at row 1"),
        (three([[1, 2]], [[1, 2]], [[1, 2]]), {"cols": 3}, "gives cols=2"),
    ],
)
def test_refusals_name_the_cause(files, arrays, params, said):
    assert said in files.refusal("elementwise", arrays, **params)
