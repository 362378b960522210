"""Walks the registry, so a new workload or implementation is tested without a new test."""


def test_every_built_in_passes_its_workloads_awkward_cases(bench):
    results = bench("check", "--random", 10, "--json", timeout=900).json["results"]
    ran = [result for result in results if result["status"] != "unavailable"]
    assert {result["workload"] for result in ran} == {result["workload"] for result in results}
    assert {"serial", "openmp"} <= {result["impl"] for result in ran}
    for result in ran:
        assert (result["status"], result["warnings"]) == ("ok", []), result
        assert result["passed"] == result["cases"] > 20, result
