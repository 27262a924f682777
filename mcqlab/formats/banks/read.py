"""A table of text to a bank, with a receipt for everything that was left out or interpreted."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

from mcqlab.core.errors import InputError
from mcqlab.core.items import TEXT_COLUMNS, Bank, Item, Option
from mcqlab.core.statistics import NO_STATISTICS
from mcqlab.core.words import note_on
from mcqlab.formats.banks.columns import COLUMNS, KEY_TEXT, OPTIONS, header_score, resolve_columns
from mcqlab.formats.banks.keys import KeyFormat, choose_key_format, resolve_key
from mcqlab.formats.banks.statistics import NumberReader, Row, holds_proportions, holds_words
from mcqlab.formats.tables import Problem, Source, Table, clean_text, describe_problems, header_key, limits, read_table


class AmbiguousDifficultyError(InputError):
    def __init__(self, name: str, header: str) -> None:
        super().__init__(
            f"{name}: by its values, '{header}' may be the proportion correct "
            f"(high is easy) or an IRT difficulty (high is hard).",
            f'Say which with --column "{header}=p_value" or --column "{header}=difficulty".',
        )
        self.header = header


@dataclass(frozen=True)
class Receipt:
    """What reading a file gave, and how. `columns` maps its headers to the bank's columns."""

    bank: Bank
    columns: Mapping[str, str]
    key_format: KeyFormat
    read_as: str
    problems: tuple[Problem, ...]
    notes: tuple[str, ...]

    def require_clean(self) -> None:
        if self.problems:
            raise InputError(
                describe_problems(self.bank.name, self.problems), "Mend the file, or pass --skip-bad-rows."
            )


def read_bank(
    source: Source,
    *,
    columns: Mapping[str, str] | None = None,
    key_format: KeyFormat | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    skip_bad_rows: bool = False,
) -> Bank:
    """Read a bank from a CSV, TSV or workbook file, or from a DataFrame.

    `columns` maps headers that are not recognised to bank columns, such as `{"Frage": "stem"}`.
    A row that cannot be read raises `InputError`, unless `skip_bad_rows` is set.
    """
    receipt = parse_bank(read_bank_table(source, encoding=encoding, sheet=sheet), columns, key_format)
    if not skip_bad_rows:
        receipt.require_clean()
    return receipt.bank


def as_bank(bank: Bank | Source) -> Bank:
    return bank if isinstance(bank, Bank) else read_bank(bank)


def read_bank_table(source: Source, *, encoding: str | None = None, sheet: str | None = None) -> Table:
    table = read_table(source, header_score, encoding=encoding, sheet=sheet)
    limits.check(table.name, len(table.frame), limits.ITEM_ROWS, "rows")
    return table


def parse_bank(table: Table, columns: Mapping[str, str] | None = None, key_format: KeyFormat | None = None) -> Receipt:
    mapping = _map_columns(table, columns or {})
    rows, notes = _item_rows(table, mapping)
    if KEY_TEXT in mapping.values():
        key_format = "letter"
    key_format = key_format or choose_key_format(
        table.name, {number: (row["key"], _options(row)) for number, row in rows.items()}
    )
    numbers = NumberReader.for_rows(list(rows.values()))
    notes += [f"The {kind} values were read as percentages." for kind in sorted(numbers.percentages)]
    extras = _passed_through(table, mapping)
    items, statistics, problems = {}, {}, list(table.problems)
    for number, row in rows.items():
        try:
            item = _build_item(row, extras[number], key_format, numbers)
            items[number], statistics[number] = item, numbers.statistics(row, list(item.option_texts))
        except ValueError as error:
            problems.append(Problem(number, str(error)))
    named, clashes = _name_items(items)
    problems = sorted(problems + clashes)
    if not named:
        raise InputError(describe_problems(table.name, problems) or f"{table.name} holds no items.")
    given = {item.item_id: statistics[number] for number, item in named.items() if statistics[number] != NO_STATISTICS}
    bank = Bank(tuple(named.values()), table.name, given)
    return Receipt(bank, mapping, key_format, table.read_as, tuple(problems), tuple(notes))


def _map_columns(table: Table, corrections: Mapping[str, str]) -> dict[str, str]:
    mapping = resolve_columns(table, corrections)
    stem = next(header for header, column in mapping.items() if column == "stem")
    if (
        stem not in corrections
        and header_key(stem) != "stem"
        and table.frame[stem].str.fullmatch(r"\s*[A-Za-z]{0,2}\d+\.?\s*").all()
    ):
        raise InputError(
            f"{table.name}: the column '{stem}' holds only numbers. Say which column has the stems.",
            "Use --column HEADER=stem.",
        )
    header = next((header for header, column in mapping.items() if column == "difficulty"), None)
    if header is None or header in corrections:
        return mapping
    # "Difficulty" also heads Easy/Hard labels, and p-values, which run the other way.
    cells = table.frame[header].tolist()
    if holds_words(cells):
        del mapping[header]
        return mapping if "level" in mapping.values() else mapping | {header: "level"}
    if holds_proportions(cells) and "p_value" not in mapping.values():
        raise AmbiguousDifficultyError(table.name, header)
    return mapping


def _item_rows(table: Table, mapping: Mapping[str, str]) -> tuple[dict[int, Row], list[str]]:
    """Rows under the bank's column names, without totals, section headings and repeated headers."""
    frame = table.frame[list(mapping)].map(clean_text).rename(columns=mapping)
    if KEY_TEXT in frame:
        frame = frame.rename(columns={KEY_TEXT: "option_a"}).assign(key="A")
    for column in {"subject", "grade", "level", "split"} & set(frame):
        frame[column] = _one_spelling(frame[column].tolist())
    rows: dict[int, Row] = {}
    skipped = []
    headers = {column: header for header, column in mapping.items()}
    for number, *cells in frame.itertuples(name=None):
        row = dict(zip(frame.columns, cells, strict=True))
        is_header = all(row[column] == header for column, header in headers.items() if column in row)
        if is_header or not (row["stem"] or _options(row)):
            skipped.append(number)
        else:
            rows[number] = row
    passed_over = note_on("Rows that hold no item (a total, a heading or the like) were passed over", skipped)
    return rows, [*table.notes, *passed_over]


def _one_spelling(labels: list[str]) -> list[str]:
    """Give 'Maths', 'maths.' and 'MATHS' the commonest of their spellings."""
    labels = [label.removesuffix(".0") for label in labels]
    keys = {label: header_key(label) if label.rstrip(".").isalpha() else label for label in set(labels)}
    spellings: dict[str, str] = {}
    for label, _ in Counter(labels).most_common():
        spellings.setdefault(keys[label], label)
    return [spellings[keys[label]] for label in labels]


def _passed_through(table: Table, mapping: Mapping[str, str]) -> dict[int, dict[str, str]]:
    frame = table.frame.drop(columns=list(mapping))
    names = [f"{header} (as given)" if header in COLUMNS else header for header in frame.columns]
    return {number: dict(zip(names, cells, strict=True)) for number, *cells in frame.itertuples(name=None)}


def _options(row: Row) -> dict[str, str]:
    return {column[-1].upper(): row[column] for column in OPTIONS if row.get(column)}


def _build_item(row: Row, extra: Mapping[str, str], key_format: KeyFormat, numbers: NumberReader) -> Item:
    texts = _options(row)
    if not row["stem"]:
        raise ValueError("the stem is empty.")
    if len(texts) < 2:
        raise ValueError("it has fewer than two options.")
    keys = resolve_key(row["key"], texts, key_format)
    if len(keys) == len(texts):
        raise ValueError("every option is a key.")
    estimates = dict(zip(texts, numbers.per_option(row, "estimate", list(texts)), strict=False))
    options = tuple(
        Option(letter, texts[letter], letter in keys, row.get(f"rationale_{letter.lower()}", ""), estimates.get(letter))
        for letter in texts
    )
    labels = {column: row.get(column, "") for column in ("item_id", "stem", *TEXT_COLUMNS)}
    return Item(options=options, extra=extra, **labels)


def _name_items(items: Mapping[int, Item]) -> tuple[dict[int, Item], list[Problem]]:
    """An item without an id is named after its words, since its row number would not survive sorting."""
    first_rows: dict[str, int] = {}
    copies: Counter[str] = Counter()
    named, problems = {}, []
    for number, item in items.items():
        if not item.item_id:
            stub = item.derived_id
            copies[stub] += 1
            item = replace(item, item_id=stub if copies[stub] == 1 else f"{stub}-{copies[stub]}")
        if (first := first_rows.setdefault(item.item_id, number)) == number:
            named[number] = item
        else:
            problems.append(Problem(number, f"the id '{item.item_id}' is already used in row {first}."))
    return named, problems
