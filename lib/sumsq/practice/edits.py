"""The small changes that `repair` tries on a function's syntax tree."""

import ast
import contextlib
import copy
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

# A rank (lower is tried sooner), new text, what it concerns, and whether it deletes something.
Rewrite = tuple[int, str, str, bool]

_NUMPY = "__import__('numpy')"
_OPERATORS: dict[type, tuple[str, list[str]]] = {
    ast.Add: ("+", ["-", "*"]),
    ast.Sub: ("-", ["+"]),
    ast.Mult: ("*", ["/", "@", "+", "**"]),
    ast.Div: ("/", ["*"]),
    ast.FloorDiv: ("//", ["/", "%"]),
    ast.Mod: ("%", ["//"]),
    ast.MatMult: ("@", ["*"]),
    ast.Pow: ("**", ["*"]),
    ast.BitXor: ("^", ["**"]),
    ast.BitAnd: ("&", ["|"]),
    ast.BitOr: ("|", ["&"]),
}
_SIBLINGS = [
    {"sum", "mean", "median", "max", "min"},
    {"argmin", "argmax", "min"},
    {"minimum", "maximum", "min", "max"},
    {"append", "extend"},
    {"std", "var"},
    {"floor", "ceil", "round"},
    {"zeros", "ones"},
    {"ones", "eye"},
    {"zeros_like", "ones_like"},
    {"any", "all"},
    {"log", "log10", "log2", "exp"},
    {"sin", "cos", "tan", "sinh", "cosh", "tanh"},
    {"sort", "argsort", "unique"},
    {"dot", "outer"},
    {"sqrt", "square", "abs"},
    {"hstack", "vstack", "column_stack"},
]
_WITH_AN_AXIS = {"sum", "mean", "median", "max", "min", "std", "var", "norm", "sort", "delete"}
_WITH_AN_AXIS |= {"argmin", "argmax", "append", "concatenate", "repeat"}
_WRAPS = {
    _NUMPY + ".array({}, float)": "whether `{}` is an array, and of the right type",
    _NUMPY + ".sqrt({})": "whether `{}` needs a square root",
    "({}) ** 2.0": "whether `{}` needs a square",
    "abs({})": "whether `{}` may be negative",
    "-({})": "the sign of `{}`",
    "({}) * 2": "a factor of 2 in `{}`",
    "({}) / len({first})": "whether `{}` needs dividing by a count",
    "({}) / 2": "a factor of 2 in `{}`",
    "({}) * len({first})": "whether `{}` needs multiplying by a count",
    "({}) + 1": "whether `{}` should be a little larger",
    "({}) - 1": "whether `{}` should be a little smaller",
    _NUMPY + ".sum({})": "whether `{}` should be one number",
    _NUMPY + ".max({})": "whether `{}` should be one number",
    "({}).T": "whether `{}` needs transposing",
    "({}).ravel()": "the shape of `{}`",
    "({})[:, None]": "the shape of `{}`",
    "({})[0]": "the shape of `{}`",
    _NUMPY + ".diag({})": "the shape of `{}`",
    "({}).copy()": "whether `{}` is a copy, or the same array under another name",
}


@dataclass
class Edit:
    """A new value for `holder[key]`, where `holder` is a node's fields, or a list of nodes."""

    rank: int
    new: Any  # an expression's text, or a list of statements
    subject: str
    deletes: bool
    holder: Any
    key: Any
    place: tuple[str, int]  # the file and the line

    @contextlib.contextmanager
    def made(self) -> Iterator[None]:
        old = self.holder[self.key]
        if isinstance(self.new, str):
            with contextlib.suppress(SyntaxError):  # such as a sign before a slice: it will not run
                self.new = _grafted(ast.parse(self.new, mode="eval").body, old)
        self.holder[self.key] = self.new
        try:
            yield
        finally:
            self.holder[self.key] = old


def _grafted(new: ast.expr, old: ast.expr) -> ast.AST:
    """Return `new` holding the very pieces of `old`, so that a second edit can reach them."""
    known = {ast.dump(piece): piece for piece in [old, *ast.iter_child_nodes(old)]}
    for holder, key, child in _children(new):
        holder[key] = known.get(ast.dump(child), child)
    return new


def _children(node: ast.AST) -> Iterator[tuple[Any, Any, ast.expr | ast.stmt]]:
    """Yield each expression or statement in a node, after what holds it and its key there."""
    for field, value in ast.iter_fields(node):
        for key, child in enumerate(value) if isinstance(value, list) else [(field, value)]:
            if isinstance(child, ast.expr | ast.stmt):
                yield value if isinstance(value, list) else vars(node), key, child


def edits(function: ast.FunctionDef, file: str) -> Iterator[Edit]:
    """Yield the edits of a function that came from this file."""
    nodes = [node for statement in function.body for node in ast.walk(statement)]
    places = [n for n in nodes if isinstance(n, ast.Name | ast.Subscript)]
    stored = [ast.unparse(place) for place in places if isinstance(place.ctx, ast.Store)]
    names = list(dict.fromkeys([argument.arg for argument in function.args.args] + stored))
    for node in [function, *nodes]:
        for holder, key, child in _children(node):
            if isinstance(child, ast.stmt):
                for line, block, subject in _restatements(holder, key):
                    yield Edit(1, block, subject, True, holder, slice(None), (file, line))
            elif not isinstance(getattr(child, "ctx", None), ast.Store):
                for rewrite in [*_rewrites(child, node, names), *_additions(child, node, names)]:
                    yield Edit(*rewrite, holder, key, (file, child.lineno))


def _rewrites(node: ast.expr, parent: ast.AST, names: list[str]) -> Iterator[Rewrite]:
    """Yield the ways to change or delete something in an expression."""
    text = ast.unparse(node)
    show = ast.unparse
    match node:
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            sign, others = _OPERATORS[type(op)]
            a = f"({show(left)})"
            b = f"({show(right)})"
            for other in others:
                rank = int(other != others[0])
                yield rank, f"{a} {other} {b}", f"the `{sign}` in `{text}`", False
            if sign in "-/@":
                yield 0, f"{b} {sign} {a}", f"the order in `{text}`", False
            if (a, sign) == ("(1)", "/"):
                yield 0, f"{_NUMPY}.linalg.inv{b}", f"`{text}`, which works entry by entry", False
            for kept, lost in (a, right), (b, left):
                yield 1, kept, f"whether `{show(lost)}` belongs", not isinstance(lost, ast.Constant)
            for regrouped in _regroupings(left, op, right):
                yield 0, show(regrouped), f"the brackets in `{text}`", False
        case ast.UnaryOp(ast.USub() | ast.Invert(), operand):
            yield 0, show(operand), f"the `{text[0]}` in `{text}`", False
        case ast.Compare(left, [_], [right]):
            for sign in "<", "<=", ">", ">=", "==", "!=":
                yield 0, f"({show(left)}) {sign} ({show(right)})", f"the test `{text}`", True
        case ast.Constant(int() | float() as value):
            subject = f"the `{text}` in `{show(parent).splitlines()[0]}`"
            for number in sorted({value + 1, value - 1, 0, 1, value * 2} - {value}):
                yield int(abs(number - value) != 1), repr(number), subject, number == 0
            if value == 0:
                yield 1, "float('inf')", subject, True
        case ast.Attribute(value, "T"):
            yield 0, show(value), f"the transpose in `{text}`", False
        case ast.Attribute(value, name):
            for other in _siblings(name):
                subject = f"whether `{name}` is the right function"
                yield 0, f"({show(value)}).{other}", subject, name in ("any", "all")
        case ast.Subscript(value) if not text.startswith("np."):  # `np.r_` has no end
            yield 1, show(value), f"the index in `{text}`", False
        case ast.Call(function, arguments, keywords):
            short = show(function).rpartition(".")[2]
            for keyword in keywords:
                without = ast.Call(function, arguments, [k for k in keywords if k is not keyword])
                yield 0, show(without), f"the `{show(keyword)}` in `{text}`", False
            for axis in "01" if short in _WITH_AN_AXIS else "":
                changed = ast.Call(
                    function, arguments, [*keywords, ast.keyword("axis", ast.Name(axis))]
                )
                yield 0, show(changed), f"the axis of `{text}`", False
            if len(arguments) == 2:
                swapped = ast.Call(function, arguments[::-1], keywords)
                yield 0, show(swapped), f"the order in `{text}`", False
            for inner in arguments[:2]:
                yield 1, show(inner), f"whether `{short}` belongs in `{text}`", True
        case ast.Name("min" | "max" as name):
            other = "min" if name == "max" else "max"
            yield 0, other, f"whether `{name}` is the right function", False
        case ast.Name(name) if _is_value(node, parent):
            subject = f"whether `{name}` is the right variable in `{show(parent).splitlines()[0]}`"
            yield from ((2, other, subject, True) for other in names if other != name)


def _additions(node: ast.expr, parent: ast.AST, names: list[str]) -> Iterator[Rewrite]:
    """Yield the ways to add something to an expression."""
    text = ast.unparse(node)
    if isinstance(parent, ast.Assign | ast.AugAssign | ast.Return):
        subject = f"whether `{text}` lacks a term or a factor"
        yield from ((3, f"({text}) {s} {name}", subject, True) for s in "+-*/" for name in names)
    for wrap, subject in _WRAPS.items() if _is_value(node, parent) else []:
        rank = 4 if isinstance(node, ast.Name) else 3
        new = wrap.format(text, first=names[0] if names else "()")
        yield rank, new, subject.format(text), "shape" in subject or "one number" in subject


def _is_value(node: ast.expr, parent: ast.AST) -> bool:
    """Say whether a node may hold numbers, and is not a function, a module or a bare statement."""
    is_other = node is getattr(parent, "func", None) or getattr(node, "id", "") == "np"
    may_be = isinstance(node, ast.BinOp | ast.Call | ast.Name | ast.Subscript)
    return may_be and not is_other and not isinstance(parent, ast.Expr)


def _siblings(name: str) -> list[str]:
    return sorted({other for group in _SIBLINGS if name in group for other in group} - {name})


def _regroupings(left: ast.expr, op: ast.operator, right: ast.expr) -> Iterator[ast.expr]:
    """Yield the operation with a bracket moved, as in a / b * c to a / (b * c)."""
    if isinstance(left, ast.BinOp):
        yield ast.BinOp(left.left, left.op, ast.BinOp(left.right, op, right))
    if isinstance(right, ast.BinOp):
        yield ast.BinOp(ast.BinOp(left, op, right.left), right.op, right.right)
    if isinstance(left, ast.Call) and left.args:
        inside = ast.BinOp(left.args[0], op, right)
        yield ast.Call(left.func, [inside, *left.args[1:]], left.keywords)


def _restatements(block: list[Any], i: int) -> Iterator[tuple[int, list[ast.stmt], str]]:
    """Yield a line, the block with its statement changed or moved, and what is at issue."""
    before, this, after = block[:i], block[i], block[i + 1 :]

    def said(text: str, subject: str) -> tuple[int, list[ast.stmt], str]:
        return this.lineno, [*before, *ast.parse(text).body, *after], subject

    match this:
        case ast.AugAssign(target, op, value) if type(op) in _OPERATORS:
            name = ast.unparse(target)
            text = ast.unparse(value)
            sign = _OPERATORS[type(op)][0]
            subject = f"`{sign}=`, which changes an array in place, under every name that it has"
            yield said(f"{name} = {name} {sign} ({text})", subject)
        case ast.Assign([ast.Name() | ast.Subscript() as target], value):
            text = f"{ast.unparse(target)} += ({ast.unparse(value)})"
            yield said(text, "whether it should replace the old value")
        case ast.For(body=body) | ast.While(body=body) | ast.If(body=body):
            subject = "whether it belongs inside the `if` or the loop"
            head, tail = copy.copy(this), copy.copy(this)
            head.body, tail.body = body[:-1], body[1:]
            yield body[-1].lineno, [*before, head, body[-1], *after], subject
            yield body[0].lineno, [*before, body[0], tail, *after], subject
