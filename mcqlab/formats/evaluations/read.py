"""Which model solved which item, from tables and logs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from mcqlab.core.errors import InputError
from mcqlab.core.words import listing
from mcqlab.formats.evaluations.logs import log_rows
from mcqlab.formats.responses import columns, options
from mcqlab.formats.tables import Source, Upload, clean_text, csv_bytes, header_key, limits, load, read_categories

_LOG_SUFFIXES = (".json", ".jsonl", ".jsonlines", ".ndjson")
_MODEL = re.compile(r"(?:model|system|subject|llm)(?:name|id)?|column1|name")
_ITEM = re.compile(rf"{columns.ITEM.pattern}|(?:doc|example|sample|instance)(?:id)?")
_SCORE = re.compile(r"(?:is)?correct|score|response|acc(?:uracy)?|exactmatch|solved|pass(?:ed)?|result")
_NOT_AN_ITEM = re.compile(r"total|sum|mean|average|accuracy|acc|score|rank|remarks?|notes?|comments?")
_COLUMNS = ["model", "task", "item", "metric", "filter", "value"]


class ChoiceNeededError(InputError):
    def __init__(self, kind: str, choices: Sequence[str]) -> None:
        super().__init__(f"Choose a {kind}. The logs have: {listing(choices, 10)}.", f"Use --{kind}.")
        self.kind, self.choices = kind, choices


@dataclass(frozen=True)
class Results:
    """`scores` is models x items: 1, 0, or NaN for an item that a model did not run."""

    name: str
    scores: pd.DataFrame = field(repr=False)


def read_results(
    sources: Source | Sequence[Source], metric: str | None = None, answer_filter: str | None = None
) -> Results:
    """Read wide or long tables, py-irt's JSON Lines, and lm-evaluation-harness and Inspect logs, or folders of them."""
    every = [sources] if isinstance(sources, str | Path | Upload | pd.DataFrame) else sources
    files = [load(source) for given in every for source in _expand(given)]
    logs = [file for file in files if file.name.lower().endswith(_LOG_SUFFIXES)]
    parts = [_table_rows(file) for file in files if file not in logs]
    if rows := log_rows(logs):
        chosen = _choose(_choose(pd.DataFrame(rows, columns=_COLUMNS), "metric", metric), "filter", answer_filter)
        items = chosen["task"] + "/" + chosen["item"] if chosen["task"].nunique() > 1 else chosen["item"]
        parts.append(
            chosen.assign(item=items, value=_scores("The logs", chosen["value"].fillna("").astype(str), False))
        )
    if not parts or (long := pd.concat(parts)[["model", "item", "value"]].dropna().drop_duplicates()).empty:
        raise InputError(
            "These files hold no results for single items. For lm-evaluation-harness, add the samples files."
        )
    if (again := long.duplicated(["model", "item"])).any():
        model, item, _ = long[again].iloc[0]
        raise InputError(f"{model} has two different results for item {item}. Keep one run, or name the runs apart.")
    (rows_of, models), (columns_of, items) = pd.factorize(long["model"]), pd.factorize(long["item"])
    size = f"A table of {len(models):,} models by {len(items):,} items"
    limits.check(size, len(models) * len(items), limits.CELLS, "cells")
    scores = np.full((len(models), len(items)), np.nan)
    scores[rows_of, columns_of] = long["value"]
    name = Path(files[0].name).stem if len(files) == 1 else (rows[0][1] if rows else "") or f"{len(files)} files"
    return Results(name, pd.DataFrame(scores, list(models), list(items)))


def _expand(source: Source) -> list[str | Path | Upload]:
    """A harness samples file brings the results file beside it, which names its model."""
    if isinstance(source, pd.DataFrame):
        return [Upload("The data frame", csv_bytes(source))]
    if isinstance(source, Upload):
        return [source]
    path = Path(source)
    if path.is_dir():
        return [file for file in sorted(path.rglob("*")) if file.suffix.lower() in _LOG_SUFFIXES]
    beside = path.with_name(f"results_{path.stem.rpartition('_')[2]}.json")
    return [path, beside] if path.name.startswith("samples_") and beside.exists() else [path]


def _choose(rows: pd.DataFrame, kind: str, wanted: str | None) -> pd.DataFrame:
    choices = sorted(set(rows[kind]) - {""})
    if wanted not in choices and (len(choices) > 1 or (wanted and choices)):
        raise ChoiceNeededError(kind, choices)
    return rows[rows[kind].isin([wanted, ""])] if wanted else rows


def _header_score(cells: Sequence[str]) -> int:
    return sum(2 * bool(_MODEL.fullmatch(key)) + bool(_ITEM.fullmatch(key)) for key in map(header_key, cells[:20]))


def _table_rows(file: Upload) -> pd.DataFrame:
    frame = (table := read_categories(file, _header_score)).frame
    headers = list(frame)
    model, item, score = (columns.find(headers, pattern) for pattern in (_MODEL, _ITEM, _SCORE))
    is_transposed = item is not None and model is None
    label = (item if is_transposed else model) or headers[0]
    names = frame[label].astype(str).map(clean_text)
    keep = ~names.map(header_key).isin(["total", "mean", "average", header_key(label)])
    is_long_without_models = is_transposed and score is not None and names[keep].duplicated().any()
    if is_long_without_models or (model is None and item is None and all(map(options.score_of, names))):
        raise InputError(f"{file.name} needs a column named model.")
    if model and item and score:
        found = pd.DataFrame({"model": names, "item": frame[item].astype(str).map(clean_text), "value": frame[score]})[
            keep
        ]
    else:
        wanted = [header for header in headers if header != label and not _NOT_AN_ITEM.fullmatch(header_key(header))]
        table.refuse_repeats(wanted)
        cells = frame.loc[keep, wanted].astype(str).assign(_row=names[keep])
        found = cells.melt("_row", var_name="_column", value_name="_value", ignore_index=False)
        found.columns = ["item", "model", "value"] if is_transposed else ["model", "item", "value"]
    found["value"] = _scores(file.name, found["value"].astype(str), True)
    if (nameless := found["value"].notna() & ((found["model"] == "") | (found["item"] == ""))).any():
        raise InputError(f"{file.name}, row {nameless.idxmax()}: the model or the item has no name.")
    return found


def _scores(name: str, cells: pd.Series, has_rows: bool) -> pd.Series:
    meanings = {text: "nan" if options.is_blank(text) else options.score_of(text) for text in cells.unique()}
    if odd := [text for text, meaning in meanings.items() if meaning is None]:
        place = f"{name}, row {(cells == odd[0]).idxmax()}" if has_rows else name
        raise InputError(
            f"{place}: '{odd[0][:40]}' is neither right nor wrong. Results must be 0 or 1, without partial credit."
        )
    return cells.map(meanings).astype(float)
