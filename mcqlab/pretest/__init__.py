"""One difficulty per item, from its prediction and its responses; and which items to pilot next."""

from mcqlab.pretest.estimates import Estimates, estimate_difficulties
from mcqlab.pretest.planner import plan_pilot

__all__ = ["Estimates", "estimate_difficulties", "plan_pilot"]
