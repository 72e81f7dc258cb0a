"""The pretrained models that the shipped adapters sit on, and where their files are."""

from pathlib import Path

SENTENCE_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
ENTAILMENT_MODEL = "cross-encoder/nli-deberta-v3-small"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"  # for checking translations
ENCODERS = (SENTENCE_ENCODER, ENTAILMENT_MODEL)

WEIGHTS_FILE = "model.safetensors"


def already_here(name: str) -> Path | None:
    """The folder of a local model, or of one that has been downloaded. This uses no network."""
    if Path(name).is_dir():
        return Path(name)
    from huggingface_hub import try_to_load_from_cache

    weights = try_to_load_from_cache(name, WEIGHTS_FILE)
    return Path(weights).parent if isinstance(weights, str) else None


def locate(name: str) -> Path:
    if folder := already_here(name):
        return folder
    from huggingface_hub import hf_hub_download, snapshot_download

    snapshot_download(name, allow_patterns=["*.json", "*.txt", "*.model"], ignore_patterns=["*/*"])
    return Path(hf_hub_download(name, WEIGHTS_FILE)).parent  # last, so that a folder with weights is whole
