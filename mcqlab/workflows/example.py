"""The example, in a project of its own so that it never replaces a user's bank."""

from mcqlab.core.errors import InputError
from mcqlab.examples.bank import EXAMPLE_BANK
from mcqlab.examples.responses import example_responses_csv
from mcqlab.formats.tables import Upload
from mcqlab.store import Project
from mcqlab.workflows.administrations import list_administrations
from mcqlab.workflows.banks import get_history
from mcqlab.workflows.projects import create_project, list_projects
from mcqlab.workflows.scripting import add_bank, add_responses


def open_example() -> Project:
    """The one that exists, if any; its bank and its responses come back if they were removed."""
    if (project := next(filter(is_example, list_projects()), None)) is None:
        (project := create_project("Example (model-written)")).set_setting("is_example", True)
    if not get_history(project).order:
        add_bank(project, Upload("model-written example.csv", EXAMPLE_BANK.read_bytes()))
    if not list_administrations(project):
        add_responses(project, Upload("simulated responses.csv", example_responses_csv()))
    return project


def is_example(project: Project) -> bool:
    try:
        return bool(project.setting("is_example", bool))
    except InputError:
        return False
