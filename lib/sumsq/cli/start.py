"""`sumsq start`: give a reader notebooks of their own to work in."""

import json
import os
from pathlib import Path

from sumsq.cli.copies import EDITION, START_PAGE, Notebook, copies

# Notebooks that a reader may hold under the name that an earlier release gave them.
RENAMED = {"chapters/12-your-own-data.ipynb": "chapters/16-your-own-data.ipynb"}


def start(folder: Path, fresh: bool = False) -> None:
    """Copy the notebooks into `folder`, keeping every file that is already there.

    Say which of those this release has changed. With `fresh`, put a new copy beside each.
    """
    notebooks = copies()
    changed = []
    copied = 0
    for name, notebook in notebooks.items():
        if _write_if_new(notebook, folder / name):
            copied += 1
        elif not _began_as(notebook, folder / name):
            changed.append(name)
    print(f"Copied {copied} notebook{'s' * (copied != 1)} into {folder}.")
    if copied < len(notebooks):
        print(f"Kept the {len(notebooks) - copied} that you already have, untouched.")

    if changed:
        print("\nThis release has changed these since your copies were made:")
        for name in changed:
            beside = _place_beside(notebooks[name], folder / name)
            if fresh:
                _write_if_new(notebooks[name], beside)
            print(f"  {name}" + (f" (fresh copy: {beside.name})" if beside.exists() else ""))
        if not fresh:
            print("To put a fresh copy beside each, add --fresh.")
        print("Links open your copy. To replace it, rename or delete it and run this again.")
    for old, new in RENAMED.items():
        if (folder / old).exists():
            print(f"\nThis release has changed {old}, and calls it {new}.")
    print(f'\nTo begin, run: jupyter lab "{folder / START_PAGE}"')


def _began_as(notebook: Notebook, file: Path) -> bool:
    """Say whether `file` is a copy of this edition, whatever the reader has done to its cells."""
    try:
        edition = json.loads(file.read_bytes())["metadata"][EDITION]
    except (OSError, ValueError, LookupError, TypeError):  # it has no mark, or is no notebook
        return False
    return bool(edition == notebook["metadata"][EDITION])


def _place_beside(notebook: Notebook, theirs: Path) -> Path:
    """Return the path of the fresh copy beside `theirs`, or a free one if there is none yet."""
    place = theirs.with_stem(f"{theirs.stem}-fresh")
    count = 1
    while os.path.lexists(place) and not _began_as(notebook, place):
        count += 1
        place = theirs.with_stem(f"{theirs.stem}-fresh-{count}")
    return place


def _write_if_new(notebook: Notebook, target: Path) -> bool:
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OSError(
            f"Cannot make the folder {target.parent}: {error.strerror}. Choose another place."
        ) from error
    try:
        file = target.open("x", encoding="utf-8")
    except FileExistsError:
        return False
    try:
        with file:
            json.dump(notebook, file, ensure_ascii=False, indent=1)
    except BaseException:
        target.unlink()  # or the next run would take half a notebook for the reader's work
        raise
    return True
