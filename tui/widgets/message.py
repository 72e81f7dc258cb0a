"""One message in the transcript: its text, and under it what became of it and what can be done."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content, Span
from textual.events import Click
from textual.message import Message as Notice
from textual.style import Style
from textual.widget import Widget
from textual.widgets import Static

from chatbot.chat.finding import Hit, Query
from chatbot.messages import Basis, FinishReason, Message, MoveName, Translated
from chatbot.models.names import short_name
from pragmatics import Role, Turn
from tui.render.markdown import Palette
from tui.render.marking import CURRENT_MATCH, Marking
from tui.render.readings import basis, labels, sure_finding, verdicts
from tui.render.wording import counted, one_line, visible
from tui.widgets.calls import Calls
from tui.widgets.prose import Prose, as_markdown
from tui.widgets.reasoning import Reasoning

FOLDED_LINES, FOLDED_CHARACTERS = 12, 1500
MOST_SOURCES = 4


@dataclass(frozen=True)
class Standing:
    """Where a message stands in its chat just now."""

    version: int = 1
    versions: int = 1
    unseen: bool = False  # the model no longer sees it
    unseen_above: int = 0  # for the first message that it does see, how many it doesn't
    activity: str = ""  # for a reply that is pending
    last: bool = False
    turn: Turn | None = None  # how the pragmatics layer read it


class MessageView(Widget, can_focus=True):
    FOCUS_ON_CLICK = False  # or typing after a click would set off the keys below
    BINDINGS = [
        Binding("left,h", "run('previous')", "Previous version"),
        Binding("right,l", "run('next')", "Next version"),
        Binding("c,y", "run('copy')", "Copy it"),
        *(
            Binding(str(n), f"run('copy {n}')", "Copy that code block" if n == 1 else "", key_display="1…9")
            for n in range(1, 10)
        ),
        Binding("e", "run('edit')", "Edit it, keeping the old version"),
        Binding("r", "run('retry')", "Write another reply"),
        Binding("f", "run('repair')", "Repair its weakest maxim"),
        Binding("v", "run('verify')", "Verify its claims"),
        Binding("s", "run('source')", "Open its source"),
        Binding("o", "run('original')", "Show it in English, or back"),
        Binding("b", "run('branch')", "Branch from here"),
        Binding("m", "run('continue')", "More: continue a cut reply"),
        Binding("plus,equals_sign", "run('good')", "Rate it up"),
        Binding("minus", "run('bad')", "Rate it down"),
        Binding("a", "run('label')", "Correct its act or intent"),
        Binding("p", "run('panel')", "Show or hide the panel"),
        Binding("left_square_bracket", "screen.scroll_panel(-1)", "Scroll the panel", key_display="[ ]"),
        Binding("right_square_bracket", "screen.scroll_panel(1)"),
        Binding("space", "unfold", "Unfold a long message, or a reply's thinking and calls"),
    ]

    @dataclass
    class Commanded(Notice):
        command: str
        message: Message

    def __init__(self, message: Message, standing: Standing, palette: Callable[[], Palette]) -> None:
        super().__init__(classes=message.role.value)
        self.message, self._standing = message, standing
        self._folded, self.english = True, False
        self._marking: Marking | None = None
        self._hit: Hit | None = None
        self._edge = Static(classes="edge")
        self._reasoning, self._calls = Reasoning(palette), Calls()
        self._body = (
            Prose(as_markdown(message), palette)
            if message.role is Role.ASSISTANT
            else Static(self._typed(), classes="typed")
        )
        self._marks = Static(classes="footer")
        self._footer = Static(classes="footer")
        self._footer.ALLOW_SELECT = False  # type: ignore[misc]
        self.show(message, standing)

    def compose(self) -> ComposeResult:
        yield from (self._edge, self._reasoning, self._calls, self._body, self._marks, self._footer)

    def show(self, message: Message, standing: Standing | None = None) -> None:
        was_erased = message.content != self.message.content
        self.message, self._standing = message, standing or self._standing
        if was_erased and isinstance(self._body, Static):
            self._body.update(self._typed())
        if isinstance(self._body, Prose):
            self._body.show(as_markdown(message, self.english))
        self._reasoning.display = bool(message.reasoning.strip())
        self._reasoning.show(message.reasoning, self._thinking)
        self._calls.show(message.calls)
        if standing:
            self.set_class(standing.unseen, "unseen")
            edge = f"↑ The model no longer sees the {counted(standing.unseen_above, 'message')} above"
            _set(self._edge, Content(edge if standing.unseen_above else ""))
            _set(self._marks, Content("\n").join(verdicts(message)))
        _set(self._footer, Content.styled(" · ", "$foreground 30%").join(self._notes()))

    @property
    def _thinking(self) -> bool:
        return bool(self._standing.activity and self.message.reasoning.strip() and not self.message.content)

    def mark(self, query: Query | None, hit: Hit | None) -> None:
        """Highlight the query's matches. If the hit is in this message, unfold what hides it."""
        hit = hit if hit and hit.message_id == self.message.id else None
        in_reasoning = bool(hit and hit.in_reasoning)
        marking = Marking(query, hit.number if hit and not in_reasoning else None) if query else None
        if (marking, hit) == (self._marking, self._hit):
            return
        self._marking, self._hit = marking, hit
        self.set_class(bool(hit), "found")
        self._reasoning.prose.mark(Marking(query, hit.number if hit and in_reasoning else None) if query else None)
        if in_reasoning:
            self._reasoning.unfold(True)
        if isinstance(self._body, Prose):
            self._body.mark(marking)
            return
        if query and hit and query.count(_head(self.message.content)) <= hit.number < query.count(self.message.content):
            self._folded = False
        _set(self._body, self._typed())

    def marked_row(self) -> int:
        """How far down this message its hit is."""
        if self._hit and self._hit.in_reasoning:
            return self._reasoning.virtual_region.y + 1 + self._reasoning.prose.marked_row()
        if isinstance(self._body, Prose):
            return self._body.virtual_region.y + self._body.marked_row()
        text = self._typed()
        end = next((span.end for span in text.spans if span.style == CURRENT_MATCH), 1)
        return self._body.virtual_region.y + len(Content(text.plain[:end]).wrap(max(1, self._body.size.width))) - 1

    def _typed(self) -> Content:
        parts = [
            Content.styled(f"▤ {one_line(file.name)} · {counted(len(file.text.splitlines()), 'line')}", "$text-accent")
            for file in self.message.attachments
        ]
        text = self.message.said if self.english else self.message.content
        head = _head(text)
        if shown := visible(head if self._folded else text).expandtabs(4):
            parts.append(Content(shown, [Span(*span) for span in self._marking.spans(shown)] if self._marking else []))
        if rest := text[len(head) :].rstrip():
            more = counted(rest.count("\n"), "more line") if "\n" in rest else counted(len(rest), "more character")
            parts.append(_button(f"▸ {more}" if self._folded else "▾ fold", "unfold", "$text-primary"))
        return Content("\n").join(parts)

    def _notes(self) -> Iterator[Content]:
        message, standing = self.message, self._standing
        if standing.versions > 1:
            yield Content.assemble(
                _button("‹ ", "run('previous')", "$text-primary"),
                (f"{standing.version}/{standing.versions}", "$text-primary"),
                _button(" ›", "run('next')", "$text-primary"),
            )
        if message.role is Role.SYSTEM:
            yield Content("system prompt")
        elif label := labels(message, standing.turn):
            yield _button(one_line(label), "run('label')")
        if message.edit_of:
            yield Content("edited")
        if message.translation:
            yield _button(self._translated(message.translation), "run('original')", "$text-primary")
        if message.role is not Role.ASSISTANT:
            return
        if standing.activity:
            if not self._thinking:  # which has a line of its own
                yield Content.styled(standing.activity, "$text-accent")
            return
        if message.error:
            yield Content.styled(one_line(message.error), "$text-error")
        elif message.finish_reason is not FinishReason.STOP:
            endings = {FinishReason.LENGTH: "cut at the token limit", FinishReason.CANCELLED: "stopped"}
            yield Content.styled(
                endings.get(message.finish_reason or FinishReason.ERROR, "interrupted"), "$text-warning"
            )
        if message.finish_reason is not FinishReason.STOP and message.content:
            yield _button("continue", "run('continue')", "$text-primary")
        if message.content and (shown := basis(message.grounds)):
            yield _button(shown, "run('source')" if message.grounds.sources else "run('panel')")
        for number in range(2, min(MOST_SOURCES, len(message.grounds.sources)) + 1):
            yield _button(f"[{number}]", f"run('source {number}')", "$text-success")
        if message.finish_reason is FinishReason.STOP and (finding := sure_finding(standing.turn)):
            yield _button(finding, "run('panel')")
        by_tools = (
            message.computed
            or message.made(MoveName.SUMMARIZE)
            or (message.notes and not message.notes.by_model and message.grounds.basis is Basis.SOURCE)
        )
        if message.model and message.content and not by_tools:
            yield Content(one_line(short_name(message.model)))
        if moves := dict.fromkeys(move.name for move in (message.notes.moves if message.notes else ())):
            yield _button(one_line(f"» {', '.join(moves)}"), "run('panel')", "$text-secondary")
        if message.rating:
            yield (
                Content.styled("▲ good", "$text-success")
                if message.rating > 0
                else Content.styled("▼ bad", "$text-error")
            )
        if standing.last:
            yield _button("retry", "run('retry')")
            if message.content:
                yield _button("copy", "run('copy')")
            if message.content and not message.rating:
                yield Content(" ").join([_button("▲", "run('good')"), _button("▼", "run('bad')")])

    def _translated(self, translation: Translated) -> str:
        how = f"translated by {one_line(short_name(translation.model))}"
        doubts = f", {counted(translation.doubtful, 'doubtful sentence')}" * bool(translation.doubtful)
        return (
            how + doubts
            if self.english is (self.message.role is Role.USER)
            else "⇄ " + ("translation" if self.english else "in English")
        )

    def turn_over(self) -> None:
        self.english = not self.english
        if isinstance(self._body, Static):
            self._body.update(self._typed())
        self.show(self.message)

    def action_run(self, command: str) -> None:
        self.post_message(self.Commanded(command, self.message))

    def action_unfold(self) -> None:
        self._folded = not self._folded
        if isinstance(self._body, Static):
            self._body.update(self._typed())
        else:
            self._reasoning.toggle()
            self._calls.toggle()

    async def on_click(self, event: Click) -> None:
        if action := event.style.meta.get("button"):
            await self.run_action(action)


def _head(text: str) -> str:
    """What shows of a folded message."""
    return "\n".join(text[:FOLDED_CHARACTERS].split("\n")[:FOLDED_LINES])


def _button(label: str | Content, action: str, style: str = "") -> Content:
    return (Content.styled(label, style) if isinstance(label, str) else label).stylize(
        Style.from_meta({"button": action})
    )


def _set(line: Static, content: Content) -> None:
    """Updating a line lays the whole screen out again, so it is done only for a real change."""
    if not (isinstance(line.content, Content) and line.content.is_same(content)):
        line.update(content)
    line.display = bool(content)
