"""Turn a dialogue into tokens, with loss only on the assistant's words and the token that ends each of its turns."""

import secrets
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from chatbot.backends.prompt import PromptEncoder
from chatbot.backends.tokenizing import ChatTokenizer
from chatbot.errors import GriceError
from pragmatics import Role, Utterance
from training.data.examples import Unlearnt

IGNORED = -100  # the label of a token that carries no loss
GAP = -1  # stands for a reply while the template is applied


class DialogueEncoder:
    """Works with any template, by seeing where it puts a mark that stands for each reply."""

    def __init__(self, name: str, tokenizer: Any) -> None:
        self.tokenizer, self._mark = tokenizer, secrets.token_hex(8)
        chat = self._chat = ChatTokenizer(name, tokenizer)
        self._prompts = PromptEncoder(chat.render, chat.tokenize, chat.opening)
        self._dialogues = PromptEncoder(lambda said: chat.render(said, False), self._with_gaps, chat.opening)
        probe = self._dialogues.encode([Utterance(Role.USER, "Hello"), Utterance(Role.ASSISTANT, self._mark)])
        if GAP not in probe:
            raise GriceError(f"The chat template of {name} leaves out the assistant's replies. Try another model.")
        special = {*tokenizer.all_special_ids, *tokenizer.added_tokens_decoder}
        closing = (token for token in probe[probe.index(GAP) + 1 :] if token in special)
        self.end: int = next(closing, tokenizer.eos_token_id)
        tokenizer.eos_token = tokenizer.convert_ids_to_tokens(self.end)  # a base model's may be another

    def _with_gaps(self, text: str, controls: bool) -> list[int]:
        return [token for part in text.split(self._mark) for token in (GAP, *self._chat.tokenize(part, controls))][1:]

    def prompt(self, messages: Sequence[Utterance]) -> list[int]:
        """Just as in a chat."""
        return self._prompts.encode(messages)

    def reply(self, text: str) -> list[int]:
        return [*self._chat.tokenize(text, False), self.end]

    def dialogue(self, messages: Sequence[Utterance], learnt: int | None = None) -> tuple[list[int], list[int]]:
        """The tokens and their labels, up to the end of the last reply. Only the last `learnt` replies have labels."""
        replies = [one for one in messages if one.role is Role.ASSISTANT]
        marked = [replace(one, content=self._mark) if one.role is Role.ASSISTANT else one for one in messages]
        tokens: list[int] = []
        labels: list[int] = []
        ended = False
        for token in self._dialogues.encode(marked):
            if token == GAP:
                reply = self.reply((said := replies.pop(0)).content)
                has_loss = not isinstance(said, Unlearnt) and (learnt is None or len(replies) < learnt)
                tokens += reply
                labels += reply if has_loss else [IGNORED] * len(reply)
            elif replies and not (ended and token == self.end):
                tokens.append(token)
                labels.append(IGNORED)
            ended = token == GAP
        return tokens, labels
