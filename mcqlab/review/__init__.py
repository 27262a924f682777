"""Results in, flags out."""

from mcqlab.review.collect import flag
from mcqlab.review.flags import RULES, SEVERITIES
from mcqlab.review.thresholds import Thresholds

__all__ = ["RULES", "SEVERITIES", "Thresholds", "flag"]
