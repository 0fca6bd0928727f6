"""Mistakes as switches in a reference, and the search for those that explain an answer."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sumsq.practice.answers import Same, agree, leaves, read
from sumsq.practice.calls import Inputs
from sumsq.practice.verdict import Wrong


class Slip(frozenset[str]):
    """The names of the mistakes that a reference is to make.

    A call returns the right value, unless one of the others is named. `_` stands for `-`.

    >>> slip = Slip({"lost-two"})
    >>> slip(2, lost_two=1, flipped_sign=-2), slip(10, lost_n=1), "lost-two" in slip
    (1, 10, True)
    """

    def __call__(self, right: Any, /, **wrong: Any) -> Any:
        chosen = [wrong[key] for name in self if (key := name.replace("-", "_")) in wrong]
        if len(chosen) > 1:
            raise ValueError("These mistakes exclude each other.")
        return chosen[0] if chosen else right


RIGHT = Slip()


class Undefined(Exception):
    """Raised by a reference where a mistake may give anything, as in solving a singular system."""


@dataclass
class Evidence:
    """What an answer gave on each case, and what the reference gives. A value has one case.

    Outcomes are as `read` returns them, or None where there is none.
    """

    reference: Callable[..., Any]
    same: Same
    cases: Sequence[Inputs]
    given: Sequence[Any] = ()
    wrong: Sequence[int] = ()  # the numbers of the cases that it got wrong
    _known: dict[tuple[Slip, int], Any] = field(default_factory=dict)

    def model(self, slip: Slip, case: int) -> Any:
        """Return the reference's outcome with these mistakes, or `...` if it is undefined."""
        if (slip, case) not in self._known:
            self._known[slip, case] = self._compute(slip, case)
        return self._known[slip, case]

    def weigh(self, given: Sequence[Any]) -> bool:
        """Take an answer's outcomes, note which are wrong, and say whether all are right."""
        self.given = given
        self.wrong = [
            i for i, one in enumerate(given) if not agree(one, self.model(RIGHT, i), self.same)
        ]
        return not self.wrong

    def fits(self, slip: Slip) -> bool:
        """Say whether these mistakes give what the answer gave, on every case."""
        cases = list(dict.fromkeys([*self.wrong, *range(len(self.given))]))
        if not all(self.matches(slip, i) for i in cases):
            return False
        compared = [i for i in cases if self.model(slip, i) is not ...]
        # An answer that never gives a usable number is like every other such answer.
        usable = any(self.given[i] is not None and not _blown_up(self.given[i]) for i in compared)
        # Any exception is like any other too, which is too little to show several slips.
        shown = [i for i in compared if self.given[i] is not None or len(slip) == 1]
        return usable and any(i in self.wrong for i in shown)

    def matches(self, slip: Slip, case: int) -> bool:
        model = self.model(slip, case)
        return model is ... or self.explains(model, case)

    def explains(self, model: Any, case: int) -> bool:
        """Say whether the answer gave this wrong outcome on a case."""
        given = self.given[case]
        if len(self.cases) > 1 or not agree(given, model, self.same):
            return self.alike(given, model)
        # A tolerance that suits the right value would let any far smaller one match any other.
        sizes = size(given), size(model)
        return max(sizes) <= 1.1 * min(sizes) or max(sizes) > size(self.model(RIGHT, case)) / 10

    def is_rich(self) -> bool:
        """Say whether there are enough numbers for a match among hundreds to be no accident."""
        outcomes = [outcome for outcome in self.given if outcome is not None]
        return sum(np.size(part) for one in outcomes for part in leaves(one).values()) > 3

    def alike(self, given: Any, model: Any) -> bool:
        if given is None or model is None:
            return given is model
        return agree(given, model, self.same) or (_blown_up(given) and _blown_up(model))

    def _compute(self, slip: Slip, case: int) -> Any:
        try:
            with np.errstate(all="ignore"):
                output = self.reference(slip, *self.cases[case].values())
            return read(output, self.model(RIGHT, case) if slip else output, "")
        except Undefined:
            return ...
        except (ArithmeticError, LookupError, TypeError, ValueError, Wrong):
            if not slip:
                raise
            return None


def combinations(names: Sequence[str], most: int = 2) -> Iterator[Slip]:
    """Yield each of these mistakes alone, then each pair, and so on up to the `most`."""
    for count in range(1, most + 1):
        yield from map(Slip, itertools.combinations(names, count))


def size(outcome: Any) -> float:
    """Return the largest absolute value in an outcome."""
    numbers = [np.ravel(x) for x in leaves(outcome).values() if not isinstance(x, str | None)]
    return float(np.abs(np.concatenate([[0.0], *numbers])).max())


def _blown_up(outcome: Any) -> bool:
    return not size(outcome) < 1e30
