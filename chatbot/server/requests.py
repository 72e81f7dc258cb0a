"""Read a request of OpenAI's Chat Completions API. A field that is not named here is ignored."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, ValidationError

from chatbot.backends.schemas import Schema, check_schema, read_json
from chatbot.errors import GriceError
from chatbot.messages import Message, ReplyNotes, ToolCall
from chatbot.policy.offer import Offer
from chatbot.tools.tool import Tool
from pragmatics import Role

MOST_TOOLS, MOST_STOPS, LONGEST_STOP = 128, 16, 1000
Stop = Annotated[str, Field(max_length=LONGEST_STOP)]


class ApiError(GriceError):
    def __init__(self, message: str, status: int = 400, code: str | None = None, param: str | None = None) -> None:
        super().__init__(message)
        self.status, self.code, self.param = status, code, param


class Part(BaseModel):
    type: str
    text: str | None = None
    refusal: str | None = None


class Function(BaseModel):
    """As it is offered, chosen or called."""

    name: str = Field(min_length=1)
    description: str | None = None
    parameters: dict[str, Any] | None = None
    arguments: str = ""


class Wrapped(BaseModel):
    type: Literal["function"] = "function"
    function: Function
    id: str = ""


class ChatMessage(BaseModel):
    role: Literal["system", "developer", "user", "assistant", "tool"]
    content: str | list[Part] | None = None
    tool_calls: list[Wrapped] | None = None
    tool_call_id: str | None = None

    @property
    def text(self) -> str:
        if not isinstance(self.content, list):
            return self.content or ""
        if other := next((part.type for part in self.content if part.type not in ("text", "refusal")), None):
            raise ApiError(f"Only text can be read, and a message has a part of type {other[:40]}.", param="messages")
        return "\n".join(part.text or part.refusal or "" for part in self.content)


class NamedSchema(BaseModel):
    given: dict[str, Any] = Field({"type": "object"}, alias="schema")


class ResponseFormat(BaseModel):
    type: Literal["text", "json_object", "json_schema"]
    json_schema: NamedSchema | None = None


class StreamOptions(BaseModel):
    include_usage: bool | None = None


class ChatRequest(BaseModel):
    model: str
    messages: list[ChatMessage] = Field(min_length=1)
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    temperature: float | None = Field(None, ge=0, le=2)
    max_tokens: int | None = Field(None, ge=1)
    max_completion_tokens: int | None = Field(None, ge=1)
    stop: Stop | Annotated[list[Stop], Field(max_length=MOST_STOPS)] | None = None
    tools: list[Wrapped] | None = Field(None, max_length=MOST_TOOLS)
    tool_choice: Literal["none", "auto", "required"] | Wrapped | None = None
    parallel_tool_calls: bool | None = None
    response_format: ResponseFormat | None = None
    # To ignore these would give the client something else than it asked for.
    n: int | None = None
    logprobs: bool | None = None
    functions: list[Any] | None = None

    @property
    def stops(self) -> list[str]:
        return list(filter(None, self.stop if isinstance(self.stop, list) else [self.stop]))


def read_request(body: bytes) -> ChatRequest:
    try:
        request = ChatRequest.model_validate_json(body)
    except ValidationError as error:  # whose own message would quote the text
        first = max(error.errors(), key=lambda one: len(one["loc"]))
        param = ".".join(str(part) for part in first["loc"] if "[" not in str(part))
        raise ApiError(f"{param or 'The body'}: {first['msg']}.", param=param or None) from None
    for name, is_set in (
        ("n", request.n not in (None, 1)),
        ("logprobs", request.logprobs),
        ("functions", request.functions),
    ):
        if is_set:
            raise ApiError(f"{name} is not supported. Leave it out.", code="unsupported_parameter", param=name)
    return request


def schema_of(request: ChatRequest) -> Schema | None:
    if not (form := request.response_format) or form.type == "text":
        return None
    if form.type == "json_object":
        return {"type": "object"}
    if not form.json_schema:
        raise ApiError("response_format has no json_schema.", param="response_format")
    return _checked(form.json_schema.given, "response_format's schema", "response_format")


def _checked(schema: Any, name: str, param: str) -> Schema:
    try:
        return check_schema(schema, name)
    except GriceError as error:
        raise ApiError(str(error), param=param) from error


def offer_of(request: ChatRequest, results: tuple[ToolCall, ...]) -> Offer:
    functions, choice = [one.function for one in request.tools or ()], request.tool_choice
    if len({one.name for one in functions}) < len(functions):
        raise ApiError("Two tools have the same name.", param="tools")
    if isinstance(choice, Wrapped):
        functions = [one for one in functions if one.name == choice.function.name]
    if (must_call := choice not in (None, "none", "auto")) and not functions:
        raise ApiError("tool_choice asks for a tool that is not among the tools.", param="tool_choice")
    tools = tuple(
        Tool(
            one.name,
            one.description or "",
            None,
            parameters=_checked(one.parameters or {}, f"The input of {one.name}", "tools"),
        )
        for one in functions
        if choice != "none"
    )
    return Offer(tools, results, must_call, request.parallel_tool_calls is False)


def conversation_of(sent: Sequence[ChatMessage]) -> tuple[list[Message], tuple[ToolCall, ...]]:
    """The system messages and then the others, and the calls that have been run since the last of them."""
    system = [Message(Role.SYSTEM, one.text) for one in sent if one.role in ("system", "developer")]
    messages: list[Message] = []
    waiting: list[tuple[str, ToolCall]] = []
    done: tuple[ToolCall, ...] = ()
    for one in (one for one in sent if one.role not in ("system", "developer")):
        if one.role == "tool":
            if not (found := next((pair for pair in waiting if pair[0] == (one.tool_call_id or "")), None)):
                raise ApiError("A tool's message answers no call of the message before it.", param="messages")
            waiting.remove(found)
            done += (replace(found[1], result=one.text),)
        elif waiting:
            break
        elif one.tool_calls:
            is_split = messages and messages[-1].role is Role.ASSISTANT and not (done or messages[-1].calls)
            remark = f"{messages.pop().content if is_split else ''}\n{one.text}".strip()
            waiting = [(call.id, _call(call.function, remark * (not at))) for at, call in enumerate(one.tool_calls)]
        else:
            if done or one.role == "assistant":
                messages.append(
                    Message(Role.ASSISTANT, one.text * (one.role == "assistant"), notes=ReplyNotes(tool_calls=done))
                )
            messages += [Message(Role.USER, one.text)] * (one.role == "user")
            done = ()
    if waiting:
        raise ApiError("Each call must be followed by a tool's message with its tool_call_id.", param="messages")
    if not any(one.role is Role.USER for one in messages):  # the last instruction is then the question
        messages.insert(0, Message(Role.USER, system.pop().content if system else ""))
    return [*system, *messages], done


def _call(function: Function, remark: str) -> ToolCall:
    try:
        return ToolCall(function.name, dict(read_json(function.arguments or "{}")), remark=remark)
    except (ValueError, TypeError, RecursionError):  # another model may have written it
        return ToolCall(function.name, {"unreadable": function.arguments}, remark=remark)
