"""An OpenAI-compatible server and how to ask it. It holds no key, so it can be saved."""

import os
from dataclasses import dataclass, field
from typing import Any, Literal
from urllib.parse import urlsplit

from mcqlab.core.errors import InputError
from mcqlab.llm.prompt import reply_schema

OPENAI = "https://api.openai.com/v1"
ReplyFormat = Literal["json_schema", "json_object", "text"]
TokenParameter = Literal["max_completion_tokens", "max_tokens"]
_TOKENS_PER_ITEM = 700


def default_base_url() -> str:
    return os.environ.get("OPENAI_BASE_URL") or OPENAI


@dataclass(frozen=True)
class Endpoint:
    """Temperature is left out unless set, since reasoning models refuse it."""

    model: str
    base_url: str = field(default_factory=default_base_url)
    concurrency: int = 4
    timeout: float = 300.0
    reply_format: ReplyFormat = "json_schema"
    max_tokens: int | None = None
    token_parameter: TokenParameter | None = None
    temperature: float | None = None

    def __post_init__(self) -> None:
        try:
            address = urlsplit(self.base_url)
            is_valid = address.scheme in ("http", "https") and bool(address.hostname) and address.port != 0
        except ValueError:
            is_valid = False
        if not is_valid:
            raise InputError("The server's address must look like https://host/v1 or http://localhost:11434/v1.")
        if address.username or address.password or address.query:
            raise InputError("The server's address is saved, so it must hold no password or query. Give the key apart.")

    @property
    def host(self) -> str:
        return urlsplit(self.base_url).netloc

    @property
    def is_openai(self) -> bool:
        address = urlsplit(self.base_url)
        hostname = address.hostname or ""
        return address.scheme == "https" and (hostname == "api.openai.com" or hostname.endswith(".api.openai.com"))

    @property
    def is_loopback(self) -> bool:
        return urlsplit(self.base_url).hostname in ("localhost", "127.0.0.1", "::1")

    def parameters(self, items: int) -> dict[str, Any]:
        """What a request for so many items sends besides its messages."""
        is_hosted = self.is_openai or self.host.endswith(".azure.com")
        # A hosted model's hidden reasoning counts against the cap, so it gets room for that.
        cap = self.max_tokens or (16_000 if is_hosted else _TOKENS_PER_ITEM * items + 300)
        sent: dict[str, Any] = {self.token_parameter or ("max_completion_tokens" if is_hosted else "max_tokens"): cap}
        if self.reply_format != "text":
            sent["response_format"] = {"type": self.reply_format}
        if self.reply_format == "json_schema":
            sent["response_format"]["json_schema"] = {"name": "annotations", "strict": True, "schema": reply_schema()}
        if self.temperature is not None:
            sent["temperature"] = self.temperature
        return sent | ({"store": False} if self.is_openai else {})

    def key(self, typed: str = "") -> str:
        """OPENAI_API_KEY is for OpenAI alone; any other server gets MCQLAB_API_KEY, if that is set."""
        openai_key = os.environ.get("OPENAI_API_KEY", "").strip()
        key = typed.strip() or (openai_key if self.is_openai else os.environ.get("MCQLAB_API_KEY", "").strip())
        if self.is_openai and not key:
            raise InputError("OpenAI needs a key. Set OPENAI_API_KEY, or type it in the dashboard.")
        if not self.is_openai and (key.startswith(("sk-proj-", "sk-svcacct-")) or (key and key == openai_key)):
            raise InputError(f"That is OpenAI's key, and it is not sent to {self.host}.")
        if not (key.isascii() and key.isprintable()):
            raise InputError("The key holds a character that no key has. Copy it again.")
        return key
