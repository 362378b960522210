import numpy as np
import pytest


@pytest.mark.parametrize("among", ["all", "earlier"])
def test_matches_are_numpys(files, among):
    vectors = np.random.default_rng(5).normal(size=(301, 19))
    ids = 2**62 - np.arange(301)
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    candidates = np.tri(301, k=-1, dtype=bool) if among == "earlier" else ~np.eye(301, dtype=bool)
    similarities = np.where(candidates, unit @ unit.T, -np.inf)[1:]
    best = similarities.argmax(axis=1)
    for out in files.outputs("cosine", {"vectors": vectors, "ids": ids}, among=among).values():
        assert np.array_equal(out["match"][1:], best)
        assert np.array_equal(out["match_id"][1:], ids[best])
        assert np.allclose(out["similarity"][1:], similarities.max(axis=1), rtol=0, atol=1e-14)


@pytest.mark.parametrize(
    "among, match, similarity",
    [("all", [-1, 3, -1, 1], [0, -1, 0, -1]), ("earlier", [-1, -1, -1, 1], [0, 0, 0, -1])],
)
def test_zero_vectors_stay_out_and_an_opposite_is_still_a_match(files, among, match, similarity):
    vectors = np.float32([[0, 0], [0, 2], [-0.0, 0], [0, -8]])
    for out in files.outputs("cosine", {"vectors": vectors}, among=among).values():
        assert out["match"].tolist() == out["match_id"].tolist() == match
        assert out["similarity"].tolist() == pytest.approx(similarity, abs=1e-6)


def test_the_largest_and_smallest_rows_that_are_taken_get_the_right_answer(files):
    vectors = np.float32([[6e18, 6e18], [7e-19, 7e-19], [6e18, 0], [7e-19, 1e-30]])
    for out in files.outputs("cosine", {"vectors": vectors}).values():
        assert out["match"].tolist() == [1, 0, 3, 2]


@pytest.mark.parametrize(
    "arrays, params, said",
    [
        ({"vectors": np.float32([[1, 1], [1, np.nan]])}, {}, "nan at row 1, column 1"),
        ({"vectors": np.float32([[1, 1], [1e25, 1]])}, {}, "squares overflow f32"),
        ({"vectors": np.float32([[1, 1], [0, 1e-25]])}, {}, "norm underflows f32"),
        # As f32 this row would pass for a zero vector.
        ({"vectors": np.float64([[1, 1], [0, 1e-60]])}, {"precision": "f32"}, "1e-60 at row 1"),
        ({"vectors": np.ones((3, 0))}, {}, "dim at least 1"),
        ({"vectors": np.ones((3, 2)), "ids": np.arange(5)}, {}, "5 values for the 3 rows"),
        ({"vectors": np.ones((2, 2)), "ids": np.float64([1, 2**60])}, {}, "as integers"),
        ({"vectors": np.ones((2, 2)), "ids": np.uint64([1, 2**63])}, {}, "beyond int64"),
        ({"vectors": np.ones((3, 2))}, {"count": 4}, "gives count=3"),
    ],
)
def test_refusals_name_the_cause(files, arrays, params, said):
    assert said in files.refusal("cosine", arrays, **params)
