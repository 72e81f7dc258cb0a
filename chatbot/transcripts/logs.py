"""Logs of requests to a model's API and its responses: OpenAI's and Anthropic's, whole, streamed or in batches."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from chatbot.files.records import Record
from chatbot.transcripts import shapes
from chatbot.transcripts.dialogue import read_message, thinking_of
from chatbot.transcripts.transcript import MalformedError

REQUEST = ("request", "request_body", "requestbody", "req", "body", "params", "payload", "kwargs", "input", "inputs")
RESPONSE = ("response", "response_body", "responsebody", "res", "result", "body", "output", "outputs", "completion")
STREAM = ("chunks", "response_chunks", "events", "stream", "data")
PAIRING = ("custom_id", "request_id")
SHARED = ("requestid", "req_id", "correlation_id", "trace_id", "id")  # these pair rows only where they match
ASKED = ("messages", "contents", "input", "prompt")
STREAMED = ("message_start", "message_delta", "message_stop", "content_block_", "ping", "response.")
DEPTH = 3  # of the wrappers around a body
Json = Mapping[str, Any]


@dataclass
class Call:
    record: Record
    request: Json | None
    events: list[Json] = field(default_factory=list)  # the response, or its chunks


def join_calls(files: Sequence[Sequence[Record]]) -> list[list[Record]]:
    """Each request with its response, which may be on a later line or in another file. Other records are unchanged."""
    logs = [[Call(record, _request(record.fields), _events(record.fields)) for record in file] for file in files]
    requests = {_pairing(call): call for calls in logs for call in calls if call.request}
    kept = [list(_paired(calls, requests)) for calls in logs]
    return [[_record(call) for call in calls] for calls in kept]


def _paired(calls: list[Call], requests: Mapping[str, Call]) -> Iterator[Call]:
    """A response with no id that pairs it is that of the request above it."""
    last = None
    latest: dict[tuple[str, str], Call] = {}
    for call in calls:
        marks = [(name, str(mark)) for name in SHARED if (mark := call.record.fields.get(name))]
        latest |= dict.fromkeys(marks if call.request else (), call)
        asked = requests.get(key) if (key := _pairing(call)) else next(filter(None, map(latest.get, marks)), last)
        if call.request or not call.events or not asked or _has_other_response(asked, call):
            yield call
        else:
            asked.events += call.events
        last = call if call.request else last


def _has_other_response(asked: Call, call: Call) -> bool:
    ids = [one.events[0].get("id") for one in (asked, call) if one.events]
    return len(ids) == 2 and all(ids) and ids[0] != ids[1]


def _pairing(call: Call) -> str:
    return str(shapes.filled(call.record.fields, PAIRING) or "")


def _request(value: Any, depth: int = DEPTH) -> Json | None:
    if not isinstance(value, Mapping):
        return None
    if depth and not isinstance(value.get("messages"), list):
        for name in REQUEST:
            if name in value and (inner := _request(shapes.unquoted(value[name]), depth - 1)):
                return inner if "model" in inner or "messages" in inner or name not in ("input", "inputs") else value
    return value if shapes.filled(value, ASKED) is not None else None


def _events(value: Any, depth: int = DEPTH) -> list[Json]:
    if isinstance(value, str) and value.lstrip().startswith(("data:", "event:")):  # server-sent events
        value = [line.removeprefix("data:") for line in value.split("\n") if line.startswith("data:")]
    value = shapes.unquoted(value)
    if isinstance(value, list):
        return [event for item in value if depth for event in _events(item, depth - 1)]
    if not isinstance(value, Mapping):
        return []
    if _is_response(value):
        return [value]
    inner = (_events(value[name], depth - 1) for name in (*RESPONSE, *STREAM, "message") if depth and name in value)
    return next(filter(None, inner), [])


def _is_response(value: Json) -> bool:
    choices, kind = value.get("choices") or value.get("candidates"), str(value.get("type"))
    first = choices[0] if isinstance(choices, list) and choices and isinstance(choices[0], dict) else {}
    output = value.get("output")
    return bool(
        shapes.named(first, ("message", "delta", "finish_reason", "finishReason"))
        or ("text" in first and shapes.named(value, ("model", "object", "usage")))
        or value.get("object") == "chat.completion.chunk"
        or (isinstance(output, list) and any(isinstance(one, dict) and one.get("type") == "message" for one in output))
        or value.get("object") == "response"
        or kind.startswith(STREAMED)
        or (
            isinstance(value.get("content"), list)
            and ("stop_reason" in value or (kind == "message" and "model" in value))
        )
        or ("done" in value and isinstance(value.get("message"), dict))  # Ollama's
    )


def _record(call: Call) -> Record:
    fields = call.record.fields
    if call.request is None and call.events and (question := shapes.prompt_field(fields)):
        call.request = {"prompt": fields[question]} if isinstance(fields[question], str) else None
    if call.request is None and call.events:
        fault = "it is a response with no request. Put the requests in the same file, or zip the two files together"
        return replace(call.record, fault=fault)
    if call.request is None or (call.request is fields and not call.events):
        return call.record
    try:
        messages = [*_asked(call.request), *_reply(call.events)]
    except MalformedError as error:
        return replace(call.record, fault=str(error))
    except (AttributeError, LookupError, TypeError):
        return replace(call.record, fault="its request or its response is not laid out as an API's")
    response = shapes.filled(fields, ("response", "completion", "output", "reply"))
    if call.events or (isinstance(response, dict) and shapes.named(response, ("error", "status", "status_code"))):
        response = None
    created = shapes.filled(fields, ("created", "timestamp")) or next((one.get("created") for one in call.events), None)
    own = {"messages": messages, "response": response, "created": created}
    kept = {name: value for name, value in fields.items() if name not in ("system", "completion", "output", "reply")}
    return replace(call.record, fields=kept | own | {"tools": call.request.get("tools")})


def _asked(request: Json) -> list[Any]:
    asked = shapes.unquoted(request["messages"]) if "messages" in request else shapes.filled(request, ASKED)
    if not isinstance(asked, list) or not all(isinstance(item, dict) for item in asked):
        asked = [{"role": "user", "content": asked}]
    system = shapes.filled(request, ("system", "instructions", "systemInstruction", "systeminstruction"))
    system = system.get("parts") if isinstance(system, dict) else system
    opening = [{"role": "system", "content": system}] if system else []
    return opening + [item for item in asked if item.get("type") != "reasoning"]


def _reply(events: list[Json]) -> list[Json]:
    finished = [event["response"] for event in events if event.get("type") == "response.completed"]
    pieces = [read_message({"role": "assistant", **piece}) for event in finished or events for piece in _pieces(event)]
    text, tool = "".join(piece.text for piece in pieces), next((piece.tool for piece in pieces if piece.tool), "")
    if not text and not tool and not any(piece.reasoning for piece in pieces):
        return []
    bodies = [event["message"] if event.get("type") == "message_start" else event for event in finished or events]
    reasons = {str(one.get("stop_reason") or _choice(one).get("finish_reason")) for one in bodies}
    return [
        {
            "role": "assistant",
            "content": text,
            "reasoning": "".join(piece.reasoning for piece in pieces),
            "tool_calls": tool,
            "model": bodies[0].get("model"),
            "finish_reason": "length" if reasons & {"length", "max_tokens"} else "stop",
        }
    ]


def _choice(event: Json) -> Json:
    """The first, where several were asked for."""
    choices = event.get("choices") or event.get("candidates") or []
    return next((choice for choice in choices if choice.get("index") in (None, 0, "0")), {})


def _pieces(event: Json) -> Iterator[Json]:
    """What a response, or one of its chunks, adds to the reply, in the shape of messages."""
    kind = event.get("type")
    if choice := _choice(event):
        message = choice.get("message") or choice.get("delta") or {"content": choice.get("text")}
        content = message.get("content") or message.get("refusal") or choice.get("content", {}).get("parts")
        yield {**message, "role": "assistant", "content": content or ""}
    elif isinstance(event.get("output"), list):
        for item in event["output"]:
            if item.get("type") == "reasoning":
                yield {"content": "", "reasoning": thinking_of(item)}
            else:
                yield item if item.get("type") == "message" else {"content": [item]}
    elif kind == "content_block_start":
        yield {"content": [event["content_block"]]}
    elif kind == "content_block_delta":
        yield {"content": event["delta"].get("text", ""), "reasoning": event["delta"].get("thinking")}
    elif kind == "response.output_text.delta":
        yield {"content": event["delta"]}
    elif isinstance(event.get("content"), list):
        yield {"content": event["content"]}
    elif "done" in event:
        yield event["message"]
