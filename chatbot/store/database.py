"""Open, upgrade and guard the SQLite connection that threads share."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from chatbot.errors import GriceError
from chatbot.store.schema import APPLICATION_ID, MIGRATIONS

BUSY_TIMEOUT_S = 30


class StoreError(GriceError):
    """Chats could not be read or saved."""


class Database:
    """A file in WAL mode or, with no path, memory alone."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self._lock = threading.RLock()
        if path is not None:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            # SQLite gives its -wal and -shm files the permissions of this one.
            with suppress(FileExistsError):
                path.touch(mode=0o600, exist_ok=False)
        with self._explained():
            self._connection = sqlite3.connect(
                path or ":memory:", BUSY_TIMEOUT_S, isolation_level=None, check_same_thread=False
            )
        try:
            self._prepare()
        except BaseException:
            self.close()
            raise

    def _prepare(self) -> None:
        with self.reading() as connection:
            connection.row_factory = sqlite3.Row
            for pragma in ("foreign_keys = ON", "secure_delete = ON", "temp_store = MEMORY", "synchronous = NORMAL"):
                connection.execute(f"PRAGMA {pragma}")
            if self._version() == len(MIGRATIONS):
                return
            if self.path is not None:
                from filelock import FileLock

                # SQLite does not wait its turn for this pragma: it fails if another process is at it.
                with FileLock(self.path.with_suffix(".lock"), mode=0o600):
                    connection.execute("PRAGMA journal_mode = WAL")
        with self.writing() as connection:
            for step in MIGRATIONS[self._version() :]:
                for statement in step:
                    connection.execute(statement)
            connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")

    def _version(self) -> int:
        version, owner, tables = self._connection.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version, pragma_application_id"
        ).fetchone()
        if tables and owner != APPLICATION_ID:
            raise StoreError(
                f"{self.path} is another program's database. Move it away, or set GRICE_HOME to another folder."
            )
        if version > len(MIGRATIONS):
            raise StoreError(f"{self.path} was written by a newer Grice. Upgrade Grice to open it.")
        return int(version)

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._explained():
            yield self._connection

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """A transaction, or part of the one that this thread already has open."""
        with self.reading() as connection:
            if connection.in_transaction:
                yield connection
                return
            connection.execute("BEGIN IMMEDIATE")
            with connection:
                yield connection

    def scrub(self) -> None:
        """Rewrite the files, so that no deleted text lingers in the index, a free page or the log."""
        with self.reading() as connection:
            connection.execute("INSERT INTO search (search) VALUES ('optimize')")
            connection.execute("VACUUM")
            busy = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
        if busy:
            raise StoreError(
                f"Deleted, but another program is reading {self.path}. Close it, and the last copy goes too."
            )

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            raise StoreError(self._explain(error)) from error

    def _explain(self, error: sqlite3.DatabaseError) -> str:
        match getattr(error, "sqlite_errorcode", 0) & 0xFF:
            case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
                return f"Cannot write to {self.path}: the disk is full or failing. Free some space and try again."
            case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
                return (
                    f"{self.path} is damaged, and was left as it is. "
                    "Restore it from a backup, rescue it with sqlite3's .recover, or move it away to start afresh."
                )
            case sqlite3.SQLITE_BUSY:
                return f"Another program keeps {self.path} locked. Close it and try again."
            case sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_READONLY:
                return f"Cannot write to {self.path}. Check its permissions, or set GRICE_HOME to another folder."
            case sqlite3.SQLITE_CONSTRAINT:
                return "This chat was deleted by another Grice. Start a new chat."
        return f"Cannot use {self.path}: {error}. Restore it from a backup, or move it away to start afresh."
