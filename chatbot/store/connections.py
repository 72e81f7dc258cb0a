"""Connect to a database file, which may be one that cannot be written, or to memory."""

import os
import sqlite3
from contextlib import suppress
from pathlib import Path

BUSY_TIMEOUT_S = 30
PRAGMAS = ("foreign_keys = ON", "secure_delete = ON", "temp_store = MEMORY")


def is_read_only(path: Path) -> bool:
    """A writer needs the folder too, for the write-ahead log and its index."""
    path = path.resolve()
    needed = filter(Path.exists, [path, path.parent, *_log_files(path)])
    effective = os.access in os.supports_effective_ids
    return path.exists() and not all(os.access(one, os.W_OK, effective_ids=effective) for one in needed)


def connect(path: Path | None) -> sqlite3.Connection:
    if path is None:
        return _connect(":memory:")
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # SQLite gives its -wal and -shm files the permissions of this one.
    with suppress(FileExistsError):
        path.touch(mode=0o600, exist_ok=False)
    return _connect(path.resolve().as_uri())


def connect_read_only(path: Path) -> sqlite3.Connection:
    """Make no file, and miss nothing that was committed to a write-ahead log. See sqlite.org/wal.html."""
    path = path.resolve()
    log, log_index = _log_files(path)
    if not log.exists():
        return _connect(f"{path.as_uri()}?mode=ro&immutable=1")
    if log_index.exists():
        return _connect(f"{path.as_uri()}?mode=ro")
    # Exclusive mode indexes the log in memory. Its lock cannot be taken on a read-only file, so locks are left out.
    connection = _connect(f"{path.as_uri()}?mode=ro&vfs={'win32' if os.name == 'nt' else 'unix'}-none")
    connection.execute("PRAGMA locking_mode = EXCLUSIVE")
    return connection


def _log_files(path: Path) -> tuple[Path, Path]:
    return Path(f"{path}-wal"), Path(f"{path}-shm")


def _connect(uri: str) -> sqlite3.Connection:
    connection = sqlite3.connect(uri, BUSY_TIMEOUT_S, isolation_level=None, check_same_thread=False, uri=True)
    connection.row_factory = sqlite3.Row
    connection.text_factory = _text_or_bytes
    for pragma in PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")
    return connection


def _text_or_bytes(data: bytes) -> str | bytes:
    """Or one damaged byte would fail the whole query."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data
