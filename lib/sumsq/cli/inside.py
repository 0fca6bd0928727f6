"""What runs inside a grading kernel, before the learner's cells and after them."""

import dataclasses
import io
import json
import sys
from typing import Any

from sumsq.practice.learner import standing

_skipped = False


class _Nowhere(io.TextIOBase):
    def write(self, text: str) -> int:
        return len(text)


def prepare(shell: Any) -> None:
    """Drop all output, and skip what would install a package or run a shell command."""

    def skip(*arguments: Any, **options: Any) -> list[str]:
        global _skipped
        _skipped = True
        return []

    sys.stdout = sys.stderr = _Nowhere()
    shell.display_pub.publish = lambda *arguments, **options: None
    shell.system = shell.getoutput = skip
    for magic in "pip", "uv", "conda", "mamba", "micromamba":
        shell.register_magic_function(skip, "line", magic)
    # IPython's own `exit` would end the kernel a moment later, in some other cell.
    shell.user_ns.update(exit=sys.exit, quit=sys.exit)


def verdict(exercise_id: str, variables: dict[str, Any]) -> str:
    """Return, as JSON, the result that counts if there is one, and whether anything was skipped."""
    result = standing(exercise_id, variables)
    return json.dumps([result and dataclasses.asdict(result), _skipped])
