"""Generative pretraining: next-token loss on plain text, from nothing or from an existing model."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import transformers
from tokenizers.implementations import ByteLevelBPETokenizer

from chatbot.errors import GriceError
from chatbot.progress import Progress, counting
from training.reports.bigrams import bigram_surprisals
from training.reports.decoding import count_labels, surprisals, write_replies
from training.runner.precision import placed
from training.runner.stage import Attempt, Change, Encoded, Sample, Stage
from training.runner.weights import Weights
from training.stages.sft import labelled, next_token_trainer

END = "<|endoftext|>"
HEAD_SIZE, CONTEXT = 32, 1024
NEW_RATE, NEW_WIDTH = 3e-3, 128  # a wider model takes a smaller rate
SAMPLES, SAMPLE_TOKENS = 3, (12, 40)  # given, and written


class Pretrain(Stage):
    warmup = 20

    @cached_property
    def tokenizer(self) -> Any:
        if self.plan.model:
            return self.start.tokenizer()
        self.report(Progress("Making a tokenizer"))
        learner = ByteLevelBPETokenizer()
        learner.train_from_iterator(map(str, self.corpus.training), self.plan.vocabulary, 2, False, [END])
        return transformers.PreTrainedTokenizerFast(tokenizer_object=learner._tokenizer, eos_token=END, pad_token=END)

    @cached_property
    def config(self) -> Any:
        if self.plan.model:
            return self.start.config
        return transformers.LlamaConfig(
            vocab_size=len(self.tokenizer),
            hidden_size=self.plan.width,
            intermediate_size=3 * self.plan.width,
            num_hidden_layers=self.plan.layers,
            num_attention_heads=self.plan.width // HEAD_SIZE,
            max_position_embeddings=max(CONTEXT, self.plan.max_length),
            tie_word_embeddings=True,
            bos_token_id=None,
            eos_token_id=self.tokenizer.eos_token_id,
        )

    @property
    def learning_rate(self) -> float:
        if self.plan.model or self.plan.learning_rate:
            return super().learning_rate
        return NEW_RATE * min(1, NEW_WIDTH / self.plan.width)

    @property
    def groups(self) -> list[str]:
        return []

    def encode(self, examples: Sequence[str]) -> Iterator[Encoded]:
        """The texts are packed end to end, each closed by the end token, and cut into blocks."""
        if (end := self.tokenizer.eos_token_id) is None:
            raise GriceError(f"{self.plan.model} does not write text. Give a causal language model.")
        texts = counting("Tokenizing", examples, self.report)
        tokenized = (self.tokenizer(text, add_special_tokens=False, split_special_tokens=True) for text in texts)
        stream = np.concatenate([np.array([*one.input_ids, end], np.int32) for one in tokenized])
        for start in range(0, len(stream) - 1, self.max_length):
            block = stream[start : start + self.max_length]
            yield Encoded({"input_ids": block, "labels": block}, (len(block),))

    def trainable(self) -> Any:
        if self.plan.model:
            return super().trainable()
        transformers.set_seed(self.plan.seed)
        return transformers.LlamaForCausalLM(self.config)

    def untrained(self) -> Any:
        return super().untrained() if self.plan.model else placed(self.trainable())

    def trainer(self, model: Any, rows: Any, **arguments: Any) -> Any:
        return next_token_trainer(model, self.tokenizer, rows, **arguments)

    def measure(self, result: Weights) -> tuple[list[Change], list[Sample]]:
        examples, (given, most) = labelled(self.held_out), SAMPLE_TOKENS
        prompts = [list(tokens[:given]) for tokens, _ in examples[:SAMPLES]]

        def tried(model: Any) -> Attempt:
            written = write_replies(model, self.tokenizer, prompts, most, self.report, top_k=10)
            return Attempt(surprisals(model, examples, self.report), [one.text for one in written])

        before, after = tried(self.untrained()), tried(self.trained(result))
        seen, unseen = ([one.record["input_ids"] for one in side] for side in (self.training, self.held_out))
        bigrams = {"bigram model": bigram_surprisals(seen, unseen, len(self.tokenizer))}
        samples = list(map(Sample, map(self.tokenizer.decode, prompts), before.texts, after.texts))
        return [Change("loss", before.losses, after.losses, count_labels(examples), bigrams)], samples
