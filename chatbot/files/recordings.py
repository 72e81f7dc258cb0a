"""Tell a recording by its first bytes, and decode it."""

import re
from importlib.util import find_spec
from typing import IO, TYPE_CHECKING

from chatbot.errors import GriceError
from chatbot.files.text import MEGABYTE

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

RATE = 16_000  # samples a second, which speech models expect
RECORDING_LIMIT, MOST_HOURS = 500 * MEGABYTE, 3
MOST_DAMAGED = 0.02  # of the packets. Joined files and stray tags have a few that hold no sound
SUFFIXES = (".wav", ".mp3", ".m4a", ".ogg", ".oga", ".opus", ".flac")
# FFmpeg is told the format. Left to guess, it might take a file for a playlist, and open what that names.
FORMATS = {
    "wav": rb"(?:RIFF|RF64)....WAVE",
    "mp3": rb"ID3[\x02-\x04]\x00|\xff[\xe2\xe3\xf2\xf3\xfa\xfb]",
    "mp4": rb"....ftyp(?:M4[AB] |mp4[12]|iso[m2-6]|3gp|dash)",
    "ogg": rb"OggS\x00",
    "flac": rb"fLaC[\x00\x80]",
}


def format_of(head: bytes) -> str | None:
    return next((name for name, mark in FORMATS.items() if re.match(mark, head, re.DOTALL)), None)


def can_listen() -> bool:
    return bool(find_spec("faster_whisper"))


def read_sound(stream: IO[bytes], name: str) -> "NDArray[np.float32]":
    """In one channel, at `RATE`."""
    if not can_listen():
        raise GriceError(f"{name} is a recording, which needs the speech extra. Install it: pip install faster-whisper")
    import av
    import numpy as np

    too_long = GriceError(f"{name} is over the limit of {MOST_HOURS} hours. Split it into shorter parts.")
    damaged = GriceError(f"{name} is a damaged recording, or has no sound. Save it again as WAV, MP3, M4A or Ogg.")
    if not (kind := format_of(stream.read(16))):
        raise damaged
    stream.seek(0)
    resampler, samples = av.AudioResampler("flt", "mono", RATE), bytearray()
    packets = bad = 0
    try:
        with av.open(stream, "r", format=kind, metadata_errors="replace") as file:
            if (file.duration or 0) / av.time_base > MOST_HOURS * 3600:
                raise too_long
            for packet in file.demux(audio=0):
                packets += 1
                try:
                    frames = packet.decode()
                except av.InvalidDataError:
                    frames, bad = [], bad + 1
                samples += b"".join(part.to_ndarray().tobytes() for one in frames for part in resampler.resample(one))
                if len(samples) > MOST_HOURS * 3600 * RATE * 4:
                    raise too_long
            samples += b"".join(part.to_ndarray().tobytes() for part in resampler.resample(None))
    except (av.FFmpegError, IndexError, ValueError) as error:
        raise damaged from error
    if bad > MOST_DAMAGED * packets:
        raise damaged
    return np.frombuffer(samples, np.float32)


def clock(seconds: int) -> str:
    hours, minutes = divmod(seconds // 60, 60)
    return f"{hours}:{minutes:02}:{seconds % 60:02}" if hours else f"{minutes}:{seconds % 60:02}"
