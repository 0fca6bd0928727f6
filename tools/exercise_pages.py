"""A Sphinx extension that prepares the pages of exercises.

Each exercise becomes a region with its id, and a link to its solution. That is the whole page
without scripts. With `make site` it also gets the script that adds the editors.
"""

from html import escape
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx

from tools.book_extension import is_full_site
from tools.sheets import Sheet, sheets

LIST = "exercises/index"


def prepare(app: Sphinx, doctree: nodes.document) -> None:
    folder, _, slug = app.env.docname.partition("/")
    if folder not in ("exercises", "solutions"):
        return
    page = next(doctree.findall(nodes.section))
    if app.env.docname == LIST:
        page += [_head(sheets()), *map(_listing, sheets())]
        return
    sheet = _sheet(slug)
    sections = {title.rawsource: title.parent for title in page.findall(nodes.title)}
    for task in sheet.tasks:
        section = sections[task.title]
        # The first id is the element's own; the heading's stays as a second name.
        section["ids"] = list(dict.fromkeys([task.id, *section["ids"]]))
        section["classes"].append("exercise")
        if folder == "exercises" and task.hints:
            link = f"../solutions/{slug}.html#{task.id}"
            text = f'<a rel="nofollow" href="{link}">The solution to “{escape(task.title)}”</a>'
            section.append(_html(f'<p class="site-only notebook-only">{text}</p>'))
    if folder == "exercises":
        _mark_cells(page, sheet)


def _sheet(slug: str) -> Sheet:
    [sheet] = [sheet for sheet in sheets() if sheet.slug == slug]
    return sheet


def _mark_cells(page: nodes.section, sheet: Sheet) -> None:
    """Mark what the script replaces, and drop the verdicts on answers that nobody has given."""
    cells = {c["cell_index"]: c for c in page.findall(nodes.container) if "cell_index" in c}
    for task in sheet.tasks:
        if task.stub is not None and task.check is not None:
            cells[task.stub]["classes"].append("answer-stub")
            cells[task.check]["classes"].append("notebook-only")
            del cells[task.check][1:]
    page.remove(cells[max(cells)].parent)  # the section that calls `progress`
    how_to = [child for child in page if isinstance(child, nodes.paragraph)][-1]
    how_to["classes"].append("notebook-only")
    page.insert(page.index(how_to) + 1, _head([sheet]))


def _head(shown: list[Sheet]) -> nodes.raw:
    return _html(f'<div data-chapters="{" ".join(str(sheet.number) for sheet in shown)}"></div>')


def _listing(sheet: Sheet) -> nodes.section:
    items = "".join(
        f'<li><a href="{sheet.slug}.html#{task.id}">{escape(task.title)}</a></li>'
        for task in sheet.tasks
        if task.hints
    )
    title = nodes.title(text=sheet.title)
    return nodes.section("", title, _html(f"<ul>{items}</ul>"), ids=[f"sheet-{sheet.number}"])


def _html(text: str) -> nodes.raw:
    return nodes.raw("", text, format="html")


def add_script(app: Sphinx, name: str, template: str, context: dict[str, Any], tree: Any) -> None:
    folder, _, slug = name.partition("/")
    if folder != "exercises":
        return
    if name != LIST:
        for task in _sheet(slug).tasks:
            # A section with a name is a region, to a screen reader.
            plain = f' id="{task.id}">'
            named = f' aria-label="{escape(task.title)}"{plain}'
            context["body"] = context["body"].replace(plain, named)
    if is_full_site():
        app.add_js_file("practice/main.js", type="module")
        app.add_css_file("practice/practice.css")


def setup(app: Sphinx) -> dict[str, Any]:
    app.connect("doctree-read", prepare, priority=400)  # before the contents are collected
    app.connect("html-page-context", add_script)
    return {"parallel_read_safe": True}
