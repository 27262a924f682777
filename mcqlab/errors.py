"""Errors whose message is written for the user."""


class InputError(ValueError):
    """The user can mend this. `message` names the cause; `hint` names a command-line option that helps."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(f"{message} {hint}".strip())
        self.message = message
