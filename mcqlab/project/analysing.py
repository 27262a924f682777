"""How each of a project's administrations is analysed, and the result."""

from dataclasses import replace

from mcqlab.core.errors import InputError
from mcqlab.core.records import to_json
from mcqlab.core.responses import Responses
from mcqlab.formats.tables import Upload
from mcqlab.measure.analysis import Analysis, analyze
from mcqlab.project.administrations import (
    Options,
    administration,
    analysis_options,
    chosen_administration,
    list_administrations,
)
from mcqlab.project.database import Project, derived
from mcqlab.project.items import KEY_TOPICS


def set_analysis_options(project: Project, number: int, options: Options) -> None:
    """Options that cannot be analysed are refused, so that a page never opens on an error."""
    _analysis(project, number, options)
    with project.write("responses") as db:
        db.execute("UPDATE administrations SET options = ? WHERE id = ?", (to_json(options), number))


def current_analysis(project: Project) -> Analysis | None:
    number = chosen_administration(project)
    return None if number is None else _lenient_analysis(project, number, analysis_options(project, number))


def all_responses(project: Project) -> list[Responses]:
    numbers = list_administrations(project)
    return [administration(project, n).responses.with_blanks(analysis_options(project, n).blanks) for n in numbers]


@derived(*KEY_TOPICS)
def _analysis(project: Project, number: int, options: Options) -> Analysis:
    return analyze(
        administration(project, number).responses,
        options.model,
        priors=options.priors,
        group=options.group,
        reference=options.reference,
        anchors=Upload("The anchors", options.anchors.encode()) if options.anchors else None,
        blanks=options.blanks,
    )


@derived(*KEY_TOPICS)
def _lenient_analysis(project: Project, number: int, options: Options) -> Analysis:
    """Anchors that fitted once may not after a new upload or a rekey, and that must not lock the project."""
    try:
        return _analysis(project, number, options)
    except InputError as error:
        if not options.anchors:
            raise
        free = _analysis(project, number, replace(options, anchors=None))
        return replace(free, notes=(f"The anchors are not being used. {error.message}", *free.notes))
