"""The project's bank as every page sees it."""

import pandas as pd

from mcqlab import llm
from mcqlab.bank import Bank
from mcqlab.project import annotating
from mcqlab.project.database import Project, derived
from mcqlab.project.uploads import uploaded_bank

BANK_TOPICS = ("bank", *annotating.ANNOTATION_TOPICS)


@derived(*BANK_TOPICS)
def current_bank(project: Project) -> Bank:
    return annotating.with_annotations(project, uploaded_bank(project))


@derived(*BANK_TOPICS)
def bank_table(project: Project) -> pd.DataFrame:
    return current_bank(project).to_frame()


@derived(*BANK_TOPICS)
def annotation_plan(project: Project) -> llm.Plan:
    return annotating.current_plan(project, uploaded_bank(project))


@derived(*BANK_TOPICS)
def annotation_table(project: Project) -> pd.DataFrame:
    return annotating.status_table(project, current_bank(project))
