"""Seeded properties of the readers and the statistics. Those of banks' exports are in test_bank.py."""

import os
from contextlib import suppress

import numpy as np
import pandas as pd
from builders import csv_file
from hypothesis import given, settings
from hypothesis import strategies as st
from simulation import simulate

from mcqlab import InputError, analyze, calibrate_benchmark, flag, read_bank, read_responses, read_results
from mcqlab.formats.anchors import read_anchors
from mcqlab.formats.tables import Upload, csv_bytes

EXAMPLES = int(os.environ.get("PROPERTY_EXAMPLES", "60"))
seeded = settings(derandomize=True, deadline=None, max_examples=EXAMPLES)
SAVINGS = st.tuples(st.sampled_from(",;\t"), st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
ODD_CELLS = ["", " ", "KEY", "Total", "n/a", "0", "1", "2", "0,5", "-1", "1e300", "50%", "A", "b", "A or C", "AC", "é?"]
CLEAN = {
    "bank": [
        ["item_id", "stem", "A", "B", "key", "p_value", "count_a", "count_b"],
        *([f"Q{n}", f"Why {n}?", "x", "y", "A", "0.5", "3", "4"] for n in range(3)),
    ],
    "wide": [
        ["id", "group", "Q1", "Q2", "Q3"],
        ["KEY", "", *"ABA"],
        *([f"s{n}", "fm"[n % 2], *row] for n, row in enumerate(["ABA", "ABB", "BBC", "CAA"])),
    ],
    "long": [["student_id", "item_id", "response"], *([f"s{n // 2}", f"Q{n % 2}", str(n % 3 % 2)] for n in range(6))],
    "key": [["item_id", "key"], ["Q1", "A"], ["Q2", "B"], ["Q3", "A"]],
    "anchors": [["item_id", "a", "b", "c"], ["Q1", "1", "0.5", "0"], ["Q2", "1", "-1", "0"]],
    "results": [["model", "1", "2", "3"], ["m1", *"110"], ["m2", *"100"], ["m3", *"000"]],
}


@st.composite
def mangled(draw, kind):
    """A clean file after a few slips of the hand."""
    rows = [list(row) for row in CLEAN[kind]]
    for _ in range(draw(st.integers(1, 4))):
        row, column = draw(st.integers(0, len(rows) - 1)), draw(st.integers(0, len(rows[0]) - 1))
        slip, text = (
            draw(st.sampled_from(["cell", "column", "cut", "drop", "repeat"])),
            draw(st.sampled_from(ODD_CELLS)),
        )
        if slip in ("cell", "column"):
            for each in [rows[row]] if slip == "cell" else rows[1:]:
                each[column : column + 1] = [text]
        elif slip == "cut":
            rows = rows[: row + 1]
        elif slip == "drop" and len(rows[0]) > 1:
            rows = [each[:column] + each[column + 1 :] for each in rows]
        else:
            rows.insert(row, list(rows[row]))
    return csv_file(rows, name=f"{kind}.csv")


@seeded
@given(mangled("bank"))
def test_a_mangled_bank_gives_sound_items_or_a_message(file):
    with suppress(InputError):
        bank = read_bank(file, skip_bad_rows=True)
        assert all(one.stem and one.keys and one.distractors for one in bank)
        assert len(bank.by_id) == len(bank)
        assert flag(bank).notna().all(axis=None)


@seeded
@given(st.sampled_from(["wide", "long", "key", "anchors"]).flatmap(mangled))
def test_mangled_responses_keys_and_anchors_give_sound_statistics_or_a_message(file):
    given_as = {file.name.removesuffix(".csv"): file}
    source = given_as.get("wide") or given_as.get("long") or csv_file(CLEAN["wide"])
    with suppress(InputError):
        analysis = analyze(read_responses(source, given_as.get("key")), anchors=given_as.get("anchors"))
        assert analysis.items["p_value"].dropna().between(0, 1).all()
        assert not np.isinf(analysis.persons["theta"]).any()
        assert flag(analysis=analysis).notna().all(axis=None)


@seeded
@given(mangled("results"))
def test_mangled_results_give_finite_abilities_or_a_message(file):
    with suppress(InputError):
        assert np.isfinite(calibrate_benchmark(read_results([file])).models["theta"]).all()


@seeded
@given(st.integers(0, 999), st.integers(3, 12), st.integers(2, 5), SAVINGS, st.booleans(), st.booleans())
def test_answers_score_the_same_wide_or_long_however_they_are_saved(seed, people, count, saving, is_long, is_lower):
    rng = np.random.default_rng(seed)
    answers, keys = rng.choice(list("ABCD"), (people, count)), rng.choice(list("ABCD"), count)
    ids, typed = [f"Q{n}" for n in range(count)], np.char.lower(answers) if is_lower else answers
    wide = [["student_id", *ids], *([f"s{n}", *row] for n, row in enumerate(typed))]
    long = [["student_id", "item_id", "response"], *([f"s{n}", ids[j], cell] for (n, j), cell in np.ndenumerate(typed))]
    file = csv_file([["Épreuve de juin"], [], *(long if is_long else wide), []], *saving)
    scores = read_responses(file, dict(zip(ids, keys, strict=True))).scores
    assert (scores.dense() - 1 == (answers == keys)).all()


def analysed(answers, keys, **options):
    return analyze(read_responses(answers, keys), "rasch", **options)


@settings(seeded, max_examples=EXAMPLES // 4)
@given(st.integers(0, 999), st.permutations("ABCD"))
def test_relabelling_options_copying_people_and_swapping_groups(seed, letters):
    rng, scores = np.random.default_rng(seed), simulate(120, 6, seed=seed)[0]
    answers = pd.DataFrame(np.where(scores == 1, "A", rng.choice(list("BCD"), scores.shape)), columns=scores.columns)
    answers["group"], keys = ["f", "m"] * 60, dict.fromkeys(scores, "A")
    plain, columns = analysed(answers, keys, group="group", reference="f"), ["p_value", "item_rest", "alpha_without"]

    relabelled = analysed(answers.replace(dict(zip("ABCD", letters, strict=True))), dict.fromkeys(keys, letters[0]))
    pd.testing.assert_frame_equal(relabelled.items[[*columns, "b"]], plain.items[[*columns, "b"]])
    doubled = analysed(pd.concat([answers, answers]), keys)
    pd.testing.assert_frame_equal(doubled.items[columns], plain.items[columns])
    swapped = analysed(answers, keys, group="group", reference="m")
    np.testing.assert_allclose(swapped.dif["dif_delta"], -plain.dif["dif_delta"], atol=1e-9)


@settings(seeded, max_examples=EXAMPLES // 4)
@given(st.integers(0, 999), st.floats(-2, 2))
def test_exported_items_come_back_as_anchors_and_carry_their_scale(seed, shift):
    responses = read_responses(simulate(300, 8, seed=seed)[0])
    items = analyze(responses, "2pl", priors=False).items
    anchors = Upload("items.csv", csv_bytes(items.assign(b=items["b"] + shift)))
    np.testing.assert_allclose(read_anchors(anchors)["b"], items["b"] + shift, atol=1e-9)
    again = analyze(responses, anchors=anchors, priors=False).calibration
    np.testing.assert_allclose([again.mean, again.sd], [shift, 1], atol=0.02)
