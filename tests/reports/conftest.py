import pytest
from scripted_database import ScriptedDatabase, not_ok, ok


@pytest.fixture
def database(tmp_path):
    """The one that `bench` finds by default."""
    scripted = ScriptedDatabase(tmp_path / "bench.db")
    yield scripted
    scripted.connection.close()


@pytest.fixture
def mixed_run(database):
    """One case with every kind of outcome."""
    database.add_ceilings()
    return database.add_run(
        ok("serial", 0.1),
        ok("openmp", 0.01, tolerance=100, checked_fraction=0.25),
        not_ok("cuda-naive", "wrong", "out[3] is 0, expected 1"),
        ok("cuda-fused", 0.0002, upload_s=0.001, download_s=0.002),
        not_ok("mine", "crashed", "SIGSEGV"),
        not_ok("torch", "unavailable", "not installed"),
        label="nightly",
    )
