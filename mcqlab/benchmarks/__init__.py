"""Does a benchmark still tell today's models apart? (Castleman, Nadeem, Namjoshi and Liu, 2025)"""

from mcqlab.benchmarks.calibration import Benchmark, calibrate_benchmark
from mcqlab.benchmarks.engines import ENGINES, Engine
from mcqlab.formats.evaluations.read import ChoiceNeededError, Results, read_results

__all__ = ["ENGINES", "Benchmark", "ChoiceNeededError", "Engine", "Results", "calibrate_benchmark", "read_results"]
