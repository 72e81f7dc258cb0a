"""Make a record from a chat whose edits and retries form a tree."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

Item = dict[str, Any]


def branched(parents: Mapping[str, str | None], items: Mapping[str, Item], current: str | None) -> Item:
    """The record's `messages`, which end at `current`, and its `branches`.

    A node with no content hands its children to the nearest message above it, and its reasoning to the reply below.
    """
    children: defaultdict[str | None, list[str]] = defaultdict(list)
    for node, parent in parents.items():
        children[parent if parent in parents else None].append(node)
    kept: dict[str, Item] = {}
    nearest: dict[str | None, str | None] = {}
    waiting: list[tuple[str, str | None, str]] = [(root, None, "") for root in children[None]]
    for node, parent, thoughts in waiting:
        item = items.get(node, {})
        thoughts = "\n\n".join(filter(None, [thoughts, item.get("reasoning")]))
        if "content" in item:
            kept[node] = item | {"id": node, "parent_id": parent, "reasoning": thoughts * (item["role"] == "assistant")}
            thoughts = ""
        nearest[node] = node if node in kept else parent
        waiting += [(child, nearest[node], thoughts) for child in children[node]]
    shown = []
    leaf = nearest.get(current) or next(reversed(kept), None)
    while leaf:
        shown.append(kept.pop(leaf))
        leaf = shown[-1]["parent_id"]
    return {"messages": shown[::-1], "branches": list(kept.values())}
