"""Speech to text with Whisper, and text to speech with Piper. Both are extras."""

import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # both run ONNX Runtime
