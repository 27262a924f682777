"""2PL calibration side by side with other programs, on simulated data, without priors or standard errors.

    python perf/irt_speed.py --peer-python ENV/bin/python --rscript R_ENV/bin/Rscript

ENV has PyPI's mirt and girth, and R_ENV has R's mirt. One routine scores every program's parameters.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
import numpy as np
from scipy.special import expit, log_expit, logsumexp

from mcqlab import calibrate

SHAPES = ((5000, 50, 1.0), (100_000, 60, 1.0), (5500, 950, 0.27), (400, 1319, 1.0))
R_FIT = """
suppressMessages(library(mirt)); files <- commandArgs(TRUE); y <- as.matrix(read.csv(files[1], header = FALSE))
y[y < 0] <- NA; seconds <- system.time(model <- mirt(y, 1, "2PL", verbose = FALSE))[["elapsed"]]
write(c(seconds, coef(model, simplify = TRUE)$items[, 1:2]), files[2], 1)
"""


def simulate(people: int, items: int, filled: float) -> np.ndarray:
    rng = np.random.default_rng(0)
    p = expit(rng.lognormal(0.1, 0.3, items) * (rng.normal(size=(people, 1)) - rng.normal(size=items).clip(-2.5, 2.5)))
    return np.where(rng.random(p.shape) < filled, rng.random(p.shape) < p, np.nan)


def log_likelihood(scores: np.ndarray, a: np.ndarray, d: np.ndarray) -> float:
    nodes = np.linspace(-6, 6, 61 if len(a) < 100 else 481)
    logits, prior = np.outer(a, nodes) + d[:, None], -(nodes**2) / 2
    joint = (scores == 1) @ log_expit(logits) + (scores == 0) @ log_expit(-logits) + prior - logsumexp(prior)
    return float(logsumexp(joint, axis=1).sum())


def time_ours(scores: np.ndarray, **options: bool) -> tuple[float, float]:
    """The median of three runs, and the log-likelihood."""
    seconds = []
    for _ in range(3):
        started = time.perf_counter()
        items = calibrate(scores, **options).items
        seconds.append(time.perf_counter() - started)
    return float(np.median(seconds)), log_likelihood(
        scores, items["a"].to_numpy(), -(items["a"] * items["b"]).to_numpy()
    )


def time_peer(command: list[object], result: Path, scores: np.ndarray, cap: int, ours: tuple[float, float]) -> str:
    try:
        subprocess.run([*map(str, command), str(result)], timeout=cap, check=True, capture_output=True)
    except subprocess.TimeoutExpired:
        return f"stopped at {cap} s"
    except subprocess.CalledProcessError:
        return "failed"
    seconds, *parameters = np.loadtxt(result)
    gap = log_likelihood(scores, *np.reshape(parameters, (2, -1))) - ours[1]
    return f"{seconds:.2f} s ({seconds / ours[0]:.0f}x; {gap:+.2f})"


@click.command()
@click.option("--peer-python", required=True)
@click.option("--rscript", required=True)
@click.option("--cap", default=40, help="Seconds for each peer on each shape, its start included.")
def main(peer_python: str, rscript: str, cap: int) -> None:
    click.echo(
        "| People x items | mcqlab | mcqlab, defaults | R mirt | PyPI mirt | girth | py-irt |\n" + "|---" * 7 + "|"
    )
    runner = Path(__file__).with_name("irt_peers.py")
    for people, items, filled in SHAPES:
        scores = simulate(people, items, filled)
        ours, defaults = time_ours(scores, priors=False, standard_errors=False), time_ours(scores)
        with tempfile.TemporaryDirectory() as scratch:
            array, text, result = (Path(scratch) / name for name in ("scores.npy", "scores.csv", "result.txt"))
            np.save(array, coded := np.nan_to_num(scores, nan=-1).astype(int))
            np.savetxt(text, coded, "%d", ",")
            commands = [
                [rscript, "-e", R_FIT.replace("\n", "; ").strip("; "), text],
                [peer_python, runner, "pypi_mirt", array],
                [peer_python, runner, "girth", array],
                [sys.executable, runner, "py_irt", array],
            ]
            cells = [time_peer(command, result, scores, cap, ours) for command in commands]
        shape = f"{people:,} x {items:,}" + f", {filled:.0%} filled" * (filled < 1)
        click.echo(f"| {shape} | {ours[0]:.3f} s | {defaults[0]:.3f} s | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
