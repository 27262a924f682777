from functools import partial

from mcqlab.ui import layout, level_training, projects, training

layout.heading("Models", "Can I trust the predictions on my bank?")
project, bank = projects.require_bank()
views = {
    "Difficulty": partial(training.difficulty_models, project),
    "Easy, Medium or Hard": partial(level_training.level_models, project, bank),
}
layout.tabs("models", views)
