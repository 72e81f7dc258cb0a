"""What the user has told Grice of its replies, as data to train on.

It is read from the store each time and kept nowhere else. So a deleted chat is not in it, nor ever a private one.
"""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from chatbot.backends.prompt import as_dicts
from chatbot.backends.window import alternating, as_seen
from chatbot.chat.tree import MessageTree
from chatbot.messages import Chat, FinishReason, Message, MoveName
from chatbot.store import Store
from pragmatics import Role, Utterance
from training.data.corpus import Corpus, divide
from training.data.examples import Dialogue, Pair, Rated
from training.plan import Plan
from training.stages.options import make_plan

MOST_CONTEXT = 2000  # characters
# There are seldom more than dozens of examples, so they are gone over several times, in small steps.
EPOCHS, BATCH = {"sft": 3, "dpo": 2, "kto": 2}, 2


@dataclass(frozen=True)
class Feedback:
    """`kind` is rating, edit, pick, act or intent. `better` and `worse` answer `prompt`; a `label` is for it."""

    chat_id: str
    kind: str
    prompt: tuple[Utterance, ...]
    better: str = ""
    worse: str = ""
    label: str = ""
    approved: bool = False  # the better reply is one to imitate, and not just the lesser evil
    aided: bool = False  # see `_is_aided`


def read_feedback(store: Store) -> list[Feedback]:
    """A damaged chat is left out, since its replies may no longer follow their questions."""
    chats = filter(None, (store.read(summary.chat.id) for summary in reversed(store.recent())))
    return [
        one for stored in chats if not stored.damaged for one in _of_chat(stored.chat, MessageTree(stored.messages))
    ]


def _of_chat(chat: Chat, tree: MessageTree) -> Iterator[Feedback]:
    def up_to(message_id: str | None) -> tuple[Utterance, ...]:
        """The question, after as many whole exchanges as are short enough to train on."""
        path = as_seen(tree.path(message_id))
        if not path or path[-1].role is not Role.USER:
            return ()
        *earlier, question = alternating("", path[:-1], path[-1].full_text.strip())
        sizes = itertools.accumulate(len(one.content) for one in reversed(earlier))
        kept = sum(size <= MOST_CONTEXT for size in sizes) // 2 * 2
        turns = [Utterance(Role.SYSTEM, chat.persona.prompt), *earlier[len(earlier) - kept :], question]
        return tuple(one for one in turns if one.content.strip())

    edited = {message.edit_of for message in tree}
    for message in tree:
        for kind, label in (("act", message.act), ("intent", message.intent)):
            # /summarize and /translate set an intent too, which is no correction.
            if (
                label
                and message.said.strip()
                and not (kind == "intent" and message.commanded and _obeyed(tree, message))
            ):
                yield Feedback(chat.id, kind, (Utterance(message.role, message.said),), label=label.value)
        text = message.said.strip()
        if message.role is not Role.ASSISTANT or not text or not (message.rating or message.edit_of or message.pick):
            continue
        prompt = up_to(message.parent_id)
        if not any(one.role is Role.USER for one in prompt):
            continue
        if message.rating:
            sides = (text, "") if message.rating > 0 else ("", text)
            liked = message.rating > 0
            yield Feedback(
                chat.id, "rating", prompt, *sides, approved=liked and _fit(message, edited), aided=_is_aided(message)
            )
        if message.edit_of and message.rating >= 0:
            original = tree[message.edit_of]
            text = replace(message, notes=original.notes).said.strip()  # without the footnotes that it began with
            sides = text, original.said.strip()
            yield Feedback(
                chat.id, "edit", prompt, *sides, approved=_fit(message, edited), aided=_drew_on_sources(original)
            )
        if message.pick and message.repair_of:
            better, worse = (message, tree[message.repair_of])[:: message.pick]
            if better.rating >= worse.rating:  # or the user has thought again
                sides, aided = (better.said.strip(), worse.said.strip()), _is_aided(better) or _drew_on_sources(worse)
                yield Feedback(chat.id, "pick", prompt, *sides, approved=_fit(better, edited), aided=aided)


def _is_aided(reply: Message) -> bool:
    """From a reply that Grice's code wrote, a model would learn today's date for good."""
    return reply.computed or _drew_on_sources(reply)


def _drew_on_sources(reply: Message) -> bool:
    """The prompt lacks them, so a model would learn to invent quotations, and would keep the user's notes."""
    return bool(reply.grounds.sources) or reply.made(MoveName.KNOWLEDGE)


def _obeyed(tree: MessageTree, question: Message) -> bool:
    return any(one.parent_id == question.id and one.made(str(question.intent)) for one in tree)


def _fit(reply: Message, edited: set[str | None]) -> bool:
    """A reply that was cut short would teach the model to stop there."""
    return reply.rating >= 0 and reply.id not in edited and reply.finish_reason is FinishReason.STOP


def dialogues(feedback: Sequence[Feedback]) -> list[Dialogue]:
    """Only the reply that the user approved carries loss, not the ones before it."""
    approved = (one for one in feedback if one.approved and not one.aided)
    return list(dict.fromkeys(Dialogue((*one.prompt, Utterance(Role.ASSISTANT, one.better)), 1) for one in approved))


def pairs(feedback: Sequence[Feedback]) -> list[Pair]:
    """Edits and picks, and each reply rated up against each rated down for the same prompt."""
    disliked: dict[tuple[Utterance, ...], list[str]] = {}
    for one in feedback:
        if one.kind == "rating" and one.worse and not one.aided:
            disliked.setdefault(one.prompt, []).append(one.worse)
    found = (
        Pair(one.prompt, one.better, worse)
        for one in feedback
        if not one.aided
        for worse in (disliked.get(one.prompt, []) if one.kind == "rating" else [one.worse])
    )
    return list(dict.fromkeys(pair for pair in found if pair.chosen and pair.rejected and pair.chosen != pair.rejected))


def ratings(feedback: Sequence[Feedback]) -> list[Rated]:
    """A reply that the user liked is one to imitate. An aided one is no fault or merit of the model."""
    rated = (one for one in feedback if one.kind == "rating" and not one.aided and (one.approved or one.worse))
    return list(dict.fromkeys(Rated(one.prompt, one.better or one.worse, one.approved) for one in rated))


def _lone_ratings(feedback: Sequence[Feedback]) -> list[Rated]:
    """Those in no pair, unless all are liked, which SFT has learnt already."""
    paired = {(pair.prompt, reply) for pair in pairs(feedback) for reply in (pair.chosen, pair.rejected)}
    lone = [one for one in ratings(feedback) if (one.prompt, one.reply) not in paired]
    return [] if all(one.liked for one in lone) else lone


def plan_stages(
    feedback: Sequence[Feedback], model: str, out: Path, options: Mapping[str, Any]
) -> list[tuple[Plan, Corpus]]:
    """SFT, DPO and KTO in turn, each if it has any examples."""
    # One split for all, or SFT would learn the replies on which the others are measured.
    whole = divide(
        make_plan("sft", {"data": ""}), [*dialogues(feedback), *pairs(feedback), *_lone_ratings(feedback)], []
    )
    stages = []
    for stage, kind in (("sft", Dialogue), ("dpo", Pair), ("kto", Rated)):
        if examples := [one for one in whole.training if isinstance(one, kind)]:
            held = [one for one in whole.held_out if isinstance(one, kind) and one not in examples]
            usual = {"data": "your feedback", "private": True, "model": model, "batch": BATCH, "max_tokens": 64}
            length = {} if "max_steps" in options else {"epochs": EPOCHS[stage]}
            plan = make_plan(stage, {**usual, **length, **options})
            stages.append((plan, divide(plan, examples, held)))
            model = str(out / stage)
    return stages


def export(feedback: Sequence[Feedback], kind: str) -> list[dict[str, Any]]:
    """Rows that `grice train` reads."""
    if kind == "sft":
        return [
            {"prompt": as_dicts(one.prompt), "completion": as_dicts(one.messages[-1:])} for one in dialogues(feedback)
        ]
    if kind == "ratings":
        return [
            {"prompt": as_dicts(one.prompt), "completion": one.reply, "label": one.liked} for one in ratings(feedback)
        ]
    if kind == "preferences":
        return [
            {"prompt": as_dicts(one.prompt), "chosen": one.chosen, "rejected": one.rejected} for one in pairs(feedback)
        ]
    return [{"text": one.prompt[-1].content, one.kind: one.label} for one in feedback if f"{one.kind}s" == kind]
