"""The notebooks as a reader is given them: with a start page, and links that suit JupyterLab."""

import hashlib
import json
import re
from collections.abc import Iterator
from importlib import resources
from typing import Any

Notebook = dict[str, Any]
Cell = dict[str, Any]

START_PAGE = "start.ipynb"
EDITION = "sumsq_edition"  # in a copy's metadata: a digest of its cells as they were given

_SECTION_LINK = re.compile(r"(\]\([\w./-]+\.ipynb#)")
_HEADING = re.compile(r"#{1,6} (.*)")


def copies() -> dict[str, Notebook]:
    """Return every notebook of a reader's folder, by its path there."""
    shipped = {
        f"{part}/{file.name}": json.loads(file.read_bytes())
        for part in ("chapters", "exercises")
        for file in sorted(resources.files(f"sumsq.{part}").iterdir(), key=lambda file: file.name)
        if file.name.endswith(".ipynb")
    }
    notebooks = {START_PAGE: _start_page(shipped)} | shipped
    return {path: for_jupyterlab(notebook, path) for path, notebook in notebooks.items()}


def for_jupyterlab(notebook: Notebook, path: str) -> Notebook:
    """Return a copy that is marked with its edition, and whose links land on their sections.

    With jupyterlab-myst, JupyterLab cannot be trusted to scroll to a heading, only to a cell.
    So each heading begins a cell, whose id is the heading's anchor, and links name that id.
    """
    own_name = path.rpartition("/")[2]
    cells: dict[str, Cell] = {}
    for cell in notebook["cells"]:
        if cell["cell_type"] != "markdown":
            cells[cell["id"]] = cell
            continue
        text = "".join(cell["source"]).replace("](#", f"]({own_name}#")
        text = _SECTION_LINK.sub(r"\1cell-id=", text)
        for count, section in enumerate(_sections(text)):
            name = _anchor(section)
            if not name or name in cells:
                name = f"{cell['id']}-{count}"
            cells[name] = cell | {"id": name, "source": section.splitlines(keepends=True)}
    sources = json.dumps(["".join(cell["source"]) for cell in cells.values()])
    metadata = notebook["metadata"] | {EDITION: hashlib.sha256(sources.encode()).hexdigest()[:12]}
    return notebook | {"cells": list(cells.values()), "metadata": metadata}


def _sections(text: str) -> Iterator[str]:
    """Cut Markdown above each heading. A # inside a block of code begins a comment instead."""
    section = ""
    in_code = False
    for line in text.splitlines(keepends=True):
        in_code ^= line.startswith("```")
        if _HEADING.match(line) and not in_code and section.strip():
            yield section.strip("\n")
            section = ""
        section += line
    yield section.strip("\n")


def _anchor(section: str) -> str:
    """Return the anchor of the section's heading, in the characters that a cell's id allows."""
    heading = _HEADING.match(section)
    return re.sub(r"[^a-z0-9_-]", "", heading[1].lower().replace(" ", "-"))[:64] if heading else ""


def _start_page(shipped: dict[str, Notebook]) -> Notebook:
    """Return the page that greets a reader, with a list of the other notebooks."""
    lessons, appendices = [], []
    for name in sorted({path.partition("/")[2] for path in shipped}):
        chapter, sheet = f"chapters/{name}", f"exercises/{name}"
        path = chapter if chapter in shipped else sheet
        title = "".join(shipped[path]["cells"][0]["source"]).splitlines()[0].removeprefix("# ")
        if name.startswith("appendix"):
            appendices.append(f"- [{title}]({path})")
        elif name[0].isdigit():
            read = f"[{title}]({chapter})" if chapter in shipped else title.split(": ", 1)[-1]
            practise = f"[Exercises]({sheet})" if sheet in shipped else ""
            lessons.append(f"| {int(name[:2])} | {read} | {practise} |")
    template = (resources.files("sumsq.cli") / "start.md").read_text(encoding="utf-8")
    text = template.format(lessons="\n".join(lessons), appendices="\n".join(appendices))
    cell = {"cell_type": "markdown", "id": "start", "metadata": {}, "source": text}
    return shipped["chapters/index.ipynb"] | {"cells": [cell]}
