"""Run one answer as its notebook would, and grade it. The page's worker loads this file.

Every request starts from an empty namespace, so a reload changes nothing. It holds the `id`, the
`answer`, its `check`, the cells `above` it (those with a `title` are the learner's earlier
answers), and the code of earlier answers that are `stuck` in a loop.
"""

import ast
import dis
import io
import json
import linecache
import traceback
from collections.abc import Callable, Iterator
from contextlib import redirect_stderr, redirect_stdout
from types import CodeType
from typing import Any

from sumsq.practice import learner
from sumsq.practice.exercise import Graded
from sumsq.practice.registry import find
from sumsq.practice.verdict import Result, panel, paragraph

MOST_OUTPUT = 10_000  # characters
Cell = dict[str, str]
Post = Callable[..., None]


class Output(io.TextIOBase):
    """Passes on what is printed as it comes, until there has been too much."""

    def __init__(self, post: Post):
        self.post = post
        self.room = MOST_OUTPUT

    def write(self, text: str) -> int:
        if text and self.room >= 0:
            self.post(text=text[: self.room])
            self.room -= len(text)
            if self.room < 0:
                self.post(text=f"\n[Only the first {MOST_OUTPUT:,} characters are shown.]")
        return len(text)


def serve(request: str, send: Callable[[str], None]) -> None:
    def post(**message: Any) -> None:
        send(json.dumps(message))

    post(outcome=attempt(post, **json.loads(request)))


def attempt(
    post: Post, id: str, answer: str, check: str, above: list[Cell], stuck: list[str]
) -> dict[str, str]:
    learner.forget()
    namespace: dict[str, Any] = {"__name__": "__main__"}
    notes = []
    for cell in needed(above, answer):
        title = cell.get("title")
        if cell["code"] in stuck:
            notes.append(f"Your answer to “{title}” was left out, because it runs for too long.")
            continue
        post(earlier=title and cell["code"])
        error = run(cell["code"], title or "a cell above", namespace, Output(ignore))
        if error and title:
            notes.append(f"Your answer to “{title}” stopped with `{type(error).__name__}`.")

    post(running=True)
    error = run(answer, "your answer", namespace, Output(post))
    result = verdict_on(id, check, namespace)
    if error and (not result or result.status == "unattempted"):
        result = Result("error", "It did not reach the end.", describe(error))
    elif error:
        post(text=describe(error))
    result = result or Result("unattempted", f"Keep the name in the stub: `{check}` looks for it.")

    remarks = panel("".join(map(paragraph, notes))) if notes and result.status != "passed" else ""
    return {"status": result.status, "html": result.html() + remarks}


def verdict_on(id: str, check: str, namespace: dict[str, Any]) -> Result | None:
    """Run the notebook's check. If its name is missing, the learner's own last check counts."""
    try:
        with redirect_stdout(Output(ignore)):
            result: Result = eval(check, namespace | {"check": learner.check})
    except NameError:
        return learner.standing(id, {}) if isinstance(find(id)[1], Graded) else None
    return result


def ignore(**message: Any) -> None:
    pass


def needed(above: list[Cell], answer: str) -> list[Cell]:
    """Return the book's cells, the predictions, and the answers that set a name which is read."""
    read = set(names(answer, "LOAD"))
    cells = []
    for cell in reversed(above):
        reads = set(names(cell["code"], "LOAD"))
        if "title" not in cell:
            cells.append(cell)
        elif "check" in reads or read.intersection(names(cell["code"], "STORE")):
            cells.append(cell)
            read |= reads
    return cells[::-1]


def names(code: str | CodeType, action: str) -> Iterator[str]:
    """Yield the global names that code would LOAD or STORE, within its functions too."""
    try:
        compiled = compile(code, "", "exec") if isinstance(code, str) else code
    except (SyntaxError, ValueError):
        return
    for step in dis.get_instructions(compiled):
        if step.opname in (f"{action}_NAME", f"{action}_GLOBAL"):
            yield step.argval
    for inner in compiled.co_consts:
        if isinstance(inner, CodeType):
            yield from names(inner, action)


def run(code: str, name: str, namespace: dict[str, Any], output: Output) -> BaseException | None:
    """Run a cell and print the value of its last line. Return what it raised, if anything."""
    linecache.cache[name] = (len(code), None, code.splitlines(keepends=True), name)
    try:
        with redirect_stdout(output), redirect_stderr(output):
            lines = ast.parse(code, name).body
            last = None
            if lines and isinstance(final := lines[-1], ast.Expr):
                last = ast.Expression(final.value)
                lines.pop()
            exec(compile(ast.Module(lines, []), name, "exec"), namespace)
            if last and (value := eval(compile(last, name, "eval"), namespace)) is not None:
                print(repr(value))
    except BaseException as error:
        return error
    return None


def describe(error: BaseException) -> str:
    """Return a traceback of the learner's own lines."""
    every = traceback.extract_tb(error.__traceback__)
    frames = [frame for frame in every if not frame.filename.endswith((".py", ">"))]
    lines = traceback.format_list(frames[-3:]) + traceback.format_exception_only(error)
    return "".join(lines)[-MOST_OUTPUT:]
