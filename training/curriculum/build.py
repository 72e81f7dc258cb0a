"""Write the dialogues, pairs and prompts of the `proof` recipe. No test split is in them."""

import json
import random
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from chatbot.errors import GriceError
from chatbot.files.atomic import replacing
from chatbot.progress import Reporter
from pragmatics.text.sentences import Kind, count_words, segment
from training.curriculum.facts import own_answers
from training.curriculum.forms import WORDS, opening, with_form
from training.curriculum.pairs import Record, from_ratings, from_votes, off_the_point
from training.data.examples import Pair, dialogue_of, opening_of, pair_of, problem_of
from training.data.rows import Row, portion, read_split, split_of

QUESTION_WORDS, PLAIN, FOR_RLHF = 70, 0.15, 0.25
MOST_NEIGHBOURS, COMPARED = 1500, 60  # the second in letters, by which a prompt is known for one of a test set
TESTS = ("human-prefs", "llmbar", "mtbench-human")


def _read(data: Path, name: str, split: str) -> list[Row]:
    if not (data / name).is_dir() or not (rows := read_split(str(data / name), split, ["text"])):
        raise GriceError(f"{data / name} has no {split} file. See docs/training-results.md for the sets.")
    return rows


def build_curriculum(data: Path, model: str, out: Path, report: Reporter) -> dict[str, int]:
    """The number of rows in each file."""
    if out.exists() and any(out.iterdir()):
        raise GriceError(f"{out} is not empty. Choose another --out.")
    exchanges = list(_exchanges(_read(data, "dolly", "all")))
    files = {f"pairs/{split}": _pairs(data, split, exchanges) for split in ("train", "validation")}
    facts = [problem_of(row) for row in (*_read(data, "nq-open", "validation"), *_read(data, "webquestions", "train"))]
    taught = [one for one in facts if portion(opening_of(one)) >= FOR_RLHF]
    answers = zip(taught, own_answers(model, taught, report), strict=True)
    dialogues = [{"prompt": one.prompt[-1].content, "response": answer} for one, answer in answers if answer]
    prompts: list[Record] = [
        {"prompt": one.prompt[-1].content, "answers": one.answers}
        for one in facts
        if portion(opening_of(one)) < FOR_RLHF
    ]
    chance = random.Random(0)
    spare = [
        part.text for _, answer in exchanges for part in segment(answer) if re.fullmatch(r"[\w ]{9,45}\.", part.text)
    ]
    for question, answer in exchanges:
        plain = (question, opening(answer, WORDS))
        asked, reply = (chance.random() >= PLAIN and with_form(question, answer, spare, chance)) or plain
        if portion(question) < FOR_RLHF:
            prompts.append({"prompt": asked})
        else:
            dialogues.append({"prompt": asked, "response": reply})
    files |= {"dialogues/train": dialogues, "prompts/train": prompts}
    for name, records in files.items():
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        with replacing(out / f"{name}.jsonl") as scratch:
            scratch.write_text("".join(json.dumps(record) + "\n" for record in records), "utf-8")
    return {f"{name}.jsonl": len(records) for name, records in files.items()}


def _exchanges(rows: Sequence[Row]) -> Iterator[tuple[str, str]]:
    """Short questions that are answered in prose."""
    for dialogue in map(dialogue_of, rows):
        question, parts = dialogue.prompt[-1].content, segment(dialogue.reply)
        is_prose = parts and all(part.kind is Kind.PROSE for part in parts) and parts[0].text.endswith((".", "!"))
        if is_prose and count_words(question) <= QUESTION_WORDS:
            yield question, dialogue.reply


def _pairs(data: Path, split: str, exchanges: Sequence[tuple[str, str]]) -> list[Record]:
    def part(name: str) -> list[Row]:
        return [row for row in _read(data, name, "all") if split_of(row.fields["group"]) == split]

    def key(pair: Pair) -> str:
        return re.sub(r"\W", "", opening_of(pair))[:COMPARED]

    short = [(question, opening(answer, WORDS)) for question, answer in exchanges if split_of(question) == split]
    pairs = [
        *(dict(row.fields) for row in _read(data, "human-prefs", split)),
        *from_ratings("helpsteer2", part("helpsteer2"), "helpfulness", 1),
        *from_ratings("oasst1-labels", _read(data, "oasst1-labels", split), "quality", 0.3),
        *from_votes("instruct-judgements", part("instruct-judgements")),
        *list(off_the_point(short))[:MOST_NEIGHBOURS],
    ]
    tested = {key(pair_of(row)) for name in TESTS for row in _read(data, name, "test")}
    unique = {}
    for record in pairs:
        if key(pair := pair_of(Row(record, record["source"]))) not in tested:
            unique[frozenset((pair.chosen, pair.rejected))] = record
    return list(unique.values())
