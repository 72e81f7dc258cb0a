"""The pretrained models that Grice uses by default: their pinned revisions, and where their files are."""

import json
from pathlib import Path

SENTENCE_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
ENTAILMENT_MODEL = "cross-encoder/nli-deberta-v3-small"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
RERANKER, READER = "cross-encoder/ms-marco-MiniLM-L6-v2", "deepset/tinyroberta-squad2"
CONTEXT_ENCODER = "google-bert/bert-base-uncased"  # for word senses
ENCODERS = (SENTENCE_ENCODER, ENTAILMENT_MODEL)
SEARCH_MODELS = (RERANKER, READER, MULTILINGUAL_ENCODER)

# The shipped adapters, importance matrix and thresholds hold only for the weights that they were fitted on.
PINNED = {
    SENTENCE_ENCODER: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    ENTAILMENT_MODEL: "fa2804872c3b4bd748f38c0185cc85775361e735",
    MULTILINGUAL_ENCODER: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    RERANKER: "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    CONTEXT_ENCODER: "86b5e0934494bd15c9632b12f734a8a67f723594",
    READER: "12b287c9df677e28b07f0a023850dba68c997dbf",
    "HuggingFaceTB/SmolLM2-1.7B-Instruct": "31b70e2e869a7173562077fd711b654946d38674",
    "HuggingFaceTB/SmolLM3-3B": "fcdab600285a1a9288ed2b08a38e2499bb9cca79",
    "HuggingFaceTB/SmolLM2-360M-Instruct": "a10cc1512eabd3dde888204e902eca88bddb4951",
    "HuggingFaceTB/SmolLM2-135M-Instruct": "12fd25f77366fa6b3b4b768ec3050bf629380bac",
    "HuggingFaceTB/SmolLM2-135M": "93efa2f097d58c2a74874c7e644dbc9b0cee75a2",
    "facebook/bart-large-cnn": "37f520fa929c961707657b28798b30c003dd100b",
    "google-t5/t5-small": "df1b051c49625cf57a3d0d8d3863ed4d13564fe4",
}

WEIGHTS_FILE = "model.safetensors"
INDEX_FILE = "model.safetensors.index.json"
VOCABULARY_FILES = ("tokenizer.json", "vocab*", "*.model")


def cache_folder(repository: str) -> Path:
    """Its place in the Hugging Face cache."""
    from huggingface_hub.constants import HF_HUB_CACHE

    return Path(HF_HUB_CACHE, "--".join(["models", *repository.split("/")]))


def snapshots(repository: str) -> list[Path]:
    """The revisions in the cache, whole or not: the pinned one, then that of `main`, then the rest, newest first."""
    folder = cache_folder(repository)
    ref = folder / "refs" / "main"
    main = ref.read_text() if ref.exists() else None
    return sorted(
        folder.glob("snapshots/*/"),
        key=lambda one: (one.name == PINNED.get(repository), one.name == main, one.stat().st_mtime),
        reverse=True,
    )


def is_off_pin(repository: str, snapshot: Path) -> bool:
    return repository in PINNED and snapshot.name != PINNED[repository]


def shards_in(index: Path) -> list[str]:
    """The files that an index names. One that is missing or damaged names none."""
    try:
        return sorted({str(name) for name in json.loads(index.read_bytes())["weight_map"].values()})
    except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
        return []


def looks_whole(folder: Path) -> bool:
    """Whether it has a configuration, a vocabulary and all its weights."""
    shards = shards_in(folder / INDEX_FILE)
    has_weights = (folder / WEIGHTS_FILE).exists() or (bool(shards) and all((folder / one).exists() for one in shards))
    has_vocabulary = any(any(folder.glob(pattern)) for pattern in VOCABULARY_FILES)
    return has_weights and has_vocabulary and (folder / "config.json").exists()


def already_here(name: str) -> Path | None:
    """The folder of a local model, or of a whole download at the right revision. This uses no network."""
    if Path(name).is_dir():
        return Path(name)
    return next((one for one in snapshots(name) if looks_whole(one) and not is_off_pin(name, one)), None)


def locate(name: str) -> Path:
    """Download it if need be. Where that fails, another revision in the cache will do."""
    if folder := already_here(name):
        return folder
    from httpx2 import HTTPError
    from huggingface_hub import hf_hub_download, snapshot_download

    try:
        patterns = ["*.json", "*.txt", "*.model"]
        folder = Path(
            snapshot_download(name, revision=PINNED.get(name), allow_patterns=patterns, ignore_patterns=["*/*"])
        )
        hf_hub_download(name, WEIGHTS_FILE, revision=folder.name)  # last, so that a folder with weights is whole
    except (OSError, HTTPError):
        if not (folder := next(filter(looks_whole, snapshots(name)), None)):
            raise
    return folder
