"""A learner answers on the page itself: the verdicts are the grader's, and nothing hangs."""

import pytest
from playwright.sync_api import expect

from sumsq.practice.registry import find, notebook_of
from tests.site.learner import FIRST, LINE, PATIENCE, RIDGE, Task
from tools import notebooks
from tools.sheets import sheets

LOOP = "while True:\n    pass"


def requested(page):
    return page.evaluate("performance.getEntriesByType('resource').map(entry => entry.name)")


def worked_answer(sheet, exercise_id):
    cells = notebooks.read(notebook_of(sheet.number, "solutions")).cells
    tagged = [cell for cell in cells if exercise_id in cell.metadata.get("tags", [])]
    return "\n\n".join(cell.source for cell in tagged if cell.cell_type == "code")


def test_an_answer_is_diagnosed_and_then_passes(visit, address):
    page = visit(address + FIRST)
    ridge = Task(page, "ridge")
    expect(ridge.state).to_have_text("Not begun")
    assert [url for url in requested(page) if "worker" in url or "solutions/" in url] == []
    expect(ridge.check(RIDGE.format(1))).to_contain_text("intercept")
    expect(ridge.state).to_have_text("Not yet")
    expect(ridge.check(RIDGE.format(0) + "\nprint('six')\n6 * 7")).to_contain_text("six\n42")
    expect(ridge.state).to_have_text("Passed")
    expect(ridge.output).to_contain_text("Compare with the solution.")
    expect(Task(page, "r-squared").check()).to_contain_text("press Hint")


def test_a_prediction_is_set_beside_the_result(visit, address):
    [sheet] = [sheet for sheet in sheets() if sheet.number == 1]
    guess = next(task for task in sheet.tasks if task.name and not task.is_graded)
    experiment = find(guess.id)[1].experiment
    page = visit(f"{address}exercises/{sheet.slug}.html")
    expect(Task(page, guess.id).check(f"{guess.name} = 'my guess'")).to_contain_text("Noted")
    Task(page, "ridge").write(RIDGE.format(0))  # the experiment calls it
    page.reload()
    output = Task(page, experiment).check(worked_answer(sheet, experiment))
    expect(output).to_contain_text("You predicted: my guess")


@pytest.mark.parametrize("sheet", sheets(), ids=lambda sheet: sheet.slug)
def test_every_worked_solution_passes(visit, address, sheet):
    """The browser has a 32-bit NumPy of its own."""
    page = visit(f"{address}exercises/{sheet.slug}.html")
    for exercise in (task for task in sheet.tasks if task.hints):
        expect(page.get_by_role("region", name=exercise.title, exact=True)).to_have_id(exercise.id)
        task = Task(page, exercise.id)
        task.button("Solution").click()
        expect(task.region.locator(".solution p").first).to_be_visible()
        if exercise.is_graded:
            output = task.check(worked_answer(sheet, exercise.id))
            assert task.state.text_content() == "Passed", output.text_content()
    expect(page.locator(".solution .math:not(:has(mjx-container)), mjx-merror")).to_have_count(0)


def test_hints_come_one_at_a_time_and_a_solution_comes_alone(visit, address):
    page = visit(address + FIRST)
    ridge = Task(page, "ridge")
    ridge.button("Hint").click()
    expect(ridge.region).to_contain_text("Hint 1 of")
    expect(ridge.region).not_to_contain_text("Hint 2 of")
    ridge.button("Solution").click()
    expect(ridge.region).to_contain_text("the intercept goes free")
    assert [url.rpartition("/")[2] for url in requested(page) if "solutions/" in url] == [
        "ridge.html"
    ]
    assert "baseline_error" not in page.content()


def test_an_earlier_answer_serves_a_later_one_after_a_reload(visit, address):
    page = visit(address + FIRST)
    Task(page, "line-by-hand").write("import math\nhalf = math.sqrt(0.25)")
    Task(page, "r-squared").write("def double(x):\n    return x / half")
    page.reload()
    expect(Task(page, "ridge").check("print('got', double(21))")).to_contain_text("got 42.0")


@pytest.mark.parametrize("fault", [LOOP, "1 / 0", "def (", "raise SystemExit"])
def test_an_earlier_answer_that_loops_or_fails_blocks_no_other(visit, address, fault):
    page = visit(address + FIRST)
    Task(page, "line-by-hand").write(f"fit_ridge = None\n{fault}")
    ridge = Task(page, "ridge")
    expect(ridge.check(RIDGE.format(0) + "\nfit_ridge")).to_contain_text("Passed")


@pytest.mark.parametrize("body", ["pass", "print('x' * 100)"])
def test_stop_ends_a_loop_and_output_is_capped(visit, address, body):
    line = Task(visit(address + FIRST), "line-by-hand")
    line.write(f"print('begun')\nwhile True:\n    try: {body}\n    except: pass")
    line.button("Check").click()
    expect(line.output).to_contain_text("begun" if body == "pass" else "Only", timeout=PATIENCE)
    line.button("Stop").click()
    expect(line.output).to_contain_text("Stopped")
    assert len(line.output.text_content()) < 11_000
    line.holds("while True")
    expect(line.check(LINE)).to_contain_text("Passed")


def test_a_crash_says_so(visit, address):
    line = Task(visit(address + FIRST, errors_expected=True), "line-by-hand")
    expect(line.check("import os; os._exit(1)")).to_contain_text("Python crashed")
    expect(line.check(LINE)).to_contain_text("Passed")


def test_a_worker_that_dies_without_a_word_is_noticed(visit, address):
    page = visit(address + FIRST)
    line = Task(page, "line-by-hand")
    line.check(LINE)
    page.workers[0].evaluate("() => { self.onmessage = () => self.close() }")
    expect(line.check()).to_contain_text("Python crashed")
    line.button("Try again").click()
    expect(line.output).to_contain_text("Passed", timeout=PATIENCE)


@pytest.mark.parametrize("part", ["worker-*.js", "pyodide.mjs", "*.wasm", "*stdlib.zip", "numpy-*"])
def test_a_failed_download_says_so_and_can_be_tried_again(visit, address, part):
    page = visit(address + FIRST, errors_expected=True)
    page.context.route(f"**/{part}", lambda route: route.abort())
    line = Task(page, "line-by-hand")
    expect(line.check(LINE)).to_contain_text("could not be downloaded")
    page.context.unroute_all()
    line.button("Try again").click()
    expect(line.state).to_have_text("Passed", timeout=PATIENCE)


def test_what_the_learner_writes_stays_text(visit, address):
    page = visit(address + FIRST)
    markup = "<img src=x id=injected>"
    line = Task(page, "line-by-hand")
    for code in f"print({markup!r})", f"raise ValueError({markup!r})", f"line = {markup!r}":
        expect(line.check(code)).to_contain_text(markup)
        expect(page.locator("#injected")).to_have_count(0)


def test_the_keyboard_alone_is_enough(visit, address):
    page = visit(address + FIRST)
    line = Task(page, "line-by-hand")
    line.editor.focus()
    page.keyboard.press("Tab")  # someone who is only passing through
    expect(line.button("Check")).to_be_focused()
    for key in "Shift+Tab", "ControlOrMeta+a":
        page.keyboard.press(key)
    page.keyboard.type(LINE)
    for key in "Tab", "Shift+Tab", "Escape", "Tab":
        expect(line.editor).to_be_focused()
        page.keyboard.press(key)
    page.keyboard.press("Enter")
    expect(line.state).to_have_text("Passed", timeout=PATIENCE)


def test_touch_alone_is_enough(visit, address):
    page = visit(address + FIRST, 360, has_touch=True, is_mobile=True)
    line = Task(page, "line-by-hand")
    line.editor.fill(LINE)
    line.button("Check").tap()
    expect(line.state).to_have_text("Passed", timeout=PATIENCE)
    assert "Shift+Enter" not in page.locator("article").inner_text()


def test_without_scripts_the_page_reads_and_a_link_shows_one_solution(visit, address):
    page = visit(address + FIRST, java_script_enabled=False)
    expect(page.locator("#ridge")).to_contain_text("def fit_ridge")
    expect(page.locator("article button:visible")).to_have_count(0)
    page.locator("#ridge").get_by_role("link", name="The solution").click()
    expect(page.locator("#ridge")).to_be_visible()
    expect(page.locator("#r-squared")).to_be_hidden()
