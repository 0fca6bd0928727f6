"""Find the surest cause of wrong results that can be shown."""

import itertools
import time
from collections.abc import Callable, Iterable, Mapping, Sequence

from sumsq.practice.patterns import Cause, relation, wrong_parts
from sumsq.practice.slips import Evidence, Slip, combinations

Repair = Callable[[Sequence[Slip]], tuple[Slip, str] | None]

_TWO = "There seem to be two slips:"
_SECONDS_FOR_THREE = 0.15  # there can be a thousand sets of three slips


def diagnose(
    evidence: Evidence,
    mistakes: Mapping[str, str],
    name: str,
    parts: Sequence[str] = (),
    repair: Repair = lambda slips: None,
) -> list[Cause]:
    """Return the causes of the wrong results in `evidence`: none, if none can be shown."""

    def listed(slip: Slip, lead: str) -> list[Cause]:
        return [("", lead), *((name, text) for name, text in mistakes.items() if name in slip)]

    def matched(slips: Iterable[Slip]) -> list[Cause]:
        # Only results are compared, so another set of slips may account for them just as well.
        if not (slip := next(filter(evidence.fits, slips), None)):
            return []
        lead = "this slip" if len(slip) == 1 else "these slips, made together"
        rivals = (s for s in combinations(names, min(len(slip), 2)) if len(s) == len(slip))
        rival = next((s for s in rivals if s != slip and evidence.fits(s)), slip)
        instead = [("", mistakes[name]) for name in names if name in rival - slip]
        also = [("", "They fit just as well with this in place of a slip above:"), *instead]
        return [*listed(slip, f"Your numbers match {lead}:"), *(also if instead else [])]

    names = list(mistakes)
    singles = list(combinations(names, 1))
    if causes := matched(singles):
        return causes
    if change := relation(evidence):
        found = repair([])
        return [change, ("one-line", found[1])] if found else [change]
    if causes := matched(combinations(names)):
        return causes
    end = time.process_time() + _SECONDS_FOR_THREE
    sets = combinations(names, 3)
    in_time = itertools.takewhile(lambda _: time.process_time() < end, sets)
    if evidence.is_rich() and (causes := matched(in_time)):
        return causes
    seen = wrong_parts(evidence, name, parts, mistakes)
    if found := repair(singles):
        slip, pointer = found
        return [*seen, *(listed(slip, _TWO) if slip else []), ("one-line", pointer)]
    for slip in singles if evidence.is_rich() else []:
        if change := relation(evidence, slip):
            return [*listed(slip, _TWO), change]
    return seen
