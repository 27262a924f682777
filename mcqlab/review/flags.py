"""What a flag is, and the rules that raise one."""

from dataclasses import dataclass
from typing import Literal, get_args

Severity = Literal["critical", "serious", "warning", "advice", "information"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)

RULES = {
    "miskey": "Likely miskey",
    "too_hard": "Too hard",
    "too_easy": "Too easy",
    "low_discrimination": "Low discrimination",
    "dif": "Differs between groups (DIF)",
    "drift": "Has drifted",
    "misfit": "Does not fit the model",
    "local_dependence": "Depends on another item",
    "strong_distractor": "Distractor beats the key",
    "dead_distractor": "Distractor rarely chosen",
    "surprise": "Far from its prediction",
    "duplicate_options": "Duplicate options",
    "duplicate_item": "Duplicate item",
    "missing_figure": "Figure not in the text",
    "all_or_none": "All or none of the above",
    "negative_stem": "Unmarked negative stem",
    "long_key": "Key much longer",
    "absolute_terms": "Absolute terms",
    "word_repeat": "Stem word only in the key",
}


@dataclass(frozen=True)
class Flag:
    """`strength` orders flags of one rule and severity: higher is worse."""

    item_id: str
    rule: str
    severity: Severity
    evidence: str
    action: str
    strength: float = 0.0
    administration: str = ""
