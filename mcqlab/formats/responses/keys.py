"""Key files: a row per item, or one row of keys under the items' ids."""

from collections.abc import Mapping, Sequence

from mcqlab.core.errors import InputError
from mcqlab.core.words import listing
from mcqlab.formats.responses import columns
from mcqlab.formats.tables import Source, clean_text, header_key, read_table

_KEY_HEADERS = ("key", "answerkey", "correctanswer", "correctoption", "correct", "answer")


def read_keys(source: Source | Mapping[str, str]) -> dict[str, str]:
    """Each item's key, as typed."""
    if isinstance(source, Mapping):
        return {str(item_id): str(key) for item_id, key in source.items()}
    table = read_table(source, _header_score).whole()
    frame = table.frame.map(clean_text)
    by_key = {header_key(header): header for header in frame}
    key = next((by_key[name] for name in _KEY_HEADERS if name in by_key), None)
    item = columns.find(list(frame), columns.ITEM) or by_key.get("id") or by_key.get("column1")
    if not (key and item) and len(frame) == 1:
        return {header: cell for header, cell in frame.iloc[0].items() if not columns.is_about_people(header)}
    if not (key and item):
        raise InputError(f"{table.name} needs the columns item_id and key. It has: {listing(frame.columns)}.")
    keys: dict[str, str] = {}
    for row, item_id, cell in frame[[item, key]].itertuples():
        if header_key(item_id) not in ("", "total") and keys.setdefault(item_id, cell) != cell:
            raise InputError(f"{table.name}, row {row}: {item_id} already has the key {keys[item_id]}.")
    return keys


def _header_score(cells: Sequence[str]) -> int:
    return columns.header_score(cells) + 2 * sum(header_key(cell) in _KEY_HEADERS for cell in cells)
