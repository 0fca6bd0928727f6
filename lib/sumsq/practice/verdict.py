"""What a check concludes, and how that is shown in a notebook or a terminal."""

import sys
from dataclasses import dataclass
from typing import Any, Literal

from sumsq.display import plain

Status = Literal["passed", "failed", "error", "unattempted", "noted"]

# Colour goes on the border alone. The text keeps the page's own, so it reads on any theme.
_LOOKS: dict[Status, tuple[str, str, str]] = {
    "passed": ("✓", "Passed.", "#2e9160"),
    "failed": ("✗", "Not yet.", "#c8701a"),
    "error": ("!", "Your code stopped.", "#d9484f"),
    "unattempted": ("○", "Unattempted.", "#858585"),
    "noted": ("✎", "Noted.", "#3d85c6"),
}
_INHERIT = "color:inherit;background:none;border:0;white-space:pre-wrap;overflow-wrap:anywhere"


class Wrong(Exception):
    """Raised by a check that does not accept an answer.

    `finding` says what is wrong in prose, with code in backticks. `details` is shown verbatim.
    `mistake` names the cause, if it is known. `advice` explains a cause that the exercise does
    not list.
    """

    status: Status = "failed"

    def __init__(
        self, finding: str, mistake: str | None = None, details: str = "", advice: str = ""
    ):
        super().__init__(finding)
        self.finding = finding
        self.mistake = mistake
        self.details = details
        self.advice = advice


class Stopped(Wrong):
    """The learner's code raised, or ran out of time."""

    status = "error"


class Unattempted(Wrong):
    """The answer is still as the stub left it."""

    status = "unattempted"


@dataclass(repr=False)
class Result:
    """The verdict on one answer.

    `status` is "passed", "failed", "error" (the answer raised) or "unattempted", and "noted" for
    a prediction. `message` says why in plain text, and `html()` as HTML. `mistake` names the
    cause if it is known, with `+` between two causes, and is otherwise None.
    """

    status: Status
    finding: str
    details: str = ""
    advice: str = ""
    mistake: str | None = None
    _shown_in_cell = None

    @property
    def message(self) -> str:
        parts = f"{_LOOKS[self.status][1]} {self.finding}", self.details, self.advice
        return "\n\n".join(filter(None, parts))

    def __repr__(self) -> str:
        return f"Result(status={self.status!r}, mistake={self.mistake!r})"

    def html(self) -> str:
        symbol, headline, colour = _LOOKS[self.status]
        lead = f'<strong><span aria-hidden="true">{symbol}</span> {headline}</strong> '
        body = paragraph(self.finding, lead)
        if self.details:
            body += f'<pre style="{_INHERIT};margin:0.6em 0;padding:0">{plain(self.details)}</pre>'
        advice = filter(None, self.advice.split("\n"))
        return panel(body + "".join(map(paragraph, advice)), colour)

    def show(self) -> None:
        show(self.message, {"text/html": self.html()})
        if shell := _shell():
            self._shown_in_cell = shell.execution_count

    def _ipython_display_(self) -> None:
        # `check` has shown it already, and a cell that ends with `check` would show it again.
        if self._shown_in_cell != _shell().execution_count:
            self.show()


def paragraph(text: str, lead: str = "") -> str:
    """Return `text` as HTML, after the HTML `lead`, with what is in backticks set as code."""
    runs = [plain(run) for run in text.split("`")]
    runs[1::2] = [f'<code style="{_INHERIT};padding:0">{run}</code>' for run in runs[1::2]]
    return f'<p style="color:inherit;margin:0.4em 0">{lead}{"".join(runs)}</p>'


def panel(body: str, colour: str = "#3d85c6") -> str:
    """Return the HTML `body` in a box with a coloured edge."""
    return (
        f'<div class="sumsq-verdict" style="border-left:4px solid {colour};padding:0.2em 0.8em;'
        f'background:rgba(128,128,128,0.08);overflow-wrap:anywhere">{body}</div>'
    )


def show(text: str, rich: dict[str, str]) -> None:
    """Show `rich`, which maps media types to content, in a notebook; print `text` elsewhere."""
    if _shell():
        sys.modules["IPython.display"].display({"text/plain": text, **rich}, raw=True)
    else:
        say(text)


def say(text: str, end: str = "\n") -> None:
    """Print `text`, spelling out the characters that the terminal or pipe cannot take."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding), end=end, flush=True)


def _shell() -> Any:
    """Return the running IPython shell or None, without importing IPython."""
    ipython = sys.modules.get("IPython")
    return ipython and ipython.get_ipython()
