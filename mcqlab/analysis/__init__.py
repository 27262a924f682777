"""One administration's whole item analysis: classical statistics and IRT together."""

from mcqlab.analysis.results import Analysis
from mcqlab.analysis.run import analyze

__all__ = ["Analysis", "analyze"]
