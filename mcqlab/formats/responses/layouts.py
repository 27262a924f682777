"""Wide and long tables to one grid of cells as typed."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from mcqlab.core.errors import InputError
from mcqlab.core.matrix import Ints, Matrix
from mcqlab.core.words import listing, note_on
from mcqlab.formats.banks import recognise_columns
from mcqlab.formats.responses import columns
from mcqlab.formats.tables import Table, clean_text, header_key

_KEY_ROWS = {"key", "keys", "answerkey", "masterkey", "master", "correctanswer", "correctanswers", "correct", "answers"}
_SUMMARY_ROWS = {"total", "totals", "sum", "mean", "average", "pointspossible", "max", "maxpoints", "maximum", "pvalue"}
_BANK_COLUMNS = 100
_KEY_COLUMNS = ("key", "correctanswer", "answerkey")


@dataclass(frozen=True)
class Grid:
    """A value v of `cells` stands for `texts[item][v - 1]`; 0 means that a long file has no row for it.

    `about` has a row per person, under its first row number in the file, with the columns that are not answers.
    """

    name: str
    item_ids: Sequence[str]
    texts: Sequence[Sequence[str]]
    cells: Matrix
    about: pd.DataFrame
    keys: dict[str, str] = field(default_factory=dict)
    is_long: bool = False
    notes: Sequence[str] = ()

    def row_of(self, item: int, text: str) -> int:
        """The first row, or in a long file the first row of the first person, with this answer."""
        rows, values = self.cells.column(item)
        return int(self.about.index[rows][np.argmax(values == self.texts[item].index(text) + 1)])


def to_grid(table: Table, known: Collection[str], group: str | None) -> Grid:
    """`known` holds the ids in the key or the bank, if there is one."""
    headers = list(table.frame.columns)
    if _is_bank(headers):
        raise InputError(f"{table.name} looks like an item bank, not like what test takers answered.")
    item, answer = columns.find(headers, columns.ITEM), columns.answer_column(headers)
    if item and answer:
        return _from_long(table, item, answer)
    if item and columns.person_column(headers) and table.frame[item].duplicated().any():
        raise InputError(
            f"{table.name} has a row per answer, but no column named response. It has: {listing(headers, 12)}."
        )
    return _from_wide(table, known, group)


def _is_bank(headers: Sequence[str]) -> bool:
    """A long file may carry each item's text too, but it also says whose each answer is."""
    found = recognise_columns(headers[:_BANK_COLUMNS])
    has_people = any(columns.is_identity(header) for header in headers if header not in found)
    return {"stem", "option_b", "key"} <= set(found.values()) and not has_people


def _from_wide(table: Table, known: Collection[str], group: str | None) -> Grid:
    frame = table.frame
    named = columns.match_ids(list(frame.columns), known)
    table.refuse_repeats(name for name, header in table.renamed.items() if not columns.is_about_people(header))
    labels = [h for h in frame if h == group or (h not in named and columns.is_about_people(h))]
    marked = [header for header in labels if columns.is_identity(header)] or [
        header for header in frame.columns[:1] if header not in named
    ]
    is_key, is_summary = (_rows_named(frame[marked], names) for names in (_KEY_ROWS, _SUMMARY_ROWS))
    key_rows = frame[is_key]
    frame = _without_rows(frame, is_key | is_summary | _repeats_header(frame) | _is_empty(frame))
    if frame.empty:
        raise InputError(f"{table.name} holds no test takers.")
    items = [h for h in frame if h not in labels and (h in named or columns.could_be_answers(frame[h]))]
    items = [header for header in items if header in named or header not in table.renamed]
    numbered = [header for header in items if header in named or any(char.isdigit() for char in header)]
    # Among Q1, Q2 and Q3, a column called "Retake" is about the person.
    others = [header for header in items if header not in numbered] if len(numbered) > max(2, 0.7 * len(items)) else []
    items = [header for header in items if header not in others]
    if not items:
        raise InputError(f"{table.name} has no columns of answers. Its columns are: {listing(frame.columns, 12)}.")
    texts = [_texts(table.name, header, frame[header]) for header in items]
    cells = np.empty((len(frame), len(items)), np.uint8, order="F")
    for position, header in enumerate(items):
        cells[:, position] = frame[header].cat.codes.to_numpy(np.int16) + 1
    keys = {header: _only_key(table.name, header, key_rows[header]) for header in items if len(key_rows)}
    notes = note_on("Rows that hold a total, not a test taker", table.frame.index[is_summary])
    notes += note_on("Not taken for items", others)
    about = frame.drop(columns=items)
    return Grid(table.name, items, texts, Matrix(cells), about, keys, notes=[*table.notes, *notes])


def _from_long(table: Table, item: str, answer: str) -> Grid:
    headers = list(table.frame.columns)
    person = columns.person_column(headers) or columns.private_column(headers)
    if not person:
        raise InputError(f"{table.name} has a row per answer, but no column such as student_id that says whose it is.")
    frame = table.frame.assign(**{name: _trimmed(table.frame[name]) for name in (person, item)})
    is_summary = _rows_named(frame[[person]], _SUMMARY_ROWS)
    frame = _without_rows(frame, is_summary | _repeats_header(frame) | _is_empty(frame))
    if (nameless := (frame[person] == "") | (frame[item] == "")).any():
        raise InputError(f"{table.name}, row {nameless.idxmax()}: its {person} or its {item} is empty.")
    keys = _long_keys(table.name, frame, person, item, answer)
    frame = _without_rows(frame, _rows_named(frame[[person]], _KEY_ROWS))
    frame = _without_rows(frame, frame.duplicated([person, item, answer]).to_numpy())
    if frame.empty:
        raise InputError(f"{table.name} holds no test takers.")
    if (again := frame.duplicated([person, item])).any():
        row = again.idxmax()
        raise InputError(
            f"{table.name}, row {row}: this person already has another answer to {frame[item][row]}. Keep one attempt."
        )
    (people, _), (items, ids) = pd.factorize(frame[person]), pd.factorize(frame[item])
    texts, values = _number_within_items(table.name, list(ids), items, frame[answer])
    cells = Matrix.from_entries(people, items, values, (people.max() + 1, len(ids)))
    firsts = np.unique(people, return_index=True)[1]
    about = frame.drop(columns=[item, answer])
    per_person = [h for h in about if np.array_equal((codes := about[h].cat.codes.to_numpy())[firsts][people], codes)]
    varying = [
        f"The column {h} was not kept: it differs between one person's rows."
        for h in about
        if h not in per_person and columns.is_about_people(h)
    ]
    return Grid(
        table.name, list(ids), texts, cells, about[per_person].iloc[firsts], keys, True, [*table.notes, *varying]
    )


def _long_keys(name: str, frame: pd.DataFrame, person: str, item: str, answer: str) -> dict[str, str]:
    """From a column of keys, or from the rows of a person called KEY."""
    column = next((header for header in frame if header_key(header) in _KEY_COLUMNS), None)
    rows = frame if column else frame[_rows_named(frame[[person]], _KEY_ROWS)]
    rows = rows.drop_duplicates([item, column or answer])
    return {key: _only_key(name, key, cells) for key, cells in rows.groupby(item, observed=True)[column or answer]}


def _number_within_items(name: str, ids: list[str], items: Ints, answers: pd.Series) -> tuple[list[list[str]], Ints]:
    everything = list(answers.cat.categories)
    pairs, values = np.unique(items * len(everything) + answers.cat.codes.to_numpy(), return_inverse=True)
    starts = np.searchsorted(pairs, np.arange(len(ids) + 1) * len(everything))
    if (sizes := np.diff(starts)).max() > columns.MOST_ANSWERS:
        raise _too_varied(name, ids[sizes.argmax()])
    texts = [[everything[code] for code in part] for part in np.split(pairs % len(everything), starts[1:-1])]
    return texts, (values - starts[items] + 1).astype(np.uint8)


def _texts(name: str, header: str, cells: pd.Series) -> list[str]:
    if len(cells.cat.categories) > columns.MOST_ANSWERS:
        raise _too_varied(name, header)
    return list(cells.cat.categories)


def _too_varied(name: str, item_id: str) -> InputError:
    return InputError(
        f"{name}: {item_id} has over {columns.MOST_ANSWERS} different answers, so it is not multiple choice."
    )


def _only_key(name: str, item_id: str, cells: pd.Series) -> str:
    if len(keys := {clean_text(cell) for cell in cells} - {""}) > 1:
        raise InputError(f"{name} gives {item_id} several keys: {listing(sorted(keys))}. Put the forms in one order.")
    return next(iter(keys), "")


def _trimmed(cells: pd.Series) -> pd.Series:
    codes, values = pd.factorize(cells.cat.categories.map(clean_text))
    return pd.Series(pd.Categorical.from_codes(codes[cells.cat.codes], values), cells.index)


def _rows_named(frame: pd.DataFrame, names: Collection[str]) -> np.ndarray:
    """Rows with such a word and no other identity, so that a student called Key stays a student."""
    is_named, is_person = np.zeros((2, len(frame)), bool)
    for _, cells in frame.items():
        values = cells.cat.categories
        words = [word for word in values[~values.str.contains(r"\d")] if header_key(word) in names]
        is_named |= cells.isin(words).to_numpy()
        is_person |= ~cells.isin([*words, "", "0", "-"]).to_numpy()
    return np.asarray(is_named & ~is_person)


def _repeats_header(frame: pd.DataFrame) -> np.ndarray:
    return np.asarray(np.all([frame[header] == header for header in frame.columns[:3]], axis=0))


def _is_empty(frame: pd.DataFrame) -> np.ndarray:
    empty = np.ones(len(frame), bool)
    for _, cells in frame.items():
        if not (empty := empty & (cells == "").to_numpy()).any():
            break
    return empty


def _without_rows(frame: pd.DataFrame, unwanted: np.ndarray) -> pd.DataFrame:
    if not unwanted.any():
        return frame
    return pd.DataFrame({header: cells[~unwanted].cat.remove_unused_categories() for header, cells in frame.items()})
