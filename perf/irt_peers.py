"""Fit one peer's 2PL to a saved matrix, in the peer's own environment, and save its seconds, a and d."""

import sys
import time

import numpy as np


def pypi_mirt(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    import mirt

    parameters = mirt.fit_mirt(scores, "2PL", compute_standard_errors=False).model.parameters
    return np.ravel(parameters["discrimination"]), np.ravel(parameters["difficulty"])


def girth(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    import girth

    fitted = girth.twopl_mml(girth.tag_missing_data(scores.T.astype(int), [0, 1]))
    return fitted["Discrimination"], fitted["Difficulty"]


def py_irt(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    from mcqlab.benchmarks.py_irt_engine import fit

    items, _ = fit(np.where(scores < 0, np.nan, scores), seed=0)
    return items["a"].to_numpy(), items["b"].to_numpy()


if __name__ == "__main__":
    peer, source, target = sys.argv[1:]
    matrix = np.load(source)
    __import__({"pypi_mirt": "mirt"}.get(peer, peer))
    started = time.perf_counter()
    a, b = globals()[peer](matrix)
    np.savetxt(target, [time.perf_counter() - started, *a, *(-a * b)])
