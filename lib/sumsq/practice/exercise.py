"""The kinds of exercise, and how each judges an answer. docs/teaching.md says how to add one."""

import functools
import tracemalloc
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sumsq.practice.answers import (
    Same,
    agree,
    as_text,
    check_form,
    close,
    gaps,
    listing,
    read,
    within,
)
from sumsq.practice.calls import LIBRARIES, Call, Inputs, OutOfTime, call, real_eigenvalues
from sumsq.practice.diagnosis import diagnose
from sumsq.practice.errors import CAUSES, stopped
from sumsq.practice.patterns import Cause, unused_argument
from sumsq.practice.repair import repair
from sumsq.practice.slips import RIGHT, Evidence, Slip, size
from sumsq.practice.source import is_rewritten
from sumsq.practice.verdict import Result, Unattempted, Wrong

# Calls the learner's function on the inputs, and returns its output in the form of the second
# argument, of which only the containers and shapes matter.
Run = Callable[[Inputs, Any], Any]
# A function's arguments. Those of a hard case come after a clause that says what makes it hard.
Case = Inputs | tuple[str, Inputs]
NUMPY_ALONE = LIBRARIES
# The causes that say where or when an answer is wrong, and not why.
CLUES = ("one-line", "wrong-part", "hard-case", "unused-argument")

COMMON_MISTAKES = {
    "missing-return": "Does every path through the function end with `return`?",
    "changed-input": (
        "Writes such as `X -= ...`, `X[i] = ...` or `X.sort()` reach the caller's array, even "
        "through a second name or a slice. Build a new array, or start from `.copy()`."
    ),
    "column-shape": (
        "A column of shape (n, 1) is not a vector of shape (n,): subtract one from the other and "
        "NumPy silently makes an n × n table. Keep vectors flat, or use `.ravel()`."
    ),
    "integers": (
        "The same numbers pass as floats, but here they are integers. A copy of an integer array, "
        "or `zeros_like` of one, cannot hold fractions. Start from `.astype(float)`."
    ),
    "unsteady": (
        "Two calls on the same input give different results. Does it draw random numbers, read "
        "an `np.empty` array, or change a variable outside itself?"
    ),
    "library-call": "The point here is to write that part yourself, with NumPy alone.",
    "not-finite": "Look for a division by zero, the mean of nothing, or numbers that blow up.",
    "endless-loop": "Can the test that ends the loop ever be met? Is what it reads updated?",
    "large-array": "It builds the large matrix that the task asks you to do without.",
}


@dataclass(frozen=True, kw_only=True)
class Exercise:
    """A question with hints and a worked solution. As it is, with no grade, it suits a proof."""

    id: str
    title: str
    hints: Sequence[str]


@dataclass(frozen=True, kw_only=True)
class Graded(Exercise):
    """An exercise whose answer the notebook keeps under `name`.

    `mistakes` maps the name of each known mistake to what to tell the learner. An exercise that
    was `added` to a released notebook does not count in the copies that lack it.
    """

    name: str
    mistakes: Mapping[str, str] = field(default_factory=dict)
    added: bool = False

    def grade(self, answer: Any) -> Result:
        try:
            if all(gaps(answer)):
                raise Unattempted(f"Fill in `{self.name}`, run it, and check again.")
            with warnings.catch_warnings(action="ignore"), real_eigenvalues(answer):
                self.judge(answer)
        except Wrong as wrong:
            advice = wrong.advice.strip() or self.explanation(wrong.mistake or "")
            advice = advice or self._nudge()
            return Result(wrong.status, wrong.finding, wrong.details, advice, wrong.mistake)
        advice = f'Compare with the solution. In a notebook, `solution("{self.id}")` shows it.'
        return Result("passed", f"`{self.name}` is right.", advice=advice)

    def judge(self, answer: Any) -> None:
        """Raise `Wrong` unless the answer is right."""
        raise NotImplementedError

    def explanation(self, mistake: str) -> str:
        """Return what a listed mistake means, or what each means if `+` joins several."""
        known = {name: words for name, _, words in CAUSES} | COMMON_MISTAKES | dict(self.mistakes)
        return "\n".join(known[name] for name in mistake.split("+") if name in known)

    def _nudge(self) -> str:
        return f'For a nudge, run `hint("{self.id}")`, or on the website press Hint.'

    def _read_value(self, answer: Any, like: Any) -> Any:
        if any(gaps(answer)):
            raise Wrong(f"Part of `{self.name}` is still to be filled in.", "incomplete")
        return read(answer, like, self.name)

    def _explained(self, wrong: Wrong, causes: Sequence[Cause]) -> Wrong:
        """Return `wrong` with these causes, after its own unless they account for that."""
        if wrong.mistake and (wrong.mistake == "column-shape" or not _reasons(causes)):
            own = wrong.mistake, wrong.advice or self.explanation(wrong.mistake)
            causes = [own, *(cause for cause in causes if cause[0] != "wrong-shape")]
        wrong.mistake = "+".join(_reasons(causes) or [name for name, _ in causes[:1]]) or None
        wrong.advice = "\n".join(text for _, text in causes if text)
        return wrong


@dataclass(frozen=True, kw_only=True)
class Value(Graded):
    """A result, worked by hand or by experiment. The verdict never gives it away.

    `reference(slip)` returns it, with the mistakes that `slip` names.
    """

    reference: Callable[[Slip], Any]
    same: Same = close

    def judge(self, answer: Any) -> None:
        evidence = Evidence(self.reference, self.same, [{}], _known=self._outcomes)
        expected = evidence.model(RIGHT, 0)
        value = self._read_value(answer, expected)
        if evidence.weigh([value]):
            return
        try:
            check_form(value, expected, self.name)
            raise Wrong(f"`{self.name}` is not right.")
        except Wrong as wrong:
            wrong.details = listing({self.name: value}, digits=6)
            raise self._explained(wrong, diagnose(evidence, self.mistakes, self.name)) from None

    @functools.cached_property
    def _outcomes(self) -> dict[tuple[Slip, int], Any]:
        return {}  # an experiment is slow to repeat, so they are kept from one check to the next


@dataclass(frozen=True, kw_only=True)
class Example(Graded):
    """A value with many right answers, such as a counter-example.

    `test` gets the answer in the form of `like`, and raises `Wrong` unless it is right.
    """

    like: Any
    test: Callable[[Any], None]

    def judge(self, answer: Any) -> None:
        value = self._read_value(answer, self.like)
        check_form(value, self.like, self.name)
        if size(value) > 1e9:  # beyond which rounding could decide the test
            raise Wrong("Keep your numbers below 1e9 in size.", "too-large")
        self.test(value)


@dataclass(frozen=True, kw_only=True)
class _Code(Graded):
    """A function, which may not call the packages or library functions that are `barred`."""

    barred: Sequence[str] = ()

    def _call(self, answer: Any, inputs: Inputs) -> Call:
        """Call the answer. A stub, an endless loop or a barred call ends the check."""
        if not callable(answer):
            raise Wrong(
                f"`{self.name}` should be a function, but it is of type `{type(answer).__name__}`. "
                "Pass the function itself, with no brackets after its name.",
                "wrong-type",
            )
        attempt = call(answer, inputs)
        if isinstance(attempt.error, NotImplementedError):
            raise Unattempted(f"Write `{self.name}`, run it, and check again.")
        if isinstance(attempt.error, OutOfTime):
            raise stopped(attempt, self._signature(attempt))
        for package, function in sorted(attempt.called):
            # Putting a column of ones in front is nobody's exercise.
            if {package, function} & set(self.barred) and function != "design_matrix":
                culprit = function if function in self.barred else package
                raise Wrong(f"`{self.name}` hands the work to `{culprit}`.", "library-call")
        return attempt

    def _signature(self, attempt: Call) -> str:
        return f"{self.name}({', '.join(attempt.inputs)})"

    def _read_output(self, attempt: Call, like: Any) -> Any:
        """Return a call's output, or refuse it if it is not of the form of `like`."""
        signature = self._signature(attempt)
        if attempt.error is not None:
            raise stopped(attempt, signature)
        if attempt.output is None:
            raise Wrong(f"`{signature}` returned None.", "missing-return", attempt.details())
        value = read(attempt.output, like, signature)
        try:
            check_form(value, like, signature)
        except Wrong as wrong:
            wrong.details = attempt.details(listing({"returned": value}, digits=4))
            raise
        return value

    def _check_inputs_kept(self, attempt: Call) -> None:
        if attempt.changed:
            finding = f"`{self._signature(attempt)}` changed the caller's `{attempt.changed[0]}`."
            raise Wrong(finding, "changed-input", attempt.details())


@dataclass(frozen=True, kw_only=True)
class Function(_Code):
    """A function that must agree with `reference(slip, *arguments)` on all `cases`.

    The first `integers` cases are also tried with their arrays rounded to integers. `parts` names
    the parts of a tuple, or an array's first entry and the rest. In a find-the-bug exercise,
    the stub's mistake is listed as `planted`. If the task rules out a large matrix, `large` gives
    inputs on which that would take over a megabyte.
    """

    cases: Callable[[np.random.Generator], Iterable[Case]]
    reference: Callable[..., Any]
    same: Same = close
    parts: Sequence[str] = ()
    integers: int = 2
    large: Callable[[np.random.Generator], Inputs] | None = None

    def judge(self, answer: Any) -> None:
        cases = list(self.cases(np.random.default_rng(0)))
        notes = {i: case[0] for i, case in enumerate(cases) if isinstance(case, tuple)}
        inputs = [case[1] if isinstance(case, tuple) else case for case in cases]
        inputs += [_whole(case, float) for case in inputs[: self.integers]]
        calls = [self._call(answer, case) for case in inputs]
        evidence = Evidence(self.reference, self.same, inputs)
        if not evidence.weigh([c.outcome(evidence.model(RIGHT, i)) for i, c in enumerate(calls)]):
            raise self._verdict(answer, evidence, calls, notes)
        for attempt in calls:
            self._check_inputs_kept(attempt)
        for i in range(len(cases), len(inputs)):
            attempt = self._call(answer, _whole(inputs[i], int))
            expected = evidence.model(RIGHT, i)
            if not agree(attempt.outcome(expected), expected, self.same):
                wrong = self._fault(attempt, expected)
                wrong.mistake = "integers"
                wrong.advice = ""
                raise wrong
        if self.large:
            self._check_memory(answer, self.large(np.random.default_rng(0)))

    def _check_memory(self, answer: Any, inputs: Inputs) -> None:
        tracemalloc.stop()  # which forgets any earlier peak
        tracemalloc.start()
        try:
            attempt = self._call(answer, inputs)
            peak = tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()
        if peak > 1e6:
            finding = f"`{self.name}` is right, but takes {peak / 1e6:.1f} MB on a small table."
            raise Wrong(finding, "large-array", attempt.details())

    def _fault(self, attempt: Call, expected: Any) -> Wrong:
        """Return what is to be seen on one call that went wrong."""
        try:
            self._read_output(attempt, expected)
            raise Wrong(f"`{self._signature(attempt)}` is wrong on this input.")
        except Wrong as wrong:
            if (value := attempt.outcome(expected)) is not None:
                both = {"returned": value, "expected": expected}
                digits = 10 if agree(value, expected, within(0, each=1e-3)) else 4
                wrong.details = attempt.details(listing(both, digits))
            return wrong

    def _verdict(
        self, answer: Any, evidence: Evidence, calls: list[Call], notes: dict[int, str]
    ) -> Wrong:
        def is_faint(i: int) -> bool:
            return agree(evidence.given[i], evidence.model(RIGHT, i), within(0, each=0.01))

        has_bug = "planted" in self.mistakes and evidence.fits(Slip({"planted"}))
        if has_bug and not is_rewritten(answer, self.name):
            # The stub saves this verdict, and what a bug returns can vary by machine.
            first = evidence.wrong[0]
            details = calls[first].details(listing({"expected": evidence.model(RIGHT, first)}, 4))
            finding = f"The bug in `{self.name}` is still there. It shows on this input."
            return Unattempted(finding, "planted", details, self._nudge())
        shown = min(evidence.wrong, key=lambda i: (calls[i].error is None, is_faint(i)))
        wrong = self._fault(calls[shown], evidence.model(RIGHT, shown))
        again = self._call(answer, calls[shown].inputs).outcome(evidence.model(RIGHT, shown))
        if not evidence.alike(again, evidence.given[shown]):
            return self._explained(wrong, [("unsteady", self.explanation("unsteady"))])
        mend = functools.partial(repair, answer, evidence, calls)
        causes = diagnose(evidence, self.mistakes, "result", self.parts, mend)
        if not any(name in self.mistakes for name, _ in causes):
            if set(evidence.wrong) <= set(notes):
                causes.append(("hard-case", f"It passes the ordinary inputs. Here {notes[shown]}."))
            elif clue := unused_argument(answer, list(calls[0].inputs)):
                causes.append(clue)
        self._explained(wrong, causes)
        if changed := [name for attempt in calls for name in attempt.changed]:
            also = f"It also changes the caller's `{changed[0]}`."
            wrong.advice += f"\n{also} {self.explanation('changed-input')}"
            wrong.mistake = "+".join(filter(None, [wrong.mistake, "changed-input"]))
        return wrong


@dataclass(frozen=True, kw_only=True)
class Behaviour(_Code):
    """A function with many right outputs, such as a random one.

    `test` calls it through a `Run` as often as it needs, and raises `Wrong` unless it is right.
    """

    test: Callable[[Run], None]

    def judge(self, answer: Any) -> None:
        def run(inputs: Inputs, like: Any) -> Any:
            attempt = self._call(answer, inputs)
            value = self._read_output(attempt, like)
            self._check_inputs_kept(attempt)
            return value

        self.test(run)


@dataclass(frozen=True, kw_only=True)
class Prediction:
    """A guess, entered under `name`. It is never marked wrong, and is in no score.

    `outcome` is a sentence that gives the result. It is set beside the guess once the exercise
    with the id `experiment` has passed, or at once if there is none.
    """

    id: str
    name: str
    outcome: str
    experiment: str | None = None

    def note(self, guess: Any, is_known: bool) -> Result:
        """Return what to show for a guess, given whether the result may be told."""
        if all(gaps(guess)) or (isinstance(guess, str) and not guess.strip()):
            return Result("unattempted", f"Put your guess in `{self.name}`. It is not marked.")
        words = guess if isinstance(guess, str) else as_text(guess, 4)
        later = "Now run the experiment. When it passes, the result will stand beside your guess."
        finding = f"You predicted: {words[:300].rstrip('.')}."
        return Result("noted", finding, advice=f"The result: {self.outcome}" if is_known else later)


def _reasons(causes: Sequence[Cause]) -> list[str]:
    """Return the names of the causes that say what is wrong, and not only where or when."""
    return list(dict.fromkeys(name for name, _ in causes if name and name not in CLUES))


def _whole(inputs: Inputs, kind: type) -> Inputs:
    """Return the inputs with each array of floats rounded, and as `kind` if they are then whole."""

    def one(value: Any) -> Any:
        if isinstance(value, np.ndarray) and value.dtype.kind == "f":
            return value.round().astype(kind)
        return kind(value) if isinstance(value, float) and value.is_integer() else value

    return {name: one(value) for name, value in inputs.items()}
