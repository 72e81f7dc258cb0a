"""transformers on CUDA, MPS or a CPU: any architecture, and peft adapters."""

import gc
import inspect
import textwrap
import time
from collections.abc import Generator, Sequence
from pathlib import Path
from threading import Event
from typing import Any

import torch
import transformers

from chatbot.backends.gpu import GpuError
from chatbot.backends.prompt import PromptEncoder
from chatbot.backends.protocol import TOP_K, TOP_P, Chunk, Completion, Request, Token
from chatbot.backends.rate import PromptRate
from chatbot.backends.relay import Relay
from chatbot.backends.thinking import ALL_TAGS
from chatbot.backends.tokenizing import ChatTokenizer
from chatbot.errors import GriceError
from chatbot.messages import FinishReason
from chatbot.models.names import template_of
from chatbot.progress import Progress
from pragmatics import Utterance

# Reading can be stopped only between batches.
CPU_BATCH, GPU_BATCH = 64, 1024


def best_device(cuda: bool) -> tuple[str, torch.dtype]:
    if cuda and torch.cuda.is_available():
        return "cuda", torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    if torch.backends.mps.is_available():
        return "mps", torch.float16
    # Without special instructions, a CPU reads a prompt several times slower in bfloat16.
    return "cpu", torch.float32


def release_gpu() -> None:
    gc.collect()
    torch.cuda.empty_cache()


def load_pretrained(folder: Path, device: str, dtype: torch.dtype) -> tuple[Any, Any]:
    """A causal language model and its tokenizer, from safetensors alone and with no code of theirs run."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    safe: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
    model = transformers.AutoModelForCausalLM.from_pretrained(
        folder, dtype=dtype, device_map=device, use_safetensors=True, **safe
    )
    return model.eval(), transformers.AutoTokenizer.from_pretrained(folder, **safe)


def end_tokens(model: Any, tokenizer: Any) -> list[int]:
    ends = model.generation_config.eos_token_id
    return list({*(ends if isinstance(ends, list) else [ends]), tokenizer.eos_token_id} - {None})


def _can_rewind(model: Any) -> bool:
    """Keys and values can be cut back to where two prompts part. A recurrent state cannot, so it is not kept."""
    attention = (transformers.cache_utils.DynamicLayer, transformers.cache_utils.DynamicSlidingWindowLayer)
    layers = transformers.DynamicCache(config=model.config).layers
    return "cache" in inspect.signature(model.forward).parameters and all(type(layer) in attention for layer in layers)


class TransformersBackend:
    """Making one raises GpuError where CUDA fails, so that it can be made again without `cuda`."""

    def __init__(
        self,
        name: str,
        folder: Path,
        context: int,
        threads: int = 0,
        adapter: Path | None = None,
        cuda: bool = True,
        think: bool = False,
    ) -> None:
        device, dtype = best_device(cuda)
        self.name, self.engine = name, f"transformers on {device}"
        if threads:
            torch.set_num_threads(threads)
        try:
            self._model, self._tokenizer = load_pretrained(folder, device, dtype)
            if device == "cuda":  # a card that torch has no kernels for takes the weights, and fails only in use
                self._model(torch.zeros((1, 1), dtype=torch.long, device=self._model.device))
        except Exception as error:  # transformers raises a dozen kinds, with no common base
            if device == "cuda" and isinstance(error, RuntimeError):
                raise GpuError(str(error)) from error
            raise GriceError(
                f"transformers cannot load {name} as a chat model: {textwrap.shorten(str(error), 200)} Try another."
            ) from error
        self._keeps_cache = _can_rewind(self._model)
        trained = getattr(self._model.config.get_text_config(), "max_position_embeddings", None)
        self.context_size: int = min(context, trained or context)
        self._batch = CPU_BATCH if device == "cpu" else GPU_BATCH
        if adapter is not None:
            self._attach(adapter)
        self._ends = end_tokens(self._model, self._tokenizer)
        self.takes_schema: bool = self._tokenizer.is_fast  # llguidance reads no other kind
        self.prompt_rate = PromptRate(lambda tokens: self._read(tokens, Relay(Event())))
        chat = ChatTokenizer(name, self._tokenizer, think)
        self.encoder = PromptEncoder(chat.render, chat.tokenize, chat.opening)
        self._forget()

    def _attach(self, adapter: Path) -> None:
        import peft

        try:
            self._model = peft.PeftModel.from_pretrained(self._model, adapter).eval()
        except (RuntimeError, ValueError) as error:
            raise GriceError(
                f"The adapter {adapter} does not fit this model. Give the model it was trained on with --model."
            ) from error
        if template_of(adapter):
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(adapter, trust_remote_code=False)

    def _forget(self) -> None:
        # Made without the model's configuration, the cache keeps even what a sliding window has passed.
        self._cache = transformers.DynamicCache()
        self._cached: list[int] = []

    def count_tokens(self, messages: Sequence[Utterance], prefill: str = "") -> int:
        return len(self.encoder.encode(messages, prefill))

    def stream(self, request: Request, cancel: Event) -> Generator[Chunk, None, None]:
        prompt = self.encoder.encode(request.messages, request.prefill)
        relay: Relay[Chunk] = Relay(cancel)
        return relay.run(lambda: self._reply(prompt, request, relay))

    def warm(self, messages: Sequence[Utterance], cancel: Event) -> None:
        self._read(self.encoder.encode(messages)[:-1], Relay(cancel))

    @torch.inference_mode()
    def _read(self, tokens: list[int], relay: Relay[Chunk]) -> int:
        """Bring the cache to `tokens`, and return how many of them it already held."""
        if not self._keeps_cache:
            return 0
        shared = next(
            (n for n, pair in enumerate(zip(self._cached, tokens, strict=False)) if pair[0] != pair[1]),
            min(len(self._cached), len(tokens)),
        )
        if shared == 0:
            self._forget()
        elif surplus := self._cache.get_seq_length() - shared:
            self._cache.crop(-surplus)
        self._cached = []  # a failure half-way must not leave a cache that is trusted
        end, began = shared, time.perf_counter()
        while end < len(tokens) and not relay.emit(Progress("Reading", end - shared, len(tokens) - shared)):
            batch = tokens[end : end + self._batch]
            self._model(
                torch.tensor([batch], device=self._model.device),
                cache=self._cache,
                use_cache=True,
                logits_to_keep=1,
            )
            end += len(batch)
        if self._model.device.type != "cpu":
            torch.accelerator.synchronize()
        self.prompt_rate.note(end - shared, time.perf_counter() - began)
        self._cached = tokens[:end]
        return shared

    @torch.inference_mode()
    def _reply(self, prompt: list[int], request: Request, relay: Relay[Chunk]) -> None:
        cached = self._read(prompt[:-1], relay)
        if relay.stopped():
            return
        if tag := self.encoder.open_tag(request.messages, request.prefill):
            relay.emit(tag)
        options: dict[str, Any] = {"do_sample": request.temperature > 0}
        if request.temperature > 0:
            options |= {"temperature": request.temperature, "top_k": TOP_K, "top_p": TOP_P}
        if self._keeps_cache:
            options |= {"cache": self._cache, "cache_implementation": None, "use_cache": True}
        streamer = _Streamer(self._tokenizer, self._ends, len(prompt), relay)
        options["logits_processor"] = [streamer.note] * request.logprobs
        if request.schema is not None and self.takes_schema:
            from chatbot.backends.constrained import SchemaMask

            options["logits_processor"].append(SchemaMask(request.schema, self._tokenizer, self._ends))
        inputs = torch.tensor([prompt], device=self._model.device)
        self._cached = []
        output = self._model.generate(
            input_ids=inputs,
            attention_mask=torch.ones_like(inputs),
            max_new_tokens=request.max_tokens,
            eos_token_id=self._ends or None,
            stopping_criteria=[streamer],
            return_dict_in_generate=True,
            **options,
        )
        tokens = output.sequences[0].tolist()
        self._cached = tokens[: self._cache.get_seq_length()]
        if not relay.stopped():
            reason = FinishReason.STOP if tokens[-1] in self._ends else FinishReason.LENGTH
            relay.emit(Completion(reason, len(prompt), len(tokens) - len(prompt), cached))

    def close(self) -> None:
        self._model = None
        self._forget()
        release_gpu()


class _Streamer(transformers.StoppingCriteria):
    """Hears of each token, passes on the text it completes, and says when to stop."""

    # Decoded without the tokens before it, a word can lose its leading space.
    LOOK_BACK = 4

    def __init__(self, tokenizer: Any, ends: Sequence[int], start: int, relay: Relay[Chunk]) -> None:
        self._tokenizer, self._sent, self._relay = tokenizer, start, relay
        added = tokenizer.added_tokens_decoder
        self._hidden = {
            *ends,
            *(one for one, token in added.items() if token.special and token.content not in ALL_TAGS),
        }
        self._logprobs: Any = None
        self._unsent = 0.0  # the log-probability of the tokens that have made no text yet

    def note(self, input_ids: Any, scores: Any) -> Any:
        """As a logits processor, it comes before those that sample."""
        self._logprobs = scores[0].log_softmax(-1)
        return scores

    def __call__(self, input_ids: Any, scores: Any, **details: Any) -> Any:
        self._unsent += 0 if self._logprobs is None else float(self._logprobs[input_ids[0, -1]])
        begin = max(0, self._sent - self.LOOK_BACK)
        before, after = (self._text(input_ids[0, begin:end].tolist()) for end in (self._sent, None))
        if len(after) > len(before) and not after.endswith("\ufffd"):
            if self._logprobs is not None:
                self._relay.emit(Token(after[len(before) :], self._unsent))
            self._relay.emit(after[len(before) :])
            self._sent, self._unsent = input_ids.shape[1], 0.0
        return torch.tensor([self._relay.stopped()], device=input_ids.device)

    def _text(self, tokens: list[int]) -> str:
        shown = [token for token in tokens if token not in self._hidden]
        return str(self._tokenizer.decode(shown, clean_up_tokenization_spaces=False))
