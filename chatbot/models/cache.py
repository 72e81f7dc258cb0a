"""The models that Grice has fetched: a folder each under GRICE_CACHE, and their downloads in the Hub's cache."""

import hashlib
import json
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from chatbot.errors import GriceError
from chatbot.files.atomic import SCRATCH_SUFFIX, replacing
from chatbot.progress import Progress, Reporter, unreported
from pragmatics.models.downloads import looks_whole

# Raise this when the converter's output changes, and cached files are made again.
CONVERTER_VERSION = 1
LOCK_POLL_S = 0.2
WAITING = Progress("Waiting for another Grice to fetch it")
GGUF_PART = re.compile(r"(?P<stem>.+)-\d{5}-of-(?P<count>\d{5})\.gguf")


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
        """What was converted from another revision goes."""
        if Path(_record(self.folder).get("source", source)).name != source.name:
            for converted in [*self.folder.glob("*.gguf"), *self.folder.glob("*.ct2")]:
                _delete(converted)
        self._amend(name=self.name, source=str(source), end_tokens=_end_tokens(source))

    def end_tokens(self) -> list[int]:
        """The tokens that end a reply. A GGUF file holds only one, and may outlast its download."""
        source = self.source
        return (_end_tokens(source) if source else []) or list(_record(self.folder).get("end_tokens", []))

    def expect(self, files: Sequence[Path]) -> None:
        """Note all the files of a download before it starts, for `is_whole`."""
        self._amend(expected=list(map(str, files)))

    def _expected(self, source: Path) -> list[Path]:
        files = map(Path, _record(self.folder).get("expected", []))
        return [file for file in files if file.is_relative_to(source)]

    def is_whole(self, source: Path) -> bool:
        """Whether a download has all its files. One that the Hub never listed for Grice is judged by its looks."""
        if source.suffix == ".gguf":
            return all(Path(part).exists() for part in gguf_parts(str(source)))
        expected = self._expected(source)
        return all(file.exists() for file in expected) if expected else looks_whole(source)

    def claim(self, file: Path) -> None:
        """Note that Grice itself downloaded this. Its time tells it from a later download by another program."""
        self._amend(name=self.name, claimed=self._claims() | {str(file): file.lstat().st_mtime_ns})

    def _claims(self) -> dict[str, int]:
        return dict(_record(self.folder).get("claimed", {}))

    def _claimed(self) -> set[Path]:
        times = {Path(name): time for name, time in self._claims().items()}
        return {file for file, time in times.items() if file.exists() and file.lstat().st_mtime_ns == time}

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

    def downloads(self) -> set[Path]:
        """Its files in the Hub's cache, whoever downloaded them."""
        source = None if self.local else self.source
        if source is None:
            files = []
        elif source.is_dir():  # a GGUF file beside the safetensors was fetched under another name
            files = self._expected(source) or [file for file in source.iterdir() if file.suffix != ".gguf"]
        else:
            files = list(map(Path, gguf_parts(str(source))))
        return {file for file in files if file.is_file()} | self._claimed()

    def _users(self) -> dict[Path, "CachedModel"]:
        """Other models by the files that they need: `owner/repo` and `owner/repo:Q4_0` can be one file."""
        return {file: other for other in cached_models(self.cache) if other != self for file in other.downloads()}

    def own_downloads(self) -> set[Path]:
        """Those that Grice downloaded, and no other of its models needs."""
        return self._claimed() - self._users().keys()

    def foreign_downloads(self) -> set[Path]:
        """Those that Grice has no record of downloading, and no other of its models needs."""
        return self.downloads() - self._claimed() - self._users().keys()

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
                report(WAITING)
        try:
            self.folder.mkdir(exist_ok=True)
            for scratch in self.folder.glob("*" + SCRATCH_SUFFIX):
                _delete(scratch)
            yield
        finally:
            lock.release()

    def remove(self, *, keep_download: bool = False) -> int:
        """Delete what Grice converted and downloaded, and nothing else. Returns the bytes freed."""
        with self.locked():
            freed = sum(self.converted_sizes().values())
            if not keep_download and (downloads := self.own_downloads()):
                from chatbot.models.hub import delete_downloads

                freed += delete_downloads(downloads)
            users = self._users()
            for file in self._claimed() & users.keys():
                users[file].claim(file)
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


def gguf_parts(file: str) -> list[str]:
    """All the parts of a GGUF file that was split, given any of them."""
    if not (part := GGUF_PART.fullmatch(file)):
        return [file]
    return [f"{part['stem']}-{number:05}-of-{part['count']}.gguf" for number in range(1, int(part["count"]) + 1)]


def _delete(path: Path) -> None:
    shutil.rmtree(path) if path.is_dir() else path.unlink()


def _end_tokens(source: Path) -> list[int]:
    """As transformers finds them."""
    ends = (_fields(source / "generation_config.json") or _fields(source / "config.json")).get("eos_token_id")
    return [token for token in (ends if isinstance(ends, list) else [ends]) if isinstance(token, int)]


def _record(folder: Path) -> dict[str, Any]:
    return _fields(folder / "model.json")


def _fields(file: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(file.read_bytes()))
    except (FileNotFoundError, NotADirectoryError, ValueError, TypeError):
        return {}


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]
