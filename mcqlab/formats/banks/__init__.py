"""Item banks, read and validated."""

from mcqlab.formats.banks.columns import COLUMNS, recognise_columns
from mcqlab.formats.banks.keys import KEY_FORMATS, AmbiguousKeysError, KeyFormat, read_as
from mcqlab.formats.banks.read import AmbiguousDifficultyError, Receipt, as_bank, parse_bank, read_bank, read_bank_table

__all__ = [
    "COLUMNS",
    "KEY_FORMATS",
    "AmbiguousDifficultyError",
    "AmbiguousKeysError",
    "KeyFormat",
    "Receipt",
    "as_bank",
    "parse_bank",
    "read_as",
    "read_bank",
    "read_bank_table",
    "recognise_columns",
]
