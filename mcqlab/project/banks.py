"""The project's bank as every page sees it."""

import pandas as pd

from mcqlab.bank import Bank
from mcqlab.project.database import Project, derived
from mcqlab.project.uploads import uploaded_bank

BANK_TOPICS = ("bank",)


@derived(*BANK_TOPICS)
def current_bank(project: Project) -> Bank:
    return uploaded_bank(project)


@derived(*BANK_TOPICS)
def bank_table(project: Project) -> pd.DataFrame:
    return current_bank(project).to_frame()
