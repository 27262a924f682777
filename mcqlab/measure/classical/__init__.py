"""Classical item statistics, the key check, and differential item functioning."""

from mcqlab.measure.classical.dif import FEWEST_PER_GROUP, differential_functioning
from mcqlab.measure.classical.items import item_statistics
from mcqlab.measure.classical.options import OptionStatistics, option_statistics
from mcqlab.measure.classical.totals import Reliability, Totals, reliability, whole_test_reliability

__all__ = [
    "FEWEST_PER_GROUP",
    "OptionStatistics",
    "Reliability",
    "Totals",
    "differential_functioning",
    "item_statistics",
    "option_statistics",
    "reliability",
    "whole_test_reliability",
]
