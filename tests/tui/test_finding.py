"""Finding text in the open chat, and opening a search hit."""

from hypothesis import given
from hypothesis import strategies as st

from chatbot import Draft, FinishReason
from chatbot.chat.finding import Query
from tests.tui.test_markdown import PALETTE
from tui.render.markdown import lay_out
from tui.render.marking import CURRENT_MATCH, Marking


def exchange(conversation, question, reply, **details):
    pending = conversation.send(Draft(question))
    return conversation.update(pending.id, content=reply, finish_reason=FinishReason.STOP, **details)


def fill(conversation, numbers):
    for number in numbers:
        exchange(conversation, f"question {number}", f"answer {number}")


def current(user):
    """The text that is highlighted as the current match."""
    segments = (segment for strip in user.app.screen._compositor.render_strips() for segment in strip)
    return "".join(one.text for one in segments if one.style and one.style.underline and one.style.bold)


def test_a_match_ignores_case_accents_and_emphasis():
    text = "Straße: the **CAFÉ**\nopens"
    found = [
        [text[start:end] for start, end in Query.phrase(one).spans(text)] for one in ("strasse", "cafe opens", " ")
    ]
    assert found == [["Straße"], ["CAFÉ**\nopens"], []]


@given(st.sampled_from(["{}", "> {}", "- {}", "```\n{}\n```"]), st.integers(0, 30), st.integers(20, 40))
def test_a_match_is_marked_wherever_its_line_wraps(form, before, width):
    for filler, sought in (("ab ", "green tea"), ("東", "緑のお茶")):
        lines = lay_out(form.format(filler * before + sought + filler), width, PALETTE)
        lines, row = Marking(Query.phrase(sought), 0).apply(lines, width)
        marked = [line.plain[one.start : one.end] for line in lines for one in line.spans if one.style == CURRENT_MATCH]
        assert "".join(filter(str.isalpha, "".join(marked))) == sought.replace(" ", "")
        assert sought[0] in lines[row].plain


async def test_find_goes_through_every_match_however_it_is_hidden(app, conversation):
    exchange(conversation, "filler\n" * 60 + "the OTTER, folded", "ok")
    fill(conversation, range(20))
    exchange(conversation, "and?", "A line.\n\n" * 40 + "An **Otter** far down." + "\n\nMore." * 40)
    exchange(conversation, "so?", "Yes.", reasoning="Is it an ottér?")
    fill(conversation, range(20, 40))
    async with app(resume=True) as user:
        await user.type("my draft")
        await user.press("ctrl+f")
        await user.type("otter")
        for key, count, match in (
            ("enter", 1, "ottér"),
            ("up", 2, "Otter"),
            ("enter", 3, "OTTER"),
            ("down", 1, "ottér"),
        ):
            await user.until(lambda match=match: current(user) == match)
            await user.sees(f"{count} of 3")
            await user.press(key)
        await user.until(lambda: current(user) == "OTTER")
        await user.press("escape")
        await user.until(lambda: "of 3" not in user.screen and not current(user))
        await user.sees("the OTTER, folded")
        await user.ask("!")
        await user.sees("Re: my draft!")
        await user.enter("/find walrus")
        await user.sees("no match")


async def test_a_search_hit_opens_at_its_message_on_its_own_branch(app, conversation):
    fill(conversation, range(30))
    reply = exchange(conversation, "which?", "A line.\n\n" * 30 + "The heron, of course.")
    fill(conversation, range(30, 41))
    conversation.update(conversation.retry(reply).id, content="No idea.", finish_reason=FinishReason.STOP)
    async with app() as user:
        await user.press("ctrl+o")
        await user.enter("course heron")
        await user.until(lambda: current(user) == "heron")
        assert [view.message.id for view in user.chat.query(".found")] == [reply.id]
        assert len(user.chat.transcript.views) < 40
        await user.press("up")
        assert user.chat.selected.id == reply.id
        for _ in range(12):
            await user.press("pagedown")
        await user.sees("answer 40")
