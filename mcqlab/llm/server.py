"""Ask an OpenAI-compatible server. The `openai` package does the retrying."""

from collections.abc import Mapping
from typing import Any

import openai

from mcqlab.core.items import Item
from mcqlab.llm import prompt
from mcqlab.llm.annotations import RequestError, StopRunError
from mcqlab.llm.endpoint import Endpoint

_ABOUT_THE_ITEMS = ("context_length_exceeded", "content_filter", "invalid_prompt", "string_above_max_length")
_LONGEST_QUOTE = 300
# No tokenizer packs more characters than this into a token, on average.
_MOST_CHARACTERS_PER_TOKEN = 6


class Server:
    def __init__(self, endpoint: Endpoint, key: str = "") -> None:
        self.endpoint, self.model, self.concurrency = endpoint, endpoint.model, endpoint.concurrency
        self._key = endpoint.key(key)
        # Given no key, the client would send OPENAI_API_KEY; and it adds OpenAI's headers from the environment.
        token = self._key or "none"
        headers: dict[str, Any] = {"Authorization": f"Bearer {token}"}
        if not endpoint.is_openai:
            headers |= {"OpenAI-Organization": openai.omit, "OpenAI-Project": openai.omit}
        self._client = openai.OpenAI(
            api_key=token,
            base_url=endpoint.base_url,
            timeout=endpoint.timeout,
            default_headers=headers,
            # Items go to the host that was shown: not on by a redirect, nor from this machine to a proxy.
            http_client=openai.DefaultHttpxClient(follow_redirects=False, trust_env=not endpoint.is_loopback),
        )

    def ask(self, population: str, items: Mapping[str, Item]) -> tuple[str, dict[str, str]]:
        messages: Any = prompt.messages(population, items)
        parameters = self.endpoint.parameters(len(items))
        try:
            reply = self._client.chat.completions.create(model=self.model, messages=messages, **parameters)
        except openai.APITimeoutError:
            raise RequestError(f"No reply came within {self.endpoint.timeout:g} s.") from None
        except openai.APIConnectionError:
            raise StopRunError(f"Cannot reach {self.endpoint.host}. Check the address and the connection.") from None
        except openai.APIStatusError as error:
            raise self._explain(error) from None
        except (openai.APIError, ValueError):
            raise RequestError("The server's answer could not be read.") from None
        sent = {name: str(value["type"] if isinstance(value, dict) else value) for name, value in parameters.items()}
        served_by = {"host": self.endpoint.host, "served_model": str(getattr(reply, "model", ""))}
        return self._text(reply, sum(len(message["content"]) for message in messages)), sent | served_by

    def _text(self, reply: Any, characters: int) -> str:
        """The client raises nothing for any of these, and checks no field's type."""
        choices = getattr(reply, "choices", None)
        if not isinstance(choices, list) or not choices:
            raise RequestError("The server answered with something other than a chat reply. Check its address.")
        message, ending = getattr(choices[0], "message", None), getattr(choices[0], "finish_reason", None)
        if ending == "length":
            raise RequestError("The reply was cut off. Send fewer items per request, or allow more tokens.")
        if (refusal := getattr(message, "refusal", None)) or ending == "content_filter":
            raise RequestError(f"The model refused: {self._quote(refusal or 'content filter')}")
        read = getattr(getattr(reply, "usage", None), "prompt_tokens", None)
        if isinstance(read, int) and 500 < read < characters / _MOST_CHARACTERS_PER_TOKEN:
            raise RequestError(f"The server read only {read} tokens. Raise its context size, or send fewer items.")
        if not isinstance(content := getattr(message, "content", None), str) or not content.strip():
            raise RequestError("The reply was empty.")
        return content

    def _explain(self, error: openai.APIStatusError) -> Exception:
        host, status = self.endpoint.host, error.status_code
        if status in (401, 403):
            # Its message may quote part of the key.
            return StopRunError(f"{host} did not accept the key (HTTP {status}).")
        if status == 402 or error.code == "insufficient_quota":
            return StopRunError(f"The quota at {host} is used up. Replies so far are saved.")
        said = self._quote(error.body.get("message", error.body) if isinstance(error.body, dict) else error.message)
        if status in (408, 409, 413, 429) or status >= 500 or error.code in _ABOUT_THE_ITEMS or "context" in said:
            return RequestError(f"{host} answered HTTP {status}: {said}")
        if status == 404:
            return StopRunError(f"{host} has no model '{self.model}' at this address: {said}")
        refused = f"the parameter '{error.param}'" if error.param else f"the request (HTTP {status})"
        return StopRunError(f"{host} refused {refused}: {said} Change the request settings and run again.")

    def _quote(self, text: object) -> str:
        return (str(text).replace(self._key, "[key]") if self._key else str(text))[:_LONGEST_QUOTE]
