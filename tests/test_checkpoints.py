"""One contract, which every kind of difficulty checkpoint must meet."""

import json
from dataclasses import replace

import numpy as np
import pytest
from builders import bank_of, changed, item, simulated_bank, with_statistics

from mcqlab import InputError, Settings, predict, train
from mcqlab.core.items import LETTERS
from mcqlab.ml.difficulty.checkpoint import Checkpoint, shipped_checkpoint
from mcqlab.ml.difficulty.classroom import sample_classroom

NEW = simulated_bank(8, seed=9)
NEW = changed(NEW, lambda one: replace(one, item_id=f"new-{one.item_id}"))


@pytest.fixture(scope="module", params=["shipped", "fitted", "rescaled", "longformer"])
def checkpoint(request, tiny_encoder, random_encoder):
    if request.param == "shipped":
        return shipped_checkpoint()
    if request.param == "fitted":
        return train(simulated_bank(60), Settings(encoder=tiny_encoder, use_rationales=False))
    if request.param == "rescaled":
        return train(simulated_bank(20), Settings(use_rationales=False))
    encoder = random_encoder("Longformer", attention_window=8, max_position_embeddings=66)
    return train(simulated_bank(40), Settings("paper", encoder, epochs=2))


def difficulties(bank, checkpoint):
    return predict(bank, checkpoint).items.set_index("item_id")["predicted_difficulty"].to_dict()


def test_it_saves_and_loads(checkpoint, tmp_path):
    checkpoint.save(tmp_path / "model")
    assert {path.suffix for path in (tmp_path / "model").iterdir()} == {".json", ".safetensors", ".md"}
    assert Checkpoint.load(tmp_path / "model").facts == checkpoint.facts
    assert difficulties(NEW, tmp_path / "model") == pytest.approx(difficulties(NEW, checkpoint), abs=1e-6)


def test_other_items_change_nothing(checkpoint):
    company = [replace(one, item_id=f"{one.item_id}+", stem=one.stem * 30) for one in NEW]
    alone = difficulties(NEW.subset([3]), checkpoint)
    among = difficulties(bank_of(*company, *reversed(NEW.items)), checkpoint)
    assert {name: among[name] for name in alone} == pytest.approx(alone, abs=1e-4)


def test_the_order_of_options_changes_nothing(checkpoint):
    def reversed_options(one):
        return replace(one, options=tuple(replace(o, letter=LETTERS[n]) for n, o in enumerate(one.options[::-1])))

    before, after = predict(NEW, checkpoint).by_id, predict(changed(NEW, reversed_options), checkpoint).by_id
    for name in before:
        assert after[name].difficulty == pytest.approx(before[name].difficulty, abs=1e-4)
        assert after[name].shares[::-1] == pytest.approx(before[name].shares, abs=1e-4)


def test_an_items_own_statistics_are_not_read(checkpoint):
    other = with_statistics(NEW, lambda one: {"p_value": 0.01, "difficulty": 3.0, "discrimination": 2.0})
    assert difficulties(other, checkpoint) == difficulties(NEW, checkpoint)


@pytest.mark.parametrize("size", [2, 10])
def test_two_to_ten_options(checkpoint, size):
    one = item(options=[f"choice {n}" for n in range(size)], key="B", estimates=[1 / size] * size)
    one = replace(one, options=tuple(replace(option, rationale="why") for option in one.options))
    prediction = predict(bank_of(one, *NEW), checkpoint).by_id["Q1"]
    assert len(prediction.shares) == size
    assert sum(prediction.shares) == pytest.approx(1, abs=1e-5)
    assert prediction.p == prediction.shares[1]
    assert prediction.low < prediction.difficulty < prediction.high


@pytest.mark.parametrize("discrimination", [None, 0.4, 2.5])
def test_the_students_average_to_the_prediction(checkpoint, discrimination):
    (one,) = bank = with_statistics(NEW.subset([0]), lambda one: {"discrimination": discrimination})
    prediction = predict(bank, checkpoint).by_id[one.item_id]
    room = sample_classroom(checkpoint, bank, one, prediction)
    assert len(room.students) == 1000
    assert room.students["p_correct"].mean() == pytest.approx(prediction.p, abs=1e-3)
    if room.ordered:
        assert room.slope == (discrimination or 1)
        assert np.diff(room.students.sort_values("axis_1")["p_correct"]).min() > -1e-6


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("heads.safetensors", b"junk", "missing or damaged"),
        ("config.json", b"[]", "not an mcqlab checkpoint"),
        ("config.json", json.dumps({"kind": "difficulty", "format_version": 1}).encode(), "is damaged"),
        ("config.json", json.dumps({"kind": "difficulty", "format_version": 99}).encode(), "newer mcqlab"),
        ("config.json", json.dumps({"kind": "indra", "format_version": 1}).encode(), "of the kind 'indra'"),
    ],
)
def test_a_damaged_or_foreign_checkpoint_is_refused(name, content, cause):
    with pytest.raises(InputError, match=cause):
        Checkpoint.from_files("model.zip", shipped_checkpoint().files() | {name: content})


def test_saving_spares_a_folder_of_other_files(tmp_path):
    (tmp_path / "README.md").write_text("mine")
    with pytest.raises(InputError, match="holds other files"):
        shipped_checkpoint().save(tmp_path)
