"""Evaluation logs as rows of model, task, item, metric, filter and value."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePath
from typing import Any

from mcqlab.core.errors import InputError
from mcqlab.formats.tables import Upload
from mcqlab.formats.tables.delimited import decode

Row = tuple[str, str, str, str, str, Any]
_SAMPLES = re.compile(r"samples_(.+)_(\d{4}-\d\d-\d\dT[\d.-]+)")
_INSPECT_GRADES = {"C": 1, "I": 0, "N": 0, "P": 0.5}


def log_rows(files: Sequence[Upload]) -> list[Row]:
    """lm-evaluation-harness keeps a model's name apart, in the results file with the same time stamp."""
    parsed = [(file.name, _records(file)) for file in files]
    names = {
        PurePath(name).stem.removeprefix("results_"): str(first["model_name"])
        for name, (first, *_) in parsed
        if "model_name" in first
    }
    rows: list[Row] = []
    for name, records in parsed:
        try:
            rows += _rows(name, records, names)
        except (KeyError, TypeError, AttributeError) as error:
            raise InputError(f"{name} lacks a field that such a log should have ({error}).") from error
    return rows


def _records(file: Upload) -> list[dict[str, Any]]:
    """One JSON value, or one per line."""
    text, decoder, space = decode(file.name, file.data, None)[0], json.JSONDecoder(), re.compile(r"\s*")
    records, position = [], 0
    try:
        while (position := space.match(text, position).end()) < len(text):  # type: ignore[union-attr]
            value, position = decoder.raw_decode(text, position)
            records += value if isinstance(value, list) else [value]
    except json.JSONDecodeError as error:
        raise InputError(f"{file.name}, line {error.lineno}: this is not JSON ({error.msg}).") from error
    except RecursionError as error:
        raise InputError(f"{file.name} is nested too deeply to be a log.") from error
    if not records or not all(isinstance(record, dict) for record in records):
        raise InputError(f"{file.name} holds no JSON objects.")
    return records


def _rows(name: str, records: Sequence[dict[str, Any]], models: Mapping[str, str]) -> Iterator[Row]:
    first = records[0]
    if "subject_id" in first:
        for record in records:
            yield from (
                (str(record["subject_id"]), "", item, "", "", value) for item, value in record["responses"].items()
            )
    elif "doc_id" in first:
        yield from _harness_rows(name, records, models)
    elif "eval" in first:
        yield from _inspect_rows(first)
    elif "model_name" not in first:
        raise InputError(f"{name} is not a log of lm-evaluation-harness or Inspect, nor py-irt's JSON Lines.")


def _harness_rows(name: str, records: Sequence[dict[str, Any]], models: Mapping[str, str]) -> Iterator[Row]:
    stem = PurePath(name).stem
    task, stamp = match.groups() if (match := _SAMPLES.fullmatch(stem)) else ("", stem)
    for record in records:
        metrics = record.get("metrics") or [key for key in ("acc", "acc_norm", "exact_match") if key in record]
        for metric in metrics:
            yield (
                models.get(stamp, f"run {stamp}"),
                task,
                str(record["doc_id"]),
                metric,
                record.get("filter", ""),
                record[metric],
            )


def _inspect_rows(log: dict[str, Any]) -> Iterator[Row]:
    """Only the first epoch: repeats of an item are not further items. A sample that failed to run has no score."""
    for sample in (sample for sample in log["samples"] if sample.get("epoch", 1) == 1):
        for scorer, score in (sample.get("scores") or {}).items():
            values = score["value"] if isinstance(score["value"], dict) else {"": score["value"]}
            for part, value in values.items():
                graded = _INSPECT_GRADES.get(value, value) if isinstance(value, str) else value
                yield (
                    log["eval"]["model"],
                    log["eval"]["task"],
                    str(sample["id"]),
                    f"{scorer}/{part}".rstrip("/"),
                    "",
                    graded,
                )
