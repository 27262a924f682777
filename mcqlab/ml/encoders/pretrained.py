"""Load a pretrained model and feed it text."""

import os
from collections.abc import Sequence
from typing import Any

import huggingface_hub.constants
import torch
import transformers
from torch import Tensor

from mcqlab.core.errors import InputError
from mcqlab.ml.device import in_half_precision
from mcqlab.ml.encoders.names import EncoderName

# Multilingual BERT has no token for these. NFKC is no help: it would turn x² into x2.
_PLAIN_PUNCTUATION = str.maketrans("‘’“”–—−…", "''\"\"---.")


def load_pretrained(encoder: EncoderName, loader: Any = None, dtype: torch.dtype = torch.float32) -> tuple[Any, Any]:
    """The tokenizer and model. The network is used only when they are not yet on disk."""
    os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
    # Otherwise the hub's client calls home to build its user agent, even for files on disk.
    huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY = True
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    failure: Exception | None = None
    for on_disk in (True, False):
        source: dict[str, Any] = {"revision": encoder.revision, "local_files_only": on_disk, "trust_remote_code": False}
        try:
            model = (loader or transformers.AutoModel).from_pretrained(encoder.name, dtype=dtype, **source)
            tokenizer = transformers.AutoTokenizer.from_pretrained(encoder.name, split_special_tokens=True, **source)
        except Exception as error:  # The hub, its HTTP client and the file readers share no base class.
            failure = error
        else:
            return tokenizer, model.eval()
    raise InputError(
        f"The model {encoder.name} is not on this machine, and could not be downloaded from huggingface.co "
        f"({type(failure).__name__}). Check its name and the connection. Without a network, copy the Hugging Face "
        "cache (~/.cache/huggingface) from a machine that has run it once."
    ) from failure


def resolved_name(encoder: EncoderName, model: Any) -> EncoderName:
    """The name with the exact revision that was loaded."""
    return EncoderName(encoder.name, encoder.revision or getattr(model.config, "_commit_hash", None))


def token_limit(model: Any, wanted: int) -> int:
    # RoBERTa's family, Longformer included, spends two positions on padding.
    return min(wanted, int(getattr(model.config, "max_position_embeddings", wanted + 2)) - 2)


def plain_punctuation(text: str) -> str:
    """One character for one, so offsets into the result hold for the original."""
    return text.translate(_PLAIN_PUNCTUATION)


def hidden_states(model: Any, tokenizer: Any, token_ids: Sequence[Sequence[int]]) -> tuple[Tensor, Tensor]:
    """The last layer [texts, tokens, width], and the mask of real tokens [texts, tokens]."""
    rows = [torch.tensor(ids) for ids in token_ids]
    ids = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=tokenizer.pad_token_id or 0)
    mask = torch.arange(ids.shape[1]) < torch.tensor([len(row) for row in rows])[:, None]
    inputs = {"input_ids": ids.to(model.device), "attention_mask": mask.long().to(model.device)}
    if model.config.model_type == "longformer":
        # Without this, its first token sees only its own window.
        inputs["global_attention_mask"] = torch.zeros_like(inputs["input_ids"])
        inputs["global_attention_mask"][:, 0] = 1

    def run() -> Tensor:
        states: Tensor = model(**inputs).last_hidden_state
        return states

    return run() if model.training else in_half_precision(model.device, run), inputs["attention_mask"].bool()


def batches_by_tokens(lengths: Sequence[int], budget: int) -> list[list[int]]:
    """Positions grouped by length, so that little of each batch is padding."""
    batches: list[list[int]] = []
    for position in sorted(range(len(lengths)), key=lambda position: -lengths[position]):
        longest = lengths[batches[-1][0]] if batches else 0
        if batches and longest * (len(batches[-1]) + 1) <= budget and lengths[position] >= 0.8 * longest:
            batches[-1].append(position)
        else:
            batches.append([position])
    return batches
