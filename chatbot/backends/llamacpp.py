"""llama.cpp, embedded through xllamacpp: the fast path on a CPU."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from threading import Event
from typing import Any

import httpx2

from chatbot.backends.engine import MATCHED, Engine, Lora
from chatbot.backends.prompt import PromptEncoder, TemplateError, as_dicts
from chatbot.backends.protocol import TOP_K, TOP_P, Chunk, Completion, Request, Token
from chatbot.backends.rate import PromptRate
from chatbot.backends.schemas import for_grammar
from chatbot.backends.thinking import ALL_TAGS
from chatbot.errors import GriceError
from chatbot.messages import FinishReason
from chatbot.progress import Progress
from pragmatics import Role, Utterance
from pragmatics.text.vocabulary import content_words

# When old turns are dropped, runs of at least this many cached tokens are moved instead of read again.
MOVED_RUN = 16
# The pause after which a draft is likely to be sent as it stands: at a sentence's end, and elsewhere.
# An Enter that comes sooner finds the engine free, and all that is left is read in one pass.
ENDED_S, SETTLED_S = 0.25, 1.0


class LlamaCppBackend:
    takes_schema = True

    def __init__(
        self,
        name: str,
        path: Path,
        context: int,
        threads: int = 0,
        in_helper: bool = False,
        lora: Lora | None = None,
        ends: Sequence[int] = (),
        k_quants: bool = False,
        think: bool = False,
    ) -> None:
        self.name, self.engine, self._think = name, "llama.cpp", think
        self.prompt_rate = PromptRate(self._probe)
        self._start = partial(Engine, path, context, threads, in_helper, lora, k_quants)
        self._connect()
        with self._connection() as client:
            facts = client.get("/v1/models").json()["data"][0]["meta"]
        self.context_size: int = min(context, facts["n_ctx"], facts["n_ctx_train"])
        known = (token for token in ends if 0 <= token < facts["n_vocab"])
        self._ends = {token: self._ask("/detokenize", tokens=[token])["content"] for token in known}
        self.encoder = PromptEncoder(
            self._render, self.tokenize, self._ask("/tokenize", content="", add_special=True)["tokens"]
        )
        self._last_turns: list[int] = []  # as hashes, so that no text is kept

    def _connect(self) -> None:
        self._engine = self._start()
        self._client = httpx2.Client(
            base_url=self._engine.address,
            headers={"Authorization": f"Bearer {self._engine.key}", "Connection": "close"},
            trust_env=False,  # never through a proxy
            timeout=None,
        )

    @contextmanager
    def _connection(self) -> Iterator[httpx2.Client]:
        if self._engine.died:
            self.close()
            self._connect()
        try:
            yield self._client
        except httpx2.HTTPError as error:
            raise GriceError(
                "llama.cpp stopped, perhaps for lack of memory. Retry, or use a smaller model or context."
            ) from error

    def _ask(self, path: str, **body: object) -> Any:
        with self._connection() as client:
            answer = client.post(path, json=body).json()
        if "error" in answer:
            raise TemplateError(f"{self.name} cannot read this chat: {answer['error']['message']}. Try another model.")
        return answer

    def _render(self, messages: Sequence[Utterance]) -> str:
        options = {"chat_template_kwargs": {"enable_thinking": self._think}}
        return str(self._ask("/apply-template", messages=as_dicts(messages), **options)["prompt"])

    def _probe(self, tokens: list[int]) -> None:
        list(self._complete(tokens, Request([], max_tokens=1), Event()))

    def tokenize(self, text: str, controls: bool = True) -> list[int]:
        return list(self._ask("/tokenize", content=text, parse_special=controls)["tokens"])

    def count_tokens(self, messages: Sequence[Utterance], prefill: str = "") -> int:
        return len(self.encoder.encode(messages, prefill))

    def stream(self, request: Request, cancel: Event) -> Generator[Chunk, None, None]:
        if tag := self.encoder.open_tag(request.messages, request.prefill):
            yield tag
        prompt = self.encoder.encode(request.messages, request.prefill)
        yield from (self._scored if request.logprobs and not request.schema else self._complete)(
            prompt, request, cancel
        )

    def _scored(self, prompt: list[int], request: Request, cancel: Event) -> Iterator[Chunk]:
        """llama.cpp scores no token of a speculative batch, but always a request's first. So it is asked again."""
        text, count, cached = "", 0, 0
        while True:
            context, before = prompt + (self.tokenize(text, False) if text else []), count
            rest = replace(request, max_tokens=request.max_tokens - count)
            with closing(self._complete(context, rest, cancel)) as chunks:
                for chunk in chunks:
                    if isinstance(chunk, Token):
                        if chunk.logprob is None and count > before and self._is_news(prompt, text, chunk.text):
                            break
                        text, count = text + chunk.text, count + 1
                    elif isinstance(chunk, Progress):
                        if before:
                            continue
                        cached = len(prompt) - chunk.total
                    elif isinstance(chunk, Completion) and before:
                        chunk = Completion(chunk.finish_reason, len(prompt), before + chunk.completion_tokens, cached)
                    yield chunk
                else:
                    return

    def _is_news(self, prompt: list[int], text: str, token: str) -> bool:
        """Whether it has content, and does not carry on a run of tokens that came before."""
        if not content_words(token):
            return False
        tokens = prompt + self.tokenize(text + token, False)
        run = tokens[-MATCHED - 1 :]
        return all(tokens[start : start + len(run)] != run for start in range(len(tokens) - len(run)))

    def _complete(self, prompt: list[int], request: Request, cancel: Event) -> Generator[Chunk, None, None]:
        body = {
            "prompt": prompt,
            "n_predict": request.max_tokens,
            "temperature": request.temperature,
            "top_k": TOP_K,
            "top_p": TOP_P,
            "min_p": 0,
            "n_cache_reuse": MOVED_RUN if self._drops_old_turns(request.messages) else 0,
            # Other control tokens have no text, and one with none goes unreported after part of a character.
            "preserved_tokens": [*ALL_TAGS, *self._ends.values()],
            "timings_per_token": True,
            "n_probs": int(request.logprobs),
            "stream": True,
            "return_progress": True,
        } | ({"json_schema": for_grammar(request.schema)} if request.schema is not None else {})
        # Closing the connection is what stops the computing.
        with (
            self._connection() as client,
            client.sse("/completion", method="POST", json=body, max_event_size=None) as events,
        ):
            if not events.response.is_success:
                events.response.read()
                _check(events.response.json())
            for event in events:
                if cancel.is_set():
                    return
                answer = _check(event.json())
                # llama.cpp stops only at the few end tokens that a GGUF file can name.
                if "prompt_progress" not in answer and self._ends.keys() & answer["tokens"]:
                    answer |= {"content": "", "stop": True, "stop_type": "eos"}
                if progress := answer.get("prompt_progress"):
                    self.prompt_rate.note(read := progress["processed"] - progress["cache"], progress["time_ms"] / 1000)
                    yield Progress("Reading", read, progress["total"] - progress["cache"])
                if answer["content"]:
                    if request.logprobs:
                        scored = answer.get("completion_probabilities")
                        yield Token(answer["content"], scored[-1]["logprob"] if scored else None)
                    yield answer["content"]
                if answer["stop"]:
                    break
            else:
                return
        reason = FinishReason.LENGTH if answer["stop_type"] == "limit" else FinishReason.STOP
        counts = answer["tokens_evaluated"], answer["tokens_predicted"], answer["timings"]["cache_n"]
        yield Completion(reason, *counts)

    def _drops_old_turns(self, messages: Sequence[Utterance]) -> bool:
        """Whether this prompt is the last one without its oldest turns.

        Moved tokens keep a trace of what stood before them. That is harmless here, but after
        an edit or a change of chat it would be wrong, so then they are read again.
        """
        turns = [hash((message.role, message.content)) for message in messages if message.role is not Role.SYSTEM]
        before, self._last_turns = self._last_turns[:-1], turns
        kept = next((start for start in range(len(before)) if before[start:] == turns[: len(before) - start]), 0)
        return kept > 0

    def warm(self, messages: Sequence[Utterance], cancel: Event) -> None:
        """The tokens that close the turn cost more than a typed word, and the next word voids them, so they wait."""
        prompt, request = self.encoder.encode(messages), Request(messages, max_tokens=1)
        if not (ended := messages[-1].content.endswith((".", "?", "!"))):
            list(self._complete(prompt[: len(prompt) - self.encoder.closing], request, cancel))
        if not cancel.wait(ENDED_S if ended else SETTLED_S):
            list(self._complete(prompt, request, cancel))

    def log_probability(self, context: Sequence[int], token: int) -> float:
        """How likely the model finds `token` after `context`."""
        # The bias forces the token, and llama.cpp reports its probability from before the bias.
        answer = self._ask(
            "/completion", prompt=list(context), n_predict=1, temperature=0, n_probs=1, logit_bias=[[token, 1000]]
        )
        return float(answer["completion_probabilities"][0]["logprob"])

    def close(self) -> None:
        self._client.close()
        self._engine.close()


def _check(answer: Any) -> Any:
    if "error" in answer:
        raise GriceError(f"llama.cpp failed: {answer['error']['message']}. Retry, or try a smaller context.")
    return answer
