"""What only a GPU brings about, brought about without one."""

import subprocess
import sys
from pathlib import Path

import pytest
import torch
from builders import changed, item, levelled_bank, without
from random_models import TINY_SHAPE, save_chat_model

from mcqlab import InputError, Settings, attend, predict, train, train_levels
from mcqlab.llm import RequestError
from mcqlab.llm.local import LocalModel
from mcqlab.ml import device
from mcqlab.ml.encoders import pretrained
from mcqlab.ml.encoders.frozen import FrozenEncoder
from mcqlab.ml.indra import IndraSettings

BANK = levelled_bank(60)


@pytest.fixture(scope="module")
def chat_model(tmp_path_factory):
    return save_chat_model(tmp_path_factory.mktemp("chat"), **TINY_SHAPE)


@pytest.fixture
def leave_room_for(monkeypatch):
    """Encoders run out of memory on more texts than this. The list gets each batch that was refused."""

    def limit(texts):
        hidden_states, refused = pretrained.hidden_states, []

        def limited(model, tokenizer, token_ids):
            if len(token_ids) > texts:
                refused.append(len(token_ids))
                raise torch.OutOfMemoryError("CUDA out of memory")
            return hidden_states(model, tokenizer, token_ids)

        monkeypatch.setattr(pretrained, "hidden_states", limited)
        return refused

    return limit


def test_the_gpu_tests_pass_on_a_simulated_device():
    command = [sys.executable, "-m", "pytest", "-p", "simulated_gpu", Path(__file__).with_name("test_gpu.py")]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    assert "6 passed" in result.stdout, result.stdout[-3000:]


def test_encoding_shrinks_its_batches_and_gives_the_same(tiny_encoder, leave_room_for):
    texts = [one.stem for one in BANK]
    roomy, refused = FrozenEncoder(tiny_encoder).embed(texts), leave_room_for(3)
    cramped = FrozenEncoder(tiny_encoder).embed(texts)
    assert refused
    assert all(cramped[text] == pytest.approx(roomy[text], abs=1e-5) for text in texts)
    leave_room_for(0)
    with pytest.raises(InputError, match="too little free memory for even one item"):
        FrozenEncoder(tiny_encoder).embed(texts)


def fine_tuned_results(encoder):
    checkpoint = train(BANK, Settings("paper", encoder, epochs=1))
    levels = train_levels(BANK, IndraSettings(encoder, fine_tune=True, epochs=1))
    return predict(BANK, checkpoint).items["predicted_difficulty"], attend(BANK, levels).tokens["attention"]


def test_fine_tuning_and_indra_shrink_their_batches(tiny_encoder, leave_room_for):
    refused = leave_room_for(4)
    assert all(result.notna().all() for result in fine_tuned_results(tiny_encoder))
    assert refused


def test_a_split_batch_takes_the_same_step():
    def weights_after_steps(room):
        weights = torch.tensor([1.0, -2.0], requires_grad=True)
        optimiser = torch.optim.SGD([weights], 0.01)

        def loss(batch):
            if len(batch) > room:
                raise torch.OutOfMemoryError("CUDA out of memory")
            return (weights[0] * torch.tensor(batch) + weights[1]).square().sum()

        for _ in range(2):
            device.descend(optimiser, loss, [1.0, 2.0, 3.0, 4.0, 5.0])
        return weights.tolist()

    # By hand, the gradients are (50, 10) and then (-8, -6).
    assert weights_after_steps(5) == pytest.approx([0.58, -2.04])
    assert weights_after_steps(2) == pytest.approx([0.58, -2.04])


@pytest.mark.parametrize("room", [100, 0])
def test_the_local_llm_reads_fewer_tokens_at_a_time(chat_model, room):
    def limit(layer, inputs):
        if inputs[0].shape[1] > room:
            raise torch.OutOfMemoryError("CUDA out of memory")

    roomy, cramped = LocalModel(chat_model).ask("Adults", {"q1": item()}), LocalModel(chat_model)
    # In the last layer, so that the first has already added to its cache.
    cramped._loaded[1].model.layers[-1].register_forward_pre_hook(limit)
    if room:
        assert cramped.ask("Adults", {"q1": item()}) == roomy
    else:
        with pytest.raises(RequestError, match="ran out of memory"):
            cramped.ask("Adults", {"q1": item()})


def test_bfloat16_trains_to_nearly_the_same(tiny_encoder, chat_model, monkeypatch):
    exact = fine_tuned_results(tiny_encoder)
    monkeypatch.setattr(device, "_has_bfloat16", lambda _: True)
    for reduced, expected in zip(fine_tuned_results(tiny_encoder), exact, strict=True):
        assert 0 < (reduced - expected).abs().max() < 0.05
    model = LocalModel(chat_model)
    assert '"letter": "D"' in model.ask("Adults", {"q1": item()})[0]
    assert model._loaded[1].dtype == torch.bfloat16


def test_float16_moves_the_shipped_predictions_very_little(example, monkeypatch):
    def difficulties():
        monkeypatch.setattr("mcqlab.ml.difficulty.prediction.frozen_encoder", FrozenEncoder)
        return predict(changed(example.subset(range(4)), lambda one: without(one, "estimate"))).items[
            "predicted_difficulty"
        ]

    exact = difficulties()
    monkeypatch.setattr(device, "_has_float16", lambda _: True)
    assert 0 < (difficulties() - exact).abs().max() < 0.002


def test_what_overflows_float16_is_worked_out_again(monkeypatch):
    monkeypatch.setattr(device, "_has_float16", lambda _: True)
    large = torch.full((1, 1), 1000.0)
    assert device.in_half_precision(torch.device("cpu"), lambda: large @ large).item() == 1e6
