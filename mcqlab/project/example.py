"""The example, in a project of its own so that it never replaces a user's bank."""

from mcqlab.examples.bank import EXAMPLE_BANK
from mcqlab.examples.responses import example_responses_csv
from mcqlab.formats.tables import Upload
from mcqlab.project.administrations import import_responses, list_administrations
from mcqlab.project.database import Project
from mcqlab.project.folder import create_project, list_projects
from mcqlab.project.uploads import import_bank, last_receipt

PROJECT_NAME = "Example (model-written)"
BANK_NAME = "model-written example.csv"


def open_example() -> Project:
    """The one that exists, if any; its responses come back if they were removed."""
    found = (project for project, name in list_projects().items() if name.startswith(PROJECT_NAME))
    if (project := next(filter(is_example, found), None)) is None:
        import_bank(project := create_project(PROJECT_NAME), Upload(BANK_NAME, EXAMPLE_BANK.read_bytes()))
    if not list_administrations(project):
        import_responses(project, Upload("simulated responses.csv", example_responses_csv()))
    return project


def is_example(project: Project) -> bool:
    receipt = last_receipt(project)
    return receipt is not None and receipt.name == BANK_NAME
