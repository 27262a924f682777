"""The sampled-student model. Equation numbers are those of Feng et al. (2025).

Shapes: N items, O options (padded), M students, D features of an option, H hidden units.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

STUDENTS = 1000
MOST_OPTIONS = 10
HIDDEN = 8
_ABSENT = -1e4
_TINY = 1e-6


@dataclass(frozen=True)
class Layout:
    """Which of the padded option slots hold a key, and which a distractor: both [N, O]."""

    is_key: Tensor
    is_distractor: Tensor

    def take(self, rows: Tensor) -> "Layout":
        return Layout(self.is_key[rows], self.is_distractor[rows])

    def to(self, device: torch.device) -> "Layout":
        return Layout(self.is_key.to(device), self.is_distractor.to(device))


def sample_students() -> Tensor:
    """L ~ N(0, I₂): [M, 2]. Sobol points, so that the first hundred or so are a balanced class too."""
    uniform = torch.quasirandom.SobolEngine(2, scramble=True, seed=0).draw(STUDENTS)
    return 2**0.5 * torch.erfinv(2 * uniform - 1)


class StudentInteraction(nn.Module):
    """θ_si: each student's likelihood of selecting each option.

    With `ordered` set, the first axis is overall knowledge and alone decides between right and wrong;
    the second only tilts the choice among distractors.
    """

    students: Tensor

    def __init__(self, features: int, ordered: bool) -> None:
        super().__init__()
        self.ordered = ordered
        self.hidden = nn.Sequential(nn.Linear(2, HIDDEN), nn.LeakyReLU())
        self.output = nn.Linear(HIDDEN, features)
        self.register_buffer("students", sample_students())

    def option_terms(self, h: Tensor) -> Tensor:
        """hᵀT = h·bias + (hW)·hidden(L), so an option needs only these 1 + H numbers: [N, O, 1 + H]."""
        return torch.cat([(h @ self.output.bias)[..., None], h @ self.output.weight], dim=-1)

    def forward(self, terms: Tensor, layout: Layout, students: Tensor | None = None) -> Tensor:
        """Selection likelihoods [N, O, M]."""
        students = self.students if students is None else students
        is_key, is_distractor = layout.is_key[..., None], layout.is_distractor[..., None]
        seen = students * students.new_tensor([0.0, 1.0]) if self.ordered else students
        logits = terms[..., :1] + terms[..., 1:] @ self.hidden(seen).T  # Eq. 3
        if not self.ordered:
            return _softmax_over(logits, is_key | is_distractor)  # Eq. 4
        margin = _log_mass(terms[..., :1], is_key) - _log_mass(terms[..., :1], is_distractor)
        right = torch.sigmoid(margin + students[:, 0])
        return right * _softmax_over(terms[..., :1], is_key) + (1 - right) * _softmax_over(logits, is_distractor)


class DifficultyPrediction(nn.Module):
    """θ_dp: shares to difficulty, by a four-layer tanh MLP beside a straight line in -logit p."""

    line: Tensor

    def __init__(self, width: int = 16) -> None:
        super().__init__()
        self.mlp = nn.Sequential(
            nn.Linear(MOST_OPTIONS, width),
            nn.Tanh(),
            nn.Linear(width, width),
            nn.Tanh(),
            nn.Linear(width, width),
            nn.Tanh(),
            nn.Linear(width, 1),
        )
        # difficulty = centre + spread · (MLP + weight · -logit p). The paper has weight 0.
        self.register_buffer("line", torch.tensor([0.0, 1.0, 0.0]))

    def forward(self, shares: Tensor, layout: Layout) -> Tensor:
        """Shares [..., O] to difficulty [...]. Distractors are sorted, so their order cannot matter."""
        right = (shares * layout.is_key).sum(-1, keepdim=True)
        wrong = (shares * layout.is_distractor).sort(-1, descending=True).values
        padded = nn.functional.pad(torch.cat([right, wrong], -1), (0, MOST_OPTIONS))[..., :MOST_OPTIONS]
        centre, spread, weight = self.line
        difficulty: Tensor = centre + spread * (self.mlp(padded) - weight * torch.logit(right, _TINY))
        return difficulty.squeeze(-1)


class SampledStudents(nn.Module):
    def __init__(self, features: int, ordered: bool) -> None:
        super().__init__()
        self.interaction = StudentInteraction(features, ordered)
        self.prediction = DifficultyPrediction()

    def forward(self, terms: Tensor, layout: Layout, students: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Difficulty [N] and mean shares [N, O]."""
        shares = self.interaction(terms, layout, students).mean(-1)
        return self.prediction(shares, layout), shares  # Eq. 5


def divergence(shares: Tensor, layout: Layout, observed_shares: Tensor, observed_p: Tensor) -> Tensor:
    """KL(observed ‖ predicted) [N]: over the options, or right against wrong with only p, or 0 with neither."""
    right = (shares * layout.is_key).sum(-1)
    over_options = _kl(observed_shares, shares)
    right_or_wrong = _kl(torch.stack([observed_p, 1 - observed_p], -1), torch.stack([right, 1 - right], -1))
    return torch.where(observed_shares[:, 0].isnan(), right_or_wrong, over_options)


def _kl(observed: Tensor, predicted: Tensor) -> Tensor:
    observed = observed.nan_to_num()
    return (torch.xlogy(observed, observed) - observed * predicted.clamp_min(_TINY).log()).sum(-1)


def _softmax_over(logits: Tensor, included: Tensor) -> Tensor:
    return logits.masked_fill(~included, _ABSENT).softmax(1)


def _log_mass(logits: Tensor, included: Tensor) -> Tensor:
    return logits.masked_fill(~included, _ABSENT).logsumexp(1, keepdim=True)
