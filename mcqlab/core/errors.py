"""Errors whose message is written for the user."""


class InputError(ValueError):
    """The user can mend this. `message` names the cause; `hint` names a command-line option that helps."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(f"{message} {hint}".strip())
        self.message = message


def describe_fault(error: Exception) -> str:
    """For any other error. Its own text is left out, since that may quote an item."""
    if isinstance(error, MemoryError):
        return "This machine ran out of memory. Close other programs, or use a smaller file."
    return f"A fault in mcqlab stopped this ({type(error).__name__})."
