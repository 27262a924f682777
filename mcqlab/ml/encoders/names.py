"""Which encoder, at which revision."""

from dataclasses import dataclass


@dataclass(frozen=True)
class EncoderName:
    """A model on huggingface.co, or a local folder."""

    name: str
    revision: str | None = None

    @classmethod
    def parse(cls, text: str) -> "EncoderName":
        """From 'name' or 'name@revision'."""
        name, _, revision = text.partition("@")
        return MINILM if text == MINILM.name else cls(name, revision or None)

    def __str__(self) -> str:
        return f"{self.name}@{self.revision}" if self.revision else self.name


MINILM = EncoderName("sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41")
LONGFORMER = EncoderName("allenai/longformer-base-4096")
