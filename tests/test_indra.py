import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from builders import as_upload, bank_of, changed, item, simulated_bank

from mcqlab import InputError
from mcqlab.ml.indra import LEVELS, IndraSettings, reading
from mcqlab.ml.indra.attention import attend, explain, removal_effects
from mcqlab.ml.indra.checkpoint import LevelModel, shipped_model
from mcqlab.ml.indra.facts import score_levels
from mcqlab.ml.indra.layer import refine
from mcqlab.ml.indra.training import train_levels
from mcqlab.ml.syntax import ParsedWord


def levelled(size):
    """The level can be read off the first word."""
    items = simulated_bank(size).items
    return bank_of(
        *(replace(one, level=LEVELS[n % 3], stem=f"{'xqz'[n % 3] * 4} {one.stem}") for n, one in enumerate(items))
    )


def test_the_update_worked_on_paper():
    # P = (3/4, 1/4). Each word is the other's neighbour, so P(I + 0.4 Ĝ)ᵀ = (0.85, 0.55).
    # ℓ = ½ (ln 3, 0) + ½ ln (0.85, 0.55), so the odds become √(3 · 0.85/0.55).
    logits, graph = torch.tensor([[[math.log(3), 0.0]] * 2]), torch.tensor([[[0.0, 1], [1, 0]]])
    mask = torch.ones(1, 2, dtype=torch.bool)
    before, after = refine(logits, graph, mask, IndraSettings(steps=1))
    odds = math.sqrt(3 * 0.85 / 0.55)
    assert after[0, 0].tolist() == pytest.approx([odds / (1 + odds), 1 / (1 + odds)])
    assert torch.allclose(refine(logits, graph, mask, IndraSettings(beta=0))[-1], before)


def test_a_word_that_options_repeat_discriminates_least():
    words = [
        reading.Word(text, 0, part, 1 + (part != "stem"))
        for text, part in [("x", "stem"), ("red", "A"), ("cat", "A"), ("Red", "B"), ("cot", "B")]
    ]
    # Mixed priors are 1/4 for "red", and 1/6 + 1/2 for "cat" and "cot"; their mean is 11/24.
    assert reading.discrimination_priors(words, reading.edit_distances(words)) == pytest.approx(
        [1, 6 / 11, 16 / 11, 6 / 11, 16 / 11]
    )
    hindi = [reading.Word(text, 0, "A", 2) for text in ("किताब", "कीताब")]
    assert reading.edit_distances(hindi)[0, 1] == pytest.approx(1 / 3)


def test_dependency_links_from_a_made_tree():
    read = shipped_model().encoder.prepare([item("Cats chase mice", "xy")])[0].reading
    tree = [ParsedWord("Cats", 0, "NOUN", 1), ParsedWord("chase", 5, "VERB", 1), ParsedWord("mice", 11, "NOUN", 1)]
    assert np.argwhere(reading.dependency_links(read, tree)).tolist() == [[0, 1], [1, 0], [1, 2], [2, 1]]


def test_labels_padding_and_order_change_nothing(example):
    bank = example.subset([0, 4, 19, 39])
    first = attend(changed(bank, lambda one: replace(one, level="Hard")))
    assert attend(changed(bank, lambda one: replace(one, level="Easy"))).tokens.equals(first.tokens)
    longer = [replace(one, item_id=f"{one.item_id}+", stem=f"{one.stem} and more") for one in bank]
    second = attend(bank_of(*longer, *reversed(bank.items)))
    for item_id, words in first.tokens.groupby("item_id"):
        again = second.tokens[second.tokens["item_id"] == item_id]
        np.testing.assert_allclose(words[["a", "b", "attention"]], again[["a", "b", "attention"]], atol=1e-4)
        assert (words["a"].mean(), words["b"].mean(), words["attention"].sum()) == pytest.approx((1, 0, 1), abs=1e-4)
        assert words[["a", "b"]].std().min() > 0.01
    assert first.items["predicted_level"].tolist() == second.items["predicted_level"].tolist()[:3:-1]


def test_words_stay_whole_and_a_passage_is_what_gets_cut(example):
    hindi = explain(shipped_model(), example["M20"])
    assert {word for word in example["M20"].stem.split() if reading.WORD.fullmatch(word)} <= set(hindi.words["token"])
    long = explain(shipped_model(), item("Which one?", passage="Start. " + "filler words " * 400))
    assert long.item["is_cut"]
    assert long.words["token"].tolist()[-6:] == ["Which", "one", "one", "two", "three", "four"]
    assert "Start" not in set(long.words["token"])
    assert (long.graph.sum(1) == pytest.approx(1, abs=1e-5), long.graph.trace()) == (True, 0)


def test_a_level_is_withheld_where_there_is_no_shown_skill(example):
    greek = item("Ποιος είναι ο μεγαλύτερος πλανήτης;")
    levels = attend(bank_of(example["M01"], greek)).items
    assert (levels["predicted_level"][0] in LEVELS, levels["predicted_level"][1]) == (True, "")
    assert levels.loc[0, ["p_easy", "p_medium", "p_hard"]].sum() == pytest.approx(1, abs=1e-5)
    truth = np.repeat([0, 1, 2], [20, 60, 20])
    always = score_levels("", truth, np.ones(100, int), 1)
    assert (always.macro_f1, always.beats_majority, score_levels("", truth, truth, 1).beats_majority) == (
        0.25,
        False,
        True,
    )


@pytest.mark.parametrize("fine_tune", [False, True])
def test_it_learns_saves_and_finds_the_telling_word(random_encoder, tmp_path, fine_tune):
    settings = IndraSettings(
        random_encoder(num_hidden_layers=2),
        fine_tune,
        layer=1,
        learning_rate=0.02,
        batch_size=8,
        epochs=15,
        patience=15,
    )
    bank = levelled(150)
    model = train_levels(bank, settings)
    assert model.facts.by_script["Latin"].macro_f1 > 0.8
    model.save(tmp_path / "model")
    pd.testing.assert_frame_equal(attend(bank, tmp_path / "model").items, attend(bank, model).items)
    # One level may be what the model says when the word is missing, so all three are tried.
    effects = [removal_effects(LevelModel.load(tmp_path / "model"), one) for one in bank.items[:3]]
    assert abs(max(effects, key=lambda own: abs(own).max())).argmax() == 0


def test_the_commands(cli, tiny_encoder):
    Path("bank.csv").write_bytes(as_upload(levelled(60)).data)
    train = ["train", "bank.csv", "--method", "indra", "--out", "model", "--encoder", tiny_encoder]
    assert "gamma over 0" in cli(*train, "--set", "gamma=2", status=2)
    assert "called Hard" in cli(*train, "--set", "steps=1", "--epochs", 1)
    cli("attend", "bank.csv", "--out", "out", "--checkpoint", "model")
    assert list(pd.read_csv("out/tokens.csv")) == ["item_id", "part", "token", "a", "b", "attention"]
    with pytest.raises(InputError, match="needs at least 60"):
        train_levels(levelled(10))
