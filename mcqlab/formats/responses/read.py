"""A response file, with a key or a bank, to `Responses`."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd

from mcqlab.core.errors import InputError
from mcqlab.core.items import Bank
from mcqlab.core.responses import OMITTED, Responses
from mcqlab.core.words import listing, note_on
from mcqlab.formats.banks import as_bank
from mcqlab.formats.labels import simple_label
from mcqlab.formats.responses import coding, columns, options
from mcqlab.formats.responses.blanks import read_blanks
from mcqlab.formats.responses.coding import Keyed
from mcqlab.formats.responses.keys import read_keys
from mcqlab.formats.responses.layouts import Grid, to_grid
from mcqlab.formats.responses.options import AnswerFormat
from mcqlab.formats.tables import Source, header_key, read_categories

_LONG_READING = "A row with an empty answer counts as wrong; an item without a row was not shown."
Unkeyed = Literal["leave out", "keep", "await"]


class OtherKeyError(InputError):
    """The responses come with a key that is not the bank's."""


def read_responses(
    source: Source,
    key: Source | Mapping[str, str] | None = None,
    bank: Bank | Source | None = None,
    *,
    group: str | None = None,
    answer_format: AnswerFormat | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    unkeyed: Unkeyed = "leave out",
    own_keys: bool = False,
) -> Responses:
    """Read a wide table (a row per person) or a long one (a row per answer).

    Raw answers need a `key` (a file, or a mapping from item id), a `bank`, or a row named KEY; 0 and 1 need none.
    `group` names a column of groups whose header is not a usual one.
    Items without a key are left out, or kept so that they can be given one; with "await", even if none has a key.
    A key that differs from the bank's is refused, unless the responses are to keep their `own_keys`.
    """
    bank = None if bank is None else as_bank(bank)
    table = read_categories(source, columns.header_score, encoding=encoding, sheet=sheet)
    keys = {} if key is None else read_keys(key)
    group = _find_group(table.name, list(table.frame.columns), group)
    grid = to_grid(table, keys or (bank.by_id if bank else {}), group)
    grid, keyed, notes = _with_keys(grid, keys, bank, keeps_unkeyed=unkeyed != "leave out")
    coded = coding.code_answers(grid, keyed, answer_format, needs_keys=unkeyed != "await")
    notes += _compare_keys(grid, keyed, coded, own_keys)
    took_part = np.asarray((coded.choices.values > OMITTED).sum(1) > 0)
    choices = coded.choices if took_part.all() else coded.choices.take(np.flatnonzero(took_part))
    notes += note_on("Rows of people who answered nothing, and were left out", grid.about.index[~took_part])
    about = grid.about[took_part]
    form = columns.form_column(list(about.columns))
    form_names = columns.group_labels(about[form]) if form else None
    choices, reading = (choices, _LONG_READING) if grid.is_long else read_blanks(choices, form_names)
    people, every_note = _people(grid.name, about, group), (*grid.notes, *notes, *coded.notes)
    return Responses(grid.name, coded.items, choices, people, coded.is_scored, reading, every_note, form_names)


def _find_group(name: str, headers: Sequence[str], wanted: str | None) -> str | None:
    found = [header for header in headers if wanted and header_key(header) == header_key(wanted)]
    if wanted and not found:
        raise InputError(f"{name} has no column '{wanted}'. It has: {listing(headers, 8)}.")
    return found[0] if found else None


def _with_keys(
    grid: Grid, keys: Mapping[str, str], bank: Bank | None, keeps_unkeyed: bool
) -> tuple[Grid, list[Keyed], list[str]]:
    """The columns that can be scored, under the ids that the bank or the key gives them."""
    in_key = columns.match_ids(grid.item_ids, keys)
    in_bank = columns.match_ids(grid.item_ids, bank.by_id if bank else {})
    every = [
        Keyed(
            in_bank.get(name) or in_key.get(name) or name,
            coding.count_texts(grid, position),
            keys.get(in_key.get(name, "")) or grid.keys.get(name) or None,
            bank[in_bank[name]] if bank and name in in_bank else None,
        )
        for position, name in enumerate(grid.item_ids)
    ]
    if not any(column.has_key for column in every):
        if (keys or bank) and not all(map(_holds_scores, every)):
            raise InputError(
                f"{grid.name} has the items {listing(grid.item_ids, 3)}, and the {'key' if keys else 'bank'} has "
                f"{listing(keys or (bank.by_id if bank else ()), 3)}. Give them the same ids."
            )
        return grid, every, ["None of these items is in the bank."] if bank else []
    # A file of 0 and 1 may hold items that the bank lacks, and they need no key.
    needs_no_key = not keys and all(map(_holds_scores, every))
    is_kept = [column.has_key or needs_no_key for column in every]
    if keeps_unkeyed:
        is_kept = [kept or is_like for kept, is_like in zip(is_kept, _look_like_items(grid, every), strict=True)]
    kept = np.flatnonzero(is_kept).tolist()
    left_out = [name for name, stays in zip(grid.item_ids, is_kept, strict=True) if not stays]
    unused = sorted(set(keys) - set(in_key.values()))
    notes = [
        *note_on("Left out, since they have no key", left_out, 10),
        *note_on("In the key, but not among the responses", unused),
    ]
    return _keep_columns(grid, kept), [every[position] for position in kept], notes


def _look_like_items(grid: Grid, every: Sequence[Keyed]) -> list[bool]:
    """Numbered, and answered as the keyed items are. Any other column may be about people, and hold names."""

    def kind(column: Keyed) -> tuple[bool, bool]:
        return _holds_scores(column), coding.is_answered_in_labels(replace(column, item=None))

    if all(column.has_key for column in every):
        return [True] * len(every)
    usual = Counter(kind(column) for column in every if column.has_key).most_common(1)[0][0]
    return [(grid.is_long or any(map(str.isdigit, column.item_id))) and kind(column) == usual for column in every]


def _holds_scores(column: Keyed) -> bool:
    return all(options.score_of(text) or options.is_blank(text) for text in column.counts)


def _keep_columns(grid: Grid, kept: Sequence[int]) -> Grid:
    """In a wide file, a column that is no item may be a group."""
    if len(kept) == len(grid.item_ids):
        return grid
    others = {
        grid.item_ids[position]: pd.Categorical.from_codes(grid.cells.values[:, position] - 1, grid.texts[position])
        for position in sorted(set(range(len(grid.item_ids))) - set(kept))
        if not grid.is_long and not any(char.isdigit() for char in grid.item_ids[position])
    }
    return replace(
        grid,
        item_ids=[grid.item_ids[position] for position in kept],
        texts=[grid.texts[position] for position in kept],
        cells=grid.cells.take(columns=np.array(kept)),
        about=grid.about.assign(**others),
    )


def _compare_keys(grid: Grid, keyed: Sequence[Keyed], coded: coding.Coded, own_keys: bool) -> tuple[str, ...]:
    """Two keys that disagree may describe different forms, so neither is taken on trust."""
    others = []
    for name, column, item in zip(grid.item_ids, keyed, coded.items, strict=True):
        own = grid.keys.get(name)
        if own and own != column.key and simple_label(own) != simple_label(column.key or ""):
            raise InputError(f"{grid.name} keys {name} as {own}, and the key file as {column.key}. Make them agree.")
        if column.item and not coded.is_scored and item.key != column.item.key:
            if not own_keys:
                raise OtherKeyError(
                    f"{name} is keyed {item.key} for {grid.name}, and {column.item.key} in the bank. Make them agree.",
                    "In a project, --own-keys keeps the key that it was sat under.",
                )
            others.append(name)
    return note_on("These keep their own key, which is not the bank's", others, 10)


def _people(name: str, about: pd.DataFrame, group: str | None) -> pd.DataFrame:
    header = columns.person_column(list(about.columns))
    ids = columns.person_ids(about[header] if header else None, header, len(about))
    if (again := ids.duplicated()).any():
        raise InputError(f"{name}, row {about.index[again.argmax()]}: the id {ids[again.argmax()]} is already used.")
    if group and group not in about:
        raise InputError(f"{name}: the column {group} differs between one person's rows, so it cannot be their group.")
    kept = [column for column in about if column == group or columns.could_be_group(column, about[column])]
    return pd.DataFrame({"person_id": ids} | {column: columns.group_labels(about[column]) for column in kept})
