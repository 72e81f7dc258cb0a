"""Set up the test's MCP server, and script an endpoint's calls."""

import json
import sys
from pathlib import Path

SCRIPT = str(Path(__file__).with_name("mcp_server.py"))
WEATHER = {
    "name": "weather",
    "description": "Get the current weather for a city.",
    "parameters": {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]},
}


def add_server(settings, folder, more=""):
    settings.home.mkdir(exist_ok=True)
    with settings.file.open("a") as file:
        file.write(f"[mcp.town]  # mine\ncommand = '{sys.executable}'\nargs = ['{SCRIPT}', '{folder}']\n{more}\n")


def calling(name, **arguments):
    """The deltas of one call, in pieces."""
    text = json.dumps(arguments)
    first = {"index": 0, "id": "a", "type": "function", "function": {"name": name, "arguments": ""}}
    pieces = [{"index": 0, "function": {"arguments": part}} for part in (text[:3], text[3:])]
    return [{"tool_calls": [piece]} for piece in (first, *pieces)]


def ran(folder):
    return (folder / "ran").read_text().split() if (folder / "ran").exists() else []
