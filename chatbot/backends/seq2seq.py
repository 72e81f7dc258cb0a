"""Run BART, T5 and Marian on CTranslate2, in 8 bits: on a GPU if one works, and otherwise on the CPU."""

import json
import shutil
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import psutil

from chatbot.backends.batching import by_length
from chatbot.backends.gpu import cpu_instead
from chatbot.errors import GriceError
from chatbot.files.atomic import SCRATCH_SUFFIX
from chatbot.models.cache import CachedModel
from chatbot.models.fetching import fetch_source
from chatbot.progress import Progress, Reporter, unreported

ARCHITECTURES = ("bart", "t5", "mt5", "marian")
QUANTIZATION = "int8"
BATCH_TOKENS = 700  # a batch cannot be interrupted, and this keeps one to a few seconds

# Marian's tokenizer asks for a library that it then does not use.
warnings.filterwarnings("ignore", "Recommended: pip install sacremoses")


@dataclass(frozen=True)
class Search:
    """Beam search, in transformers' terms. The lengths are in tokens, and `best` is how many results to give."""

    num_beams: int = 4
    min_length: int = 1
    max_length: int = 256
    length_penalty: float = 1.0
    no_repeat_ngram_size: int = 0
    best: int = 1


@runtime_checkable
class Rewriter(Protocol):
    """What summaries and translations ask of a model that is not for chat. See `Seq2Seq`."""

    window: int
    generation: dict[str, Any]
    tasks: Mapping[str, Mapping[str, Any]]

    def task(self, name: str) -> dict[str, Any]: ...

    def tokens(self, text: str) -> list[str]: ...

    def knows(self, text: str) -> bool: ...

    def generate(self, texts: Sequence[str], search: Search, label: str, report: Reporter) -> list[list[str]]: ...


def read_json(folder: Path, name: str) -> dict[str, Any]:
    file = folder / name
    return dict(json.loads(file.read_bytes())) if file.is_file() else {}


def is_seq2seq(source: Path) -> bool:
    return read_json(source, "config.json").get("model_type") in ARCHITECTURES


def fetch_converted(model: CachedModel, report: Reporter, copied: Sequence[str] = ()) -> tuple[Path, Path]:
    """The model as it was published, and for CTranslate2, with the files that are `copied` beside it."""
    source, target = fetch_source(model, report), model.converted(QUANTIZATION, ".ct2")
    with model.locked(report):
        if not target.exists():
            report(Progress("Converting", 0, sum(file.stat().st_size for file in source.glob("*.safetensors"))))
            model.record(source)
            scratch = target.with_name(target.name + SCRATCH_SUFFIX)
            _convert(source, scratch, copied)
            for outdated in model.folder.glob("*.ct2"):
                shutil.rmtree(outdated)
            scratch.rename(target)
    return source, target


def _convert(source: Path, target: Path, copied: Sequence[str]) -> None:
    import transformers
    from ctranslate2.converters import TransformersConverter

    class Converter(TransformersConverter):
        def load_model(self, model_class: Any, path: str, **options: Any) -> Any:
            model = model_class.from_pretrained(path, use_safetensors=True, **options)
            model.config.normalize_before = False  # transformers has dropped it, and the converter still asks
            return model

    if not any(source.glob("*.safetensors")):
        raise GriceError(f"{source} has no safetensors weights, and Grice loads no others. Save the model again.")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    Converter(str(source), copy_files=list(copied)).convert(str(target), quantization=QUANTIZATION)


class Seq2Seq:
    def __init__(self, source: Path, converted: Path, threads: int, report: Reporter = unreported) -> None:
        import ctranslate2
        import transformers

        transformers.logging.set_verbosity_error()
        self.source = source
        self.config = read_json(source, "config.json")
        self.generation = self.config | read_json(source, "generation_config.json")
        self.tasks: Mapping[str, Mapping[str, Any]] = self.config.get("task_specific_params") or {}
        self.window: int = self.config.get("max_position_embeddings") or self.config.get("n_positions") or 512
        self.tokenizer: Any = transformers.AutoTokenizer.from_pretrained(source)
        cores = threads or psutil.cpu_count(logical=False) or 1
        self._load = partial(ctranslate2.Translator, str(converted), intra_threads=cores)
        self._on_gpu = ctranslate2.get_cuda_device_count() > 0
        try:
            self._engine = self._load(device="cuda" if self._on_gpu else "cpu")
        except RuntimeError as error:
            self._move_to_cpu(error, report)

    def _move_to_cpu(self, error: RuntimeError, report: Reporter) -> None:
        if not self._on_gpu:
            raise error
        self._on_gpu, self._engine = False, self._load(device="cpu")
        report(cpu_instead("the summary or translation model", error))

    def _translate(self, report: Reporter, *batch: Any, **options: Any) -> Any:
        """CTranslate2 looks for cuBLAS only at its first use, and may want another version than torch installed."""
        try:
            return self._engine.translate_batch(*batch, **options)
        except RuntimeError as error:
            self._move_to_cpu(error, report)
            return self._engine.translate_batch(*batch, **options)

    def task(self, name: str) -> dict[str, Any]:
        """The checkpoint's own prefix and search for a task, if it has any."""
        return dict(self.tasks.get(name, {}))

    def tokens(self, text: str) -> list[str]:
        return list(self.tokenizer.convert_ids_to_tokens(self.tokenizer.encode(text, split_special_tokens=True)))

    def knows(self, text: str) -> bool:
        """Whether it has tokens for all of this, as it stands."""
        ids = self.tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True)
        return bool("".join(self._text(ids).split()) == "".join(text.split()))

    def _text(self, ids: Sequence[int]) -> str:
        return str(self.tokenizer.decode(ids, skip_special_tokens=True, clean_up_tokenization_spaces=False)).strip()

    def generate(self, texts: Sequence[str], search: Search, label: str, report: Reporter) -> list[list[str]]:
        """For each text, the `best` results. None is cut: a text beyond the window is refused."""
        sources = list(map(self.tokens, texts))
        if any(len(tokens) > self.window for tokens in sources):
            raise GriceError(f"A sentence is too long for the model's {self.window} tokens. Break it up.")
        first = self.generation.get("forced_bos_token_id")
        prefix = [] if first is None else self.tokenizer.convert_ids_to_tokens([first])
        found: dict[int, list[str]] = {}
        for batch in by_length(list(map(len, sources)), BATCH_TOKENS):
            report(Progress(label, len(found), len(texts)))
            results = self._translate(
                report,
                [sources[place] for place in batch],
                [prefix] * len(batch) if prefix else None,
                beam_size=search.num_beams,
                num_hypotheses=search.best,
                min_decoding_length=max(1, search.min_length - 1),  # transformers counts the start token
                max_decoding_length=min(search.max_length, self.window) - 1,
                length_penalty=search.length_penalty,
                no_repeat_ngram_size=search.no_repeat_ngram_size,
                max_input_length=0,
            )
            for place, result in zip(batch, results, strict=True):
                found[place] = [self._text(self.tokenizer.convert_tokens_to_ids(one)) for one in result.hypotheses]
        return [found[place] for place in range(len(texts))]
