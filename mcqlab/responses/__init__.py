"""What people answered, validated. Answers are kept raw, so that rekeying is one edit."""

from mcqlab.responses.answers import BLANK_READINGS, OMITTED, Blanks, ItemAnswers, Responses
from mcqlab.responses.read import read_responses

__all__ = ["BLANK_READINGS", "OMITTED", "Blanks", "ItemAnswers", "Responses", "read_responses"]
