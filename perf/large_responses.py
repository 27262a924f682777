"""`mcqlab analyze` on large simulated files, from CSV to results: `python perf/large_responses.py`."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from measure import run_command
from scipy.special import expit

LETTERS = np.frombuffer(b"ABCD", np.uint8)


def answers(rng: np.random.Generator, items: np.ndarray, count: int) -> np.ndarray:
    """A row of letters per person, for the items in that row of `items`. The key is A."""
    parameters = np.random.default_rng(1)
    a, b = parameters.lognormal(0.1, 0.3, count), parameters.normal(size=count)
    right = rng.random(items.shape) < expit(a[items] * (rng.normal(size=(len(items), 1)) - b[items]))
    return LETTERS[np.where(right, 0, rng.integers(1, 4, items.shape))]


def write_wide(path: Path, people: int, count: int) -> None:
    rng = np.random.default_rng(0)
    with path.open("wb") as file:
        file.write(",".join(["student_id", *(f"Q{n}" for n in range(count))]).encode() + b"\n")
        for start in range(0, people, 50_000):
            cells = np.full((50_000, 2 * count), ord(","), np.uint8)
            cells[:, 1::2] = answers(rng, np.tile(np.arange(count), (50_000, 1)), count)
            file.writelines(b"s%d%s\n" % (start + n, row.tobytes()) for n, row in enumerate(cells))


def write_long(path: Path, people: int, count: int, each: int = 40) -> None:
    rng = np.random.default_rng(0)
    items = np.array([rng.choice(count, each, replace=False) for _ in range(people)])
    letters = answers(rng, items, count).ravel().view("S1").astype(str)
    table = {"student_id": np.repeat(np.arange(people), each), "item_id": np.char.add("Q", items.ravel().astype(str))}
    pd.DataFrame(table | {"response": letters}).to_csv(path, index=False)


if __name__ == "__main__":
    for write, people, count in ((write_wide, 100_000, 100), (write_wide, 1_000_000, 100), (write_long, 50_000, 5000)):
        with tempfile.TemporaryDirectory() as scratch:
            source, key = Path(scratch) / "responses.csv", Path(scratch) / "key.csv"
            write(source, people, count)
            pd.DataFrame({"item_id": [f"Q{n}" for n in range(count)], "key": "A"}).to_csv(key, index=False)
            print(
                f"{people:,} x {count:,}:",
                run_command("analyze", source, "--key", key, "--out", Path(scratch) / "out"),
                flush=True,
            )
