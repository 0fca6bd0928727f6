"""A Sphinx extension that adds the links which only make sense on the site.

They stay out of the notebooks, which also run from a learner's folder and in the browser.
`make site` sets SUMSQ_FULL_SITE, and only then is there a runtime, a PDF or a wheel to link to.
"""

import os
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx

PDF = "downloads/least-squares.pdf"


def is_full_site() -> bool:
    return bool(os.environ.get("SUMSQ_FULL_SITE"))


def add_links(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    folder, _, slug = docname.partition("/")
    sections = list(doctree.findall(nodes.section))

    if folder == "exercises" and slug != "index" and f"chapters/{slug}" in app.env.found_docs:
        chapter = f'<a href="../chapters/{slug}.html">Back to the chapter</a>'
        sections[0].insert(1, _paragraph(chapter))
    elif folder == "solutions":
        back = f'<a href="../exercises/{slug}.html">Back to the exercises</a>'
        sections[0].insert(1, _paragraph(f"This page gives the answers away. {back}."))


def write_root_page(app: Sphinx, error: Exception | None) -> None:
    """Lead from the site's root to the front page, with an icon so that none is sought in vain."""
    Path(app.outdir, "index.html").write_text(
        '<link rel="icon" href="_static/favicon.svg">\n'
        f'<meta http-equiv="Refresh" content="0; url={app.config.root_doc}.html">\n'
    )


def _paragraph(html: str) -> nodes.raw:
    return nodes.raw("", f'<p class="site-only">{html}</p>', format="html")


def setup(app: Sphinx) -> dict[str, Any]:
    app.connect("doctree-resolved", add_links)
    app.connect("build-finished", write_root_page)
    return {"parallel_read_safe": True}
