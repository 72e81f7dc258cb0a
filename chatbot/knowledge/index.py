"""The index of the added files, in knowledge.db. It follows what is on disk, and keeps no text that has left it."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from itertools import islice
from pathlib import Path
from sqlite3 import Row
from typing import Self

from chatbot.errors import GriceError
from chatbot.files.documents import Listener, RecordingError, deaf, read_attachment, readable
from chatbot.knowledge.archives import open_archive
from chatbot.knowledge.walking import SECRET_TEXT, Skipped, files_under, is_archive
from chatbot.messages import Attachment
from chatbot.progress import Progress, Reporter, unreported
from chatbot.retrieval.passages import Passage, passages_of
from chatbot.speech.listening import NoWhisperError
from chatbot.store.database import DamagedFileError, Database
from chatbot.store.schema import APPLICATION_ID
from chatbot.store.search import fold
from chatbot.translation.languages import ENGLISH, likeliest_languages
from pragmatics.text.dates import MONTH, WRITTEN, without_weekday
from pragmatics.text.language import english_share
from pragmatics.text.memo import some_memo
from pragmatics.text.vocabulary import content_words, stem

BATCH = 50  # files in a transaction, which is the most that a kill can cost
SAMPLE, HEAD = 600, 200  # characters in which a file's language, and its date, are looked for
DATE = [re.compile(pattern, re.IGNORECASE) for pattern in (*WRITTEN, rf"\b{MONTH} \d{{4}}\b", r"\b20\d\d-[01]\d\b")]
PASSAGES = "SELECT passages.*, path, dated, is_foreign FROM passages JOIN files ON files.number = file"


class IndexFile(Database):
    migrations = {
        1: (
            f"PRAGMA application_id = {APPLICATION_ID}",
            "CREATE TABLE roots (path TEXT PRIMARY KEY)",
            """CREATE TABLE files (
                number INTEGER PRIMARY KEY,
                path TEXT NOT NULL UNIQUE,
                stamp TEXT NOT NULL,
                skipped TEXT NOT NULL,
                dated TEXT NOT NULL,
                is_foreign INTEGER NOT NULL
            )""",
            """CREATE TABLE passages (
                number INTEGER PRIMARY KEY AUTOINCREMENT,
                file INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
                start INTEGER NOT NULL,
                line INTEGER NOT NULL,
                place TEXT NOT NULL,
                text TEXT NOT NULL
            )""",
            "CREATE INDEX passages_by_file ON passages (file)",
            "CREATE TABLE vectors (passage INTEGER PRIMARY KEY REFERENCES passages ON DELETE CASCADE, vector BLOB)",
            # A row's rowid is its passage's number.
            "CREATE VIRTUAL TABLE search USING fts5 (terms, tokenize = \"ascii tokenchars '.,-'''\")",
            """CREATE TRIGGER unindex AFTER DELETE ON passages BEGIN
                DELETE FROM search WHERE rowid = old.number;
                INSERT OR IGNORE INTO unscrubbed VALUES (1);
            END""",
            "CREATE TABLE unscrubbed (flag INTEGER PRIMARY KEY)",  # has a row while deleted text may linger
        )
    }

    def _damaged(self) -> DamagedFileError:
        return DamagedFileError(f"{self.path} is damaged. Delete it, and add your sources again: grice knowledge add")


@dataclass(frozen=True)
class Root:
    """Something that was added. `skipped` counts what it holds that is not indexed, by the reason."""

    path: str
    files: int
    skipped: dict[str, int]


class Index:
    def __init__(self, path: Path) -> None:
        self._database, self._home = IndexFile(path), path.resolve().parent
        self._run = self._database.run

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._database.close()

    @property
    def roots(self) -> list[str]:
        return [path for (path,) in self._run("SELECT path FROM roots ORDER BY path")]

    def add(self, *paths: str) -> list[str]:
        """Returns their full paths. They are read at the next `refresh`."""
        roots = [os.path.realpath(os.path.expanduser(path)) for path in paths]
        for path, root in zip(paths, roots, strict=True):
            if not path.strip() or not os.path.exists(root):
                raise GriceError(f"There is nothing at {path}. Give a file, a folder or a Kiwix archive.")
            if os.path.isfile(root):
                _check(path, root)
        self._run("DELETE FROM files WHERE skipped NOT IN ('', ?)", Skipped.SECRET)  # to be tried again
        for root in roots:
            self._run("INSERT OR IGNORE INTO roots VALUES (?)", root)
        return roots

    def remove(self, path: str) -> str:
        root = os.path.realpath(os.path.expanduser(path))
        if not self._run("DELETE FROM roots WHERE path = ? RETURNING 1", root):
            above = next((one for one in self.roots if is_under(root, one)), None)
            remedy = f"It is part of {above}: remove that, or move it out." if above else "See: grice knowledge list"
            raise GriceError(f"{path} was not added. {remedy}")
        return root

    def refresh(self, report: Reporter = unreported, listen: Listener = deaf) -> list[Root]:
        """Read what is new or changed, and drop what has gone. A recording takes long, so it waits for `listen`."""
        skipped = {root: Counter[str]() for root in self.roots}
        under = {root: dict(files_under(Path(root), self._home, counts)) for root, counts in skipped.items()}
        present = {path: stamp for files in under.values() for path, stamp in files.items()}
        known = {row["path"]: row["stamp"] for row in self._run("SELECT path, stamp FROM files")}
        if outdated := [(path, stamp) for path, stamp in known.items() if present.get(path) != stamp]:
            with self._database.writing() as connection:
                connection.executemany("DELETE FROM files WHERE path = ? AND stamp = ?", outdated)
        self._scrub()
        new = [path for path in present if known.get(path) != present[path]]
        with some_memo():
            for start in range(0, len(new), BATCH):
                stamps = {path: present[path] for path in new[start : start + BATCH]}
                self._index(stamps, start, len(new), report, listen)
        unread = {
            row["path"]: row["skipped"] for row in self._run("SELECT path, skipped FROM files WHERE skipped > ''")
        }
        for root, files in under.items():
            skipped[root].update(unread[path] for path in files.keys() & unread)
        return [Root(root, len(under[root].keys() - unread), dict(skipped[root])) for root in under]

    def _scrub(self) -> None:
        if self._run("SELECT 1 FROM unscrubbed"):
            self._database.scrub()
            self._run("DELETE FROM unscrubbed")

    def _index(self, stamps: dict[str, str], done: int, total: int, report: Reporter, listen: Listener) -> None:
        """Files are read outside the transaction, so that another Grice need not wait for a slow one."""
        waiting = iter(enumerate(stamps, done))
        while batch := _read_some(waiting, total, report, listen):
            with self._database.writing():
                for path, file, reason in batch:
                    self._run("DELETE FROM files WHERE path = ? AND (stamp != ? OR skipped > '')", path, stamps[path])
                    for (number,) in self._run(
                        "INSERT OR IGNORE INTO files VALUES (NULL, ?, ?, ?, ?, ?) RETURNING number",
                        *(path, stamps[path], reason, _dated(file, stamps[path]), is_foreign(file.text)),
                    ):
                        self._add_passages(number, file)

    def _add_passages(self, number: int, file: Attachment) -> None:
        for passage in passages_of(file):
            ((rowid,),) = self._run(
                "INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?) RETURNING number",
                *(number, passage.start, passage.line, passage.place, passage.text),
            )
            terms = " ".join(terms_in(passage.titled))
            self._run("INSERT INTO search (rowid, terms) VALUES (?, ?)", rowid, terms)

    @property
    def archives(self) -> list[str]:
        return [path for (path,) in self._run("SELECT path FROM files WHERE path LIKE '%.zim' AND skipped = ''")]

    def holds(self, path: str) -> bool:
        return bool(self._run("SELECT 1 FROM files WHERE path = ?", path))

    def text_of(self, path: str) -> str:
        """Its passages, a paragraph each."""
        return "\n\n".join(row["text"] for row in self._run(f"{PASSAGES} WHERE path = ? ORDER BY start", path))

    def matching(self, terms: Iterable[str], most: int) -> list[Passage]:
        """By BM25, which each has as its `score`, as a share of the best."""
        query = " OR ".join(f'"{term}"' for term in sorted(terms)) or '""'
        found = self._run("SELECT rowid, rank FROM search WHERE search MATCH ? ORDER BY rank LIMIT ?", query, most)
        return [one for number, rank in found for one in self.passages([number], rank / found[0][1])]

    def passages(self, numbers: Sequence[int], score: float = 0) -> list[Passage]:
        rows = (row for number in numbers for row in self._run(f"{PASSAGES} WHERE passages.number = ?", number))
        return [_passage(row, score) for row in rows]

    def unembedded(self, only_foreign: bool) -> list[int]:
        query = f"SELECT number FROM ({PASSAGES}) WHERE is_foreign >= ? EXCEPT SELECT passage FROM vectors"
        return [number for (number,) in self._run(query, only_foreign)]

    def embed(self, number: int, vector: bytes) -> None:
        self._run("INSERT OR IGNORE INTO vectors SELECT number, ? FROM passages WHERE number = ?", vector, number)

    def vectors(self, only_foreign: bool) -> Iterable[tuple[int, bytes]]:
        query = f"SELECT passage, vector FROM vectors JOIN ({PASSAGES}) ON number = passage WHERE is_foreign >= ?"
        with self._database.reading() as connection:
            yield from connection.execute(query, [only_foreign])

    @property
    def has_foreign(self) -> bool:
        return bool(self._run("SELECT 1 FROM files WHERE is_foreign LIMIT 1"))


def terms_in(text: str) -> list[str]:
    """Without accents, which are typed in several ways or not at all."""
    return [stem(word) for word in content_words(text if text.isascii() else fold(text))]


def is_foreign(text: str) -> bool:
    """Whether it is prose in another language than English. Formulas and lists of names are in none."""
    sample = text[:SAMPLE]
    is_prose = sum(unicodedata.category(one) in ("Ll", "Lo", "Mn", "Mc") for one in sample) > 0.55 * len(sample)
    return is_prose and (english_share(sample) or 0) < 0.5 and likeliest_languages(sample)[0] != ENGLISH


def is_under(path: str, root: str) -> bool:
    return Path(path).is_relative_to(root)


def read_file(path: str, listen: Listener = deaf) -> Attachment:
    return readable(read_attachment(Path(path), listen))


def _check(typed: str, path: str) -> None:
    """A file that is named by itself is refused with the cause, where one in a folder is only counted."""
    skipped = Counter[str]()
    if not list(files_under(Path(path), Path(), skipped)):
        raise GriceError(f"{typed} was not added: it is {min(skipped)}.")
    with suppress(RecordingError):
        if is_archive(path):
            open_archive(path)
        elif SECRET_TEXT.search(read_file(path).text):
            raise GriceError(f"{typed} was not added: it holds a private key or an access token.")


def _read_some(
    waiting: Iterable[tuple[int, str]], total: int, report: Reporter, listen: Listener
) -> list[tuple[str, Attachment, str]]:
    """Up to about a megabyte of text, each file with the reason why it has none."""
    batch, size = [], 0
    for done, path in islice(waiting, BATCH):
        report(Progress("Indexing", done, total, f"{done:,} of {total:,} files"))
        file, reason = Attachment(os.path.basename(path), ""), ""
        try:
            if is_archive(path):
                open_archive(path)
            elif SECRET_TEXT.search((read := read_file(path, listen)).text):
                reason = Skipped.SECRET
            else:
                file = read
        except (NoWhisperError, RecordingError):
            reason = Skipped.WAITING if listen is deaf else Skipped.UNHEARD
            report(Progress("Indexing", warning=f"{file.name} is not searched: it is {reason}."))
        except (GriceError, OSError):
            reason = Skipped.UNREADABLE
        batch.append((path, file, reason))
        if (size := size + len(file.text)) > 2**20 or file.times:  # a transcript is too dear to lose to a kill
            break
    return batch


def _dated(file: Attachment, stamp: str) -> str:
    """The date in its name or at its top, as it is written there, or else when it was last changed."""
    found = (pattern.search(text) for text in (file.name, file.text[:HEAD]) for pattern in DATE)
    changed = date.fromtimestamp(max(0, int(stamp.split()[0])) / 1e9)
    return next((one[0].rstrip(".") for one in found if one), f"last changed {without_weekday(changed)}")


def _passage(row: Row, score: float) -> Passage:
    passage = Passage(row["number"], row["start"], row["text"], score=score, line=row["line"], place=row["place"])
    path, foreign = row["path"], bool(row["is_foreign"])
    return replace(passage, name=os.path.basename(path), origin=path, dated=row["dated"], is_foreign=foreign)
