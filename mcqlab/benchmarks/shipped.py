"""Rebuild the shipped calibrations: `python -m mcqlab.benchmarks.shipped DATA_FOLDER`."""

import sys
from dataclasses import replace
from pathlib import Path

from mcqlab.benchmarks import calibrate_benchmark, read_results
from mcqlab.benchmarks.files import SHIPPED

_ZERO_EVAL = "Results from ZeroEval (github.com/WildEval/ZeroEval, Apache-2.0)"
SOURCES = {
    "gsm8k": ("GSM8K", f"{_ZERO_EVAL} on GSM8K (Cobbe et al., MIT), rescored from its logs."),
    "math_level5": ("MATH level 5", f"{_ZERO_EVAL} on MATH level 5 (Hendrycks et al.), which is not MATH-500."),
    "mathodyssey": (
        "MathOdyssey",
        "Results from an earlier, smaller run by Castleman, Nadeem, Namjoshi and Liu "
        "(github.com/nimra-nadeem/odyssey-math) on MathOdyssey (Fang et al.).",
    ),
}

if __name__ == "__main__":
    for stem, (name, credit) in SOURCES.items():
        benchmark = calibrate_benchmark(read_results([Path(sys.argv[1]) / "llm" / f"{stem}.csv"]))
        credited = replace(benchmark, summary=replace(benchmark.summary, name=name, credit=credit))
        credited.save(SHIPPED / stem)
