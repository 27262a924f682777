"""Hugging Face text encoders. Only the names are imported here, so that torch loads when needed."""

from mcqlab.ml.encoders.names import LONGFORMER, MINILM, EncoderName

__all__ = ["LONGFORMER", "MINILM", "EncoderName"]
