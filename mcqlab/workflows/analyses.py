"""Analyse an administration. The result is kept by what went into it, so a change elsewhere never repeats the work."""

import logging
import threading
from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Generic, TypeVar

from cachetools import LRUCache

from mcqlab.core.administration import Administration
from mcqlab.core.errors import InputError, describe_fault
from mcqlab.core.matrix import Matrix
from mcqlab.core.progress import Progress, silent
from mcqlab.formats.tables import Upload
from mcqlab.measure.analysis import Analysis, analyze
from mcqlab.measure.linking import AnalysedAdministration

_Value = TypeVar("_Value")
_MOST_CELLS, _FEWEST_CELLS = 300_000_000, 1_000_000


class CellCache(Generic[_Value]):
    """Holds as many results as come from 300 million answers, since one administration may dwarf a hundred others."""

    def __init__(self, answers_of: Callable[[_Value], Matrix]) -> None:
        def size(value: _Value) -> int:
            return int(min(max(answers_of(value).values.size, _FEWEST_CELLS), _MOST_CELLS))

        self._results: LRUCache[Hashable, _Value] = LRUCache(_MOST_CELLS, size)
        self._lock = threading.Lock()

    def get(self, key: Hashable, compute: Callable[[], _Value]) -> _Value:
        with self._lock:
            value = self._results.get(key)
        if value is None:
            value = compute()
            with self._lock:
                self._results[key] = value
        return value


_ANALYSES: CellCache[Analysis] = CellCache(lambda analysis: analysis.responses.choices)


def run_analysis(administration: Administration, progress: Progress = silent) -> AnalysedAdministration:
    """By itself, on its own scale."""
    responses, settings = administration.responses, administration.settings
    if administration.damage:
        raise InputError(administration.damage)

    def compute() -> Analysis:
        return analyze(
            responses,
            settings.model,
            priors=settings.priors,
            group=settings.group,
            reference=settings.reference,
            anchors=Upload("The anchors", settings.anchors.encode()) if settings.anchors else None,
            blanks=settings.blanks,
            progress=progress,
        )

    # The digest leaves out the people's groups and forms, which another project may hold otherwise.
    people = (administration.digest, responses.grouping_digest)
    key = (people, responses.name, responses.items, responses.notes, responses.blank_reading, settings)
    return AnalysedAdministration(administration, _ANALYSES.get(key, compute) if administration.digest else compute())


def analyse_as_far_as_possible(administration: Administration) -> AnalysedAdministration:
    """Settings that fitted once may not after a rekey or an upload, and nothing here may lock the project."""
    settings, causes = administration.settings, []
    attempts = {
        "": settings,
        "The anchors are not being used.": replace(settings, anchors=None),
        "No groups are compared.": replace(settings, group=None),
        "The settings are not being used.": type(settings)(),
    }
    for note, attempt in attempts.items():
        try:
            analysis = run_analysis(replace(administration, settings=attempt)).analysis
        except InputError as error:
            causes.append(error.message)
        except Exception as error:
            logging.getLogger(__name__).exception("An analysis failed")
            return AnalysedAdministration(administration, None, describe_fault(error))
        else:
            assert analysis
            noted = replace(analysis, notes=(f"{note} {causes[0]}", *analysis.notes)) if note else analysis
            return AnalysedAdministration(administration, noted)
    return AnalysedAdministration(administration, None, causes[0])
