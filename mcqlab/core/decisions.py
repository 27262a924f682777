"""What a committee decided about an item."""

from dataclasses import dataclass, field
from typing import Literal, get_args

Action = Literal["keep", "revise", "rekey", "retire"]
ACTIONS: tuple[Action, ...] = get_args(Action)


@dataclass(frozen=True)
class Decision:
    """A rekey records the options' texts by letter as they then stood, so that it survives their reordering.

    `earlier` is the history of a decision that came in with an exported bank. A rekey `is_spent` once a later
    upload has changed the key itself, or replaced the option.
    """

    action: Action
    note: str
    time: str
    old_keys: tuple[str, ...] = ()
    new_keys: tuple[str, ...] = ()
    options: dict[str, str] = field(default_factory=dict)
    earlier: str = ""
    is_spent: bool = False

    @property
    def summary(self) -> str:
        change = f" from {' or '.join(self.old_keys)} to {' or '.join(self.new_keys)}" if self.new_keys else ""
        if self.is_spent:
            change += " (a later upload now sets the key)"
        return self.earlier or f"{self.time}: {self.action}{change}" + (f". {self.note}" if self.note else "")
