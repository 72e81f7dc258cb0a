"""The database's layout, as the steps that build it. A released step never changes: add another."""

APPLICATION_ID = 0x47524943  # "GRIC"
CHAT_TABLES = ("chats", "messages", "reasoning")  # all that an export holds

# By the version (SQLite's user_version) that each step makes. The first is that of release 0.1.0.
MIGRATIONS: dict[int, tuple[str, ...]] = {
    3: (
        f"PRAGMA application_id = {APPLICATION_ID}",
        """CREATE TABLE chats (
            number INTEGER PRIMARY KEY,
            id TEXT NOT NULL UNIQUE,
            title TEXT NOT NULL,
            persona TEXT NOT NULL,
            system_prompt TEXT NOT NULL,
            leaf_id TEXT,
            created REAL NOT NULL,
            updated REAL NOT NULL,
            language TEXT NOT NULL DEFAULT ''
        )""",
        "CREATE INDEX chats_by_age ON chats (updated)",
        """CREATE TABLE messages (
            number INTEGER PRIMARY KEY,
            chat_id TEXT NOT NULL REFERENCES chats (id) ON DELETE CASCADE,
            id TEXT NOT NULL,
            parent_id TEXT,
            role TEXT NOT NULL,
            created REAL NOT NULL,
            edit_of TEXT,
            model TEXT,
            finish_reason TEXT,
            error TEXT,
            stats TEXT,
            rating INTEGER NOT NULL,
            act TEXT,
            intent TEXT,
            content TEXT NOT NULL,
            attachments TEXT NOT NULL,
            notes TEXT,
            repair_of TEXT,
            pick INTEGER NOT NULL DEFAULT 0,
            translation TEXT,
            UNIQUE (chat_id, id)
        )""",
        "CREATE INDEX unfinished_replies ON messages (chat_id) WHERE role = 'assistant' AND finish_reason IS NULL",
        # The chat_id of a chat not yet begun is '', and so is the edit_of of a new message.
        """CREATE TABLE drafts (
            chat_id TEXT NOT NULL,
            edit_of TEXT NOT NULL,
            text TEXT NOT NULL,
            attachments TEXT NOT NULL,
            PRIMARY KEY (chat_id, edit_of)
        )""",
        # A row's rowid is its message's number, or for a title its chat's number, negated.
        "CREATE VIRTUAL TABLE search USING fts5 (chat_id UNINDEXED, text, tokenize = 'trigram case_sensitive 1')",
    ),
    4: (
        # SQLite rewrites a row whole, so what is long is kept out of the rows that change at each token or key.
        # A reply's reasoning has a row for each piece while it is written, and one row afterwards.
        """CREATE TABLE reasoning (
            number INTEGER PRIMARY KEY,
            message INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
            text TEXT NOT NULL
        )""",
        "CREATE INDEX reasoning_by_message ON reasoning (message)",
        # A draft's stamp changes whenever its attachments are written.
        """CREATE TABLE draft_texts (
            chat_id TEXT NOT NULL,
            edit_of TEXT NOT NULL,
            stamp TEXT NOT NULL,
            text TEXT NOT NULL,
            PRIMARY KEY (chat_id, edit_of),
            FOREIGN KEY (chat_id, edit_of) REFERENCES drafts ON DELETE CASCADE
        )""",
        "INSERT INTO draft_texts SELECT chat_id, edit_of, '', text FROM drafts",
        "ALTER TABLE drafts DROP COLUMN text",
    ),
    # An id is never used again, since replies cite it.
    5: ("CREATE TABLE memories (id INTEGER PRIMARY KEY AUTOINCREMENT, text TEXT NOT NULL UNIQUE)",),
}
