"""A page to hand back for each submission."""

import re
from html import escape
from pathlib import Path

from sumsq.cli.submission import Score
from sumsq.practice.registry import graded_of

_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Feedback on {name}</title>
<style>
:root {{ color-scheme: light dark }}
body {{ font: 1rem/1.5 system-ui, sans-serif; max-width: 46rem; margin: auto; padding: 1rem }}
h1, p, li {{ overflow-wrap: anywhere }}
h2 {{ font-size: 1.1rem; margin: 1.8rem 0 0.5rem }}
h2 code {{ font-weight: normal; opacity: 0.75 }}
</style>
<h1>{heading}</h1>
<p>{name}</p>
{body}
</html>
"""


def save_page(name: str, score: Score, folder: Path, taken: set[str]) -> None:
    """Write the page for a submission, under a plain name that is not yet `taken`."""
    stem = re.sub(r"[\W_]+", "-", name.removesuffix(".ipynb")).strip("-")[:55].rstrip("-")
    file = f"{stem}-feedback.html"
    number = 1
    while file.casefold() in taken:
        file = f"{stem}-feedback-{(number := number + 1)}.html"
    taken.add(file.casefold())
    heading = "Not graded"
    parts = [f"<p>{escape(note)}</p>" for note in score.notes]
    if score.chapter is not None:
        heading = f"Exercises {score.chapter}: {score.passed} of {len(score.results)} passed"
        for exercise in graded_of(score.chapter):
            if result := score.results.get(exercise.id):
                parts += [f"<h2>{escape(exercise.title)} <code>{exercise.id}</code></h2>"]
                parts += [result.html()]
    page = _PAGE.format(name=escape(name), heading=heading, body="\n".join(parts))
    (folder / file).unlink(missing_ok=True)  # or a link of that name would be written through
    (folder / file).write_text(page, encoding="utf-8", errors="replace")
