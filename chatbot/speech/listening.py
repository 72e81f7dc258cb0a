"""Write a recording down with Whisper, in paragraphs that each know their time."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import accumulate
from typing import IO, Any

from chatbot.errors import GriceError
from chatbot.files.documents import Listener
from chatbot.files.recordings import RATE, clock, read_sound
from chatbot.messages import Attachment
from chatbot.progress import Progress, Reporter, unreported
from chatbot.settings import Settings, default_threads

# A paragraph ends with the first sentence after the first of these, and in any case after the second.
PARAGRAPH_S, LONGEST_S = 12, 45
PIECE_S = 600  # Whisper makes a spectrogram of all that it is given at once, which takes 1 MB a second


class NoWhisperError(GriceError):
    """The recording may be sound, and is worth another try."""


def listener(settings: Settings, report: Reporter = unreported) -> Listener:
    """It loads Whisper for the first recording with a voice in it, and keeps it for the others."""
    return partial(_transcribe, load=cache(partial(_whisper, settings, report)), report=report)


def _transcribe(stream: IO[bytes], name: str, load: Callable[[], Any], report: Reporter) -> Attachment:
    heard = in_paragraphs(_segments(stream, name, load, report))
    if not heard.text:
        raise GriceError(f"No speech was heard in {name}. Check that it is the right recording.")
    return replace(heard, name=name)


def _segments(stream: IO[bytes], name: str, load: Callable[[], Any], report: Reporter) -> Iterable[tuple[float, str]]:
    """Whisper invents words for silence, so it gets only the stretches in which Silero's detector finds a voice."""
    sound = read_sound(stream, name)
    from faster_whisper.vad import get_speech_timestamps

    report(Progress("Listening"))
    if not len(sound) or not (voiced := get_speech_timestamps(sound, max_speech_duration_s=PIECE_S)):
        return
    whisper, total = load(), round(len(sound) / RATE)
    report(Progress("Listening", 0, total))
    for start, end in _pieces(voiced):
        # Given its own earlier text, it is apt to go round in circles.
        options = {"vad_filter": True, "beam_size": 1, "condition_on_previous_text": False}
        for segment in whisper.transcribe(sound[start:end], **options)[0]:
            done = min(total, round(start / RATE + segment.end))
            report(Progress("Listening", done, total, f"{clock(done)} of {clock(total)}"))
            yield start / RATE + segment.start, segment.text


def _pieces(voiced: Sequence[Mapping[str, int]]) -> list[list[int]]:
    """The stretches of speech, joined up to `PIECE_S`. Each is its first sample and its end."""
    pieces: list[list[int]] = []
    for one in voiced:
        if not pieces or one["end"] - pieces[-1][0] > PIECE_S * RATE:
            pieces.append([one["start"], 0])
        pieces[-1][1] = one["end"]
    return pieces


def _whisper(settings: Settings, report: Reporter) -> Any:
    from faster_whisper import WhisperModel

    from chatbot.backends.seq2seq import fetch_converted
    from chatbot.models.cache import CachedModel
    from chatbot.models.fetching import fetch_source
    from chatbot.models.names import model_type, resolve

    try:
        model = CachedModel(settings.cache, resolve(settings.speech_model, settings).name)
        if model_type(fetch_source(model, report)) != "whisper":
            raise GriceError(f"{model.name} is not a Whisper model. Correct speech_model in {settings.file}.")
        _, converted = fetch_converted(model, report, ("tokenizer.json", "preprocessor_config.json"))
    except GriceError as error:
        raise NoWhisperError(str(error)) from error
    return WhisperModel(str(converted), "cpu", compute_type="int8", cpu_threads=settings.threads or default_threads())


def in_paragraphs(segments: Iterable[tuple[float, str]]) -> Attachment:
    texts: list[str] = []
    times: list[int] = []
    for start, text in segments:
        if not text.strip():
            continue
        ended = texts and texts[-1].endswith(tuple(".?!。？！"))
        if not texts or start - times[-1] >= (PARAGRAPH_S if ended else LONGEST_S):
            texts.append(text.strip())
            times.append(int(start))
        else:
            texts[-1] += text.rstrip()
    starts = list(accumulate((len(text) + 2 for text in texts), initial=0))[:-1]
    return Attachment("", "\n\n".join(texts), tuple(starts), tuple(times))
