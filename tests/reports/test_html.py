"""Drives the page in the system's Chromium."""

import shutil

import pytest
from playwright.sync_api import sync_playwright
from scripted_database import AWKWARD, not_ok, ok, verdict

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def show(browser, bench):
    """Opens `bench report`, and fails the test if the page complains or fetches anything."""
    page = browser.new_page()
    file = bench.folder / "report.html"
    complaints, requests = [], []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(error.message))
    page.on("request", lambda request: requests.append(request.url))

    def show(*words):
        bench("report", "-o", file, *words)
        page.goto(file.as_uri())
        page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
        return page

    yield show
    page.close()
    assert complaints == []
    assert set(requests) == {file.as_uri()}


def column(page, section, number):
    return page.locator(f"{section} tbody tr:visible td:nth-child({number})").all_text_contents()


def test_the_first_screen_has_the_failures_and_the_fastest(show, mixed_run):
    page = show("--baseline", "openmp")
    state = page.inner_text("#state")
    assert "2 of 5 results failed" in state and "out[3] is 0, expected 1" in state
    assert "cuda-fused is fastest, by 50.0× over the next" in page.inner_text("#speed-ups")
    speed_ups = page.locator(".matrix .cell strong")
    assert speed_ups.all_inner_texts() == ["0.100×", "1.00×", "50.0×"]
    page.select_option("select", "serial")
    assert speed_ups.all_inner_texts() == ["1.00×", "10.0×", "500×"]
    assert "allowed error ×100" in page.inner_text(".matrix")

    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_tables_sort_and_filter(show, mixed_run):
    page = show()
    median = page.locator("#results th", has_text="median").get_by_role("button")
    median.press("Enter")
    assert column(page, "#results", 2)[0] == "cuda-fused"
    median.click()
    assert column(page, "#results", 4) == ["100 ms", "10.0 ms", "200 µs", "", "", ""]
    page.fill("#results input", "CUDA ok")
    assert column(page, "#results", 2) == ["cuda-fused"]


def test_marks_tell_their_values_to_mouse_and_keyboard(show, mixed_run):
    page = show()
    page.locator("#roofline .chart .marker").hover()
    assert "500 GFLOP/s at 100 operations per byte\n50% of the f64" in page.inner_text(".tooltip")
    page.locator("#cases .results").press("ArrowRight")
    assert "median 100 ms (95%: 99.0 ms to 101 ms)" in page.inner_text(".tooltip")


def test_a_sweep_shows_where_the_gpu_overtakes_and_history_its_steps(show, database):
    for slowdown in (1, 1, 1, 2, 2):
        results = []
        for size in (10, 100, 1000):
            results.append(ok("openmp", size * 1e-5, params={"n": size}))
            results.append(ok("cuda-fused", slowdown * 1e-6, upload_s=3e-3, params={"n": size}))
        database.add_run(*results)
    page = show()
    assert "the GPU overtakes between n 100 and 1,000" in page.inner_text("#sweeps")
    assert page.locator("#history .step text").all_text_contents() == ["+100%"] * 3
    assert "bench doctor" in page.inner_text("#roofline")


def test_verdicts_and_empty_runs_are_shown(show, database):
    database.add_run(finished=0)
    assert "Nothing ran" in show().inner_text("#state")
    database.add_run(verdict("serial", "slower", 1.1), verdict("openmp", "added"))
    page = show()
    assert "1 of 2 comparisons failed the gate" in page.inner_text("#state")
    assert column(page, "#gate", 3) == ["slower", "added"]


def test_text_stays_text(show, database):
    fields = {"params": {AWKWARD: AWKWARD}, "command": AWKWARD, "warnings": [AWKWARD]}
    database.add_run(
        ok(AWKWARD, 1, **fields), not_ok("mine", "wrong", AWKWARD, **fields), label=AWKWARD
    )
    page = show()
    assert page.text_content("h1") == f"{AWKWARD} (run 1)"
    assert page.text_content("#state .message") == AWKWARD
    assert page.locator("img").count() == 0


def test_presets_have_a_geometric_mean(show, bench):
    bench.once("elementwise", "--impl", "serial", "--preset", "S,M", "--set", "rows=1")
    page = show()
    assert column(page, "#means", 2) == ["S, M"]
    assert column(page, "#means", 5) == ["1.00×"]


def test_a_search_shows_time_against_each_knob_and_its_failures(show, database):
    def variant(tile, order, placing="tried"):
        return dict(knobs={"TILE": tile, "ORDER": order, "FIXED": 1}, placing=placing)

    database.add_run(
        ok("mine", 4e-3, **variant(128, "row")),
        not_ok("mine", "wrong", AWKWARD, **variant(64, "col")),
        ok("mine", 1.01e-3, **variant(8, "col", "best")),
        ok("mine", 1e-3, **variant(8, "row", "tied")),
    )
    page = show()
    assert "Best: TILE=8 ORDER=col FIXED=1, at 1.01 ms, tied with 1" in page.inner_text("#tuning")
    assert page.locator("#tuning figure h3").all_inner_texts() == ["TILE", "ORDER"]
    tiles = page.locator("#tuning figure").first
    assert tiles.locator(".tick.middle").all_text_contents() == ["8", "64", "128"]
    assert (tiles.locator(".dot").count(), tiles.locator(".marker").count()) == (2, 1)
    assert column(page, "#tuning", 4) == ["wrong"]
    assert "The result is right" in page.inner_text("#state")
