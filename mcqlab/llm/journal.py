"""Replies kept as JSON Lines, for runs outside a project."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from mcqlab.core.errors import InputError
from mcqlab.core.items import Bank
from mcqlab.core.records import from_json, to_json
from mcqlab.llm.annotations import Annotation, Outcome
from mcqlab.llm.plan import Plan, apply_annotations
from mcqlab.llm.prompt import request_id


@dataclass(frozen=True)
class Annotated:
    """The bank with all that was answered, and why each other item was not, by its id."""

    bank: Bank
    errors: Mapping[str, str]

    def to_frame(self) -> pd.DataFrame:
        frame = self.bank.to_frame().drop(columns="annotation_error", errors="ignore")
        return frame.assign(annotation_error=frame["item_id"].map(self.errors).fillna("")) if self.errors else frame


class Journal:
    """One model's annotations, and this run's failures, by request id."""

    def __init__(self, path: Path | None, model: str) -> None:
        self.path, self.model = path, model
        self.annotations: dict[str, Annotation] = {}
        self.failures: dict[str, str] = {}
        for line in path.read_bytes().splitlines() if path and path.is_file() else []:
            # A killed run can leave half a line.
            with suppress(ValueError):
                if (annotation := from_json(Annotation, line)).model == model:
                    self.annotations[annotation.request] = annotation

    def save(self, outcomes: Sequence[Outcome]) -> None:
        new = {outcome.request: outcome for outcome in outcomes if isinstance(outcome, Annotation)}
        self.annotations |= new
        self.failures |= {outcome.request: outcome.cause for outcome in outcomes if not isinstance(outcome, Annotation)}
        if not self.path:
            return
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("a", encoding="utf-8") as file:
                file.writelines("\n" + to_json(annotation) for annotation in new.values())
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise InputError(f"Cannot save replies in {self.path}: {error.strerror}.") from error

    def result(self, bank: Bank, plan: Plan, overwrite: bool) -> Annotated:
        unanswered = plan.items.keys() - self.annotations.keys()
        errors = {
            item.item_id: self.failures.get(request, "There is no reply for this item yet.")
            for item in bank
            if (request := request_id(item, plan.population)) in unanswered
        }
        return Annotated(apply_annotations(bank, plan.population, self.model, self.annotations, overwrite), errors)
