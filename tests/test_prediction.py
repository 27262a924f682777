from dataclasses import replace

import pytest
import torch
from builders import bank_of, changed, simulated_bank, with_statistics, without
from scipy.stats import spearmanr

from mcqlab import InputError, Settings, predict, read_bank, train
from mcqlab.ml.difficulty import describe
from mcqlab.ml.encoders import MINILM, EncoderName, pretrained
from mcqlab.ml.encoders.frozen import FrozenEncoder, frozen_encoder


def test_each_item_takes_the_richest_route_it_can(example):
    first, second, third, fourth = example.items[:4]
    bank = bank_of(
        first, without(second, "rationale"), without(third, "estimate"), without(fourth, "rationale", "estimate")
    )
    predictions = predict(bank)
    assert predictions.items["predicted_from"].tolist() == ["estimates+rationales", "estimates", "rationales", "text"]
    assert {describe.TEXT_IS_WEAK, describe.SHIPPED_SCALE} <= set(describe.caveats(predictions))
    widths = predictions.items["predicted_high"] - predictions.items["predicted_low"]
    assert widths[3] > widths[0]


def test_other_scripts_are_marked_unvalidated(example):
    cautions = {name: made.cautions[0] for name, made in predict(example).by_id.items() if made.cautions}
    assert list(cautions) == ["M20", "S20"]
    assert "Kannada" in cautions["S20"]


def test_a_training_item_is_predicted_without_its_own_statistics(tiny_encoder):
    bank, settings = simulated_bank(60), Settings(encoder=tiny_encoder, use_rationales=False)
    outlier = with_statistics(bank, lambda one: {"p_value": 0.01} if one.item_id == "S000" else None)
    before, after = (predict(bank, train(version, settings)).by_id for version in (bank, outlier))
    assert before["S000"].difficulty == pytest.approx(after["S000"].difficulty, abs=1e-6)
    assert sum(abs(before[name].difficulty - after[name].difficulty) > 1e-3 for name in before) > 30


def test_training_does_not_depend_on_row_order(tiny_encoder):
    bank, settings = simulated_bank(30), Settings(encoder=tiny_encoder, use_rationales=False, use_estimates=False)
    assert train(bank, settings).files() == train(bank.subset(range(29, -1, -1)), settings).files()


def test_few_items_only_rescale_the_shipped_model():
    plain = changed(simulated_bank(60), lambda one: without(one, "rationale"))
    bank = with_statistics(plain, lambda one: {"difficulty": 500 - 200 * (plain.observed_p(one) - 0.5)})
    checkpoint = train(bank.subset(range(20)))
    assert all(route.rescaled for route in checkpoint.facts.routes.values())
    new = predict(bank.subset(range(20, 60)), checkpoint).items
    assert (new["predicted_difficulty"] - new["observed_difficulty"]).abs().mean() < 20
    assert new["predicted_p"].isna().all()
    assert spearmanr(new["predicted_difficulty"], predict(bank).items["predicted_difficulty"][20:]).statistic > 0.99


def test_too_few_items_are_refused():
    with pytest.raises(InputError, match="has 5 items with known statistics"):
        train(simulated_bank(5))


def test_other_estimators_and_subjects_are_marked_unvalidated(tiny_encoder):
    bank = changed(simulated_bank(30), lambda one: replace(one, annotated_by="first", subject="maths"))
    checkpoint = train(bank, Settings(encoder=tiny_encoder, use_rationales=False))
    same, other, elsewhere = bank.items[:3]
    made = predict(bank_of(same, replace(other, annotated_by="second"), replace(elsewhere, subject="art")), checkpoint)
    assert made.items["predicted_caution"].str.extract("(by second|subject)")[0].fillna("").tolist() == [
        "",
        "by second",
        "subject",
    ]


@pytest.mark.slow
def test_the_shipped_model_ranks_a_bank_it_never_saw(data):
    bank = read_bank(data / "banks" / "enem_maths_annotated.csv")
    b = [bank.statistics_of(one).difficulty for one in bank]
    raw = spearmanr([-one.keys[0].estimate for one in bank], b).statistic
    assert spearmanr(predict(bank).items["predicted_difficulty"], b).statistic >= raw - 0.03


def test_the_shipped_intervals_cover_a_bank_it_was_not_trained_on(data):
    made = predict(read_bank(data / "banks" / "physics_annotated.csv")).items
    assert (
        made["observed_difficulty"].between(made["predicted_low"] - 1e-4, made["predicted_high"] + 1e-4).mean() >= 0.9
    )


def test_a_special_token_in_an_item_is_text():
    tokenizer = frozen_encoder(MINILM).tokenizer
    assert tokenizer("a [SEP] b")["input_ids"].count(tokenizer.sep_token_id) == 1


def test_only_new_text_is_encoded(tiny_encoder):
    encoder, batches = FrozenEncoder(tiny_encoder), []
    encoder.embed(["one", "two"])
    encoder.model.register_forward_hook(lambda model, inputs, output: batches.append(len(output.last_hidden_state)))
    encoder.embed(["one", "two", "three", "three"])
    assert batches == [1]


def test_a_missing_encoder_has_a_clear_message(tmp_path):
    with pytest.raises(InputError, match="could not be downloaded"):
        frozen_encoder(EncoderName(str(tmp_path)))


def test_longformers_first_token_sees_the_whole_input(random_encoder):
    tokenizer, model = pretrained.load_pretrained(random_encoder("Longformer", attention_window=4))
    states, _ = pretrained.hidden_states(model, tokenizer, [[0, *[7] * 30, last] for last in (8, 9)])
    assert not torch.equal(states[0, 0], states[1, 0])
