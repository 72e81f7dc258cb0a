"""Chat on 8-bit weights, which take seconds to make, while the 4-bit ones take minutes in the background."""

import os
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from chatbot.models.cache import WAITING, CachedModel
from chatbot.models.fetching import fetch_gguf, fetch_source
from chatbot.progress import Progress, Reporter

INTERIM = "interim"
SLOW_TO_MAKE = ("balanced", "fast")  # with an importance matrix


def fetch_soonest(model: CachedModel, weights: str, report: Reporter) -> Path:
    """The model as a GGUF file: with these weights if they are there or quick to make, or else with interim ones."""
    if model.local or weights not in SLOW_TO_MAKE:
        return fetch_gguf(model, weights, report)
    if model.holds(model.converted(weights)):
        with suppress(OSError):  # on Windows, another Grice may still have it open
            model.converted(INTERIM).unlink(missing_ok=True)
        return fetch_gguf(model, weights, report)
    from chatbot.conversion.importance import importance_file

    fetch_source(model, report)
    # The two files together are smaller than the download.
    if not importance_file(model.name) or shutil.disk_usage(model.folder).free < model.download_size():
        return fetch_gguf(model, weights, report)
    interim, silent = fetch_gguf(model, INTERIM, report), subprocess.DEVNULL
    command = [sys.executable, "-P", "-m", __name__, str(model.cache), model.name, weights]
    subprocess.Popen(command, stdin=silent, stdout=silent, stderr=silent, process_group=0)
    return interim


def _unless_begun(progress: Progress) -> None:
    if progress == WAITING:
        sys.exit()


if __name__ == "__main__":
    import psutil

    psutil.Process().nice(psutil.IDLE_PRIORITY_CLASS if os.name == "nt" else 19)
    fetch_gguf(CachedModel(Path(sys.argv[1]), sys.argv[2]), sys.argv[3], _unless_begun)
