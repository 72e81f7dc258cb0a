"""Convert Llama, Qwen2 and Qwen3 models from safetensors to GGUF."""
