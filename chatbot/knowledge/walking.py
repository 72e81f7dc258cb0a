"""Find the files of a folder that are fit to index. Secrets never are."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path

from chatbot.files import recordings
from chatbot.files.documents import DOCUMENT_LIMIT

ARCHIVE = ".zim"
VIDEOS = (".mp4", ".m4v", ".3gp", ".ogv")  # whose sound could be read, but was hardly meant to be
GENERATED = ("node_modules", "__pycache__", "site-packages", "bower_components")
SECRET_NAME = re.compile(
    r"(?i)\.(?:env|pem|key|p12|pfx|jks|keystore|kdbx|ppk|gpg|ovpn|tfstate|tfvars)$|^\.(?:env|netrc|npmrc|pgpass)"
    r"|^id_(?:rsa|dsa|ecdsa|ed25519)|^(?:secrets?|tokens?)(?:\.\w+)?$|credentials|passwords|^passw(?:or)?d\b"
)
SECRET_TEXT = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY|\bAKIA[0-9A-Z]{16}\b|\b(?:gh[pousr]_|github_pat_|hf_|xox[abp]-|sk[-_]|AIza)"
    r"(?=[\w-]{0,60}\d)(?=[\w-]{0,60}[A-Z])[\w-]{30}"
)


class Skipped(StrEnum):
    HIDDEN = "hidden or generated"
    SECRET = "secret"
    LINK = "link"
    LARGE = "too large"
    UNREADABLE = "unreadable"
    UNHEARD = "a recording, which needs faster-whisper and its model"
    WAITING = "a new recording, which needs grice knowledge add"


def files_under(root: Path, own: Path, skipped: Counter[str]) -> Iterator[tuple[str, str]]:
    """Each path, with a stamp that changes when its content may have. A folder that is skipped counts once.

    No link is followed: what one leads to is either in the folder anyway, or outside it. `own` is Grice's folder.
    """
    waiting = [str(root)] if root.exists() else []
    while waiting:
        path = waiting.pop()
        try:
            if reason := _unfit(path, is_root=path == str(root)) or (path == str(own) and Skipped.HIDDEN):
                skipped[reason] += 1
            elif os.path.isdir(path):
                waiting += sorted((os.path.join(path, name) for name in os.listdir(path)), reverse=True)
            else:
                found = os.stat(path)
                # A chmod or a backup moves ctime too, which is no reason to listen to a recording again.
                touched = 0 if path.lower().endswith(recordings.SUFFIXES) else found.st_ctime_ns
                yield path, f"{found.st_mtime_ns} {touched} {found.st_size}"
        except (OSError, UnicodeError):
            skipped[Skipped.UNREADABLE] += 1


def _unfit(path: str, is_root: bool) -> Skipped | None:
    name = os.path.basename(path)
    path.encode()  # a name that is not UTF-8 cannot be stored
    if os.path.islink(path):
        return Skipped.LINK
    if os.path.isdir(path):
        is_generated = name in GENERATED or os.path.exists(os.path.join(path, "pyvenv.cfg"))
        is_secret = name in (".ssh", ".gnupg", ".aws") or name.lower() == "secrets"
        return Skipped.SECRET if is_secret else Skipped.HIDDEN if (is_generated or name[:1] == ".") > is_root else None
    if SECRET_NAME.search(name):
        return Skipped.SECRET
    if name.startswith((".", "~$")) and not is_root:
        return Skipped.HIDDEN
    if not os.path.isfile(path):
        return Skipped.UNREADABLE
    is_sound = name.lower().endswith(recordings.SUFFIXES)
    if os.path.getsize(path) > (recordings.RECORDING_LIMIT if is_sound else DOCUMENT_LIMIT) and not is_archive(path):
        return Skipped.LARGE
    if is_sound and not recordings.can_listen():
        return Skipped.UNHEARD
    return Skipped.UNREADABLE if name.lower().endswith(VIDEOS) and not is_root else None


def is_archive(path: str) -> bool:
    return path.lower().endswith(ARCHIVE)
