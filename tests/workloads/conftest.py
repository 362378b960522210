import numpy as np
import pytest


class Files:
    """Runs a workload on arrays of the test's own, through files, as a user would."""

    def __init__(self, bench):
        self.bench = bench

    def words(self, workload, arrays, params):
        words = [workload]
        for name, array in arrays.items():
            np.save(self.bench.folder / f"{name}.npy", array)
            words += ["--input", f"{name}={name}.npy"]
        for name, value in params.items():
            words += ["--precision", value] if name == "precision" else ["--set", f"{name}={value}"]
        return words

    def load(self, folder):
        return {path.stem: np.load(path) for path in (self.bench.folder / folder).glob("*.npy")}

    def outputs(self, workload, arrays, **params):
        """By implementation, for every built-in that can run here. All must be right."""
        done = self.bench.once(*self.words(workload, arrays, params), "--save-outputs", "out")
        ran = [name for name, result in done.results.items() if result["status"] != "unavailable"]
        assert {"serial", "openmp"} <= set(ran)
        assert [done.results[name]["status"] for name in ran] == ["ok"] * len(ran)
        return {name: self.load(f"out/{name}") for name in ran}

    def inputs(self, workload, arrays=None, **params):
        """What an implementation is handed."""
        words = self.words(workload, arrays or {}, params)
        self.bench.once(*words, "--impl", "serial", "--save-inputs", "in")
        return self.load("in")

    def refusal(self, workload, arrays, **params):
        return self.bench.once(*self.words(workload, arrays, params), code=2).err


@pytest.fixture
def files(bench):
    return Files(bench)
