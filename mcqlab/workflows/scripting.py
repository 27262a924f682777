"""A project from a script: each function takes the path of its file, and does in one step what a page does."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pandas as pd

from mcqlab.core.administration import AnalysisSettings, Model
from mcqlab.core.errors import InputError
from mcqlab.core.responses import Blanks
from mcqlab.core.words import checked_name, listing
from mcqlab.formats.anchors import anchors_as_text
from mcqlab.formats.banks import KeyFormat
from mcqlab.formats.responses import read_responses
from mcqlab.formats.responses.options import AnswerFormat
from mcqlab.formats.tables import Source, Upload, csv_bytes, load, write_folder
from mcqlab.measure.linking import AnalysedAdministration
from mcqlab.store import Project
from mcqlab.workflows import administrations, uploads
from mcqlab.workflows.banks import Corrections, get_history, mark_cosmetic
from mcqlab.workflows.scale import get_analysed, model_of_scale

ProjectPath = str | Path | Project
_ADMINISTRATION_FILE = re.compile(r"(items|options|persons|information|flags|dif)\.csv|summary\.json")


def add_bank(
    project: ProjectPath,
    bank: Source,
    *,
    columns: Mapping[str, str] | None = None,
    key_format: KeyFormat | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    skip_bad_rows: bool = False,
    cosmetic: Collection[str] = (),
    overwrite: Collection[str] = (),
    dry_run: bool = False,
) -> uploads.Preview:
    """Add or update the bank, creating the project if need be. The result's `plan` lists the changes.

    Edits to the `cosmetic` ids keep their statistics. An edit or a rekey made in the project stays if the file's row
    has not changed, and a changed row that would undo a rekey is refused, unless its id is in `overwrite`.
    """
    file = Upload("The data frame", csv_bytes(bank)) if isinstance(bank, pd.DataFrame) else load(bank)
    with _opened(project, keep_new=not dry_run) as opened:
        carried = uploads.carried_corrections(opened, file)
        kept = {
            header: name for header, name in carried.columns.items() if not name or name not in (columns or {}).values()
        }
        corrections = Corrections(
            kept | dict(columns or {}), key_format, encoding or carried.encoding, sheet or carried.sheet
        )
        preview = uploads.preview_file(opened, file, corrections, cosmetic=cosmetic, overwritten=overwrite)
        if not skip_bad_rows:
            preview.receipt.require_clean()
        if unknown := {*cosmetic, *overwrite} - {item.tags.item_id for item in preview.plan.items.values()}:
            raise InputError(f"{file.name} has no item {listing(sorted(unknown))}.")
        if not dry_run:
            uploads.apply_preview(opened, preview)
            # An edit that an earlier upload made can still be called cosmetic.
            for item in preview.plan.items.values():
                if item.tags.item_id in cosmetic and item.version.parent and not item.version.is_cosmetic:
                    mark_cosmetic(opened, item.version, True)
    return preview


def add_responses(
    project: ProjectPath,
    responses: Source,
    key: Source | Mapping[str, str] | None = None,
    *,
    name: str | None = None,
    cut: float | None = None,
    model: Model | None = None,
    priors: bool = True,
    group: str | None = None,
    reference: str | None = None,
    anchors: Source | None = None,
    blanks: Blanks = "auto",
    answer_format: AnswerFormat | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    await_keys: bool = True,
    own_keys: bool = False,
) -> AnalysedAdministration:
    """Add an administration, tied to the bank's current versions. `cut` is a proportion correct.

    Raw answers with no key and no bank wait for a bank to score them, unless `await_keys` is off.
    With `own_keys`, the file's or `key`'s keys hold where the bank's differ, as for a sitting before a rekey.
    """
    with _opened(project) as opened:
        revision, bank = opened.revision(*administrations.TOPICS), get_history(opened).bank
        read = read_responses(
            responses,
            key,
            bank or None,
            group=group,
            answer_format=answer_format,
            encoding=encoding,
            sheet=sheet,
            unkeyed="await" if await_keys else "keep",
            own_keys=own_keys,
        )
        read = replace(read, name=checked_name(name)) if name else read
        group = read.group_column(group) if group else administrations.usual_settings(read).group
        settings = AnalysisSettings(
            model or model_of_scale(opened, read),
            priors,
            group,
            reference,
            blanks,
            None if anchors is None else anchors_as_text(anchors),
        )
        number = administrations.add_administration(opened, read, revision, settings, cut)
    return get_analysed(opened, number)


def export_project(project: ProjectPath, out: str | Path) -> list[Path]:
    """Write the bank, its difficulties, flags and decisions, and a folder for each administration."""
    from mcqlab.workflows.exports import project_files

    files, out = project_files(open_project(project)), Path(out)
    _refuse_foreign_files(out, files)
    write_folder(out, files)
    # An earlier export's files must not pass for this one's.
    for path in out.glob("*/*"):
        is_ours = path.parent.name.isdigit() and _ADMINISTRATION_FILE.fullmatch(path.name)
        if is_ours and path.relative_to(out).as_posix() not in files:
            path.unlink()
    return [out / name for name in files]


def open_project(project: ProjectPath) -> Project:
    opened = project if isinstance(project, Project) else Project(Path(project).absolute())
    if not opened.path.is_file():
        raise InputError(f"There is no project at {opened.path}.")
    return opened


@contextmanager
def _opened(project: ProjectPath, keep_new: bool = True) -> Iterator[Project]:
    """A project that is made here is removed again if the work fails, so that bad input writes nothing."""
    if isinstance(project, Project) or (path := Path(project).absolute()).exists():
        yield open_project(project)
        return
    new, is_kept = Project(path), False
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600, exist_ok=False)
    except OSError as error:
        raise InputError(f"Cannot create {path}: {error.strerror}.") from error
    try:
        new.initialise(path.stem)
        yield new
        is_kept = keep_new
    finally:
        if not is_kept:
            path.unlink()


def _refuse_foreign_files(out: Path, files: Mapping[str, bytes]) -> None:
    """The user's own bank.csv may well lie in that folder."""
    if (out / "administrations.csv").exists() and (out / "difficulties.csv").exists():
        return
    if taken := [
        *(name for name in files if (out / name).exists()),
        *(path.name for path in out.glob("[0-9]*/summary.json")),
    ]:
        raise InputError(f"{out} has a {taken[0]} that is not from an earlier export. Export to another folder.")
