"""Time our call and a peer's side by side, and check that our answer is as good."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from threadpoolctl import threadpool_limits


@dataclass(frozen=True)
class Race:
    """One job on one input."""

    job: str  # races with the same job form one row of the overall mean
    size: str
    ours: Callable[[], Any]
    peer: Callable[[], Any]
    as_good: Callable[[Any, Any], bool]  # given our result and the peer's
    target: float = 1.0  # the speed-up that we aim for
    against: str = "scikit-learn"
    main: bool = False  # counts towards the overall mean
    unseen: bool = False  # an input that the code was never tuned on
    budget: float = 0.5  # the seconds for which each side repeats its call
    too_quick: float = 0.0  # a call of ours that takes fewer seconds is excused from the target


@dataclass(frozen=True)
class Result:
    """The best times of a race, in seconds."""

    ours: float
    peer: float
    as_good: bool

    @property
    def ratio(self) -> float:
        return self.peer / self.ours


def best_time(call: Callable[[], Any], budget: float = 0.5) -> tuple[float, Any]:
    """Return the shortest time of as many calls as fit in `budget` seconds, and the result."""
    time.sleep(0.2)  # the last caller's threads spin for a while before they sleep
    times: list[float] = []
    while sum(times) < budget or (len(times) < 3 and sum(times) < 6 * budget):
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    return min(times), result


def run(race: Race) -> Result:
    """Run a race. The peer's BLAS and OpenMP threads can fight, so it gets its faster setting."""
    ours, peer = [], []
    for _ in range(3 if race.main else 1):  # in turns, so that a slow spell cannot hit one side
        seconds, our_result = best_time(race.ours, race.budget)
        ours.append(seconds)
        seconds, peer_result = best_time(race.peer, race.budget)
        peer.append(seconds)
        with threadpool_limits(1, user_api="blas"):
            peer.append(best_time(race.peer, race.budget)[0])
    return Result(min(ours), min(peer), bool(race.as_good(our_result, peer_result)))
