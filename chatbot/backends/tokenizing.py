"""A transformers tokenizer's part in making a prompt. Chat and training share it, so that their prompts agree."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import jinja2

from chatbot.backends.prompt import TemplateError, as_dicts
from pragmatics import Utterance

# For a model with no template of its own. llama.cpp falls back on the same one.
CHATML = (
    "{% for message in messages %}<|im_start|>{{ message.role }}\n{{ message.content }}<|im_end|>\n{% endfor %}"
    "<|im_start|>assistant\n\n"
)


@dataclass(frozen=True)
class ChatTokenizer:
    name: str
    tokenizer: Any
    think: bool = False

    def render(self, messages: Sequence[Utterance], open_reply: bool = True) -> str:
        try:
            return str(
                self.tokenizer.apply_chat_template(
                    as_dicts(messages),
                    chat_template=None if self.tokenizer.chat_template else CHATML,
                    tokenize=False,
                    add_generation_prompt=open_reply,
                    enable_thinking=self.think,
                )
            )
        except jinja2.TemplateError as error:
            raise TemplateError(f"{self.name} cannot read this chat: {error}. Try another model.") from error

    def tokenize(self, text: str, controls: bool) -> list[int]:
        return list(self.tokenizer(text, add_special_tokens=False, split_special_tokens=not controls).input_ids)

    @property
    def opening(self) -> list[int]:
        return [token for token in self.tokenizer("a").input_ids[:1] if token == self.tokenizer.bos_token_id]
