"""Which of a file's columns is which."""

import re
from collections.abc import Mapping, Sequence

from mcqlab.core.errors import InputError
from mcqlab.core.items import LETTERS, NUMBER_COLUMNS, OPTION_COLUMNS, TEXT_COLUMNS
from mcqlab.core.words import listing
from mcqlab.formats.tables import Table, header_key

# The key's own text, in banks that list it apart from the distractors. It becomes option A.
KEY_TEXT = "key_text"
OPTIONS = tuple(f"option_{letter}" for letter in LETTERS.lower())
COLUMNS = (
    "item_id",
    "stem",
    "key",
    KEY_TEXT,
    *OPTIONS,
    *TEXT_COLUMNS,
    *NUMBER_COLUMNS,
    *(f"{kind}_{letter}" for kind in OPTION_COLUMNS for letter in LETTERS.lower()),
)

# Earlier names win where a file has several.
_USUAL_NAMES = {
    "item_id": "itemid questionid id qid itemcode itemnumber itemnum itemno questionnumber questionno",
    "stem": "stem itemstem questionstem questiontext itemtext itemstemtext question prompt item text",
    "key": "key answerkey correctoption correctchoice correctanswer correctresponse rightanswer correct answer",
    "passage": "passage stimulus context",
    "family": "family itemfamily",
    "subject": "subject",
    "grade": "grade gradelevel",
    "level": "level difficultylevel",
    "split": "split",
    "annotated_by": "annotatedby",
    "difficulty": "difficulty irtb bparameter",
    "discrimination": "discrimination irta aparameter",
    "guessing": "guessing irtc cparameter",
    "p_value": "pvalue pval p proportioncorrect percentcorrect facility",
    "sample_size": "samplesize",
}
_PREFIXES = {
    "option": "option|opt|choice|answer|response|alternative|answeroption|answerchoice",
    "count": "count",
    "share": "share",
    "rationale": "rationale|feedback",
    "estimate": "estimate",
}
_DISTRACTOR = re.compile(r"(?:distractor|distracter|incorrectanswer|wronganswer|incorrect|wrong)([a-j]|\d)")


def recognise_columns(headers: Sequence[str]) -> dict[str, str]:
    """Map headers to the bank's columns. Those left out pass through to exports."""
    keys = {header: header_key(header) for header in headers}
    found: dict[str, str] = {}
    for column, names in _USUAL_NAMES.items():
        for name in names.split():
            for header in (header for header in headers if keys[header] == name):
                found.setdefault(column, header)
    for kind, prefixes in _PREFIXES.items():
        found |= _per_option(kind, prefixes, keys)
    if not any(option in found for option in OPTIONS):
        found |= _distractor_layout(found.pop("key"), keys) if "key" in found else {}
    if not any(option in found for option in OPTIONS):
        found |= _per_option("option", "", keys)
    if "option_a" not in found and "option_b" in found and keys.get(found.get("key", "")) == "correctanswer":
        found[KEY_TEXT] = found.pop("key")
    # "Item" heads the stems, unless another column does.
    if spare := [header for header in headers if keys[header] == "item" and header != found["stem"]]:
        found.setdefault("item_id", spare[0])
    return {header: column for column, header in found.items()}


def header_score(cells: Sequence[str]) -> int:
    """How many cells are column names. A lone letter or digit could as well be data."""
    return len(recognise_columns([cell for cell in cells if 1 < len(cell) < 60]))


def resolve_columns(table: Table, corrections: Mapping[str, str]) -> dict[str, str]:
    """The recognised columns with the user's corrections, in which "" passes a column through."""
    name, headers = table.name, list(table.frame.columns)
    for header, column in corrections.items():
        if header not in headers:
            raise InputError(f"{name} has no column '{header}'. It has: {listing(headers, 12)}.")
        if column and column not in COLUMNS:
            raise InputError(f"'{column}' is not a bank column. Use stem, key, option_a, item_id and so on.")
        if column and list(corrections.values()).count(column) > 1:
            raise InputError(f"{name}: more than one column is set to be {column}.")
    recognised = recognise_columns(headers).items()
    kept = {header: column for header, column in recognised if column not in corrections.values()}
    mapping = {header: column for header, column in {**kept, **corrections}.items() if column}
    _refuse_unread_twins(table, mapping, corrections)
    _require_essentials(name, headers, set(mapping.values()))
    return mapping


def _per_option(kind: str, prefixes: str, keys: Mapping[str, str]) -> dict[str, str]:
    pattern = re.compile(rf"(?:{prefixes})([a-z]|\d\d?)(?:text)?" if prefixes else "([a-j])")
    labels = {header: match[1] for header, key in keys.items() if (match := pattern.fullmatch(key))}
    first = 0 if "0" in labels.values() else 1
    found: dict[str, str] = {}
    for header, label in labels.items():
        position = int(label) - first if label.isdigit() else ord(label) - ord("a")
        if position < len(LETTERS):
            found.setdefault(f"{kind}_{LETTERS[position].lower()}", header)
    return found


def _distractor_layout(answer: str, keys: Mapping[str, str]) -> dict[str, str]:
    distractors = sorted((header for header in keys if _DISTRACTOR.fullmatch(keys[header])), key=keys.__getitem__)
    if not distractors:
        return {"key": answer}
    return {KEY_TEXT: answer, **dict(zip(OPTIONS[1:], distractors, strict=False))}


def _refuse_unread_twins(table: Table, mapping: Mapping[str, str], corrections: Mapping[str, str]) -> None:
    name, used = table.name, {header_key(header): header for header in mapping if header not in corrections}
    for header in table.frame:
        twin = used.get(header_key(table.renamed.get(header, header)))
        if twin and header not in mapping and header not in corrections:
            raise InputError(f"{name} has two columns named '{twin}'. Rename or remove one.")
        if "option_j" in mapping.values() and re.fullmatch(rf"(?:{_PREFIXES['option']})(k|11)", header_key(header)):
            raise InputError(f"{name} has the column '{header}', but an item can have at most 10 options.")


def _require_essentials(name: str, headers: Sequence[str], columns: set[str]) -> None:
    if KEY_TEXT in columns and columns & {"key", "option_a"}:
        raise InputError(f"{name}: key_text is option A and the key, so no other column can be option_a or key.")
    present = {
        "the stem": "stem" in columns,
        "two options": len(columns & {KEY_TEXT, *OPTIONS}) >= 2,
        "the key": bool(columns & {KEY_TEXT, "key"}),
    }
    if missing := [what for what, is_there in present.items() if not is_there]:
        raise InputError(
            f"{name}: found no column for {' or '.join(missing)}. Its columns are: {listing(headers, 12)}. "
            "Name them stem, option_a, option_b, … and key, or say which is which.",
            "Use --column HEADER=stem.",
        )
