"""Sampling error of a proportion, and the bounds of the usual tests."""

from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike, NDArray

Z_95 = 1.959964
# Also the bound of a one-sided test at 5%.
Z_90 = 1.645


def bonferroni_z(tests: int) -> float:
    """The |z| that any of so many tests passes by chance one time in twenty."""
    return NormalDist().inv_cdf(1 - 0.025 / tests)


def wilson_interval(p: ArrayLike, n: ArrayLike, z: float = Z_95) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Wilson's score interval, which stays inside 0 to 1 and holds for small samples."""
    p, n = np.asarray(p, dtype=float), np.asarray(n, dtype=float)
    centre = (n * p + z**2 / 2) / (n + z**2)
    half = z * np.sqrt(n * p * (1 - p) + z**2 / 4) / (n + z**2)
    return np.clip(centre - half, 0, 1), np.clip(centre + half, 0, 1)
