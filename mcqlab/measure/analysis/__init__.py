"""One administration's whole item analysis: classical statistics and IRT together."""

from mcqlab.measure.analysis.results import Analysis
from mcqlab.measure.analysis.run import analyze

__all__ = ["Analysis", "analyze"]
