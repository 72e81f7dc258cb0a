"""Save unsent drafts at every key. SQLite rewrites a row whole, so their text is kept apart from their files."""

from chatbot.messages import Draft, new_id
from chatbot.store.database import Database, StoreError
from chatbot.store.rows import RowReader, to_column

NEW_CHAT = ""


class Drafts:
    def __init__(self, database: Database) -> None:
        self._database = database
        # Of the attachments last read or written: their hash, which Python keeps with each string, and the stamp
        # that the draft then had on disk. Another stamp there means that another process has saved its own.
        self._known = (0, "")

    def save(self, chat_id: str, draft: Draft) -> None:
        run, key = self._database.run, (chat_id, draft.edit_of or "")
        known_hash, stamp = self._known
        if draft == Draft(edit_of=draft.edit_of):
            run("DELETE FROM drafts WHERE chat_id = ? AND edit_of = ?", *key)
        elif hash(draft.attachments) != known_hash or not run(
            "UPDATE draft_texts SET text = ? WHERE chat_id = ? AND edit_of = ? AND stamp = ? RETURNING 1",
            *(draft.text, *key, stamp),
        ):
            self._save_whole(chat_id, draft)

    def _save_whole(self, chat_id: str, draft: Draft) -> None:
        run, key, stamp = self._database.run, (chat_id, draft.edit_of or ""), new_id()
        with self._database.writing():
            if chat_id == NEW_CHAT or run("SELECT 1 FROM chats WHERE id = ?", chat_id):
                run("REPLACE INTO drafts VALUES (?, ?, ?)", *key, to_column(draft.attachments))
                run("REPLACE INTO draft_texts VALUES (?, ?, ?, ?)", *key, stamp, draft.text)
        self._known = (hash(draft.attachments), stamp)

    def load(self, chat_id: str) -> Draft:
        """An edit under way if there is one, and otherwise the next message."""
        for row in self._database.run(
            "SELECT * FROM drafts NATURAL LEFT JOIN draft_texts WHERE chat_id = ? ORDER BY edit_of DESC LIMIT 1",
            chat_id,
        ):
            reader = RowReader()
            draft = Draft(reader.text(row["text"]), reader.attachments(row["attachments"]), row["edit_of"] or None)
            if reader.damaged:
                raise StoreError(
                    f"The unsent draft is damaged in {self._database.path}. "
                    "Restore that file from a backup, or type a new draft."
                )
            self._known = (hash(draft.attachments), row["stamp"])
            return draft
        return Draft()
