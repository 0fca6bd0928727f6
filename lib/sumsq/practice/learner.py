"""What a learner calls from an exercise notebook."""

import json
import sys
from collections import Counter
from collections.abc import Mapping
from typing import Any

from sumsq.display import TextTable
from sumsq.practice.exercise import Exercise, Graded, Prediction
from sumsq.practice.registry import entries_of, find, graded_of, notebook_of
from sumsq.practice.verdict import Result, panel, paragraph, show

_hints_asked: Counter[str] = Counter()
_last_checked: dict[str, Result] = {}
_guesses: dict[str, Any] = {}


def check(exercise_id: str, answer: Any) -> Result:
    """Judge an answer, show the verdict and return it.

    >>> result = check("line-by-hand", ...)
    Unattempted. Fill in `line`, run it, and check again.
    <BLANKLINE>
    For a nudge, run `hint("line-by-hand")`, or on the website press Hint.
    >>> result.status
    'unattempted'
    """
    chapter, exercise = find(exercise_id)
    if isinstance(exercise, Prediction):
        _guesses[exercise_id] = answer
        result = _noted(exercise)
    elif isinstance(exercise, Graded):
        result = _last_checked[exercise_id] = exercise.grade(answer)
        predictions = [entry for entry in entries_of(chapter) if isinstance(entry, Prediction)]
        for note in [_noted(entry) for entry in predictions if entry.experiment == exercise_id]:
            if (result.status, note.status) == ("passed", "noted"):
                result.advice = f"{note.finding}\n{note.advice}\n{result.advice}"
    else:
        raise ValueError(f'This question has no grade. Compare with solution("{exercise_id}").')
    result.show()
    return result


def hint(exercise_id: str) -> None:
    """Show one more of an exercise's hints at each call, after those already seen.

    >>> hint("ridge")  # doctest: +ELLIPSIS
    Hint 1 of 3. ...
    """
    hints = _question(exercise_id)[1].hints
    _hints_asked[exercise_id] += 1
    seen = hints[: _hints_asked[exercise_id]]
    lines = [f"Hint {i} of {len(hints)}. {text}" for i, text in enumerate(seen, 1)]
    if len(seen) < len(hints):
        lines.append("Run this again for another.")
    else:
        lines.append(f'That is all of them. `solution("{exercise_id}")` shows the worked answer.')
    show("\n\n".join(lines), {"text/html": panel("".join(map(paragraph, lines)))})


def solution(exercise_id: str) -> None:
    """Show an exercise's worked answer.

    >>> solution("ridge")  # doctest: +ELLIPSIS
    ```python
    def fit_ridge(X, y, alpha):
    ...
    """
    text = solution_text(exercise_id)
    show(text, {"text/markdown": text})


def solution_text(exercise_id: str) -> str:
    """Return an exercise's worked answer, as Markdown."""
    chapter, _ = _question(exercise_id)
    notebook = json.loads(notebook_of(chapter, "solutions").read_text(encoding="utf-8"))
    return "\n\n".join(
        _as_markdown(cell)
        for cell in notebook["cells"]
        if {"solution", exercise_id} <= set(cell["metadata"].get("tags", []))
    )


def progress(chapter: int) -> None:
    """Show the state of each of a chapter's graded exercises.

    An exercise passes if the value under its name passes now, or the answer last given to `check`
    did. `sumsq grade` follows the same rule.

    >>> line = [0, 0]
    >>> progress(1)  # doctest: +ELLIPSIS +NORMALIZE_WHITESPACE
    exercise        state
    line-by-hand   failed
    ...
    """
    variables = sys._getframe(1).f_globals
    results = [(e, standing(e.id, variables)) for e in graded_of(chapter)]
    states = {e.id: r.status if r else "not run" for e, r in results if r or not e.added}
    passed, not_run = (list(states.values()).count(state) for state in ("passed", "not run"))
    again = "Python forgets the answers when it restarts, so run the cells again from the top."
    if not_run == len(states):
        text = f"None of this chapter's answers has been run yet. {again}"
        show(text, {"text/html": panel(paragraph(text))})
        return
    note = f"{passed} passed, and {not_run} not run. {again}"
    table = TextTable(
        ["exercise", "state"],
        states.items(),
        note if not_run else f"{passed} of {len(states)} passed.",
    )
    show(repr(table), {"text/html": table._repr_html_()})


def standing(exercise_id: str, variables: Mapping[str, Any]) -> Result | None:
    """Return the verdict that counts for an exercise, or None if no answer has been run."""
    _, exercise = find(exercise_id)
    assert isinstance(exercise, Graded)
    checked = _last_checked.get(exercise_id)
    if exercise.name not in variables or (checked and checked.status == "passed"):
        return checked
    named = exercise.grade(variables[exercise.name])
    return checked if checked and named.status == "unattempted" else named


def forget() -> None:
    """Forget every answer that was given to `check`, as a restart would."""
    _last_checked.clear()
    _guesses.clear()


def _noted(prediction: Prediction) -> Result:
    run = _last_checked.get(prediction.experiment or "")
    is_known = prediction.experiment is None or (run is not None and run.status == "passed")
    return prediction.note(_guesses.get(prediction.id), is_known)


def _question(exercise_id: str) -> tuple[int, Exercise]:
    chapter, exercise = find(exercise_id)
    if isinstance(exercise, Prediction):
        raise ValueError("A prediction has no hints and no solution. Guess, and then find out.")
    return chapter, exercise


def _as_markdown(cell: dict[str, Any]) -> str:
    source = "".join(cell["source"])
    if cell["cell_type"] != "code":
        return source
    printed = "".join("".join(output.get("text", "")) for output in cell["outputs"])
    return f"```python\n{source}\n```" + (f"\n\n```text\n{printed}```" if printed else "")
