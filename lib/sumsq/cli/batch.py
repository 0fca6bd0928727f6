"""Find the notebooks in what a teacher names: files, patterns, folders and zips."""

import glob
import io
import os
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

# An exercise notebook holds about 30 kB, or some megabytes after a print in a long loop.
SIZE_LIMIT = 200 * 10**6
MOST_NOTEBOOKS = 5000
# What an editor or a Mac leaves beside the real files.
_LITTER = re.compile(r"(^|[/\\])(\.ipynb_checkpoints|__MACOSX|\._|\.DS_Store)")


@dataclass
class File:
    """A file that was handed in: on the disk, or a `member` of the zip that is its `holder`."""

    name: str
    holder: "File | None" = None
    member: str = ""

    def read(self) -> bytes:
        """Return its content, or raise OSError or ValueError."""
        if self.holder is None:
            with open(self.name, "rb") as file:
                return _within_limit(file)
        with self.holder.unzipped() as archive, archive.open(self.member) as member:
            return _within_limit(member)

    @contextmanager
    def unzipped(self) -> Iterator[zipfile.ZipFile]:
        try:
            with zipfile.ZipFile(io.BytesIO(self.read()) if self.holder else self.name) as archive:
                yield archive
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
            raise ValueError("The zip is damaged, or has a password. Unpack it first.") from None


def collect(patterns: Sequence[str]) -> tuple[list[File], list[str]]:
    """Return the files to grade, and the names of the other files in the folders and zips.

    Nothing is unpacked, so a name in a zip is only ever a label.
    """
    notebooks, others = [], []
    for pattern in patterns:
        # On Windows the shell leaves `*.ipynb` for the program to expand.
        for name in ([] if os.path.exists(pattern) else sorted(glob.glob(pattern))) or [pattern]:
            for file in _inside(name):
                if file.name == name or file.name.lower().endswith((".ipynb", ".zip")):
                    notebooks.append(file)
                else:
                    others.append(file.name)
                if len(notebooks) > MOST_NOTEBOOKS:
                    raise ValueError(f"That is over {MOST_NOTEBOOKS:,} notebooks. Grade fewer.")
    return notebooks, others


def _inside(name: str) -> Iterator[File]:
    if not os.path.isdir(name):
        yield from _members(File(name))
        return
    for path in sorted(Path(name).rglob("*")):
        if path.is_file() and not _LITTER.search(str(path.relative_to(name))):
            yield from _members(File(str(path)))


def _members(file: File, depth: int = 2) -> Iterator[File]:
    """Yield a zip's files, and those of the zips in it, which learners hand in. Or else `file`."""
    if not (depth and file.name.lower().endswith(".zip")):
        yield file
        return
    try:
        with file.unzipped() as archive:
            members = sorted(archive.namelist())
    except (OSError, ValueError):
        yield File(file.name, holder=file)  # reading this fails likewise, and its row says why
        return
    for member in members:
        if not (member.endswith("/") or _LITTER.search(member)):
            yield from _members(File(f"{file.name}/{member}", file, member), depth - 1)


def _within_limit(file: IO[bytes]) -> bytes:
    content = file.read(SIZE_LIMIT + 1)
    if len(content) > SIZE_LIMIT:
        raise ValueError(f"It is over {SIZE_LIMIT // 10**6} MB. Clear its outputs and save it.")
    return content
