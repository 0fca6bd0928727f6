"""Find a fault that nobody listed, by trying small changes to a copy of the learner's code.

If one change makes it right on every input, that is where to look. The learner is told the place
and the kind of thing, and is left to find the cure.
"""

import ast
import copy
import inspect
import itertools
import linecache
import time
import traceback
from collections.abc import Callable, Sequence
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from sumsq.practice.calls import Call, call
from sumsq.practice.edits import Edit, edits
from sumsq.practice.slips import RIGHT, Evidence, Slip, size
from sumsq.practice.source import definition

# The effort is counted in lines run, so that a slow machine finds what a fast one does. The
# seconds stop code whose lines are themselves slow.
_EFFORT = 150_000
_PER_TRIAL = 45
_SECONDS = 0.7
# Changed code is run only if it merely computes.
_HARMLESS = {"numpy", "math", "sumsq", "itertools", "functools", "collections", "statistics"}


def repair(
    answer: Callable[..., Any], evidence: Evidence, calls: Sequence[Call], slips: Sequence[Slip]
) -> tuple[Slip, str] | None:
    """Find one or two changes that make the answer right, or one that leaves only one of `slips`.

    Return the slip that is left, and what to say of the changes.
    """
    files, variables = _source(answer)
    trials = _Trials(ast.Module(list(files)[::-1], []), variables, evidence, calls)
    worst = trials.order[0]
    if not files or trials.left([RIGHT]) is not None:  # the text on record may be another's
        return None

    # Where a line raised, a change elsewhere may only be making up for it.
    error = calls[worst].error
    failing = {line for _, line in traceback.walk_tb(error.__traceback__ if error else None)}
    candidates = [edit for function, file in files.items() for edit in edits(function, file)]
    candidates.sort(key=lambda edit: (edit.rank - 2 * (edit.place[1] in failing), edit.rank))
    raised = any(given is None for given in evidence.given)
    # A slip that the answer makes would have spoilt the cases that it passed.
    passed = [i for i in trials.order if i not in evidence.wrong]
    slips = [
        slip for slip in slips if not raised and all(evidence.matches(slip, i) for i in passed)
    ]
    # Almost any change can imitate a slip whose result is nothing but rounding error.
    slips = [s for s in slips if (m := evidence.model(s, worst)) is not ... and size(m) > 1e-6]
    promising = []
    second_best = None
    for edit in itertools.takewhile(lambda _: trials.spent() < 0.7, candidates):
        with edit.made():
            slip = trials.left([RIGHT, *slips])
        if slip == RIGHT:
            return RIGHT, _pointer([edit])
        # Deleting the faulty part of a function can imitate a slip that it never made.
        if slip and not edit.deletes:
            slips = []
            second_best = (slip, _pointer([edit], "remove every other fault"))
        elif slip or trials.is_better:
            promising.append(edit)
    if second_best:
        return second_best

    pairs = itertools.chain(
        itertools.product(promising[:2], candidates),
        itertools.combinations([edit for edit in candidates if edit.rank == 0], 2),
    )
    for first, second in itertools.takewhile(lambda _: trials.spent() < 1, pairs):
        with first.made(), second.made():
            is_right = trials.left([RIGHT]) == RIGHT
        if is_right:
            with second.made():
                is_enough = trials.left([RIGHT]) == RIGHT
            return RIGHT, _pointer([second] if is_enough else [first, second])
    return None


class _Trials:
    """Runs `module` as it now stands, whose last function is the answer."""

    def __init__(
        self, module: Any, variables: dict[str, Any], evidence: Evidence, calls: Sequence[Call]
    ):
        self.module = module
        self.variables = variables
        self.calls = calls
        self.evidence = copy.copy(evidence)
        # The case that is likeliest to refute a change goes first.
        self.order = sorted(
            range(len(calls)), key=lambda i: (i not in evidence.wrong, calls[i].lines)
        )
        self.failed = evidence.wrong
        self.effort = 0
        self.began = time.process_time()
        self.is_better = False  # whether the last trial got further than the original on some case

    def spent(self) -> float:
        """Return the share of the allowance that has been used."""
        return max(self.effort / _EFFORT, (time.process_time() - self.began) / _SECONDS)

    def left(self, slips: Sequence[Slip]) -> Slip | None:
        """Return the first of `slips` that the code behaves like on every case."""
        self.effort += _PER_TRIAL
        self.is_better = False
        if not (function := call(self._built, {}).output):
            return None
        evidence = self.evidence
        given = {}
        for i in self.order:
            original = self.calls[i]
            with np.errstate(divide="raise", over="raise"):  # an SVD of infinities may never end
                run = call(function, original.inputs, 3 * original.lines + 5000, seconds=0.3)
            self.effort += run.lines + _PER_TRIAL // 3
            given[i] = run.outcome(evidence.model(RIGHT, i))
            self.is_better |= given[i] is not None and original.error is not None
            models = {slip: evidence.model(slip, i) for slip in slips}
            slips = [s for s in slips if models[s] is ... or evidence.alike(given[i], models[s])]
            if not slips:
                self.order = [i, *(other for other in self.order if other != i)]
                return None
            self.is_better |= RIGHT in slips and i in self.failed
        if evidence.weigh([given[i] for i in sorted(given)]):
            return RIGHT
        return next((slip for slip in slips if slip and evidence.fits(slip)), None)

    def _built(self) -> Any:
        namespace = dict(self.variables)
        exec(compile(self.module, "<trial>", "exec"), namespace)
        return namespace[self.module.body[-1].name]


def _pointer(changes: Sequence[Edit], effect: str = "make it right on every input") -> str:
    lines = [f"{'One small change' if len(changes) == 1 else 'Two small changes'} would {effect}."]
    for edit in changes:
        code = linecache.getline(*edit.place).strip()
        lines.append(f"On line {edit.place[1]}, `{code}`, look at {edit.subject}.")
    return " ".join(dict.fromkeys(lines))


def _source(answer: Any) -> tuple[dict[Any, str], dict[str, Any]]:
    """Return copies of a function and those that it calls, with their files, and their variables.

    Return none if the text of one is lost, or if one may do more than compute.
    """
    functions = [answer]
    files = {}
    variables = dict(getattr(answer, "__globals__", {}))
    for function in functions:
        if not (tree := definition(function)):
            return {}, {}
        files[tree] = function.__code__.co_filename
        variables |= inspect.getclosurevars(function).nonlocals
        for node in ast.walk(tree):
            name = node.id if isinstance(node, ast.Name) else ""
            value: Any = variables.get(name)
            if name == "open" or not _packages(node, value) <= _HARMLESS:
                return {}, {}
            is_helper = isinstance(value, FunctionType) and value.__globals__ is answer.__globals__
            if is_helper and value.__name__ == name and value not in functions:
                functions.append(value)
    return files, variables


def _packages(node: ast.AST, value: Any) -> set[str]:
    modules = [value.__name__] if isinstance(value, ModuleType) else []
    if isinstance(node, ast.Import):
        modules = [alias.name for alias in node.names]
    elif isinstance(node, ast.ImportFrom):
        modules = [node.module or ""]
    return {module.partition(".")[0] for module in modules}
