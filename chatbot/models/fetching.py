"""Get a model's files ready to load. Once they are, this touches no network and imports little."""

import shutil
from pathlib import Path

from chatbot.errors import GriceError, UnconvertibleError
from chatbot.models.cache import CachedModel
from chatbot.progress import Reporter
from pragmatics.models.downloads import is_off_pin


def fetch_source(model: CachedModel, report: Reporter) -> Path:
    """The model as it was published: a folder or a GGUF file."""
    if model.local:
        return Path(model.name)
    if (source := _whole_source(model)) and not is_off_pin(model.name, source):
        return source
    from chatbot.models.hub import download

    with model.locked(report):
        source = download(model, report)
        model.record(source)
    return source


def _whole_source(model: CachedModel) -> Path | None:
    source = model.source
    return source if source and model.is_whole(source) else None


def fetch_gguf(model: CachedModel, weights: str, report: Reporter) -> Path:
    """The model as a GGUF file. Raises UnconvertibleError for one that only transformers runs."""
    if model.local and Path(model.name).is_file():
        return Path(model.name)
    target = model.converted(weights)
    if model.holds(target) and not _whole_source(model):  # it serves even if the download has been deleted
        return target
    source = fetch_source(model, report)
    if source.is_file():
        return source
    if not model.holds(target):
        with model.locked(report):
            if not model.holds(target):  # another process may have made it meanwhile
                _convert(model, source, weights, target, report)
    return target


def fetch_adapter(adapter: Path, model: CachedModel, report: Reporter) -> Path:
    """The adapter as a GGUF file. Raises UnconvertibleError for one that only transformers applies."""
    cached = CachedModel(model.cache, str(adapter))
    target = cached.converted(f"lora-{model.folder.name}")
    if not cached.holds(target):
        from chatbot.conversion.adapter import convert_adapter

        source = fetch_source(model, report)
        if source.is_file():
            raise UnconvertibleError("an adapter cannot be fitted to a GGUF file")
        with cached.locked(report), cached.writing(target) as scratch:
            for outdated in cached.folder.glob("*.gguf"):
                outdated.unlink()
            convert_adapter(adapter, source, scratch)
            cached.record(adapter)
    return target


def _convert(model: CachedModel, source: Path, weights: str, target: Path, report: Reporter) -> None:
    from chatbot.conversion.importance import shipped_importance
    from chatbot.conversion.writer import Conversion

    conversion = Conversion(source, weights, shipped_importance(model.name))
    full = GriceError(
        f"The disk is too full to convert {model.name}, which needs {conversion.size / 1e6:,.0f} MB in {model.cache}. "
        "Free some space, or set GRICE_CACHE to another disk."
    )
    if shutil.disk_usage(model.folder).free < conversion.size:
        raise full
    model.record(source)
    try:
        with model.writing(target) as scratch:
            conversion.write(scratch, report)
    except OSError as error:
        if error.errno is None:  # how NumPy reports a short write
            raise full from error
        raise
    for outdated in set(model.folder.glob(f"{weights}-*.gguf")) - {target}:
        outdated.unlink()
