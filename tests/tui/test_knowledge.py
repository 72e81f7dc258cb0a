"""Sources, memories and a reply's basis in the app."""

from dataclasses import replace

import pytest

from tests.policy.test_doubt import scored
from tests.support.scripted import AWKWARD, ScriptedAnalyzer, files_holding


@pytest.fixture
def settings(settings):
    return replace(settings, plain=False)


async def test_a_source_is_added_cited_opened_and_removed(app, tmp_path, settings):
    (notes := tmp_path / "my notes").mkdir()
    clauses = "".join(f"Clause {number} is on the garden.\n\n" for number in range(60))
    (notes / "lease.md").write_text(f"{clauses}The deposit is 950 pounds.\n\n{AWKWARD}\n")
    async with app(analyze=ScriptedAnalyzer, size=(110, 30)) as user:
        await user.enter(f"/knowledge add {notes}")
        await user.sees("1 file")
        await user.ask("How much is the deposit?")
        await user.sees("Source: lease.md, line 121")
        await user.click("▤ lease.md")
        await user.sees("Clause 59", "The deposit is 950 pounds.", AWKWARD)
        await user.press("escape")
        await user.enter(f"/knowledge remove {notes}")
        await user.sees("blank the saved replies")
        await user.press("y")
        await user.until(lambda: "[removed]" in user.screen and "950" not in user.screen)
        assert files_holding(settings.home, "950 pounds") == []


async def test_a_recording_that_is_not_searched_is_named(app, tmp_path):
    (notes := tmp_path / "notes").mkdir()
    async with app(analyze=ScriptedAnalyzer, size=(130, 30)) as user:
        await user.enter(f"/knowledge add {notes}")
        await user.sees("Added")
        (notes / "talk.wav").write_bytes(b"RIFF\0\0\0\0WAVEfmt " + bytes(100))
        await user.enter("/knowledge search the rent")
        await user.sees("talk.wav is not searched")


async def test_a_memory_is_kept_listed_and_forgotten(app, settings):
    async with app(analyze=ScriptedAnalyzer) as user:
        await user.ask("Remember that I keep quaggas")
        await user.enter("/memory")
        await user.sees("1. I keep quaggas")
        await user.press("escape")
        await user.ask("forget that")
        await user.until(lambda: "forgotten" in user.screen and "quaggas" not in user.screen)
    assert files_holding(settings.home, "quaggas") == []


async def test_each_reply_shows_its_basis_and_no_figure_that_is_not_calibrated(app, backend):
    backend.replies += [scored("Paris."), scored("It was Ann Lee.", "Ann Lee")]
    async with app(analyze=ScriptedAnalyzer, size=(100, 50)) as user:
        for question in ("What is 6 * 7?", "What is the capital of France?", "Who wrote Zuleika?", "Who won in 2090?"):
            await user.ask(question)
        await user.sees("= computed", "◇ model's memory ·", "? a guess ·", "∅ not known")
