"""A calibration as files: what `mcqlab benchmark` writes, what a project keeps, and what ships."""

import io
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from mcqlab.benchmarks.calibration import FORMAT_VERSION, KIND, Benchmark, Summary
from mcqlab.core.errors import InputError
from mcqlab.core.proportions import Z_90
from mcqlab.core.records import from_json, to_json
from mcqlab.core.resources import resource
from mcqlab.formats.tables import csv_bytes, read_folder
from mcqlab.formats.tables.cells import unguard_formula

SHIPPED = resource("checkpoints") / "benchmarks"
FLAG_RULES = {
    "suspect_label": "Stronger models miss it",
    "solved_by_none": "Solved by none",
    "solved_by_all": "Solved by all",
}
_SUMMARY = "summary.json"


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


def benchmark_files(benchmark: Benchmark, derived: bool = True) -> dict[str, bytes]:
    tables = {"items": benchmark.items, "models": benchmark.models}
    tables |= {"information": benchmark.information, "flags": flagged_items(benchmark)} if derived else {}
    return {f"{name}.csv": csv_bytes(table.round(5)) for name, table in tables.items()} | {
        _SUMMARY: to_json(benchmark.summary, 1).encode()
    }


def from_files(files: Mapping[str, bytes]) -> Benchmark:
    try:
        summary = from_json(Summary, files[_SUMMARY])
        texts = dict.fromkeys(["item_id", "model", "third", "same_as"], unguard_formula)
        items, models = (
            pd.read_csv(io.BytesIO(files[f"{name}.csv"]), converters=texts) for name in ("items", "models")
        )
    except (KeyError, ValueError) as error:
        raise InputError("This is not a calibration from `mcqlab benchmark`, or it is damaged.") from error
    if summary.kind != KIND or summary.format_version > FORMAT_VERSION:
        raise InputError("This calibration was saved by a newer mcqlab. Upgrade mcqlab to use it.")
    return Benchmark(summary, items, models)


def load_benchmark(folder: Path) -> Benchmark:
    """From a folder, or by the name of a shipped calibration's."""
    folder = folder if folder.is_dir() else SHIPPED / folder.name
    return from_files(read_folder(folder, [_SUMMARY, "items.csv", "models.csv"]))


@cache
def shipped_benchmarks() -> dict[str, Benchmark]:
    loaded = (load_benchmark(folder) for folder in sorted(SHIPPED.iterdir()) if folder.is_dir())
    return {benchmark.summary.name: benchmark for benchmark in loaded}
