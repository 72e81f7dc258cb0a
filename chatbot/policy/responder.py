"""Carry out the policy for one reply: plan it, have it said, and note what was done."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from chatbot.backends.annotator import LayerError
from chatbot.backends.protocol import Completion, Reasoning
from chatbot.backends.window import Window
from chatbot.messages import FinishReason, Message, MoveName, ReplyNotes, utterance_of
from chatbot.policy.moves.amount import leave_room
from chatbot.policy.plan import ReplyPlan, made
from chatbot.policy.planner import plan_reply
from chatbot.policy.repair import plan_repair
from chatbot.policy.situation import Situation
from chatbot.policy.speaker import Said
from chatbot.progress import Progress
from pragmatics import Role, Utterance

SAMPLE_HEAT = 0.7  # at least, for the samples after the first

Emitted = Progress | Reasoning | str | Window | ReplyNotes | Completion


@dataclass
class Responder:
    """`emit` is given the prompt's window, the reply's text, its notes whenever they change, and last a Completion."""

    emit: Callable[[Emitted], object]
    notes: ReplyNotes = ReplyNotes()  # noqa: RUF009
    _used: int = 0
    _thought: int = 0  # of those tokens

    def respond(self, situation: Situation, repairing: Message | None = None) -> None:
        situation, plan = plan_repair(situation, repairing) if repairing else (situation, plan_reply(situation))
        if not plan.parts:
            self.emit(self._carry_out(situation, plan).completion)
            return
        self._note(moves=plan.moves)
        history, first = list(situation.history), None
        for part in plan.parts:
            alone = situation.about(part, history)
            alone = replace(alone, question=replace(alone.question, attachments=situation.question.attachments))
            answer, share = plan_reply(alone), situation.speaker.settings.max_tokens // len(plan.parts)
            answer = answer if part == plan.parts[-1] else leave_room(answer, share)
            said = self._carry_out(alone, answer, "\n\n" * bool(first))
            history += [Message(Role.USER, part), Message(Role.ASSISTANT, said.text)]
            first = first or said.completion
            if not said.text.strip():
                self._note(moves=self.notes.moves + made(MoveName.OFF, f"The model gave no answer to “{part}”"))
            if said.completion.finish_reason is not FinishReason.STOP:
                break
        self._note(asked="")
        prompt = (first or said.completion).prompt_tokens
        self.emit(
            replace(said.completion, prompt_tokens=prompt, completion_tokens=self._used, reasoning_tokens=self._thought)
        )

    def _note(self, **changes: object) -> None:
        notes = replace(self.notes, **changes)  # type: ignore[arg-type]
        notes = replace(notes, moves=tuple(dict.fromkeys(notes.moves)))
        if notes != self.notes:
            self.notes = notes
            self.emit(notes)

    def _carry_out(self, situation: Situation, plan: ReplyPlan, gap: str = "") -> Said:
        def show(piece: str | Reasoning) -> None:
            nonlocal gap
            if isinstance(piece, Reasoning):
                self.emit(piece)
            elif piece:
                self.emit(gap + piece)
                gap = ""

        speaker = situation.speaker
        asked = plan.question or plan.asked
        asked = "" if asked == situation.question.full_text else asked
        self._note(
            moves=self.notes.moves + plan.moves, asked=asked, by_model=self.notes.by_model or bool(plan.question)
        )
        if not gap:
            # A turn that the model does not read need not fit its context.
            self.emit(speaker.window(situation.history, "" if plan.question is None else plan.question))
        limit = max(1, speaker.settings.max_tokens + self._thought - self._used)
        if speaker.settings.best_of > 1 and plan.question is not None:
            said = self._best(situation, plan, limit)
            if said.reasoning:
                show(Reasoning(said.reasoning))
            show(said.text)
        else:
            said = speaker.say(situation.history, plan, show, limit)
        self._used += said.completion.completion_tokens
        self._thought += said.completion.reasoning_tokens
        self._note(moves=self.notes.moves + said.moves)
        if plan.footnote and said.text.strip() and said.completion.finish_reason is FinishReason.STOP:
            self._add_footnote(plan.footnote, said.text)
        return said

    def _add_footnote(self, write: Callable[[str], str], text: str) -> None:
        try:
            footnote = f"\n\n{write(text)}"
        except LayerError as error:
            self._note(moves=self.notes.moves + made(MoveName.OFF, f"The answer was not checked. {error}"))
        else:
            self._note(footnotes=(*self.notes.footnotes, footnote))
            self.emit(footnote)

    def _best(self, situation: Situation, plan: ReplyPlan, limit: int) -> Said:
        """The first sample is the reply that would have been given anyway, and wins a tie."""
        speaker, count = situation.speaker, situation.speaker.settings.best_of
        asked = [*situation.said[:-1], utterance_of(replace(situation.question, attachments=situation.files))]
        scored: list[tuple[float | None, Said]] = []
        for done in range(count):
            self.emit(Progress("Sampling", done, count))
            heat = max(SAMPLE_HEAT, speaker.settings.temperature) if done else None
            said = speaker.rehearse(situation.history, plan, limit, heat)
            try:
                score = situation.reader.analyze_last([*asked, Utterance(Role.ASSISTANT, said.text)]).cooperation
            except LayerError as error:
                return replace(said, moves=said.moves + made(MoveName.OFF, f"Samples cannot be ranked. {error}"))
            scored.append((score, said))
        _, best = max(scored, key=lambda pair: (*_completeness(pair[1]), pair[0] or 0))
        scores = ", ".join("none" if score is None else f"{score:.2f}" for score, _ in scored)
        return replace(
            best, moves=best.moves + made(MoveName.BEST_OF, f"The best of {count} samples, scored {scores}.")
        )


def _completeness(said: Said) -> tuple[bool, bool]:
    return bool(said.text.strip()), said.completion.finish_reason is FinishReason.STOP
