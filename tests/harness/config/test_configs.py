"""Workload configs and suites."""

import json

import jsonschema
import numpy as np
import pytest


@pytest.fixture
def config(tmp_path):
    def write(content, name="config.json"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
        return "--config", name

    return write


def test_a_config_goes_over_the_shipped_one_and_under_the_command_line(bench, config):
    mine = config(
        {
            "workload": "knn",
            "precision": "f32",
            "set": {"k": 3, "dim": 4},
            "presets": {"tiny": {"set": {"query_size": 10}, "impl": ["serial"]}},
        }
    )
    [result] = bench.once(*mine, "--preset", "tiny", "--set", "dim=6").json["results"]
    assert (result["impl"], result["precision"]) == ("serial", "f32")
    wanted = {"k": 3, "dim": 6, "query_size": 10, "train_size": 1024}
    assert wanted.items() <= result["params"].items()


def test_a_suite_lists_cases(bench, config):
    knn = {"workload": "knn", "impl": ["serial", "openmp"], "set": {"k": 3}}
    suite = config(
        {
            "cases": [
                knn | {"sweep": {"dim": [4, 8]}, "tolerance": {"openmp": 100}},
                {"workload": "ragged", "impl": "serial", "sweep": {"slice": [":,0", ":,::2"]}},
            ]
        }
    )
    results = bench.once(*suite).json["results"]
    assert [(r["impl"], r["params"]["dim"], r["tolerance"]) for r in results[:4]] == [
        ("serial", 4, 1),
        ("openmp", 4, 100),
        ("serial", 8, 1),
        ("openmp", 8, 100),
    ]
    assert [r["params"]["slice"] for r in results[4:]] == [":,0", ":,::2"]

    overridden = bench.once("knn", *suite, "--impl", "openmp", "--set", "dim=5", "--tolerance", 2)
    [result] = overridden.json["results"]
    assert (result["impl"], result["params"]["dim"], result["tolerance"]) == ("openmp", 5, 2)


def test_a_named_workload_must_be_in_the_suite(bench, config):
    suite = config({"cases": [{"workload": "knn"}]})
    assert "no case of ragged" in bench.once("knn", "ragged", *suite, code=2).err


def test_a_bom_comments_and_paths_from_the_configs_folder(bench, config, tmp_path):
    text = '\ufeff{ // mine\r\n"workload": "cosine", /* here */ "input": {"vectors": "v.npy"}}'
    words = config(text, "sub/config.json")
    np.save(tmp_path / "sub/v.npy", np.ones((5, 3)))
    assert bench.once(*words, "--impl", "serial").results["serial"]["params"]["count"] == 5


def test_what_a_preset_lists_may_be_unavailable_but_not_what_a_suite_asks_for(bench, config):
    case = {"workload": "knn", "impl": ["serial", "cuda"], "device": 99}
    bench.once(*config(case), code=0)
    bench.once(*config({"cases": [case]}), code=3)


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("", "it is empty"),
        ('{"workload": "knn",\n "set": {"k": 5,}}', "line 2"),
        ("[]", "expected an object"),
        ("[" * 100_000, "nested more than"),
        ('{"workload": "knn", "set": {"k": 1, "k": 2}}', '"k" appears twice'),
        ({"worklaod": "knn"}, "did you mean 'workload'"),
        ({"workload": "kn"}, "did you mean 'knn'"),
        ({"workload": "knn", "preests": {}}, "did you mean 'presets'"),
        ({"workload": "knn", "presets": {"X": {"set": {"kk": 1}}}}, "presets.X: unknown knn param"),
        ({"workload": "knn", "set": {"k": 2.7}}, "k must be a whole number"),
        ({"workload": "knn", "set": {"dim": -1}}, "dim must be at least"),
        ({"workload": "knn", "set": {"k": None}}, "set.k: expected a number or text"),
        ({"cases": []}, "cases: the list is empty"),
        ({"cases": [{"preset": "S"}]}, 'cases[0]: the key "workload" is missing'),
        ({"cases": [{"workload": "knn", "impl": ["seriel"]}]}, "cases[0]: unknown knn impl"),
        ({"cases": [{"workload": "knn", "sweep": {"k": []}}]}, "cases[0].sweep.k"),
        ({"cases": [{"workload": "knn", "set": {"k": 5000}}]}, "cases[0]: k"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_config_is_refused_with_its_place(bench, config, content, said):
    error = bench.once(*config(content), code=2).err
    assert "config.json: " in error and said in error


def test_the_schema_agrees_with_the_shipped_configs_and_the_program(bench, config, root):
    schema = json.loads((root / "configs/schema.json").read_text())
    for path in (root / "configs").glob("*/*.json"):
        lines = [
            line for line in path.read_text().splitlines() if not line.lstrip().startswith("//")
        ]
        jsonschema.validate(json.loads("\n".join(lines)), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"cases": [{"workload": "knn", "imp": "serial"}]}, schema)

    error = bench.once(*config({"cases": [{"workload": "knn", "?": 1}]}), code=2).err
    known = set(error.partition("Known: ")[2].strip().split(", "))
    assert known == {
        *schema["$defs"]["options"]["properties"],
        *schema["$defs"]["case"]["properties"],
    }
