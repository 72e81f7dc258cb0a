"""Tiny models with random weights, saved as their families publish them."""

import json

import sentencepiece
import torch
import transformers
from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, processors, trainers
from transformers.models.qwen2.tokenization_qwen2 import PRETOKENIZE_REGEX

from chatbot.backends.tokenizing import CHATML
from training.benchmark.measure import SAMPLES

SPECIAL = ["<|endoftext|>", "<|im_start|>", "<|im_end|>"]
LLAMA3_ROPE = {
    "rope_type": "llama3",
    "rope_theta": 500.0,
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 32,
}
FAMILIES = {
    "llama2": (
        "llama",
        "sentencepiece",
        {"rope_parameters": {"rope_type": "linear", "factor": 2.0, "rope_theta": 1e4}},
    ),
    "llama3": ("llama", PRETOKENIZE_REGEX.replace(r"|\p{N}|", r"|\p{N}{1,3}|"), {"rope_parameters": LLAMA3_ROPE}),
    "smollm3": ("smollm3", PRETOKENIZE_REGEX.replace(r"|\p{N}|", r"|\p{N}{1,3}|"), {"pad_token_id": 0}),
    "qwen2": ("qwen2", PRETOKENIZE_REGEX, {"tie_word_embeddings": True}),
    "qwen3": ("qwen3", PRETOKENIZE_REGEX, {"head_dim": 32}),
    "mistral": ("mistral", PRETOKENIZE_REGEX, {"sliding_window": 8}),
    "gpt2": ("gpt2", PRETOKENIZE_REGEX, {}),
    "mamba": ("mamba", PRETOKENIZE_REGEX, {}),
}


def _tokenizer(splitting):
    text = [SAMPLES["perplexity"], "1234 5678 2026 123456"]
    tokenizer = Tokenizer(models.BPE())
    if splitting != "sentencepiece":
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
            [
                pre_tokenizers.Split(Regex(splitting), "isolated"),
                pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False),
            ]
        )
        tokenizer.decoder = decoders.ByteLevel()
        alphabet = pre_tokenizers.ByteLevel.alphabet()
        tokenizer.train_from_iterator(
            text, trainers.BpeTrainer(vocab_size=600, special_tokens=SPECIAL, initial_alphabet=alphabet)
        )
        return tokenizer
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    specials = SPECIAL + [f"<0x{byte:02X}>" for byte in range(256)]
    tokenizer.train_from_iterator(
        [" ".join(" ".join(text).split())], trainers.BpeTrainer(vocab_size=600, special_tokens=specials)
    )
    learnt = json.loads(tokenizer.to_str())["model"]
    tokenizer = Tokenizer(models.BPE(learnt["vocab"], [tuple(merge) for merge in learnt["merges"]], byte_fallback=True))
    tokenizer.add_special_tokens(SPECIAL)
    tokenizer.normalizer = normalizers.Sequence([normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")])
    tokenizer.post_processor = processors.TemplateProcessing(
        single="<|endoftext|> $A", special_tokens=[("<|endoftext|>", 0)]
    )
    return tokenizer


def make_model(folder, family, template=CHATML, width=64):
    kind, splitting, options = FAMILIES[family]
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=_tokenizer(splitting), bos_token=SPECIAL[0], eos_token=SPECIAL[2], chat_template=template
    ).save_pretrained(folder)
    config = transformers.AutoConfig.for_model(
        kind,
        vocab_size=640,
        hidden_size=width,
        intermediate_size=2 * width,
        num_hidden_layers=4 if kind == "smollm3" else 2,  # its fourth has no positions
        num_attention_heads=4,
        num_key_value_heads=2,
        max_position_embeddings=512,
        bos_token_id=0,
        eos_token_id=2,
        **options,
    )
    torch.manual_seed(0)
    model = transformers.AutoModelForCausalLM.from_config(config)
    # The usual start leaves attention flat and biases at zero, where a wrong conversion would not show.
    for name, weights in model.named_parameters():
        weights.data.normal_(1 if "norm" in name or "ln_" in name else 0, 1.5 / width**0.5)
    model.to(torch.bfloat16 if kind == "qwen2" else torch.float32).save_pretrained(folder, max_shard_size="300kB")
    return folder


def make_seq2seq(folder, kind):
    """A BART or Marian model that can spell "the cat sat on the mat" and "a dog ran to the park by five"."""
    pieces, words = folder.with_name("pieces.model"), folder.with_name("words.json")
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(["the cat sat on the mat", "a dog ran to the park by five"] * 9),
        model_prefix=pieces.with_suffix(""),
        vocab_size=24,
        minloglevel=2,
    )
    learnt = map(sentencepiece.SentencePieceProcessor(str(pieces)).id_to_piece, range(3, 24))
    words.write_text(json.dumps({piece: place for place, piece in enumerate(["</s>", "<unk>", *learnt, "<pad>"])}))
    tokenizer = transformers.MarianTokenizer(str(pieces), str(pieces), str(words))
    tokenizer.bos_token = "</s>"
    sizes = {"layers": 1, "attention_heads": 2, "ffn_dim": 64}
    sizes = {f"{side}_{key}": size for side in ("encoder", "decoder") for key, size in sizes.items()}
    ids = {"pad_token_id": 23, "decoder_start_token_id": 23, "eos_token_id": 0, "forced_eos_token_id": None}
    config = getattr(transformers, f"{kind}Config")(
        vocab_size=24, d_model=64, init_std=0.2, dropout=0.0, **sizes, **ids
    )
    torch.manual_seed(0)
    for one in (transformers.AutoModelForSeq2SeqLM.from_config(config), tokenizer):
        one.save_pretrained(folder)
    return folder
