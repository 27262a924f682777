from functools import partial

from mcqlab.ui import attention, jobs, layout, projects
from mcqlab.workflows.levels import run_levels

layout.heading("Attention", "Is this item Easy, Medium or Hard, and which words did the model attend to?")
project, bank = projects.require_bank()
jobs.job_button(project, "levels", "Give every item a level", partial(run_levels, project), primary=False)
if item := attention.pick_item(bank):
    attention.item_attention(project, item)
