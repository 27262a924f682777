"""The paper's engine: py-irt's hierarchical 2PL, by variational inference. Only this module imports py-irt."""

import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd

from mcqlab.core.errors import InputError
from mcqlab.core.matrix import Floats

EPOCHS = 2000


def unavailable_reason() -> str | None:
    if find_spec("py_irt"):
        return None
    if sys.version_info >= (3, 12):
        return "py-irt does not install on Python 3.12 or later. Use Python 3.11 for it."
    return "py-irt is not installed. It needs pandas 2: pip install py-irt."


def fit(scores: Floats, seed: int, epochs: int = EPOCHS) -> tuple[pd.DataFrame, Floats]:
    """Items' a, b and c, and abilities, on a scale where those have mean 0 and standard deviation 1."""
    if reason := unavailable_reason():
        raise InputError(reason)
    import pyro
    from py_irt import anchor_utils
    from py_irt.config import IrtConfig
    from py_irt.dataset import Dataset
    from py_irt.training import IrtModelTrainer

    rows, columns = np.nonzero(~np.isnan(scores))
    subjects, items = ({index: str(index) for index in range(count)} for count in scores.shape)
    dataset = Dataset(
        item_ids=set(items.values()),
        subject_ids=set(subjects.values()),
        item_id_to_ix={name: index for index, name in items.items()},
        ix_to_item_id=items,
        subject_id_to_ix={name: index for index, name in subjects.items()},
        ix_to_subject_id=subjects,
        observation_subjects=rows.tolist(),
        observation_items=columns.tolist(),
        observations=scores[rows, columns].tolist(),
        training_example=[True] * len(rows),
    )
    anchor_utils.console.quiet = True
    pyro.set_rng_seed(seed)
    config = IrtConfig(model_type="2pl", priors="hierarchical", epochs=epochs, seed=seed)
    trainer = IrtModelTrainer(data_path=Path(), config=config, dataset=dataset, verbose=False)
    trainer.train(device="cpu")
    theta, a, b = (np.array(trainer.best_params[name]) for name in ("ability", "disc", "diff"))
    mean, sd = theta.mean(), theta.std()
    return pd.DataFrame({"a": a * sd, "b": (b - mean) / sd, "c": 0.0}), (theta - mean) / sd
