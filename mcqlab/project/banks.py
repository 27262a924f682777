"""The project's bank as every page sees it: uploaded, then rekeyed, annotated and given its observed statistics."""

import pandas as pd

from mcqlab import llm
from mcqlab.core.items import Bank
from mcqlab.measure.analysis.observed import with_observations
from mcqlab.project import annotating
from mcqlab.project.administrations import RESPONSE_TOPICS
from mcqlab.project.analysing import current_analysis
from mcqlab.project.database import Project, derived
from mcqlab.project.items import KEY_TOPICS
from mcqlab.project.levelling import LEVEL_TOPICS, current_levels
from mcqlab.project.uploads import keyed_bank

ITEM_TOPICS = (*KEY_TOPICS, *annotating.ANNOTATION_TOPICS)
BANK_TOPICS = (*ITEM_TOPICS, *RESPONSE_TOPICS)


@derived(*ITEM_TOPICS)
def own_bank(project: Project) -> Bank:
    """With only the statistics that came in its file."""
    return annotating.with_annotations(project, keyed_bank(project))


@derived(*BANK_TOPICS)
def current_bank(project: Project) -> Bank:
    analysis = current_analysis(project)
    return with_observations(own_bank(project), analysis) if analysis else own_bank(project)


@derived(*ITEM_TOPICS, *LEVEL_TOPICS)
def bank_table(project: Project) -> pd.DataFrame:
    table = own_bank(project).to_frame()
    if (levels := current_levels(project)) is None:
        return table
    return levels.merge(table.drop(columns="predicted_level", errors="ignore"), on="item_id")


@derived(*ITEM_TOPICS)
def annotation_plan(project: Project) -> llm.Plan:
    return annotating.current_plan(project, keyed_bank(project))


@derived(*ITEM_TOPICS)
def annotation_table(project: Project) -> pd.DataFrame:
    return annotating.status_table(project, own_bank(project))
