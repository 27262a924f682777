"""Randomly initialised models, for tests and benchmarks that must need no download."""

import string
from pathlib import Path

import tokenizers
import torch
import transformers

from mcqlab.ml.encoders import EncoderName

MINILM_SHAPE = {"hidden_size": 384, "num_hidden_layers": 6, "num_attention_heads": 12, "intermediate_size": 1536}
SMOLLM_SHAPE = {
    "hidden_size": 576,
    "num_hidden_layers": 30,
    "num_attention_heads": 9,
    "num_key_value_heads": 3,
    "intermediate_size": 1536,
}
TINY_SHAPE = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}


def save_encoder(folder: Path, kind: str = "Bert", **shape: int) -> EncoderName:
    """Its vocabulary is single characters."""
    characters = string.ascii_lowercase + string.digits + string.punctuation
    tokens = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", "[MASK]", *characters, *(f"##{char}" for char in characters)]
    transformers.BertTokenizer(vocab={token: index for index, token in enumerate(tokens)}).save_pretrained(folder)
    config = getattr(transformers, f"{kind}Config")(vocab_size=len(tokens), pad_token_id=1, **shape)
    torch.manual_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    return EncoderName(str(folder))


def save_chat_model(folder: Path, **shape: int) -> str:
    """Nearly all its tokens end in a quotation mark, so that a random model finishes each rationale."""
    tokens = ["[UNK]", *string.digits, *string.ascii_letters, *(f'word{number}"' for number in range(4000))]
    words = tokenizers.Tokenizer(tokenizers.models.WordLevel({token: n for n, token in enumerate(tokens)}, "[UNK]"))
    words.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    template = "{% for message in messages %}{{ message.content }} {% endfor %}"
    transformers.TokenizersBackend(tokenizer_object=words, chat_template=template).save_pretrained(folder)
    torch.manual_seed(0)
    transformers.LlamaForCausalLM(transformers.LlamaConfig(vocab_size=len(tokens), **shape)).save_pretrained(folder)
    return str(folder)
