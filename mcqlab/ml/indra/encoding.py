"""Items to the inputs of the INDRA layer, through any Hugging Face encoder."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from mcqlab.core.errors import InputError
from mcqlab.core.items import Item
from mcqlab.core.progress import Progress, silent, steps
from mcqlab.ml import syntax
from mcqlab.ml.device import in_fitting_batches, tokens_per_batch
from mcqlab.ml.encoders import pretrained
from mcqlab.ml.indra import reading
from mcqlab.ml.indra.layer import Words
from mcqlab.ml.indra.settings import IndraSettings


@dataclass(frozen=True)
class Prepared:
    """One item. Its words' `states` are kept once a frozen encoder has worked them out."""

    reading: reading.Reading
    roles: Tensor
    a_prior: Tensor
    distances: Tensor
    links: Tensor
    states: Tensor | None = None


class WordEncoder(nn.Module):
    """A word's state is the mean of its pieces', so INDRA's tokens are whole words in any script."""

    def __init__(self, settings: IndraSettings) -> None:
        super().__init__()
        self.tokenizer, self.model = pretrained.load_pretrained(settings.encoder)
        self.settings = replace(settings, encoder=pretrained.resolved_name(settings.encoder, self.model))
        self.width: int = self.model.config.hidden_size
        self._lock = threading.Lock()
        if settings.layer is not None:
            self._keep_layers(settings.layer)

    def prepare(self, items: Sequence[Item]) -> list[Prepared]:
        limit = pretrained.token_limit(self.model, 4096)
        with self._lock:
            readings = [reading.read_item(item, self.tokenizer, self.settings.max_tokens, limit) for item in items]
        parser = self.settings.parser
        trees = syntax.parse([each.text for each in readings], parser) if parser else [[] for _ in readings]
        prepared = []
        for each, tree in zip(readings, trees, strict=True):
            distances = reading.edit_distances(each.words)
            arrays = (
                reading.discrimination_priors(each.words, distances),
                distances,
                reading.dependency_links(each, tree),
            )
            roles = torch.tensor([word.role for word in each.words])
            prepared.append(Prepared(each, roles, *(torch.from_numpy(array).float() for array in arrays)))
        return prepared

    def batches(self, prepared: Sequence[Prepared]) -> list[list[int]]:
        lengths = [len(each.reading.token_ids) for each in prepared]
        return pretrained.batches_by_tokens(lengths, tokens_per_batch(self.model.device))

    @torch.no_grad()
    def with_states(self, prepared: Sequence[Prepared], progress: Progress = silent) -> list[Prepared]:
        done = list(prepared)
        for batch, report in steps(progress, self.batches(prepared)):
            report(0, "Reading the items")
            parts = in_fitting_batches(self._states, [prepared[index] for index in batch])
            for index, states in zip(batch, (row for part in parts for row in part), strict=True):
                done[index] = replace(done[index], states=states[: len(done[index].roles)].cpu().clone())
        return done

    def forward(self, batch: Sequence[Prepared]) -> Words:
        kept = [each.states for each in batch if each.states is not None]
        states = pad_sequence(kept, True) if len(kept) == len(batch) else self._states(batch)
        sizes = torch.tensor([len(each.roles) for each in batch])
        squares = torch.zeros(2, len(batch), states.shape[1], states.shape[1])
        for row, (each, size) in enumerate(zip(batch, sizes.tolist(), strict=True)):
            squares[0, row, :size, :size], squares[1, row, :size, :size] = each.distances, each.links
        roles, a_prior = (pad_sequence([getattr(each, name) for each in batch], True) for name in ("roles", "a_prior"))
        tensors = (states, torch.arange(states.shape[1]) < sizes[:, None], roles, a_prior, *squares)
        return Words(*(tensor.to(self.model.device) for tensor in tensors))

    def _states(self, batch: Sequence[Prepared]) -> Tensor:
        tokens, _ = pretrained.hidden_states(self.model, self.tokenizer, [each.reading.token_ids for each in batch])
        owners = pad_sequence([torch.from_numpy(each.reading.word_of_token) for each in batch], True, -1).to(
            tokens.device
        )
        members = (torch.arange(int(owners.max()) + 1, device=tokens.device)[:, None] == owners[:, None]).float()
        return members @ tokens.float() / members.sum(-1, keepdim=True).clamp_min(1)

    def _keep_layers(self, count: int) -> None:
        total = self.model.config.num_hidden_layers
        stacks = [
            module for module in self.model.modules() if isinstance(module, nn.ModuleList) and len(module) == total
        ]
        if not stacks or not 1 <= count <= total:
            raise InputError(f"INDRA cannot follow layer {count} of this encoder, which has {total}.")
        del stacks[0][count:]
        self.model.config.num_hidden_layers = count
