"""Send a plan's requests, saving each reply the moment it is checked."""

import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from dataclasses import replace
from pathlib import Path

from mcqlab.core.items import Bank, Item
from mcqlab.core.progress import Progress, silent
from mcqlab.formats.banks import as_bank
from mcqlab.formats.tables import Source
from mcqlab.llm.annotations import Annotation, Backend, Failure, Outcome, RequestError, StopRunError
from mcqlab.llm.journal import Annotated, Journal
from mcqlab.llm.plan import Plan, plan_requests
from mcqlab.llm.replies import parse_reply

Save = Callable[[Sequence[Outcome]], None]
BATCH_SIZE = 8
_FAILURES_IN_A_ROW = 8


def annotate(
    bank: Bank | Source,
    backend: Backend,
    population: str,
    *,
    journal: str | Path | None = None,
    batch_size: int = BATCH_SIZE,
    overwrite: bool = False,
    progress: Progress = silent,
) -> Annotated:
    """Add rationales and estimates to a bank. With a `journal` file, a rerun asks only for what is missing."""
    bank = as_bank(bank)
    kept = Journal(Path(journal) if journal else None, backend.model)
    plan = plan_requests(bank, population, backend.model, kept.annotations, batch_size, overwrite)
    run_plan(plan, backend, kept.save, progress)
    return kept.result(bank, plan, overwrite)


def run_plan(plan: Plan, backend: Backend, save: Save, progress: Progress = silent) -> str:
    """Requests under way when the run stops are paid for, so they are awaited and saved."""
    run, total = _Run(plan.population, backend, save), len(plan.items)
    # Saving nothing shows that replies can be saved, before any is paid for.
    save([])
    with ThreadPoolExecutor(backend.concurrency) as pool:
        pending = {pool.submit(run.request, batch) for batch in plan.batches}
        try:
            while pending:
                progress((run.annotated + run.failed) / total, f"{run.annotated:,} of {total:,} annotated")
                finished, pending = wait(pending, timeout=0.3, return_when=FIRST_COMPLETED)
                for request in finished:
                    request.result()
        finally:
            run.stopped.set()
    return f"Annotated {run.annotated:,} of {total:,} items." + (f" {run.failed:,} failed." if run.failed else "")


class _Run:
    def __init__(self, population: str, backend: Backend, save: Save) -> None:
        self.population, self.backend, self.save = population, backend, save
        self.annotated = self.failed = self.failures_in_a_row = 0
        self.stopped, self.lock = threading.Event(), threading.Lock()

    def request(self, batch: Mapping[str, Item]) -> None:
        if self.stopped.is_set():
            return
        try:
            self._record(*self._ask(batch))
        except Exception:
            self.stopped.set()
            raise

    def _ask(self, batch: Mapping[str, Item]) -> tuple[list[Outcome], str | None]:
        """The outcomes, and the cause if the request as a whole failed."""
        model = self.backend.model
        try:
            text, sent = self.backend.ask(self.population, batch)
        except RequestError as error:
            return [Failure(request, model, str(error)) for request in batch], str(error)
        parsed = parse_reply(text, batch, model)
        cause = "The reply left this item out." if parsed else "The reply was not the JSON that was asked for."
        outcomes = [parsed.get(request, Failure(request, model, cause)) for request in batch]
        stamped = [replace(outcome, sent=sent) if isinstance(outcome, Annotation) else outcome for outcome in outcomes]
        return stamped, None if parsed else cause

    def _record(self, outcomes: Sequence[Outcome], failure: str | None) -> None:
        annotated = sum(isinstance(outcome, Annotation) for outcome in outcomes)
        with self.lock:
            self.save(outcomes)
            self.annotated += annotated
            self.failed += len(outcomes) - annotated
            self.failures_in_a_row = self.failures_in_a_row + 1 if failure else 0
            if self.failures_in_a_row >= _FAILURES_IN_A_ROW:
                raise StopRunError(f"Stopped after {_FAILURES_IN_A_ROW} failed requests in a row. The last: {failure}")
