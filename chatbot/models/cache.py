"""The models that Grice has fetched: a folder each under GRICE_CACHE, and their downloads in the Hub's cache."""

import hashlib
import json
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from chatbot.errors import GriceError
from chatbot.files.atomic import SCRATCH_SUFFIX, replacing
from chatbot.progress import Progress, Reporter, unreported

# Raise this when the converter's output changes, and cached files are made again.
CONVERTER_VERSION = 1
LOCK_POLL_S = 0.2


@dataclass(frozen=True)
class CachedModel:
    """`name` is a Hub name or an absolute path. Nothing is on disk until it is recorded."""

    cache: Path
    name: str

    @property
    def folder(self) -> Path:
        label = re.sub(r"[^\w.-]+", "-", Path(self.name).name)[:60]
        return self.cache / "models" / f"{label}-{_digest(self.name)}"

    @property
    def local(self) -> bool:
        return Path(self.name).is_absolute()

    @property
    def source(self) -> Path | None:
        """Where the original files are, if they still exist."""
        recorded = self.name if self.local else _record(self.folder).get("source")
        return Path(recorded) if recorded and Path(recorded).exists() else None

    def record(self, source: Path) -> None:
        self._amend(name=self.name, source=str(source))

    def _amend(self, **fields: object) -> None:
        with replacing(self.folder / "model.json") as scratch:
            scratch.write_text(json.dumps(_record(self.folder) | fields))

    @contextmanager
    def writing(self, target: Path) -> Iterator[Path]:
        """Yield a scratch file that becomes the converted file `target`, and note its size for `holds`."""
        with replacing(target) as scratch:
            yield scratch
            sizes = {name: size for name, size in self._sizes().items() if (self.folder / name).exists()}
            self._amend(sizes=sizes | {target.name: scratch.stat().st_size})

    def holds(self, target: Path) -> bool:
        """Whether a converted file is there, and has not been cut short. One with no size on record is trusted."""
        return target.exists() and self._sizes().get(target.name) in (None, target.stat().st_size)

    def _sizes(self) -> dict[str, int]:
        return dict(_record(self.folder).get("sizes", {}))

    def converted(self, weights: str, suffix: str = ".gguf") -> Path:
        """Where these weights belong. A local folder gets a new place whenever its files change."""
        files = sorted(file for file in Path(self.name).iterdir() if file.is_file()) if self.local else []
        state = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
        return self.folder / f"{weights}-{_digest(repr((CONVERTER_VERSION, state)))}{suffix}"

    def converted_sizes(self) -> dict[str, int]:
        files = {file.name: file for file in self.folder.glob("*.gguf")}
        files |= {file.parent.name: file for file in self.folder.glob("*.ct2/model.bin")}
        return {name.partition("-")[0]: files[name].stat().st_size for name in sorted(files)}

    def downloads(self) -> list[Path]:
        source = None if self.local else self.source
        if source is None:
            return []
        if source.is_dir():  # a GGUF file beside the safetensors was fetched under another name
            return [file for file in source.iterdir() if file.is_file() and file.suffix != ".gguf"]
        return [file for file in source.parent.iterdir() if same_gguf(file.name, source.name)]

    def own_downloads(self) -> list[Path]:
        """Those that no other fetched model needs: `owner/repo` and `owner/repo:Q4_0` can be one file."""
        shared = {file for other in cached_models(self.cache) if other != self for file in other.downloads()}
        return [file for file in self.downloads() if file not in shared]

    def download_size(self) -> int:
        return sum(file.stat().st_size for file in self.downloads())

    @contextmanager
    def locked(self, report: Reporter = unreported) -> Iterator[None]:
        """Keep other processes off this model, and clear what one that was killed left behind."""
        from filelock import FileLock, Timeout

        self.folder.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.folder.with_name(self.folder.name + ".lock"))
        while not lock.is_locked:
            try:
                lock.acquire(LOCK_POLL_S)
            except Timeout:
                report(Progress("Waiting for another Grice to fetch it"))
        try:
            self.folder.mkdir(exist_ok=True)
            for scratch in self.folder.glob("*" + SCRATCH_SUFFIX):
                shutil.rmtree(scratch) if scratch.is_dir() else scratch.unlink()
            yield
        finally:
            lock.release()

    def remove(self, *, keep_download: bool = False) -> int:
        """Delete what was converted and downloaded, never a user's own folder. Returns the bytes freed."""
        with self.locked():
            freed = sum(self.converted_sizes().values())
            if not keep_download and (downloads := self.own_downloads()):
                from chatbot.models.hub import delete_downloads

                freed += delete_downloads(downloads)
            shutil.rmtree(self.folder)
        return freed


def cached_models(cache: Path) -> list[CachedModel]:
    names = (_record(folder).get("name") for folder in cache.glob("models/*/"))
    return [CachedModel(cache, name) for name in sorted(filter(None, names))]


def find_cached(cache: Path, name: str) -> CachedModel:
    """By its full name, its path, or the last part of either."""
    models = cached_models(cache)
    exact = [model for model in models if model.name in (name, str(Path(name).resolve()))]
    found = exact or [
        model for model in models if name.casefold() in (model.name.casefold(), Path(model.name).name.casefold())
    ]
    if len(found) > 1:
        raise GriceError(f"Several models are called {name}. Give the full name, as in: grice models list")
    if found:
        return found[0]
    raise GriceError(f"{name} has not been fetched. See what has with: grice models list")


def same_gguf(one: str, other: str) -> bool:
    """Whether two file names are the same GGUF file, or parts of one that was split."""
    return len({re.sub(r"-\d{5}-of-\d{5}(?=\.gguf$)", "", name) for name in (one, other)}) == 1


def _record(folder: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((folder / "model.json").read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return {}


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]
