"""Read the committed notebooks, and run their code without the cost of a kernel."""

import contextlib
import io
import linecache
from functools import cache

import nbformat

from sumsq.practice.registry import notebook_of


def read(chapter, folder):
    return nbformat.reads(notebook_of(chapter, folder).read_text(encoding="utf-8"), as_version=4)


def tags(cell):
    return set(cell.metadata.get("tags", []))


def run(code, namespace):
    """Run a cell with its text on record, as a kernel does, and return the namespace."""
    file = f"<cell {hash(code)}>"
    linecache.cache[file] = len(code), None, code.splitlines(True), file
    exec(compile(code, file, "exec"), namespace)
    return namespace


@cache
def variables(chapter, folder):
    """Return what a notebook has defined once it has run, leaving out the grader's own cells."""
    namespace = {"__name__": "__main__"}
    with contextlib.redirect_stdout(io.StringIO()):
        for cell in read(chapter, folder).cells:
            if cell.cell_type == "code" and not cell.source.startswith(("check(", "progress(")):
                run(cell.source, namespace)
    return namespace
