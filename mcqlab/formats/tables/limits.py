"""How large an input may be, and the refusal for each limit."""

from mcqlab.core.errors import InputError

FILE_BYTES = 500_000_000
UNPACKED_BYTES = 1_000_000_000
CELL_CHARACTERS = 100_000
COLUMNS = 100_000
# Of a table that is held as text: a bank, a key, anchors, or a sheet of an xlsx or ods file.
CELLS = 50_000_000
ITEM_ROWS = 500_000
# Of responses and results in CSV, which are held as codes.
ANSWER_ROWS = 30_000_000


def check(name: str, count: int, limit: int, unit: str, remedy: str = "Split it.") -> None:
    if count > limit:
        raise InputError(f"{name} is over the limit of {limit:,} {unit}. {remedy}")


def check_file(name: str, size: int) -> None:
    if size > FILE_BYTES:
        raise InputError(f"{name} is over the limit of {FILE_BYTES // 10**6} MB. Split it.")


def check_unpacked(name: str, size: int) -> None:
    if size > UNPACKED_BYTES:
        raise InputError(f"{name} unpacks to over {UNPACKED_BYTES // 10**6:,} MB, which is the limit.")


def check_cell(name: str, row: int, length: int) -> None:
    if length > CELL_CHARACTERS:
        raise InputError(f"{name}, row {row}: a cell is over {CELL_CHARACTERS:,} characters long.")
