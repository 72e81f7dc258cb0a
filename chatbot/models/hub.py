"""Download models from the Hugging Face Hub into its usual cache."""

import re
import time
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import httpx2
import huggingface_hub
from huggingface_hub import errors
from tqdm import tqdm

from chatbot.errors import GriceError, is_disk_full
from chatbot.models.cache import CachedModel, gguf_parts
from chatbot.models.names import split_name
from chatbot.progress import Progress, Reporter
from pragmatics.models.downloads import INDEX_FILE, PINNED, WEIGHTS_FILE, cache_folder, shards_in, snapshots

LISTING_TIMEOUT_S = 15
ABANDONED_AFTER_S = 600
SMALL_FILE = re.compile(r"[^/]+\.(json|jinja|model|spm|txt)")
TRAINING_LOG = re.compile(r"(\w+_results|trainer_state)\.json")
PREFERRED_GGUF = ("q4_k_m", "q8_0", "q4_0")


class Listing(NamedTuple):
    commit: str
    files: list[str]


def download(model: CachedModel, report: Reporter) -> Path:
    """A model's folder, or the (first) file of a GGUF one. Where the Hub fails, a whole earlier download will do."""
    repository, wanted = split_name(model.name)
    huggingface_hub.logging.set_verbosity_error()
    report(Progress("Looking for it on the Hub"))
    try:
        return _download(model, repository, wanted, report)
    except GriceError:
        for snapshot in snapshots(repository):
            if (source := _source_in(snapshot, model.name, wanted)) and model.is_whole(source):
                return source
        raise


def _download(model: CachedModel, repository: str, wanted: str | None, report: Reporter) -> Path:
    """All files come from one commit. Asking by commit also leaves `main` where other programs have it."""
    commit, listed = _look_up(model.name, repository)
    snapshot = cache_folder(repository) / "snapshots" / commit

    def fetch(file: str) -> None:
        if not (snapshot / file).exists():
            _fetch(repository, commit, file, report)
            model.claim(snapshot / file)

    files = choose_files(model.name, listed, wanted)
    _clear_abandoned(repository)
    if INDEX_FILE in files:
        fetch(INDEX_FILE)
        shards = shards_in(snapshot / INDEX_FILE)
        if not shards or not all(shard in listed and shard.endswith(".safetensors") for shard in shards):
            raise GriceError(f"{model.name} lacks weights that its {INDEX_FILE} should name. Choose another model.")
        files += shards
    model.expect([snapshot / file for file in files])
    for file in files:
        fetch(file)
    return snapshot / files[0] if files[0].endswith(".gguf") else snapshot


def _look_up(name: str, repository: str) -> Listing:
    try:
        listing = _listing(repository, PINNED.get(repository))
        only_pickled = "source.spm" in listing.files and WEIGHTS_FILE not in listing.files
        if only_pickled and (revision := _converted(repository)):
            return _listing(repository, revision)
        return listing
    except (errors.HFValidationError, httpx2.HTTPError, errors.OfflineModeIsEnabled) as error:
        refused = isinstance(error, errors.HfHubHTTPError) and error.response.status_code in (401, 403, 404)
        if refused or isinstance(error, errors.HFValidationError):
            raise GriceError(
                f"Unknown model {name}: it is no file, folder or endpoint, and the Hub does not offer it. "
                "Check the spelling (or HF_TOKEN, if it is private or gated), or see: grice models list"
            ) from error
        raise GriceError(
            f"Cannot reach the Hugging Face Hub to download {name}. "
            "Connect to the network for this first use, or give a local model with --model."
        ) from error


def _listing(repository: str, revision: str | None) -> Listing:
    info = huggingface_hub.model_info(repository, revision=revision, timeout=LISTING_TIMEOUT_S)
    return Listing(str(info.sha), [file.rfilename for file in info.siblings or []])


def _converted(repository: str) -> str | None:
    """Many Opus-MT models were published only as pickles. The Hub's own bot offers safetensors in a pull request."""
    offers = huggingface_hub.get_repo_discussions(
        repository, author="SFconvertbot", discussion_type="pull_request", discussion_status="open"
    )
    return next((offer.git_reference for offer in offers), None)


def _fetch(repository: str, commit: str, file: str, report: Reporter) -> None:
    try:
        huggingface_hub.hf_hub_download(repository, file, revision=commit, tqdm_class=_bar(file, report))
    except errors.GatedRepoError as error:
        raise GriceError(f"{repository} is gated. Accept its terms on the Hub, then set HF_TOKEN.") from error
    except (httpx2.HTTPError, OSError, RuntimeError) as error:  # the last is how an Xet transfer fails
        if is_disk_full(error) or getattr(error, "filename", None):  # the fault is on this machine
            raise
        raise GriceError(
            f"The download of {repository} from the Hugging Face Hub stopped at {file}. "
            "Check the network and try again: it will carry on from that file."
        ) from error


def fetch_files(repository: str, files: Sequence[str], report: Reporter) -> list[Path]:
    """Single files of a repository that is no one model. Once they are here, this touches no network."""
    for file in files:
        if not isinstance(huggingface_hub.try_to_load_from_cache(repository, file), str):
            _fetch(repository, "main", file, report)
    return [Path(str(huggingface_hub.try_to_load_from_cache(repository, file))) for file in files]


def _source_in(snapshot: Path, name: str, wanted: str | None) -> Path | None:
    try:
        first, *_ = choose_files(name, [file.relative_to(snapshot).as_posix() for file in snapshot.rglob("*")], wanted)
    except GriceError:
        return None
    return snapshot / first if first.endswith(".gguf") else snapshot


def choose_files(name: str, files: Sequence[str], wanted: str | None) -> list[str]:
    """The files to download, but for the shards that an index names. As in transformers, one whole file comes first."""
    weights = next((file for file in (WEIGHTS_FILE, INDEX_FILE) if file in files), None)
    if weights and not wanted:
        small = {file for file in files if SMALL_FILE.fullmatch(file) and not TRAINING_LOG.fullmatch(file)}
        return [*sorted(small - {INDEX_FILE}), weights]
    choices = sorted(file for file in files if file.endswith(".gguf") and "mmproj" not in file)
    if not choices:
        raise GriceError(f"{name} has no safetensors or GGUF weights, and Grice loads no others. Choose another model.")
    for tag in [wanted] if wanted else [*PREFERRED_GGUF, choices[0]]:
        for choice in choices:
            if re.search(rf"(^|[/._-]){re.escape(tag)}($|[.-])", choice, re.IGNORECASE):
                return gguf_parts(choice)
    raise GriceError(f"The Hub has no GGUF file that matches {name}. Choose from {', '.join(choices)}.")


def _bar(file: str, report: Reporter) -> type[Any]:
    class Bar(tqdm):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(total=options.get("total"), initial=options.get("initial", 0), disable=True)

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            report(Progress(f"Downloading {file}", int(self.n), int(self.total or 0)))

        def update_transfer(self, *arguments: Any, **options: Any) -> None:
            """Without this method, an Xet download opens a second bar for the bytes in transit."""

        set_transfer_postfix_str = update_transfer

    return Bar


def _clear_abandoned(repository: str) -> None:
    """The Hub's library never resumes or deletes ETAG.RANDOM.incomplete. Its older releases resume ETAG.incomplete."""
    for part in cache_folder(repository).glob("blobs/*.*.incomplete"):
        if time.time() - part.stat().st_mtime > ABANDONED_AFTER_S:
            part.unlink(missing_ok=True)


def delete_downloads(files: Collection[Path]) -> int:
    """Delete files from the Hub's cache, where other models may share their data. Returns the bytes freed."""
    wanted, freed = {file.parent.resolve() / file.name for file in files}, 0
    for folder in set(map(_cache_of, files)):
        cache = huggingface_hub.scan_cache_dir(folder)
        revisions = (revision for repository in cache.repos for revision in repository.revisions)
        deletion = cache.delete_files(
            *(file for revision in revisions for file in revision.files if file.file_path in wanted)
        )
        deletion.execute()
        freed += deletion.expected_freed_size
    return freed


def _cache_of(file: Path) -> Path:
    """HF_HOME may have changed since the file was downloaded."""
    return next(folder for folder in file.parents if folder.name == "snapshots").parents[1]
