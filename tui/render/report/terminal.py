"""An audit's summary, and one conversation turn by turn, laid out for 80 columns."""

from collections import Counter
from collections.abc import Iterator, Sequence

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from chatbot.audit.tally import RankedReply, Tally
from pragmatics import Maxims, Role, Turn
from tui.render.report.scores import band, figure, percent, replies, unexplained, untold
from tui.render.wording import counted, one_line, visible

COLOURS = {"poor": "red", "fair": "yellow", "good": "green", "untold": "dim"}
WIDEST = 100
BAR = 20
WORST, COMMONEST, REASONS = 5, 4, 4
QUOTED = 50  # characters of the text that a finding is about
INDENT = 6


def print_summary(tally: Tally, turns: Sequence[Turn] = ()) -> None:
    console = Console(markup=False, emoji=False, highlight=False)
    console.width = min(console.width, WIDEST)
    for part in (*(part for number, turn in enumerate(turns, 1) for part in _turn(number, turn)), *_summary(tally)):
        # Not console.print, which ends the process in its own way when the reader of a pipe has gone.
        with console.capture() as captured:
            console.print(part)
        print("\n".join(line.rstrip() for line in captured.get().removesuffix("\n").split("\n")))


def _summary(tally: Tally) -> Iterator[RenderableType]:
    counts = [counted(tally.conversations, "conversation"), counted(tally.turns[Role.USER], "user turn")]
    skipped = [f"{counted(tally.skipped_count, 'row')} skipped"] if tally.skipped_count else []
    yield Text(" · ".join([*counts, replies(tally.replies), *skipped]), "bold")
    if tally.replies:
        faulted = tally.cooperation.with_findings
        yield (
            f"{replies(faulted)} had findings ({percent(faulted, tally.replies)}); "
            f"{tally.cooperation.untold:,} could not be scored at all."
        )
        if tally.worst and tally.replies > 1:
            yield from ("", Text("Worst replies", "bold"))
            for reply in tally.worst[:WORST]:
                yield from _ranked(reply)
        yield from ("", _means(tally))
    else:
        yield "There are no replies to score."
    labels = {"User acts": tally.acts[Role.USER], "Intents": tally.intents, "Reply acts": tally.acts[Role.ASSISTANT]}
    if rows := [(Text(name, "bold"), _commonest(counter)) for name, counter in labels.items() if counter]:
        yield from ("", _grid(rows, 11))


def _means(tally: Tally) -> Table:
    columns = (Column(), Column("mean"), Column("scored", justify="right"), Column("findings", justify="right"))
    table = Table(*columns, Column(), box=None, pad_edge=False, header_style="dim")
    for name, scores in (*tally.maxims.items(), ("cooperation", tally.cooperation)):
        mean = Text(figure(scores.mean, name), COLOURS[band(scores.mean)])
        if scores.mean is not None:
            filled = round(scores.mean * BAR)
            mean.append(" " + "━" * filled).append("─" * (BAR - filled), "dim default")
        missing = Text(f"{scores.untold:,} {untold(name)}" if scores.untold else "", "dim")
        table.add_row(Text(name.capitalize(), "bold"), mean, f"{scores.told:,}", f"{scores.with_findings:,}", missing)
    return table


def _commonest(counter: Counter[str]) -> str:
    return " · ".join(f"{name} {percent(count, counter.total())}" for name, count in counter.most_common(COMMONEST))


def _grid(rows: Sequence[tuple[RenderableType, RenderableType]], first: int) -> Table:
    grid = Table.grid(Column(width=first + 2), Column(overflow="fold", ratio=1), expand=True)
    for row in rows:
        grid.add_row(*row)
    return grid


def _indented(part: RenderableType) -> Padding:
    return Padding(part, (0, 0, 0, INDENT))


def _ranked(reply: RankedReply) -> Iterator[RenderableType]:
    where = f"conversation {one_line(str(reply.conversation_id))}, turn {reply.number}"
    yield from ("", Text.assemble((f"{reply.cooperation:<{INDENT}.2f}", COLOURS[band(reply.cooperation)]), where))
    said = [
        (Text(who, "dim"), Text(one_line(text[: 10 * WIDEST]), no_wrap=True, overflow="ellipsis"))
        for who, text in (("Asked", reply.question), ("Replied", reply.content))
    ]
    reasons = _reasons(reply.content, reply.maxims) or [("", Text(unexplained(reply.maxims), "dim"))]
    more = [("", Text(f"and {len(reasons) - REASONS:,} more", "dim"))] if reasons[REASONS:] else []
    yield _indented(_grid([*said, *reasons[:REASONS], *more], 8))


def _reasons(content: str, maxims: Maxims) -> list[tuple[RenderableType, RenderableType]]:
    """The worst maxim's first."""
    rows: list[tuple[RenderableType, RenderableType]] = []
    for name, maxim in sorted(maxims.items(), key=lambda pair: 1 if pair[1].score is None else pair[1].score):
        for finding in maxim.findings:
            reason, quoted = Text(one_line(finding.reason)), one_line(content[finding.start : finding.end])
            if quoted and quoted != one_line(content):
                reason.append(f" “{quoted[:QUOTED]}{'…' if quoted[QUOTED:] else ''}”", "dim")
            rows.append((Text(name.capitalize(), "red" if band(maxim.score) == "poor" else "yellow"), reason))
    return rows


def _turn(number: int, turn: Turn) -> Iterator[RenderableType]:
    labels = [turn.act, turn.intent and f"intent: {turn.intent}", one_line(turn.note)]
    if turn.implicature and turn.implicature.answer:
        labels.append(f"means: {turn.implicature.answer}")
    if turn.tone and turn.tone.sarcastic:
        labels.append("sarcastic")
    speaker = Text(f"{number:<{INDENT}}{turn.role.capitalize()}", "bold")
    yield Text.assemble(speaker, "  ", (" · ".join(filter(None, labels)), "cyan"))
    yield _indented(Text(visible(turn.content).strip("\n"), overflow="fold"))
    if turn.maxims:
        scores = (
            Text.assemble((f"{name} ", "dim"), (figure(maxim.score, name), COLOURS[band(maxim.score)]))
            for name, maxim in turn.maxims.items()
        )
        yield _indented(Text(" · ").join(scores))
        if reasons := _reasons(turn.content, turn.maxims):
            yield _indented(_grid(reasons, 8))
    yield ""
