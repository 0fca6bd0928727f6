"""Call a learner's function on copies of the inputs, under a limit, and note what happens."""

import contextlib
import dis
import functools
import io
import math
import sys
import time
import warnings
import weakref
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

import numpy as np

from sumsq.practice.answers import listing, read
from sumsq.practice.verdict import Wrong

# Seconds for one call. A right answer needs thousandths, even as plain loops in a browser.
TIME_LIMIT = 5.0
PRINT_LIMIT = 400
LIBRARIES = ("sumsq", "sklearn", "scipy", "statsmodels")
# Python 3.11 reports no lines from a loop of this one instruction, as in `while True: pass`.
_JUMP_TO_ITSELF = bytes([dis.opmap["JUMP_BACKWARD"], 1])

# A function's arguments, by name and in order.
Inputs = dict[str, Any]


class OutOfTime(BaseException):
    """Not an Exception, so that the learner's `except Exception` lets it through."""


class _FirstPrints(io.StringIO):
    """Keeps the start of what is printed, so that a print in a loop cannot fill the memory."""

    def write(self, text: str) -> int:
        super().write(text[: max(0, PRINT_LIMIT - self.tell())])
        return len(text)


@dataclass
class Call:
    """One call of a function: what it returned or raised, printed, changed and called."""

    inputs: Inputs
    output: Any = None
    error: BaseException | None = None
    printed: str = ""
    changed: list[str] = field(default_factory=list)
    lines: int = 0  # how many of the learner's lines ran
    called: set[tuple[str, str]] = field(default_factory=set)  # others' packages and functions

    def outcome(self, like: Any) -> Any:
        """Return the output in the containers of `like`, or None if there is no such thing."""
        try:
            return read(self.output, like, "")
        except Wrong:
            return None

    def details(self, outcome: str = "") -> str:
        """Return the inputs, then `outcome`, then the start of what was printed."""
        printed = self.printed.strip() and f"It printed:\n{self.printed.rstrip()}"
        return "\n\n".join(filter(None, [listing(self.inputs), outcome, printed]))


def call(
    function: Callable[..., Any], inputs: Inputs, lines: float = math.inf, seconds: float = 0
) -> Call:
    """Call `function`, and stop it after so many `lines` or `seconds` (or `TIME_LIMIT`)."""
    given = {key: _copy(value) for key, value in inputs.items()}
    result = Call(inputs)
    printed = _FirstPrints()
    try:
        with (
            contextlib.redirect_stdout(printed),
            contextlib.redirect_stderr(printed),
            warnings.catch_warnings(action="ignore"),
            _watched(result, lines, time.monotonic() + (seconds or TIME_LIMIT)),
        ):
            output = function(*given.values())
        result.output = _copy(output)  # the next call may reuse its array
    except (Exception, SystemExit, OutOfTime) as error:
        result.error = error
    result.printed = printed.getvalue()
    result.changed = [key for key in inputs if _differs(given[key], inputs[key])]
    return result


def is_learners(frame: FrameType) -> bool:
    package = _package(frame)
    library = package in ("numpy", *LIBRARIES) or package in sys.stdlib_module_names
    return not library and "site-packages" not in frame.f_code.co_filename


@contextlib.contextmanager
def real_eigenvalues(answer: Any) -> Iterator[None]:
    """Make `eig` and `eigvals` give real results as real arrays, as they do before NumPy 2.5.

    Otherwise one answer would get two verdicts, at home and in the browser.
    """
    eig, eigvals = np.linalg.eig, np.linalg.eigvals

    def real(array: Any) -> Any:
        return array if array.imag.any() else array.real

    def real_eig(matrix: Any) -> Any:
        result = eig(matrix)
        return type(result)(*map(real, result))

    def swap(old: dict[str, Any], new: dict[str, Any]) -> None:
        for space in vars(np.linalg), getattr(answer, "__globals__", {}):  # it may import them
            space.update({name: new[name] for name in old if space.get(name) is old[name]})

    originals = {"eig": eig, "eigvals": eigvals}
    stand_ins = {"eig": real_eig, "eigvals": lambda matrix: real(eigvals(matrix))}
    swap(originals, stand_ins)
    try:
        yield
    finally:
        swap(stand_ins, originals)


def _copy(value: Any) -> Any:
    """Copy the arrays and lists in `value`. A generator or a function stays itself."""
    if isinstance(value, list | tuple):
        return (list if isinstance(value, list) else tuple)(map(_copy, value))
    if isinstance(value, dict):
        return {key: _copy(part) for key, part in value.items()}
    return value.copy() if isinstance(value, np.ndarray) else value


def _differs(after: Any, before: Any) -> bool:
    if isinstance(before, dict):
        return _differs(list(after.values()), list(before.values()))
    if isinstance(before, list | tuple):
        return len(after) != len(before) or any(map(_differs, after, before))
    if isinstance(before, np.ndarray):
        return bool(after.shape != before.shape or after.tobytes() != before.tobytes())
    return after is not before


@contextlib.contextmanager
def _watched(record: Call, lines: float, deadline: float) -> Iterator[None]:
    # Tracing is the one way to stop a loop that also works on Windows and in a browser, which
    # has no signals, no threads and no button that interrupts.
    def each_line(frame: FrameType, event: str, argument: Any) -> None:
        if event in ("line", "opcode"):
            record.lines += 1
            is_runaway = lines < math.inf and any(map(_is_runaway, frame.f_locals.values()))
            if is_runaway or record.lines > lines or time.monotonic() > deadline:
                # Python drops a tracer that raises, and a bare `except:` could then loop for ever.
                weakref.finalize(frame.f_trace, resume, frame)
                raise OutOfTime

    def resume(frame: FrameType) -> None:
        sys.settrace(each_call)
        frame.f_trace = functools.partial(each_line)

    def each_call(frame: FrameType, event: str, argument: Any) -> Any:
        if is_learners(frame):
            frame.f_trace_opcodes = _JUMP_TO_ITSELF in frame.f_code.co_code
            return functools.partial(each_line)  # a tracer of its own, so that its end is noticed
        caller = frame.f_back
        module = str(frame.f_globals.get("__name__"))
        ours = module.startswith(("sumsq.practice", "sumsq.solutions"))
        if caller and not ours and (caller.f_trace or caller.f_code is call.__code__):
            record.called.add((_package(frame), frame.f_code.co_name))
        return None

    previous = sys.gettrace()
    sys.settrace(each_call)
    try:
        yield
    finally:
        sys.settrace(previous)


def _is_runaway(value: Any) -> bool:
    """Say whether one more line of changed code could fill the memory with this value.

    Broadcasting can square an array's size, and a list inside itself makes an endless array.
    """
    if isinstance(value, list):
        return bool(value) and value[0] is value
    return isinstance(value, np.ndarray) and value.size > 2000


def _package(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]
