from dataclasses import replace

import pandas as pd
import pytest
from builders import HEADER, bank_of, csv_file, item
from hypothesis import given, settings
from hypothesis import strategies as st

from mcqlab import InputError, read_bank
from mcqlab.core.identity import match_items, related_groups
from mcqlab.core.items import LETTERS
from mcqlab.examples.bank import template
from mcqlab.formats.banks import parse_bank, read_bank_table
from mcqlab.formats.tables import Upload, clean_text, csv_bytes, xlsx_bytes


def receipt_for(*rows, header=HEADER):
    return parse_bank(read_bank_table(csv_file([header, *rows])))


def keys_of(*rows, **options):
    file = csv_file([HEADER, *([n, "Stem", *row] for n, row in enumerate(rows))])
    return [one.key for one in read_bank(file, **options)]


def exports(bank):
    return Upload("out.csv", csv_bytes(bank.to_frame())), Upload("out.xlsx", xlsx_bytes({"items": bank.to_frame()}))


def test_text_survives_as_typed_through_exports():
    rows = [
        ["007", "2*3*4 and $5 or $6\nx <= 3 <b> [SEP]", "007", "None", "N/A", "1.10", "A"],
        ["7", "![](http://example.org/a.png)", "TRUE", "1/2", "-3", "=1+1", "D"],
    ]
    bank = receipt_for(*rows).bank
    assert bank.to_frame().to_numpy().tolist() == rows
    assert all(read_bank(file).items == bank.items for file in exports(bank))


TEXT = st.text("ab 1,;\"'\n=-+é\\कि", min_size=1, max_size=8).map(clean_text).filter(bool)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.tuples(TEXT, st.lists(TEXT, min_size=2, max_size=10), st.floats(0, 1)), min_size=1, max_size=4))
def test_any_bank_loads_back_from_its_export(rows):
    made = (item(stem, options, "B", f"Q{n}", p_value=round(p, 6)) for n, (stem, options, p) in enumerate(rows))
    bank = bank_of(*made)
    assert all(read_bank(file, key_format="letter").items == bank.items for file in exports(bank))


def test_keys_as_people_write_them():
    keys = ["b", " B ", "(B)", "B.", "Paris", "paris", "B) Paris", "Option B"]
    assert keys_of(*(["Rome", "Paris", "Oslo", "Bern", key] for key in keys)) == ["B"] * len(keys)


def test_a_numeric_key_is_decided_by_its_column():
    doubtful = ["2", "4", "1", "3", "2"]
    assert keys_of(doubtful, [*"wxyz", "3"]) == ["B", "C"]
    assert keys_of(doubtful, ["10", "20", "30", "40", "30"]) == ["A", "C"]
    assert keys_of(doubtful, [*"wxyz", "0"]) == ["C", "A"]
    assert keys_of(doubtful, key_format="number") == ["B"]
    with pytest.raises(InputError, match="--key-format text or --key-format number"):
        keys_of(doubtful)


def test_letter_keys_stay_letters_when_options_are_letters_too():
    assert keys_of(["O", "A", "B", "AB", "B"], [*"wxyz", "C"]) == ["B", "C"]


def test_either_of_two_keys():
    assert keys_of([*"wxyz", "A or C"], ["A or C", *"xyz", "B"]) == ["A or C", "B"]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (["9", "Stem", *"wxyz", "E"], "names none of its options"),
        (["9", "Stem", "10", "20", "30", "40", "3"], "names none of its options"),
        (["9", "Stem", "with comma", *"wxyz", "A"], "8 fields and the header has 7"),
        (["9", "Stem", *"wxyz", ""], "key is empty"),
        (["9", "Stem", *"wxyz", "AC"], "several options at once"),
        (["9", "", *"wxyz", "A"], "stem is empty"),
        (["9", "Stem", "w", "", "", "", "A"], "fewer than two options"),
        (["1", "Stem", *"wxyz", "A"], "already used in row 2"),
    ],
)
def test_a_bad_row_is_named_and_the_rest_is_read(row, cause):
    rows = [["1", "First", *"wxyz", "A"], row, ["2", "Last", *"wxyz", "B"]]
    receipt = receipt_for(*rows)
    assert [(one.stem, one.key) for one in receipt.bank] == [("First", "A"), ("Last", "B")]
    assert [problem.row for problem in receipt.problems] == [3]
    with pytest.raises(InputError, match=f"bank.csv, row 3: .*{cause}"):
        read_bank(csv_file([HEADER, *rows]))


def test_three_and_ten_options_in_one_bank():
    header = ["stem", "key", *(f"option_{letter}" for letter in LETTERS)]
    bank = receipt_for(["Three", "C", *"xyz"], ["Ten", "J", *"qrstuvwxyz"], header=header).bank
    assert [(len(one.options), one.chance) for one in bank] == [(3, 1 / 3), (10, 1 / 10)]


@pytest.mark.parametrize(
    "header",
    [
        ["Question", "A", "B", "C", "Correct answer"],
        ["Question Text", "Choice 1", "Choice 2", "Choice 3", "Answer"],
        ["ItemStem_Text", "Answer__A", "Answer__B", "Answer__C", "Answer_Key"],
    ],
)
def test_usual_headers(header):
    (one,) = receipt_for(["Stem", "x", "y", "z", "B"], header=header).bank
    assert (one.stem, [option.text for option in one.options], one.key) == ("Stem", ["x", "y", "z"], "B")


def test_a_correct_answer_with_distractors():
    (one,) = receipt_for(
        ["Sum?", "3", "1", "2"], header=["question", "distractor2", "distractor1", "correct_answer"]
    ).bank
    assert ([option.text for option in one.options], one.key) == (["2", "1", "3"], "A")


def test_unknown_headers_can_be_mapped_and_the_rest_pass_through():
    file = csv_file([["Frage", "A", "B", "Lösung", "Autor"], ["Wer?", "x", "y", "B", " 007"]])
    with pytest.raises(InputError, match="no column for the stem or the key"):
        read_bank(file)
    assert read_bank(file, columns={"Frage": "stem", "Lösung": "key"}).to_frame()["Autor"].tolist() == ["007"]


def test_a_repeated_column_is_refused():
    with pytest.raises(InputError, match="two columns named 'key'"):
        receipt_for(["1", "Stem", *"wxyz", "A", "B"], header=[*HEADER, "key"])


def test_difficulty_may_be_words_or_proportions():
    def file(values):
        return csv_file([[*HEADER, "Difficulty"], *([n, "Stem", *"wxyz", "A", v] for n, v in enumerate(values))])

    assert [one.level for one in read_bank(file(["Easy", "Hard", "easy"]))] == ["Easy", "Hard", "Easy"]
    with pytest.raises(InputError, match="may be the proportion correct"):
        read_bank(file([0.5] * 10))
    assert read_bank(file([0.5] * 10), columns={"Difficulty": "p_value"}).statistics["0"].p_value == 0.5


def test_statistics():
    header = ["stem", "A", "B", "key", "p_value", "share_a", "share_b", "count_a", "count_b"]
    receipt = receipt_for(
        ["Percentages", "x", "y", "A", "45", "45", "45", "", ""],
        ["Counts", "x", "y", "A", "", "", "", "1,500", "500"],
        ["Too high", "x", "y", "A", "145", "", "", "", ""],
        ["A share missing", "x", "y", "A", "", "60", "", "", ""],
        header=header,
    )
    assert [(receipt.bank.observed_p(one), receipt.bank.statistics_of(one).option_shares) for one in receipt.bank] == [
        (0.45, (0.5, 0.5)),
        (0.75, (0.75, 0.25)),
    ]
    assert [problem.cause.split()[0] for problem in receipt.problems] == ["p_value", "share_b"]


def test_a_data_frame_and_the_template_read():
    assert read_bank(template())["T2"].key == "C"
    assert (
        read_bank(pd.DataFrame({"stem": ["?"], "A": [7], "B": [8], "C": [None], "key": ["B"]})).items[0].chance == 0.5
    )


def test_items_without_ids_are_named_by_their_words():
    rows = [["One?", "x", "y", "A"], ["Two?", "x", "y", "A"], ["One?", "x", "y", "A"]]
    first, second = (receipt_for(*part, header=["stem", "A", "B", "key"]).bank for part in (rows, rows[1:]))
    assert len(first.by_id) == 3
    assert all(first[one.item_id].stem == one.stem for one in second)


def unnamed(*arguments):
    made = item(*arguments)
    return replace(made, item_id=made.derived_id)


def test_an_edited_item_is_matched_only_beyond_doubt():
    planet = unnamed("Which planet is nearest to the Sun?", ["Mercury", "Venus", "Mars"])
    sums = unnamed("What is the value of 2 + 2 ?", ["4", "5", "6"])
    true = unnamed("Paris is a large city in France", ["True", "False"])
    uploaded = [
        unnamed("Lyon is a large city in France", ["True", "False"]),
        unnamed("What is the value of 2 + 3 ?", ["4", "5", "6"], "B"),
        unnamed("Which planet is closest to the Sun?", ["Venus", "Mercury", "Mars"], "B"),
    ]
    assert match_items([planet, sums, true], uploaded) == {2: 0}


def test_a_reused_id_is_not_the_same_item():
    old = [item("Which gas do we breathe in?", item_id="1"), item("Who wrote it?", ["x", "y", "z"], item_id="2")]
    new = [item("Who wrote it?", ["x", "y", "z"], item_id="1"), item("Add 2 and 2", ["4", "5"], item_id="2")]
    assert match_items(old, new) == {0: 1}


def test_families_and_duplicates_are_one_group():
    groups = related_groups([item("a", family="f"), item("b", family="f"), item("b"), item("c")])
    assert groups[0] == groups[1] == groups[2] != groups[3]


def test_layouts_that_look_usual_and_are_not():
    (one,) = receipt_for(["2+2?", "4", "2", "3"], header=["Question", "Correct Answer", "Option 2", "Option 3"]).bank
    assert one.keys[0].text == "4"
    assert keys_of(["True", "False", "", "", "T"], ["True", "False", "", "", "f"]) == ["A", "B"]
    with pytest.raises(InputError, match="'Question' holds only numbers"):
        receipt_for(["1", "What?", "x", "y", "B"], header=["Question", "Text", "A", "B", "Answer"])
    with pytest.raises(InputError, match="may be the proportion correct"):
        receipt_for(["What?", "x", "y", "B", "85"], header=["stem", "A", "B", "key", "Difficulty"])
