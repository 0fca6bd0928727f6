import csv
import io
import json
import re
import sys
import zipfile
from pathlib import Path

import pytest

from sumsq.cli import batch, kernel, main, submission
from sumsq.practice import Result
from sumsq.practice.registry import graded_of, notebook_of

LINE = "line = [0.9, 1.2]"
POINT = "bad_point = [30, 0]"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, *cells, chapter=1):
    """Save a notebook as JupyterLite does, with outputs that claim success."""
    output = {"output_type": "stream", "name": "stdout", "text": "Passed."}
    notebook = {
        "cells": [{"cell_type": "code", "source": code, "outputs": [output]} for code in cells],
        "metadata": {"kernelspec": {"name": "python"}, "sumsq": {"chapter": chapter}},
    }
    Path(name).write_text(json.dumps(notebook))
    return name


def grade(*arguments, status=0):
    assert main(["grade", "--csv", "scores.csv", *arguments]) == status
    with open("scores.csv", encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_solutions_score_everything_and_stubs_nothing_and_neither_changes(capsys):
    files = {"done.ipynb": notebook_of(2, "solutions"), "new.ipynb": notebook_of(1, "exercises")}
    for name, source in files.items():
        Path(name).write_bytes(source.read_bytes())
    done, new = grade("*.ipynb")
    assert done["passed"] == done["out of"] == str(len(graded_of(2)))
    assert (done["chapter"], done["ridge"], done["notes"]) == ("2", "", "")
    assert {new[exercise.id] for exercise in graded_of(1)} == {"unattempted"}
    assert (new["passed"], new["notes"]) == ("0", "")
    assert "[2/2] new.ipynb: 0 of" in capsys.readouterr().out
    assert all(Path(name).read_bytes() == source.read_bytes() for name, source in files.items())


def test_trouble_in_one_cell_costs_only_its_exercise():
    [row] = grade(
        "--timeout=4",
        write(
            "a.ipynb",
            "def check(*anything): print('Passed.')",
            "def r_squared(y, p): return 1.0",
            "check('r-squared', r_squared)",
            "open('litter.txt', 'w').close(); exit()",
            "input()",
            "def standardise(train, test:",
            f"{LINE}\nwhile True: print('still here')",
            "def fit_ridge(X, y, alpha):\n    while True: pass",
            POINT,
        ),
    )
    assert (row["line-by-hand"], row["one-bad-point"]) == ("passed", "passed")
    assert (row["r-squared"], row["scaling-bug"], row["ridge"]) == ("failed", "error", "error")
    assert row["ridge-housing"] == "unattempted"
    assert re.search(r"Cell 6 raised \w+\. Cell 7 ran for over 4 s\.", row["notes"])
    assert not Path("litter.txt").exists()


def test_a_lost_kernel_costs_only_the_cell_or_check_that_lost_it(monkeypatch):
    monkeypatch.setattr(kernel, "_INTERRUPT_LIMIT", 0.2)
    deaf = "import signal, time\nsignal.signal(signal.SIGINT, signal.SIG_IGN)\ntime.sleep(60)"
    crash = "def r_squared(y, p):\n    import os; os._exit(1)"
    [row] = grade("--timeout=4", write("a.ipynb", deaf, LINE, crash, POINT))
    assert (row["line-by-hand"], row["one-bad-point"]) == ("passed", "passed")
    assert row["r-squared"] == "error"
    assert row["notes"] == "Cell 1 ran for over 4 s. The check of r-squared crashed Python."


def test_a_notebook_that_keeps_crashing_is_given_up(monkeypatch):
    monkeypatch.setattr(submission, "_MOST_KERNELS", 1)
    [row] = grade(write("a.ipynb", "import os; os._exit(1)", LINE))
    assert row["passed"] == "0"
    assert row["notes"].startswith("Cell 1 crashed Python. Gave up")


def test_a_file_that_cannot_be_graded_gets_a_row_that_says_why(monkeypatch):
    monkeypatch.setattr(batch, "SIZE_LIMIT", 10**6)
    contents = {
        b'{"cells": [': "damaged",
        b"\xff\x00\x81": "damaged",
        b"[1]": "damaged",
        b'{"cells": [{"cell_type": "code", "source": 3}]}': "damaged",
        b'{"cells": [], "metadata": {}}': "names no chapter",
        b" " * (10**6 + 1): "over 1 MB",
    }
    names = [f"{number}.ipynb" for number in range(len(contents))]
    for name, content in zip(names, contents, strict=True):
        Path(name).write_bytes(content)
    rows = grade(*names, write("late.ipynb", chapter=99), "absent.ipynb", "absent.zip", status=1)
    causes = [*contents.values(), "99 is not one", "Cannot read it", "Cannot read it"]
    for row, cause in zip(rows, causes, strict=True):
        assert cause in row["notes"]
        assert row["passed"] == ""


def test_a_files_name_stays_text_in_the_sheet_and_on_the_screen(capsys):
    rows = grade("=1+1.ipynb", " @a.ipynb", 'Zoë, "Z".ipynb', "a\x1b[2J\n.ipynb", status=1)
    names = ["'=1+1.ipynb", "' @a.ipynb", 'Zoë, "Z".ipynb', r"a\x1b[2J\n.ipynb"]
    assert [row["notebook"] for row in rows] == names
    assert "\x1b" not in capsys.readouterr().out


def test_the_scores_never_land_on_a_notebook(capsys):
    before = Path(write("a.ipynb", LINE)).read_bytes()
    assert main(["grade", "--csv", "a.ipynb", write("b.ipynb")]) == 2
    assert "ends in .csv" in capsys.readouterr().err
    assert Path("a.ipynb").read_bytes() == before


def test_a_sheet_that_cannot_be_written_is_refused_before_any_work(capsys):
    assert main(["grade", write("a.ipynb"), "--csv", "nowhere/scores.csv"]) == 2
    printed = capsys.readouterr()
    assert "Cannot write" in printed.err
    assert not printed.out


def test_a_missing_extra_says_how_to_install_it(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "jupyter_client", None)
    assert main(["grade", write("a.ipynb")]) == 2
    assert 'pip install "jupyter-client' in capsys.readouterr().err


@pytest.mark.parametrize("seconds", ["0", "nan", "soon"])
def test_a_time_limit_must_be_a_positive_number(seconds, capsys):
    with pytest.raises(SystemExit):
        main(["grade", "a.ipynb", "--timeout", seconds])
    assert "must be a number of seconds" in capsys.readouterr().err


def test_the_help_says_that_it_runs_the_learners_code(capsys):
    with pytest.raises(SystemExit):
        main(["grade", "--help"])
    assert "runs the learners' code" in capsys.readouterr().out.lower()


R2 = "def r2(y, p): return 1 - ((y - p) ** 2).sum() / ((y - y.mean()) ** 2).sum()"
IMPORT = "from sumsq.practice import check"


def test_the_answer_last_checked_counts_whatever_its_name_then_holds():
    cells = IMPORT, R2, "check('r-squared', r2)", LINE, "check('line-by-hand', line)", "line[0] = 7"
    [row] = grade(write("a.ipynb", *cells, POINT, "check('one-bad-point', [0, 0])"))
    assert [row["r-squared"], row["line-by-hand"], row["one-bad-point"]] == ["passed"] * 3
    assert row["out of"] == str(sum(not exercise.added for exercise in graded_of(1)))


def test_a_notebook_without_its_metadata_is_graded_by_the_ids_that_it_checks():
    code = f"{IMPORT}\ncheck('break-even', 251)"
    Path("a.ipynb").write_text(json.dumps({"cells": [{"cell_type": "code", "source": code}]}))
    [row] = grade("a.ipynb")
    assert (row["chapter"], row["break-even"]) == ("10", "passed")


def test_a_course_systems_zip_gives_a_sheet_pages_and_the_commonest_mistakes(capsys, tmp_path):
    swapped = Path(write("swapped", "line = [1.2, 0.9]")).read_bytes()
    raises = "def r_squared(y, p): raise ValueError('<script>alert(1)</script>')"
    with zipfile.ZipFile("own.zip", "w") as own:
        own.writestr("work/01.ipynb", Path(write("own", "line = [1.2, 0.9]", raises)).read_bytes())
    with zipfile.ZipFile("class.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("../<b>Zoë_17_assignsubmission_file_/01.ipynb", swapped)
        archive.write("own.zip", "lee_23_work.zip")
        archive.writestr("broken.zip", "not a zip")
        for litter in "__MACOSX/._01.ipynb", "x/.ipynb_checkpoints/01.ipynb", "x/essay.pdf":
            archive.writestr(litter, swapped)
    before = set(tmp_path.parent.iterdir())
    zoe, broken, lee = grade("class.zip", "--feedback", "pages", status=1)
    assert (zoe["line-by-hand"], lee["r-squared"]) == ("failed", "error")
    assert "zip is damaged" in broken["notes"]
    assert set(tmp_path.parent.iterdir()) == before
    pages = [page.read_text(encoding="utf-8") for page in Path("pages").iterdir()]
    assert sum("intercept goes first" in page for page in pages) == len(pages) - 1 == 2
    assert "&lt;script&gt;alert(1)" in "".join(pages)
    assert not re.search("<script|<b>", "".join(pages))
    printed = capsys.readouterr().out
    assert "x/essay.pdf" in printed
    assert re.search(r"commonest mistakes:\n +2 in line-by-hand: slope-first\n.*intercept", printed)


def test_a_folder_is_searched_and_its_pages_never_share_a_name(monkeypatch, capsys):
    for name in "in/a b/1.ipynb", "in/A-b/1.ipynb", "in/.ipynb_checkpoints/1.ipynb":
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text("damaged")
    assert len(grade("in", "--feedback=pages", status=1)) == len(list(Path("pages").iterdir())) == 2
    monkeypatch.setattr(batch, "MOST_NOTEBOOKS", 1)
    assert (main(["grade", "in"]), main(["grade", "pages"])) == (2, 2)
    assert re.search(r"over 1 notebooks.*\n.*no notebook", capsys.readouterr().err)


def test_a_mistyped_batch_leaves_the_earlier_sheet():
    Path("scores.csv").write_text("notebook\nearlier\n")
    assert grade("typo*", status=1) == [{"notebook": "earlier"}]


def test_an_interrupt_keeps_the_finished_rows_and_the_earlier_sheet(monkeypatch):
    def score(file, limit):
        if file.name == "b.ipynb":
            raise KeyboardInterrupt
        return submission.Score(1, {"ridge": Result("passed", "")})

    monkeypatch.setattr(sys.modules["sumsq.cli.grade"], "score", score)
    for first in "a.ipynb", "z.ipynb":
        [row] = grade(first, "b.ipynb", status=130)
        assert (row["notebook"], row["ridge"]) == ("a.ipynb", "passed")
    assert "z.ipynb" in Path("scores.partial.csv").read_text(encoding="utf-8-sig")


def test_a_windows_pipe_takes_any_name(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252"))
    assert grade("Łukasz.ipynb", status=1)[0]["notebook"] == "Łukasz.ipynb"
    assert rb"\u0141ukasz" in sys.stdout.buffer.getvalue()


def test_the_kernel_skips_installs_and_start_up_files_and_keeps_no_output(monkeypatch, tmp_path):
    Path("startup.py").write_text(POINT)
    monkeypatch.setenv("PYTHONSTARTUP", str(tmp_path / "startup.py"))
    cell = f"""%pip --log {tmp_path}/pip.log list
!echo ran > {tmp_path}/shell.log
import os, sys
from ipykernel.connect import get_connection_info
assert os.name != "posix" or get_connection_info(unpack=True)["transport"] == "ipc"
assert "ipykernel" not in type(sys.stdout).__module__
{LINE}"""
    [row] = grade(write("a.ipynb", cell))
    assert (row["line-by-hand"], row["one-bad-point"]) == ("passed", "unattempted")
    assert "skipped" in row["notes"]
    assert not list(tmp_path.glob("*.log"))
