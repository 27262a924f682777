"""A GPU must give what the CPU gives. These need no download."""

import json

import pandas as pd
import pytest
import torch
from builders import item, levelled_bank
from random_models import MINILM_SHAPE, SMOLLM_SHAPE, TINY_SHAPE, save_chat_model

from mcqlab import Settings, attend, backtest, predict, train, train_levels
from mcqlab.llm.local import LocalModel
from mcqlab.ml.device import best_device, in_fitting_batches
from mcqlab.ml.difficulty.classroom import sample_classroom
from mcqlab.ml.indra import IndraSettings
from mcqlab.ml.indra.attention import explain, removal_effects
from mcqlab.ml.indra.checkpoint import LevelModel

pytestmark = [pytest.mark.gpu, pytest.mark.skipif(best_device().type == "cpu", reason="there is no GPU")]

IS_SIMULATED = best_device().type == "tpu"
BANK = levelled_bank(60)


@pytest.fixture(scope="module")
def encoder(random_encoder):
    return random_encoder() if IS_SIMULATED else random_encoder(**MINILM_SHAPE)


@pytest.fixture
def on_both(monkeypatch):
    def run(work):
        on_gpu = work()
        with monkeypatch.context() as changes:
            changes.setenv("MCQLAB_DEVICE", "cpu")
            return on_gpu, work()

    return run


@pytest.mark.parametrize("method", ["students", "paper"])
def test_a_checkpoint_from_the_gpu_predicts_the_same_on_the_cpu(encoder, method, tmp_path, on_both):
    checkpoint = train(BANK, Settings(method, encoder, epochs=1, use_rationales=False))
    checkpoint.save(tmp_path / "model")
    on_gpu, on_cpu = on_both(lambda: predict(BANK, tmp_path / "model"))
    assert (on_gpu.device[:3], on_cpu.device) == ("GPU", "CPU")
    pd.testing.assert_frame_equal(on_gpu.items, on_cpu.items, atol=0.01)
    room = sample_classroom(checkpoint, BANK, BANK["S000"], on_gpu.by_id["S000"])
    assert room.students["p_correct"].mean() == pytest.approx(on_cpu.by_id["S000"].p, abs=0.01)


def test_longformer_and_the_baseline_are_fine_tuned(random_encoder):
    longformer = random_encoder("Longformer", attention_window=8, max_position_embeddings=66)
    result = backtest(BANK.subset(range(25)), ["ft"], Settings(encoder=longformer, epochs=1))
    assert result.held_out["predicted"].notna().sum() == 25


@pytest.mark.parametrize("fine_tune", [False, True])
def test_indra_from_the_gpu_attends_the_same_on_the_cpu(encoder, fine_tune, tmp_path, on_both):
    train_levels(BANK, IndraSettings(encoder, fine_tune, learning_rate=1e-4, epochs=1)).save(tmp_path / "model")
    on_gpu, on_cpu = on_both(lambda: LevelModel.load(tmp_path / "model"))
    assert on_gpu.encoder.model.device.type == best_device().type
    pd.testing.assert_frame_equal(attend(BANK, on_gpu).tokens, attend(BANK, on_cpu).tokens, atol=0.01)
    assert explain(on_gpu, item()).attention == pytest.approx(explain(on_cpu, item()).attention, abs=0.01)
    assert removal_effects(on_gpu, item()) == pytest.approx(removal_effects(on_cpu, item()), abs=0.01)


def test_the_local_llm_thinks_the_same_on_the_cpu(tmp_path, on_both):
    name = save_chat_model(tmp_path / "chat", **(TINY_SHAPE if IS_SIMULATED else SMOLLM_SHAPE))
    (answer,) = json.loads(LocalModel(name).ask("Adults", {"q1": item()})[0])["items"]
    assert [option["letter"] for option in answer["options"]] == list("ABCD")
    # A random model's best tokens are near ties, which rounding may reorder, so its logits are compared.
    on_gpu, on_cpu = on_both(lambda: LocalModel(name)._next_logits(list(range(600))).float().cpu())
    assert torch.cosine_similarity(on_gpu, on_cpu, 0) > 0.99


@pytest.mark.skipif(best_device().type != "cuda", reason="only CUDA refuses an allocation at once")
def test_a_batch_too_large_for_the_real_memory_is_halved():
    third = torch.cuda.mem_get_info()[0] // 3

    def run(batch):
        return len(torch.empty((len(batch), third), dtype=torch.uint8, device="cuda"))

    assert in_fitting_batches(run, range(4)) == [2, 2]
    torch.cuda.empty_cache()
