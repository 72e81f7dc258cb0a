"""Carry a model's tokenizer and chat template over to GGUF."""

import re
from typing import Any

import gguf

from chatbot.conversion.checkpoint import Checkpoint
from chatbot.errors import UnconvertibleError

_WORDS = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|%s| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
# llama.cpp knows ways to split text by name. The keys are the same ways as tokenizer.json spells them.
SPLITTERS = {
    ("ByteLevel",): "gpt-2",
    ("Digits", "ByteLevel"): "smollm",
    (_WORDS % r"\p{N}", "ByteLevel"): "qwen2",
    (_WORDS % r"\p{N}{1,3}", "ByteLevel"): "llama-bpe",
}
BYTE_TOKEN = re.compile(r"<0x[0-9A-F]{2}>")


class Vocabulary:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self._checkpoint = checkpoint
        self._tokenizer = checkpoint.json("tokenizer.json")
        model = self._model = self._tokenizer.get("model", {})
        if model.get("type") != "BPE":
            raise UnconvertibleError("it has no BPE tokenizer.json")
        self._sentencepiece = bool(model.get("byte_fallback"))
        self._splitter = "default" if self._sentencepiece else self._name_splitter()
        self._merges = [merge.split(" ") if isinstance(merge, str) else merge for merge in model["merges"]]

    def _steps(self, stage: str, key: str) -> list[dict[str, Any]]:
        step = self._tokenizer.get(stage)
        return list(step.get(key, [step])) if step else []

    def _name_splitter(self) -> str:
        steps = self._steps("pre_tokenizer", "pretokenizers")
        recipe = tuple(step.get("pattern", {}).get("Regex", step["type"]) for step in steps)
        altered = any(step.get("add_prefix_space") or step.get("individual_digits") is False for step in steps)
        normalized = any(step["type"] != "NFC" for step in self._steps("normalizer", "normalizers"))
        if recipe not in SPLITTERS or altered or normalized:
            raise UnconvertibleError("its tokenizer splits text in an unusual way")
        return SPLITTERS[recipe]

    def describe(self, writer: gguf.GGUFWriter) -> None:
        tokens, types = self._tokens()
        writer.add_tokenizer_model("llama" if self._sentencepiece else "gpt2")
        writer.add_tokenizer_pre(self._splitter)
        writer.add_token_list(tokens)
        writer.add_token_types(types)
        if self._sentencepiece:
            # SentencePiece joins the pair whose result scores highest, which is the earliest merge.
            ranks = {left + right: rank for rank, (left, right) in reversed(list(enumerate(self._merges)))}
            writer.add_token_scores([-float(ranks.get(token, len(self._merges))) for token in tokens])
        else:
            writer.add_token_merges([" ".join(merge) for merge in self._merges])
        special = gguf.SpecialVocab(self._checkpoint.folder, n_vocab=len(tokens))
        special.add_special_token = {"bos": self._adds_first_token(), "eos": False}
        special.add_to_gguf(writer, quiet=True)

    def _adds_first_token(self) -> bool:
        return any(
            "SpecialToken" in step.get("single", [{}])[0] for step in self._steps("post_processor", "processors")
        )

    def _tokens(self) -> tuple[list[str], list[gguf.TokenType]]:
        # Embedding tables are often padded beyond the tokenizer, and llama.cpp wants a token a row.
        size = self._checkpoint.config["vocab_size"]
        tokens = [f"[PAD{number}]" for number in range(size)]
        types = [gguf.TokenType.UNUSED] * size
        entries = [
            (
                number,
                text,
                gguf.TokenType.BYTE if self._sentencepiece and BYTE_TOKEN.fullmatch(text) else gguf.TokenType.NORMAL,
            )
            for text, number in self._model["vocab"].items()
        ]
        entries += [
            (added["id"], added["content"], gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED)
            for added in self._tokenizer.get("added_tokens", [])
        ]
        for number, text, kind in entries:
            if number < size:
                tokens[number], types[number] = text, kind
        return tokens, types
