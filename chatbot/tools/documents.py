"""The summarizer and the translator, as tools. Each gives its text, and the notes that go under it."""

from chatbot.files.documents import readable
from chatbot.messages import Attachment
from chatbot.summarization import summarizer
from chatbot.summarization.account import account
from chatbot.summarization.methods import Method
from chatbot.tools.tool import ToolContext
from chatbot.translation import translator


def summarize(context: ToolContext, documents: list[Attachment], wanted: summarizer.Wanted) -> tuple[str, list[str]]:
    """Summarize documents, with the source of each sentence."""
    summary = summarizer.summarize(context.models, documents, wanted)
    points, notes = [point.text for point in summary.points], list(account(summary))
    is_laid_out = summary.method in (Method.ABSTRACTIVE, Method.MINUTES)
    text = summary.text if is_laid_out or len(points) < 2 else "- " + "\n- ".join(points)
    return text or notes.pop(), notes


def translate(
    context: ToolContext, documents: list[Attachment], targets: list[str], source: str | None = None
) -> tuple[str, list[str]]:
    """Translate documents into each of some languages, which are given by their ISO 639-1 codes."""
    texts = [readable(document).text for document in documents]
    done = [translator.translate(context.models, text, target, source) for target in targets for text in texts]
    notes = dict.fromkeys(line for one in done for line in one.account())
    return "\n\n".join(one.text.strip() for one in done), list(notes)
