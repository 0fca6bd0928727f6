"""Read one learner's notebook, run it, and check the answers that it leaves behind."""

import json
import re
from dataclasses import dataclass, field

from sumsq.cli.batch import File
from sumsq.cli.kernel import CodeFailed, Kernel, KernelLost, fresh_kernel
from sumsq.practice.exercise import Graded
from sumsq.practice.registry import chapters, graded_of
from sumsq.practice.verdict import Result

_MOST_KERNELS = 6
# Such a cell changes no verdict, but would pay again for a loop or a crash in an answer.
_IDLE_CELL = re.compile(r"""\s*(hint|solution|progress)\([\w\s,"'-]*\)\s*""")
_CHECKED_ID = re.compile(r"""\bcheck\(\s*["']([\w-]+)["']""")


@dataclass
class Score:
    """Each exercise's verdict by its id, and what went wrong on the way."""

    chapter: int | None = None
    results: dict[str, Result] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def passed(self) -> int:
        return sum(result.status == "passed" for result in self.results.values())


def score(file: File, limit: float) -> Score:
    """Grade a notebook. If it cannot be read, the score has no chapter and a note says why."""
    try:
        chapter, cells = _read(file.read())
        exercises = graded_of(chapter)
    except OSError as error:
        return Score(notes=[f"Cannot read it: {error.strerror}."])
    except ValueError as error:
        return Score(notes=[str(error)])

    code = "\n".join(cells.values())
    ids = _CHECKED_ID.findall(code)
    exercises = [e for e in exercises if not e.added or e.id in ids or _defines(code, e)]
    attempt = _Attempt(cells, exercises, limit)
    for _ in range(_MOST_KERNELS):
        with fresh_kernel() as kernel:
            if attempt.run_cells(kernel) and attempt.check_answers(kernel):
                break
    else:
        attempt.notes["end"] = f"Gave up after losing {_MOST_KERNELS} kernels."
    lost = Result("error", "The notebook did not run as far as this check.")
    results = {exercise.id: attempt.results.get(exercise.id, lost) for exercise in exercises}
    return Score(chapter, results, list(attempt.notes.values()))


def _read(content: bytes) -> tuple[int, dict[int, str]]:
    """Return a notebook's chapter, and its code by each cell's position, counted from 1."""
    try:
        notebook = json.loads(content)
        cells = {
            number: "".join(cell["source"]).encode(errors="replace").decode()
            for number, cell in enumerate(notebook["cells"], 1)
            if cell["cell_type"] == "code"
        }
    except (ValueError, KeyError, TypeError, RecursionError):
        raise ValueError("It is damaged, or is not a Jupyter notebook.") from None
    try:
        chapter = notebook["metadata"]["sumsq"]["chapter"]
    except (KeyError, TypeError):
        chapter = _chapter_checked("\n".join(cells.values()))
    return chapter, {n: code for n, code in cells.items() if not _IDLE_CELL.fullmatch(code)}


def _chapter_checked(code: str) -> int:
    """Return the chapter with the most exercises that this code checks."""
    ids = set(_CHECKED_ID.findall(code))
    counts = {n: sum(exercise.id in ids for exercise in graded_of(n)) for n in chapters()}
    if not any(counts.values()):
        raise ValueError(
            "Its metadata names no chapter, and it checks no exercise. Paste the answers into a "
            "fresh exercise notebook."
        )
    return max(counts, key=counts.__getitem__)


def _defines(code: str, exercise: Graded) -> bool:
    return bool(re.search(rf"(?m)^[ \t]*(def {exercise.name}\b|{exercise.name}\s*=)", code))


@dataclass
class _Attempt:
    """The grading so far. Each method says whether the kernel survived; if it did not, whatever
    killed it is left out in the next one."""

    cells: dict[int, str]
    exercises: list[Graded]
    limit: float
    results: dict[str, Result] = field(default_factory=dict)
    notes: dict[int | str, str] = field(default_factory=dict)
    failures: list[tuple[str, Result]] = field(default_factory=list)  # a cell's code, and its end

    def run_cells(self, kernel: Kernel) -> bool:
        for number, code in list(self.cells.items()):
            try:
                kernel.run(code, self.limit)
            except CodeFailed as error:
                self.notes[number] = f"Cell {number} {error.args[0]}."
                stop = Result("error", self.notes[number], "".join(error.args[1:]))
                self.failures.append((code, stop))
                if isinstance(error, KernelLost):
                    del self.cells[number]
                    return False
        return True

    def check_answers(self, kernel: Kernel) -> bool:
        for exercise in [e for e in self.exercises if e.id not in self.results]:
            try:
                fields, skipped = kernel.verdict(exercise.id, self.limit)
            except CodeFailed as error:
                self.notes[exercise.id] = f"The check of {exercise.id} {error.args[0]}."
                self.results[exercise.id] = Result("error", self.notes[exercise.id])
                if isinstance(error, KernelLost):
                    return False
                continue
            if skipped:
                self.notes["shell"] = "Its installs and shell commands were skipped."
            result = Result(**fields) if fields else exercise.grade(None)
            if result.status == "unattempted":
                stops = (stop for code, stop in self.failures if _defines(code, exercise))
                result = next(stops, result)
            self.results[exercise.id] = result
        return True
