"""The tools that Grice comes with."""

from chatbot.tools import calculator, calendar, checking, documents, search
from chatbot.tools.tool import Tool

BUILT_IN = (
    Tool.of(calculator.calculator),
    Tool.of(calendar.calendar),
    Tool.of(search.search_files),
    Tool.of(search.search_chat),
    Tool.of(documents.summarize),
    Tool.of(documents.translate),
    Tool.of(checking.check),
    Tool.of(checking.entail),
    Tool.of(checking.score),
)
