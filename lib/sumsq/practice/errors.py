"""Put an exception in the learner's terms: the line, what was on it, and the usual cause."""

import ast
import functools
import re
import reprlib
import traceback
from collections.abc import Iterator
from types import FrameType
from typing import Any

import numpy as np

from sumsq.practice.calls import PRINT_LIMIT, Call, OutOfTime, call, is_learners
from sumsq.practice.source import nodes_in
from sumsq.practice.verdict import Stopped

# A name, a pattern in the line, the error or the values, and what it means. The first match counts.
CAUSES = [
    ("caret", r"bitwise_xor|for \^", "In Python `^` is not a power. A power is `**`."),
    (
        "holds-none",
        "NoneType",
        "Something here is None. `.sort()`, `.append()` and `shuffle` work in place and return "
        "None, as does a function with no `return`.",
    ),
    (
        "old-random",
        "Generator' object has no",
        "A generator has `integers`, `random`, `normal`, `choice` and `permutation`. Names such "
        "as `randint` and `rand` belong to the older `np.random`.",
    ),
    (
        "truth-of-array",
        "truth value of an",
        "`if`, `while`, `and`, `or`, `not` and Python's own `min` and `max` need one truth value, "
        "and got an array. Use `.any()` or `.all()` for a test, `&`, `|` and `~` for masks, and "
        "`np.where`, `np.minimum` or `np.maximum` to choose entry by entry.",
    ),
    (
        "brackets-for-call",
        "(function|method|Dispatcher|ufunc)' object|(function|method|Dispatcher|ufunc)' and"
        "|and '[\\w.]*(function|method)'",
        "A function stands here in place of its result. Call it with round brackets: `x.sum()`.",
    ),
    (
        "not-callable",
        "not callable",
        "Round brackets call a function, and this is not one. Indexing takes square brackets, a "
        "product needs `*`, `.shape` and `.T` take none, and a variable hides a function of the "
        "same name.",
    ),
    (
        "integers",
        "Cannot cast ufunc|Integers to negative",
        "An array of integers cannot hold fractions, so `+=` and its like refuse. Start from "
        "floats, or build a new array.",
    ),
    (
        "matrix-shapes",
        "matmul|not aligned|solve1?: Input operand|Incompatible dimensions",
        "These shapes do not fit. A product needs (a, b) and (b, c), and a system needs as many "
        "rows on each side. Is a transpose or a column of ones missing, or is `@` meant to be `*`?",
    ),
    (
        "mask-shapes",
        "boolean index did not match|boolean array indexing",
        "A mask must match the array that it indexes, and `a[mask] = b` needs one value for each "
        "true entry, as in `b[mask]`.",
    ),
    (
        "broadcast-shapes",
        "broadcast|shape mismatch|cannot reshape",
        "These shapes do not fit. Entry by entry, NumPy lines shapes up from the right, and each "
        "pair of sizes must be equal or include a 1. Which size is not what you meant?",
    ),
    (
        "joined-shapes",
        "all the input array|concatenat\\w+ axis|cannot be concatenated|must have the same shape",
        "Arrays are joined only if they have as many axes, and match on all but the joining one. "
        "`np.column_stack` makes vectors into columns, and `np.append` takes a lone number.",
    ),
    (
        "whole-tuple",
        r"inhomogeneous[\s\S]*is a tuple",
        "A tuple stands where an array is needed. `lstsq`, `eigh` and `svd` return several things, "
        "from which you must pick.",
    ),
    ("ragged", "inhomogeneous", "These pieces differ in shape, so they cannot make one array."),
    (
        "second-is-axis",
        r"np\.(min|max|concatenate)\([\s\S]*(to a scalar index|interpreted as an integer)",
        "The second argument of `np.min`, `np.max` and `np.concatenate` is the axis. `np.minimum` "
        "and `np.maximum` compare two things, and arrays to be joined go in one list.",
    ),
    (
        "not-one-number",
        "with a sequence|converted to Python scalars|__round__|to a scalar index",
        "One number is needed here, and an array or a list stands in its place. Python's own "
        "functions and those of `math` take single numbers, and a list cannot take many indices.",
    ),
    (
        "separate-arguments",
        "as a data type|data type not understood|elements must be 2- or 3",
        "NumPy took the second argument for a data type. A shape, or an array's entries, go in "
        "one pair of brackets of their own: `np.zeros((n, d))`.",
    ),
    (
        "not-whole",
        "interpreted as an integer|valid indices|indices must be|must be of integer|Cannot cast",
        "An index, a size or an axis must be an integer. `/` and `np.zeros` make floats, and "
        "a list takes one index.",
    ),
    (
        "no-such-axis",
        "AxisError|too many indices|tuple index out|dimensional array given|must be 1- or 2-d",
        "This array has another number of axes than the line assumes. A vector has only axis 0, "
        "and `np.delete` and `np.append` flatten a table unless they are given an `axis`.",
    ),
    (
        "past-the-end",
        "out of bounds|out of range",
        "An index runs past the end. Among n things the last is n − 1. Is it the right size?",
    ),
    (
        "not-square",
        "must be square",
        "`inv`, `solve` and `eigh` need a square matrix. A table with more rows than columns has "
        "no inverse: do you mean the product of its transpose with it?",
    ),
    (
        "singular",
        "Singular matrix|not positive definite",
        "This matrix has no inverse on this input: its columns are dependent, at least after "
        "rounding.",
    ),
    (
        "bad-chances",
        "(?i)probabilities|must be 1-dimensional|same size",
        "`rng.choice` needs a chance for each thing to draw from, none negative, adding up to 1. "
        "Have yours been divided by their sum?",
    ),
    (
        "nothing-there",
        "zero-size|(is|be) empty|empty (seq|iter)|no points",
        "The array or list is empty on this input, so it has no least, greatest or mean.",
    ),
    (
        "list-for-array",
        "'(list|tuple|range|generator|\\w+Result)'|multiply sequence|concatenate (list|tuple)",
        "A list or tuple stands where an array is needed. `np.array` converts a list, and `lstsq`, "
        "`eigh`, `svd`, `np.where(mask)` and `.shape` return tuples, from which you must pick.",
    ),
    (
        "number-for-array",
        "not iterable|not subscriptable|has no len|unsized|scalar variable|0-d array|item assign",
        "A single number stands where an array is needed. Has a sum or mean lost its `axis`, or "
        "a loop its `range`?",
    ),
    (
        "unpacking",
        "values to unpack",
        "The names on the left and the values on the right differ in number. To walk through two "
        "arrays side by side, a loop needs `zip`.",
    ),
    (
        "unknown-name",
        "NameError|UnboundLocalError",
        "That name has no value yet. Look at its spelling, at whether it needs `np.` or an "
        "import, and at whether it is set before this line.",
    ),
    (
        "array-for-list",
        "ndarray' object has no attribute '(append|extend|index|insert|pop|remove|count)'",
        "That is a method of lists, and this is an array. Keep a list, or use `.tolist()`.",
    ),
    (
        "no-such-name",
        "has no attribute|No module named|cannot import",
        "There is no such name there. Is it spelt otherwise, or a function in `np` or `np.linalg`?",
    ),
    (
        "arguments",
        "positional arg|keyword arg|required arg|multiple values|takes .*argument",
        "This call's arguments are not those that the function takes. Keep the stub's `def` line, "
        "and give arrays that are to be joined as one list.",
    ),
    ("unequal-rows", "Unequal numbers", "Were the features and the targets cut to the same rows?"),
    (
        "given-function",
        "(?m)^ValueError: `",
        "Look at what the task says that this function takes.",
    ),
    ("zero-division", "ZeroDivisionError", "The divisor is zero on this input."),
    (
        "out-of-domain",
        "math domain|expected a (positive|nonneg)|cannot convert float|OverflowError|not converge",
        "A number here is infinite, NaN, or outside what the function takes.",
    ),
    ("recursion", "RecursionError", "The function calls itself without end."),
]


def stopped(attempt: Call, signature: str) -> Stopped:
    """Return the verdict on a call that raised, or ran out of time."""
    error = attempt.error
    assert error is not None
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    steps = zip(frames, traceback.extract_tb(error.__traceback__), strict=False)
    last = [(frame, place) for frame, place in steps if is_learners(frame)][-1:]
    lines = [f"In {at.name}, line {at.lineno}:\n    {at.line}".rstrip() for _, at in last]
    if isinstance(error, OutOfTime):
        finding = f"`{signature}` was still running when its time was up."
        return Stopped(finding, "endless-loop", attempt.details("".join(lines)))
    lines.append(f"{type(error).__name__}: {error}"[:PRINT_LIMIT])
    details = "\n".join(lines + (_operands(*last[0]) if last else []))
    causes = ((name, words) for name, pattern, words in CAUSES if re.search(pattern, details))
    name, advice = next(causes, (None, ""))
    finding = f"`{signature}` raised an error on this input."
    return Stopped(finding, name, attempt.details(details), advice)


def _operands(frame: FrameType, at: traceback.FrameSummary) -> list[str]:
    """Describe the pieces of the operation that failed, and the variables on its line."""
    nodes = [n for n in nodes_in(at.filename) if isinstance(n, ast.expr | ast.stmt)]
    nodes = [n for n in nodes if n.lineno == at.lineno]
    span = at.colno, at.end_lineno, at.end_colno
    failed = [n for n in nodes if (n.col_offset, n.end_lineno, n.end_col_offset) == span]
    used = {*frame.f_locals, *frame.f_code.co_names}
    texts = [ast.unparse(piece) for node in failed[-1:] for piece in _pieces(node)]
    texts += [n.id for n in nodes if isinstance(n, ast.Name) and n.id in used]
    variables = frame.f_globals | dict(frame.f_locals)
    found = []
    for text in dict.fromkeys(texts or list(frame.f_locals)):
        result = call(functools.partial(eval, text, variables), {}, seconds=0.1)
        if result.error is None and (words := _describe(result.output)):
            found.append(f"    {text} {words}")
    return ["where", *found[:6]] if found else []


def _pieces(node: ast.AST) -> Iterator[ast.expr]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.List | ast.Tuple | ast.keyword):
            yield from _pieces(child)
        elif isinstance(child, ast.expr) and not isinstance(child, ast.Constant):
            yield child


def _describe(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"has shape {value.shape}{' and holds integers' if value.dtype.kind == 'i' else ''}"
    if isinstance(value, list | tuple):
        return f"is a {type(value).__name__} of length {len(value)}"
    if isinstance(value, np.generic):
        value = value.item()
    return f"is {reprlib.repr(value)}" if isinstance(value, int | float | str | None) else ""
