"""The editor: drafts, pastes, files and slash commands."""

from dataclasses import replace

from tests.support.driver import driving
from tests.support.scripted import ESCAPES

FUNCTION = "def f(x):\n    if x:\n\t\treturn x"


async def test_a_pasted_function_is_one_unsent_draft(app, backend):
    async with app() as user:
        await user.paste(FUNCTION.replace("\n", "\r"))
        assert (user.draft, backend.requests) == (FUNCTION, [])
        await user.sees("    if x:")


async def test_a_long_paste_is_folded_in_the_editor_and_the_chat_but_sent_whole(app, backend):
    text = "\n".join(f"  line{number}" for number in range(2000))
    async with app() as user:
        await user.paste(text)
        await user.sees("2,000 lines")
        assert "line1" not in user.screen
        backend.context_size, backend.replies = 10_000, ["Seen."]
        await user.ask(" why?")
        await user.sees("1,988 more lines")
        assert backend.requests[0].messages[-1].content == user.saved[0] == text + " why?"
        await user.click("1,988 more lines")
        await user.sees("line1999 why?")


async def test_a_fold_is_edited_as_one_character(app):
    text = "line\n" * 50
    async with app() as user:
        await user.paste(text)
        await user.press("left", "left", "x")
        assert user.draft == text + "x"
        await user.press("backspace", "backspace")
        assert user.draft == ""
        await user.press("ctrl+z")
        assert user.draft.startswith(text)
        await user.press("ctrl+g")
        assert user.chat.editor.composer.text.startswith(text)


async def test_ctrl_j_makes_one_draft_of_two_lines(app, backend):
    async with app() as user:
        await user.press(*"milk", "ctrl+j", *"eggs")
        assert (user.draft, backend.requests) == ("milk\neggs", [])


async def test_control_characters_in_a_paste_are_kept_but_not_shown(app):
    async with app() as user:
        await user.paste(ESCAPES)
        assert user.draft == ESCAPES
        assert "\x1b" not in user.screen


async def test_each_chat_keeps_its_draft_across_a_restart(app):
    async with app() as user:
        await user.ask("first chat")
        await user.type("unsent in the first")
        await user.press("ctrl+n")
        await user.type("unsent in the new")
    async with app() as user:
        assert user.draft == "unsent in the new"
    async with app(resume=True) as user:
        assert user.draft == "unsent in the first"


async def test_the_draft_is_read_while_it_is_typed(app, settings, backend):
    async with app() as user:
        await user.type("what is the")
        await user.until(lambda: backend.warmed and backend.warmed[-1][-1].content == "what is the")
    backend.warmed.clear()
    async with driving(replace(settings, read_ahead=False), backend) as user:
        await user.ask(" time ")
    assert backend.warmed == []


async def test_commands_and_their_arguments_complete(app, backend):
    async with app() as user:
        await user.type("/pers")
        await user.sees("/persona NAME")
        await user.press("tab")
        await user.sees("concise", "tutor")
        await user.enter("tut")
        await user.ask("hello")
        assert "tutor" in backend.requests[0].messages[0].content
        assert "tutor" in user.screen.splitlines()[0]


async def test_a_mistyped_command_keeps_the_draft_and_a_path_is_just_text(app):
    async with app() as user:
        await user.enter("/retyr")
        await user.sees("Did you mean /retry?")
        assert user.draft == "/retyr"
        await user.press("ctrl+u")
        await user.ask("/etc/hosts is what?")
        await user.ask("//retry")
        assert user.saved[::2] == ["/etc/hosts is what?", "/retry"]


async def test_a_file_is_attached_to_the_next_message_only(app, backend, tmp_path):
    (tmp_path / "my notes.txt").write_text("The code is 17.", "utf-16")
    async with app() as user:
        await user.enter(f"/attach {tmp_path}/missing")
        await user.sees("No such file")
        await user.enter(f"/attach {tmp_path}/my")
        await user.sees("▤ my notes.txt")
        await user.ask("What is it?")
        await user.ask("Thanks")
        first, _, second = backend.requests[-1].messages
        assert "The code is 17." in first.content
        assert second.content == "Thanks"


async def test_undoing_a_paste_that_scrolled_the_editor(app):
    async with app() as user:
        await user.paste("a line\n" * 11 + "end")
        await user.press("ctrl+underscore")
        assert user.draft == ""
        await user.press("ctrl+y")
        assert user.draft.endswith("end")


async def test_ctrl_z_takes_nothing_typed_pasted_or_restored(app):
    async with app() as user:
        await user.type("typed ")
        await user.press("ctrl+z")
        await user.paste(FUNCTION)
        await user.press("ctrl+z", "ctrl+z", "!")
        assert user.draft == f"typed {FUNCTION}!"
        await user.sees("Your draft is kept")
    async with app() as user:
        await user.press("ctrl+z", "ctrl+underscore")
        assert user.draft == f"typed {FUNCTION}!"


async def test_ctrl_z_brings_back_what_was_deleted_but_not_in_another_chat(app):
    async with app() as user:
        await user.enter("/private")
        await user.type("secret")
        await user.press("ctrl+u", "ctrl+z", "ctrl+z")
        assert user.draft == "secret"
        await user.press("ctrl+u", "ctrl+n", "ctrl+z", "ctrl+underscore", "ctrl+y")
        assert user.draft == ""


async def test_typing_beside_a_long_file_gives_the_model_no_work(app, tmp_path, monkeypatch):
    (tmp_path / "long.txt").write_text("A line of a long file.\n" * 2000)
    async with app() as user:
        await user.ask("hello")
        await user.enter(f"/attach {tmp_path}/long.txt")
        await user.sees("▤ long.txt")
        asked = []
        monkeypatch.setattr(user.chat.model.worker, "read_ahead", lambda conversation, draft: asked.append(draft))
        await user.type("what is in it? ")
        assert asked == []
        await user.press("ctrl+u")
        await user.enter("/detach")
        await user.type("and now ")
        assert asked[-1].text == "and now "


async def test_cutting_and_copying_a_fold_take_its_text(app):
    text = "line\n" * 50
    async with app() as user:
        await user.paste(text)
        await user.press("shift+home", "ctrl+c")
        assert user.app.clipboard == text
        await user.press("end", "x", "shift+home", "ctrl+x")
        assert (user.app.clipboard, user.draft) == (text + "x", "")
        await user.press("ctrl+z")
        assert user.draft == text + "x"


async def test_tab_indents_and_stays_in_the_editor(app):
    async with app() as user:
        await user.ask("hello")
        await user.press("tab", "r")
        assert user.draft == "    r"


async def test_words_after_a_command_that_takes_none_are_kept(app):
    async with app() as user:
        await user.enter("/new ideas for dinner")
        await user.sees("takes nothing after it")
        assert user.draft == "/new ideas for dinner"


async def test_a_changed_edit_is_discarded_only_when_confirmed(app):
    async with app() as user:
        await user.ask("Lisbon")
        await user.enter("/edit")
        await user.press("!", "escape", "n")
        assert user.draft == "Lisbon!"
        await user.press("escape", "y")
        assert user.draft == ""
