"""Item and test curves. `items` has the columns a, b and c; results are items x abilities."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import expit

from mcqlab.core.matrix import Floats


def probability(items: pd.DataFrame, theta: ArrayLike) -> Floats:
    a, b, c = _columns(items)
    return np.asarray(c + (1 - c) * expit(a * (np.asarray(theta) - b)))


def item_information(items: pd.DataFrame, theta: ArrayLike) -> Floats:
    """a² (Q/P) ((P - c)/(1 - c))²"""
    a, b, c = _columns(items)
    knows = expit(a * (np.asarray(theta) - b))
    return np.asarray(a**2 * (1 - c) * (1 - knows) * knows**2 / np.maximum(c + (1 - c) * knows, 1e-300))


def information(items: pd.DataFrame, theta: ArrayLike) -> Floats:
    """The test's information at each ability. Items without parameters add none."""
    return np.asarray(np.nansum(item_information(items, theta), axis=0))


def _columns(items: pd.DataFrame) -> tuple[Floats, Floats, Floats]:
    a, b, c = (items[name].to_numpy(float)[:, None] for name in "abc")
    return a, b, c
