"""Download models from the Hugging Face Hub into its usual cache."""

import re
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import httpx2
import huggingface_hub
from huggingface_hub import errors
from tqdm import tqdm

from chatbot.errors import GriceError
from chatbot.models.cache import same_gguf
from chatbot.models.names import HUB_NAME
from chatbot.progress import Progress, Reporter

LISTING_TIMEOUT_S = 15
ABANDONED_AFTER_S = 600
MODEL_FILE = re.compile(r"[^/]+\.(json|jinja|model|spm|txt)|model(-\d+-of-\d+)?\.safetensors")
PREFERRED_GGUF = ("q4_k_m", "q8_0", "q4_0")


def download(name: str, report: Reporter) -> Path:
    """The folder of a model, or the (first) file of a GGUF one."""
    parts = HUB_NAME.fullmatch(name)
    assert parts is not None
    repository, wanted = parts["repository"], parts["file"]
    huggingface_hub.logging.set_verbosity_error()
    report(Progress("Looking for it on the Hub"))
    try:
        listed, revision = _listing(repository, None), None
        if "source.spm" in listed and "model.safetensors" not in listed and (revision := _converted(repository)):
            listed = _listing(repository, revision)
        files = choose_files(name, listed, wanted)
        _clear_abandoned(repository)
        paths = [
            Path(huggingface_hub.hf_hub_download(repository, file, revision=revision, tqdm_class=_bar(file, report)))
            for file in files
        ]
    except errors.GatedRepoError as error:
        raise GriceError(f"{repository} is gated. Accept its terms on the Hub, then set HF_TOKEN.") from error
    except (errors.HFValidationError, errors.HfHubHTTPError) as error:
        if isinstance(error, errors.HfHubHTTPError) and error.response.status_code not in (401, 403, 404):
            return _already_here(name, repository, wanted)
        raise GriceError(
            f"Unknown model {name}: it is no file, folder or endpoint, and the Hub does not offer it. "
            "Check the spelling (or HF_TOKEN, if it is private), or see: grice models list"
        ) from error
    except (httpx2.TransportError, errors.OfflineModeIsEnabled, errors.LocalEntryNotFoundError):
        return _already_here(name, repository, wanted)
    return paths[0] if paths[0].suffix == ".gguf" else paths[0].parent


def _listing(repository: str, revision: str | None) -> list[str]:
    listing = huggingface_hub.model_info(repository, revision=revision, timeout=LISTING_TIMEOUT_S)
    return [file.rfilename for file in listing.siblings or []]


def _converted(repository: str) -> str | None:
    """Many Opus-MT models were published only as pickles. The Hub's own bot offers safetensors in a pull request."""
    offers = huggingface_hub.get_repo_discussions(
        repository, author="SFconvertbot", discussion_type="pull_request", discussion_status="open"
    )
    return next((offer.git_reference for offer in offers), None)


def _already_here(name: str, repository: str, wanted: str | None) -> Path:
    """With no network, a download by another program will do."""
    try:
        folder = Path(huggingface_hub.snapshot_download(repository, local_files_only=True, allow_patterns=[]))
        first = choose_files(name, [file.relative_to(folder).as_posix() for file in folder.rglob("*")], wanted)[0]
    except (errors.LocalEntryNotFoundError, GriceError) as error:
        raise GriceError(
            f"Cannot reach the Hugging Face Hub to download {name}. "
            "Connect to the network for this first use, or give a local model with --model."
        ) from error
    return folder / first if first.endswith(".gguf") else folder


def choose_files(name: str, files: Sequence[str], wanted: str | None) -> list[str]:
    """The files to download, weights last: a folder that has its weights is then whole."""
    weights = sorted(file for file in files if file.endswith(".safetensors") and MODEL_FILE.fullmatch(file))
    if weights and not wanted:
        return [*sorted(file for file in files if MODEL_FILE.fullmatch(file) and file not in weights), *weights]
    choices = sorted(file for file in files if file.endswith(".gguf") and "mmproj" not in file)
    if not choices:
        raise GriceError(f"{name} has no safetensors or GGUF weights, and Grice loads no others. Choose another model.")
    for tag in [wanted] if wanted else [*PREFERRED_GGUF, choices[0]]:
        for choice in choices:
            if re.search(rf"(^|[/._-]){re.escape(tag)}($|[.-])", choice, re.IGNORECASE):
                return [file for file in choices if same_gguf(file, choice)]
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
    """The Hub's library never resumes or deletes the part-file of a process that was killed."""
    folder = Path(huggingface_hub.constants.HF_HUB_CACHE, "--".join(["models", *repository.split("/")]))
    for part in folder.glob("blobs/*.incomplete"):
        if time.time() - part.stat().st_mtime > ABANDONED_AFTER_S:
            part.unlink(missing_ok=True)


def delete_downloads(files: Sequence[Path]) -> int:
    """Delete files from the Hub's cache, where other models may share their data. Returns the bytes freed."""
    cache = huggingface_hub.scan_cache_dir(
        next(folder for folder in files[0].parents if folder.name == "snapshots").parents[1]
    )
    wanted = {file.parent.resolve() / file.name for file in files}
    revisions = (revision for repository in cache.repos for revision in repository.revisions)
    deletion = cache.delete_files(
        *(file for revision in revisions for file in revision.files if file.file_path in wanted)
    )
    deletion.execute()
    return deletion.expected_freed_size
