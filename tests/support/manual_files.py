"""The files that the manual's commands name."""

import json
import shutil
import zipfile
from pathlib import Path

from tests.support.documents import ARTICLE, pdf, word
from training.recipe import RECIPES

ROOT = Path(__file__).parents[2]
LINES = ARTICLE.splitlines()
ASKED = [{"role": "user", "content": "When was the bridge built?"}]
ANSWERED = [*ASKED, {"role": "assistant", "content": LINES[6]}]
WORDS = "the river bank", "a man and a woman", "the king", "a cat, a dog and a horse", "red, green and blue"


def lines_of(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def write_files(folder):
    tickets = "text,label\n" + "".join(
        f"Parcel {number} never came.,delivery\nI was charged {number} times.,billing\n" for number in range(10)
    )
    node = {"id": "a", "parent": None, "message": {"author": {"role": "user"}, "content": {"parts": ["Hello"]}}}
    files = {
        "README.md": f"# The bridge\n\n{LINES[0]}\n",
        "notes.md": f"# Notes\n\n- {LINES[3]}\n",
        "notes.txt": LINES[0],
        "notes/walks.txt": "".join(f"We saw {one} by {other}.\n" for one in WORDS for other in WORDS) * 4,
        "chat.txt": f"Ana: {LINES[0]}\nBo: {LINES[2]}\n",
        "report.pdf": pdf(LINES),
        "minutes.docx": word("Minutes", *LINES, "The budget for the ferry was agreed."),
        "monday.html": f"<p>{' '.join(LINES[:4])}</p>",
        "tuesday.html": f"<p>{' '.join(LINES[4:])}</p>",
        "terms-old.txt": " ".join(LINES[:4]),
        "terms-new.txt": ARTICLE,
        "reviews.csv": "review\nThe battery lasts for days.\nGreat battery life.\nThe strap broke in a week.\n",
        "tickets.csv": tickets,
        "more-tickets.csv": tickets,
        "logs.jsonl": lines_of([{"messages": ANSWERED}]),
        "logs.csv": f"prompt,response\nWhat will it cost?,{LINES[3]}\n",
        "questions.jsonl": lines_of([{"messages": ASKED}]),
        "ratings.jsonl": lines_of({"messages": ASKED, "response": line, "relevant": "1931" in line} for line in LINES),
        "translations.jsonl": lines_of({"en": f"A dog runs {n} m.", "de": f"Ein Hund läuft {n} m."} for n in range(20)),
        "summaries.jsonl": lines_of({"document": f"{line} {LINES[0]}", "summary": line} for line in LINES),
    }
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    for name in ("dialogues.jsonl", "pairs.jsonl"):
        shutil.copy(RECIPES / "smoke" / name, folder)
    shutil.copytree(ROOT / "examples", folder / "examples")
    with zipfile.ZipFile(folder / "chatgpt-export.zip", "w") as export:
        export.writestr(
            "conversations.json", json.dumps([{"title": "Hi", "mapping": {"a": node}, "current_node": "a"}])
        )
