"""The user's items, validated."""

from mcqlab.bank.columns import COLUMNS, recognise_columns
from mcqlab.bank.examples import EXAMPLE_BANK, template
from mcqlab.bank.identity import match_items, related_groups
from mcqlab.bank.items import LETTERS, Bank, Item, Option, digest, squash
from mcqlab.bank.keys import KEY_FORMATS, AmbiguousKeysError, KeyFormat, read_as
from mcqlab.bank.read import AmbiguousDifficultyError, Receipt, as_bank, parse_bank, read_bank, read_bank_table

__all__ = [
    "COLUMNS",
    "EXAMPLE_BANK",
    "KEY_FORMATS",
    "LETTERS",
    "AmbiguousDifficultyError",
    "AmbiguousKeysError",
    "Bank",
    "Item",
    "KeyFormat",
    "Option",
    "Receipt",
    "as_bank",
    "digest",
    "match_items",
    "parse_bank",
    "read_as",
    "read_bank",
    "read_bank_table",
    "recognise_columns",
    "related_groups",
    "squash",
    "template",
]
