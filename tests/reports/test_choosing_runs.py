import pytest
from scripted_database import MACHINE, ok, verdict


def run_ids(bench, *words):
    return [result["run_id"] for result in bench("report", "--json", *words).json["results"]]


def test_a_run_is_the_latest_or_named_by_id_or_label(bench, database):
    for label in ("nightly", "nightly", None):
        database.add_run(ok("serial", 1), label=label)
    database.add_run(ok("serial", 1), started_at="2020-01-01T00:00:00.000Z")
    assert run_ids(bench) == [3]
    assert run_ids(bench, "--run", "nightly") == [2]
    assert run_ids(bench, "--run", 4, "--run", "nightly", "--run", 2) == [4, 2]
    assert "bench history" in bench("report", "--run", "weekly", code=2).err


def test_a_label_that_is_also_an_id_must_be_spelt_out(bench, database):
    database.add_run(ok("serial", 1))
    database.add_run(ok("serial", 1), label="1")
    assert "id:1 or label:1" in bench("report", "--run", 1, code=2).err
    assert run_ids(bench, "--run", "id:1", "--run", "label:1") == [1, 2]


def test_the_shards_of_a_label_are_one_run(bench, database):
    for shard, k in [("2/2", 2), ("1/2", 1), ("2/2", 2)]:
        database.add_run(ok("serial", 1, params={"k": k}), label="ci", shard=shard)
    assert run_ids(bench) == run_ids(bench, "--run", "ci") == [2, 3]
    assert bench("report").out.startswith("ci (runs 2, 3), 2 results: 2 ok")
    assert "missing" not in bench("report").out


def test_a_second_sharded_command_does_not_hide_the_first(bench, database):
    for impl in ("mine", "serial"):
        for k in (1, 2):
            database.add_run(ok(impl, 1, params={"k": k}), label="ci", shard=f"{k}/2")
    assert run_ids(bench, "--run", "ci") == [3, 4, 1, 2]
    assert "missing" not in bench("report").out


def test_an_old_shard_does_not_stand_in_for_a_missing_one(bench, database):
    database.add_run(ok("serial", 1), label="ci", shard="2/2", git_commit="aaa")
    database.add_run(verdict("serial", "same", 1), label="ci", shard="2/2", git_commit="bbb")
    database.add_run(ok("serial", 1), label="ci", shard="1/2", git_commit="bbb")
    assert run_ids(bench) == [3]
    assert "Shards are missing: this is only 1/2" in bench("report").out
    assert 'name="shard 2/2"' in bench("report", "--format", "junit").out


def test_a_later_gate_does_not_hide_a_failure(bench, database):
    database.add_run(verdict("old", "slower", 2), label="ci", git_commit="aaa")
    for entry in [
        verdict("mine", "slower", 2),
        verdict("serial", "inconclusive"),
        verdict("mine", "same", 1, baseline="other/bench"),
        verdict("serial", "same", 1),
    ]:
        database.add_run(entry, label="ci", git_commit="bbb")
    assert run_ids(bench) == run_ids(bench, "--run", "ci") == [2, 4, 5]
    comment = bench("report", "--format", "md").out
    assert comment.startswith("## ❌ The gate failed. 3 verdicts") and "\n## " not in comment


def test_a_missing_shard_of_a_gate_is_skipped_in_every_report(bench, database):
    for impl, shard in [("a", "1/2"), ("b", "2/2"), ("c", "1/2")]:
        database.add_run(verdict(impl, "same", 1), label="ci", shard=shard)
    stored = bench("report", "--json").json
    assert (stored["verdict"], stored["missing_shards"]) == ("incomplete", ["2/2"])
    assert stored["results"][-1]["verdict"] == "skipped"
    for form in ("table", "md", "html", "csv", "junit"):
        text = bench("report", "--format", form).out
        assert "shard 2/2" in text and "skipped" in text


def test_shards_on_unlike_machines_say_so(bench, database):
    database.add_run(ok("serial", 1), label="ci", shard="1/2")
    database.add_run(ok("serial", 1), label="ci", shard="2/2", machine=MACHINE | {"cpu": "Other"})
    assert "different hardware" in bench("report").out


def test_reading_creates_no_database(bench):
    for words in (["report"], ["history"], ["compare", 1, 2]):
        assert "bench.db: there is no such file" in bench(*words, code=2).err
    assert not list(bench.folder.iterdir())


@pytest.mark.parametrize(
    ("name", "start"),
    [("r.MD", "## "), ("r.xml", "<?xml"), ("r.html", "<!doctype"), ("r.bmf.json", '{\n  "knn/')],
)
def test_the_extension_chooses_the_format(bench, mixed_run, name, start):
    bench("report", "-o", name)
    assert (bench.folder / name).read_text().startswith(start)


def test_a_report_never_replaces_its_database(bench, mixed_run):
    assert "is the database" in bench("report", "-o", "bench.db", "--format", "csv", code=2).err
    assert ".html" in bench("report", "-o", "r.pdf", code=2).err
    assert run_ids(bench)
