"""Texts to unit vectors with a frozen encoder; each distinct text is encoded once."""

import threading
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import torch
from cachetools import LRUCache
from numpy.typing import NDArray

from mcqlab.core.progress import Progress, silent
from mcqlab.ml.device import best_device, in_fitting_batches, to_best_device, tokens_per_batch
from mcqlab.ml.encoders import pretrained
from mcqlab.ml.encoders.names import EncoderName

Vector = NDArray[np.float32]

MAX_TOKENS = 256
_CACHED_TEXTS = 100_000


class FrozenEncoder:
    def __init__(self, name: EncoderName) -> None:
        self.tokenizer, model = pretrained.load_pretrained(name)
        # The question comes last, so a long passage loses its start.
        self.tokenizer.truncation_side = "left"
        self.model = to_best_device(model)
        self.name = pretrained.resolved_name(name, model)
        self._cache: LRUCache[str, Vector] = LRUCache(_CACHED_TEXTS)
        self._lock = threading.Lock()

    def embed(self, texts: Sequence[str], progress: Progress = silent) -> dict[str, Vector]:
        """The mean of each text's token states, at unit length."""
        with self._lock:
            vectors = {text: self._cache[text] for text in texts if text in self._cache}
            new = [text for text in dict.fromkeys(texts) if text not in vectors]
            token_ids = self._tokenize(new) if new else []
        batches = pretrained.batches_by_tokens(list(map(len, token_ids)), tokens_per_batch(self.model.device))
        for number, batch in enumerate(batches):
            progress(number / len(batches), "Reading the items")
            pooled = np.concatenate(in_fitting_batches(self._pool, [token_ids[index] for index in batch]))
            encoded = {new[index]: vector for index, vector in zip(batch, pooled, strict=True)}
            vectors.update(encoded)
            with self._lock:
                self._cache.update(encoded)
        return vectors

    def _tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        limit = pretrained.token_limit(self.model, MAX_TOKENS)
        plain = [pretrained.plain_punctuation(text) for text in texts]
        return list(self.tokenizer(plain, truncation=True, max_length=limit)["input_ids"])

    @torch.inference_mode()
    def _pool(self, token_ids: Sequence[Sequence[int]]) -> Vector:
        states, mask = pretrained.hidden_states(self.model, self.tokenizer, token_ids)
        return torch.nn.functional.normalize((states * mask[..., None]).sum(1), dim=-1).cpu().numpy()


def frozen_encoder(name: EncoderName) -> FrozenEncoder:
    """The encoder on the best device, kept for the next call."""
    return _loaded(name, best_device())


@lru_cache(maxsize=2)
def _loaded(name: EncoderName, device: torch.device) -> FrozenEncoder:
    """`device` only tells the cache's entries apart."""
    return FrozenEncoder(name)
