"""Read, compare and print answers: words, numbers, arrays, and tuples or dicts of those."""

import reprlib
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from sumsq.practice.verdict import Wrong

# Whether an answer (first) is as good as the expected one (second), which has the same form.
Same = Callable[[Any, Any], bool]
# The keys that lead to one piece of an answer.
Path = tuple[Any, ...]
_PADDED = "An extra axis comes from spare brackets, or an index of None, as `shuffle` returns."


def read(answer: Any, like: Any, name: str) -> Any:
    """Return `answer` in the containers of `like`, with its numbers as float arrays."""
    if isinstance(like, dict):
        if isinstance(answer, Mapping) and set(answer) == set(like):
            return {key: read(answer[key], like[key], f"{name}[{key!r}]") for key in like}
    elif isinstance(like, tuple):
        is_array = isinstance(answer, np.ndarray) and answer.ndim > 0
        if (is_array or isinstance(answer, tuple | list)) and len(answer) == len(like):
            return tuple(read(answer[i], part, f"{name}[{i}]") for i, part in enumerate(like))
    elif isinstance(like, str):
        if isinstance(answer, str):
            return answer.strip().casefold()
    elif (numbers := _as_numbers(answer)) is not None:
        return numbers.reshape(()) if numbers.size == 1 and not np.ndim(like) else numbers
    finding = f"`{name}` should be {_describe(like)}, but {_misfit(answer, like)}."
    raise Wrong(finding, "wrong-type", f"you gave: {reprlib.repr(answer)}")


def check_form(answer: Any, like: Any, name: str) -> None:
    """Refuse an answer, as `read` returns it, that has the wrong shape or is not finite."""
    for (path, part), model in zip(leaves(answer).items(), leaves(like).values(), strict=True):
        where = name + subscripts(path)
        if np.shape(part) != np.shape(model):
            found = f"its shape is {part.shape}" if part.ndim else "it is one number"
            finding = f"`{where}` should be {_describe(model)}, but {found}."
            if np.ndim(model) == 1 and part.shape == (len(model), 1):
                raise Wrong(finding, "column-shape")
            is_padded = part.shape == (1, *np.shape(model))
            raise Wrong(finding, "wrong-shape", advice=_PADDED if is_padded else "")
        if not isinstance(model, str) and np.isfinite(model).all() and not np.isfinite(part).all():
            raise Wrong(f"`{where}` holds NaN or infinity.", "not-finite")


def leaves(answer: Any, path: Path = ()) -> dict[Path, Any]:
    """Return each word or array in an answer, by its path."""
    if not isinstance(answer, dict | tuple):
        return {path: answer}
    parts = answer.items() if isinstance(answer, dict) else enumerate(answer)
    return {k: leaf for key, part in parts for k, leaf in leaves(part, (*path, key)).items()}


def subscripts(path: Path) -> str:
    return "".join(f"[{key!r}]" for key in path)


def within(absolute: float = 1e-7, relative: float = 0.0, each: float = 0.0) -> Same:
    """Return a comparison that allows the sum of three errors.

    They are `absolute`, `relative` times an array's largest size, and `each` times the entry's.
    """

    def near(part: Any, model: Any) -> bool:
        if isinstance(model, str):
            return bool(part == model.casefold())
        size = np.max(np.abs(model), where=np.isfinite(model), initial=0.0)
        return np.allclose(part, model, each, absolute + relative * size, equal_nan=True)

    return lambda answer, like: all(map(near, leaves(answer).values(), leaves(like).values()))


# Loose enough for a guard such as `+ 1e-8` under a division, which does no harm.
close = within(5e-6, relative=1e-6)


def same_partition(labels: Any, others: Any) -> bool:
    """Say whether two lists of labels group the rows alike, whatever the groups are called."""
    a, b = np.asarray(labels), np.asarray(others)
    return np.array_equal(a[:, None] == a, b[:, None] == b)


def agree(answer: Any, other: Any, same: Same | None = None) -> bool:
    """Say whether two answers, as `read` returns them, match in shape, and by `same` in value."""
    if answer is None or other is None:
        return False
    shapes, others = ([np.shape(part) for part in leaves(one).values()] for one in (answer, other))
    with np.errstate(all="ignore"):
        return shapes == others and (same is None or same(answer, other))


def gaps(answer: Any) -> list[bool]:
    """Say, for each place in an answer, whether it is still `...` or None."""
    if isinstance(answer, dict):
        answer = list(answer.values())
    if isinstance(answer, tuple | list):
        return [gap for part in answer for gap in gaps(part)]
    return [answer is ... or answer is None]


def listing(values: Mapping[str, Any], digits: int | None = None) -> str:
    """Return a line for each name and value, as Python that a learner can paste."""
    return "\n".join(f"{name} = {as_text(value, digits)}" for name, value in values.items())


def as_text(value: Any, digits: int | None = None) -> str:
    """Write an input as it is, or a result to so many `digits`, with whole numbers as such."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {as_text(v, digits)}" for key, v in value.items()) + "}"
    if isinstance(value, tuple | list):
        parts = ", ".join(as_text(part, digits) for part in value)
        return f"[{parts}]" if isinstance(value, list) else f"({parts})"
    if isinstance(value, np.ndarray):
        if value.size > 48:
            return f"<an array of shape {value.shape}>"
        if digits and value.dtype.kind == "f" and np.all((abs(value) < 1e9) & (value % 1 == 0)):
            value = value.astype(int)
        entries = as_text(value.tolist(), digits)
        return f"np.array({entries})" if value.ndim else entries
    if isinstance(value, float):
        return repr(float(f"{value:.{digits or 12}g}") + 0.0)  # adding 0.0 turns -0.0 into 0.0
    if isinstance(value, np.random.Generator):
        return "np.random.default_rng()"
    if callable(value):
        return f"<a function: {getattr(value, '__name__', 'unnamed')}>"
    return repr(value) if isinstance(value, str) else str(value)


def _as_numbers(value: Any) -> Any:
    """Return `value` as a new float array, or None if it is anything but real numbers."""
    try:
        array = np.asarray(value)
        if array.dtype.kind == "c" and not array.imag.any():  # as np.linalg.eig may return
            array = array.real
        if array.dtype.kind == "O":  # such as fractions; `float` refuses None, as NumPy does not
            return np.array([float(entry) for entry in array.flat]).reshape(array.shape)
        return array.astype(float) if array.dtype.kind in "biuf" else None
    except (TypeError, ValueError, OverflowError):
        return None


def _misfit(answer: Any, like: Any) -> str:
    """Say why `answer` cannot be read in the form of `like`."""
    if answer is None:
        return "it is None, which `shuffle`, `.sort()` and `.append()` return: they work in place"
    if isinstance(like, dict) and isinstance(answer, Mapping):
        missing = [k for k in like if k not in answer]
        extra = [k for k in answer if k not in like]
        return f"it lacks {missing[0]!r}" if missing else f"it also has {reprlib.repr(extra[0])}"
    if isinstance(like, tuple) and isinstance(answer, tuple | list):
        return f"it has {len(answer)}"
    if not isinstance(like, dict | tuple | str):
        parts = answer if isinstance(answer, tuple | list) else [answer]
        if any(isinstance(part, str) for part in parts):
            return "it holds text. Write numbers and fractions without quotes"
        if isinstance(answer, np.ndarray | np.generic | complex) and np.iscomplexobj(answer):
            return "it holds complex numbers"
        if len(parts) > 1 and all(_as_numbers(part) is not None for part in parts):
            return "it is in pieces of different shapes, which `np.append` would join"
    return f"it is of type `{type(answer).__name__}`"


def _describe(like: Any) -> str:
    if isinstance(like, dict):
        return f"a dict with the keys {', '.join(map(repr, like))}"
    if isinstance(like, tuple):
        return f"a tuple of {len(like)} parts"
    if isinstance(like, str):
        return "a word in quotes"
    return f"one list or array of shape {np.shape(like)}" if np.ndim(like) else "one number"
