"""A calibration's flagged items, the files that `mcqlab benchmark` writes, and the calibrations that ship."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from mcqlab.benchmarks.calibration import Benchmark
from mcqlab.core.proportions import Z_90
from mcqlab.core.resources import resource
from mcqlab.formats.tables import csv_bytes

SHIPPED = resource("checkpoints") / "benchmarks"
FLAG_RULES = {
    "suspect_label": "Stronger models miss it",
    "solved_by_none": "Solved by none",
    "solved_by_all": "Solved by all",
}


def flagged_items(benchmark: Benchmark) -> pd.DataFrame:
    """A suspect label needs a negative correlation with ability beyond chance (one-sided 5%, uncorrected)."""
    items = benchmark.items
    z = np.arctanh(items["ability_r"].clip(-0.999, 0.999)) * np.sqrt((items["n"] - 3).clip(0))
    rules = (
        (z < -Z_90, "suspect_label", "warning", "Check the reference answer and how replies are graded."),
        (
            items["solved"] == 0,
            "solved_by_none",
            "advice",
            "Check the reference answer. If it is right, this is headroom.",
        ),
        (
            items["solved"] == 1,
            "solved_by_all",
            "information",
            "It tells these models nothing; drop it from a short form.",
        ),
    )
    parts = [
        items[chosen].assign(rule=rule, severity=severity, action=action) for chosen, rule, severity, action in rules
    ]
    flags = pd.concat(parts).sort_values("ability_r", kind="stable", ignore_index=True)
    flags["evidence"] = [
        f"Solved by {row.solved * row.n:.0f} of {row.n} models"
        + (f"; r with ability {row.ability_r:.2f}." if row.rule == "suspect_label" else ".")
        for row in flags.itertuples()
    ]
    return flags[["item_id", "rule", "severity", "evidence", "action", "a", "b"]]


def benchmark_files(benchmark: Benchmark) -> dict[str, bytes]:
    derived = {"information.csv": benchmark.information, "flags.csv": flagged_items(benchmark)}
    return benchmark.files() | {name: csv_bytes(table.round(5)) for name, table in derived.items()}


def load_benchmark(folder: Path) -> Benchmark:
    """From a folder, or by the name of a shipped calibration's."""
    return Benchmark.load(folder if folder.is_dir() else SHIPPED / folder.name)


@cache
def shipped_benchmarks() -> dict[str, Benchmark]:
    loaded = (load_benchmark(folder) for folder in sorted(SHIPPED.iterdir()) if folder.is_dir())
    return {benchmark.summary.name: benchmark for benchmark in loaded}
