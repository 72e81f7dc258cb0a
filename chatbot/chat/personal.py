"""The tools that reach the user's own memories and sources. A server's clients get only those that are shared."""

from collections.abc import Sequence
from contextlib import suppress

from chatbot.chat.conversation import Conversation
from chatbot.knowledge.index import Index
from chatbot.knowledge.searching import search
from chatbot.messages import Source
from chatbot.retrieval.passages import Passage
from chatbot.settings import Settings
from chatbot.store import Store
from chatbot.store.database import StoreError
from chatbot.store.erasing import REMOVED
from chatbot.tools.tool import Tool, ToolContext


def memories_for(conversation: Conversation, settings: Settings) -> tuple[Source, ...]:
    """A private chat keeps none, but has those that were kept."""
    with suppress(StoreError):  # which the chat's own saving reports
        return saved_memories(settings) if conversation.store.private else tuple(conversation.store.memories())
    return ()


def saved_memories(settings: Settings) -> tuple[Source, ...]:
    if not settings.database.exists():
        return ()
    with Store(settings.database) as store:
        return tuple(store.memories())


def knowledge_tools(settings: Settings) -> list[Tool]:
    def search_knowledge(context: ToolContext, query: str) -> list[Passage]:
        """Find the passages of the user's files and archives that bear on a question, the best first."""
        with Index(settings.index) as index:
            return search(index, context.models, query)

    return [Tool.of(search_knowledge)] if settings.index.exists() else []


def personal_tools(conversation: Conversation, question_id: str, settings: Settings) -> Sequence[Tool]:
    def remember(context: ToolContext, text: str) -> Source:
        """Keep something that the user asked to have remembered."""
        return conversation.store.remember(text)

    def forget(context: ToolContext, ids: list[str]) -> None:
        """Remove memories. The request goes too, since it may say what they were."""
        question = conversation.update(question_id, content=REMOVED, translation=None)
        if question.parent_id is None:
            conversation.rename(REMOVED)
        conversation.store.forget(*ids)
        conversation.reload()

    tools = knowledge_tools(settings)
    return tools if conversation.store.private else [*tools, Tool.of(remember), Tool.of(forget)]
