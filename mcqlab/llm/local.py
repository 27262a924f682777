"""Ask a Hugging Face chat model on this machine.

Small models seldom keep to a JSON format, so the format is written for them and they fill in the blanks.
"""

import json
import string
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import torch
import transformers
from torch import Tensor

from mcqlab.core.items import Item
from mcqlab.llm import prompt
from mcqlab.llm.annotations import RequestError, StopRunError
from mcqlab.ml.device import best_device, inference_dtype, is_out_of_memory, to_best_device
from mcqlab.ml.encoders import EncoderName
from mcqlab.ml.encoders.pretrained import load_pretrained

_RATIONALE_TOKENS = 150
_PLACEHOLDER = "@@input@@"
_TOKENS_PER_PASS = 512


class LocalModel:
    """Decodes greedily. The model is loaded by the first request."""

    concurrency = 1

    def __init__(self, model: str) -> None:
        self.model = model
        self._cache: Any = None
        self._cached_ids: list[int] = []
        self._tokens_per_pass = _TOKENS_PER_PASS

    def ask(self, population: str, items: Mapping[str, Item]) -> tuple[str, dict[str, str]]:
        """One item at a time, which needs the least memory; the shared start of the prompt is read once."""
        entries = [self._answer_in_memory(population, request, item) for request, item in items.items()]
        return json.dumps({"items": entries}), {"decoding": "greedy", "host": "local"}

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        name = EncoderName.parse(self.model)
        tokenizer, model = load_pretrained(name, transformers.AutoModelForCausalLM, inference_dtype(best_device()))
        if not tokenizer.chat_template:
            raise StopRunError(f"{self.model} is not a chat model: it has no chat template.")
        return tokenizer, to_best_device(model)

    def _answer_in_memory(self, population: str, request: str, item: Item) -> dict[str, Any]:
        """Where memory runs out, the prompt is read again, fewer tokens at a time."""
        self._tokens_per_pass = _TOKENS_PER_PASS
        while True:
            try:
                return self._answer(population, request, item)
            except RuntimeError as error:
                # A pass that failed has filled the cache of some layers only.
                self._cache, self._cached_ids = None, []
                if not is_out_of_memory(error):
                    raise
            if self._tokens_per_pass == 1:
                raise RequestError("The GPU ran out of memory. Use a smaller model.")
            self._tokens_per_pass //= 2

    def _answer(self, population: str, request: str, item: Item) -> dict[str, Any]:
        ids = self._prompt_ids(population, request, item)
        options: list[dict[str, Any]] = []
        for option in item.options:
            opening = "}, " if options else f'{{"items": [{{"id": "{request}", "options": ['
            ids += self._encode(f'{opening}{{"letter": "{option.letter}", "rationale": "')
            rationale = self._write_string(ids)
            ids += self._encode(rationale + '", "share": 0.')
            digits = self._write_digit(ids) + self._write_digit(ids)
            options.append({"letter": option.letter, "rationale": rationale, "share": int(digits) / 100})
        return {"id": request, "options": options}

    def _prompt_ids(self, population: str, request: str, item: Item) -> list[int]:
        """The template's special tokens are real; the same words in an item stay text."""
        tokenizer = self._loaded[0]
        system, user = prompt.messages(population, {request: item})
        chat = [system, user | {"content": _PLACEHOLDER}]
        frame = tokenizer.apply_chat_template(chat, tokenize=False, add_generation_prompt=True, enable_thinking=False)
        before, after = (self._encode(part, special=True) for part in frame.split(_PLACEHOLDER))
        return before + self._encode(user["content"]) + after

    def _encode(self, text: str, special: bool = False) -> list[int]:
        return list(self._loaded[0](text, add_special_tokens=False, split_special_tokens=not special)["input_ids"])

    def _write_string(self, ids: list[int]) -> str:
        tokenizer = self._loaded[0]
        written: list[int] = []
        for _ in range(_RATIONALE_TOKENS):
            written.append(int(self._next_logits(ids + written).argmax()))
            text: str = tokenizer.decode(written, skip_special_tokens=True)
            if '"' in text or "\n" in text or written[-1] == tokenizer.eos_token_id:
                return text.partition('"')[0].partition("\n")[0].rstrip("\\")
        raise RequestError(f"A rationale was cut off after {_RATIONALE_TOKENS} tokens.")

    def _write_digit(self, ids: list[int]) -> str:
        digits = [self._encode(digit)[-1] for digit in string.digits]
        choice = int(self._next_logits(ids)[digits].argmax())
        ids.append(digits[choice])
        return str(choice)

    @torch.inference_mode()
    def _next_logits(self, ids: list[int]) -> Tensor:
        """Runs the model only on what follows the start that `ids` share with the last call's."""
        model = self._loaded[1]
        if len(ids) > getattr(model.config, "max_position_embeddings", len(ids)):
            raise RequestError(f"The item is too long for {self.model}.")
        pairs = enumerate(zip(self._cached_ids, ids[:-1], strict=False))
        shared = next((index for index, (old, new) in pairs if old != new), min(len(self._cached_ids), len(ids) - 1))
        if self._cache is None:
            self._cache = transformers.DynamicCache()
        elif surplus := len(self._cached_ids) - shared:
            self._cache.crop(-surplus)
        for part in torch.tensor([ids[shared:]], device=model.device).split(self._tokens_per_pass, dim=1):
            logits: Tensor = model(part, cache=self._cache, use_cache=True, logits_to_keep=1).logits
        self._cached_ids = list(ids)
        return logits[0, -1]
