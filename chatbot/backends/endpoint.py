"""Any OpenAI-compatible server that the user has set up: Ollama, vLLM, llama-server."""

import asyncio
import math
import os
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from threading import Event
from typing import Any

import httpx2

from chatbot.backends.prompt import as_dicts, without_system_role
from chatbot.backends.protocol import Chunk, Completion, Request
from chatbot.backends.relay import Relay
from chatbot.errors import GriceError
from chatbot.messages import FinishReason
from chatbot.settings import Endpoint
from chatbot.transcripts.transcript import read_content
from pragmatics import Role, Utterance

CONNECT_TIMEOUT_S = 10
CANCEL_POLL_S = 0.05
# The protocol has no way to count tokens. English runs to about 4 bytes a token, code to about 3.
BYTES_PER_TOKEN, TOKENS_PER_MESSAGE = 3.5, 6
CARRY_ON = "Continue your last reply from exactly where it stopped. Do not repeat any of it."
CARRYING_ON_TEST = ("Count from 1 to 9, with commas between.", "1, 2, 3, 4", ",")


class RejectedError(GriceError):
    """The server is there, but would not take this request."""


class EndpointBackend:
    def __init__(self, name: str, endpoint: Endpoint, context: int) -> None:
        self.name, self.engine = name, "endpoint"
        self._endpoint = endpoint
        self._bytes_per_token = BYTES_PER_TOKEN
        self._carries_on: bool | None = None
        served = self._served_models()
        self._model = endpoint.model or next(iter(served), "")
        if not self._model:
            raise GriceError(f"{name} lists no models. Name one as {name}:MODEL, or set its model in settings.toml.")
        facts = served.get(self._model, {})
        self.context_size: int = (
            endpoint.context or facts.get("max_model_len") or (facts.get("meta") or {}).get("n_ctx") or context
        )

    def _client_options(self) -> dict[str, Any]:
        variable = self._endpoint.api_key_env
        key = os.environ.get(variable, "").strip()
        if variable and not (key and key.isascii() and key.isprintable()):
            raise GriceError(f"{self.name} needs its key in the environment variable {variable}. Set it and try again.")
        url = httpx2.URL(self._endpoint.url)
        timeout = self._endpoint.timeout
        return {
            "base_url": url.copy_with(path="/v1") if url.path == "/" else url,
            "headers": {"Authorization": f"Bearer {key}"} if key else {},
            "timeout": httpx2.Timeout(timeout, connect=min(timeout, CONNECT_TIMEOUT_S)),
            # A chat meant for this machine must not travel through a proxy.
            "trust_env": url.host not in ("localhost", "127.0.0.1", "::1"),
        }

    def _served_models(self) -> dict[str, dict[str, Any]]:
        try:
            with self._explained(), httpx2.Client(**self._client_options()) as client:
                return {model["id"]: model for model in self._checked(client.get("models")).json()["data"] or []}
        except RejectedError:
            if self._endpoint.model:
                return {}
            raise

    def _checked(self, response: httpx2.Response) -> httpx2.Response:
        if response.status_code in (401, 403):
            variable = self._endpoint.api_key_env
            remedy = (
                f"Check {variable}."
                if variable
                else "Name the variable that holds its key as api_key_env in settings.toml."
            )
            raise GriceError(f"{self.name} refused the key (HTTP {response.status_code}). {remedy}")
        if not response.is_success:
            try:
                detail = _error_message(response.json())
            except ValueError:
                detail = response.reason_phrase
            complaint = f"{self.name} answered HTTP {response.status_code}: {detail}."
            if response.status_code in (429, 502, 503, 504):
                raise GriceError(f"{complaint} Retry in a moment.")
            raise RejectedError(f"{complaint} Check its url, model and context in settings.toml.")
        return response

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.InvalidURL) as error:
            raise GriceError(
                f"Cannot reach {self.name} at {self._endpoint.url} ({error}). Check that it is running."
            ) from error
        except httpx2.TimeoutException as error:
            raise GriceError(
                f"{self.name} was silent for {self._endpoint.timeout:g} s. Retry, or raise its timeout setting."
            ) from error
        except (httpx2.SSEError, ValueError, LookupError, TypeError, AttributeError) as error:
            raise RejectedError(
                f"{self.name} does not answer as an OpenAI-compatible server. Check its url in settings.toml."
            ) from error
        except httpx2.HTTPError as error:
            raise self._lost() from error

    def _lost(self) -> GriceError:
        return GriceError(f"The connection to {self.name} broke off. Check that it is running, then retry.")

    def count_tokens(self, messages: Sequence[Utterance], started: str = "") -> int:
        return math.ceil(_size(messages, started) / self._bytes_per_token) + TOKENS_PER_MESSAGE * (len(messages) + 1)

    def carries_on(self, cancel: Event) -> bool:
        """Whether the server continues a started reply. Some accept one and then begin afresh, so it is tried once."""
        if self._carries_on is None:
            asked, started, following = CARRYING_ON_TEST
            chunks = self.stream(Request([Utterance(Role.USER, asked)], 4, started=started), cancel)
            text = "".join(chunk for chunk in chunks if isinstance(chunk, str))
            self._carries_on = None if cancel.is_set() else text.startswith(following)
        return bool(self._carries_on)

    def stream(self, request: Request, cancel: Event) -> Generator[Chunk, None, None]:
        relay: Relay[Chunk] = Relay(cancel)
        return relay.run(lambda: asyncio.run(self._until_stopped(request, relay)))

    async def _until_stopped(self, request: Request, relay: Relay[Chunk]) -> None:
        # Asynchronous only so that stopping can close a connection on which nothing is arriving.
        task = asyncio.create_task(self._reply(request, relay))
        while not task.done() and not relay.stopped():
            await asyncio.wait([task], timeout=CANCEL_POLL_S)
        if task.done():
            task.result()

    async def _reply(self, request: Request, relay: Relay[Chunk]) -> None:
        with self._explained():
            async with httpx2.AsyncClient(**self._client_options()) as client:
                rejections = []
                for wording in _wordings(request):
                    body = wording | {
                        "model": self._model,
                        "max_tokens": request.max_tokens,
                        "temperature": request.temperature,
                        "stream": True,
                        "stream_options": {"include_usage": True},
                    }
                    async with client.sse("chat/completions", method="POST", json=body) as events:
                        if not events.response.is_success:
                            await events.response.aread()
                        try:
                            self._checked(events.response)
                        except RejectedError as rejection:
                            rejections.append(rejection)
                            continue
                        return await self._receive(events, request, relay)
                raise rejections[0]

    async def _receive(self, events: httpx2.EventSource, request: Request, relay: Relay[Chunk]) -> None:
        reason, pieces = None, 0
        usage: dict[str, Any] = {}
        async for event in events:
            if event.data == "[DONE]":
                reason = reason or "stop"
                break
            data: Any = event.json()
            if data.get("error"):
                raise GriceError(f"{self.name} failed: {_error_message(data)}. Retry, or check the server's log.")
            usage = data.get("usage") or usage
            for choice in data.get("choices") or []:
                reason = choice.get("finish_reason") or reason
                if text := read_content((choice.get("delta") or {}).get("content") or ""):
                    pieces += 1
                    relay.emit(text)
        if reason is None:
            raise self._lost()
        if reason in ("content_filter", "abort", "error"):
            raise GriceError(f"{self.name} ended the reply early ({reason}). Retry, or ask in other words.")
        estimate = self.count_tokens(request.messages, request.started)
        prompt_tokens = usage.get("prompt_tokens") or estimate
        if prompt_tokens > estimate and (size := _size(request.messages, request.started)) > prompt_tokens:
            # This chat's text is denser than assumed, so err on the safe side from here on.
            self._bytes_per_token = min(
                self._bytes_per_token, size / (prompt_tokens - TOKENS_PER_MESSAGE * len(request.messages))
            )
        cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0
        finish = FinishReason.LENGTH if reason == "length" else FinishReason.STOP
        relay.emit(Completion(finish, prompt_tokens, usage.get("completion_tokens") or pieces, cached))

    def warm(self, messages: Sequence[Utterance], cancel: Event) -> None:
        """Nothing is read ahead: a draft leaves this machine only when it is sent."""

    def close(self) -> None:
        """No connection is held between replies."""


def _wordings(request: Request) -> Iterator[dict[str, Any]]:
    """The request, then plainer forms of it for servers that refuse a started reply or a system role."""
    forms = [list(request.messages)]
    if request.messages[0].role is Role.SYSTEM:
        forms.append(without_system_role(request.messages))
    for messages in forms:
        if not request.started:
            yield {"messages": as_dicts(messages)}
            continue
        messages.append(Utterance(Role.ASSISTANT, request.started))
        yield {"messages": as_dicts(messages), "continue_final_message": True, "add_generation_prompt": False}
        yield {"messages": as_dicts([*messages, Utterance(Role.USER, CARRY_ON)])}


def _size(messages: Sequence[Utterance], started: str) -> int:
    return len(started.encode()) + sum(len(message.content.encode()) for message in messages)


def _error_message(body: Any) -> str:
    while isinstance(body, dict) and (inner := body.get("error") or body.get("message") or body.get("detail")):
        body = inner
    return str(body).rstrip(".")[:300]
