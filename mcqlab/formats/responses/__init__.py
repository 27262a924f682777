"""What people answered, read and validated."""

from mcqlab.formats.responses.read import read_responses

__all__ = ["read_responses"]
