"""A Jupyter kernel for code that may loop, crash or print without end."""

import ast
import json
import os
import queue
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from sumsq.base.extras import require

_START_LIMIT = 120.0
_INTERRUPT_LIMIT = 5.0
_INSIDE = "__import__('sumsq.cli.inside').cli.inside"


class CodeFailed(Exception):
    """The code raised or ran out of time. A second argument is the error."""


class KernelLost(CodeFailed):
    """The kernel died or could not be interrupted, and its variables are gone."""


@dataclass
class Kernel:
    """A running kernel. `fresh_kernel` makes one."""

    manager: Any
    client: Any

    def verdict(self, exercise_id: str, limit: float) -> Any:
        """Call `sumsq.cli.inside.verdict` in the kernel, and return what its JSON holds."""
        reply = self.run("", limit, value=f"{_INSIDE}.verdict({exercise_id!r}, globals())")
        value = reply["user_expressions"]["value"]
        if value["status"] != "ok":
            raise CodeFailed(f"raised {value['ename']}")
        return json.loads(ast.literal_eval(value["data"]["text/plain"]))

    def run(self, code: str, limit: float, **expressions: str) -> Any:
        """Run a cell's code for at most `limit` seconds, and return the kernel's reply."""
        request = self.client.execute(
            code, user_expressions=expressions, allow_stdin=False, stop_on_error=False
        )
        if (reply := self._reply(request, limit)) is None:
            self.manager.interrupt_kernel()
            failure = CodeFailed if self._reply(request, _INTERRUPT_LIMIT) else KernelLost
            raise failure(f"ran for over {limit:g} s")
        if reply["status"] != "ok":
            name = reply.get("ename", "an error")
            raise CodeFailed(f"raised {name}", f"{name}: {reply.get('evalue', '')}"[:400])
        return reply

    def _reply(self, request: str, limit: float) -> Any:
        deadline = time.monotonic() + limit
        while time.monotonic() < deadline:
            try:
                message = self.client.get_shell_msg(timeout=0.1)
            except queue.Empty:
                if not self.manager.is_alive():
                    raise KernelLost("crashed Python") from None
            else:
                if message["parent_header"].get("msg_id") == request:
                    return message["content"]
        return None


@contextmanager
def fresh_kernel() -> Iterator[Kernel]:
    """Start a kernel of this very interpreter, in an empty folder, and kill it afterwards."""
    jupyter = require("jupyter_client", "grade")
    require("ipykernel", "grade")
    # With no folders to search, "python3" can only mean the kernel that has this package.
    specs = jupyter.kernelspec.KernelSpecManager(kernel_dirs=[])
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        manager = jupyter.KernelManager(
            kernel_name="python3",
            kernel_spec_manager=specs,
            connection_file=os.path.join(folder, "kernel.json"),
        )
        # Only its owner can enter the folder. A socket's path has room for about 100 bytes.
        if os.name == "posix" and len(os.fsencode(folder)) < 95:
            manager.transport = "ipc"
            manager.ip = os.path.join(folder, "k")
        # The teacher's start-up files should not change a score, nor a learner's call of pip the
        # teacher's packages.
        env = os.environ | {"IPYTHONDIR": os.path.join(folder, "ipython"), "PYTHONSTARTUP": ""}
        env |= {"PIP_NO_INDEX": "1", "PIP_DRY_RUN": "1", "MPLBACKEND": "agg"}
        os.mkdir(work := os.path.join(folder, "work"))
        manager.start_kernel(
            cwd=work, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        client = manager.client()
        try:
            # Outputs travel on the iopub channel. With nobody listening, they are dropped.
            client.start_channels(iopub=False, stdin=False, hb=False, control=False)
            kernel = Kernel(manager, client)
            try:
                kernel.run(f"{_INSIDE}.prepare(get_ipython())", _START_LIMIT)
            except CodeFailed as error:
                raise OSError("A kernel would not start. Try `python -m ipykernel`.") from error
            yield kernel
        finally:
            client.stop_channels()
            manager.shutdown_kernel(now=True)
