from functools import partial

from mcqlab.ui import fitting, layout, level_training, projects

layout.heading("Models", "Can I trust the predictions on my bank?")
project, bank = projects.require_bank()
views = {
    "Difficulty": partial(fitting.difficulty_models, project, bank),
    "Easy, Medium or Hard": partial(level_training.level_models, project, bank),
}
layout.tabs("models", views)
