import pytest

from pragmatics import Analyzer


@pytest.fixture(scope="session")
def analyzer():
    return Analyzer()


@pytest.fixture
def read(analyzer):
    """The last of some turns. The user speaks first, unless `first` says otherwise."""

    def read(*texts, first="user", evidence=""):
        roles = ("user", "assistant") if first == "user" else ("assistant", "user")
        messages = [{"role": roles[place % 2], "content": text} for place, text in enumerate(texts)]
        return analyzer.analyze_last(messages, evidence)

    return read
