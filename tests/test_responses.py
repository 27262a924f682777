import numpy as np
import pandas as pd
import pytest
from builders import bank_of, csv_file, item
from simulation import as_letters, simulate

from mcqlab import InputError, analyze, read_responses
from mcqlab.core.matrix import NOT_SHOWN, RIGHT
from mcqlab.formats.tables import Upload, categories

KEY = {"Q1": "A", "Q2": "D"}
WIDE = [["student_id", "Q1", "Q2"], ["s1", "A", "D"], ["s2", "B", "D"], ["s3", "A", ""], ["s4", "C", "A"]]
SCORED = [[1, 1], [0, 1], [1, 0], [0, 0]]
BANK = bank_of(item("One?", ["red", "None", "blue", "grey"], "A"), item("Two?", ["w", "x", "y", "zed"], "D", "Q2"))


def scores_of(responses):
    values = responses.scores.dense()
    return np.where(values == NOT_SHOWN, None, (values == RIGHT).astype(int)).tolist()


def wide(*rows, header=("Q1", "Q2")):
    return csv_file([["id", *header], *([f"s{n}", *row] for n, row in enumerate(rows))], name="answers.csv")


@pytest.mark.parametrize(
    ("file", "key", "bank"),
    [
        (csv_file(WIDE), KEY, None),
        (csv_file(WIDE), None, BANK),
        (csv_file([["Spring test"], [], *WIDE, ["Total", "2", "2"]], ";", "utf-16"), KEY, None),
        (csv_file([WIDE[0], ["KEY", "A", "D"], *WIDE[1:]]), None, None),
        (csv_file(WIDE), csv_file([["Item", "Key"], ["1", "a"], ["2", "d"]]), None),
        (csv_file(WIDE), csv_file([["q1", "q2"], ["A", "D"]]), None),
        (wide(["a", " (D)"], ["B.", "d"], ["A", "NA"], ["C", "A"]), KEY, None),
        (wide([1, 4], [2, "4.0"], [1, ""], [3, 1]), KEY, None),
        (wide([1, 4], [2, 4], [1, ""], [3, 1]), None, BANK),
        (wide(["red", "zed"], ["None", "ZED"], ["red", ""], ["blue", "w"]), None, BANK),
        (wide(["red", "zed"], ["None", "zed"], ["red", ""], ["blue", "w"]), {"Q1": "red", "Q2": "zed"}, None),
        (wide(*SCORED), None, None),
        (wide(*SCORED), None, BANK),
        (
            csv_file(
                [["person", "item", "answer"], *([r[0], q, r[n + 1]] for r in WIDE[1:] for n, q in enumerate(KEY))]
            ),
            KEY,
            None,
        ),
    ],
)
def test_every_way_of_writing_answers_scores_the_same(file, key, bank):
    assert scores_of(read_responses(file, key, bank)) == SCORED


def test_a_large_file_reads_like_a_small_one(monkeypatch):
    file = csv_file([["Title"], *WIDE[:3], [], ["KEY", "A", "D"], *WIDE[3:]], ";", "utf-16")
    monkeypatch.setattr(categories, "LARGE_FILE_BYTES", 0)
    assert scores_of(read_responses(file)) == SCORED
    with pytest.raises(InputError, match="row 6: it has 4 fields"):
        read_responses(csv_file([*WIDE, ["s5", "A", "B", "C"]]), KEY)


def test_an_option_that_nobody_chose_is_listed():
    analysis = analyze(read_responses(wide(*([answer, "A"] for answer in "ABDD")), {"Q1": "D", "Q2": "A"}))
    assert dict(analysis.options_of("Q1")[["option", "count"]].to_numpy()) == {"A": 1, "B": 1, "C": 0, "D": 2}
    assert analysis.items["p_value"][0] == 0.5


def test_either_differs_from_both():
    file = wide(["A", "A"], ["B", "c, a"], ["C", "AC"], ["D", "ACD"])
    assert scores_of(read_responses(file, {"Q1": "A or C", "Q2": "AC"})) == [[1, 0], [0, 1], [1, 1], [0, 0]]


def test_names_and_addresses_are_neither_items_nor_kept():
    rows = [["Name", "E-mail", "Tutor", "Gender", "Q1", "Q2", "Total"]]
    rows += [
        [f"Ann {n}", f"ann{n}@example.org", f"Mx {n}", "fF"[n % 2] if n else "m", *s, sum(s)]
        for n, s in enumerate(SCORED)
    ]
    responses = read_responses(csv_file(rows))
    assert responses.item_ids == ["Q1", "Q2"]
    assert responses.people.to_numpy().tolist() == [["1", "m"], ["2", "F"], ["3", "F"], ["4", "F"]]


@pytest.mark.parametrize("copies", [1, 30])
def test_an_item_outside_a_form_is_not_wrong(copies):
    rows = [[1, 0, 1, 1, "", ""], [1, 1, 0, 0, "", ""], ["", "", 1, 0, 1, 0], ["", "", 0, 1, 1, 1]] * copies
    responses = read_responses(wide(*rows, header=[f"Q{n}" for n in range(1, 7)]))
    assert "2 forms" in responses.blank_reading
    assert analyze(responses).items["n"].tolist() == [n * copies for n in (2, 2, 4, 4, 2, 2)]
    assert analyze(responses, blanks="wrong").items["p_value"][0] == 0.5


@pytest.mark.parametrize("design", ["fixed", "speeded", "forms", "adaptive"])
def test_omissions_are_told_from_items_not_shown(design):
    rng = np.random.default_rng(0)
    scores, shown = simulate(400, 30)[0], np.ones((400, 30), bool)
    omitted = rng.random(shown.shape) < 0.03
    if design == "speeded":
        omitted |= np.arange(30) >= rng.integers(18, 45, (400, 1))
    elif design == "forms":
        shown[:200, 26:] = shown[200:, 22:26] = False
    elif design == "adaptive":
        shown, omitted = rng.random(shown.shape) < 0.4, np.zeros_like(omitted)
    responses = read_responses(scores.where(shown & ~omitted))
    assert ((responses.scores.dense() != NOT_SHOWN) == shown).all()
    assert (responses.with_blanks("missing").scores.dense() != NOT_SHOWN).sum() == (shown & ~omitted).sum()


def test_a_sparse_long_file_gives_what_the_dense_one_does(monkeypatch):
    answers = as_letters(simulate(600, 100, filled=0.07)[0]).rename_axis("student_id").reset_index()
    long = answers.melt("student_id", var_name="item_id", value_name="response").query("response != ''")
    key = dict.fromkeys(long["item_id"], "A")
    thin = analyze(read_responses(long, key), "2pl")
    monkeypatch.setattr("mcqlab.core.matrix._SPARSE_FILL", 0)
    full = analyze(read_responses(long, key), "2pl")
    assert (thin.responses.choices.is_sparse, full.responses.choices.is_sparse) == (True, False)
    pd.testing.assert_frame_equal(thin.items, full.items, atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize(
    ("file", "key", "bank", "cause"),
    [
        (wide([0, 2], [1, 0.5]), None, None, "Partial credit"),
        (wide([0, 2], [1, 0], [2, 0], [0, 1]), None, BANK, "Partial credit"),
        (wide(*SCORED * 5, [1, 0.5]), None, None, "row 22.*Partial credit"),
        (csv_file(WIDE), None, None, "Give a key file"),
        (csv_file(WIDE), {"X": "A"}, None, "Give them the same ids"),
        (csv_file([*WIDE, WIDE[1]]), KEY, None, "row 6: the id s1 is already used"),
        (csv_file([WIDE[0], ["KEY", "B", "D"], *WIDE[1:]]), None, BANK, "Make them agree"),
        (Upload("a.csv", b"id,item,response\n1,Q1,A\n1,Q1,B"), KEY, None, "row 3: this person already"),
    ],
)
def test_what_cannot_be_scored_is_refused_with_its_cause(file, key, bank, cause):
    with pytest.raises(InputError, match=cause):
        read_responses(file, key, bank)


@pytest.mark.parametrize(
    ("text", "p_values"),
    [
        ("id,Q1,Q2 / KEY,T,F / 1,True,False / 2,True,True", [1, 0.5]),
        ("id,Q1,Q2 / KEY,Yes,No / 1,yes,no / 2,YES,Y", [1, 0.5]),
        ("id,Q1,Q2 / KEY,A,True / 1,a,true / 2,A,False", [1, 0.5]),
        ("id,Female,Q1,Q2,Q3,Retake,Total Correct / 1,0,1,1,0,1,2 / 2,1,1,0,0,0,1", [1, 0.5, 0]),
        ("Student,ID,Q1,Q2 / Points Possible,,1,1 / Key,11,1,0 / Sum,12,0,0", [0.5, 0]),
        ("student_id,item,answer,selected,key / 1,Q1,A,A,A / 2,Q1,A,B,A", [0.5]),
        ("id,Q1,Q2 / 1,1,1 / 2,1,1", [1, 1]),
    ],
)
def test_exports_of_scanners_and_course_tools(text, p_values):
    file = Upload("answers.csv", text.replace(" / ", "\n").encode())
    assert analyze(read_responses(file)).items["p_value"].tolist() == p_values


def test_a_letter_key_cannot_score_words():
    with pytest.raises(InputError, match="The key of Q2, 'A', names no option"):
        read_responses(wide(["A", "T"], ["B", "F"]), {"Q1": "A", "Q2": "A"})


def test_a_true_or_false_bank_takes_words_and_scores():
    bank = bank_of(item("One?", ["True", "False"], "A"), item("Two?", ["True", "False"], "B", "Q2"))
    assert scores_of(read_responses(wide(["T", "f"], ["False", "True"]), bank=bank)) == [[1, 1], [0, 0]]
    assert scores_of(read_responses(wide(*SCORED), bank=bank)) == SCORED


def test_an_id_that_holds_a_name_is_not_kept():
    file = csv_file([["Student", "Q1", "Q2"], ["Ann Lee (1001)", 1, 0], ["bob.ray2", 0, 1]])
    assert read_responses(file).people["person_id"].tolist() == ["1", "2"]
