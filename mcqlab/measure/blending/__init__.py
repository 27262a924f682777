"""One difficulty per item, from its prediction and its responses; and which items to pilot next."""

from mcqlab.measure.blending.difficulties import Difficulties, combine_difficulties
from mcqlab.measure.blending.planner import plan_pilot

__all__ = ["Difficulties", "combine_difficulties", "plan_pilot"]
