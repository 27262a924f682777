"""The INDRA layer and its classifier. Equation numbers are the paper's.

Shapes: B items, N words (padded), D the encoder's width. Queries are rows.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from mcqlab.ml.indra.facts import LEVELS
from mcqlab.ml.indra.reading import ROLES
from mcqlab.ml.indra.settings import IndraSettings

_WIDTH = 64
_MORPHOLOGICAL_SCALE = 0.5
_ABSENT = -1e4


@dataclass(frozen=True)
class Words:
    """States [B, N, D]; mask, role and a's prior [B, N]; edit distances and dependency links [B, N, N]."""

    states: Tensor
    mask: Tensor
    roles: Tensor
    a_prior: Tensor
    distances: Tensor
    links: Tensor


@dataclass(frozen=True)
class Attended:
    """Level logits [B, 3]; a and b [B, N]; the attention [B, N, N] before refinement and after each step."""

    logits: Tensor
    a: Tensor
    b: Tensor
    attention: list[Tensor]


def kernels(words: Words, settings: IndraSettings) -> dict[str, Tensor]:
    """The weighted terms of Eq. 1, each [B, N, N]."""
    unit = nn.functional.normalize(words.states.detach(), dim=-1)
    terms = {
        "spelling": torch.exp(-words.distances / _MORPHOLOGICAL_SCALE),
        "meaning": (unit @ unit.mT).clamp_min(0),
        "syntax": words.links,
    }
    return {name: weight * terms[name] for name, weight in settings.kernel_weights.items()}


def word_graph(words: Words, settings: IndraSettings) -> Tensor:
    """Ĝ [B, N, N]: each word's k strongest links to other words, summing to 1 (Algorithm 2)."""
    size = words.mask.shape[1]
    is_pair = (
        words.mask[:, :, None] & words.mask[:, None] & ~torch.eye(size, dtype=torch.bool, device=words.mask.device)
    )
    graph = torch.stack(list(kernels(words, settings).values())).sum(0) * is_pair
    # Ties at the k-th place all stay, so that the order of the words cannot decide.
    graph = graph * (graph >= graph.topk(min(settings.neighbours, size)).values[..., -1:])
    return graph / graph.sum(-1, keepdim=True).clamp_min(1e-12)


def refine(logits: Tensor, graph: Tensor, mask: Tensor, settings: IndraSettings) -> list[Tensor]:
    """ℓ ← (1 - γ)ℓ + γτ log(P(I + βĜ)ᵀ), with P = softmax(ℓ/τ) (Eq. 2 to 5, with W_p = τ log)."""

    def distribution(logits: Tensor) -> Tensor:
        return (logits / settings.tau).masked_fill(~mask[:, None], _ABSENT).softmax(-1)

    steps = [distribution(logits)]
    for _ in range(settings.steps):
        spread = steps[-1] + settings.beta * steps[-1] @ graph.mT
        logits = (1 - settings.gamma) * logits + settings.gamma * settings.tau * spread.clamp_min(1e-12).log()
        steps.append(distribution(logits))
    return steps


class Indra(nn.Module):
    calibration: Tensor

    def __init__(self, width: int, settings: IndraSettings) -> None:
        super().__init__()
        self.settings = settings
        self.norm, self.role, self.dropout = nn.LayerNorm(width), nn.Embedding(len(ROLES), width), nn.Dropout(0.3)
        self.qkv, self.ab = nn.Linear(width, 3 * _WIDTH), nn.Linear(width, 2, bias=False)
        self.classifier = nn.Linear(_WIDTH, len(LEVELS))
        nn.init.normal_(self.role.weight, std=0.3)
        # An inverse temperature, then an offset for each level: set on validation items.
        self.register_buffer("calibration", torch.tensor([1.0, 0.0, 0.0, 0.0]))

    def forward(self, words: Words) -> Attended:
        h = self.dropout(self.norm(words.states) + self.role(words.roles))
        q, k, v = self.qkv(h).chunk(3, -1)
        a, b = self._psychometrics(h, words)
        logits = a[:, None] * (q @ k.mT) / _WIDTH**0.5 - b[:, None]  # Section 3.1, indexed by the attended word
        uses_graph = self.settings.steps and self.settings.beta
        graph = word_graph(words, self.settings) if uses_graph else torch.zeros_like(logits)
        attention = refine(logits, graph, words.mask, self.settings)
        pooled = _mean(attention[-1] @ v, words.mask[..., None])[:, 0]
        return Attended(self.classifier(pooled), a, b, attention)

    def probabilities(self, logits: Tensor) -> Tensor:
        return (self.calibration[0] * logits + self.calibration[1:]).softmax(-1)

    def _psychometrics(self, h: Tensor, words: Words) -> tuple[Tensor, Tensor]:
        """Both come from the word's state, never from the item's label; a has mean 1 and b mean 0 in each item."""
        if not self.settings.psychometric:
            return torch.ones_like(words.a_prior), torch.zeros_like(words.a_prior)
        gain, b = self.ab(h).unbind(-1)
        a = words.a_prior * (0.5 * gain.tanh()).exp()
        return a / _mean(a, words.mask), b - _mean(b, words.mask)


def _mean(values: Tensor, mask: Tensor) -> Tensor:
    return (values * mask).sum(1, keepdim=True) / mask.sum(1, keepdim=True)
