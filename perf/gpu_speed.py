"""A GPU beside the CPU, on a random encoder of the default one's shape: `python perf/gpu_speed.py`. No download."""

import string
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
import transformers

from mcqlab.device import best_device, describe_device
from mcqlab.encoders import EncoderName
from mcqlab.encoders.frozen import FrozenEncoder

REAL_SHAPE = {"hidden_size": 384, "num_hidden_layers": 6, "num_attention_heads": 12, "intermediate_size": 1536}


def save_random_encoder(folder: Path, kind: str = "Bert", **shape: int) -> EncoderName:
    """Its vocabulary is single characters."""
    characters = string.ascii_lowercase + string.digits + string.punctuation
    tokens = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", "[MASK]", *characters, *(f"##{char}" for char in characters)]
    transformers.BertTokenizer(vocab={token: index for index, token in enumerate(tokens)}).save_pretrained(folder)
    config = getattr(transformers, f"{kind}Config")(vocab_size=len(tokens), pad_token_id=1, **shape)
    torch.manual_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    return EncoderName(str(folder))


if __name__ == "__main__":
    if best_device().type == "cpu":
        sys.exit("There is no GPU to compare with.")
    rng, vectors = np.random.default_rng(0), []
    texts = [" ".join(rng.choice(list(string.ascii_lowercase), rng.integers(10, 80))) for _ in range(5000)]
    with tempfile.TemporaryDirectory() as scratch:
        name = save_random_encoder(Path(scratch), **REAL_SHAPE)
        for device in (torch.device("cpu"), best_device()):
            encoder = FrozenEncoder(name, device)
            encoder.embed(["warm"])
            started = time.perf_counter()
            vectors.append(np.array(list(map(encoder.embed(texts).__getitem__, texts))))
            print(f"{describe_device(device)}: {len(texts) / (time.perf_counter() - started):,.0f} texts a second")
    print(f"Largest difference: {np.abs(vectors[0] - vectors[1]).max():.1e}")
