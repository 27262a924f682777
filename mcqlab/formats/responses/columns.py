"""Which columns of a response file hold answers, which hold people, and which must not be kept."""

import re
import unicodedata
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from mcqlab.formats.tables import clean_text, header_key

_PERSON = re.compile(
    r"(?:student|person|candidate|examinee|respondent|participant|user|testtaker|learner|pupil|subject|case)"
    r"(?:id|no|number|code)?|id|idnumber|rollno|rollnumber|column1"
)
_PRIVATE = re.compile(
    r"(?:(?:first|last|full|given|family|sur|middle|user|student|candidate|teacher|fore)?name|nom|prénom|vorname|"
    r"nachname|nombre|apellidos?|teacher|instructor|tutor|proctor|examiner|marker|(?:student|user)?e?mail(?:address)?|phone(?:number)?|"
    r"(?:ip)?address|dateofbirth|birthdate|dob)"
)
_GROUP = re.compile(
    r"group|gender|sex|(?:fe)?male|treatment|condition|ethnicity|race|language|region|country|school|class|section|grade|year|cohort|site|age|ell|sen"
)
_OTHER = re.compile(
    r"(?:total|raw|sum|final)?(?:score|points|marks?)|total.*|grade\d+|(?:num|number|n)correct|pass(?:ed)?|result|sum|"
    r"percent(?:age)?|rank|theta|date|time(?:stamp|taken)?|"
    r"duration|started(?:on)?|completed|submitted|state|status|attempt|weight|remarks?|comments?|notes?"
)
_FORM = re.compile(r"(?:test)?(?:form|booklet|version)(?:id)?")
ITEM = re.compile(r"(?:item|question)(?:id|no|number|code)?|qid")
# In order of preference: a raw answer says more than its score.
_ANSWER = """response studentanswer studentresponse choice selected selectedoption resp answer score correct
iscorrect""".split()
_NUMBERED = re.compile(r"(?:item|question|q|i|v|x)?0*(\d+)")
_MOST_GROUPS = 12
MOST_ANSWERS = 250


def header_score(cells: Sequence[str]) -> int:
    """An id column counts double, so that it alone marks the header."""
    keys = [header_key(cell) for cell in cells[:200]]
    people = sum(bool(_PERSON.fullmatch(key) or _PRIVATE.fullmatch(key)) for key in keys)
    items = sum(bool(ITEM.fullmatch(key) or re.fullmatch(r"(item|question|q|i|v|x)\d+", key)) for key in keys)
    return 2 * people + items


def find(headers: Sequence[str], pattern: re.Pattern[str]) -> str | None:
    return next((header for header in headers if pattern.fullmatch(header_key(header))), None)


def person_column(headers: Sequence[str]) -> str | None:
    """Of "Student" and "Student ID", the second is the id; "Subject" may as well be the school subject."""
    found = [header for header in headers if _PERSON.fullmatch(header_key(header))]
    return min(found, key=lambda header: (not _says_id(header), header_key(header) == "subject"), default=None)


def private_column(headers: Sequence[str]) -> str | None:
    """One that can tell people apart, if there is no id: an address rather than a name."""
    found = [header for header in headers if _PRIVATE.fullmatch(header_key(header))]
    return min(found, key=lambda header: "mail" not in header_key(header), default=None)


def form_column(headers: Sequence[str]) -> str | None:
    return find(headers, _FORM)


def answer_column(headers: Sequence[str]) -> str | None:
    keys = {header_key(header): header for header in reversed(headers)}
    return next((keys[name] for name in _ANSWER if name in keys), None)


def is_about_people(header: str) -> bool:
    return any(pattern.fullmatch(header_key(header)) for pattern in (_PERSON, _PRIVATE, _GROUP, _OTHER, _FORM))


def could_be_answers(cells: pd.Series) -> bool:
    """Answers repeat; names, addresses and times do not."""
    values = cells.cat.categories
    is_varied = len(values) > max(10, len(cells) / 2) or (len(values) == len(cells) > 2 and min(map(len, values)) > 2)
    return len(values) <= MOST_ANSWERS and not is_varied and not _has_addresses(values)


def match_ids(names: Collection[str], known: Collection[str]) -> dict[str, str]:
    """Each name's id among the known: exactly, else ignoring case and punctuation, else by number, as Q7 is 7."""
    matches = {name: name for name in names if name in known}
    for simplify in (header_key, _number_of):
        left = [
            pd.Series({text: simplify(text) for text in side}, dtype=object)
            for side in _unmatched(names, known, matches)
        ]
        ours, theirs = (side[(side != "") & ~side.duplicated(keep=False)] for side in left)
        by_key = dict(zip(theirs, theirs.index, strict=True))
        matches |= {name: by_key[key] for name, key in ours.items() if key in by_key}
    return matches


def person_ids(cells: pd.Series | None, header: str | None, count: int) -> pd.Series:
    """The file's ids, unless they look like names or addresses; then each person's position."""
    if cells is not None and header is not None and _PERSON.fullmatch(header_key(header)):
        ids = cells.astype(str).str.strip()
        if _are_codes(ids):
            return ids.reset_index(drop=True)
    return pd.Series(np.arange(1, count + 1).astype(str))


def group_labels(cells: pd.Series) -> pd.Categorical:
    """One label for 'Male', 'male ' and 'MALE.'; a blank is missing."""
    counts = cells.value_counts()
    spellings: dict[str, str] = {}
    labels = {cell: spellings.setdefault(_fold(cell), clean_text(cell)) for cell in counts.index[counts > 0]}
    known = {
        cell: label for cell, label in labels.items() if _fold(cell) not in ("", "na", "n/a", "nan", "null", "#n/a")
    }
    return pd.Categorical(cells.map(known).astype(object))


def could_be_group(header: str, cells: pd.Series) -> bool:
    key, values = header_key(header), cells.cat.categories
    is_excluded = any(pattern.fullmatch(key) for pattern in (_PERSON, _PRIVATE, _OTHER)) or "name" in key
    most = _MOST_GROUPS if _GROUP.fullmatch(key) else min(_MOST_GROUPS, len(cells) // 10)
    if is_excluded or not 2 <= len(values) <= most:
        return False
    may_be_names = not _GROUP.fullmatch(key) and any(re.search(r"[A-Z]\w*\.? [A-Z]\w", value) for value in values)
    return not may_be_names and not _has_addresses(values)


def _are_codes(ids: pd.Series) -> bool:
    """Codes such as s0001 or 7f3a share their words, if they have any; 'ann.lee2' and 'Ann Lee (1001)' do not."""
    sample = ids[:: max(1, len(ids) // 2000)]
    words = sample.str.findall(r"[^\W\d_]{3,}").explode().dropna().str.lower()
    rare = words[~words.str.fullmatch("[a-f]+")].value_counts() < max(2, len(sample) / 10) if len(words) else words
    return bool(ids.str.contains(r"\d").all() and not ids.str.contains("@", regex=False).any() and not rare.any())


def is_identity(header: str) -> bool:
    return any(pattern.fullmatch(header_key(header)) for pattern in (_PERSON, _PRIVATE))


def _fold(cell: str) -> str:
    return unicodedata.normalize("NFKC", clean_text(cell)).casefold().removesuffix(".0").removesuffix(".")


def _says_id(header: str) -> bool:
    return header_key(header).endswith(("id", "no", "number", "code"))


def _has_addresses(values: Sequence[str]) -> bool:
    return any(re.search(r"\S@\S+\.", value) for value in values)


def _number_of(name: str) -> str:
    match = _NUMBERED.fullmatch(header_key(name))
    return match[1] if match and len(re.findall(r"\d+", name)) == 1 else ""


def _unmatched(names: Collection[str], known: Collection[str], matches: dict[str, str]) -> tuple[list[str], list[str]]:
    taken = set(matches.values())
    return [name for name in names if name not in matches], [name for name in known if name not in taken]
