import numpy as np
import pytest

LINE = np.float32([[0], [1], [2], [3]])


def test_preset_s_gives_dpbenchs_answer(files):
    for out in files.outputs("knn", {}).values():
        assert out["neighbors"][0].tolist() == [694, 207, 892, 667, 898]
        assert np.bincount(out["predictions"]).tolist() == [525, 323, 176]


@pytest.mark.parametrize("precision, classes", [("f64", 3), ("f32", 1), ("f64", 2**40 + 5)])
def test_generated_data_is_numpys_legacy_stream(files, precision, classes):
    # Enough queries for several threads to share the stream.
    made = files.inputs(
        "knn", train_size=50, query_size=70_001, dim=9, classes=classes, precision=precision
    )
    dtype = np.float32 if precision == "f32" else np.float64
    stream = np.random.RandomState
    assert np.array_equal(made["train"], stream(0).rand(50, 9).astype(dtype))
    assert np.array_equal(made["labels"], stream(0).randint(classes, size=50))
    assert np.array_equal(made["queries"], stream(777777).rand(70_001, 9).astype(dtype))


def test_queries_share_the_duplicates_of_the_training_rows(files):
    made = files.inputs("knn", distribution="duplicates")
    distinct = np.unique(made["train"], axis=0)
    assert len(distinct) == 1024 // 64
    assert np.array_equal(np.unique(made["queries"], axis=0), distinct)


def test_ties_go_to_the_lowest_row_and_the_lowest_class(files):
    train = np.float32([[5, 12]] * 700 + [[0, 2]])
    labels = np.array([10**12, 4, 4, 9] + [0] * 696 + [10**12])
    arrays = {"train": train, "labels": labels, "queries": np.zeros((3, 2), np.float32)}
    for out in files.outputs("knn", arrays, k=5).values():
        assert out["neighbors"].tolist() == [[700, 0, 1, 2, 3]] * 3
        assert out["predictions"].tolist() == [4] * 3


@pytest.mark.parametrize("origin, step", [(2.0**17, 1), (1, 2.0**-14)])
def test_differences_far_smaller_than_the_values_still_count(files, origin, step):
    train = np.float32(origin + step * np.array([[4], [1], [3], [2]]))
    arrays = {"train": train, "queries": np.full((40, 1), origin, np.float32)}
    for out in files.outputs("knn", arrays, k=4).values():
        assert out["neighbors"].tolist() == [[1, 3, 2, 0]] * 40
        assert not out["predictions"].any()


def test_no_queries_give_empty_outputs(files):
    for out in files.outputs("knn", {"train": LINE, "queries": LINE[:0]}, k=2).values():
        assert (out["neighbors"].shape, out["predictions"].shape) == ((0, 2), (0,))


def test_files_are_converted_to_what_kernels_take(files):
    arrays = {
        "train": np.asfortranarray(np.uint8([[1, 2], [3, 4], [250, 6]])),
        "labels": np.float32([[2], [0], [1]]),
        "queries": np.array([[1.5, 2]], ">f4"),
    }
    made = files.inputs("knn", arrays, k=1)
    assert [made[name].dtype for name in arrays] == [np.float32, np.int64, np.float32]
    assert made["train"].tolist() == arrays["train"].tolist()
    assert made["labels"].tolist() == [2, 0, 1]


def test_queries_are_generated_to_fit_given_training_rows(files):
    assert files.inputs("knn", {"train": LINE}, k=1, query_size=6)["queries"].shape == (6, 1)


@pytest.mark.parametrize(
    "changes, params, said",
    [
        ({}, {"k": 5}, "k is 5, but there are only 4 training rows"),
        ({}, {"k": 0}, "k must be at least 1"),
        ({}, {"dim": 8}, "'train' gives dim=1, but dim=8 was set"),
        ({}, {"seed_query": 1}, "seed_query=1 without effect"),
        ({"queries": np.ones((2, 6))}, {}, "'queries' has 6 columns and 'train' has 1"),
        ({"queries": np.ones(3)}, {}, "'queries' has shape [3]"),
        ({"queries": np.float32([[0], [0], [-np.inf]])}, {}, "-inf at row 2, column 0"),
        ({"train": np.float32([[0], [np.nan], [np.nan]])}, {}, "nan at row 1, column 0"),
        ({"train": np.float32([[0], [2e19]])}, {}, "squares overflow f32"),
        ({"train": np.float64([[0], [1e60]])}, {"precision": "f32"}, "1e+60 at row 1"),
        ({"labels": np.array([0, 1, -1, 0])}, {}, "-1 at row 2"),
        ({"labels": np.array([0, 1, 1, 0.5])}, {}, "0.5 at row 3"),
        ({"labels": np.array([0, 1, 1])}, {}, "3 values for the 4 rows"),
        ({"labels": np.eye(4)}, {}, "single column"),
    ],
)
def test_refusals_name_the_cause(files, changes, params, said):
    arrays = {"train": LINE, "queries": LINE} | changes
    assert said in files.refusal("knn", arrays, **({"k": 1} | params))
