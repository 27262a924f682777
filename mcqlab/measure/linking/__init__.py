"""One scale for a bank: each administration is calibrated by itself, and then linked through its common items."""

from mcqlab.measure.linking.link import LEFT_OUT, Link
from mcqlab.measure.linking.scale import AnalysedAdministration, Scale, build_scale, can_set_scale, usable_parameters

__all__ = ["LEFT_OUT", "AnalysedAdministration", "Link", "Scale", "build_scale", "can_set_scale", "usable_parameters"]
