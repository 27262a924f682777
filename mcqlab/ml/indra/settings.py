"""INDRA's settings, under the paper's names."""

from dataclasses import dataclass

from mcqlab.core.errors import InputError
from mcqlab.ml.encoders import EncoderName

FEWEST_ITEMS = 60
MULTILINGUAL_MINILM = EncoderName(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
)


@dataclass(frozen=True)
class IndraSettings:
    """Components are switched off by `psychometric=False`, `steps=0`, `beta=0` and `gamma=1`.

    `layer` is the encoder layer that INDRA follows, or None for the last. `parser` names a spaCy pipeline;
    without one the syntactic kernel is left out, and the other two share its weight.
    """

    encoder: EncoderName = MULTILINGUAL_MINILM
    fine_tune: bool = False
    layer: int | None = None
    psychometric: bool = True
    steps: int = 3
    beta: float = 0.4
    tau: float = 1.0
    gamma: float = 0.5
    neighbours: int = 8
    morphological: float = 1.0
    semantic: float = 1.0
    syntactic: float = 1.0
    parser: str | None = None
    max_tokens: int = 256
    learning_rate: float = 1e-3
    batch_size: int = 32
    epochs: int = 10
    patience: int = 3
    seed: int = 0

    def __post_init__(self) -> None:
        weights = (self.morphological, self.semantic, self.syntactic * bool(self.parser))
        if not (self.tau > 0 and 0 < self.gamma <= 1 and self.beta >= 0 and self.steps >= 0 and self.neighbours >= 1):
            raise InputError("INDRA needs tau > 0, gamma over 0 and at most 1, beta ≥ 0, steps ≥ 0 and neighbours ≥ 1.")
        if min(weights) < 0 or not any(weights):
            raise InputError(
                "No kernel's weight may be negative, and one must be positive. For no graph, set beta to 0."
            )

    @property
    def kernel_weights(self) -> dict[str, float]:
        weights = {"spelling": self.morphological, "meaning": self.semantic} | (
            {"syntax": self.syntactic} if self.parser else {}
        )
        return {name: weight / sum(weights.values()) for name, weight in weights.items()}


PAPER_PRESET = IndraSettings(
    EncoderName("google-bert/bert-base-multilingual-cased"), fine_tune=True, learning_rate=2e-5, batch_size=16
)
