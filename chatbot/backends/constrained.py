"""Hold transformers' decoding to a JSON schema, with llguidance."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import llguidance
import llguidance.hf
import torch

from chatbot.backends.schemas import for_grammar
from chatbot.errors import GriceError


class SchemaMask:
    """A logits processor for one reply: it rules out each token that the schema would not allow next."""

    def __init__(self, schema: Mapping[str, Any], tokenizer: Any, ends: Sequence[int]) -> None:
        self._schema, self._tokenizer, self._ends = schema, tokenizer, list(ends)
        self._matcher: llguidance.LLMatcher | None = None

    def __call__(self, input_ids: Any, scores: Any) -> Any:
        if self._matcher is None:
            vocabulary = llguidance.hf.from_tokenizer(self._tokenizer, scores.shape[-1], self._ends or None)
            grammar = llguidance.LLMatcher.grammar_from_json_schema(json.dumps(for_grammar(self._schema)))
            self._matcher = llguidance.LLMatcher(vocabulary, grammar, log_level=0)
        else:
            self._matcher.consume_token(int(input_ids[0, -1]))
        allowed = torch.frombuffer(bytearray(self._matcher.compute_logit_bias()), dtype=torch.uint8)
        if self._matcher.is_error():
            raise GriceError(f"The reply cannot be held to this schema: {self._matcher.get_error().splitlines()[0]}")
        return scores.masked_fill(allowed.to(scores.device) == 0, -torch.inf)
