"""What can be said of wrong results with no list of mistakes: how and where they are off."""

import contextlib
import dis
import functools
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from types import FunctionType
from typing import Any

import numpy as np

from sumsq.practice.answers import Path, agree, close, leaves, subscripts
from sumsq.practice.slips import RIGHT, Evidence, Slip, size

# The name of a cause, and a sentence for the learner.
Cause = tuple[str, str]
# Turns an array that is right into the wrong one, which it is also given.
Change = Callable[[Any, Any], Any]


def _rounded(right: Any, given: Any) -> Any:
    decimals = next((d for d in range(1, 9) if np.array_equal(given, given.round(d))), 99)
    return given if np.abs(given - right).max() <= 0.5001 * 10.0**-decimals else right


def _truncated(right: Any, given: Any) -> Any:
    return given if np.all((given == right // 1) | (given == np.trunc(right))) else right


def _in_order_of(right: Any, given: Any) -> Any:
    return np.sort(right, axis=None)[given.ravel().argsort().argsort()].reshape(right.shape)


# Each ends the sentence "What you give is the right result, but ...".
_CHANGES: list[tuple[str, str, Change]] = [
    ("transposed", "transposed.", lambda r, g: r.T if r.ndim == 2 else r),
    ("wrong-shape", "in another shape.", lambda r, g: r.reshape(g.shape)),
    ("rounded", "rounded too far. Keep every digit, and round when you print.", _rounded),
    ("truncated", "cut to whole numbers, as by `//` or integer arrays.", _truncated),
    ("flipped-sign", "with the sign flipped.", lambda r, g: -r),
    ("no-signs", "without its signs.", lambda r, g: np.abs(r)),
    ("reversed", "in reverse order.", lambda r, g: r[::-1]),
    ("first-last", "with the first entry last.", lambda r, g: np.roll(r, -1, axis=0)),
    ("wrong-order", "in another order.", _in_order_of),
    ("first-missing", "without its first entry.", lambda r, g: r[1:]),
    ("last-missing", "without its last entry.", lambda r, g: r[:-1]),
    ("not-summed", "still to be added up.", lambda r, g: g + (r - g.sum()) if not r.ndim else r),
    ("squared", "squared. Is a square root missing?", lambda r, g: r**2),
    ("rooted", "under a square root. Is a square missing?", lambda r, g: np.sqrt(r)),
    ("upside-down", "upside down: 1 over it.", lambda r, g: 1 / r),
    ("complement", "taken from 1.", lambda r, g: 1 - r),
    ("percentages", "as a percentage.", lambda r, g: 100 * r),
    ("doubled", "twice too large.", lambda r, g: 2 * r),
    ("halved", "half as large as it should be.", lambda r, g: r / 2),
]


def relation(evidence: Evidence, slip: Slip = RIGHT, whole: str = "what you give") -> Cause | None:
    """Find one simple change that turns the reference's results into the answer's, everywhere."""
    given = evidence.given
    models = [evidence.model(slip, i) for i in range(len(evidence.cases))]
    if any(outcome is None or outcome is ... for outcome in [*models, *given]):
        return None
    if len(given) > 2 and all(size(g) < np.inf and agree(g, given[0], close) for g in given):
        return None if slip else ("constant", "It returns the very same thing for every input.")
    if not all(0 < size(given[i]) < np.inf for i in evidence.wrong):
        return None  # many changes give zero, or infinity
    if isinstance(models[0], tuple) and all(
        agree(one[::-1], model, evidence.same) for one, model in zip(given, models, strict=True)
    ):
        return "swapped-parts", "The parts of the result come in the wrong order."
    order = sorted(range(len(models)), key=lambda i: i not in evidence.wrong)
    for name, words, change in [*_CHANGES, *_scalings(evidence, models)]:
        for path in dict.fromkeys([(), *leaves(models[0])]):
            with contextlib.suppress(AttributeError, IndexError, TypeError, ValueError):
                changed = ((i, _changed(change, models[i], given[i], path)) for i in order)
                if all(evidence.explains(model, i) for i, model in changed):
                    subject = f"part `{subscripts(path)}` of {whole}" if path else whole
                    text = f"{subject} is the right result, but {words}"
                    return name, f"Apart from that, {text}" if slip else text[0].upper() + text[1:]
    return None


def _changed(change: Change, right: Any, given: Any, path: Path) -> Any:
    """Return `right`, with the change made to all that lies at `path`."""
    if isinstance(right, dict | tuple):
        new = dict(right if isinstance(right, dict) else enumerate(right))
        for key in path[:1] or new:
            new[key] = _changed(change, right[key], given[key], path[1:])
        return new if isinstance(right, dict) else tuple(new.values())
    if not path:
        return change(right, given)
    array = right.copy()
    array[path[0]] = change(right[path[0]], given[path[0]])
    return array


def _scalings(evidence: Evidence, models: list[Any]) -> Iterator[tuple[str, str, Change]]:
    """Yield the best constant factor and offset. Those of a value would give it away."""
    first = evidence.wrong[0]
    is_value = len(models) == 1
    for path, right in leaves(models[first]).items():
        given = _at(evidence.given[first], path)
        # One number is always a multiple of another, and two rounded ones often are.
        is_enough = not is_value or len(np.unique(right)) > 2
        if is_enough and not isinstance(right, str) and given.shape == right.shape:
            ratio = np.sum(given * right) / np.sum(right**2)
            offset = np.mean(given - right)
            if np.allclose(given, ratio * right, rtol=min(0.03, abs(ratio - 1) / 10)):
                words = "the same factor throughout" if is_value else f"{ratio:.4g}"
                yield "constant-ratio", f"multiplied by {words}.", lambda r, g, c=ratio: c * r  # type: ignore[misc]
            if np.ptp(given - right) <= abs(offset) / 5:
                words = "the same amount throughout" if is_value else f"{offset:.4g}"
                yield "constant-offset", f"shifted by {words}.", lambda r, g, c=offset: c + r  # type: ignore[misc]


def wrong_parts(
    evidence: Evidence, name: str, labels: Sequence[str], mistakes: Mapping[str, str]
) -> list[Cause]:
    """Say which parts are wrong, if others are right, and explain those of a value one by one.

    `labels` names the parts of a tuple, or an array's first entry and the rest.
    """
    cases = [(given, evidence.model(RIGHT, i)) for i, given in enumerate(evidence.given)]
    if not all(agree(given, right) for given, right in cases):
        return []
    right = cases[0][1]
    is_value = len(cases) == 1
    paths = dict(_pieces(right, name, labels, is_value))

    def is_right(given: Any, right: Any, words: str) -> bool:
        # `same` may need the whole answer, so each piece is tried among the right ones.
        return agree(_changed(lambda r, g: g, right, given, paths[words]), right, evidence.same)

    good = [words for words in paths if all(is_right(*case, words) for case in cases)]
    bad = [words for words in paths if words not in good]
    text = f"Part of it is right{': ' + ', '.join(good) if labels else ''}."
    causes = [("wrong-part", f"{text} Look again at {', '.join(bad)}.")] if good and bad else []
    if not is_value or len(paths) == 1:
        return causes
    alone = {words: _piece_alone(evidence, paths[words]) for words in bad}

    def explained_by(mistake: str) -> list[str]:
        model = evidence.model(slip := Slip({mistake}), 0)
        is_usable = model is not ... and agree(model, right)
        if not (is_usable and all(is_right(model, right, words) for words in good)):
            return []  # a slip that was made would have spoilt no piece that is right
        return [words for words in bad if alone[words].fits(slip)]

    # Among many slips and pieces a few match by chance, so each kind must account for half.
    best = max(mistakes, key=lambda mistake: len(explained_by(mistake)), default="")
    if 2 * len(explained := explained_by(best)) >= max(len(bad), 1):
        causes.append((best, f"A slip matches {', '.join(explained)}: {mistakes[best]}"))
        bad = [words for words in bad if words not in explained]
    changes = [cause for words in bad if (cause := relation(alone[words], whole=words))]
    return causes + (changes if 2 * len(changes) >= len(bad) else [])


def _piece_alone(evidence: Evidence, path: Path) -> Evidence:
    """Return the evidence about one piece of a value."""
    right = evidence.model(RIGHT, 0)
    given = _at(evidence.given[0], path)

    def whole(piece: Any) -> Any:
        return _changed(lambda r, g: piece, right, right, path)

    def same(piece: Any, other: Any) -> bool:
        return evidence.same(whole(piece), whole(other))

    return Evidence(lambda slip: _at(evidence.model(slip, 0), path), same, [{}], [given], [0])


def _pieces(
    right: Any, name: str, labels: Sequence[str], is_value: bool
) -> Iterator[tuple[str, Path]]:
    """Yield the words for each piece of a result, and its path."""
    if labels:
        paths = list(leaves(right)) if isinstance(right, tuple) else [(np.s_[:1],), (np.s_[1:],)]
        yield from zip(labels, paths, strict=True)
        return
    for path, part in leaves(right).items():
        words = name + subscripts(path)
        if not (is_value and np.ndim(part) in (1, 2) and part.shape[-1] <= 12):
            yield f"`{words}`", path
            continue
        for j in range(part.shape[-1]):
            piece = f"`{words}[{j}]`" if part.ndim == 1 else f"column {j} of `{words}`"
            yield piece, (*path, np.s_[..., j])


def _at(value: Any, path: Path) -> Any:
    return functools.reduce(operator.getitem, path, value)


def unused_argument(answer: Any, names: Sequence[str]) -> Cause | None:
    """Say which of its arguments a function never reads. The task calls them by these `names`."""
    if not isinstance(answer, FunctionType):
        return None
    code = answer.__code__
    read = [step.argval for step in dis.get_instructions(code) if "LOAD" in step.opname]
    read += [*code.co_cellvars, *(name for two in read if type(two) is tuple for name in two)]
    for own, name in zip(code.co_varnames[: code.co_argcount], names, strict=False):
        if own not in read:
            return "unused-argument", f"Your function never uses its argument `{name}`."
    return None
