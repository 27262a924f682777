"""A GPU beside the CPU, on random models of real shapes: `PYTHONPATH=tests python perf/gpu_speed.py`. No download."""

import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from builders import levelled_bank, simulated_bank
from random_models import MINILM_SHAPE, SMOLLM_SHAPE, save_chat_model, save_encoder

from mcqlab import Settings, attend, predict, train, train_levels
from mcqlab.llm.local import LocalModel
from mcqlab.ml.device import best_device, describe_device
from mcqlab.ml.indra import IndraSettings

KNOWN = levelled_bank(100)
NEW = simulated_bank(1000, seed=1)


def timed(task: str, work: Callable[[], object]) -> object:
    started = time.perf_counter()
    result = work()
    print(f"{describe_device(best_device())}, {task}: {time.perf_counter() - started:.2f} s")
    return result


def run(scratch: Path, encoder: object, chat_model: str) -> tuple[object, object]:
    """Difficulties and attention, from the checkpoints in `scratch`."""
    predict(KNOWN, scratch / "difficulty")
    difficulties = timed("predicting 1,000 items", lambda: predict(NEW, scratch / "difficulty").items)
    tokens = timed("INDRA on 1,000 items", lambda: attend(NEW, scratch / "levels").tokens)
    timed("fine-tuning, 3 epochs on 100 items", lambda: train(KNOWN, Settings("paper", encoder, epochs=3)))
    timed("fine-tuning INDRA likewise", lambda: train_levels(KNOWN, IndraSettings(encoder, True, epochs=3)))
    timed("the local LLM on 10 items", lambda: LocalModel(chat_model).ask("Adults", NEW.subset(range(10)).by_id))
    return difficulties["predicted_difficulty"], tokens["attention"]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        encoder = save_encoder(scratch / "encoder", **MINILM_SHAPE)
        chat_model = save_chat_model(scratch / "chat", **SMOLLM_SHAPE)
        train(KNOWN, Settings(encoder=encoder)).save(scratch / "difficulty")
        train_levels(KNOWN, IndraSettings(encoder, epochs=1)).save(scratch / "levels")
        on_best = run(scratch, encoder, chat_model)
        if best_device().type == "cpu":
            print("There is no GPU to compare with.")
        else:
            os.environ["MCQLAB_DEVICE"] = "cpu"
            for name, ours, on_cpu in zip(
                ("difficulty", "attention"), on_best, run(scratch, encoder, chat_model), strict=True
            ):
                print(f"Largest difference in {name}: {(ours - on_cpu).abs().max():.1e}")
