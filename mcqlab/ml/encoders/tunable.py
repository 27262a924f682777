"""An encoder that is trained along with its head."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from mcqlab.ml.encoders import pretrained
from mcqlab.ml.encoders.names import EncoderName

_TOKENS_PER_PASS = 4096
_LEAST_CONTEXT = 0.25


class TunableEncoder(nn.Module):
    def __init__(self, name: EncoderName, max_tokens: int) -> None:
        super().__init__()
        self.tokenizer, self.model = pretrained.load_pretrained(name)
        self.name = pretrained.resolved_name(name, self.model)
        self.max_tokens = pretrained.token_limit(self.model, max_tokens)
        self.width: int = self.model.config.hidden_size

    def forward(self, inputs: Sequence[tuple[str, str]]) -> Tensor:
        """The first token's state for each (context, answer): [inputs, width]."""
        token_ids = [self._token_ids(context, answer) for context, answer in inputs]
        batches = pretrained.batches_by_tokens(list(map(len, token_ids)), _TOKENS_PER_PASS)
        states = [
            pretrained.hidden_states(self.model, self.tokenizer, [token_ids[index] for index in batch])[0][:, 0]
            for batch in batches
        ]
        order = torch.tensor([index for batch in batches for index in batch]).argsort()
        return torch.cat(states)[order].float()

    def _token_ids(self, context: str, answer: str) -> list[int]:
        """What does not fit is cut from the start of the context, and only then from the end of the answer."""
        texts = [pretrained.plain_punctuation(text) for text in (context, answer)]
        first, second = self.tokenizer(texts, add_special_tokens=False)["input_ids"]
        start, *_, end = self.tokenizer("a")["input_ids"]
        room = self.max_tokens - 3
        first = first[-max(room - len(second), int(_LEAST_CONTEXT * room)) :]
        return [start, *first, end, *second[: room - len(first)], end]
