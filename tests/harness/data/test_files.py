"""Files written by the libraries that people write them with."""

import json
import os
import zipfile

import numpy as np
import pytest

h5py = pytest.importorskip("h5py")
pd = pytest.importorskip("pandas")
pa = pytest.importorskip("pyarrow")
pq = pytest.importorskip("pyarrow.parquet")

TABLE = np.random.default_rng(0).normal(size=(12, 4))
NAMES = np.array(["rose", "iris", "Ängsull"] * 4)
NUMBERED = [1, 0, 2] * 4
LISTS = [[[1.5, 2.5], []], [[3.5]], [[], [4.5, 5.5, 6.5]]]


@pytest.fixture
def attempt(bench, tmp_path, monkeypatch):
    """Runs a workload with one input from a file, and saves the inputs as it got them."""
    monkeypatch.chdir(tmp_path)
    np.save("table.npy", TABLE)

    def run(name, source, **options):
        words = {
            "train": ["knn", "--set=query_size=2"],
            "labels": ["knn", "--input=train=table.npy", "--input=queries=table.npy"],
            "xx": ["elementwise", f"--input=yy={source}", f"--input=xy={source}"],
            "lists": ["ragged"],
        }[name]
        given = f"--input={name}={source}"
        return bench.once(*words, given, "--impl=serial", "--save-inputs=saved", **options)

    return run


@pytest.fixture
def load(attempt):
    def run(name, source, part=None):
        attempt(name, source)
        return np.load(f"saved/{part or name}.npy")

    return run


@pytest.fixture
def refusal(attempt):
    def run(name, source, **env):
        done = attempt(name, source, code=2, env=env)
        assert source.split(":")[0] in done.err
        return done.err

    return run


def save_hdf5(file, members, **options):
    with h5py.File(file, "w") as out:
        for name, data in members.items():
            out.create_dataset(name, data=data, **options)


def save_vecs(file, rows):
    lengths = np.full((len(rows), 1), rows.shape[1], np.int32)
    np.hstack([lengths.view(np.uint8), rows.view(np.uint8)]).tofile(file)


def save_bin(file, rows):
    with open(file, "wb") as out:
        out.write(np.array(rows.shape, np.uint32).tobytes() + rows.tobytes())


def save_arrow(file, table, writer):
    with writer(file, table.schema) as out:
        out.write_table(table, max_chunksize=2)


FRAME = pd.DataFrame(TABLE)
NAMED = pd.DataFrame(TABLE, columns=list("abcd"), index=[5, 3, 8] * 4)
TABLE_WRITERS = {
    "fortran.npy": lambda file: np.save(file, np.asfortranarray(TABLE.astype(">f8"))),
    "only.npz": lambda file: np.savez(file, TABLE),
    "named.npz": lambda file: np.savez_compressed(file, other=[1], train=TABLE),
    "picked.npz:x": lambda file: np.savez(file, x=TABLE, train=[1]),
    "savetxt.txt": lambda file: np.savetxt(file, TABLE, header="a b c d", footer="end"),
    "default.csv": FRAME.to_csv,
    "no-index.CSV": lambda file: FRAME.to_csv(file, index=False),
    "spaces.dat": lambda file: FRAME.to_csv(file, sep=" "),
    "excel.csv": lambda file: NAMED.to_csv(
        file, sep=";", decimal=",", encoding="utf-8-sig", lineterminator="\r\n"
    ),
    "mixed.tsv:a..d": lambda file: NAMED.assign(kind=NAMES).to_csv(file, sep="\t"),
    "plain.hdf5": lambda file: save_hdf5(file, {"test": [1], "train": TABLE}),
    "packed.h5:/set/x": lambda file: save_hdf5(
        file, {"set/x": TABLE.astype(">f8"), "y": [1]}, compression="gzip"
    ),
    "columns.parquet": NAMED.to_parquet,
    "old index.parquet": NAMED.reset_index(names="Unnamed: 0").to_parquet,
    "vectors.feather:v": pd.DataFrame({"kind": NAMES, "v": list(TABLE)}).to_feather,
}


@pytest.mark.parametrize("source", TABLE_WRITERS)
def test_a_table_arrives_exactly(load, source):
    TABLE_WRITERS[source](source.split(":")[0])
    np.testing.assert_array_equal(load("train", source), TABLE, strict=True)


LABEL_WRITERS = {
    "text.npy": lambda file: np.save(file, NAMES),
    "floats.txt": lambda file: np.savetxt(file, NUMBERED),
    "series.csv": pd.Series(NUMBERED).to_csv,
    "text-series.csv": lambda file: pd.Series(NAMES).to_csv(file, index=False),
    "mixed.csv:kind": NAMED.assign(kind=NAMES).to_csv,
    "text.h5": lambda file: save_hdf5(file, {"y": NAMES.astype(object)}),
    "bytes.h5": lambda file: save_hdf5(file, {"y": np.char.encode(NAMES)}),
    "categories.parquet": NAMED.assign(labels=pd.Categorical(NAMES)).to_parquet,
}


@pytest.mark.parametrize("source", LABEL_WRITERS)
def test_labels_arrive_as_numbers(load, source):
    LABEL_WRITERS[source](source.split(":")[0])
    assert load("labels", source).ravel().tolist() == NUMBERED


LIST_WRITERS = {
    "a.parquet": lambda file: pq.write_table(
        pa.table({"id": [1, 2, 3], "hits": LISTS}), file, row_group_size=2
    ),
    "a.arrow": lambda file: save_arrow(file, pa.table({"x": LISTS}), pa.ipc.new_file),
    "a.arrows": lambda file: save_arrow(file, pa.table({"x": LISTS}), pa.ipc.new_stream),
    "awkward.parquet": lambda file: pytest.importorskip("awkward").to_parquet(LISTS, file),
    "a.json": lambda file: pd.Series(LISTS).to_json(file, orient="values"),
    "a.npz": lambda file: np.savez(
        file, outer=[0, 2, 3, 5], inner=[0, 2, 2, 3, 3, 6], values=np.arange(1.5, 7)
    ),
}


@pytest.mark.parametrize("file", LIST_WRITERS)
def test_nested_lists_arrive_as_offsets(load, file):
    LIST_WRITERS[file](file)
    assert load("lists", file, "outer").tolist() == [0, 2, 3, 5]
    assert np.load("saved/inner.npy").tolist() == [0, 2, 2, 3, 3, 6]
    assert np.load("saved/values.npy").tolist() == [1.5, 2.5, 3.5, 4.5, 5.5, 6.5]


@pytest.mark.parametrize(
    ("file", "save", "dtype"),
    [
        ("a.fvecs", save_vecs, "f4"),
        ("a.bvecs", save_vecs, "u1"),
        ("a.fbin", save_bin, "f4"),
        ("a.u8bin", save_bin, "u1"),
    ],
)
def test_vector_files(load, file, save, dtype):
    rows = (np.abs(TABLE) * 100).astype(dtype)
    save(file, rows)
    np.testing.assert_array_equal(load("train", file), rows)


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_every_half_float_in_fortran_order(load, version):
    halves = np.arange(1 << 16, dtype=np.uint16).view(np.float16).reshape(64, 32, 32)
    with open("a.npy", "wb") as out:
        np.lib.format.write_array(out, np.asfortranarray(halves), version)
    np.testing.assert_array_equal(load("xx", "a.npy"), halves.astype(np.float32), strict=True)


def test_half_floats_in_hdf5(load):
    save_hdf5("a.h5", {"x": TABLE.astype(np.float16)})
    np.testing.assert_array_equal(load("train", "a.h5"), TABLE.astype(np.float16))


def test_a_damaged_npz_is_refused(refusal, tmp_path):
    np.savez("a.npz", x=TABLE, y=TABLE)
    assert "it holds x, y; pick one" in refusal("train", "a.npz")
    whole = bytearray((tmp_path / "a.npz").read_bytes())
    whole[300] ^= 1
    (tmp_path / "a.npz").write_bytes(whole)
    assert "CRC" in refusal("train", "a.npz:x")
    (tmp_path / "a.npz").write_bytes(whole[:-30])
    assert "not a whole .npz" in refusal("train", "a.npz:x")

    with zipfile.ZipFile("a.npz", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("x.npy", b"\x93NUMPY")
        archive.getinfo("x.npy").file_size = 1 << 31
    assert "more than the archive can hold" in refusal("train", "a.npz")


def test_a_damaged_hdf5_file_is_refused(refusal):
    with h5py.File("a.h5", "w") as out:
        out.create_dataset("never", (10**6, 10**6), "f4")
        out.create_dataset("partly", (100, 4), "f4", chunks=(10, 4))[:50] = 1
        out["text"] = NAMES.astype(object)
    assert "not all of it was written" in refusal("train", "a.h5:never")
    assert "not all of it was written" in refusal("train", "a.h5:partly")
    assert "only labels" in refusal("train", "a.h5:text")
    assert "did you mean 'never'" in refusal("train", "a.h5:nevr")
    os.truncate("a.h5", 2000)
    assert "truncated" in refusal("train", "a.h5")


def test_a_row_of_nan_from_pandas_is_not_left_out_in_silence(attempt):
    NAMED.reset_index(drop=True).reindex([0, 1, -1, *range(2, 12)]).to_csv("gap.csv", index=False)
    assert "rows of empty cells, such as row 4; read 12 x 4" in attempt("train", "gap.csv").err


def test_years_as_column_names_are_not_taken_for_data(attempt):
    pd.DataFrame(TABLE, columns=range(2019, 2023)).to_csv("years.csv", index=False)
    assert ":header=yes" in attempt("train", "years.csv", code=2).err
    assert "read 12 x 4" in attempt("train", "years.csv:header=yes").err


def test_a_parquet_file_is_refused_with_row_and_column(refusal):
    columns = {"gap": [[[1]], [[2, None]]], "uneven": [[1], [2, 3]], "kind": ["a", "b"]}
    pq.write_table(pa.table(columns), "a.parquet")
    assert "row 2, column 'gap': a value is missing" in refusal("lists", "a.parquet")
    assert "row 2, column 'uneven': a list has 2" in refusal("train", "a.parquet:uneven")
    assert "row 1, column 'kind': it holds string" in refusal("train", "a.parquet:kind")
    os.truncate("a.parquet", 100)
    assert "pyarrow cannot read it" in refusal("lists", "a.parquet")


def test_without_pyarrow_the_way_out_is_said(refusal, tmp_path):
    NAMED.to_parquet("a.parquet")
    (tmp_path / "pyarrow.py").write_text("raise ImportError('no pyarrow here')")
    assert "-m pip install pyarrow" in refusal("train", "a.parquet", PYTHONPATH=str(tmp_path))
    assert "name one in BENCH_PYTHON" in refusal("train", "a.parquet", BENCH_PYTHON="absent")


def test_a_series_header_among_integer_labels_is_not_taken_silently(attempt, load):
    pd.Series(NUMBERED).to_csv("y.csv", index=False)
    assert ":header=yes" in attempt("labels", "y.csv", code=2).err
    assert load("labels", "y.csv:header=yes").tolist() == NUMBERED


JETS = [[{"pt": 1.0, "hits": [1, 2]}, {"pt": 2.0, "hits": [3]}], [{"pt": 3.0, "hits": [4, 5]}]]


def test_a_field_of_records(load, tmp_path):
    pq.write_table(pa.table({"jets": JETS}), "a.parquet")
    (tmp_path / "a.json").write_text(json.dumps({"jets": JETS}))
    for source in ("a.parquet:jets.hits", "a.parquet", "a.json:jets.hits"):
        assert load("lists", source, "inner").tolist() == [0, 2, 3, 5]


def test_ranges_of_columns_and_whole_records(load, refusal):
    points = [dict(zip("xy", row[2:], strict=True)) for row in TABLE]
    columns = {"name": NAMES, "a": TABLE[:, 0], "b": TABLE[:, 1], "at": points}
    pq.write_table(pa.table(columns), "a.parquet")
    for member in ("a..at.y", "a..b,at"):
        np.testing.assert_array_equal(load("train", f"a.parquet:{member}"), TABLE)
    assert "backwards" in refusal("train", "a.parquet:b..a")


def test_text_as_polars_writes_it(load):
    names, codes = np.unique(NAMES, return_inverse=True)
    categories = pa.DictionaryArray.from_arrays(
        pa.array(codes, pa.uint32()), pa.array(names.tolist(), pa.string_view())
    )
    table = pa.table({"view": pa.array(NAMES.tolist(), pa.string_view()), "kind": categories})
    with pa.ipc.new_file("a.arrow", table.schema) as file:
        file.write_table(table)
    for column in table.column_names:
        assert load("labels", f"a.arrow:{column}").tolist() == NUMBERED


def test_vectors_with_sizes_of_64_bits(load, tmp_path):
    table = TABLE.astype(np.float32)
    (tmp_path / "a.fbin").write_bytes(np.array(table.shape, "<u8").tobytes() + table.tobytes())
    np.testing.assert_array_equal(load("train", "a.fbin"), table)


def test_hdf5_says_why_a_dataset_does_not_open(refusal):
    with h5py.File("a.h5", "w") as file:
        file["test"] = TABLE
        file["train"] = h5py.ExternalLink("gone.h5", "x")
    for source in ("a.h5", "a.h5:train"):
        assert "gone.h5" in refusal("train", source)
