"""A GPU must give what the CPU gives. These need no download."""

from dataclasses import replace

import pandas as pd
import pytest
from builders import bank_of, simulated_bank
from gpu_speed import REAL_SHAPE

from mcqlab import Settings, attend, predict, train, train_levels
from mcqlab.device import best_device
from mcqlab.indra import LEVELS, IndraSettings

pytestmark = [pytest.mark.gpu, pytest.mark.skipif(best_device().type == "cpu", reason="there is no GPU")]


@pytest.fixture(scope="module")
def encoder(random_encoder):
    return random_encoder(**REAL_SHAPE)


@pytest.mark.parametrize("method", ["students", "paper"])
def test_a_checkpoint_from_the_gpu_predicts_the_same_on_the_cpu(encoder, method, tmp_path, monkeypatch):
    bank = simulated_bank(60)
    train(bank, Settings(method, encoder, epochs=2)).save(tmp_path / "model")
    on_gpu = predict(bank, tmp_path / "model")
    monkeypatch.setenv("MCQLAB_DEVICE", "cpu")
    on_cpu = predict(bank, tmp_path / "model")
    assert (on_gpu.device[:3], on_cpu.device) == ("GPU", "CPU")
    pd.testing.assert_frame_equal(on_gpu.items, on_cpu.items, atol=0.01)


@pytest.mark.parametrize("fine_tune", [False, True])
def test_indra_from_the_gpu_attends_the_same_on_the_cpu(encoder, fine_tune, tmp_path, monkeypatch):
    bank = bank_of(*(replace(one, level=LEVELS[n % 3]) for n, one in enumerate(simulated_bank(60))))
    train_levels(bank, IndraSettings(encoder, fine_tune, learning_rate=1e-4, epochs=2)).save(tmp_path / "model")
    on_gpu = attend(bank, tmp_path / "model").tokens
    monkeypatch.setenv("MCQLAB_DEVICE", "cpu")
    pd.testing.assert_frame_equal(on_gpu, attend(bank, tmp_path / "model").tokens, atol=0.01)
