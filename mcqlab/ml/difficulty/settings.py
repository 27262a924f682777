"""What to train, and how."""

from dataclasses import dataclass
from typing import Literal

from mcqlab.core.errors import InputError
from mcqlab.ml.difficulty.routes import ROUTES, Route
from mcqlab.ml.difficulty.targets import Target
from mcqlab.ml.encoders import LONGFORMER, MINILM, EncoderName

Preset = Literal["students", "paper"]

# Items of known difficulty. A 90% interval needs nine held-out errors.
FEWEST_TO_TRAIN = 10
FEWEST_TO_BACKTEST = 15
FEWEST_FOR_OWN_HEAD = 50

# At the paper's α, shares hardly count, and with frozen features the fit trades them away for difficulty.
# KL ≈ p(1 - p)/2 · (error in logits)², so α = 4 weighs the two about equally.
_ALPHA: dict[Preset, float] = {"students": 4.0, "paper": 0.0886}


@dataclass(frozen=True)
class Settings:
    """`students` is a regularised head on a frozen encoder; `paper` fine-tunes the encoder too.

    What is left as None takes the preset's value. The last four settings apply to fine-tuning only.
    """

    method: Preset = "students"
    encoder: EncoderName | None = None
    target: Target | None = None
    population: str = ""
    level: float = 0.9
    seed: int = 0
    alpha: float | None = None
    use_rationales: bool = True
    use_estimates: bool = True
    use_metadata: bool = True
    epochs: int | None = None
    learning_rate: float = 1e-5
    max_tokens: int = 4096
    patience: int | None = None

    def __post_init__(self) -> None:
        if self.method not in _ALPHA:
            raise InputError(f"'{self.method}' is not a method that can be trained. Use students or paper.")
        if not 0.5 <= self.level < 1:
            raise InputError("The level of the intervals must be at least 0.5 and under 1.")

    @property
    def encoder_name(self) -> EncoderName:
        return self.encoder or (MINILM if self.method == "students" else LONGFORMER)

    @property
    def kl_weight(self) -> float:
        return _ALPHA[self.method] if self.alpha is None else self.alpha

    @property
    def routes(self) -> list[Route]:
        return [
            route
            for route in ROUTES
            if (self.use_estimates or "estimates" not in route) and (self.use_rationales or "rationales" not in route)
        ]
