import os
import random
import re
import resource
import sqlite3
import stat
import subprocess
import time
import uuid
from pathlib import Path

import pytest
from scripted_database import ScriptedDatabase, ok, query

KILLS = int(os.environ.get("BENCH_TEST_KILLS", "8"))
TINY = ["elementwise", "--impl", "serial", "--set", "cols=8", "--repeat", 3, "--budget", 0]
# Root ignores permissions unless it gives up the right to.
AS_A_USER = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []


def sweep(count):
    return ["--sweep", "rows=" + ",".join(str(rows + 1) for rows in range(count))]


def launch(bench, launcher, *words, **options):
    command = [*launcher, bench.path, *map(str, words)]
    return subprocess.run(
        command, cwd=bench.folder, env=bench.env, capture_output=True, text=True, **options
    )


def processes_with(variable):
    found = []
    for file in Path("/proc").glob("[0-9]*/environ"):
        try:
            if variable.encode() in file.read_bytes():
                found.append(file.parent.name)
        except OSError:  # It has ended, or is someone else's.
            pass
    return found


@pytest.fixture
def stored(bench):
    database = ScriptedDatabase(bench.folder / "bench.db")
    database.add_run(ok("serial", 1))
    return database


def test_what_a_run_printed_is_what_was_stored(bench):
    printed = bench("run", *TINY, *sweep(2), "--label", "a'b", "--json", "--report", "r.json")
    assert bench("report", "--json").json == printed.json
    assert (bench.folder / "r.json").read_text() == printed.out


def test_eight_runs_at_once_all_land(bench):
    runs = [bench.start("run", *TINY, *sweep(5), stdout=subprocess.DEVNULL) for _ in range(8)]
    assert [run.wait() for run in runs] == [0] * 8
    counts = "SELECT finished, count(*) FROM runs JOIN results ON run_id = runs.id GROUP BY run_id"
    assert query(bench.folder / "bench.db", counts) == [(1, 5)] * 8


def test_a_killed_driver_keeps_what_finished_and_leaves_nothing_behind(bench):
    marker = uuid.uuid4().hex
    bench.env = bench.env | {"BENCH_TEST_MARKER": marker}
    shared_memory = set(Path("/dev/shm").glob("*bench*"))
    start = time.monotonic()
    bench("run", *TINY, *sweep(20))
    span = time.monotonic() - start
    moments = random.Random(1)
    for attempt in range(KILLS):
        driver = bench.start("run", *TINY, *sweep(200), "--label", attempt, stdout=subprocess.PIPE)
        time.sleep(moments.uniform(0, span))
        driver.kill()
        printed = len(re.findall(r"serial +ok", driver.communicate(timeout=60)[0]))
        # bench reads first, so that it is the one to meet a half-written transaction.
        bench("history")
        mine = f"SELECT count(*) FROM timings WHERE label = '{attempt}'"
        assert query(bench.folder / "bench.db", mine)[0][0] >= printed

    assert query(bench.folder / "bench.db", "PRAGMA integrity_check") == [("ok",)]
    parts = """SELECT DISTINCT (SELECT count(*) FROM samples WHERE result_id = id),
                               (SELECT count(*) FROM inputs WHERE result_id = id) FROM results"""
    assert query(bench.folder / "bench.db", parts) == [(3, 3)]
    deadline = time.monotonic() + 30
    while processes_with(marker) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert processes_with(marker) == []
    assert set(Path("/dev/shm").glob("*bench*")) <= shared_memory


def assert_refused(bench, reason, launcher=()):
    before = {file: file.read_bytes() for file in bench.folder.iterdir()}
    done = launch(bench, launcher, "run", *TINY)
    assert (done.returncode, done.stdout) == (2, "")
    assert "bench.db" in done.stderr and reason in done.stderr
    assert {file: file.read_bytes() for file in bench.folder.iterdir()} == before


@pytest.mark.parametrize("text", ["\n", "name,seconds\n" * 100])
def test_a_file_that_is_no_database_is_left_alone(bench, text):
    (bench.folder / "bench.db").write_text(text)
    assert_refused(bench, "not a bench database")


def test_another_programs_database_is_left_alone(bench):
    sqlite3.connect(bench.folder / "bench.db").executescript("CREATE TABLE runs (id)")
    assert_refused(bench, "not a bench database")


def test_a_newer_schema_is_left_alone(bench, stored):
    stored.connection.execute("PRAGMA user_version = 2")
    assert_refused(bench, "use a newer bench")
    assert "version 2" in bench("report", code=2).err


@pytest.mark.parametrize("name", ["bench.db", "."])
def test_a_read_only_database_can_be_read_but_not_written(bench, stored, name):
    (bench.folder / name).chmod(0o555)
    assert_refused(bench, "read-only", AS_A_USER)
    assert launch(bench, AS_A_USER, "report").returncode == 0


def test_a_full_disk_is_refused_before_measuring(bench, stored):
    private_mounts = ["unshare", "--map-root-user", "--mount"]
    (bench.folder / "disk").mkdir()
    mount = "mount -t tmpfs -o size=256k none disk"
    if subprocess.run([*private_mounts, *mount.split()], cwd=bench.folder).returncode != 0:
        pytest.skip("this user cannot mount a small file system")
    script = f"""{mount}; cp bench.db disk; cat /dev/zero >disk/filler 2>/dev/null
                 "$@"; code=$?; cmp bench.db disk/bench.db && ls -A disk; exit $code"""
    on_full_disk = [*private_mounts, "sh", "-c", script, "sh"]
    for words, reason in [
        (["--db", "disk/bench.db"], "the disk is full"),
        (["--report", "disk/r.html"], "No space left"),
    ]:
        done = launch(bench, on_full_disk, "run", *TINY, *words)
        assert (done.returncode, done.stdout.split()) == (2, ["bench.db", "filler"])
        assert reason in done.stderr


@pytest.mark.parametrize(("name", "reason"), [("r.pdf", ".html"), ("absent/r.md", "No such file")])
def test_a_report_that_cannot_be_written_is_refused_before_measuring(bench, name, reason):
    done = bench("run", *TINY, "--report", name, code=2)
    assert done.out == "" and reason in done.err


def test_a_report_that_fails_halfway_leaves_the_old_one(bench, stored):
    (bench.folder / "r.html").write_text("old")
    done = launch(
        *(bench, [], "report", "-o", "r.html"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
        restore_signals=False,  # Python ignores SIGXFSZ, so the write fails as on a full disk.
    )
    assert done.returncode == 2 and "cannot write r.html" in done.stderr
    assert (bench.folder / "r.html").read_text() == "old"
    assert sorted(os.listdir(bench.folder)) == ["bench.db", "r.html"]


def test_a_replaced_report_keeps_its_link_and_permissions(bench, stored):
    target = bench.folder / "private.md"
    target.touch(0o600)
    (bench.folder / "link.md").symlink_to(target)
    bench("report", "-o", "link.md")
    assert target.read_text().startswith("## ") and stat.S_IMODE(target.stat().st_mode) == 0o600
    assert bench("report", "-o", "/dev/stdout", "--format", "md").out == target.read_text()
