"""One difficulty per item, from its prediction and its responses; and which items to pilot next."""

from mcqlab.measure.blending.estimates import Estimates, estimate_difficulties
from mcqlab.measure.blending.planner import plan_pilot

__all__ = ["Estimates", "estimate_difficulties", "plan_pilot"]
