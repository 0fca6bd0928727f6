"""`sumsq grade`: score a batch of notebooks, on the screen, in a spreadsheet and as pages."""

import csv
import os
import re
import tempfile
import textwrap
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from sumsq.cli.batch import collect
from sumsq.cli.feedback import save_page
from sumsq.cli.submission import Score, score
from sumsq.display import and_more
from sumsq.practice.exercise import CLUES, Graded
from sumsq.practice.registry import find, graded_of
from sumsq.practice.verdict import say
from sumsq.tables.cells import defuse

_COMMONEST = 8


def grade(patterns: Sequence[str], sheet: Path | None, pages: Path | None, limit: float) -> bool:
    """Grade each notebook, and save the `sheet` and the `pages`. Say whether all could be read."""
    files, others = collect(patterns)
    if others:
        say(f"Left out {len(others)} that did not end in .ipynb: {_printable(and_more(others))}")
    if not files:
        raise ValueError("There is no notebook in there. Their names must end in .ipynb.")
    if sheet:
        _check_writable(sheet)
    if pages:
        pages.mkdir(parents=True, exist_ok=True)
    rows: list[tuple[str, Score]] = []
    taken: set[str] = set()
    # A page is named by what follows the folders that all share, which is where the learner is.
    paths = [re.split(r"[/\\]", _printable(file.name)) for file in files]
    shared = len(os.path.commonprefix([path[:-1] for path in paths]))  # noqa: RUF071
    try:
        for number, file in enumerate(files, 1):
            name = _printable(file.name)
            say(f"[{number}/{len(files)}] {name}: ", end="")
            rows.append((name, result := score(file, limit)))
            say("\n    ".join(map(_printable, _report(result))))
            if pages:
                save_page("/".join(paths[number - 1][shared:]), result, pages, taken)
    finally:
        if sheet and rows:
            _keep(rows, sheet, is_whole=len(rows) == len(files))
    if pages:
        say(f"Saved a page for each notebook in {_printable(str(pages))}.")
    _show_commonest([result for _, result in rows])
    return all(result.chapter is not None for _, result in rows)


def _report(score: Score) -> list[str]:
    lines = [
        "not graded" if score.chapter is None else f"{score.passed} of {len(score.results)} passed"
    ]
    for state in "failed", "error", "unattempted":
        if ids := [name for name, result in score.results.items() if result.status == state]:
            lines.append(f"{state}: {', '.join(ids)}")
    return lines + score.notes


def _show_commonest(scores: list[Score]) -> None:
    counts = Counter(
        (exercise_id, name)
        for one in scores
        for exercise_id, result in one.results.items()
        for name in (result.mistake or "").split("+")
        if name and name not in CLUES and result.status != "unattempted"
    )
    if counts:
        say("\nThe commonest mistakes:")
    for (exercise_id, name), count in counts.most_common(_COMMONEST):
        say(f"{count:4} in {exercise_id}: {_printable(name)}")
        exercise = find(exercise_id)[1]
        assert isinstance(exercise, Graded)
        for line in textwrap.wrap(exercise.explanation(name), 72):
            say(f"        {line}")


def _check_writable(sheet: Path) -> None:
    """Refuse now, and not after the whole batch has run, or over a learner's notebook."""
    if sheet.suffix.lower() != ".csv":
        raise ValueError(f"--csv needs a name that ends in .csv, such as scores.csv, not {sheet}.")
    try:
        tempfile.TemporaryFile(dir=sheet.parent).close()
        if sheet.exists():
            sheet.open("a").close()
    except OSError as error:
        raise OSError(f"Cannot write {sheet}: {error.strerror}. Choose another file.") from error


def _keep(rows: list[tuple[str, Score]], sheet: Path, is_whole: bool) -> None:
    """Save the rows. Only a whole batch, with some score in it, replaces an earlier sheet."""
    if sheet.exists() and all(result.chapter is None for _, result in rows):
        say(f"Nothing was graded, so {_printable(str(sheet))} stays as it was.")
        return
    if sheet.exists() and not is_whole:
        sheet = sheet.with_suffix(".partial.csv")
    draft = sheet.with_name(f"{sheet.name}.{os.getpid()}.tmp")
    try:
        _write(rows, draft)
        draft.replace(sheet)
    finally:
        draft.unlink(missing_ok=True)
    what = "Saved the scores" if is_whole else "\nSaved the scores so far"
    say(f"{what} in {_printable(str(sheet))}.")


def _write(rows: list[tuple[str, Score]], path: Path) -> None:
    chapters = sorted({result.chapter for _, result in rows if result.chapter is not None})
    ids = [exercise.id for chapter in chapters for exercise in graded_of(chapter)]
    # Without the byte-order mark, Excel garbles accents.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(["notebook", "chapter", "passed", "out of", *ids, "notes"])
        for name, one in rows:
            totals = (
                [""] * 3 if one.chapter is None else [one.chapter, one.passed, len(one.results)]
            )
            states = [one.results[id].status if id in one.results else "" for id in ids]
            row = [name, *totals, *states, " ".join(one.notes)]
            writer.writerow([defuse(_printable(c)) if isinstance(c, str) else c for c in row])


def _printable(text: str) -> str:
    """Spell out control characters: learners choose their files' names."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
