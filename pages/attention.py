from functools import partial

from mcqlab.project.levelling import run_levels
from mcqlab.ui import attention, jobs, layout, projects

layout.heading("Attention", "Is this item Easy, Medium or Hard, and which words did the model attend to?")
project, bank = projects.require_bank()
jobs.job_button(project, "levels", "Give every item a level", partial(run_levels, project), primary=False)
if item := attention.pick_item(bank):
    attention.item_attention(project, item)
