import pytest
from builders import HEADER, bank_of, changed, csv_file, item, simulated_bank, with_statistics, without

from mcqlab import InputError, Settings, Thresholds, flag, predict, read_bank, train


def raised(*items, **options):
    return flag(bank_of(*items), **options)[["rule", "severity"]].to_numpy().tolist()


def test_the_example_has_its_planted_flaws_and_no_others(example):
    assert dict(flag(example)[["item_id", "rule"]].to_numpy()) == {
        "M07": "duplicate_options",
        "M12": "missing_figure",
        "M18": "duplicate_item",
        "S05": "all_or_none",
        "S09": "negative_stem",
        "S13": "long_key",
        "S16": "absolute_terms",
        "S18": "word_repeat",
    }


def test_a_no_break_space_hides_no_duplicate_and_case_makes_none():
    rows = [["1", "Mass?", "5 kg", "5\u00a0kg", "6", "7", "A"], ["2", "Cobalt?", "Co", "CO", "C", "O", "A"]]
    flags = flag(read_bank(csv_file([HEADER, *rows])))
    assert flags[["item_id", "rule", "severity"]].to_numpy().tolist() == [["1", "duplicate_options", "serious"]]


def test_repeats_within_a_family_are_meant_unless_their_keys_differ():
    assert raised(item(family="f"), item(family="f", item_id="Q2")) == []
    assert raised(item(family="f"), item(family="f", item_id="Q2", key="B")) == [["duplicate_item", "serious"]]


@pytest.mark.parametrize(
    "stem",
    [
        "Which is NOT a metal?",
        "Which is **not** a metal?",
        "Tom did not go. Which way did he walk?",
        "Which number is at least 5?",
        "What is the least common multiple of 4 and 6?",
        "What happens if it does not rain?",
    ],
)
def test_harmless_negatives_pass(stem):
    assert raised(item(stem)) == []


def test_p_values():
    assert raised(item(p_value=0.2)) == [["too_hard", "serious"]]
    assert raised(item(p_value=0.22, options="abcde")) == [["too_hard", "warning"]]
    assert raised(item(p_value=0.96)) == [["too_easy", "warning"]]
    assert raised(item(p_value=0.25), item("Other", item_id="Q2", p_value=0.95)) == []
    assert raised(item(p_value=0.3), thresholds=Thresholds(too_hard=0.4)) == [["too_hard", "warning"]]


def test_a_flag_needs_more_than_sampling_noise():
    assert raised(item(counts=[2, 4, 2, 2])) == []
    assert raised(item(counts=[200, 400, 200, 200])) == [["too_hard", "serious"], ["strong_distractor", "warning"]]


def test_a_dead_distractor_is_information_only():
    one = item(shares=[0.7, 0.2, 0.08, 0.02])
    assert raised(one) == []
    assert raised(one, information=True) == [["dead_distractor", "information"]]


def test_the_shipped_model_gives_advice_only_and_none_from_text(example):
    flags = flag(example, predict(example))
    ranked = flags[flags["rule"].isin(["too_hard", "too_easy"])]
    assert len(ranked) == 4
    assert set(ranked["severity"]) == {"advice"}
    bare = changed(example, lambda one: without(one, "estimate", "rationale"))
    assert flag(bare, predict(bare)).equals(flag(bare))


def test_a_fitted_model_flags_where_its_interval_supports_it(tiny_encoder):
    bank = simulated_bank(80, noise=0.1)
    bank = with_statistics(bank, lambda one: {"p_value": 0.99} if one.item_id == "S000" else None)
    checkpoint = train(bank, Settings(encoder=tiny_encoder, use_rationales=False))
    sure = item("Sure?", item_id="sure", estimates=[0.04, 0.32, 0.32, 0.32])
    unsure = item("Unsure?", item_id="unsure", estimates=[0.24, 0.26, 0.25, 0.25])
    whole = bank_of(bank, sure, unsure)
    found = {tuple(row) for row in flag(whole, predict(whole, checkpoint))[["item_id", "rule", "severity"]].to_numpy()}
    assert {("sure", "too_hard", "warning"), ("S000", "surprise", "warning")} <= found
    assert not any(name == "unsure" for name, *_ in found)


@pytest.mark.parametrize("values", [{"too_hard": 2}, {"too_hard": 0.96}, {"typo": 0.1}, {"too_easy": float("nan")}])
def test_senseless_thresholds_are_refused(values):
    with pytest.raises(InputError, match="threshold"):
        Thresholds.of(values)
