"""Open, upgrade and guard the SQLite connection that threads share."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from chatbot.errors import GriceError
from chatbot.store.connections import connect, connect_read_only, is_read_only
from chatbot.store.rescue import copy_surviving
from chatbot.store.schema import APPLICATION_ID, CHAT_TABLES, MIGRATIONS
from pragmatics.dialogue import encodable

ELSEWHERE = "Check its permissions, or set GRICE_HOME to another folder."


class StoreError(GriceError):
    """Chats could not be read or saved."""


class DamagedFileError(StoreError):
    """Some of the file cannot be read."""


class Database:
    """A file in WAL mode or, with no path, memory alone. With `rescue`, a copy of what is left in the file."""

    migrations = MIGRATIONS

    def __init__(self, path: Path | None, rescue: bool = False) -> None:
        self.path = path
        self.read_only = path is not None and (rescue or is_read_only(path))
        self._lock = threading.RLock()
        self._connection = connect(None)
        try:
            with self._explained():
                self._open(rescue)
        except BaseException:
            self.close()
            raise

    def _open(self, rescue: bool) -> None:
        if self.path is None:
            self._migrate()
        elif rescue:
            self._migrate()
            copy_surviving(self.path, self._connection)
        elif self.read_only:
            self._open_read_only(self.path)
        else:
            self._open_writable(self.path)
        self._connection.execute(f"PRAGMA query_only = {self.read_only}")

    def _open_writable(self, path: Path) -> None:
        self._use(connect(path))
        self._connection.execute("PRAGMA synchronous = NORMAL")
        if self._version() < max(self.migrations):
            from filelock import FileLock

            # SQLite does not wait its turn for this pragma: it fails if another process is at it.
            with FileLock(path.with_suffix(".lock"), mode=0o600):
                self._connection.execute("PRAGMA journal_mode = WAL")
            self._migrate()

    def _open_read_only(self, path: Path) -> None:
        """An older version is migrated in memory, which leaves no copy of the chats on any disk."""
        self._use(connect_read_only(path))
        if self._version() < max(self.migrations):
            self._connection.backup(copy := connect(None))
            self._use(copy)
            self._migrate()

    def _use(self, connection: sqlite3.Connection) -> None:
        self._connection.close()
        self._connection = connection

    def _migrate(self) -> None:
        with self.writing() as connection:
            current = self._version()
            for step in (step for version, step in self.migrations.items() if version > current):
                for statement in step:
                    connection.execute(statement)
            connection.execute(f"PRAGMA user_version = {max(self.migrations)}")

    def _version(self) -> int:
        version, owner, tables = self._connection.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version, pragma_application_id"
        ).fetchone()
        if tables and owner != APPLICATION_ID:
            raise StoreError(
                f"{self.path} is another program's database. Move it away, or set GRICE_HOME to another folder."
            )
        if version > max(self.migrations):
            raise StoreError(f"{self.path} was written by a newer Grice. Upgrade Grice to open it.")
        if 0 < version < min(self.migrations):
            raise StoreError(
                f"{self.path} is from before Grice 0.1.0, and was left as it is. "
                "Open it once with 0.1.0 to upgrade it, or move it away to start afresh."
            )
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

    def run(self, sql: str, *values: object) -> list[sqlite3.Row]:
        with self.reading() as connection:
            return connection.execute(sql, [encodable(v) if isinstance(v, str) else v for v in values]).fetchall()

    def check(self) -> None:
        """Read every page that holds chats or messages. A query can miss damage, or meet it when half done."""
        for table in CHAT_TABLES:
            if self.run(f"PRAGMA integrity_check({table})")[0][0] != "ok" or self.run(
                f"PRAGMA foreign_key_check({table})"
            ):
                raise self._damaged()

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
            raise self._explain(error) from error

    def _damaged(self) -> DamagedFileError:
        return DamagedFileError(
            f"{self.path} is damaged, and was left as it is. Restore it from a backup, or save what is left "
            "with grice chats export --all or sqlite3's .recover, and move it away to start afresh."
        )

    def _explain(self, error: sqlite3.DatabaseError) -> StoreError:
        match getattr(error, "sqlite_errorcode", 0) & 0xFF:
            case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
                why = f"Cannot write to {self.path}: the disk is full or failing. Free some space and try again."
            case sqlite3.SQLITE_BUSY:
                why = f"Another program keeps {self.path} locked. Close it and try again."
            case sqlite3.SQLITE_READONLY:
                why = f"Cannot write to {self.path}: it or its folder is read-only. {ELSEWHERE}"
            case sqlite3.SQLITE_CANTOPEN:
                why = f"Cannot open {self.path}. {ELSEWHERE}"
            case sqlite3.SQLITE_CONSTRAINT:
                why = "This chat was deleted by another Grice. Start a new chat."
            case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
                return self._damaged()
            case code:
                why = f"Cannot use {self.path}: {error}. Restore it from a backup, or move it away to start afresh."
                if code == sqlite3.SQLITE_ERROR:  # as when a table or the search index is lost
                    return DamagedFileError(why)
        return StoreError(why)
