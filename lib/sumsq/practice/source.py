"""The text of a learner's code, as syntax trees. Python keeps it for cells and for files."""

import ast
import copy
import functools
import json
import linecache
from importlib import resources
from types import FunctionType
from typing import Any

_parse = functools.lru_cache(maxsize=4)(ast.parse)


def nodes_in(filename: str) -> list[ast.AST]:
    """Return every node of a file or cell, or none if Python has not kept its text."""
    try:
        return list(ast.walk(_parse("".join(linecache.getlines(filename)))))
    except SyntaxError:
        return []


def definition(function: Any) -> Any:
    """Return a copy of a function's `def`, or None. A lambda is given one."""
    if not isinstance(function, FunctionType):
        return None
    code = function.__code__
    found = [
        node
        for node in nodes_in(code.co_filename)
        if isinstance(node, ast.Lambda | ast.FunctionDef)
        and getattr(node, "name", "<lambda>") == code.co_name
        and [*getattr(node, "decorator_list", []), node][0].lineno == code.co_firstlineno
    ]
    if len(found) != 1:
        return None
    own = copy.deepcopy(found[0])
    result = vars(ast.parse("def answer(): return 0"))["body"][0]
    result.args = own.args
    if isinstance(own, ast.Lambda):
        result.body[0].value = own.body
    else:
        result.name = own.name
        result.body = own.body
    return result


def is_rewritten(function: Any, name: str) -> bool:
    """Say whether a function is seen to differ from the stub of that name, prints aside."""

    def steps(tree: ast.AST) -> list[str]:
        kinds = ast.Assign | ast.AugAssign | ast.Return
        return [ast.dump(node) for node in ast.walk(tree) if isinstance(node, kinds)]

    sheets = [f for f in resources.files("sumsq.exercises").iterdir() if f.name.endswith(".ipynb")]
    cells = [cell for sheet in sheets for cell in json.loads(sheet.read_bytes())["cells"]]
    texts = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    stubs = [steps(ast.parse(text)) for text in texts if text.startswith(f"def {name}(")]
    own = definition(function)
    return own is not None and steps(own) not in stubs
