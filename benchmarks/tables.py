"""`load_table` against pandas, which is told the layout that we must work out."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.timing import Race
from sumsq import load_table
from sumsq.tables import Table

ROWS, COLUMNS, BLOCK = 1_000_000, 20, 10_000


def races() -> Iterator[Race]:
    """Yield a race for each way to save a million rows, a wide table and a workbook."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(50, 20, (BLOCK, COLUMNS)).round(4)).add_prefix("x")
    named = frame.assign(x0=rng.choice(["Adelie", "Chinstrap", "Gentoo"], BLOCK))
    ids = [f"C@{i}" for i in range(BLOCK)]  # @ stands for the number of the block
    labels = {f"x{j}": rng.choice([f"kind {k}" for k in range(10 * j)], BLOCK) for j in range(1, 6)}
    days = np.datetime64("2020-01-01") + rng.integers(0, 1500, BLOCK)
    layouts: list[tuple[str, pd.DataFrame, dict[str, Any], str]] = [
        ("plain", frame, {}, "\n"),
        ("semicolons, decimal commas, CRLF", frame, {"sep": ";", "decimal": ","}, "\r\n"),
        ("one text column", named, {}, "\n"),
        ("a different name in each row", frame.assign(x0=ids), {}, "\n"),
        ("dates and five categories", frame.assign(x0=days, **labels), {}, "\n"),
    ]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")  # each file lasts until the next race
        for name, block, options, ending in layouts:
            text = block.to_csv(index=False, lineterminator=ending, **options)
            header, body = text.split("\n", 1)
            blocks = (body.replace("@", f"{i:03}") for i in range(ROWS // BLOCK))
            path.write_bytes(f"{header}\n{''.join(blocks)}".encode())
            yield race(f"{ROWS:,} × {COLUMNS}, {name}", path, partial(pd.read_csv, **options))
        wide = pd.DataFrame(rng.normal(50, 20, (100, 10_000)).round(4)).add_prefix("x")
        wide.to_csv(path, index=False)
        yield race("100 × 10,000", path, pd.read_csv)
        named[:3000].to_excel(book := Path(folder, "table.xlsx"), index=False)
        yield race(f"3,000 × {COLUMNS}, a workbook", book, pd.read_excel)


def race(size: str, path: Path, read: Callable[[Path], Any]) -> Race:
    ours, peer = partial(load_table, path), partial(read, path)
    return Race("load_table", size, ours, peer, same_numbers, target=1 / 1.5, against="pandas")


def same_numbers(ours: Table, peer: pd.DataFrame) -> bool:
    return np.array_equal(ours.X, peer.select_dtypes("number").to_numpy())
