"""The notebooks of release 0.1.0, whose code is in released.json, are graded as they were."""

import json
import re
from pathlib import Path

import pytest

from sumsq.practice import learner
from sumsq.practice.registry import graded_of
from tests.practice.notebooks import run

RELEASED = json.loads(Path(__file__).with_name("released.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("chapter", RELEASED)
@pytest.mark.parametrize(
    ("folder", "state"), [("exercises", "unattempted"), ("solutions", "passed")]
)
def test_a_released_notebook_runs_and_is_graded_whole(chapter, folder, state, capsys):
    cells, variables = RELEASED[chapter][folder], {"__name__": "__main__"}
    for cell in cells:
        run(cell, variables)
    names = dict(re.findall(r'check\("([\w-]+)", (\w+)\)', "\n".join(cells)))
    assert {e.id: e.name for e in graded_of(int(chapter)) if not e.added} == names
    assert {learner.standing(exercise_id, variables).status for exercise_id in names} == {state}
    passed = len(names) if state == "passed" else 0
    assert capsys.readouterr().out.endswith(f"\n{passed} of {len(names)} passed.\n")
