"""What a committee decided about an item."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from mcqlab.core.responses import Scoring

Action = Literal["keep", "revise", "rekey", "retire", "credit", "drop", "pretest", "score"]
ACTIONS: dict[Action, str] = {
    "keep": "Keep",
    "revise": "Revise",
    "rekey": "Rekey",
    "retire": "Retire",
    "credit": "Credit everyone",
    "drop": "Drop",
    "pretest": "Treat as pretest",
    "score": "Score it",
}
# The actions that change how an item counts in an administration.
SCORINGS: dict[Action, Scoring] = {"credit": "credited", "drop": "dropped", "pretest": "pretest", "score": "scored"}


def now() -> str:
    return datetime.now().strftime("%Y-%m-%d %H:%M")


@dataclass(frozen=True)
class Decision:
    """`detail` says what was changed and where, as it was put at the time. `number` is 0 until it is saved.

    `earlier` is the history of a decision that came in with an exported bank.
    """

    action: Action
    note: str
    time: str
    detail: str = ""
    earlier: str = ""
    number: int = 0

    @property
    def summary(self) -> str:
        what = " ".join(filter(None, [ACTIONS[self.action].lower(), self.detail]))
        return self.earlier or f"{self.time}: {what}" + (f". {self.note}" if self.note else "")
