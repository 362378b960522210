import json

import pytest
from scripted_database import MACHINE, not_ok, ok


def test_compare_says_what_changed_besides_the_times(bench, database):
    database.add_run(ok("serial", 1), ok("openmp", 1), ok("gone", 1), ok("mine", 1), label="old")
    database.add_run(
        ok("serial", 1.5),
        ok("openmp", 0.5, threads=16, inputs={"train": ("a.npy", "11bb")}),
        not_ok("mine", "wrong", "out[0] is NaN"),
        label="new",
        machine=MACHINE | {"cpu": "Other CPU"},
        build={"compiler": "clang"},
    )
    done = bench("compare", "old", "new", "--json")
    assert done.json["differences"] == {
        "cpu": {"a": "Test CPU", "b": "Other CPU"},
        "compiler": {"a": "gcc", "b": "clang"},
    }
    ratios = {impl: pair["ratio"] for impl, pair in done.results.items()}
    assert ratios == {"serial": 1.5, "openmp": 0.5, "mine": None, "gone": None}
    assert list(done.results["openmp"]["differences"]) == ["threads", "input train"]
    for form in ("table", "md"):
        text = bench("compare", "old", "new", "--format", form).out
        for words in ("+50.0%", "is NaN", "absent", "Other CPU", "input train differs", "drift"):
            assert words in text


def test_compare_pairs_a_thread_sweep_like_with_like(bench, database):
    database.add_run(ok("openmp", 4, threads=1), ok("openmp", 1, threads=4))
    database.add_run(ok("openmp", 2, threads=2), ok("openmp", 1, threads=4))
    assert [pair["ratio"] for pair in bench("compare", 1, 2, "--json").json["results"]] == [0.5, 1]


def test_history_lists_the_last_runs(bench, database):
    database.add_run(ok("serial", 1), label="first")
    database.add_run(ok("serial", 1), not_ok("mine", "wrong", ""), label="second", finished=0)
    [run] = bench("history", "--last", 1, "--json").json["runs"]
    assert (run["label"], run["results"], run["failures"]) == ("second", 2, 1)
    text = bench("history").out
    assert text.index("first") < text.index("second") < text.index("not finished")


def test_history_marks_the_commit_of_a_step(bench, database):
    for index, seconds in enumerate([1, 1.01, 0.99, 1, 1.3, 1.31, 1.29]):
        database.add_run(ok("serial", seconds), ok("openmp", 1), git_commit=f"{index}" * 40)
    serial, openmp = bench("history", "knn", "--json").json["trends"]
    assert serial["steps"] == [
        pytest.approx({"index": 4, "run_id": 5, "before_s": 1, "after_s": 1.3})
    ]
    assert openmp["steps"] == []
    summary = bench("history", "knn").out
    assert "step +30.0%, from 1.00 s to 1.30 s, at run 5, commit 4444444" in summary
    lines = bench("history", "knn", "--impl", "serial").out.splitlines()
    assert "4444444" in lines[-4] and "step +30.0%" in lines[-3]


def test_a_trend_pools_only_what_is_comparable(bench, database):
    database.add_run(ok("serial", 1))
    database.add_run(ok("serial", 1), machine=MACHINE | {"host": "beta", "gpu": "Other GPU"})
    database.add_run(not_ok("serial", "wrong", ""))
    database.add_run(ok("serial", 1), machine=MACHINE | {"cpu": "Other CPU"})
    for change in [{"threads": 1}, {"tolerance": 2}, {"inputs": {"train": (None, "11bb")}}]:
        database.add_run(ok("serial", 1, **change))
    trends = bench("history", "knn", "--json").json["trends"]
    assert sorted(len(trend["points"]) for trend in trends) == [1, 1, 1, 1, 2]
    assert len(bench("history", "knn", "--threads", 1, "--json").json["trends"]) == 1


def test_history_names_what_it_holds_when_nothing_matches(bench, mixed_run):
    assert "did you mean 'knn'" in bench("history", "kn", code=2).err
    assert "k=5" in bench("history", "knn", "--set", "k=3", code=2).err


def test_a_change_in_what_a_result_was_made_from_is_said(bench, database):
    old = {"flags": "-O2", "source_hash": "1", "definition": "aa"}
    new = {"flags": "-O3", "source_hash": "2", "definition": "bb"}
    database.add_run(ok("mine", 1, build={"flags": "-O2"}, knobs={"TILE": 8}))  # Of bench 0.1.
    database.add_run(ok("mine", 1, build=old, knobs={"TILE": 8}))
    database.add_run(
        ok("mine", 9, build=new, knobs={"TILE": 1}, placing="tried"),
        ok("mine", 1, build=new, knobs={"TILE": 16}, placing="best"),
    )
    database.add_run(ok("mine", 1, build=new, knobs={"TILE": 16}, tolerance=2))
    changed = ["flags", "definition", "knob TILE"]
    [pair] = bench("compare", 2, 3, "--json").json["results"]
    assert set(pair["differences"]) == {*changed, "source_hash"}
    loosened, usual = bench("history", "knn", "--json").json["trends"]
    assert [list(point["differences"]) for point in usual["points"]] == [[], [], changed]
    assert loosened["points"][0]["differences"] == {"tolerance": {"a": "1", "b": "2"}}
    assert "knob TILE changed from 8 to 16 at run 3" in bench("history", "knn").out


def test_a_workloads_definition_is_its_arrays_and_reference(bench):
    bench("new", "workload", "axpy")
    file = bench.folder / "axpy/axpy.json"
    config = json.loads(file.read_text())
    impl, *_ = config["implementations"]
    output, *_ = config["outputs"].values()

    def changes():
        file.write_text(json.dumps(config))
        run = bench.once(file, "--impl", impl).json["run"]["id"]
        pair = bench("compare", max(1, run - 1), run, "--json").results[impl]
        return list(pair["differences"])

    changes()
    config["summary"] = "Other words"
    assert changes() == []
    output["tolerance"] = {"absolute": 1e-3}
    assert changes() == ["definition", "allowed error"]
    with (file.parent / config["reference"]).open("a") as reference:
        reference.write("\n")
    assert "definition" in changes()
