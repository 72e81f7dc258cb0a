"""Any OpenAI-compatible server that the user has set up: Ollama, vLLM, llama-server, OpenAI, OpenRouter."""

from chatbot.backends.endpoint.backend import EndpointBackend

__all__ = ["EndpointBackend"]
